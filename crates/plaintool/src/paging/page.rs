//! One page of a list, which can end early to fit the result cap.

use std::{borrow::Cow, cell::Cell};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::SerializeMap};

use super::Query;

/// The name under which a page serialises its items. The result's writer may end such a list early.
pub(crate) const ITEMS_MARK: &str = "plaintool::Items";

/// One page of a list: `items`, and `next_cursor` unless it is the last. [`Paging`](super::Paging)
/// makes one. If it would pass the server's result cap, it ends early, with a cursor to match.
#[derive(Debug, Clone, PartialEq)]
pub struct Page<T> {
    pub(super) items: Vec<T>,
    pub(super) more: bool,
    pub(super) query: Query,
    pub(super) resume: Resume,
}

/// How to go on after any item.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Resume {
    /// The offset of the first item.
    Counted(u64),
    /// Each item's position, as JSON.
    Keyed(Vec<String>),
    /// The page was read back from JSON, so it can only go on after its end.
    Received(Option<String>),
}

impl<T> Page<T> {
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
        let written = Cell::new(0);
        let mut page = serializer.serialize_map(None)?;
        if let Resume::Received(_) = self.resume {
            page.serialize_entry("items", &self.items)?;
        } else {
            page.serialize_entry("items", &Items::Marked(&self.items, &written))?;
        }
        if let Some(cursor) = self.cursor_after(written.get()) {
            page.serialize_entry("next_cursor", &cursor)?;
        }
        page.end()
    }
}

/// A page's items, which count themselves as they are written.
enum Items<'a, T> {
    Marked(&'a [T], &'a Cell<usize>),
    List(&'a [T], &'a Cell<usize>),
    One(&'a T, &'a Cell<usize>),
}

impl<T: Serialize> Serialize for Items<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Marked(items, count) => {
                serializer.serialize_newtype_struct(ITEMS_MARK, &Self::List(items, count))
            }
            // With no length, which tells it from a copy that serde has buffered and counted in full.
            Self::List(items, count) => serializer.collect_seq(
                items
                    .iter()
                    .filter(|_| true)
                    .map(|item| Self::One(item, count)),
            ),
            Self::One(item, count) => {
                count.set(count.get() + 1);
                item.serialize(serializer)
            }
        }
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
