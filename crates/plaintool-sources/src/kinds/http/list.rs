//! Fills one of our pages from the API's.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use plaintool::{Call, Error, Page, Result};
use serde::Serialize;
use serde_json::Value;

use super::client::Api;
use super::document::Document;
use super::paging::{Position, Received, Upstream, same_page};
use super::recipe::Recipe;
use super::reply::unexpected;
use super::selection::Selection;

/// How many of the API's pages one call may fetch to fill one of ours.
const MAX_REQUESTS: usize = 20;
const MOVED: &str = "The API's list has changed since the previous page, so an item may be repeated or missing here.";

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
    items: Vec<(Value, Given)>,
    /// How many it has in all.
    count: usize,
    hash: u32,
    next: Option<Position>,
    notes: Vec<String>,
}

/// How many items of one of the API's pages were already given, and the [`mark`] of the last.
type Given = (usize, u32);

/// Where a list resumes: one of the API's pages, what was given of it, and a hash of the page
/// before it.
type Resume = (Position, Given, u32);

impl List<'_> {
    pub async fn page(&self) -> Result<NotedPage> {
        let paging = self.call.paging()?;
        let limit = paging.limit();
        let (position, mut given, mut previous): Resume = paging.after()?.unwrap_or_default();
        let mut items = Vec::new();
        let mut resumes: Vec<Resume> = Vec::new();
        let mut next = Some(position);
        let mut notes = Vec::new();

        for _ in 0..MAX_REQUESTS {
            let is_full =
                items.len() > limit || (items.len() == limit && self.upstream.announces_pages());
            let Some(position) = next.take_if(|_| !is_full) else {
                break;
            };
            let fetched = self
                .fetch(&position, given, limit + 1 - items.len())
                .await?;
            if fetched.count > 0 && fetched.hash == previous {
                return Err(same_page());
            }
            next = fetched.next;
            for (item, given) in fetched.items {
                items.push(item);
                resumes.push(match &next {
                    Some(next) if given.0 == fetched.count => {
                        (next.clone(), Given::default(), fetched.hash)
                    }
                    _ => (position.clone(), given, previous),
                });
            }
            notes.extend(fetched.notes);
            given = Given::default();
            previous = fetched.hash;
        }
        if items.is_empty() && next.is_some() {
            return Err(Error::unavailable(format!(
                "The API gave {MAX_REQUESTS} empty pages in a row. Use narrower arguments."
            )));
        }
        notes.dedup();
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

    /// Gets one of the API's pages, and reads at most `most` items after those given.
    async fn fetch(&self, position: &Position, given: Given, most: usize) -> Result<Fetched> {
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
        let complaint = self.selection.complaint(&reply);
        let items = self.selection.items(&reply);
        let items = match &complaint {
            Some(complaint) if items.as_ref().map_or(true, Vec::is_empty) => {
                return Err(unexpected(complaint));
            }
            _ => items?,
        };
        let mut notes = Vec::from_iter(complaint);
        let skip = place_after(given, &items).unwrap_or_else(|| {
            notes.push(MOVED.into());
            // The last item that was given may be gone, and a repeat is better than a gap.
            given.0 - 1
        });
        let received = Received {
            reply: &reply,
            select: &self.selection.pointer,
            items: &items,
        };
        let wanted = items.iter().zip(1..).skip(skip).take(most);
        let wanted = wanted.map(|(item, count)| Ok((item.value()?, (count, mark(*item)))));
        Ok(Fetched {
            items: wanted.collect::<Result<_>>()?,
            count: items.len(),
            hash: hash(Vec::from_iter(items.iter().map(|item| item.text()))),
            next: self.upstream.following(position, &received, &first)?,
            notes,
        })
    }
}

/// How many of a page's items come up to the last one that was given, if that is still there.
fn place_after((count, last): Given, items: &[Document<'_>]) -> Option<usize> {
    let is_last = |item: &Document<'_>| mark(*item) == last;
    if count == 0 || items.get(count - 1).is_some_and(is_last) {
        return Some(count);
    }
    Some(items.iter().position(is_last)? + 1)
}

/// Tells an item from the others of its page, even after an edit if it has an id.
fn mark(item: Document<'_>) -> u32 {
    let id = ["/id", "/_id", "/uuid"]
        .iter()
        .find_map(|name| item.at(name));
    hash(id.unwrap_or(item).text())
}

fn hash(value: impl Hash) -> u32 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value) as u32
}
