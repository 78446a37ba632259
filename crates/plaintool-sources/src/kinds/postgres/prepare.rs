//! Prepares statements on a connection, and learns the types of their columns.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use postgres_protocol::Oid;
use serde::Deserialize;

use super::errors::Failure;
use super::session::{PAGE, Report, Session};
use super::values::{self, TYPINGS};
use crate::sql::{self, Purpose, Rows, Statement, Watch};

/// Behind a pooler, other programs' statements share the server's connection. With names of our
/// own, a statement can be missing but never be mistaken for another.
static PREFIX: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(()));

pub(super) struct Prepared {
    pub name: String,
    pub parameter_types: Vec<Oid>,
    /// Names and types, or `None` if it is not of a kind that returns rows.
    pub columns: Option<Vec<(String, Oid)>>,
    /// The same query as a cursor, which the planner optimises for its first rows. Statements
    /// such as EXPLAIN cannot be one.
    pub cursor: Option<String>,
}

/// What one connection has prepared.
#[derive(Default)]
pub(super) struct Cache {
    statements: HashMap<u64, Arc<Prepared>>,
    /// The names that the last free-form query took, which the next one frees.
    free_form: Vec<String>,
    /// Each type that was asked about, with that of its elements if it is an array.
    elements: HashMap<Oid, Option<Oid>>,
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

impl Session {
    /// Prepares a statement, once per connection. The server refuses text with several.
    pub fn prepare(
        &mut self,
        statement: &Statement,
        watch: &Watch,
    ) -> Result<Arc<Prepared>, Failure> {
        if let Some(prepared) = self.cache.statements.get(&statement.id) {
            return Ok(Arc::clone(prepared));
        }
        let name = format!("s{:x}_{}", *PREFIX, statement.id);
        let cursor = (statement.purpose != Purpose::Write).then(|| format!("{name}_cursor"));
        if statement.purpose == Purpose::FreeForm {
            let names = cursor.iter().chain([&name]).cloned().collect();
            for old in std::mem::replace(&mut self.cache.free_form, names) {
                self.close_statement(&old)?;
            }
        }
        let (report, is_cursor) = self.parse_typed(&name, cursor.as_deref(), statement, watch)?;
        if report.parameter_types.len() != statement.parameters.len() {
            return Err(sql::has_placeholder().into());
        }
        self.learn_types(report.columns.iter().flatten().map(|(_, oid)| *oid), watch)?;
        let prepared = Arc::new(Prepared {
            name,
            parameter_types: report.parameter_types,
            columns: report.columns,
            cursor: cursor.filter(|_| is_cursor),
        });
        if statement.purpose != Purpose::FreeForm {
            let kept = Arc::clone(&prepared);
            self.cache.statements.insert(statement.id, kept);
        }
        Ok(prepared)
    }

    /// Parses a statement and, in the same round trip, tries it as a cursor.
    fn parse_typed(
        &mut self,
        name: &str,
        cursor: Option<&str>,
        statement: &Statement,
        watch: &Watch,
    ) -> Result<(Report, bool), Failure> {
        let mut first_refusal = None;
        let attempts = match statement.parameters.is_empty() {
            true => 1,
            false => TYPINGS.len(),
        };
        for typing in &TYPINGS[..attempts] {
            let types = || statement.parameters.iter().map(|(_, kind)| typing(*kind));
            self.parse(name, &statement.sql, types())?;
            self.describe_statement(name)?;
            if let Some(cursor) = cursor {
                self.end_batch();
                let declaration = format!("DECLARE {PAGE} NO SCROLL CURSOR FOR {}", statement.sql);
                self.parse(cursor, &declaration, types())?;
            }
            let described = match self.run(None, watch) {
                Err(refusal @ Failure::Server(_)) => Err(refusal),
                outcome => Ok(outcome?),
            };
            let is_cursor = cursor.is_some() && Failure::allow_refusal(self.receive(None, watch))?;
            match described {
                Ok(report) => return Ok((report, is_cursor)),
                Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
            }
        }
        Err(first_refusal.expect("there is at least one attempt"))
    }

    /// Asks which of these types are arrays, since a database can define its own.
    fn learn_types(
        &mut self,
        types: impl Iterator<Item = Oid>,
        watch: &Watch,
    ) -> Result<(), Failure> {
        #[derive(Deserialize)]
        struct Type {
            oid: Oid,
            element: Option<Oid>,
        }
        let is_new = |oid: &Oid| !values::is_common(*oid) && !self.cache.elements.contains_key(oid);
        let new: Vec<_> = types.filter(is_new).map(|oid| oid.to_string()).collect();
        if new.is_empty() {
            return Ok(());
        }
        // A few types have elements, but a text format or a separator of their own.
        self.query(&format!(
            "SELECT t.oid, coalesce(nullif(e.typbasetype, 0), e.oid) AS element
             FROM pg_catalog.pg_type t LEFT JOIN pg_catalog.pg_type e
               ON e.oid = t.typelem AND e.typarray = t.oid AND e.typdelim = ','
             WHERE t.oid IN ({})",
            new.join(", ")
        ))?;
        let mut rows = Rows::all();
        self.run(Some(&mut rows), watch)?;
        for Type { oid, element } in rows.parse()? {
            self.cache.elements.insert(oid, element);
        }
        Ok(())
    }
}
