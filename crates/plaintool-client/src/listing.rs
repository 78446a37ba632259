//! Gathers the pages of a tool list, and knows when they have ended or never will.

use std::collections::HashSet;

use plaintool_catalog::Catalog;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Error;
use crate::error::{decode, malformed};
use crate::message::{MAX_WEIGHT, weight};

const MAX_PAGES: usize = 10_000;
const MAX_LIST_BYTES: usize = 32 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<'a> {
    /// With `deserialize_with`, it may be null but not absent.
    #[serde(borrow, deserialize_with = "Option::deserialize")]
    tools: Option<&'a RawValue>,
    #[serde(default)]
    next_cursor: Value,
    #[serde(rename = "_meta")]
    meta: Option<Value>,
}

/// A tool list that is being read.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) catalog: Catalog,
    /// What to ask for the next page with; `null` for the first.
    pub(crate) cursor: Value,
    cursors: HashSet<String>,
    names: HashSet<String>,
    pages: usize,
    bytes: usize,
    weight: usize,
}

impl Listing {
    /// Adds the page that [`Self::cursor`] led to, and says whether there is another.
    pub(crate) fn add(&mut self, result: &RawValue) -> Result<bool, Error> {
        self.count(result.get())?;
        let page: Page = decode("tools/list", result)?;
        // Go writes an empty list as null.
        let tools = Catalog::parse(page.tools.map_or("[]", RawValue::get))
            .map_err(|error| malformed("tools/list", &error))?
            .tools;
        let known = self.names.len();
        (self.names).extend(tools.iter().map(|tool| tool.name().to_owned()));
        let next = page.next_cursor;
        let is_new_cursor = !next.is_null() && self.cursors.insert(next.to_string());

        // An empty cursor is a cursor. But servers in languages without optional strings end their
        // list with one, and answer it with their first page again.
        if self.cursor == "" && self.names.len() == known && !(tools.is_empty() && is_new_cursor) {
            return Ok(false);
        }
        self.catalog.tools.extend(tools);
        self.catalog.meta = self.catalog.meta.take().or(page.meta);
        if !next.is_null() && !is_new_cursor && next != "" {
            let message = "the tool list never ends: a cursor came twice";
            return Err(Error::Protocol(message.into()));
        }
        self.cursor = next;
        Ok(!self.cursor.is_null())
    }

    fn count(&mut self, page: &str) -> Result<(), Error> {
        self.pages += 1;
        self.bytes += page.len();
        self.weight += weight(page.as_bytes());
        let excess = if self.pages > MAX_PAGES {
            format!("more than {MAX_PAGES} pages")
        } else if self.bytes > MAX_LIST_BYTES {
            format!("more than {} MiB", MAX_LIST_BYTES >> 20)
        } else if self.weight > MAX_WEIGHT {
            "too many JSON values".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Protocol(format!(
            "the tool list is too large, or never ends: it has {excess}"
        )))
    }
}
