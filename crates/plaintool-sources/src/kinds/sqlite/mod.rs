//! The `sqlite` source: an embedded engine over a file, or over a script run in memory.

mod changes;
mod connection;
mod dialect;
mod errors;
mod functions;
mod location;
mod math;
mod memory;
mod statements;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use connection::{Access, Session};
pub(crate) use dialect::DIALECT;
use location::Location;
use plaintool::{Error, Result};
use serde_json::json;

use crate::config::{Fault, Table};
use crate::source::{Kind, Source};
use crate::sql::{
    self, Arguments, Column, Dialect, Engine, Lease, Pool, Purpose, Rejection, Rows, SqlSource,
    Statement, Watch,
};

pub(crate) const KIND: Kind = Kind {
    name: "sqlite",
    explores: Some("tables"),
    connection_keys: &["path", "script"],
    open,
};

/// How many queries run at once. SQLite allows one writer.
const READERS: usize = 8;
const PROBE_TIME: Duration = Duration::from_secs(60);

fn open(table: &Table<'_>) -> Box<dyn Source> {
    let engine = match table.text("script") {
        Some(script) => from_script(table, script).map(Sqlite::at),
        None => from_file(table),
    };
    let is_ready = engine.is_some();
    let engine = engine.unwrap_or_else(|| Sqlite::at(Location::File(PathBuf::new())));
    Box::new(SqlSource::new(table, Arc::new(engine), is_ready))
}

fn from_file(table: &Table<'_>) -> Option<Sqlite> {
    let path = table.require("path", "\"shop.db\"").text("path")?;
    if !path.complete {
        return None;
    }
    let opened = Sqlite::open(table.reader.path(&path.value)).inspect_err(|cause| {
        let fault = Fault::new("source", &path.span, cause);
        let help = "`path` is a plain path to an existing database, relative to this file";
        table.reader.report_missing(fault.help(help));
    });
    opened.ok()
}

fn from_script(table: &Table<'_>, script: &crate::config::Text) -> Option<Location> {
    if table.node("path").is_some() {
        let help = "keep `path` for a database file, or `script` for one built in memory";
        table.fault("path", "a source has `path` or `script`, not both", help);
    }
    if !script.complete {
        return None;
    }
    let sql = table.reader.read(script).map_err(|error| error.to_string());
    let built = sql.and_then(|sql| Location::in_memory(&sql).map_err(|e| errors::message(&e)));
    built
        .inspect_err(|cause| {
            let message = format!("cannot run {}: {cause}", script.written);
            table
                .reader
                .report(Fault::new("source", &script.span, message));
        })
        .ok()
}

pub(crate) struct Sqlite {
    location: Location,
    readers: Pool<Session>,
    writer: Pool<Session>,
}

impl Sqlite {
    /// Opens an existing database file, or says why not.
    pub fn open(path: PathBuf) -> Result<Self, String> {
        let shown = path.display().to_string();
        let cannot = |cause: &str| format!("cannot open {shown}: {cause}");
        let metadata = std::fs::metadata(&path).map_err(|error| cannot(&error.to_string()))?;
        if !metadata.is_file() {
            return Err(cannot("it is not a file"));
        }
        let engine = Self::at(Location::File(path));
        let read = engine.reading(&Watch::lasting(PROBE_TIME), |session| {
            let schema = session.connection.table_exists(None, "sqlite_schema");
            schema.map_err(errors::convert)
        });
        match read {
            Err(error) if error.error_code() != errors::LOCKED => Err(cannot(error.message())),
            _ => Ok(engine),
        }
    }

    fn at(location: Location) -> Self {
        Self {
            location,
            readers: Pool::new(READERS),
            writer: Pool::new(1),
        }
    }

