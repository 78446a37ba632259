//! What is wrong with the arguments, in words for the model.

use std::fmt::{self, Write};

use serde_json::Value;

use crate::Error;

/// A model fixes the first few and tries again; a list of thousands only fills its context.
pub(super) const MAX_LISTED: usize = 30;

/// One thing that is wrong with the arguments.
#[derive(Debug)]
pub(crate) struct Problem {
    /// Such as `lines[2].price`.
    pub path: String,
    pub complaint: String,
    /// Whether a text does not match its pattern, which says less than its type's parser does.
    pub is_about_pattern: bool,
}

/// The way from the arguments to one value inside them.
#[derive(Clone, Copy)]
pub(super) enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Key(Self::Root, key) => f.write_str(&abridged(key, 80)),
            Self::Key(parent, key) => write!(f, "{parent}.{}", abridged(key, 80)),
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

impl Problem {
    /// Whether it is about this argument, or about something inside it.
    pub fn concerns(&self, argument: &str) -> bool {
        self.path
            .strip_prefix(argument)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }
}

/// The text, or its first `limit` characters and how many there are.
///
/// Secrets go first, since a cut through one would leave a piece that is no longer recognised.
pub(crate) fn abridged(text: &str, limit: usize) -> String {
    let text = crate::scrub(text);
    match text.char_indices().nth(limit) {
        Some((cut, _)) => format!(
            "{}… ({} characters in all)",
            &text[..cut],
            text.chars().count()
        ),
        None => text.into_owned(),
    }
}

pub(super) fn shown(value: &Value) -> String {
    abridged(&value.to_string(), 80)
}

/// The error that answers a call with these problems.
pub(crate) fn refusal(problems: &[Problem]) -> Error {
    let mut message = String::from("Invalid arguments.");
    for Problem {
        path, complaint, ..
    } in problems.iter().take(MAX_LISTED)
    {
        let _ = write!(message, " `{path}` {complaint}");
    }
    if problems.len() > MAX_LISTED {
        message.push_str(" There are more faults than these.");
    }
    Error::invalid_input(message)
}
