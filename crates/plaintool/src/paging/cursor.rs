//! Cursors: a position in a list, tied to the query that listed it.

use std::hash::{DefaultHasher, Hash, Hasher};

use base64::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result};

/// A digest of a tool's name and of the arguments that decide what it lists.
///
/// It catches mistakes, and is no secret: a cursor must never grant access to anything.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Query(u64);

impl Query {
    pub fn of(tool: &str, arguments: &Value) -> Self {
        Self(digest(&(tool, unordered_digest(arguments, 2))))
    }

    /// A call's `cursor`, with this query in front. So a `Paging` learns of the arguments around it.
    pub fn bind(self, cursor: &Value) -> String {
        format!("{}.{}", self.0, cursor.as_str().unwrap_or_default())
    }

    /// Undoes [`Query::bind`]. A cursor that was not bound belongs to no query.
    pub fn split(bound: &str) -> (Self, &str) {
        let parts = bound
            .split_once('.')
            .and_then(|(query, cursor)| Some((Self(query.parse().ok()?), cursor)));
        parts.unwrap_or((Self::default(), bound))
    }

    /// The cursor for a position, which is JSON text.
    pub fn cursor(self, position: &str) -> String {
        BASE64_URL_SAFE_NO_PAD
            .encode([&self.checksum(position.as_bytes()), position.as_bytes()].concat())
    }

    pub fn position<K: DeserializeOwned>(self, cursor: &str) -> Result<K> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor).unwrap_or_default();
        let checked = bytes
            .split_first_chunk()
            .filter(|(checksum, position)| **checksum == self.checksum(position));
        checked.and_then(|(_, position)| serde_json::from_slice(position).ok()).ok_or_else(|| {
            Error::invalid_input(
                "`cursor` does not belong to this call. Pass `next_cursor` exactly as it was returned, with the \
                 other arguments unchanged, or leave `cursor` out to start at the first page.",
            )
            .code("INVALID_CURSOR")
        })
    }

    fn checksum(self, position: &[u8]) -> [u8; 4] {
        (digest(&(self.0, position)) as u32).to_le_bytes()
    }
}

fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Ignores the order of keys, and the paging arguments in the top `levels` of objects.
fn unordered_digest(value: &Value, levels: u8) -> u64 {
    match value {
        Value::Object(fields) if levels > 0 => fields
            .iter()
            .filter(|(key, _)| *key != "cursor" && *key != "limit")
            .fold(0, |all, (key, value)| {
                all ^ digest(&(key, unordered_digest(value, levels - 1)))
            }),
        other => digest(other),
    }
}
