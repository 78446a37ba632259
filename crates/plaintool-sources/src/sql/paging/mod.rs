//! Gives a query's rows a page at a time, so that none is lost or repeated without a word.

mod keyset;
mod own;
mod plan;
mod recent;
mod terms;

use std::hash::Hasher;

pub(super) use own::OwnQuery;
use plaintool::{Call, Error, Paging, Result};
use plan::Order;
use plan::Plan;
pub(super) use recent::RecentPlans;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::long_row::{self, Part, Progress};
use super::results::Row;
use super::{Engine, Rows, Watch};

/// A longer key is not put into a cursor, which counts rows from an earlier one instead.
const MAX_KEY_BYTES: usize = 300;
/// Room in a result for a cursor with such a key, and for a note.
const RESERVED_BYTES: usize = 512;
/// How many withheld columns a result names.
const MAX_WITHHELD: usize = 100;

const MOVED: &str = "Rows before this page have moved or changed since the last one, so some may be missing or \
    repeated. Start again without `cursor` if that matters.";

#[derive(Default, Serialize)]
pub(super) struct Listing {
    items: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    withheld: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

/// Where a page starts. Its fields have short names, since a model has to copy the cursor.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Position {
    /// The key of an earlier row, or empty.
    #[serde(rename = "k", skip_serializing_if = "Vec::is_empty")]
    key: Vec<Value>,
    /// How many rows after that one have been given.
    #[serde(rename = "n", skip_serializing_if = "is_default")]
    count: u64,
    /// How many of those were the last page, and their digest.
    #[serde(rename = "l", skip_serializing_if = "is_default")]
    last_page: (u16, u32),
    #[serde(rename = "p", skip_serializing_if = "is_default")]
    progress: Progress,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The cursor that leads to a position.
pub(super) fn cursor(paging: &Paging, position: impl Serialize) -> Result<Option<String>> {
    Ok(paging.page_with([((), position)], true)?.next_cursor())
}

/// Runs a query for the page that the call asks for.
pub(super) fn page(engine: &dyn Engine, plan: &Plan, call: &Call) -> Result<Listing> {
    let paging = call.paging()?;
    let position: Position = paging.after()?.unwrap_or_default();
    if position.count > 0 && plan.order == Order::Shuffled && plan.key_length() == 0 {
        return Err(unsteady(
            "The query uses chance, so its rows come in another order each time",
        ));
    }
    let mut listing = Listing {
        withheld: plan.withheld.iter().take(MAX_WITHHELD).cloned().collect(),
        ..Listing::default()
    };
    if let Some(others @ 1..) = plan.withheld.len().checked_sub(MAX_WITHHELD) {
        listing.withheld.push(format!("and {others} more"));
    }
    let reserved = RESERVED_BYTES
        + listing
            .withheld
            .iter()
            .map(|name| name.len() + 3)
            .sum::<usize>();
    let budget = call.context().page_budget();
    let room = budget.saturating_sub(reserved).max(budget / 2);
    let mut rows = read(engine, plan, call, &position, paging.limit(), room)?;

    let mut notes = Vec::new();
    if rows.repeats > 0 && rows.repeated.finish() as u32 != position.last_page.1 {
        if plan.order == Order::Unstated && plan.key_length() == 0 {
            return Err(unsteady(
                "Rows have moved since the last page, and the query has no ORDER BY",
            ));
        }
        notes.push(MOVED);
    }
    if let Some(bytes) = rows.unread {
        let cursor = cursor(&paging, position.by_counting(1))?.unwrap_or_default();
        return Err(Error::too_large(format!(
            "The next row has {bytes} bytes, which is too large to read. Select fewer of its columns, or a part \
             of one with substr(). To go on after it, repeat the call with cursor \"{cursor}\"."
        )));
    }
    let mut next = rows.more.then(|| position.after(&rows));
    match rows
        .long
        .take()
        .map(long_row::LongRow::unchanged)
        .transpose()?
    {
        Some(long) => {
            if let Some(progress) = long.next {
                next = Some(Position {
                    progress,
                    ..position.by_counting(0)
                });
            }
            listing
                .items
                .extend((!position.progress.has_begun()).then_some(long.item));
            listing.parts = long.parts;
            notes.push(long_row::NOTE);
        }
        None if position.progress.has_begun() => return Err(long_row::changed()),
        None => listing.items = rows.items,
    }
    if let Some(next) = next {
        listing.next_cursor = cursor(&paging, next)?;
    }
    listing.note = (!notes.is_empty()).then(|| notes.join(" "));
    Ok(listing)
}

fn read(
    engine: &dyn Engine,
    plan: &Plan,
    call: &Call,
    position: &Position,
    limit: usize,
    room: usize,
) -> Result<Rows> {
    let repeats = u64::from(position.last_page.0).min(position.count);
    let mut rows = Rows::new(position.count - repeats, repeats as usize + limit, room);
    rows.repeats = repeats as usize;
    rows.key_columns = plan.key_length();
    rows.progress = Some(position.progress);
    rows.originals.clone_from(&plan.originals);
    let watch = Watch::Call(call.context().clone());
    if position.key.is_empty() {
        engine.read(plan.first(), call.arguments(), &mut rows, &watch)?;
    } else {
        let mut arguments = call.arguments().clone();
        let statement = plan.after(&position.key, &mut arguments).ok_or_else(|| {
            Error::precondition(
                "The table's key has changed since the last page. Start again without `cursor`.",
            )
            .code("ROWS_MOVED")
        })?;
        engine.read(&statement, &arguments, &mut rows, &watch)?;
    }
    Ok(rows)
}

impl Position {
    /// The position after the rows that were read from this one.
    fn after(&self, rows: &Rows) -> Self {
        let is_short = |key: &&Vec<Value>| {
            serde_json::to_vec(key).is_ok_and(|json| json.len() <= MAX_KEY_BYTES)
        };
        match rows.last_key.as_ref().filter(is_short) {
            Some(key) => Self {
                key: key.clone(),
                ..Self::default()
            },
            None if rows.long.is_some() => self.by_counting(1),
            None => Self {
                last_page: (rows.items.len() as u16, rows.digest() as u32),
                ..self.by_counting(rows.items.len() as u64)
            },
        }
    }

    fn by_counting(&self, further: u64) -> Self {
        Self {
            key: self.key.clone(),
            count: self.count.saturating_add(further),
            ..Self::default()
        }
    }
}

fn unsteady(cause: &str) -> Error {
    Error::precondition(format!(
        "{cause}, so this page could miss rows or repeat them. Start again without `cursor`, with a higher \
         `limit` or with a query that has ORDER BY on columns that no two rows share."
    ))
    .code("ROWS_MOVED")
}
