//! Which of a tool's schemas is compared, and what messages call its parts.

/// Which of a tool's schemas this is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Callers write the values, so accepting fewer breaks them.
    Input,
    /// Callers read the values, so allowing more breaks them.
    Output,
}

/// The way to a value from the root of the arguments or the result, as in `filter.tags[]`.
pub(super) type Path = String;

impl Role {
    pub fn key(self) -> &'static str {
        match self {
            Self::Input => "inputSchema",
            Self::Output => "outputSchema",
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Input => "parameter",
            Self::Output => "output field",
        }
    }

    /// What a message calls the value at this path.
    pub(super) fn subject(self, path: &str) -> String {
        match (self, path) {
            (Self::Input, "") => "the input".to_owned(),
            (Self::Output, "") => "the output".to_owned(),
            _ => format!("{} `{path}`", self.noun()),
        }
    }
}
