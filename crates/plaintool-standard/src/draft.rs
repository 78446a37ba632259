//! A tool as the rules see it.

use std::collections::BTreeSet;

use crate::{Effect, Level, text};

/// A tool as the rules see it.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    /// The name that a client calls.
    pub name: String,
    /// The description as its author wrote it, without the level's prefix.
    pub description: String,
    /// Its effect, if it declares one.
    pub effect: Option<Effect>,
    /// Its support level, if it declares one.
    pub level: Option<Level>,
    /// Its parameters, in order.
    pub parameters: Vec<Field>,
    /// The field names and enum values in its arguments.
    pub argument_names: Vocabulary,
    /// The field names and enum values in its result.
    pub result_names: Vocabulary,
}

/// A parameter, or a field inside one.
#[derive(Debug, Clone, Default)]
pub struct Field {
    /// Its key in the arguments.
    pub name: String,
    /// Its description; empty when it has none.
    pub description: String,
    /// Whether a call must give it.
    pub required: bool,
    /// The fields of the object, or of the list's objects, that it holds.
    pub fields: Vec<Field>,
}

/// The names that a schema uses, at any depth.
#[derive(Debug, Clone, Default)]
pub struct Vocabulary {
    /// Field names and enum values.
    pub names: BTreeSet<String>,
    /// Whether no other name can occur. A map, or a value of unknown shape, leaves it open.
    pub complete: bool,
}

impl Draft {
    /// The description as a model receives it.
    pub fn sent_description(&self) -> String {
        self.level.as_ref().map(Level::prefix).unwrap_or_default()
            + &text::as_sent(&self.description)
    }

    /// Whether `name` is a field or an enum value of the arguments or the result.
    pub(crate) fn uses_name(&self, name: &str) -> bool {
        self.argument_names.names.contains(name) || self.result_names.names.contains(name)
    }
}

/// Visits every field, parents first, with its path from the top.
pub(crate) fn walk<'a>(
    fields: &'a [Field],
    path: &mut Vec<&'a str>,
    visit: &mut dyn FnMut(&[&str], &Field),
) {
    for field in fields {
        path.push(&field.name);
        visit(path, field);
        walk(&field.fields, path, visit);
        path.pop();
    }
}
