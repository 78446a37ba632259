//! Lists, a page at a time.

mod cursor;
mod page;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Result;
pub(crate) use cursor::Query;
pub(crate) use page::ITEMS_MARK;
pub use page::Page;
use page::Resume;

/// Tells a [`Paging`]'s `cursor` from any other in a schema.
pub(crate) const CURSOR_MARK: &str = "x-plaintool-cursor";

/// How many items a page has unless the caller says.
const DEFAULT_LIMIT: u32 = 20;
pub(crate) const MAX_LIMIT: u32 = 1000;

/// Which page of a list a call wants. Take it as `#[arg(flatten)] paging: Paging`.
///
/// Cursors are opaque, and work only with the tool and the other arguments that they came from.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(description = "")]
pub struct Paging {
    /// Most items to return in one page.
    #[serde(default = "default_limit")]
    #[schemars(range(min = 1, max = MAX_LIMIT))]
    limit: u32,
    /// The `next_cursor` of the previous page, with the other arguments unchanged. Leave it out for the first page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-plaintool-cursor" = true))]
    #[schemars(transform = crate::arguments::explicit_null::note_nulls::<Option<String>>)]
    cursor: Option<String>,
}

fn default_limit() -> u32 {
    DEFAULT_LIMIT
}

impl Default for Paging {
    fn default() -> Self {
        Self::new(DEFAULT_LIMIT, None)
    }
}

impl Paging {
    /// A request for a page, for calling a tool's function directly.
    pub fn new(limit: u32, cursor: Option<String>) -> Self {
        Self {
            limit: limit.max(1),
            cursor,
        }
    }

    /// The most items that the page may hold.
    pub fn limit(&self) -> usize {
        self.limit as usize
    }

    /// What to bind to `LIMIT`: one more than [`Paging::limit`], which shows whether a page follows.
    pub fn sql_limit(&self) -> i64 {
        i64::from(self.limit) + 1
    }

    /// What to bind to `OFFSET`: [`Paging::offset`], in the type that database drivers take.
    ///
    /// # Errors
    /// `invalid_input` if the cursor did not come from this query.
    pub fn sql_offset(&self) -> Result<i64> {
        Ok(self.offset()?.try_into().unwrap_or(i64::MAX))
    }

    /// How many items the earlier pages held.
    ///
    /// # Errors
    /// `invalid_input` if the cursor did not come from this query.
    pub fn offset(&self) -> Result<u64> {
        Ok(self.after()?.unwrap_or(0))
    }

    /// The key of the last item of the previous page, as given to [`Paging::page_by_key`].
    ///
    /// # Errors
    /// `invalid_input` if the cursor did not come from this query.
    pub fn after<K: DeserializeOwned>(&self) -> Result<Option<K>> {
        match self.bound() {
            (_, "") => Ok(None),
            (query, cursor) => query.position(cursor).map(Some),
        }
    }

    fn bound(&self) -> (Query, &str) {
        Query::split(self.cursor.as_deref().unwrap_or_default())
    }

    /// The wanted page of a whole list. Only the items up to its end are taken.
    pub fn page<T>(&self, all: impl IntoIterator<Item = T>) -> Result<Page<T>> {
        let skipped = usize::try_from(self.offset()?).unwrap_or(usize::MAX);
        self.page_at_offset(all.into_iter().skip(skipped))
    }

    /// A page of items that were fetched from [`Paging::offset`] on.
    pub fn page_at_offset<T>(&self, items: impl IntoIterator<Item = T>) -> Result<Page<T>> {
        let (items, more) = self.take(items);
        Ok(Page {
            items,
            more,
            query: self.bound().0,
            resume: Resume::Counted(self.offset()?),
        })
    }

    /// A page of items that were fetched from [`Paging::after`] on, in the order of their keys.
    ///
    /// Unlike an offset, a key neither repeats nor skips items when the list changes between pages.
    pub fn page_by_key<T, K: Serialize>(
        &self,
        items: impl IntoIterator<Item = T>,
        key: impl Fn(&T) -> K,
    ) -> Result<Page<T>> {
        let keyed = items.into_iter().map(|item| {
            let key = key(&item);
            (item, key)
        });
        self.page_with(keyed, false)
    }

    /// A page of items, each with the position at which to resume after it. `more` says that
    /// further items follow these.
    pub fn page_with<T, K: Serialize>(
        &self,
        items: impl IntoIterator<Item = (T, K)>,
        more: bool,
    ) -> Result<Page<T>> {
        let (keyed, cut) = self.take(items);
        let positions = keyed
            .iter()
            .map(|(_, key)| serde_json::to_string(key))
            .collect::<Result<_, _>>()?;
        Ok(Page {
            items: keyed.into_iter().map(|(item, _)| item).collect(),
            more: more || cut,
            query: self.bound().0,
            resume: Resume::Keyed(positions),
        })
    }

    /// Up to a page of items, and whether there were more.
    fn take<T>(&self, items: impl IntoIterator<Item = T>) -> (Vec<T>, bool) {
        let mut items = items.into_iter();
        let page: Vec<T> = items.by_ref().take(self.limit()).collect();
        let more = page.len() == self.limit() && items.next().is_some();
        (page, more)
    }
}
