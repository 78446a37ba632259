//! A parameter, with what is written about it.

use std::ops::{Deref, Range};

use foldhash::HashSet;
use plaintool_schema::{Property, all_properties};
use serde_json::Value;

use super::{Passage, Resolver};

/// A property of the input schema.
pub struct Parameter<'a> {
    property: Property<'a>,
    /// Its schema's description; empty when it has none.
    pub description: &'a str,
    /// The tool's description, and the bytes of it that document this parameter.
    pub(super) documented: Option<(&'a str, Range<usize>)>,
}

impl<'a> Deref for Parameter<'a> {
    type Target = Property<'a>;

    fn deref(&self) -> &Property<'a> {
        &self.property
    }
}

impl<'a> Parameter<'a> {
    pub fn is_numeric(&self) -> bool {
        self.is("integer") || self.is("number")
    }

    /// Whether its description is that of a schema which it wraps.
    pub fn is_described_by_its_type(&self) -> bool {
        self.is_wrapper() && self.schema.get("description").is_none()
    }

    /// As much of its description as it is worth reading again for each parameter that shares it.
    pub fn lead(&self) -> &'a str {
        &self.description[..self.description.floor_char_boundary(1024)]
    }

    /// The description in its schema.
    pub fn own_passage(&self) -> Option<Passage<'_>> {
        (!self.description.is_empty()).then(|| Passage {
            text: self.description,
            holder: self.holder_of("description"),
            offset: 0,
        })
    }

    /// Its entry in the tool's description.
    pub fn documented_passage(&self) -> Option<Passage<'_>> {
        self.documented.as_ref().map(|(text, bytes)| Passage {
            text: &text[bytes.clone()],
            holder: "",
            offset: bytes.start,
        })
    }

    /// Everything that is written about it.
    pub fn passages(&self) -> impl Iterator<Item = Passage<'_>> {
        self.own_passage()
            .into_iter()
            .chain(self.documented_passage())
    }
}

pub(super) fn collect<'a>(resolver: &Resolver<'a>) -> Vec<Parameter<'a>> {
    let mut shared_texts = HashSet::default();
    let described = all_properties(resolver).into_iter().map(|property| {
        let description = property.get("description").and_then(Value::as_str);
        let mut parameter = Parameter {
            property,
            description: description.unwrap_or_default(),
            documented: None,
        };
        if parameter.is_wrapper() && !shared_texts.insert(parameter.description.as_ptr()) {
            parameter.description = parameter.lead();
        }
        parameter
    });
    described.collect()
}
