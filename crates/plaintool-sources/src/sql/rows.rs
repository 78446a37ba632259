//! Collects one page of a statement's rows as JSON, within a count and a byte budget.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};

use plaintool::Result;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Cell;
use super::long_row::{LongRow, Progress};

#[derive(Default)]
pub(crate) struct Rows {
    /// How many rows the engine passes over first.
    pub skip: u64,
    /// The most rows to take after those.
    pub limit: usize,
    /// How many of them an earlier page gave. They are only added to [`Self::repeated`].
    pub(super) repeats: usize,
    pub(super) repeated: DefaultHasher,
    /// How many columns at the end say where a row stands, and are no part of it.
    pub(super) key_columns: usize,
    /// Those of the last row that was kept, unless JSON cannot hold one of them.
    pub(super) last_key: Option<Vec<Value>>,
    /// Where to go on inside a first row that is too large. Without it, such a row is not kept.
    pub(super) progress: Option<Progress>,
    pub(super) long: Option<LongRow>,
    /// Text of ours that SQLite may have put into a column's name, and what the query had there.
    pub(super) originals: Vec<(String, String)>,
    budget: usize,
    /// Each column's name as a JSON string.
    names: Vec<Vec<u8>>,
    scratch: Vec<u8>,
    used: usize,
    taken: usize,
    pub items: Vec<Box<RawValue>>,
    /// Whether a row came that was not kept.
    pub more: bool,
    /// The size of a first row that the engine did not read.
    pub(super) unread: Option<usize>,
}

impl Rows {
    pub fn new(skip: u64, limit: usize, budget: usize) -> Self {
        Self {
            skip,
            limit,
            budget,
            scratch: Vec::with_capacity(256),
            ..Self::default()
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
        let as_typed = |name: &'a str| {
            let ours = self
                .originals
                .iter()
                .filter(|(ours, _)| name.contains(ours));
            ours.fold(Cow::from(name), |name, (ours, typed)| {
                name.replace(ours, typed).into()
            })
        };
        let mut columns: Vec<_> = columns.into_iter().map(as_typed).collect();
        columns.truncate(columns.len().saturating_sub(self.key_columns));
        let names = distinct_names(columns.iter().map(|name| &**name).collect());
        let quoted = |name| serde_json::to_vec(name).expect("a string always serialises");
        self.names = names.iter().map(quoted).collect();
        self.items.clear();
        self.repeated = DefaultHasher::new();
        self.used = 0;
        self.taken = 0;
        self.more = false;
        self.long = None;
        self.unread = None;
    }

    /// Whether the statement is of a kind that returns rows.
    pub fn has_columns(&self) -> bool {
        !self.names.is_empty()
    }

    /// Offers the next row. Once `more` is set, no further row is kept.
    pub fn push<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>) {
        self.more |= self.taken == self.limit || self.long.is_some();
        if self.more {
            return;
        }
        self.taken += 1;
        let cells: Vec<_> = cells.collect();
        let (cells, key) = cells.split_at(self.names.len().min(cells.len()));
        let fits = self.write(cells);
        if self.taken <= self.repeats {
            return self.repeated.write(&self.scratch);
        }
        match self.progress {
            Some(progress) if self.items.is_empty() && (!fits || progress.has_begun()) => {
                self.long = Some(LongRow::new(&self.names, cells, progress, self.budget));
            }
            _ if fits => {
                self.used += self.scratch.len() + 1;
                let item = serde_json::from_slice(&self.scratch);
                self.items
                    .push(item.expect("cells are written as valid JSON"));
            }
            _ => return self.more = true,
        }
        if self.key_columns > 0 {
            let mut values = self.last_key.take().unwrap_or_default();
            values.clear();
            values.extend(key.iter().map_while(exact_value));
            self.last_key = (values.len() == key.len()).then_some(values);
        }
    }

    /// Writes a row to the scratch space, unless it passes the budget.
    fn write(&mut self, cells: &[Cell<'_>]) -> bool {
        let row = &mut self.scratch;
        row.clear();
        row.push(b'{');
        for (name, cell) in self.names.iter().zip(cells) {
            if row.len() > 1 {
                row.push(b',');
            }
            if cell.size() > self.budget {
                return false;
            }
            row.extend_from_slice(name);
            row.push(b':');
            cell.write(row);
            if self.used + row.len() > self.budget {
                return false;
            }
        }
        row.push(b'}');
        true
    }

    /// Offers a row that the engine did not read, because of its size.
    pub fn push_unread(&mut self, bytes: usize) {
        if self.items.is_empty() && self.long.is_none() && !self.more {
            self.unread = Some(bytes);
        }
        self.more = true;
    }

    /// What [`Self::repeated`] will come to when these rows are read again.
    pub(super) fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for item in &self.items {
            hasher.write(item.get().as_bytes());
        }
        hasher.finish()
    }
}

fn exact_value(cell: &Cell<'_>) -> Option<Value> {
    match cell {
        Cell::Null => Some(Value::Null),
        Cell::Integer(integer) => Some((*integer).into()),
        Cell::Real(real) => real.is_finite().then(|| (*real).into()),
        Cell::Text(text) => Some((*text).into()),
        _ => None,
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
