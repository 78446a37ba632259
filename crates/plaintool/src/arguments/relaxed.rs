//! The part of any JSON Schema that the validator can enforce. It allows all that the schema allows.

use serde_json::{Map, Value, json};

use crate::schema::marker;

/// `multipleOf` is left out, as `pattern` is: validators disagree on both.
const LIMITS: [&str; 4] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];

pub(crate) fn relaxed(root: &Value) -> Value {
    let mut references = Vec::new();
    let mut schema = relax(root, &mut references);
    let mut targets = Map::new();
    while let Some(reference) = references.get(targets.len()).copied() {
        let target = reference
            .strip_prefix('#')
            .and_then(|pointer| root.pointer(pointer));
        let target = relax(target.unwrap_or(&Value::Null), &mut references);
        targets.insert(reference.into(), target);
    }
    schema[marker::RECURRING] = targets.into();
    schema
}

fn relax<'a>(schema: &'a Value, references: &mut Vec<&'a str>) -> Value {
    let mut kept = json!({});
    // OpenAPI's `nullable` widens the keywords beside it.
    if schema["nullable"] == true {
        return kept;
    }
    if let Some(reference) = schema["$ref"].as_str() {
        if !references.contains(&reference) {
            references.push(reference);
        }
        return json!({marker::RECURSE: reference});
    }
    let is_plain = |keyword: &str| schema.get(keyword).is_none();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        kept[keyword] = match (keyword.as_str(), value) {
            ("type" | "enum" | "uniqueItems", _) => value.clone(),
            ("minLength" | "maxLength", _) if schema["type"] == "string" => value.clone(),
            ("minItems" | "maxItems", _) if schema["type"] == "array" => value.clone(),
            (limit, Value::Number(_)) if LIMITS.contains(&limit) => value.clone(),
            ("items", Value::Object(_)) if is_plain("prefixItems") => relax(value, references),
            ("additionalProperties", Value::Bool(false)) if is_plain("patternProperties") => {
                false.into()
            }
            ("properties", Value::Object(properties)) => properties
                .iter()
                .map(|(name, property)| (name, relax(property, references)))
                .collect(),
            _ => continue,
        };
    }
    if let Some(Value::Array(branches)) = schema.get("anyOf").or(schema.get("oneOf"))
        && is_plain("properties")
    {
        kept["anyOf"] = branches
            .iter()
            .map(|branch| relax(branch, references))
            .collect();
    }
    if let Some(required) = schema["required"].as_array() {
        // A server that has a default for it may not need it.
        let is_needed = |name: &&Value| {
            name.as_str()
                .and_then(|name| schema["properties"].get(name))
                .is_some_and(|property| property.get("default").is_none())
        };
        kept["required"] = required.iter().filter(is_needed).cloned().collect();
    }
    kept
}
