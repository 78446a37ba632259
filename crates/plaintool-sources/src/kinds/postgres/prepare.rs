//! Prepares statements on a connection, and learns the types of their columns.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use postgres_protocol::Oid;
use serde::Deserialize;

use super::cache::Prepared;
use super::errors::Failure;
use super::session::{Report, Session, declaration};
use super::values::{self, TYPINGS};
use super::{DIALECT, privileges};
use crate::config::Type;
use crate::sql::{self, Purpose, Rows, Statement, Tokens, Watch};

/// Behind a pooler that we take for a server, other programs' statements share the connection.
/// With names of our own, a statement can be missing but never be mistaken for another.
static PREFIX: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(()));

const TRANSACTION_COMMANDS: [&str; 7] = [
    "abort", "begin", "commit", "end", "prepare", "rollback", "start",
];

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
        let lowered = statement.sql.to_ascii_lowercase();
        let command = first_word(&lowered);
        if statement.purpose == Purpose::Write && TRANSACTION_COMMANDS.contains(&command) {
            return Err(sql::controls_transaction().into());
        }
        let [name, cursor] = ["", "_cursor"].map(|suffix| match self.is_pooled {
            true => String::new(),
            false => format!("s{:x}_{}{suffix}", *PREFIX, statement.id),
        });
        let (report, is_cursor) = self.parse_typed(&name, &cursor, statement, watch)?;
        let parameter_types = report.parameter_types.unwrap_or_default();
        if parameter_types.len() != statement.parameters.len() {
            return Err(sql::has_placeholder().into());
        }
        self.refuse_compared_arrays(statement, &parameter_types, watch)?;
        self.learn_types(report.columns.iter().flatten().map(|(_, oid)| *oid), watch)?;
        let prepared = Arc::new(Prepared {
            name,
            parameter_types,
            columns: report.columns,
            cursor: is_cursor.then_some(cursor),
            takes_locks: lowered.contains("advisory_lock"),
            makes_settings: command == "set" || lowered.contains("set_config"),
        });
        if statement.purpose != Purpose::FreeForm {
            let kept = Arc::clone(&prepared);
            self.cache.statements.insert(statement.id, kept);
        }
        Ok(prepared)
    }

    /// Parses a statement and, in the same round trip, tries it as a cursor. Before a free-form
    /// one, it also asks about the role, which can be granted more at any time.
    fn parse_typed(
        &mut self,
        name: &str,
        cursor: &str,
        statement: &Statement,
        watch: &Watch,
    ) -> Result<(Report, bool), Failure> {
        let mut role_check = None;
        if statement.purpose == Purpose::FreeForm {
            role_check = Some(self.prepare(&privileges::QUERY, watch)?);
            let names = vec![name.into(), cursor.into()];
            for old in std::mem::replace(&mut self.cache.free_form, names) {
                self.close_statement(&old)?;
            }
        }
        let may_be_cursor = statement.purpose != Purpose::Write;
        let mut first_refusal = None;
        let attempts = match statement.parameters.is_empty() {
            true => 1,
            false => TYPINGS.len(),
        };
        for typing in &TYPINGS[..attempts] {
            let types = || statement.parameters.iter().map(|(_, kind)| typing(*kind));
            // A batch is a transaction, so these last to its end.
            if self.is_pooled {
                self.apply_settings()?;
            }
            if let Some(role_check) = &role_check {
                self.execute(role_check, &privileges::QUERY)?;
            }
            self.parse(name, &statement.sql, types())?;
            self.describe_statement(name)?;
            if may_be_cursor {
                self.parse(cursor, &declaration(statement), types())?;
            }
            let (report, refusal) = self.exchange(None, watch)?;
            privileges::check(&report.aside)?;
            match refusal {
                Some(refusal) if report.parameter_types.is_none() => {
                    first_refusal = first_refusal.or(Some(refusal))
                }
                _ => return Ok((report, may_be_cursor && refusal.is_none())),
            }
        }
        Err(Failure::Server(
            first_refusal.expect("there is at least one attempt"),
        ))
    }

    /// An array where the server expects one value is sent as its text, which suits a column that
    /// stores it and never a comparison. Only the latter has no operator for a real array.
    fn refuse_compared_arrays(
        &mut self,
        statement: &Statement,
        types: &[Oid],
        watch: &Watch,
    ) -> Result<(), Failure> {
        for (index, (name, kind)) in statement.parameters.iter().enumerate() {
            if *kind != Type::Array || values::is_json(types[index]) {
                continue;
            }
            self.learn_types([types[index]].into_iter(), watch)?;
            if self.cache.arrays.contains(&types[index]) {
                continue;
            }
            let mut types = types.to_vec();
            types[index] = values::TEXT_ARRAY;
            if self.is_pooled {
                self.apply_settings()?;
            }
            self.parse("", &statement.sql, types.into_iter())?;
            if let (_, Some(refusal)) = self.exchange(None, watch)?
                && refusal.lacks_operator
            {
                return Err(sql::rejected(&format!(
                    "it compares the array `{name}` as if it were one value; to match any of its items, write `= ANY(:{name})`"
                ))
                .into());
            }
        }
        Ok(())
    }

    /// Asks which of these types are arrays, since a database can define its own.
    fn learn_types(
        &mut self,
        types: impl Iterator<Item = Oid>,
        watch: &Watch,
    ) -> Result<(), Failure> {
        #[derive(Deserialize)]
        struct Found {
            oid: Oid,
            is_array: bool,
            element: Option<Oid>,
        }
        let is_new = |oid: &Oid| !values::is_common(*oid) && !self.cache.elements.contains_key(oid);
        let new: Vec<_> = types.filter(is_new).map(|oid| oid.to_string()).collect();
        if new.is_empty() {
            return Ok(());
        }
        // A few types have elements, but a text format or a separator of their own.
        self.query(&format!(
            "SELECT t.oid, t.typcategory = 'A' AS is_array, coalesce(nullif(e.typbasetype, 0), e.oid) AS element
             FROM pg_catalog.pg_type t LEFT JOIN pg_catalog.pg_type e
               ON e.oid = t.typelem AND e.typarray = t.oid AND e.typdelim = ','
             WHERE t.oid IN ({})",
            new.join(", ")
        ))?;
        let mut rows = Rows::all();
        self.run(Some(&mut rows), watch)?;
        for Found {
            oid,
            is_array,
            element,
        } in rows.parse()?
        {
            if is_array {
                self.cache.arrays.insert(oid);
            }
            self.cache.elements.insert(oid, element);
        }
        Ok(())
    }
}

/// The word that a statement starts with, after any comments.
fn first_word(text: &str) -> &str {
    let tokens = Tokens::new(text, &DIALECT);
    let first = (0..tokens.len()).find(|&at| !tokens.is(at, ";"));
    first.map_or("", |at| tokens.text(at))
}
