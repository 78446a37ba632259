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
    /// The server, or a pooler, takes no further connection.
    NoRoom(String),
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
    /// Whether it is an operator, and not a function, that does not take these types.
    pub lacks_operator: bool,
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
                // Poolers and old servers send only the first, which may be translated.
                b'S' => ends_session = value == "FATAL",
                b'R' => error.lacks_operator = value == "op_error",
                b'V' => ends_session = value != "ERROR",
                b'C' => error.code = value.into(),
                b'M' => error.message = value.chars().take(1000).collect(),
                b'H' => error.hint = Some(value.into()),
                b'P' => error.position = value.parse().ok(),
                _ => {}
            }
        }
        // PgBouncer has one code for everything.
        let pooler_says = |words: &[&str]| {
            error.code == "08P01" && words.iter().any(|w| error.message.contains(w))
        };
        if (ends_session && error.code == "53300")
            || pooler_says(&["connections allowed", "connections exceeded"])
        {
            Self::NoRoom(error.message)
        } else if pooler_says(&[
            "authentication failed",
            "no such database",
            "no such user",
            "startup parameter",
        ]) {
            Self::Login(error.message)
        } else if !ends_session {
            Self::Server(error)
        } else if error.code.starts_with("28") || ["3D000", "42501"].contains(&error.code.as_str())
        {
            // A bad role or password, no such database, or no right to connect to it.
            Self::Login(error.message)
        } else {
            Self::Connection(error.message)
        }
    }

    pub fn has_code(&self, code: &str) -> bool {
        matches!(self, Self::Server(error) if error.code == code)
    }

    /// The error of a write, which says whether anything may have changed.
    pub fn into_write_error(self) -> Error {
        match self {
            Self::CommitUnknown => self.into_error(),
            Self::Server(error) if error.code == "25006" => Error::forbidden(format!(
                "The database takes no writes from this login: it is a standby, or the role is read-only ({}). \
                 Nothing was changed.",
                error.message
            ))
            .code("READ_ONLY").unchanged(),
            other => sql::unchanged(other.into_error()),
        }
    }

    pub fn into_error(self) -> Error {
        match self {
            Self::Connection(cause) => Error::unavailable(format!(
                "The database cannot be reached ({cause}). Try again later."
            )),
            Self::Login(cause) => Error::unavailable(format!(
                "The database refused the login ({cause}). The source's URL needs correcting."
            )),
            Self::NoRoom(cause) => Error::unavailable(format!(
                "The database has no connection to spare ({cause}). Try again later."
            ))
            .code(sql::NO_ROOM),
            Self::CommitUnknown => sql::outcome_unknown("The database stopped answering"),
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
    /// Stands for an error that quotes a value too long to read.
    pub fn unread(bytes: usize) -> Self {
        Self {
            code: "22000".into(),
            message: format!("its error alone has {bytes} bytes"),
            ..Self::default()
        }
    }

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
            (_, "57014") => Error::timeout(format!(
                "The database stopped the statement ({message}). Nothing was changed."
            )),
            (_, "53100") => Error::unavailable(format!(
                "The database's disk is full ({message}). Nothing was changed."
            )),
            (_, "42P01") => sql::rejected(&format!(
                "{message}. A name with capital letters needs double quotes, and a table outside the search path needs its schema."
            )),
            (_, "26000") => Error::unavailable(
                "The connection loses its prepared statements, as behind a pooler in transaction mode. Add pgbouncer=true to the source's URL.",
            ),
            ("23" | "44" | "P0", _) => sql::violation(&message),
            ("22", _) => Error::invalid_input(format!("The database rejected a value: {message}")),
            ("54", _) => Error::too_large(format!(
                "The statement passes a limit of the database: {message}"
            )),
            ("08" | "40" | "53" | "57", _) | (_, "55P03") => Error::unavailable(format!(
                "The database is busy ({message}). Nothing was changed. Try again."
            )),
            ("58" | "F0" | "XX", _) => Error::internal(message),
            _ => sql::rejected(&message),
        }
    }
}
