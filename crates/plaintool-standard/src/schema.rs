//! Reads a [`Draft`] out of a tool's JSON schemas.

use std::collections::{BTreeSet, VecDeque};

use plaintool_schema::keywords::{constants, types};
use plaintool_schema::{Held, Property, Resolver, ValueExt, all_properties};
use serde_json::Value;

use crate::{Draft, Effect, Field, Level, Vocabulary};

/// Fields are nested no deeper than this. Only a chain of references gets there.
const DEEPEST_FIELD: usize = 64;

impl Draft {
    /// The tool that these schemas describe. References must already be inlined.
    pub fn from_schemas(
        name: impl Into<String>,
        description: impl Into<String>,
        effect: Option<Effect>,
        level: Option<Level>,
        input: &Value,
        output: Option<&Value>,
    ) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            effect,
            level,
            parameters: fields(input),
            argument_names: Vocabulary::of(input),
            result_names: output.map(Vocabulary::of).unwrap_or_default(),
        }
    }
}

fn fields(schema: &Value) -> Vec<Field> {
    let all = all_properties(&Resolver::new(schema));
    Field::tree(all.iter().map(|own| {
        let description = own.schema.text("description").unwrap_or_default();
        let required = own.required && own.held == Held::Directly;
        (
            own,
            (own.held != Held::InMap).then_some((description, required)),
        )
    }))
}

impl Field {
    /// Nests [`all_properties`]. Each that counts has its description and whether it is required.
    pub fn tree<'a>(
        all: impl Iterator<Item = (&'a Property<'a>, Option<(&'a str, bool)>)>,
    ) -> Vec<Self> {
        let all: Vec<_> = all.collect();
        let mut depths: Vec<usize> = Vec::new();
        for (property, _) in &all {
            depths.push(property.parent.map_or(0, |parent| depths[parent] + 1));
        }
        // Children follow their parents in the list, so the tree is built backwards.
        let top = all.len();
        let mut children = vec![VecDeque::new(); top + 1];
        for (index, (property, facts)) in all.into_iter().enumerate().rev() {
            // The tag of an enum's variant can hold one value, which needs no description.
            let is_tag = || property.choices().is_some_and(|choices| choices.len() == 1);
            if let Some((description, required)) = facts
                && !(description.is_empty() && is_tag())
                && depths[index] <= DEEPEST_FIELD
            {
                let field = Field {
                    name: property.name.into(),
                    description: description.into(),
                    required,
                    fields: std::mem::take(&mut children[index]).into(),
                };
                children[property.parent.unwrap_or(top)].push_front(field);
            }
        }
        children.swap_remove(top).into()
    }
}

impl Vocabulary {
    /// The names in a schema. References must already be inlined.
    pub fn of(schema: &Value) -> Self {
        let mut names = BTreeSet::new();
        let mut complete = true;
        let mut pending = vec![schema];
        while let Some(schema) = pending.pop() {
            let before = pending.len();
            let properties = schema["properties"].members();
            names.extend(properties.keys().cloned());
            names.extend(constants(schema).filter_map(|own| Some(own.as_str()?.to_owned())));
            pending.extend(properties.values().chain(schema.get("items")));
            for keyword in ["anyOf", "oneOf", "allOf", "prefixItems"] {
                pending.extend(schema[keyword].items());
            }
            let is_leaf = pending.len() == before && constants(schema).next().is_none();
            complete &= match schema.get("additionalProperties") {
                Some(extra_keys) => extra_keys == false,
                None => !(is_leaf && may_hold_fields(schema)),
            };
        }
        Self { names, complete }
    }
}

fn may_hold_fields(schema: &Value) -> bool {
    types(schema).next().is_none() || types(schema).any(|name| matches!(name, "object" | "array"))
}
