//! Leaves out of two schemas what cannot bear on how they differ.
//!
//! Most edits touch one parameter of many, and everything after this costs by the size of the schemas.

use foldhash::HashSet;
use plaintool_schema::{ValueExt, any_member, keywords, remove_unused_definitions};
use serde_json::Value;

use super::witness::OTHER_KEY;

/// A root with only these keywords treats each of its properties apart from the others.
const PLAIN_KEYWORDS: [&str; 9] = [
    "type",
    "properties",
    "required",
    "additionalProperties",
    "description",
    "title",
    "$schema",
    "$defs",
    "definitions",
];

/// Both schemas, without the optional properties that are the same in both, and without the
/// unchanged definitions that only those used. A value that has none of those keys fares as before.
pub(super) fn to_what_differs(schemas: [&Value; 2]) -> [Value; 2] {
    if !schemas.iter().all(|schema| is_plain(schema)) {
        return schemas.map(Value::clone);
    }
    let [old, new] = schemas;
    let same_definitions =
        (["$defs", "definitions"].iter()).all(|table| old.get(table) == new.get(table));
    let required: HashSet<&str> = schemas.into_iter().flat_map(keywords::required).collect();
    let [before, after] = schemas.map(|schema| schema["properties"].members());
    let is_idle = |(name, schema): &(&String, &Value)| {
        after.get(*name) == Some(schema)
            && !required.contains(name.as_str())
            && *name != OTHER_KEY
            && (same_definitions || !any_member(schema, &|key, _| key == "$ref"))
    };
    let idle: HashSet<&str> = before
        .into_iter()
        .filter(is_idle)
        .map(|(name, _)| name.as_str())
        .collect();
    schemas.map(|schema| {
        let members = schema.members().iter().map(|(keyword, value)| match value {
            Value::Object(all) if keyword == "properties" => {
                let kept = all.iter().filter(|(name, _)| !idle.contains(name.as_str()));
                (
                    keyword.clone(),
                    kept.map(|(name, own)| (name, own.clone())).collect(),
                )
            }
            _ => (keyword.clone(), value.clone()),
        });
        let mut trimmed = Value::Object(members.collect());
        if same_definitions {
            remove_unused_definitions(&mut trimmed);
        }
        trimmed
    })
}

/// Whether nothing ties the root's properties together, and references lead only to definitions.
fn is_plain(schema: &Value) -> bool {
    let leads_elsewhere = |key: &str, value: &Value| match (key, value.as_str()) {
        ("$ref", Some(to)) => !(to.starts_with("#/$defs/") || to.starts_with("#/definitions/")),
        _ => matches!(
            key,
            "$id" | "$dynamicRef" | "$recursiveRef" | "dependencies"
        ),
    };
    schema.is_object()
        && (schema.members().iter()).all(|(keyword, _)| PLAIN_KEYWORDS.contains(&keyword.as_str()))
        && !any_member(schema, &leads_elsewhere)
}
