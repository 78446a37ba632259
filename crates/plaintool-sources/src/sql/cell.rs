//! One value of a row, as an engine hands it over.

use std::borrow::Cow;

use crate::json;

pub(crate) enum Cell<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    Real(f64),
    Text(&'a str),
    Bytes(Cow<'a, [u8]>),
    /// Valid JSON.
    Document(&'a str),
    /// JSON that was put together from other cells.
    Written(Vec<u8>),
}

impl Cell<'_> {
    /// The least that it adds to a row, known before it is written.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            _ => 0,
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => out.extend_from_slice(b"null"),
            Self::Boolean(value) => json::write(out, value),
            Self::Integer(value) => json::write_integer(out, *value),
            Self::Real(value) => json::write_real(out, *value),
            Self::Text(text) => json::write(out, text),
            Self::Bytes(bytes) => json::write_bytes(out, bytes),
            Self::Document(text) => json::write_document(out, text),
            Self::Written(json) => out.extend_from_slice(json),
        }
    }
}
