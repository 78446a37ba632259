//! Sorts columns by what they hold, and makes parameters of them.

use super::names;
use crate::config::quote;
use crate::sql::TableColumn;

/// What a column holds, going by its declared type as SQLite's affinity rules do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Integer,
    Text,
    Binary,
    /// One of an enum's values.
    Choice,
    Other,
}

pub(super) fn holds(column: &TableColumn) -> Holds {
    let declared = column.base_type.to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| declared.contains(part));
    match () {
        () if !column.values.is_empty() => Holds::Choice,
        () if has(&["char", "text"]) || declared == "name" => Holds::Text,
        () if has(&["[]", "interval", "point", "range"]) => Holds::Other,
        () if has(&["int"]) => Holds::Integer,
        () if declared.is_empty() || has(&["clob", "string"]) => Holds::Text,
        () if has(&["blob", "bytea", "vector"]) => Holds::Binary,
        () => Holds::Other,
    }
}

/// A parameter that a column must equal.
pub(super) struct Filter<'a> {
    pub column: &'a TableColumn,
    pub name: String,
}

impl Filter<'_> {
    /// Its `params.NAME` line, with further `keys` and a description that starts with `lead`.
    pub fn parameter(&self, lead: &str, keys: &str) -> String {
        let kind = match holds(self.column) {
            Holds::Integer => "\"integer\"".into(),
            Holds::Choice => {
                let values: Vec<_> = self.column.values.iter().map(|v| quote(v)).collect();
                format!("\"string\", enum = [{}]", values.join(", "))
            }
            _ => "\"string\"".into(),
        };
        let aside = names::aside(self.column.comment.as_deref());
        let description = quote(&format!("{lead}{aside}."));
        let name = &self.name;
        format!("params.{name} = {{ type = {kind}, {keys}description = {description} }}\n")
    }
}
