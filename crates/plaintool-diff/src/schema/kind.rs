//! The kinds of JSON value, and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitOr};

use serde_json::Value;

/// Unlike JSON Schema's types, no two kinds share a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    String,
    Integer,
    Fraction,
    Boolean,
    Array,
    Object,
    Null,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Kinds(u8);

const NAMED: [(Kind, &str); 7] = [
    (Kind::String, "string"),
    (Kind::Integer, "integer"),
    (Kind::Fraction, "number"),
    (Kind::Boolean, "boolean"),
    (Kind::Array, "array"),
    (Kind::Object, "object"),
    (Kind::Null, "null"),
];

impl Kind {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(_) if value.as_f64().is_some_and(|own| own.fract() != 0.0) => {
                Self::Fraction
            }
            Value::Number(_) => Self::Integer,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Fraction)
    }
}

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(0x7f);

    /// The kinds that a `type` keyword allows; `None` if it is not a valid one.
    pub fn of_type(names: &Value) -> Option<Self> {
        match names {
            Value::String(name) if name == "number" => {
                Some(Self::from_iter([Kind::Integer, Kind::Fraction]))
            }
            Value::String(name) => {
                let known = NAMED.iter().find(|(_, known)| known == name);
                known.map(|&(kind, _)| kind.into())
            }
            Value::Array(names) => {
                (names.iter()).try_fold(Self::NONE, |all, name| Some(all | Self::of_type(name)?))
            }
            _ => None,
        }
    }

    pub fn has(self, kind: Kind) -> bool {
        self & kind.into() != Self::NONE
    }

    pub fn iter(self) -> impl Iterator<Item = Kind> {
        let kinds = NAMED.into_iter().map(|(kind, _)| kind);
        kinds.filter(move |&kind| self.has(kind))
    }
}

impl From<Kind> for Kinds {
    fn from(kind: Kind) -> Self {
        Self(1 << kind as u8)
    }
}

impl<T: Into<Kinds>> FromIterator<T> for Kinds {
    fn from_iter<I: IntoIterator<Item = T>>(kinds: I) -> Self {
        (kinds.into_iter()).fold(Self::NONE, |all, kind| all | kind.into())
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_implied = |kind| kind == Kind::Integer && self.has(Kind::Fraction);
        let named = NAMED
            .iter()
            .filter(|&&(kind, _)| self.has(kind) && !is_implied(kind));
        match *self {
            Self::ALL => formatter.write_str("any"),
            Self::NONE => formatter.write_str("none"),
            _ => formatter.write_str(&Vec::from_iter(named.map(|(_, name)| *name)).join(" or ")),
        }
    }
}
