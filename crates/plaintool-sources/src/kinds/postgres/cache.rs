//! What one connection has prepared, and has learnt of the database's types.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use postgres_protocol::Oid;

use super::values;

pub(super) struct Prepared {
    /// Empty behind a pooler, where each use parses the statement again.
    pub name: String,
    pub parameter_types: Vec<Oid>,
    /// Names and types, or `None` if it is not of a kind that returns rows.
    pub columns: Option<Vec<(String, Oid)>>,
    /// The same query as a cursor, which the planner optimises for its first rows. Statements
    /// such as EXPLAIN cannot be one.
    pub cursor: Option<String>,
    /// Whether its own text takes a lock that belongs to the session.
    pub takes_locks: bool,
    /// Whether its own text changes a setting.
    pub makes_settings: bool,
}

#[derive(Default)]
pub(super) struct Cache {
    pub statements: HashMap<u64, Arc<Prepared>>,
    /// The names that the last free-form query took, which the next one frees.
    pub free_form: Vec<String>,
    /// Each type that was asked about, with that of its elements if it is an array.
    pub elements: HashMap<Oid, Option<Oid>>,
    /// Those of them that take an array as input, which a domain over one does too.
    pub arrays: HashSet<Oid>,
}

impl Cache {
    /// Has each statement prepared afresh.
    pub fn forget_statements(&mut self) {
        self.statements.clear();
    }

    pub fn column_type(&self, oid: Oid) -> values::ColumnType {
        match self.elements.get(&oid) {
            Some(&Some(element)) => values::ColumnType::Array(element),
            _ => values::ColumnType::Scalar(oid),
        }
    }
}
