//! A `[tools.NAME]` table whose source is an API.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use plaintool::{Call, Error, Page, Result, Tool};
use serde_json::{Value, json};

use super::client::Api;
use super::paging::{Position, Upstream, same_page};
use super::recipe::Recipe;
use super::reply::Selection;
use crate::config::ToolTable;
use crate::source::{ToolBuilder, page_schema};

/// How many of the API's pages one call may fetch to fill one of ours.
const MAX_REQUESTS: usize = 20;

struct Endpoint {
    api: Arc<Api>,
    recipe: Recipe,
    selection: Selection,
    upstream: Option<Upstream>,
    reads: bool,
    idempotent: bool,
}

/// One of the API's pages.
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

pub(super) fn build(api: &Arc<Api>, spec: &ToolTable<'_>, builder: ToolBuilder) -> Tool {
    let table = &spec.table;
    let recipe = Recipe::read(spec, &api.fixed);
    // Each page repeats the request, which only a read can afford.
    let is_list = spec.reads() && (table.node("limit").is_some() | table.node("paging").is_some());
    let paging = is_list.then(|| table.table("paging")).flatten();
    let endpoint = Arc::new(Endpoint {
        api: Arc::clone(api),
        selection: Selection::read(table),
        upstream: paging.and_then(|paging| Upstream::read(&paging, &recipe)),
        recipe,
        reads: spec.reads(),
        idempotent: spec.effect.is_some_and(|effect| effect.hints().idempotent),
    });
    let builder = builder.open_world(table.boolean("open_world").unwrap_or(true));

    // No shape is promised for JSON that someone else controls.
    let anything = json!({"description": "What the API answered."});
    if is_list {
        spec.paged(builder)
            .output_schema(page_schema(anything))
            .run(move |call: Call| {
                let endpoint = Arc::clone(&endpoint);
                async move { endpoint.list(&call).await }
            })
    } else {
        let schema =
            json!({"type": "object", "properties": {"result": anything}, "required": ["result"]});
        builder.output_schema(schema).run(move |call: Call| {
            let endpoint = Arc::clone(&endpoint);
            async move { endpoint.call(&call).await }
        })
    }
}

impl Endpoint {
    async fn call(&self, call: &Call) -> Result<Value> {
        let request = self.recipe.request(call.arguments())?;
        let reply = self
            .api
            .send(&request, self.idempotent, call.context())
            .await?;
        let result = match self.selection.part(&reply)? {
            Some(part) => self.selection.narrow(&part),
            None if self.reads => return Err(self.selection.mismatch("value")),
            // The write has happened, and an error would invite a second one.
            None => Value::Null,
        };
        Ok(json!({ "result": result }))
    }

    async fn list(&self, call: &Call) -> Result<Page<Value>> {
        let paging = call.paging()?;
        let limit = paging.limit();
        let (position, mut skip, mut previous): Resume = paging.after()?.unwrap_or_default();
        let mut items: Vec<(Value, Resume)> = Vec::new();
        let mut next = Some(position);
        let announces = self
            .upstream
            .as_ref()
            .is_some_and(Upstream::announces_pages);

        for _ in 0..MAX_REQUESTS {
            let is_full = items.len() > limit || (items.len() == limit && announces);
            let Some(position) = next.take_if(|_| !is_full) else {
                break;
            };
            let fetched = self
                .fetch(call, &position, skip, limit + 1 - items.len())
                .await?;
            let count = fetched.count;
            if count > 0 && fetched.hash == previous {
                return Err(same_page());
            }
            next = fetched.next;
            let wanted = fetched
                .items
                .into_iter()
                .zip(skip.saturating_add(1)..usize::MAX);
            items.extend(wanted.map(|(item, given)| match &next {
                Some(next) if given == count => (item, (next.clone(), 0, fetched.hash)),
                _ => (item, (position.clone(), given, previous)),
            }));
            (skip, previous) = (0, fetched.hash);
        }
        let more = items.len() > limit || next.is_some();
        if items.is_empty() && more {
            return Err(Error::unavailable(format!(
                "The API gave {MAX_REQUESTS} empty pages in a row. Use narrower arguments."
            )));
        }
        items.truncate(limit);
        paging.page_with(items, more)
    }

    /// Gets one of the API's pages, and reads at most `most` items after the first `skip`.
    async fn fetch(
        &self,
        call: &Call,
        position: &Position,
        skip: usize,
        most: usize,
    ) -> Result<Fetched> {
        let mut request = self.recipe.request(call.arguments())?;
        if let Some(upstream) = &self.upstream {
            upstream.apply(position, &self.recipe, &mut request);
        }
        let reply = self
            .api
            .send(&request, self.idempotent, call.context())
            .await?;
        let mismatch = || self.selection.mismatch("list");
        let document = reply.document().ok_or_else(mismatch)?;
        let items = self.selection.items(document).ok_or_else(mismatch)?;
        let next = match &self.upstream {
            Some(upstream) => {
                upstream.following(position, &items, (document, &reply.headers), &self.recipe)?
            }
            None => None,
        };
        let mut hasher = DefaultHasher::new();
        items.iter().for_each(|item| item.text().hash(&mut hasher));
        let wanted = items.iter().skip(skip).take(most);
        Ok(Fetched {
            items: wanted
                .map(|item| Ok(self.selection.narrow(&item.value()?)))
                .collect::<Result<_>>()?,
            count: items.len(),
            hash: hasher.finish() as u32,
            next,
        })
    }
}
