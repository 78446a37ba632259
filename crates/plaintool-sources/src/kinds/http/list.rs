//! Fills one of our pages from the API's.

use std::hash::{DefaultHasher, Hash, Hasher};

use plaintool::{Call, Error, Page, Result};
use serde::Serialize;
use serde_json::Value;

use super::client::Api;
use super::paging::{Position, Received, Upstream, same_page};
use super::recipe::Recipe;
use super::reply::unexpected;
use super::selection::Selection;

/// How many of the API's pages one call may fetch to fill one of ours.
const MAX_REQUESTS: usize = 20;

pub(super) struct List<'a> {
    pub api: &'a Api,
    pub recipe: &'a Recipe,
    pub selection: &'a Selection,
    pub upstream: &'a Upstream,
    pub call: &'a Call,
}

#[derive(Serialize)]
pub(super) struct NotedPage {
    #[serde(flatten)]
    page: Page<Value>,
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
}

/// One of the API's pages.
#[derive(Default)]
struct Fetched {
    /// The items that were wanted.
    items: Vec<Value>,
    /// How many it has in all.
    count: usize,
    hash: u32,
    next: Option<Position>,
}

/// Where a list resumes: one of the API's pages, how many of its items were already given, and a
/// hash of the page before it.
type Resume = (Position, usize, u32);

impl List<'_> {
    pub async fn page(&self) -> Result<NotedPage> {
        let paging = self.call.paging()?;
        let limit = paging.limit();
        let (position, mut skip, mut previous): Resume = paging.after()?.unwrap_or_default();
        let mut items = Vec::new();
        let mut resumes: Vec<Resume> = Vec::new();
        let mut next = Some(position);

        for _ in 0..MAX_REQUESTS {
            let is_full =
                items.len() > limit || (items.len() == limit && self.upstream.announces_pages());
            let Some(position) = next.take_if(|_| !is_full) else {
                break;
            };
            let fetched = self.fetch(&position, skip, limit + 1 - items.len()).await?;
            if fetched.count > 0 && fetched.hash == previous {
                return Err(same_page());
            }
            next = fetched.next;
            resumes.extend((1..=fetched.items.len()).map(|taken| match &next {
                Some(next) if skip + taken == fetched.count => (next.clone(), 0, fetched.hash),
                _ => (position.clone(), skip + taken, previous),
            }));
            items.extend(fetched.items);
            skip = 0;
            previous = fetched.hash;
        }
        if items.is_empty() && next.is_some() {
            return Err(Error::unavailable(format!(
                "The API gave {MAX_REQUESTS} empty pages in a row. Use narrower arguments."
            )));
        }
        let mut notes = Vec::new();
        for missing in self.selection.missing(&items) {
            if missing.is_misspelt {
                return Err(unexpected(missing.message));
            }
            notes.push(missing.message);
        }
        let items = items.into_iter().map(|item| self.selection.narrow(item));
        Ok(NotedPage {
            page: paging.page_with(items.zip(resumes), next.is_some())?,
            note: notes.join(" "),
        })
    }

    /// Gets one of the API's pages, and reads at most `most` items after the first `skip`.
    async fn fetch(&self, position: &Position, skip: usize, most: usize) -> Result<Fetched> {
        let first = self
            .recipe
            .request(self.api.base()?, self.call.arguments())?;
        let mut request = first.clone();
        self.upstream.apply(position, self.recipe, &mut request)?;
        let reply = self.api.send(&request, self.call.context()).await?;
        if self.upstream.is_past_the_end(position, &reply) {
            return Ok(Fetched::default());
        }
        reply.check(&request)?;
        let items = self.selection.items(&reply)?;
        let received = Received {
            reply: &reply,
            select: &self.selection.pointer,
            items: &items,
        };
        let mut hasher = DefaultHasher::new();
        items.iter().for_each(|item| item.text().hash(&mut hasher));
        let wanted = items.iter().skip(skip).take(most);
        Ok(Fetched {
            items: wanted.map(|item| item.value()).collect::<Result<_>>()?,
            count: items.len(),
            hash: hasher.finish() as u32,
            next: self.upstream.following(position, &received, &first)?,
        })
    }
}
