//! Hands out a row that is too large for one result, a piece at a time.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use base64::prelude::*;
use plaintool::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Cell;

pub(super) const NOTE: &str = "This row is too large for one result, so some of its columns are in `parts`. \
    Join a column's pieces of `text` in order; `next_cursor` leads to any that remain.";

/// What a part adds to its column's name and its value.
const PART_BYTES: usize = 64;

/// How much of a long row has been given.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The place of a column, among those that are given as parts.
    column: usize,
    byte: usize,
    /// Of the whole row, so that pieces of two rows are never joined.
    digest: Option<u64>,
}

pub(super) struct LongRow {
    /// The columns that are small enough to come whole.
    pub item: Box<RawValue>,
    pub parts: Vec<Part>,
    pub next: Option<Progress>,
    has_changed: bool,
}

/// A column that did not fit into its row: all of it, or a piece of its text.
#[derive(Serialize)]
pub(super) struct Part {
    column: Box<RawValue>,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content {
    Whole {
        value: Box<RawValue>,
    },
    Piece {
        /// Bytes are in Base64, and JSON is its own text.
        text: String,
        start_byte: usize,
        total_bytes: usize,
    },
}

impl Progress {
    pub fn has_begun(self) -> bool {
        self.digest.is_some()
    }

    /// For a tool that has no pages, and so no cursor to put this in.
    pub fn to_cursor(self) -> String {
        format!(
            "{}-{}-{}",
            self.column,
            self.byte,
            self.digest.unwrap_or_default()
        )
    }

    pub fn from_cursor(cursor: &str) -> Result<Self> {
        let numbers: Option<Vec<u64>> = cursor
            .split('-')
            .map(|number| number.parse().ok())
            .collect();
        match numbers.as_deref() {
            _ if cursor.is_empty() => Ok(Self::default()),
            Some(&[column, byte, digest]) => Ok(Self {
                column: column.try_into()?,
                byte: byte.try_into()?,
                digest: Some(digest),
            }),
            _ => Err(Error::invalid_input(
                "Pass `next_cursor` exactly as it was returned, or leave `cursor` out.",
            )
            .code("INVALID_CURSOR")),
        }
    }
}

impl LongRow {
    /// `names` are JSON strings.
    pub(super) fn new(
        names: &[Vec<u8>],
        cells: &[Cell<'_>],
        from: Progress,
        budget: usize,
    ) -> Self {
        let texts: Vec<_> = cells.iter().map(text).collect();
        let mut hasher = DefaultHasher::new();
        texts.hash(&mut hasher);
        let digest = Some(hasher.finish());

        let json = |at: usize| (texts[at].len() < budget).then(|| json(&cells[at]));
        let mut by_size: Vec<_> = (0..cells.len()).collect();
        by_size.sort_by_key(|&at| texts[at].len());
        let mut members = vec![None; cells.len()];
        let mut room = budget;
        for at in by_size {
            let member = json(at).map(|value| [&*names[at], b":", &value].concat());
            if let Some(member) =
                member.filter(|member| room.saturating_sub(member.len()) > budget / 2)
            {
                room -= member.len() + 1;
                members[at] = Some(member);
            }
        }
        let others: Vec<_> = (0..cells.len())
            .filter(|&at| members[at].is_none())
            .collect();
        let members: Vec<_> = members.into_iter().flatten().collect();
        let mut row = Self {
            item: raw(&[b"{", &*members.join(&b','), b"}"].concat()),
            parts: Vec::new(),
            next: None,
            has_changed: from.has_begun() && from.digest != digest,
        };
        let mut byte = from.byte;
        for (column, &at) in others.iter().enumerate().skip(from.column) {
            room = room.saturating_sub(names[at].len() + PART_BYTES);
            let whole = json(at).filter(|value| byte == 0 && value.len() <= room);
            let rest = texts[at].get(byte..).unwrap_or_default();
            let (content, size, given) = match whole {
                Some(value) => (
                    Content::Whole { value: raw(&value) },
                    value.len(),
                    rest.len(),
                ),
                // A piece is cut only where it has a result to itself.
                None if !row.parts.is_empty() => {
                    row.next = Some(Progress {
                        column,
                        byte,
                        digest,
                    });
                    break;
                }
                None => {
                    let (piece, size) = start_within(rest, room);
                    let content = Content::Piece {
                        text: piece.into(),
                        start_byte: byte,
                        total_bytes: texts[at].len(),
                    };
                    (content, size, piece.len())
                }
            };
            row.parts.push(Part {
                column: raw(&names[at]),
                content,
            });
            if given < rest.len() {
                let byte = byte + given;
                row.next = Some(Progress {
                    column,
                    byte,
                    digest,
                });
                break;
            }
            room = room.saturating_sub(size);
            byte = 0;
        }
        row
    }

    pub fn unchanged(self) -> Result<Self> {
        match self.has_changed {
            true => Err(changed()),
            false => Ok(self),
        }
    }
}

/// The error for a row that is no longer the one whose first pieces were given.
pub(super) fn changed() -> Error {
    Error::precondition(
        "The row has changed since its first part was given. Start again without `cursor`.",
    )
    .code("ROWS_MOVED")
}

fn json(cell: &Cell<'_>) -> Vec<u8> {
    let mut json = Vec::new();
    cell.write(&mut json);
    json
}

fn raw(json: &[u8]) -> Box<RawValue> {
    serde_json::from_slice(json).expect("cells are written as valid JSON")
}

fn text<'a>(cell: &'a Cell<'_>) -> Cow<'a, str> {
    match cell {
        Cell::Text(text) | Cell::Document(text) => Cow::Borrowed(text),
        Cell::Bytes(bytes) => BASE64_STANDARD.encode(bytes).into(),
        other => String::from_utf8_lossy(&json(other)).into_owned().into(),
    }
}

/// The longest start of a text that takes at most `room` bytes as JSON, and how many it takes. It
/// has at least one character.
fn start_within(text: &str, room: usize) -> (&str, usize) {
    let mut size = 0;
    for (at, character) in text.char_indices() {
        size += match character {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            '\0'..='\x1f' => 6,
            other => other.len_utf8(),
        };
        if size > room && at > 0 {
            return (&text[..at], room);
        }
    }
    (text, size)
}
