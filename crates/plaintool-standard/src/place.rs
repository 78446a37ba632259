//! Where in a tool a fault is.

use std::ops::Range;

/// Where a [`Fault`](crate::Fault) is.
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
