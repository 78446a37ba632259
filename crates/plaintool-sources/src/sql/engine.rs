//! What a database engine provides to the SQL tools.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use plaintool::{Context, Error, ErrorType, Result};
use serde_json::{Map, Value};

use super::{Dialect, Rows};
use crate::config::Type;

pub(crate) type Arguments = Map<String, Value>;

/// The code of the error for a call that got no connection, because other calls held them all.
pub(super) const ALL_BUSY: &str = "CONNECTIONS_BUSY";
const READY_TIME: Duration = Duration::from_millis(1500);

pub(crate) trait Engine: Send + Sync {
    fn dialect(&self) -> &'static Dialect;

    /// A text that is cheap to get, and differs whenever the schema may have changed.
    fn version(&self, watch: &Watch) -> Result<String>;

    /// Whether the database answers. One that is only busy with our own calls does.
    fn ready(&self) -> Result<()> {
        match self.version(&Watch::lasting(READY_TIME)) {
            Err(error) if error.error_code() != ALL_BUSY => Err(error.code("DATABASE")),
            _ => Ok(()),
        }
    }

    /// Prepares a statement without running it, and gives its columns.
    fn describe(&self, statement: &Statement, watch: &Watch) -> Result<Vec<Column>, Rejection>;

    /// Runs a statement so that it cannot change anything, until `rows` wants no more.
    fn read(
        &self,
        statement: &Statement,
        arguments: &Arguments,
        rows: &mut Rows,
        watch: &Watch,
    ) -> Result<()>;

    /// Runs statements in one transaction, and commits it if `approve` accepts the number of rows
    /// changed and what the last statement returned.
    fn write(
        &self,
        statements: &[Statement],
        arguments: &Arguments,
        rows: &mut Rows,
        approve: &dyn Fn(u64, &Rows) -> Result<()>,
        watch: &Watch,
    ) -> Result<u64>;
}

/// SQL as an engine takes it, with numbered placeholders.
#[derive(Debug)]
pub(crate) struct Statement {
    /// Tells statements apart in a connection's cache.
    pub id: u64,
    pub sql: String,
    /// The argument behind each placeholder, in order.
    pub parameters: Vec<(String, Type)>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A query of the operator's that is read to its end.
    Fetch,
    /// A query of the operator's that is read a page at a time.
    Page,
    /// A query that the model wrote.
    FreeForm,
    Write,
}

impl Statement {
    pub fn new(sql: String, parameters: Vec<(String, Type)>, purpose: Purpose) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            sql,
            parameters,
            purpose,
        }
    }

    /// A query of an engine's own, without parameters.
    pub fn fetching(sql: &str) -> Self {
        Self::new(sql.into(), Vec::new(), Purpose::Fetch)
    }

    /// The value for each placeholder. An absent argument is NULL.
    pub fn values<'a>(&'a self, arguments: &'a Arguments) -> impl Iterator<Item = &'a Value> {
        let names = self.parameters.iter().map(|(name, _)| name);
        names.map(|name| arguments.get(name).unwrap_or(&Value::Null))
    }
}

/// A column of a statement's result.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub name: String,
    /// A JSON Schema that every value of the column meets.
    pub schema: Value,
}

/// Why a statement could not be prepared.
#[derive(Debug)]
pub(crate) struct Rejection {
    pub error: Error,
    /// The byte of the SQL that the engine points at.
    pub offset: Option<usize>,
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self {
            error,
            offset: None,
        }
    }
}

/// Says when work inside an engine has to stop.
#[derive(Clone)]
pub(crate) enum Watch {
    Call(Context),
    Until(Instant),
}

impl Watch {
    pub fn lasting(duration: Duration) -> Self {
        Self::Until(Instant::now() + duration)
    }

    pub fn remaining(&self) -> Duration {
        let deadline = match self {
            Self::Call(context) => context.deadline(),
            Self::Until(deadline) => *deadline,
        };
        deadline.saturating_duration_since(Instant::now())
    }

    pub fn is_over(&self) -> bool {
        match self {
            Self::Call(context) => context.is_cancelled(),
            Self::Until(deadline) => Instant::now() >= *deadline,
        }
    }
}

/// The error for a statement that was stopped.
pub(crate) fn stopped() -> Error {
    Error::timeout("The statement ran out of time and was stopped. Nothing was changed.")
}

/// The error for a statement that a reading tool may not run.
pub(crate) fn not_a_query() -> Error {
    Error::forbidden("This tool only reads, and the statement is not a read-only query.")
        .code("READ_ONLY")
}

/// The error for a statement that the engine cannot make sense of.
pub(crate) fn rejected(message: &str) -> Error {
    Error::invalid_input(format!("The database rejected the statement: {message}"))
        .code("SQL_ERROR")
}

/// The error for free-form SQL that expects a parameter.
pub(crate) fn has_placeholder() -> Error {
    rejected("it has a placeholder; write the value in its place")
}

/// The error for a change that the database's own rules forbid.
pub(crate) fn violation(message: &str) -> Error {
    Error::precondition(format!("The database refused the change: {message}"))
        .code("CONSTRAINT_VIOLATED")
}

/// The error for a change whose rows cannot be held to a tool's limit.
pub(crate) fn uncountable(what: &str) -> Error {
    Error::not_supported(format!(
        "{what}, so the rows that this changes cannot be counted. It was rolled back, and nothing was changed."
    ))
}

/// The error for a tool's statement that would commit before its changes are counted.
pub(crate) fn controls_transaction() -> Error {
    rejected(
        "a tool's statements already run in one transaction; leave out BEGIN, COMMIT and ROLLBACK",
    )
}

/// The error for a commit that may or may not have happened.
pub(crate) fn outcome_unknown(cause: &str) -> Error {
    Error::unavailable(format!(
        "{cause} during the commit. The change may have been made: check before repeating it."
    ))
    .code("OUTCOME_UNKNOWN")
}

/// Has the error of a write that was rolled back say so, to the model and to the library.
pub(crate) fn unchanged(error: Error) -> Error {
    let message = error.message();
    if error.error_type() == ErrorType::Internal || message.contains("othing was changed") {
        return error.unchanged();
    }
    let message = format!("{}. Nothing was changed.", message.trim_end_matches('.'));
    Error::new(error.error_type(), message)
        .code(error.error_code())
        .unchanged()
}
