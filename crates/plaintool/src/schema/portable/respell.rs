//! Rewrites the keywords of one schema, without its children.

use serde_json::{Value, json};

use super::{Object, marker};

const STANDARD_FORMATS: [&str; 12] = [
    "date",
    "date-time",
    "time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uri",
    "uri-reference",
    "uuid",
    "regex",
];

/// Some clients drop `format`, and a model writes a date in many ways.
const FORMAT_EXAMPLES: [(&str, &str); 6] = [
    ("date", "2027-01-31"),
    ("date-time", "2027-01-31T09:30:00Z"),
    ("partial-date-time", "2027-01-31T09:30:00"),
    ("zoned-date-time", "2027-01-31T09:30:00+01:00[Europe/Paris]"),
    ("partial-time", "09:30:00"),
    ("duration", "PT1H30M"),
];

/// Replaces the keywords that some clients refuse by their nearest plain equivalent.
pub(super) fn respell(schema: &mut Object) {
    if let Some(branches) = schema.shift_remove("oneOf") {
        schema.insert("anyOf".into(), branches);
    }
    if let Some(value) = schema.shift_remove("const") {
        schema.insert("enum".into(), json!([value]));
    }
    // A tuple becomes a list of its length, and a map with numbers for keys a plain map.
    // Deserialising the argument still checks each position and key.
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
    if let Some(Value::String(format)) = schema.shift_remove("format") {
        if let Some((_, example)) = FORMAT_EXAMPLES.iter().find(|(name, _)| *name == format) {
            schema.insert(marker::EXAMPLE.into(), (*example).into());
        }
        if STANDARD_FORMATS.contains(&format.as_str()) {
            schema.insert("format".into(), format.into());
        }
    }
}

pub(super) fn remove_null(schema: &mut Object) {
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
