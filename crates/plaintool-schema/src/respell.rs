//! Rewrites the keywords of one schema, without its children.

use serde_json::{Value, json};

use crate::Object;

/// Replaces the keywords that some clients refuse by their nearest plain ones, which may allow more.
pub fn respell(schema: &mut Object) {
    if let Some(branches) = schema.shift_remove("oneOf") {
        schema.insert("anyOf".into(), branches);
    }
    if let Some(value) = schema.shift_remove("const") {
        schema.insert("enum".into(), json!([value]));
    }
    // A tuple becomes a list of its length, and a map with numbers for keys a plain map.
    if let Some(Value::Array(mut positions)) = schema.shift_remove("prefixItems") {
        positions.dedup();
        schema.insert("items".into(), json!({"anyOf": positions}));
    }
    if let Some(Value::Object(patterns)) = schema.shift_remove("patternProperties") {
        schema.insert(
            "additionalProperties".into(),
            json!({"anyOf": patterns.into_values().collect::<Vec<_>>()}),
        );
    }
    if schema
        .get("type")
        .is_some_and(|kind| kind == "array" || kind.get(0).is_some_and(|kind| kind == "array"))
    {
        schema.entry("items").or_insert(json!({}));
    }
}

/// Takes `null` out of the types, values and alternatives.
pub fn remove_null(schema: &mut Object) {
    for (keyword, value) in schema.iter_mut() {
        let Value::Array(choices) = value else {
            continue;
        };
        match keyword.as_str() {
            "type" => choices.retain(|kind| kind != "null"),
            "enum" => choices.retain(|choice| !choice.is_null()),
            "anyOf" => choices.retain(|branch| branch["type"] != "null"),
            _ => {}
        }
        if let ("type", [only]) = (keyword.as_str(), choices.as_mut_slice()) {
            *value = only.take();
        }
    }
}