    fn session(&self, access: Access, watch: &Watch) -> Result<Lease<'_, Session>> {
        let pool = match access {
            Access::Read => &self.readers,
            Access::Write => &self.writer,
        };
        loop {
            let open = || Session::open(&self.location, access).map_err(errors::convert);
            let mut session = pool.lease(watch, open)?;
            if session.reused && session.is_stale(&self.location) {
                session.discard();
                continue;
            }
            session.stop_with(watch).map_err(errors::convert)?;
            return Ok(session);
        }
    }

    /// Runs `work` on a read-only connection, and again if a program died while it wrote.
    fn reading<T>(&self, watch: &Watch, mut work: impl FnMut(&Session) -> Result<T>) -> Result<T> {
        let mut attempt = || {
            let session = self.session(Access::Read, watch)?;
            let outcome = work(&session);
            if session.missed_a_write(&self.location) {
                return Err(Error::unavailable(
                    "Another program changed the database while it was being read. Try again.",
                ));
            }
            outcome
        };
        match attempt() {
            Err(error) if error.error_code() == errors::NEEDS_RECOVERY => {
                connection::recover(&self.location).map_err(|cause| {
                    match errors::is_busy(&cause) {
                        true => errors::convert(cause),
                        false => error,
                    }
                })?;
                attempt()
            }
            outcome => outcome,
        }
    }
}

impl Engine for Sqlite {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn version(&self, watch: &Watch) -> Result<String> {
        self.reading(watch, |session| {
            let schema =
                connection::schema_version(&session.connection).map_err(errors::convert)?;
            let modified = self.location.modified();
            Ok(format!("{:?} {modified:?} {schema}", session.identity))
        })
    }

    fn describe(&self, statement: &Statement, watch: &Watch) -> Result<Vec<Column>, Rejection> {
        let access = match statement.purpose {
            Purpose::Write => Access::Write,
            _ => Access::Read,
        };
        let session = self.session(access, watch)?;
        // Any column can hold a value of any type, so a narrower schema could be wrong.
        // Without `properties`, it could hold any field, and no name after "Returns:" is checked.
        let column = |column: rusqlite::Column<'_>| Column {
            name: column.name().into(),
            schema: json!({
                "type": ["string", "number", "object", "null"],
                "properties": { "base64": sql::base64_schema() },
                "description": match column.decl_type() {
                    Some(declared) => format!("Declared in the database as {declared}."),
                    None => "Computed by the query.".into(),
                },
            }),
        };
        statements::with_prepared(&session, statement, |prepared| {
            Ok(prepared.columns().map(column).collect())
        })
    }

    fn read(
        &self,
        statement: &Statement,
        arguments: &Arguments,
        rows: &mut Rows,
        watch: &Watch,
    ) -> Result<()> {
        self.reading(watch, |session| {
            statements::run(session, statement, arguments, rows)
        })
    }

    fn write(
        &self,
        statements: &[Statement],
        arguments: &Arguments,
        rows: &mut Rows,
        approve: &dyn Fn(u64, &Rows) -> Result<()>,
        watch: &Watch,
    ) -> Result<u64> {
        let mut session = self.session(Access::Write, watch).map_err(sql::unchanged)?;
        let mut transact = |session: &mut Session| {
            let changed = change(session, statements, arguments, rows).map_err(sql::unchanged)?;
            approve(changed, rows).map_err(Error::unchanged)?;
            if watch.is_over() {
                return Err(sql::stopped().unchanged());
            }
            session.never_stop().map_err(errors::convert)?;
            let committed = session.connection.execute_batch("COMMIT");
            committed.map(|()| changed).map_err(errors::of_commit)
        };
        let changed = transact(&mut session);
        // A rollback can itself be interrupted. Closing the connection always ends the transaction.
        if !session.connection.is_autocommit()
            && session.connection.execute_batch("ROLLBACK").is_err()
        {
            session.discard();
        }
        changed
    }
}

/// Begins a transaction, runs the statements in it, and counts the rows that they changed.
fn change(
    session: &Session,
    statements: &[Statement],
    arguments: &Arguments,
    rows: &mut Rows,
) -> Result<u64> {
    let connection = &session.connection;
    connection
        .execute_batch("BEGIN IMMEDIATE")
        .map_err(errors::convert)?;
    let mut changed = 0;
    for statement in statements {
        let counted = statements::with_prepared(session, statement, |prepared| {
            let step = || statements::step(prepared, statement, arguments, rows);
            session.changes.count(connection, &statement.sql, step)
        });
        changed += counted.map_err(|rejection| rejection.error)?;
    }
    Ok(changed)
}
