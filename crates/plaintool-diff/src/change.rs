//! One difference, and what it means for those who use the tool.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// What a change means for callers. The most serious sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// Something that worked may now fail, or do something else.
    Breaking,
    /// It may be breaking, and only a person can tell.
    Unclassified,
    /// Calls work as before, but a model may choose or fill them differently.
    Routing,
    /// More is accepted, offered or promised.
    Additive,
    /// Nothing that a model or a program depends on.
    Cosmetic,
}

impl Class {
    /// Every class, the most serious first.
    pub const ALL: [Self; 5] = [
        Self::Breaking,
        Self::Unclassified,
        Self::Routing,
        Self::Additive,
        Self::Cosmetic,
    ];
}

impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One difference between two versions.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The tool; `None` for the server as a whole.
    pub tool: Option<String>,
    /// A JSON pointer within the new tool, or within the old one for what is gone.
    pub pointer: String,
    /// What it means.
    pub class: Class,
    /// What changed.
    pub message: String,
    /// Arguments that a validator accepts under the old schema and refuses under the new one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Value>,
    /// The old and the new wording, when the change is to text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wording: Option<[String; 2]>,
}

impl Change {
    pub(crate) fn new(
        class: Class,
        pointer: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Self {
            tool: None,
            pointer: pointer.into(),
            class,
            message: message.into(),
            witness: None,
            wording: None,
        }
    }

    /// A change to text, if there is one. One of white space alone is cosmetic.
    pub(crate) fn reworded(
        class: Class,
        pointer: &str,
        what: &str,
        texts: [&str; 2],
    ) -> Option<Self> {
        let (class, how) = match texts {
            [old, new] if old == new => return None,
            [old, new] if old.split_whitespace().eq(new.split_whitespace()) => {
                (Class::Cosmetic, "is spaced differently")
            }
            ["", _] => (class, "was added"),
            [_, ""] => (class, "was removed"),
            _ => (class, "changed"),
        };
        Some(Self {
            wording: Some(texts.map(str::to_owned)),
            ..Self::new(class, pointer, format!("{what} {how}"))
        })
    }
}

/// A value as it is quoted in a message.
pub(crate) fn quote(value: &impl fmt::Display) -> String {
    const LONGEST: usize = 80;
    plaintool_report::shorten(&value.to_string(), LONGEST).into_owned()
}

/// How a value that may be absent on either side changed, to follow its name.
pub(crate) fn transition(old: Option<String>, new: Option<String>) -> String {
    match (old, new) {
        (Some(old), Some(new)) => format!("changed from {old} to {new}"),
        (Some(old), None) => format!("was {old}, and is gone"),
        (None, Some(new)) => format!("is now {new}"),
        (None, None) => "changed".to_owned(),
    }
}
