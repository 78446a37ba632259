//! One logged-in connection: batches of work, each sent in one round trip.

use bytes::BufMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{DataRowBody, Message, RowDescriptionBody};
use postgres_protocol::message::frontend::{self, BindError};
use postgres_protocol::{IsNull, Oid};

use super::address::Address;
use super::errors::Failure;
use super::login::{self, Backend};
use super::prepare::{Cache, Prepared};
use super::values::{self, ColumnType};
use super::wire::{Incoming, Wire};
use crate::sql::{Arguments, Purpose, Rows, Statement, Watch};

/// What a role's or a database's own defaults must not change.
const SETTINGS: &[&str] = &[
    // Values are read from their text.
    "SET DateStyle = 'ISO'",
    "SET bytea_output = 'hex'",
    "SET extra_float_digits = 3",
    // The search for `:name` reads backslashes this way.
    "SET standard_conforming_strings = on",
    // Otherwise a scan of a large table starts where the last one stopped, and pages overlap.
    "SET synchronize_seqscans = off",
    // Compiling pays off over a whole table, never over one page of it.
    "SET jit = off",
];
/// Stops a statement whose client was killed. Not every server has it.
const OPTIONAL_SETTING: &str = "SET client_connection_check_interval = 1000";

/// The portal that a page is fetched from.
pub(super) const PAGE: &str = "page";

/// What a batch reported, apart from rows.
#[derive(Default)]
pub(super) struct Report {
    /// The last statement's tag, such as "UPDATE 3".
    pub tag: String,
    pub parameter_types: Vec<Oid>,
    pub columns: Option<Vec<(String, Oid)>>,
}

pub(super) struct Session {
    wire: Wire,
    pub backend: Backend,
    pub cache: Cache,
    pub in_transaction: bool,
}

impl Session {
    pub fn open(address: &Address, watch: &Watch) -> Result<Self, Failure> {
        let (wire, backend) = login::login(address, watch)?;
        let mut session = Self {
            wire,
            backend,
            cache: Cache::default(),
            in_transaction: false,
        };
        for setting in SETTINGS {
            session.command(setting)?;
        }
        session.end_batch();
        session.command(OPTIONAL_SETTING)?;
        session.run(None, watch)?;
        Failure::allow_refusal(session.receive(None, watch))?;
        Ok(session)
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
        match prepared
            .cursor
            .as_ref()
            .filter(|_| statement.purpose != Purpose::Fetch)
        {
            Some(cursor) => {
                self.bind("", cursor, values)?;
                Ok(frontend::execute("", 0, &mut self.wire.output)?)
            }
            None => self.bind(PAGE, &prepared.name, values),
        }
    }

    pub fn close_page(&mut self) -> Result<(), Failure> {
        Ok(frontend::close(b'P', PAGE, &mut self.wire.output)?)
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

    /// Starts another batch, which runs even if this one fails and needs its own [`Self::receive`].
    pub fn end_batch(&mut self) {
        frontend::sync(&mut self.wire.output);
    }

    /// Sends what was added, and reads the replies to the first batch.
    pub fn run(&mut self, rows: Option<&mut Rows>, watch: &Watch) -> Result<Report, Failure> {
        self.end_batch();
        self.wire.send()?;
        self.receive(rows, watch)
    }

    /// Reads every reply to one batch.
    pub fn receive(
        &mut self,
        mut rows: Option<&mut Rows>,
        watch: &Watch,
    ) -> Result<Report, Failure> {
        let mut report = Report::default();
        let mut refusal = None;
        // The types of the rows now arriving, if they are to be collected.
        let mut types: Option<Vec<ColumnType>> = None;
        loop {
            let collector = rows.as_deref_mut();
            let message = match self.wire.receive(watch)? {
                Incoming::Message(message) => message,
                Incoming::HugeRow(bytes) => {
                    collector
                        .into_iter()
                        .for_each(|rows| rows.push_unread(bytes));
                    continue;
                }
            };
            match message {
                Message::DataRow(row) => {
                    if let Some((rows, types)) = collector.zip(types.as_deref()) {
                        push(rows, &row, types)?;
                    }
                }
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
                    report.parameter_types = description.parameters().collect()?;
                }
                Message::CommandComplete(complete) => {
                    (report.tag, types) = (complete.tag()?.into(), None)
                }
                Message::PortalSuspended => types = None,
                Message::CopyInResponse(_) => {
                    return Err(Failure::connection("COPY FROM STDIN cannot be a tool"));
                }
                Message::ErrorResponse(body) => match Failure::from_server(&body) {
                    failure @ Failure::Server(_) => refusal = Some(failure),
                    fatal => return Err(fatal),
                },
                Message::ReadyForQuery(ready) => {
                    self.in_transaction = ready.status() != b'I';
                    return refusal.map_or(Ok(report), Err);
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
        self.close_statement(name)?;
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
