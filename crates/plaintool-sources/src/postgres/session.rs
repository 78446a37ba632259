//! One logged-in connection: its prepared statements, and batches of work sent in one round trip.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::BufMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{DataRowBody, Message, RowDescriptionBody};
use postgres_protocol::message::frontend::{self, BindError};
use postgres_protocol::{IsNull, Oid};

use super::address::Address;
use super::errors::Failure;
use super::login::{self, Backend};
use super::values::{self, TYPINGS};
use super::wire::{Incoming, Wire};
use crate::sql::{self, Arguments, Purpose, Rows, Statement, Watch};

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

pub(super) struct Prepared {
    name: String,
    parameter_types: Vec<Oid>,
    /// Names and types, or `None` if it is not of a kind that returns rows.
    pub columns: Option<Vec<(String, Oid)>>,
    /// The same query as a cursor, which the planner optimises for its first rows. Statements
    /// such as EXPLAIN cannot be one.
    pub cursor: Option<String>,
}

/// What a batch reported, apart from rows.
#[derive(Default)]
pub(super) struct Report {
    /// The last statement's tag, such as "UPDATE 3".
    pub tag: String,
    parameter_types: Vec<Oid>,
    columns: Option<Vec<(String, Oid)>>,
}

pub(super) struct Session {
    wire: Wire,
    pub backend: Backend,
    prepared: HashMap<u64, Arc<Prepared>>,
    pub in_transaction: bool,
}

impl Session {
    pub fn open(address: &Address, watch: &Watch) -> Result<Self, Failure> {
        let (wire, backend) = login::login(address, watch)?;
        let mut session = Self {
            wire,
            backend,
            prepared: HashMap::new(),
            in_transaction: false,
        };
        for setting in SETTINGS {
            session.command(setting)?;
        }
        session.run(None, watch)?;
        session.command(OPTIONAL_SETTING)?;
        session.attempt(watch)?;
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

    /// Sends the batch and reads every reply to it.
    pub fn run(&mut self, mut rows: Option<&mut Rows>, watch: &Watch) -> Result<Report, Failure> {
        frontend::sync(&mut self.wire.output);
        self.wire.send()?;
        let mut report = Report::default();
        let mut refusal = None;
        // The types of the rows now arriving, if they are to be collected.
        let mut types: Option<Vec<Oid>> = None;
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
                    types = Some(columns.iter().map(|(_, oid)| *oid).collect());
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

    /// Runs a batch that the server may refuse, and says whether it was accepted.
    fn attempt(&mut self, watch: &Watch) -> Result<bool, Failure> {
        match self.run(None, watch) {
            Ok(_) => Ok(true),
            Err(Failure::Server(_)) => Ok(false),
            Err(failure) => Err(failure),
        }
    }

    /// Prepares a statement, once per connection. The server refuses text with several.
    pub fn prepare(
        &mut self,
        statement: &Statement,
        watch: &Watch,
    ) -> Result<Arc<Prepared>, Failure> {
        if let Some(prepared) = self.prepared.get(&statement.id) {
            return Ok(Arc::clone(prepared));
        }
        let name = match statement.purpose {
            Purpose::FreeForm => "free".into(),
            _ => format!("s{}", statement.id),
        };
        let Report {
            parameter_types,
            columns,
            ..
        } = self.parse_typed(&name, statement, watch)?;
        if parameter_types.len() != statement.parameters.len() {
            return Err(sql::has_placeholder().into());
        }

        let mut cursor = None;
        if statement.purpose != Purpose::Write && columns.is_some() {
            let name = format!("{name}_cursor");
            let declaration = format!("DECLARE {PAGE} NO SCROLL CURSOR FOR {}", statement.sql);
            self.parse(&name, &declaration, parameter_types.iter().copied())?;
            cursor = self.attempt(watch)?.then_some(name);
        }
        let prepared = Arc::new(Prepared {
            name,
            parameter_types,
            columns,
            cursor,
        });
        if statement.purpose != Purpose::FreeForm {
            self.prepared.insert(statement.id, Arc::clone(&prepared));
        }
        Ok(prepared)
    }

    fn parse_typed(
        &mut self,
        name: &str,
        statement: &Statement,
        watch: &Watch,
    ) -> Result<Report, Failure> {
        let mut first_refusal = None;
        let attempts = if statement.parameters.is_empty() {
            1
        } else {
            TYPINGS.len()
        };
        for typing in &TYPINGS[..attempts] {
            self.parse(
                name,
                &statement.sql,
                statement.parameters.iter().map(|(_, kind)| typing(*kind)),
            )?;
            frontend::describe(b'S', name, &mut self.wire.output)?;
            match self.run(None, watch) {
                Err(refusal @ Failure::Server(_)) => {
                    first_refusal = first_refusal.or(Some(refusal))
                }
                outcome => return outcome,
            }
        }
        Err(first_refusal.expect("there is at least one attempt"))
    }

    fn parse(
        &mut self,
        name: &str,
        sql: &str,
        types: impl Iterator<Item = Oid>,
    ) -> Result<(), Failure> {
        frontend::close(b'S', name, &mut self.wire.output)?;
        Ok(frontend::parse(name, sql, types, &mut self.wire.output)?)
    }

    /// Forgets the prepared statements, so that each is prepared afresh.
    pub fn forget_statements(&mut self) {
        self.prepared.clear();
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

fn push(rows: &mut Rows, row: &DataRowBody, types: &[Oid]) -> Result<(), Failure> {
    let ranges: Vec<_> = row.ranges().collect()?;
    let cell = |(range, &source): (Option<_>, _)| {
        values::to_cell(range.map(|range| &row.buffer()[range]), source)
    };
    rows.push(ranges.into_iter().zip(types).map(cell));
    Ok(())
}
