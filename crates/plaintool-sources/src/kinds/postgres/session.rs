//! One logged-in connection: batches of work, each sent in one round trip.
//!
//! A pooler may give each batch outside a transaction to another server process, which other
//! programs use too. There, statements have no names and settings last for one transaction.

use bytes::BufMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{self, DataRowBody, Message, RowDescriptionBody};
use postgres_protocol::message::frontend::{self, BindError};
use postgres_protocol::{IsNull, Oid};

use super::cache::{Cache, Prepared};
use super::errors::{Failure, ServerError};
use super::login::Backend;
use super::values::{self, ColumnType};
use super::wire::{Incoming, Wire};
use crate::sql::{Arguments, Purpose, Rows, Statement, Watch};

/// Frees the locks that outlast a transaction.
const UNLOCK: &str = "SELECT pg_catalog.pg_advisory_unlock_all()";

/// The portal that a page is fetched from.
pub(super) const PAGE: &str = "page";

/// What a batch reported, apart from rows.
#[derive(Default)]
pub(super) struct Report {
    /// The last statement's tag, such as "UPDATE 3".
    pub tag: String,
    /// The last row that was not collected, as text.
    pub aside: Vec<String>,
    /// Set once a statement has been described.
    pub parameter_types: Option<Vec<Oid>>,
    pub columns: Option<Vec<(String, Oid)>>,
}

pub(super) struct Session {
    wire: Wire,
    pub backend: Backend,
    pub cache: Cache,
    pub is_pooled: bool,
    /// Whether the database has no encoding, so that its text may be any bytes.
    pub has_raw_text: bool,
    /// The statement that makes our settings.
    pub settings: String,
    /// Whether the transaction may have taken a lock that belongs to the session.
    pub may_hold_locks: bool,
    in_transaction: bool,
}

impl Session {
    pub fn new(wire: Wire, backend: Backend) -> Self {
        Self {
            wire,
            backend,
            cache: Cache::default(),
            is_pooled: false,
            has_raw_text: false,
            settings: String::new(),
            may_hold_locks: false,
            in_transaction: false,
        }
    }

    pub fn apply_settings(&mut self) -> Result<(), Failure> {
        self.command(&self.settings.clone())
    }

    /// Adds the command that begins a transaction.
    pub fn begin(&mut self, command: &str) -> Result<(), Failure> {
        self.command(command)?;
        if self.is_pooled {
            self.apply_settings()?;
        }
        Ok(())
    }

    /// Adds the command that ends a transaction.
    pub fn end(&mut self, command: &str) -> Result<(), Failure> {
        self.command(command)?;
        if self.may_hold_locks {
            self.command(UNLOCK)?;
        }
        Ok(())
    }

    /// Rolls back whatever transaction is open.
    pub fn roll_back(&mut self, watch: &Watch) -> Result<(), Failure> {
        if self.in_transaction {
            self.end("ROLLBACK")?;
            self.run(None, watch)?;
        }
        Ok(())
    }

    /// Adds a prepared statement without parameters. Its rows are not collected.
    pub fn execute(&mut self, prepared: &Prepared, statement: &Statement) -> Result<(), Failure> {
        if self.is_pooled {
            return self.command(&statement.sql);
        }
        self.bind("", &prepared.name, [])?;
        Ok(frontend::execute("", 0, &mut self.wire.output)?)
    }

    /// Adds a statement of our own to the batch. Its rows, if it has any, are not collected.
    pub fn command(&mut self, sql: &str) -> Result<(), Failure> {
        frontend::parse("", sql, [], &mut self.wire.output)?;
        self.bind("", "", [])?;
        Ok(frontend::execute("", 0, &mut self.wire.output)?)
    }

    /// Adds a statement of our own whose rows are collected.
    pub fn query(&mut self, sql: &str) -> Result<(), Failure> {
        frontend::parse("", sql, [], &mut self.wire.output)?;
        self.bind("", "", [])?;
        self.collect("", 0)
    }

    /// Adds running a portal and collecting its rows: at most `count`, or all for 0.
    pub fn collect(&mut self, portal: &str, count: i32) -> Result<(), Failure> {
        frontend::describe(b'P', portal, &mut self.wire.output)?;
        Ok(frontend::execute(portal, count, &mut self.wire.output)?)
    }

    /// Adds opening the portal [`PAGE`] on a prepared statement.
    pub fn open_page(
        &mut self,
        prepared: &Prepared,
        statement: &Statement,
        arguments: &Arguments,
    ) -> Result<(), Failure> {
        let pairs = statement.values(arguments).zip(&prepared.parameter_types);
        let values = pairs.map(|(value, &target)| values::to_text(value, target));
        let cursor = prepared
            .cursor
            .as_ref()
            .filter(|_| statement.purpose != Purpose::Fetch);
        if self.is_pooled {
            let declaration = cursor.map(|_| declaration(statement));
            let sql = declaration.as_ref().unwrap_or(&statement.sql);
            self.parse("", sql, prepared.parameter_types.iter().copied())?;
        }
        match cursor {
            Some(cursor) => {
                self.bind("", cursor, values)?;
                Ok(frontend::execute("", 0, &mut self.wire.output)?)
            }
            None => self.bind(PAGE, &prepared.name, values),
        }
    }

    pub fn close_portal(&mut self, portal: &str) -> Result<(), Failure> {
        Ok(frontend::close(b'P', portal, &mut self.wire.output)?)
    }

