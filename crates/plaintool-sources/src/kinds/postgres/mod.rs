//! The `postgres` source.
//!
//! It drives the protocol through `postgres-protocol`, not through a driver. Drivers ask for binary
//! results, which cannot be decoded for a type that they do not know, and take a round trip for each
//! step of a transaction. Here every value comes as text, and a read takes one round trip.

mod address;
mod arrays;
mod cache;
mod catalog;
mod conninfo;
mod defaults;
mod dialect;
mod errors;
mod login;
mod opening;
mod prepare;
mod privileges;
mod reading;
mod session;
mod tls;
mod trust;
mod values;
mod wire;
mod writing;

use std::sync::Arc;

use address::Address;
pub(crate) use dialect::DIALECT;
use errors::Failure;
use plaintool::Result;
use session::Session;
use writing::Write;

use crate::config::{Fault, Mode, Table};
use crate::source::{Kind, Source};
use crate::sql::{
    self, Arguments, Column, Dialect, Engine, Pool, Purpose, Rejection, Rows, SqlSource, Statement,
    Watch,
};

pub(crate) const KIND: Kind = Kind {
    name: "postgres",
    explores: Some("tables"),
    connection_keys: &["url"],
    open,
};

const DEFAULT_CONNECTIONS: usize = 8;
/// The SQLSTATEs of a prepared statement whose table's columns have changed, and of one that is gone.
const OUTDATED: [&str; 2] = ["0A000", "26000"];

fn open(table: &Table<'_>) -> Box<dyn Source> {
    let url = table.require("url", "\"${DATABASE_URL}\"").text("url");
    let address = url.filter(|url| url.complete).and_then(|url| {
        let parsed =
            Address::parse(&url.value, &|name| table.reader.variable(name)).inspect_err(|cause| {
                let fault = Fault::new(
                    "source",
                    &url.span,
                    format!("the URL cannot be used: {cause}"),
                );
                let help = "it looks like postgres://user:password@host:5432/database";
                table.reader.report(fault.help(help));
            });
        parsed.ok()
    });
    let has_address = address.is_some();
    let mut address = address.unwrap_or_default();
    address.password = table.string("password").or(address.password);
    address.guard_password();
    for file in [
        &mut address.password_file,
        &mut address.root_certificate,
        &mut address.client_certificate,
        &mut address.client_key,
    ] {
        if let Some(path) = file.as_mut().filter(|path| *path != "system") {
            *path = table.reader.path(path).to_string_lossy().into();
        }
    }
    let connections = table.count("max_connections", 1..=1000);
    let pool = Pool::new(connections.unwrap_or(DEFAULT_CONNECTIONS));
    let engine = Postgres { address, pool };

    let mut answers = has_address;
    if has_address
        && table.reader.mode == Mode::Check
        && let Err(error) = engine.ping()
    {
        table
            .reader
            .report_down(Fault::new("source", &table.span_of("url"), error.message()));
        answers = false;
    }
    Box::new(SqlSource::new(table, Arc::new(engine), answers))
}

pub(crate) struct Postgres {
    address: Address,
    pool: Pool<Session>,
}

impl Postgres {
    /// Reads a URL, without connecting.
    pub fn at(url: &str) -> Result<Self, String> {
        let address = Address::parse(url, &|name| std::env::var(name).ok())
            .map_err(|cause| format!("the URL cannot be used: {cause}"))?;
        address.guard_password();
        Ok(Self {
            address,
            pool: Pool::new(1),
        })
    }

    pub fn database(&self) -> &str {
        &self.address.database
    }

    fn ping(&self) -> Result<()> {
        let watch = Watch::lasting(std::time::Duration::from_secs(60));
        self.with_session(&watch, |_| Ok(()))
            .map_err(Failure::into_error)
    }

