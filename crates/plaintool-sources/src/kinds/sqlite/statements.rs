//! Compiles one statement, and steps through its rows.

use std::borrow::Cow;
use std::sync::LazyLock;

use plaintool::Result;
use regex::{Captures, Regex};
use rusqlite::config::DbConfig;
use rusqlite::types::{Null, ValueRef};
use serde_json::Value;

use super::connection::Session;
use super::errors;
use crate::sql::{self, Arguments, Cell, Purpose, Rejection, Rows, Statement};

pub(super) fn run(
    session: &Session,
    statement: &Statement,
    arguments: &Arguments,
    rows: &mut Rows,
) -> Result<()> {
    with_prepared(session, statement, |prepared| {
        step(prepared, statement, arguments, rows)
    })
    .map_err(|rejection| rejection.error)
}

/// Compiles a statement, and gives it to `work` if it fits its purpose.
pub(super) fn with_prepared<T>(
    session: &Session,
    statement: &Statement,
    mut work: impl FnMut(&mut rusqlite::Statement<'_>) -> rusqlite::Result<T>,
) -> Result<T, Rejection> {
    let connection = &session.connection;
    let mut attempt = |sql: &str| {
        let (mut once, mut cached);
        let prepared = match statement.purpose {
            Purpose::Write => {
                once = session.changes.prepare(connection, sql)?;
                &mut once
            }
            Purpose::FreeForm => {
                once = connection.prepare(sql).map_err(errors::rejection)?;
                &mut once
            }
            Purpose::Fetch | Purpose::Page => {
                cached = connection.prepare_cached(sql).map_err(errors::rejection)?;
                &mut *cached
            }
        };
        admit(prepared, statement)?;
        work(prepared).map_err(errors::rejection)
    };
    match attempt(&statement.sql) {
        // Applications write "text" in their views and triggers, and SQLite's default allows it.
        Err(Rejection { error, .. })
            if errors::quoted_text(&error).is_some_and(|text| !statement.sql.contains(text)) =>
        {
            let allow = |allowed| {
                let set = connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, allowed);
                set.map_err(errors::convert)
            };
            allow(true)?;
            let outcome = attempt(&with_backticks(&statement.sql));
            allow(false)?;
            outcome
        }
        outcome => outcome,
    }
}

/// Quotes names in the way that SQLite never takes for text.
fn with_backticks(sql: &str) -> Cow<'_, str> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)'[^']*'|--[^\n]*|/\*.*?\*/|\[[^\]]*\]|`[^`]*`|"((?:[^"]|"")*)""#)
            .expect("the pattern is valid")
    });
    QUOTED.replace_all(sql, |found: &Captures<'_>| match found.get(1) {
        Some(name) => format!(
            "`{}`",
            name.as_str().replace("\"\"", "\"").replace('`', "``")
        ),
        None => found[0].into(),
    })
}

/// Asks SQLite whether the compiled program fits the statement's purpose.
fn admit(prepared: &rusqlite::Statement<'_>, statement: &Statement) -> Result<()> {
    let is_query = prepared.readonly() && prepared.column_count() > 0;
    if statement.purpose != Purpose::Write && !is_query {
        return Err(sql::not_a_query());
    }
    if prepared.parameter_count() != statement.parameters.len() {
        return Err(sql::has_placeholder());
    }
    Ok(())
}

pub(super) fn step(
    prepared: &mut rusqlite::Statement<'_>,
    statement: &Statement,
    arguments: &Arguments,
    rows: &mut Rows,
) -> rusqlite::Result<()> {
    for (index, value) in statement.values(arguments).enumerate() {
        bind(prepared, index + 1, value)?;
    }
    let mut results = prepared.raw_query();
    let mut position = 0;
    while let Some(row) = results.next()? {
        // The first step recompiles the statement if the table has changed, so the names are
        // only certain after it.
        if position == rows.skip {
            rows.begin(row.as_ref().column_names());
        }
        if position >= rows.skip {
            let columns = 0..row.as_ref().column_count();
            rows.push(columns.map(|index| cell(row.get_ref_unwrap(index))));
        }
        if rows.more && statement.purpose != Purpose::Write {
            break;
        }
        position += 1;
    }
    drop(results);
    if position == 0 && !rows.more {
        rows.begin(prepared.column_names());
    }
    Ok(())
}

fn bind(
    prepared: &mut rusqlite::Statement<'_>,
    index: usize,
    value: &Value,
) -> rusqlite::Result<()> {
    match value {
        Value::Null => prepared.raw_bind_parameter(index, Null),
        Value::Bool(value) => prepared.raw_bind_parameter(index, value),
        Value::String(text) => prepared.raw_bind_parameter(index, text),
        Value::Number(number) => match number.as_i64() {
            Some(integer) => prepared.raw_bind_parameter(index, integer),
            None => prepared.raw_bind_parameter(index, number.as_f64()),
        },
        Value::Array(_) | Value::Object(_) => prepared.raw_bind_parameter(index, value.to_string()),
    }
}

fn cell(value: ValueRef<'_>) -> Cell<'_> {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(integer) => Cell::Integer(integer),
        ValueRef::Real(real) => Cell::Real(real),
        // SQLite does not check that text is UTF-8.
        ValueRef::Text(bytes) => {
            str::from_utf8(bytes).map_or(Cell::Bytes(bytes.into()), Cell::Text)
        }
        ValueRef::Blob(bytes) => Cell::Bytes(Cow::Borrowed(bytes)),
    }
}