    fn bind(
        &mut self,
        portal: &str,
        statement: &str,
        values: impl IntoIterator<Item = Option<String>>,
    ) -> Result<(), Failure> {
        let write = |value: Option<String>, buffer: &mut bytes::BytesMut| {
            Ok(value.map_or(IsNull::Yes, |text| {
                buffer.put_slice(text.as_bytes());
                IsNull::No
            }))
        };
        // No format codes: text, both ways.
        frontend::bind(
            portal,
            statement,
            [],
            values,
            write,
            [],
            &mut self.wire.output,
        )
        .map_err(|error| match error {
            BindError::Conversion(cause) => Failure::connection(cause),
            BindError::Serialization(cause) => Failure::connection(cause),
        })
    }

    /// Sends the batch, and reads every reply to it.
    pub fn run(&mut self, rows: Option<&mut Rows>, watch: &Watch) -> Result<Report, Failure> {
        match self.exchange(rows, watch)? {
            (report, None) => Ok(report),
            (_, Some(refusal)) => Err(Failure::Server(refusal)),
        }
    }

    /// As [`Self::run`], but also reports what came before a statement that the server refused.
    pub fn exchange(
        &mut self,
        mut rows: Option<&mut Rows>,
        watch: &Watch,
    ) -> Result<(Report, Option<ServerError>), Failure> {
        frontend::sync(&mut self.wire.output);
        self.wire.send()?;
        let mut report = Report::default();
        let mut refusal = None;
        // The types of the rows now arriving, if they are to be collected.
        let mut types: Option<Vec<ColumnType>> = None;
        loop {
            let collector = rows.as_deref_mut();
            let message = match self.wire.receive(watch)? {
                Incoming::Message(message) => message,
                Incoming::Huge { tag, bytes } => {
                    match (tag, collector) {
                        (backend::DATA_ROW_TAG, Some(rows)) => rows.push_unread(bytes),
                        (backend::ERROR_RESPONSE_TAG, _) => {
                            refusal = Some(ServerError::unread(bytes))
                        }
                        _ => {}
                    }
                    continue;
                }
            };
            match message {
                Message::DataRow(row) => match collector.zip(types.as_deref()) {
                    Some((rows, types)) => push(rows, &row, types)?,
                    None => report.aside = texts(&row)?,
                },
                Message::RowDescription(description) => {
                    let columns = columns(&description)?;
                    if let Some(rows) = collector {
                        rows.begin(columns.iter().map(|(name, _)| name.as_str()));
                    }
                    let oids = columns.iter().map(|(_, oid)| *oid);
                    types = Some(oids.map(|oid| self.cache.column_type(oid)).collect());
                    report.columns = Some(columns);
                }
                Message::ParameterDescription(description) => {
                    report.parameter_types = Some(description.parameters().collect()?);
                }
                Message::CommandComplete(complete) => {
                    (report.tag, types) = (complete.tag()?.into(), None)
                }
                Message::PortalSuspended => types = None,
                Message::CopyInResponse(_) => {
                    return Err(Failure::connection("COPY FROM STDIN cannot be a tool"));
                }
                Message::ErrorResponse(body) => match Failure::from_server(&body) {
                    Failure::Server(error) => refusal = Some(error),
                    fatal => return Err(fatal),
                },
                Message::ReadyForQuery(ready) => {
                    self.in_transaction = ready.status() != b'I';
                    return Ok((report, refusal));
                }
                _ => {}
            }
        }
    }

    /// Adds preparing a statement, in place of any that has its name.
    pub fn parse(
        &mut self,
        name: &str,
        sql: &str,
        types: impl Iterator<Item = Oid>,
    ) -> Result<(), Failure> {
        if !name.is_empty() {
            self.close_statement(name)?;
        }
        Ok(frontend::parse(name, sql, types, &mut self.wire.output)?)
    }

    pub fn describe_statement(&mut self, name: &str) -> Result<(), Failure> {
        Ok(frontend::describe(b'S', name, &mut self.wire.output)?)
    }

    pub fn close_statement(&mut self, name: &str) -> Result<(), Failure> {
        Ok(frontend::close(b'S', name, &mut self.wire.output)?)
    }
}

impl Drop for Session {
    /// Says goodbye, or the server logs the hang-up as an error.
    fn drop(&mut self) {
        self.wire.output.clear();
        frontend::terminate(&mut self.wire.output);
        let _ = self.wire.send();
    }
}

/// A query as the cursor [`PAGE`].
pub(super) fn declaration(statement: &Statement) -> String {
    format!("DECLARE {PAGE} NO SCROLL CURSOR FOR {}", statement.sql)
}

fn texts(row: &DataRowBody) -> Result<Vec<String>, Failure> {
    let text =
        |range: Option<_>| Ok(String::from_utf8_lossy(&row.buffer()[range.unwrap_or(0..0)]).into());
    Ok(row.ranges().map(text).collect()?)
}

fn columns(description: &RowDescriptionBody) -> Result<Vec<(String, Oid)>, Failure> {
    let fields = description.fields();
    Ok(fields
        .map(|field| Ok((field.name().into(), field.type_oid())))
        .collect()?)
}

fn push(rows: &mut Rows, row: &DataRowBody, types: &[ColumnType]) -> Result<(), Failure> {
    let ranges: Vec<_> = row.ranges().collect()?;
    let cell = |(range, &source): (Option<_>, _)| {
        values::to_cell(range.map(|range| &row.buffer()[range]), source)
    };
    rows.push(ranges.into_iter().zip(types).map(cell));
    Ok(())
}
