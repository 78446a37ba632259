//! The functions that are added to SQLite's own.

use regex::Regex;
use rusqlite::functions::Context;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Result};

use super::dialect;
use super::math::{self, FLAGS};

/// Our copies of a text are outside SQLite's cap on memory.
const MAX_TEXT_MEBIBYTES: usize = 32;

pub(super) fn add(connection: &Connection) -> Result<()> {
    // The `sqlite3` program has these three.
    math::add(connection)?;
    rusqlite::vtab::series::load_module(connection)?;
    connection.create_scalar_function("regexp", 2, FLAGS, |call| {
        let Some((pattern, text)) = text(call, 0)?.zip(text(call, 1)?) else {
            return Ok(None);
        };
        let regex = call.get_or_create_aux(0, |_| Regex::new(&pattern))?;
        Ok(Some(regex.is_match(&text)))
    })?;

    // SQLite's own lower() and LIKE know only ASCII.
    connection.create_scalar_function("casefold", 1, FLAGS, |call| {
        Ok(text(call, 0)?.map(|text| casefold(&text)))
    })?;
    connection.create_scalar_function("plaintool_comment", 2, FLAGS, |call| {
        let column = text(call, 1)?;
        Ok(text(call, 0)?.and_then(|sql| dialect::comment(&sql, column.as_deref())))
    })
}

fn text<'a>(call: &'a Context<'_>, index: usize) -> Result<Option<std::borrow::Cow<'a, str>>> {
    Ok(match call.get_raw(index) {
        ValueRef::Null => None,
        ValueRef::Integer(integer) => Some(integer.to_string().into()),
        ValueRef::Real(real) => Some(real.to_string().into()),
        ValueRef::Text(text) | ValueRef::Blob(text) if text.len() > MAX_TEXT_MEBIBYTES << 20 => {
            let cause =
                format!("casefold() and REGEXP take up to {MAX_TEXT_MEBIBYTES} MiB of text");
            return Err(Error::UserFunctionError(cause.into()));
        }
        ValueRef::Text(text) | ValueRef::Blob(text) => Some(String::from_utf8_lossy(text)),
    })
}

fn casefold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Going through upper case joins the forms that lower case keeps apart: ß and ss, ς and σ.
    let upper = text.chars().flat_map(char::to_uppercase);
    let lower: String = upper.flat_map(char::to_lowercase).collect();
    crate::text::composed(&lower).into()
}
