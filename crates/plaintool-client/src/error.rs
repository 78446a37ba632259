//! Why a server could not be reached or understood.

use std::process::ExitStatus;
use std::time::Duration;

use serde_json::Value;

/// JSON-RPC's internal error, and the SDKs' codes for a lost connection and a time-out, with which
/// a gateway answers for the server behind it.
const CUT_SHORT: [i64; 3] = [-32603, -32000, -32001];

/// Why a server could not be reached or understood.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program could not be started.
    #[error("cannot start `{program}`")]
    Start {
        /// The program's name.
        program: String,
        /// What the system said.
        source: std::io::Error,
    },
    /// The server went away while an answer was due.
    #[error("the server {} before it answered", describe_exit(*.status))]
    Exited {
        /// Its exit status, or `None` when it only closed its output.
        status: Option<ExitStatus>,
        /// The end of its stderr, and of whatever it printed on stdout that was no message.
        log: String,
    },
    /// No answer came in time.
    #[error("the server did not answer `{method}` within {} s", .waited.as_secs_f64())]
    Timeout {
        /// The request.
        method: String,
        /// The time limit.
        waited: Duration,
        /// As in [`Error::Exited`].
        log: String,
    },
    /// The server answered with a JSON-RPC error.
    #[error("the server refused `{method}`: {} (code {})", .error.message, .error.code)]
    Refused {
        /// The request.
        method: String,
        /// The answer.
        error: Box<RpcError>,
    },
    /// The server answered with an HTTP error.
    #[error("the server answered HTTP {status}")]
    Status {
        /// The status code.
        status: u16,
        /// The start of the body.
        body: String,
    },
    /// An address or header is not valid, or the request could not be delivered.
    #[error("{0}")]
    Connection(String),
    /// The request was sent, and then the exchange failed.
    #[error("{0}")]
    Interrupted(String),
    /// The server broke the protocol, or passed one of the client's limits.
    #[error("{0}")]
    Protocol(String),
}

impl Error {
    /// `false` only if the request was never sent, or the server said that it did not act on it.
    pub fn may_be_done(&self) -> bool {
        match self {
            Self::Start { .. } | Self::Connection(_) => false,
            Self::Refused { error, .. } => CUT_SHORT.contains(&error.code),
            Self::Status { status, .. } => !matches!(status, 400..499 | 501),
            Self::Exited { .. }
            | Self::Timeout { .. }
            | Self::Interrupted(_)
            | Self::Protocol(_) => true,
        }
    }
}

/// A JSON-RPC error object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RpcError {
    /// The error's number, such as -32601.
    pub code: i64,
    /// The server's explanation.
    pub message: String,
    /// Anything more that it sent.
    pub data: Value,
}

fn describe_exit(status: Option<ExitStatus>) -> String {
    match status.map(|status| (status, status.code())) {
        Some((_, Some(code))) => format!("exited with status {code}"),
        Some((status, None)) => format!("was ended ({status})"),
        None => "closed its output".to_owned(),
    }
}

/// Reads a result as the type that its method promises.
pub(crate) fn decode<'a, T: serde::Deserialize<'a>>(
    method: &str,
    result: &'a serde_json::value::RawValue,
) -> Result<T, Error> {
    serde_json::from_str(result.get()).map_err(|error| malformed(method, &error))
}

pub(crate) fn malformed(method: &str, cause: &dyn std::error::Error) -> Error {
    Error::Protocol(format!("the answer to `{method}` is malformed: {cause}"))
}
