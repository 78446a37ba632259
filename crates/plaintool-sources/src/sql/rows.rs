//! Collects one page of a statement's rows as JSON, within a count and a byte budget.

use std::borrow::Cow;
use std::collections::HashSet;

use plaintool::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::json;

/// What stands in for a credential.
pub(crate) const WITHHELD: &str = "[withheld]";

/// One value of a row.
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
    fn size(&self) -> usize {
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

pub(crate) struct Rows {
    /// How many rows the engine passes over first.
    pub skip: u64,
    /// The most rows to keep.
    pub limit: usize,
    /// Whether to withhold the text of columns that are named like credentials.
    pub withholds: bool,
    /// The places of columns that the engine has traced to such a one, whatever their own names.
    pub traced: Vec<usize>,
    /// The places of both kinds.
    withheld: Vec<usize>,
    budget: usize,
    /// Each column's name as a JSON string.
    keys: Vec<Vec<u8>>,
    scratch: Vec<u8>,
    used: usize,
    pub items: Vec<Box<RawValue>>,
    /// Whether a row came that was not kept.
    pub more: bool,
    /// What makes the first row too large to send, if it is.
    oversized: Option<String>,
}

impl Rows {
    pub fn new(skip: u64, limit: usize, budget: usize) -> Self {
        Self {
            skip,
            limit,
            withholds: false,
            traced: Vec::new(),
            withheld: Vec::new(),
            budget,
            keys: Vec::new(),
            scratch: Vec::with_capacity(256),
            used: 0,
            items: Vec::new(),
            more: false,
            oversized: None,
        }
    }

    /// Keeps every row, for a query of our own.
    pub fn all() -> Self {
        Self::new(0, usize::MAX, usize::MAX)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let items = self.items.iter();
        items
            .map(|row| Ok(serde_json::from_str(row.get())?))
            .collect()
    }

    /// Starts on a statement's result, forgetting any earlier one.
    pub fn begin<'a>(&mut self, columns: impl IntoIterator<Item = &'a str>) {
        let names = distinct_names(columns.into_iter().collect());
        let key = |name| serde_json::to_vec(name).expect("a string always serialises");
        self.keys = names.iter().map(key).collect();
        let secret =
            (0..names.len()).filter(|&at| self.withholds && super::is_secret_in("", &names[at]));
        self.withheld = secret.chain(self.traced.iter().copied()).collect();
        self.items.clear();
        (self.used, self.more, self.oversized) = (0, false, None);
    }

    /// Whether the statement is of a kind that returns rows.
    pub fn has_columns(&self) -> bool {
        !self.keys.is_empty()
    }

    /// Offers the next row. Once `more` is set, no further row is kept.
    pub fn push<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>) {
        self.more |= self.items.len() == self.limit;
        if self.more {
            return;
        }
        let row = &mut self.scratch;
        row.clear();
        row.push(b'{');
        let mut largest = (0, 0);
        for (index, (key, cell)) in self.keys.iter().zip(cells).enumerate() {
            let cell = match cell {
                // A number under such a name is mostly a count or a length.
                Cell::Null | Cell::Boolean(_) | Cell::Integer(_) | Cell::Real(_) => cell,
                _ if self.withheld.contains(&index) => Cell::Text(WITHHELD),
                _ => cell,
            };
            if cell.size() > self.budget {
                return self.end_at_column(index, cell.size());
            }
            if index > 0 {
                row.push(b',');
            }
            row.extend_from_slice(key);
            row.push(b':');
            let start = row.len();
            cell.write(row);
            largest = largest.max((row.len() - start, index));
            if self.used + row.len() > self.budget {
                return self.end_at_column(largest.1, largest.0);
            }
        }
        row.push(b'}');
        self.used += row.len() + 1;
        let item = serde_json::from_slice(row).expect("cells are written as valid JSON");
        self.items.push(item);
    }

    /// Offers a row that the engine did not read, because of its size.
    pub fn push_unread(&mut self, bytes: usize) {
        self.end(format!("it has {bytes} bytes"));
    }

    fn end_at_column(&mut self, index: usize, bytes: usize) {
        let name = String::from_utf8_lossy(&self.keys[index]);
        self.end(format!("its largest column, {name}, has {bytes} bytes"));
    }

    fn end(&mut self, cause: String) {
        if self.items.is_empty() && !self.more {
            self.oversized = Some(cause);
        }
        self.more = true;
    }

    /// The error for a first row that cannot be sent, ending in `advice`.
    pub fn too_large(&self, advice: impl FnOnce() -> String) -> Option<Error> {
        let cause = self.oversized.as_ref()?;
        let (row, budget, advice) = (self.skip + 1, self.budget, advice());
        Some(Error::too_large(format!(
            "Row {row} does not fit in a result of {budget} bytes: {cause}. {advice}"
        )))
    }
}

/// Renames each repeated column, as in `id`, `id_2`, so that no value hides another.
pub(crate) fn distinct_names(names: Vec<&str>) -> Vec<Cow<'_, str>> {
    let mut distinct: Vec<Cow<'_, str>> = Vec::with_capacity(names.len());
    let mut invented = HashSet::new();
    for (index, &name) in names.iter().enumerate() {
        if !names[..index].contains(&name) {
            distinct.push(name.into());
            continue;
        }
        let renamed = (2..)
            .map(|number| format!("{name}_{number}"))
            .find(|new| !invented.contains(new) && !names.contains(&new.as_str()))
            .expect("the numbers do not run out");
        invented.insert(renamed.clone());
        distinct.push(renamed.into());
    }
    distinct
}
