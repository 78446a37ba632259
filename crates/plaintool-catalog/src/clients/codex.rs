//! What Codex does to an input schema: keeps a few keywords, then strips it until it fits.

use plaintool_schema::Dialect::Draft2020;
use plaintool_schema::keywords::{Holds, Path, has_type, holds, rewrite, walk};
use plaintool_schema::{ValueExt, remove_unused_definitions};
use serde_json::{Value, json};

const KEPT_KEYWORDS: [&str; 14] = [
    "type",
    "description",
    "properties",
    "required",
    "items",
    "enum",
    "anyOf",
    "oneOf",
    "allOf",
    "additionalProperties",
    "minItems",
    "$ref",
    "$defs",
    "definitions",
];
const UNIONS: [&str; 3] = ["anyOf", "oneOf", "allOf"];

/// The size that Codex measures a schema at, when that is above `most`.
pub(super) fn size_above(schema: &Value, most: usize) -> Option<usize> {
    // Codex drops more than it fills in, so a schema well under the budget need not be rewritten.
    if schema.compact_len() <= most - most / 5 {
        return None;
    }
    Some(lower(schema).compact_len()).filter(|size| *size > most)
}

/// Whether every keyword that Codex keeps holds the kind of value that it expects.
pub(super) fn can_read(schema: &Value) -> bool {
    let mut is_readable = true;
    walk(&lower(schema), &Path::root(""), &mut |node, _| {
        is_readable &= node.members().iter().all(|(keyword, value)| {
            match (keyword.as_str(), value) {
                // It minds neither a repeated name nor an empty union.
                ("required", Value::Array(names)) => {
                    names.iter().all(|name| name.as_str().is_some())
                }
                ("anyOf" | "oneOf" | "allOf", Value::Array(list)) => {
                    list.iter().all(Value::is_object)
                }
                _ => Draft2020.expectation(keyword, value).is_none(),
            }
        });
    });
    is_readable
}

/// The schema that Codex's model is given.
pub(super) fn view(schema: &Value, most: usize) -> Value {
    let passes: [fn(&mut Value, usize); 4] = [
        |node, _| node.retain(|keyword| keyword != "description"),
        blank_references,
        blank_deep_objects,
        blank_unions,
    ];
    let mut schema = lower(schema);
    for mut pass in passes {
        if schema.compact_len() > most {
            rewrite(&mut schema, 0, &mut pass);
        }
    }
    schema
}

fn lower(schema: &Value) -> Value {
    let mut schema = schema.clone();
    remove_unused_definitions(&mut schema);
    if schema.get("properties").is_none() {
        schema.set("properties", json!({}));
    }
    rewrite(&mut schema, 0, &mut |node, _| lower_node(node));
    schema
}

fn lower_node(node: &mut Value) {
    let any_string = || json!({"type": "string"});
    if node.as_bool().is_some() {
        *node = any_string();
    }
    let Value::Object(members) = node else {
        return;
    };
    members.retain(|keyword, value| match keyword.as_str() {
        "type" => keep_known_types(value),
        "$defs" | "definitions" => value.is_object(),
        "const" => true,
        _ => *value != Value::Null,
    });
    if let Some(only) = node.get("const").cloned() {
        node.set("enum", Value::Array(vec![only]));
    }
    if !has_any(node, &["type", "$ref"]) && !has_any(node, &UNIONS) {
        let hints: [(&str, &[&str]); 4] = [
            (
                "object",
                &["properties", "required", "additionalProperties"],
            ),
            ("array", &["items", "prefixItems"]),
            ("string", &["enum", "format"]),
            (
                "number",
                &[
                    "minimum",
                    "maximum",
                    "exclusiveMinimum",
                    "exclusiveMaximum",
                    "multipleOf",
                ],
            ),
        ];
        match hints.iter().find(|(_, keywords)| has_any(node, keywords)) {
            Some((kind, _)) => node.set("type", (*kind).into()),
            // With no hint of a type even the description is lost.
            None => *node = json!({}),
        }
    }
    node.retain(|keyword| KEPT_KEYWORDS.contains(&keyword));
    if has_type(node, "object") && node.get("properties").is_none() {
        node.set("properties", json!({}));
    }
    if has_type(node, "array") && matches!(node.get("items"), None | Some(Value::Bool(_))) {
        node.set("items", any_string());
    }
}

/// Removes from a `type` the names that JSON Schema lacks. Returns whether any is left.
fn keep_known_types(kinds: &mut Value) -> bool {
    let is_known =
        |kind: &Value| kind.as_str().is_some() && Draft2020.expectation("type", kind).is_none();
    let Value::Array(list) = kinds else {
        return is_known(kinds);
    };
    list.retain(is_known);
    match &list[..] {
        [] => return false,
        [only] => *kinds = only.clone(),
        _ => {}
    }
    true
}

fn blank_references(node: &mut Value, _depth: usize) {
    node.retain(|keyword| holds(keyword) != Holds::Definitions);
    let reference = node.text("$ref").unwrap_or_default();
    if reference.starts_with("#/$defs/") || reference.starts_with("#/definitions/") {
        *node = json!({});
    }
}

fn blank_deep_objects(node: &mut Value, depth: usize) {
    let nests = ["properties", "additionalProperties", "items", "$ref"];
    if depth >= 3 && (has_any(node, &nests) || has_any(node, &UNIONS)) {
        *node = json!({});
    }
}

fn blank_unions(node: &mut Value, _depth: usize) {
    if has_any(node, &UNIONS) {
        *node = json!({});
    }
}

fn has_any(node: &Value, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| node.get(keyword).is_some())
}
