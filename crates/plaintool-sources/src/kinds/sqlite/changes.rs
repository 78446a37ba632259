//! Counts the rows that a statement changes.
//!
//! SQLite's running total includes triggers and cascading keys. It leaves out the rows that REPLACE
//! deletes, which are found here from the size of the table, and those of a dropped table.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use plaintool::Error;
use regex::Regex;
use rusqlite::hooks::{Action, AuthAction, AuthContext, Authorization};
use rusqlite::{Connection, Result, Statement};

use super::errors;
use crate::sql::{self, Rejection, quote_identifier};

/// The SQL of a table and of its triggers.
const DEFINITIONS: &str =
    "SELECT sql FROM sqlite_schema WHERE tbl_name = ?1 COLLATE NOCASE AND sql NOT NULL";
/// How many unique keys a stored table has. An INTEGER PRIMARY KEY is one, though it has no index.
const KEYS: &str = r#"
    SELECT coalesce((
        SELECT (SELECT count(*) FROM pragma_index_list(?1) WHERE "unique" AND origin <> 'pk')
             + EXISTS (SELECT 1 FROM pragma_table_info(?1) WHERE pk)
        FROM sqlite_schema WHERE name = ?1 AND rootpage > 0), 0)"#;

/// Shared with one connection's hooks.
#[derive(Clone, Default)]
pub(super) struct Changes(Arc<Mutex<Notes>>);

#[derive(Default)]
struct Notes {
    /// Whether the statement being compiled is a tool's, and not ours or a virtual table's.
    is_compiling: bool,
    refusal: Option<Error>,
    /// The tables that it may insert into or update, and whether it may update them.
    written: HashMap<String, bool>,
    /// How many rows were deleted in the ordinary way from each table whose size is watched.
    deleted: HashMap<String, i64>,
}

impl Changes {
    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn watch(&self, connection: &mut Connection) -> Result<()> {
        let changes = self.clone();
        connection.authorizer(Some(move |context: AuthContext<'_>| {
            changes.notes().authorize(context)
        }))?;
        let changes = self.clone();
        connection.update_hook(Some(move |action, _: &str, table: &str, _| {
            if action == Action::SQLITE_DELETE
                && let Some(deleted) = changes.notes().deleted.get_mut(table)
            {
                *deleted += 1;
            }
        }))
    }

    /// Compiles a tool's statement, noting what it writes to.
    pub fn prepare<'a>(
        &self,
        connection: &'a Connection,
        sql: &str,
    ) -> Result<Statement<'a>, Rejection> {
        *self.notes() = Notes {
            is_compiling: true,
            ..Notes::default()
        };
        let prepared = connection.prepare(sql);
        let mut notes = self.notes();
        notes.is_compiling = false;
        prepared.map_err(|error| match notes.refusal.take() {
            Some(refusal) => refusal.into(),
            None => errors::rejection(error),
        })
    }

    /// Counts what `run`, the statement that was prepared last, changes. A row that takes the
    /// place of one other counts once, as an update of it would.
    pub fn count(
        &self,
        connection: &Connection,
        sql: &str,
        run: impl FnOnce() -> Result<()>,
    ) -> Result<u64> {
        let size = |table: &str| {
            let sql = format!("SELECT count(*) FROM main.{}", quote_identifier(table));
            connection.query_row(&sql, [], |row| row.get::<_, i64>(0))
        };
        let mut sizes = Vec::new();
        for table in self.may_shrink(connection, sql)? {
            self.notes().deleted.insert(table.clone(), 0);
            sizes.push((size(&table)?, table));
        }
        let before = connection.total_changes();
        run()?;
        let mut changed = connection.total_changes() - before;
        for (size_before, table) in sizes {
            let deleted = self.notes().deleted[&table];
            changed += u64::try_from(size_before - deleted - size(&table)?).unwrap_or(0);
        }
        Ok(changed)
    }

    /// The tables in which REPLACE could delete more rows than the statement adds.
    fn may_shrink(&self, connection: &Connection, sql: &str) -> Result<Vec<String>> {
        let written = std::mem::take(&mut self.notes().written);
        let mut replaces = has_replace(sql);
        let mut definitions = connection.prepare_cached(DEFINITIONS)?;
        for table in written.keys() {
            for definition in definitions.query_map([table], |row| row.get::<_, String>(0))? {
                replaces |= has_replace(&definition?);
            }
        }
        let mut tables = Vec::new();
        for (table, is_updated) in written.into_iter().filter(|_| replaces) {
            let keys: i64 = connection
                .prepare_cached(KEYS)?
                .query_row([&table], |row| row.get(0))?;
            if keys > 1 || (keys == 1 && is_updated) {
                tables.push(table);
            }
        }
        Ok(tables)
    }
}

impl Notes {
    fn authorize(&mut self, context: AuthContext<'_>) -> Authorization {
        if !self.is_compiling {
            return Authorization::Allow;
        }
        match context.action {
            AuthAction::Insert { table_name } => {
                self.written.entry(table_name.into()).or_default();
            }
            AuthAction::Update { table_name, .. } => {
                self.written.insert(table_name.into(), true);
            }
            AuthAction::Transaction { .. } => self.refusal = Some(sql::controls_transaction()),
            AuthAction::DropTable { .. } | AuthAction::DropVtable { .. } => {
                self.refusal = Some(sql::uncountable("The statement drops a table"));
            }
            // SQLite passes the column that is dropped in the place of the database's name.
            AuthAction::AlterTable { .. } if context.database_name.is_some() => {
                self.refusal = Some(sql::uncountable("The statement drops a column"));
            }
            _ => {}
        }
        match self.refusal {
            Some(_) => Authorization::Deny,
            None => Authorization::Allow,
        }
    }
}

/// Whether the SQL has the keyword, as opposed to the function of that name.
fn has_replace(sql: &str) -> bool {
    static KEYWORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\breplace\b\s*[^(\s]").expect("the pattern is valid"));
    KEYWORD.is_match(sql)
}
