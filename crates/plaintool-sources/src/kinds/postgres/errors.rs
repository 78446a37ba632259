//! What can go wrong with PostgreSQL, and what the model is told.

use std::fmt::Display;
use std::io;

use fallible_iterator::FallibleIterator;
use plaintool::Error;
use postgres_protocol::message::backend::ErrorResponseBody;

use crate::sql;

#[derive(Debug)]
pub(super) enum Failure {
    /// The connection could not be made, or is gone.
    Connection(String),
    /// The server would not let us in, and waiting will not change that.
    Login(String),
    /// The call was cancelled or ran out of time while the server was working.
    Stopped,
    /// The connection was lost after a commit was sent.
    CommitUnknown,
    /// The server refused a statement, and the connection is still usable.
    Server(ServerError),
    /// We refused to go on, and the connection is still usable.
    Refused(Error),
}

#[derive(Debug, Default)]
pub(super) struct ServerError {
    /// The SQLSTATE.
    pub code: String,
    pub message: String,
    pub hint: Option<String>,
    /// The character of the statement that it points at, counted from 1.
    pub position: Option<usize>,
}

impl Failure {
    pub fn connection(cause: impl Display) -> Self {
        Self::Connection(cause.to_string())
    }

    /// The detail field is left out: it can quote whole rows that the tool does not select.
    pub fn from_server(body: &ErrorResponseBody) -> Self {
        let mut error = ServerError::default();
        let mut ends_session = false;
        let mut fields = body.fields();
        while let Ok(Some(field)) = fields.next() {
            let value = String::from_utf8_lossy(field.value_bytes());
            match field.type_() {
                b'V' => ends_session = value != "ERROR",
                b'C' => error.code = value.into(),
                b'M' => error.message = value.chars().take(1000).collect(),
                b'H' => error.hint = Some(value.into()),
                b'P' => error.position = value.parse().ok(),
                _ => {}
            }
        }
        // A bad role or password, or no such database.
        if ends_session && (error.code.starts_with("28") || error.code == "3D000") {
            Self::Login(error.message)
        } else if ends_session {
            Self::Connection(error.message)
        } else {
            Self::Server(error)
        }
    }

    /// Says whether the server accepted a batch that it is free to refuse.
    pub fn allow_refusal<T>(outcome: Result<T, Self>) -> Result<bool, Self> {
        match outcome {
            Err(Self::Server(_)) => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }

    pub fn has_code(&self, code: &str) -> bool {
        matches!(self, Self::Server(error) if error.code == code)
    }

    pub fn into_error(self) -> Error {
        match self {
            Self::Connection(cause) => {
                Error::unavailable(format!("The database cannot be reached ({cause}). Try again later."))
            }
            Self::Login(cause) => Error::unavailable(format!("The database refused the login ({cause}). The source's URL needs correcting.")),
            Self::CommitUnknown => Error::unavailable(
                "The database stopped answering during the commit. The change may have been made: check before repeating it.",
            )
            .code("OUTCOME_UNKNOWN"),
            Self::Stopped => sql::stopped(),
            Self::Server(error) => error.into_error(),
            Self::Refused(error) => error,
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::connection(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl ServerError {
    /// Sorts by the classes in the manual's appendix, "PostgreSQL Error Codes".
    fn into_error(self) -> Error {
        let message = match &self.hint {
            Some(hint) => format!("{}. {hint}", self.message),
            None => self.message,
        };
        match (self.code.get(..2).unwrap_or_default(), self.code.as_str()) {
            (_, "25006") => sql::not_a_query(),
            (_, "42501") => {
                Error::forbidden(format!("The database's role may not do this: {message}"))
            }
            (_, "57014") => sql::stopped(),
            (_, "42P01") => sql::rejected(&format!(
                "{message}. A name with capital letters needs double quotes, and a table outside the search path needs its schema."
            )),
            (_, "26000") => Error::unavailable(
                "The connection loses its prepared statements, as behind a pooler in transaction mode. Connect directly, or in session mode.",
            ),
            ("23" | "44" | "P0", _) => sql::violation(&message),
            ("22", _) => Error::invalid_input(format!("The database rejected a value: {message}")),
            ("54", _) => Error::too_large(format!(
                "The statement passes a limit of the database: {message}"
            )),
            ("08" | "40" | "53" | "57", _) | (_, "55P03") => Error::unavailable(format!(
                "The database is busy ({message}). Nothing was changed. Try again."
            ))
            .unchanged(),
            ("58" | "F0" | "XX", _) => Error::internal(message),
            _ => sql::rejected(&message),
        }
    }
}
