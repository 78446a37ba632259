//! Reads a [`Draft`] out of a tool's JSON schemas.

use plaintool_schema::ValueExt;
use plaintool_schema::keywords::{constants, types};
use serde_json::Value;

use crate::{Draft, Effect, Field, Level, Vocabulary};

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
            argument_names: vocabulary(input),
            result_names: output.map(vocabulary).unwrap_or_default(),
        }
    }
}

/// The schemas that describe the same value, or its items.
fn inner(schema: &Value) -> impl Iterator<Item = &Value> {
    let lists = ["anyOf", "oneOf", "allOf", "prefixItems"]
        .into_iter()
        .filter_map(|key| schema[key].as_array());
    lists.flatten().chain(schema.get("items"))
}

fn fields(schema: &Value) -> Vec<Field> {
    let required = schema["required"].items();
    schema["properties"]
        .members()
        .iter()
        // The tag of an enum's variant can hold one value, which needs no description.
        .filter(|(_, property)| {
            property.get("description").is_some() || constants(property).count() != 1
        })
        .map(|(name, property)| Field {
            name: name.clone(),
            description: property["description"].as_str().unwrap_or_default().into(),
            required: required.iter().any(|listed| listed == name),
            fields: fields(property),
        })
        .chain(inner(schema).flat_map(fields).map(|field| Field {
            required: false,
            ..field
        }))
        .collect()
}

fn vocabulary(schema: &Value) -> Vocabulary {
    let mut found = Vocabulary {
        complete: true,
        ..Vocabulary::default()
    };
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        let before = pending.len();
        for (name, property) in schema["properties"].members() {
            found.names.insert(name.clone());
            pending.push(property);
        }
        pending.extend(inner(schema));
        found.names.extend(
            constants(schema)
                .filter_map(Value::as_str)
                .map(str::to_owned),
        );

        let is_leaf = pending.len() == before && constants(schema).next().is_none();
        let extra_keys = schema.get("additionalProperties");
        let is_map = extra_keys.is_some_and(|extra| extra != false);
        if is_map || (is_leaf && extra_keys.is_none() && may_hold_fields(schema)) {
            found.complete = false;
        }
    }
    found
}

fn may_hold_fields(schema: &Value) -> bool {
    types(schema).next().is_none() || types(schema).any(|name| matches!(name, "object" | "array"))
}
