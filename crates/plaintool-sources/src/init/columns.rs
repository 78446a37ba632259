//! Sorts columns by what they hold.

use super::names;
use crate::sql::ColumnDetails;

/// What a column holds, going by its declared type as SQLite's affinity rules do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Integer,
    Text,
    Binary,
    Other,
}

pub(super) fn holds(column: &ColumnDetails) -> Holds {
    let declared = column.sql_type.to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| declared.contains(part));
    match () {
        () if has(&["[]", " enum (", "interval", "point", "range"]) => Holds::Other,
        () if has(&["int"]) => Holds::Integer,
        () if declared.is_empty() || has(&["char", "clob", "text", "string"]) => Holds::Text,
        () if has(&["blob", "bytea", "vector"]) => Holds::Binary,
        () => Holds::Other,
    }
}

pub(super) fn looks_secret(column: &ColumnDetails) -> bool {
    const WORDS: &[&str] = &[
        "apikey",
        "cvv",
        "otp",
        "passphrase",
        "passwd",
        "password",
        "pwd",
        "salt",
        "secret",
        "ssn",
        "token",
        "totp",
    ];
    const PHRASES: &[&str] = &[
        "access key",
        "api key",
        "card number",
        "pass hash",
        "private key",
        "pw hash",
    ];
    let name = names::words(&column.name);
    name.split(' ').any(|word| WORDS.contains(&word))
        || PHRASES.iter().any(|phrase| name.contains(phrase))
}
