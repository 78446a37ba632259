//! Keeps credentials out of free-form SQL, however the query is written.
//!
//! SQLite asks before it compiles each read of a column, and compiles a refused one as NULL. That
//! is harmless where `*` brought the column in. A query that names it would get a wrong answer.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use plaintool::{Error, Result};
use rusqlite::{Connection, Params, Statement};

use super::errors;
use crate::sql::is_secret_in;

const TABLES: &str = "SELECT name FROM sqlite_schema WHERE type = 'table'";
const VIEW: &str = "SELECT sql FROM sqlite_schema WHERE type = 'view' AND name = ?1 COLLATE NOCASE";
/// Leaves out numbers and flags, which are mostly facts about a credential.
const COLUMNS: &str = "
    SELECT name FROM pragma_table_xinfo(?1) WHERE NOT (
        type LIKE '%int%' OR type LIKE '%real%' OR type LIKE '%floa%' OR type LIKE '%doub%'
        OR type LIKE 'num%' OR type LIKE 'dec%' OR type LIKE 'bool%')";

/// Shared with one connection's authorizer.
#[derive(Clone, Default)]
pub(super) struct Screen(Arc<Mutex<Reads>>);

#[derive(Default)]
struct Reads {
    refused: BTreeSet<Read>,
    cleared: BTreeSet<Read>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Read {
    table: String,
    column: String,
    /// The view, or the part of a WITH clause, that reads it.
    inside: Option<String>,
}

impl Screen {
    /// Whether the engine may read this column.
    pub fn allows(&self, table: &str, column: &str, inside: Option<&str>) -> bool {
        if !may_hold_credentials(table, column) {
            return true;
        }
        let read = Read {
            table: table.into(),
            column: column.into(),
            inside: inside.map(Into::into),
        };
        let mut reads = self.0.lock();
        let is_cleared = reads.cleared.contains(&read);
        reads.refused.extend((!is_cleared).then_some(read));
        is_cleared
    }

    /// Prepares a query, and gives the names of the columns that read as NULL in it.
    pub fn prepare<'a>(
        &self,
        connection: &'a Connection,
        sql: &str,
    ) -> Result<(Statement<'a>, Vec<String>)> {
        *self.0.lock() = Reads::default();
        let mut prepared = connection.prepare(sql).map_err(errors::convert)?;
        let refused = std::mem::take(&mut self.0.lock().refused);
        check_joins(connection, sql)?;

        let (mut blanked, mut cleared) = (Vec::new(), BTreeSet::new());
        for read in refused {
            if !credentials(connection, &read.table)?.contains(&read.column) {
                cleared.insert(read);
                continue;
            }
            let Read {
                table,
                column,
                inside,
            } = read;
            if names(sql, &column) {
                return Err(refusal(&table, &column, "it"));
            }
            if let Some(view) = inside
                && texts(connection, VIEW, [&view])?
                    .iter()
                    .any(|sql| names(sql, &column))
            {
                return Err(refusal(&table, &column, &format!("the view \"{view}\"")));
            }
            blanked.push(column);
        }
        if !cleared.is_empty() {
            self.0.lock().cleared = cleared;
            prepared = connection.prepare(sql).map_err(errors::convert)?;
        }
        Ok((prepared, blanked))
    }
}

/// SQLite does not ask about the columns that USING and NATURAL join on.
fn check_joins(connection: &Connection, sql: &str) -> Result<()> {
    let is_natural = names(sql, "natural");
    if !is_natural && !names(sql, "using") {
        return Ok(());
    }
    for table in texts(connection, TABLES, [])?
        .iter()
        .filter(|table| names(sql, table))
    {
        for column in credentials(connection, table)? {
            if names(sql, &column) {
                return Err(refusal(table, &column, "it"));
            } else if is_natural {
                return Err(refusal(table, &column, "NATURAL"));
            }
        }
    }
    Ok(())
}

fn may_hold_credentials(table: &str, column: &str) -> bool {
    // ANALYZE keeps samples of what each index holds.
    is_secret_in(table, column) || (table, column) == ("sqlite_stat4", "sample")
}

fn credentials(connection: &Connection, table: &str) -> Result<Vec<String>> {
    let mut columns = texts(connection, COLUMNS, [table])?;
    columns.retain(|column| may_hold_credentials(table, column));
    Ok(columns)
}

fn texts(connection: &Connection, query: &str, values: impl Params) -> Result<Vec<String>> {
    let read = || {
        connection
            .prepare_cached(query)?
            .query_map(values, |row| row.get(0))?
            .collect::<rusqlite::Result<_>>()
    };
    read().map_err(errors::convert)
}

fn refusal(table: &str, column: &str, culprit: &str) -> Error {
    Error::forbidden(format!(
        "The column \"{column}\" of \"{table}\" is named like a credential, so this tool does not read it. \
         Write the query without {culprit}, or ask the user to set `show_secrets = true` on the source."
    ))
    .code("WITHHELD")
}

/// Whether the name is in the SQL, other than as part of a longer one.
fn names(sql: &str, name: &str) -> bool {
    let (sql, name) = (sql.to_ascii_lowercase(), name.to_ascii_lowercase());
    let continues = |neighbour: char| neighbour.is_ascii_alphanumeric() || neighbour == '_';
    sql.match_indices(&name).any(|(at, _)| {
        !sql[..at].ends_with(continues) && !sql[at + name.len()..].starts_with(continues)
    })
}
