//! Finds the columns whose values are credentials, though their names do not say so.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use plaintool::{Error, Result};
use plaintool_secrets::{holds_secrets, names_secret};
use serde_json::Value;

use super::{Look, Sight};
use crate::sql::kept::Kept;
use crate::sql::{
    Arguments, Purpose, RelationKind, Rows, Statement, TableColumn, quote_identifier,
};

const ROWS: usize = 100;
/// A table of settings has one kind of value in each row, so more of its names are read.
const SETTING_ROWS: usize = 5000;
const CHARACTERS: usize = 20_000;
/// How many columns one query samples, which bounds its size.
const COLUMNS_AT_ONCE: usize = 16;
/// How long a full sample is trusted. A short one is taken again whenever the database has changed.
const LIFETIME: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Samples {
    /// By a table's schema and name.
    tables: Mutex<HashMap<(String, String), Sampled>>,
    statements: Kept,
}

#[derive(Clone, Default)]
struct Sampled {
    columns: Vec<String>,
    good_until: Option<Instant>,
    /// A column that was once seen to hold credentials stays hidden.
    credentials: BTreeSet<String>,
}

impl Samples {
    /// The names of those visible columns that hold credentials.
    pub fn credentials(&self, look: &Look<'_>, sight: &Sight) -> Result<Vec<String>> {
        let relation = &sight.relation;
        let is_open = |name: &str| look.guard.policy.shows(relation, name);
        let columns: Vec<_> = sight
            .visible()
            .filter(|column| can_hold_text(column) && !is_open(&column.name))
            .map(|column| column.name.clone())
            .collect();
        // A view's tables are sampled in its place, since it may take long to give one row.
        let is_stored = !matches!(relation.kind, RelationKind::View | RelationKind::Internal);
        if columns.is_empty() || !is_stored || sight.barred.is_some() {
            return Ok(Vec::new());
        }
        let key = (relation.schema.clone(), relation.name.clone());
        let mut sampled = self.tables.lock().get(&key).cloned().unwrap_or_default();
        if sampled.columns != columns || sampled.good_until.is_none_or(|end| end < Instant::now()) {
            let mut is_full = true;
            for some in columns.chunks(COLUMNS_AT_ONCE) {
                let rows = read(look, sight, some, ROWS)?;
                is_full &= rows.len() == ROWS;
                let found = some
                    .iter()
                    .filter(|name| holds_secrets(&texts(&rows, name)));
                sampled.credentials.extend(found.cloned());
            }
            sampled
                .credentials
                .extend(secret_settings(look, sight, &columns)?);
            sampled.good_until = is_full.then(|| Instant::now() + LIFETIME);
            sampled.columns = columns;
            self.tables.lock().insert(key, sampled.clone());
        }
        Ok(sampled.credentials.into_iter().collect())
    }
}

fn can_hold_text(column: &TableColumn) -> bool {
    let kind = column.base_type.to_ascii_lowercase();
    let kinds = ["char", "clob", "hstore", "json", "string", "text", "xml"];
    let is_text = kind.is_empty() || kinds.iter().any(|part| kind.contains(part));
    // Computing one may need a function that only the file's own program has.
    is_text && column.is_readable && !column.is_generated
}

/// In a table of names and values, the columns of values, if some name is that of a credential.
fn secret_settings(look: &Look<'_>, sight: &Sight, columns: &[String]) -> Result<Vec<String>> {
    let ending_in = |endings: &[&str]| -> Vec<String> {
        let ends = |name: &&String| endings.iter().any(|end| name.to_lowercase().ends_with(end));
        columns
            .iter()
            .filter(ends)
            .take(COLUMNS_AT_ONCE)
            .cloned()
            .collect()
    };
    let values = ending_in(&["value", "_val"]);
    let names = ending_in(&[
        "key", "name", "option", "param", "property", "setting", "var",
    ]);
    if values.is_empty() || names.is_empty() {
        return Ok(Vec::new());
    }
    let rows = read(look, sight, &names, SETTING_ROWS)?;
    let settings: BTreeSet<_> = names.iter().flat_map(|name| texts(&rows, name)).collect();
    // A person or a product may be called "Secret Garden", and a setting has no spaces.
    let is_secret = |name: &&str| !name.contains(' ') && names_secret(name);
    Ok(match settings.iter().any(is_secret) {
        true => values,
        false => Vec::new(),
    })
}

fn read(look: &Look<'_>, sight: &Sight, columns: &[String], limit: usize) -> Result<Vec<Value>> {
    let characters = CHARACTERS * ROWS / limit;
    let start = |name: &String| {
        let name = quote_identifier(name);
        format!("substr(CAST({name} AS text), 1, {characters}) AS {name}")
    };
    let list: Vec<_> = columns.iter().map(start).collect();
    let sql = format!(
        "SELECT {} FROM {} LIMIT {limit}",
        list.join(", "),
        sight.quoted_name()
    );
    let statement =
        look.guard
            .samples
            .statements
            .keep(Statement::new(sql, Vec::new(), Purpose::Fetch));
    let mut rows = Rows::all();
    let engine = &look.guard.catalog.engine;
    let read = engine.read(&statement, &Arguments::new(), &mut rows, look.watch);
    read.map_err(|error| {
        let (table, cause) = (&sight.relation.name, error.message());
        let message = format!("\"{table}\" could not be checked for credentials. {cause}");
        Error::new(error.error_type(), message).code(error.error_code())
    })?;
    rows.parse()
}

fn texts<'a>(rows: &'a [Value], column: &str) -> Vec<&'a str> {
    rows.iter().filter_map(|row| row[column].as_str()).collect()
}
