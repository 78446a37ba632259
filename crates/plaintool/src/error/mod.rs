//! Errors as data that a model can act on.

pub(crate) mod foreign;

use std::{borrow::Cow, fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::stake::{Question, Stakes};

use foreign::{Carrier, Origin};

/// The result of a tool.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of an [`Error`], which tells a model what to try next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorType {
    /// An argument is wrong; another value may work.
    InvalidInput,
    /// The thing that was asked for does not exist.
    NotFound,
    /// Something else must happen first.
    Precondition,
    /// This server cannot do it at all.
    NotSupported,
    /// A write was not confirmed, and did not happen.
    NotConfirmed,
    /// The caller is not allowed to do it.
    Forbidden,
    /// The request or its result is over a limit.
    TooLarge,
    /// It did not finish in time.
    Timeout,
    /// Something that it depends on is down; a later call may work.
    Unavailable,
    /// A fault in the server. The detail is in the log.
    Internal,
}

impl ErrorType {
    /// The name on the wire, such as `not_found`.
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidInput => "invalid_input",
            Self::NotFound => "not_found",
            Self::Precondition => "precondition",
            Self::NotSupported => "not_supported",
            Self::NotConfirmed => "not_confirmed",
            Self::Forbidden => "forbidden",
            Self::TooLarge => "too_large",
            Self::Timeout => "timeout",
            Self::Unavailable => "unavailable",
            Self::Internal => "internal",
        }
    }
}

/// Why a tool failed, in words for the model.
///
/// `?` turns any other error into [`ErrorType::Internal`]: its text goes to the log, and the
/// model gets only a reference to that line, unless [`Server::map_error`](crate::Server::map_error)
/// has words for it. `?` also turns this into an `anyhow::Error` or a
/// `Box<dyn std::error::Error>`, and a tool that returns one of those passes it on as it was.
#[derive(Clone)]
pub struct Error(Box<Carrier>);

#[derive(Clone)]
struct Details {
    error_type: ErrorType,
    message: String,
    code: Option<String>,
    signal: Option<Signal>,
    unchanged: bool,
    origin: Option<Arc<Origin>>,
}

/// What an error means to the library, beyond what it says to the model.
#[derive(Debug, Clone)]
pub(crate) enum Signal {
    /// The message is for the log only.
    Private,
    /// Repeating the call with this token confirms it.
    Token(String),
    /// It stands for an error with this private message, which has been logged.
    Logged(String),
    /// The body did not go on, since the user has not agreed to this.
    AtStake(Stakes),
    /// The client must ask its user this, and then repeat the call.
    Ask(Question),
    /// The call has a question, and the client has no way to ask it.
    CannotAsk,
    /// The tool runs only as a task, and the client takes none.
    NeedsTasks,
    /// An imported tool failed with this result, which the client gets as it is.
    Failed(crate::whole::Whole),
}

macro_rules! constructors {
    ($($name:ident => $kind:ident),* $(,)?) => {$(
        #[doc = concat!("An error of type [`ErrorType::", stringify!($kind), "`]. Say what to try instead.")]
        pub fn $name(message: impl Into<String>) -> Self {
            Self::new(ErrorType::$kind, message)
        }
    )*};
}

impl Error {
    /// An error whose message the model reads.
    pub fn new(error_type: ErrorType, message: impl Into<String>) -> Self {
        Self(Box::new(Carrier(Details {
            error_type,
            message: message.into(),
            code: None,
            signal: None,
            unchanged: false,
            origin: None,
        })))
    }

    constructors! {
        invalid_input => InvalidInput,
        not_found => NotFound,
        precondition => Precondition,
        not_supported => NotSupported,
        not_confirmed => NotConfirmed,
        forbidden => Forbidden,
        too_large => TooLarge,
        timeout => Timeout,
        unavailable => Unavailable,
    }

    /// A fault in the server. `detail` is logged, and never reaches the model.
    pub fn internal(detail: impl fmt::Display) -> Self {
        Self::new(ErrorType::Internal, detail.to_string()).with_signal(Signal::Private)
    }

    /// Sets the code that programs match on, such as `CUSTOMER_NOT_FOUND`.
    #[must_use]
    pub fn code(mut self, code: impl Into<String>) -> Self {
        self.0.0.code = Some(code.into());
        self
    }

    /// Declares that the write which failed certainly changed nothing, as when the database was
    /// locked. The user's confirmation then stays good for another try.
    #[must_use]
    pub fn unchanged(mut self) -> Self {
        self.0.0.unchanged = true;
        self
    }

    /// Its kind.
    pub fn error_type(&self) -> ErrorType {
        self.0.0.error_type
    }

    /// Its message.
    pub fn message(&self) -> &str {
        &self.0.0.message
    }

    /// Its code: the one that was set, or else its type in capitals.
    pub fn error_code(&self) -> Cow<'_, str> {
        match &self.0.0.code {
            Some(code) => code.into(),
            None => self.0.0.error_type.name().to_uppercase().into(),
        }
    }

    /// The token that confirms the write which this error held back, if there is one.
    pub fn confirmation(&self) -> Option<&str> {
        match self.signal() {
            Some(Signal::Token(token)) => Some(token),
            _ => None,
        }
    }

    /// In a test, what the log says about this `internal` error. No client is sent it.
    pub fn cause(&self) -> Option<&str> {
        match self.signal() {
            Some(Signal::Logged(cause)) => Some(cause),
            _ => None,
        }
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        self.0.0.unchanged
    }

    pub(crate) fn signal(&self) -> Option<&Signal> {
        self.0.0.signal.as_ref()
    }

    pub(crate) fn with_signal(mut self, signal: Signal) -> Self {
        self.0.0.signal = Some(signal);
        self
    }

    pub(crate) fn with_message(mut self, message: String) -> Self {
        self.0.0.message = message;
        self
    }

    /// The JSON text that a model receives.
    pub(crate) fn to_json(&self) -> String {
        let mut object = serde_json::json!({
            "error": self.message(),
            "code": self.error_code(),
            "error_type": self.error_type(),
        });
        if let Some(token) = self.confirmation() {
            object["confirmation"] = token.into();
        }
        object.to_string()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::scrub(self.message()))
    }
}

/// As readable as `Display`, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({})", self.error_code())?;
        self.cause()
            .map_or(Ok(()), |cause| write!(f, " Cause: {cause}"))
    }
}
