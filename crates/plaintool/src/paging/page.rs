//! One page of a list, which can end early to fit the result cap.

use std::{borrow::Cow, cell::Cell};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::SerializeMap};

use super::Query;

thread_local! {
    /// While a result is serialised: the most items that a page may write, and the most that
    /// one held. A page can sit anywhere inside the author's type, out of the library's reach.
    static ITEM_LIMIT: Cell<(usize, usize)> = const { Cell::new((usize::MAX, 0)) };
}

/// Serialises with every page cut to `limit` items. Also returns the longest page's full length.
pub(crate) fn with_item_limit<T>(limit: usize, serialise: impl FnOnce() -> T) -> (T, usize) {
    struct Restore((usize, usize));
    impl Drop for Restore {
        fn drop(&mut self) {
            ITEM_LIMIT.set(self.0);
        }
    }

    let _restore = Restore(ITEM_LIMIT.replace((limit, 0)));
    (serialise(), ITEM_LIMIT.get().1)
}

/// One page of a list: `items`, and `next_cursor` unless it is the last. [`Paging`](super::Paging)
/// makes one. If it would pass the server's result cap, it ends early, with a cursor to match.
#[derive(Debug, Clone, PartialEq)]
pub struct Page<T> {
    items: Vec<T>,
    more: bool,
    query: Query,
    resume: Resume,
}

/// How to go on after any item.
#[derive(Debug, Clone, PartialEq)]
enum Resume {
    /// The offset of the first item.
    Counted(u64),
    /// Each item's position, as JSON.
    Keyed(Vec<String>),
    /// The page was read back from JSON, so it can only go on after its end.
    Received(Option<String>),
}

impl<T> Page<T> {
    pub(super) fn counted(items: Vec<T>, more: bool, query: Query, offset: u64) -> Self {
        Self {
            items,
            more,
            query,
            resume: Resume::Counted(offset),
        }
    }

    pub(super) fn keyed(items: Vec<T>, more: bool, query: Query, positions: Vec<String>) -> Self {
        Self {
            items,
            more,
            query,
            resume: Resume::Keyed(positions),
        }
    }

    /// Its items.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Its items, without the page.
    pub fn into_items(self) -> Vec<T> {
        self.items
    }

    /// The cursor of the next page; the last page has none.
    pub fn next_cursor(&self) -> Option<String> {
        self.cursor_after(self.items.len())
    }

    /// The same page, with each item converted.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page {
            items: self.items.into_iter().map(convert).collect(),
            more: self.more,
            query: self.query,
            resume: self.resume,
        }
    }

    fn cursor_after(&self, count: usize) -> Option<String> {
        match &self.resume {
            Resume::Received(cursor) => cursor.clone(),
            _ if count == self.items.len() && !self.more => None,
            Resume::Counted(offset) => Some(
                self.query
                    .cursor(&offset.saturating_add(count as u64).to_string()),
            ),
            Resume::Keyed(positions) => {
                Some(self.query.cursor(positions.get(count.checked_sub(1)?)?))
            }
        }
    }
}

impl<T: Serialize> Serialize for Page<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut count = self.items.len();
        if !matches!(self.resume, Resume::Received(_)) {
            let (limit, longest) = ITEM_LIMIT.get();
            ITEM_LIMIT.set((limit, longest.max(count)));
            count = count.min(limit);
        }
        let mut page = serializer.serialize_map(None)?;
        page.serialize_entry("items", &self.items[..count])?;
        if let Some(cursor) = self.cursor_after(count) {
            page.serialize_entry("next_cursor", &cursor)?;
        }
        page.end()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Page<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Received<T> {
            items: Vec<T>,
            next_cursor: Option<String>,
        }

        let Received { items, next_cursor } = Received::deserialize(deserializer)?;
        Ok(Self {
            items,
            more: next_cursor.is_some(),
            query: Query::default(),
            resume: Resume::Received(next_cursor),
        })
    }
}

impl<T: JsonSchema> JsonSchema for Page<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Page_of_{}", T::schema_name()).into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": {
                "items": {"type": "array", "description": "The items of this page.", "items": generator.subschema_for::<T>()},
                "next_cursor": {"type": "string", "description": "Pass it as `cursor` for the next page. The last page has none."},
            },
            "required": ["items"],
        })
    }
}
