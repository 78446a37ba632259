//! The `sqlite` source: an embedded engine over a file, or over a script run in memory.

mod connection;
mod dialect;
mod errors;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use connection::{Access, Location, Session};
pub(crate) use dialect::DIALECT;
use plaintool::Result;
use rusqlite::types::{Null, ValueRef};
use rusqlite::{Connection, TransactionBehavior};
use serde_json::{Value, json};

use crate::config::{Fault, Table};
use crate::source::{Kind, Source};
use crate::sql::{
    self, Arguments, Cell, Column, Dialect, Engine, Lease, Pool, Purpose, Rejection, Rows,
    SqlSource, Statement, Watch,
};

pub(crate) const KIND: Kind = Kind {
    name: "sqlite",
    explores: Some("tables"),
    connection_keys: &["path", "script"],
    open,
};

/// How many queries run at once. SQLite allows one writer.
const READERS: usize = 8;

fn open(table: &Table<'_>) -> Box<dyn Source> {
    let location = match table.text("script") {
        Some(script) => from_script(table, script),
        None => from_file(table),
    };
    let is_ready = location.is_some();
    let engine = Sqlite::at(location.unwrap_or(Location::File(PathBuf::new())));
    Box::new(SqlSource::new(table, Arc::new(engine), is_ready))
}

fn from_file(table: &Table<'_>) -> Option<Location> {
    let path = table.require("path", "\"shop.db\"").text("path")?;
    let location = Location::File(table.reader.path(&path.value));
    if !path.complete {
        return None;
    }
    if let Err(cause) = location.probe() {
        let fault = Fault::new("source", &path.span, cause);
        let help = "`path` is a plain path to an existing database, relative to this file";
        table.reader.report_missing(fault.help(help));
        return None;
    }
    Some(location)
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
        let location = Location::File(path);
        location.probe()?;
        Ok(Self::at(location))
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
}

impl Engine for Sqlite {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn version(&self, watch: &Watch) -> Result<String> {
        let session = self.session(Access::Read, watch)?;
        let pragma = session.connection.prepare_cached("PRAGMA schema_version");
        let schema: i64 = pragma
            .and_then(|mut pragma| pragma.query_row([], |row| row.get(0)))
            .map_err(errors::convert)?;
        let (identity, modified) = (session.identity, self.location.modified());
        Ok(format!("{identity:?} {modified:?} {schema}"))
    }

    fn describe(&self, statement: &Statement, watch: &Watch) -> Result<Vec<Column>, Rejection> {
        let access = match statement.purpose {
            Purpose::Write => Access::Write,
            _ => Access::Read,
        };
        let session = self.session(access, watch)?;
        let prepared = session.connection.prepare_cached(&statement.sql);
        let prepared = prepared.map_err(errors::rejection)?;
        admit(&prepared, statement)?;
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
        Ok(prepared.columns().map(column).collect())
    }

    fn read(
        &self,
        statement: &Statement,
        arguments: &Arguments,
        rows: &mut Rows,
        watch: &Watch,
    ) -> Result<()> {
        let session = self.session(Access::Read, watch)?;
        run(&session.connection, statement, arguments, rows)
    }

    fn write(
        &self,
        statements: &[Statement],
        arguments: &Arguments,
        rows: &mut Rows,
        approve: &dyn Fn(u64, &Rows) -> Result<()>,
        watch: &Watch,
    ) -> Result<u64> {
        let mut session = self.session(Access::Write, watch)?;
        let changed = transact(&mut session.connection, |connection| {
            // The total also counts what triggers and cascading keys change.
            let before = connection.total_changes();
            for statement in statements {
                run(connection, statement, arguments, rows)?;
            }
            let changed = connection.total_changes() - before;
            approve(changed, rows)?;
            if watch.is_over() {
                return Err(sql::stopped());
            }
            Ok(changed)
        });
        // A rollback can itself be interrupted. Closing the connection always ends the transaction.
        if !session.connection.is_autocommit() {
            session.discard();
        }
        changed
    }
}

fn transact<T>(
    connection: &mut Connection,
    body: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate);
    let transaction = transaction.map_err(errors::convert)?;
    let value = body(&transaction)?;
    transaction.commit().map_err(errors::convert)?;
    Ok(value)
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

fn run(
    connection: &Connection,
    statement: &Statement,
    arguments: &Arguments,
    rows: &mut Rows,
) -> Result<()> {
    let (mut once, mut cached);
    let prepared = if statement.purpose == Purpose::FreeForm {
        once = connection
            .prepare(&statement.sql)
            .map_err(errors::convert)?;
        &mut once
    } else {
        cached = connection
            .prepare_cached(&statement.sql)
            .map_err(errors::convert)?;
        &mut *cached
    };
    admit(prepared, statement)?;
    step(prepared, statement, arguments, rows).map_err(errors::convert)
}

fn step(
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
