//! A breach of the standard.

use std::{fmt, ops::Range};

use crate::Rule;

/// A breach of the standard: where it is, what is wrong and what to write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// The rule that it breaks.
    pub rule: Rule,
    /// The tool that has it; empty for a fault of the server itself.
    pub tool: String,
    /// Where in the tool it is.
    pub place: Place,
    /// What is wrong.
    pub message: String,
    /// What to write.
    pub help: String,
}

/// Where a [`Fault`] is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// The tool's name.
    Name,
    /// These bytes of the description as written. An empty range is where missing text belongs.
    Description(Range<usize>),
    /// The parameter or field at this path of names.
    Parameter(Vec<String>),
    /// The effect or the level.
    Attributes,
    /// The result's type or schema.
    Output,
    /// The server's instructions.
    Instructions,
}

impl Place {
    /// The place of the parameter or field at `path`.
    pub fn parameter(path: &[&str]) -> Self {
        Self::Parameter(path.iter().map(|name| (*name).to_owned()).collect())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "[{}] {}\nhelp: {}",
            self.rule.id(),
            self.message,
            self.help
        )
    }
}