    /// Runs `work` on a connection, and leaves that connection clean or closed.
    ///
    /// It runs again if the connection had died while idle or its statements were out of date.
    /// Neither can have committed anything.
    fn with_session<T>(
        &self,
        watch: &Watch,
        mut work: impl FnMut(&mut Session) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut may_prepare_again = true;
        let mut may_reconnect = true;
        loop {
            let connect = || opening::open(&self.address, watch).map_err(Failure::into_error);
            let mut session = self.pool.lease(watch, connect)?;
            let failure = match work(&mut session) {
                Ok(value) => return Ok(value),
                Err(failure) => failure,
            };
            match &failure {
                Failure::Stopped => {
                    if let Err(failure) = session.backend.cancel(&self.address) {
                        tracing::warn!("could not cancel a statement: {}", failure.into_error());
                    }
                    session.discard();
                }
                Failure::Connection(_) if session.reused && std::mem::take(&mut may_reconnect) => {
                    session.discard();
                    self.pool.close_idle();
                    continue;
                }
                Failure::Connection(_)
                | Failure::Login(_)
                | Failure::NoRoom(_)
                | Failure::CommitUnknown => session.discard(),
                Failure::Server(_) | Failure::Refused(_) => {
                    if session.roll_back(watch).is_err() {
                        session.discard();
                    } else if OUTDATED.iter().any(|code| failure.has_code(code))
                        && std::mem::take(&mut may_prepare_again)
                    {
                        session.cache.forget_statements();
                        continue;
                    }
                }
            }
            return Err(failure);
        }
    }
}

impl Engine for Postgres {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn version(&self, watch: &Watch) -> Result<String> {
        self.with_session(watch, |session| reading::snapshot(session, watch))
            .map_err(Failure::into_error)
    }

    fn describe(&self, statement: &Statement, watch: &Watch) -> Result<Vec<Column>, Rejection> {
        let described = self.with_session(watch, |session| {
            let prepared = session.prepare(statement, watch)?;
            let column = |(name, oid): &(String, _)| Column {
                name: name.clone(),
                schema: values::schema(session.cache.column_type(*oid), session.has_raw_text),
            };
            let columns = prepared.columns.iter().flatten().map(column).collect();
            Ok((columns, prepared.cursor.is_some()))
        });
        let (columns, is_cursor) = described.map_err(|failure| {
            let position = match &failure {
                Failure::Server(error) => {
                    error.position.and_then(|position| position.checked_sub(1))
                }
                _ => None,
            };
            let offset = position.and_then(|index| statement.sql.char_indices().nth(index));
            Rejection {
                error: failure.into_error(),
                offset: offset.map(|(offset, _)| offset),
            }
        })?;
        // What cannot be a cursor is SHOW, EXPLAIN or a write, and only running it tells which.
        if statement.purpose != Purpose::Write && !is_cursor {
            let trial = self.read(statement, &Arguments::new(), &mut Rows::new(0, 0, 0), watch);
            if trial.is_err_and(|error| error.error_code() == sql::not_a_query().error_code()) {
                return Err(sql::not_a_query().into());
            }
        }
        Ok(columns)
    }

    fn read(
        &self,
        statement: &Statement,
        arguments: &Arguments,
        rows: &mut Rows,
        watch: &Watch,
    ) -> Result<()> {
        let read =
            |session: &mut Session| reading::read(session, statement, arguments, rows, watch);
        self.with_session(watch, read).map_err(Failure::into_error)
    }

    fn write(
        &self,
        statements: &[Statement],
        arguments: &Arguments,
        rows: &mut Rows,
        approve: &dyn Fn(u64, &Rows) -> Result<()>,
        watch: &Watch,
    ) -> Result<u64> {
        let write = Write {
            statements,
            arguments,
            watch,
        };
        let mut is_declined = false;
        let outcome = self.with_session(watch, |session| {
            let changed = write.run(session, rows)?;
            approve(changed, rows).inspect_err(|_| is_declined = true)?;
            if watch.is_over() {
                return Err(sql::stopped().into());
            }
            writing::commit(session).map(|()| changed)
        });
        outcome.map_err(|failure| match is_declined {
            true => failure.into_error().unchanged(),
            false => failure.into_write_error(),
        })
    }
}
