//! What Codex does to an input schema: keeps a few keywords, then strips it until it fits.

use crate::Dialect::Draft2020;
use crate::Json;
use crate::keywords::{Holds, Path, has_type, holds, rewrite, walk};
use crate::reference::remove_unused_definitions;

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
const EMPTY: Json = Json::Object(Vec::new());

/// The size that Codex measures a schema at, when that is above `most`.
pub(super) fn size_above(schema: &Json, most: usize) -> Option<usize> {
    // Codex drops more than it fills in, so a schema well under the budget need not be rewritten.
    if schema.compact_len() <= most - most / 5 {
        return None;
    }
    Some(lower(schema).compact_len()).filter(|size| *size > most)
}

/// Whether every keyword that Codex keeps holds the kind of value that it expects.
pub(super) fn can_read(schema: &Json) -> bool {
    let mut is_readable = true;
    walk(&lower(schema), &Path::root(""), &mut |node, _| {
        is_readable &= node.members().iter().all(|(keyword, value)| {
            match (keyword.as_str(), value) {
                // It minds neither a repeated name nor an empty union.
                ("required", Json::Array(names)) => {
                    names.iter().all(|name| name.as_str().is_some())
                }
                ("anyOf" | "oneOf" | "allOf", Json::Array(list)) => {
                    list.iter().all(Json::is_object)
                }
                _ => Draft2020.expectation(keyword, value).is_none(),
            }
        });
    });
    is_readable
}

/// The schema that Codex's model is given.
pub(super) fn view(schema: &Json, most: usize) -> Json {
    let passes: [fn(&mut Json, usize); 4] = [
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

fn lower(schema: &Json) -> Json {
    let mut schema = schema.clone();
    remove_unused_definitions(&mut schema);
    if schema.get("properties").is_none() {
        schema.set("properties", EMPTY);
    }
    rewrite(&mut schema, 0, &mut |node, _| lower_node(node));
    schema
}

fn lower_node(node: &mut Json) {
    let any_string = || Json::Object(vec![("type".into(), "string".into())]);
    if node.as_bool().is_some() {
        *node = any_string();
    }
    let Json::Object(members) = node else {
        return;
    };
    members.retain_mut(|(keyword, value)| match keyword.as_str() {
        "type" => keep_known_types(value),
        "$defs" | "definitions" => value.is_object(),
        "const" => true,
        _ => *value != Json::Null,
    });
    if let Some(only) = node.get("const").cloned() {
        node.set("enum", Json::Array(vec![only]));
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
            None => *node = EMPTY,
        }
    }
    node.retain(|keyword| KEPT_KEYWORDS.contains(&keyword));
    if has_type(node, "object") && node.get("properties").is_none() {
        node.set("properties", EMPTY);
    }
    if has_type(node, "array") && matches!(node.get("items"), None | Some(Json::Bool(_))) {
        node.set("items", any_string());
    }
}

/// Removes from a `type` the names that JSON Schema lacks. Returns whether any is left.
fn keep_known_types(kinds: &mut Json) -> bool {
    let is_known =
        |kind: &Json| kind.as_str().is_some() && Draft2020.expectation("type", kind).is_none();
    let Json::Array(list) = kinds else {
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

fn blank_references(node: &mut Json, _depth: usize) {
    node.retain(|keyword| holds(keyword) != Holds::Definitions);
    let reference = node.text("$ref").unwrap_or_default();
    if reference.starts_with("#/$defs/") || reference.starts_with("#/definitions/") {
        *node = EMPTY;
    }
}

fn blank_deep_objects(node: &mut Json, depth: usize) {
    let nests = ["properties", "additionalProperties", "items", "$ref"];
    if depth >= 3 && (has_any(node, &nests) || has_any(node, &UNIONS)) {
        *node = EMPTY;
    }
}

fn blank_unions(node: &mut Json, _depth: usize) {
    if has_any(node, &UNIONS) {
        *node = EMPTY;
    }
}

fn has_any(node: &Json, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| node.get(keyword).is_some())
}
