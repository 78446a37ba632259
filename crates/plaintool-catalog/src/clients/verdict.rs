//! How a server fares in a client.

use std::fmt;

use serde::Serialize;

/// How a server fares in a client. The worst sorts last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The model is given everything.
    Works,
    /// The model is given every tool, but not all that was written about it.
    Degraded,
    /// At least one tool is left out, or cannot be called.
    ToolDropped,
    /// No tool can be used: the list is discarded, or every request is refused.
    ServerDropped,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Verdict::Works => "works",
            Verdict::Degraded => "degraded",
            Verdict::ToolDropped => "tool dropped",
            Verdict::ServerDropped => "server dropped",
        })
    }
}
