//! What `list` and `docs` say about a tool, and what `call` reads from its schema.

use std::borrow::Cow;

use plaintool_catalog::{Tool, reference};
use plaintool_report::escape::one_line;
use plaintool_standard::{Description, Effect, Hints, Level};
use serde_json::Value;

/// The effect that a tool's hints declare, with the protocol's defaults for any that are missing.
/// `None` when they do not say whether it writes.
pub fn effect(tool: &Tool) -> Option<Effect> {
    let hints = tool.hints();
    if hints
        .read_only
        .or((hints.destructive == Some(true)).then_some(false))?
    {
        return Some(Effect::Reads);
    }
    Effect::from_hints(Hints {
        read_only: false,
        destructive: hints.destructive.unwrap_or(true),
        idempotent: hints.idempotent.unwrap_or(false),
    })
}

/// The level that a tool is tagged with, and its description without that level's opening.
pub fn level_and_text(tool: &Tool) -> (Option<Level>, &str) {
    match tool
        .level()
        .and_then(|level| Level::split_description(level, tool.description()))
    {
        Some((level, text)) => (Some(level), text),
        None => (None, tool.description()),
    }
}

/// The first sentence of the description's first paragraph, on one line.
pub fn summary(tool: &Tool) -> String {
    let mut lines = level_and_text(tool).1.trim_start().lines().map(str::trim);
    let first = lines.next();
    // A heading or a list ends the paragraph as an empty line does.
    let rest = lines.take_while(|line| {
        !(line.is_empty() || line.ends_with(':') || line.starts_with(['-', '*', '#']))
    });
    let paragraph = one_line(&first.into_iter().chain(rest).collect::<Vec<_>>().join(" "));
    paragraph[Description::parse(&paragraph).first_sentence()].to_owned()
}

/// A name as clients accept it for a server's key: letters, digits, `-` and `_`.
pub fn key_for(name: &str) -> String {
    let words =
        name.split(|character: char| !(character.is_ascii_alphanumeric() || character == '_'));
    let key = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    if key.is_empty() {
        "server".to_owned()
    } else {
        key
    }
}

/// The schema with its references written out or, where they explode or dangle, as it is.
pub fn inlined(schema: &Value) -> Cow<'_, Value> {
    reference::inline(schema).map_or(Cow::Borrowed(schema), Cow::Owned)
}

/// A schema and, at any depth, the alternatives and parts that it is made of.
pub fn branches(schema: &Value) -> Vec<&Value> {
    let parts = ["anyOf", "oneOf", "allOf"]
        .into_iter()
        .filter_map(|keyword| schema[keyword].as_array());
    [schema]
        .into_iter()
        .chain(parts.flatten().flat_map(branches))
        .collect()
}

/// The properties of a schema's branches.
pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    branches(schema)
        .into_iter()
        .filter_map(|branch| branch["properties"].as_object())
        .flatten()
}

/// Whether the schema itself requires this property.
pub fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"]
        .as_array()
        .is_some_and(|names| names.iter().any(|required| required == name))
}

/// The schema of an array's items; `null` when it gives none.
pub fn items(schema: &Value) -> &Value {
    branches(schema)
        .into_iter()
        .find_map(|branch| branch.get("items"))
        .unwrap_or(&Value::Null)
}

/// The only values that a schema allows; empty when it lists none.
pub fn choices(schema: &Value) -> Vec<&Value> {
    let branches = branches(schema).into_iter();
    branches
        .flat_map(|branch| {
            branch["enum"]
                .as_array()
                .into_iter()
                .flatten()
                .chain(branch.get("const"))
        })
        .collect()
}

/// The JSON types that a schema names or implies; empty when it allows any.
pub fn types(schema: &Value) -> Vec<&str> {
    let mut types = Vec::new();
    for branch in branches(schema) {
        match &branch["type"] {
            Value::String(name) => types.push(name.as_str()),
            Value::Array(names) => types.extend(names.iter().filter_map(Value::as_str)),
            _ if branch["properties"].is_object() => types.push("object"),
            _ => {}
        }
    }
    if types.is_empty() {
        types.extend(choices(schema).into_iter().map(type_of));
    }
    types.sort_unstable();
    types.dedup();
    types
}

/// The JSON type of a value.
pub fn type_of(value: &Value) -> &str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// What a schema allows, in a few words: `integer`, `list of string`, `"open" | "closed"`.
pub fn type_name(schema: &Value) -> String {
    let mut names: Vec<String> = choices(schema).into_iter().map(Value::to_string).collect();
    if names.is_empty() {
        names.extend(
            types(schema)
                .into_iter()
                .filter(|name| *name != "null")
                .map(|name| match name {
                    "array" => format!("list of {}", type_name(items(schema))),
                    name => name.to_owned(),
                }),
        );
    }
    if names.is_empty() {
        "any".to_owned()
    } else {
        names.join(" | ")
    }
}

/// One parameter, or one field of a nested one.
pub struct Parameter {
    /// Its name, dotted as `call` takes it.
    pub key: String,
    /// Whether a call needs it, which a field of an optional object never is.
    pub is_required: bool,
    /// Its type, then `required` or its default.
    pub facts: String,
    pub description: String,
}

/// A tool's parameters in their order, each followed by its fields.
pub fn parameters(tool: &Tool) -> Vec<Parameter> {
    let mut found = Vec::new();
    collect(&inlined(tool.input_schema()), "", true, &mut found);
    found
}

fn collect(object: &Value, prefix: &str, is_object_required: bool, found: &mut Vec<Parameter>) {
    for (name, schema) in properties(object) {
        let key = format!("{prefix}{name}");
        let is_required_here = is_required(object, name);
        let mut facts = type_name(schema);
        match &schema["default"] {
            _ if is_required_here => facts.push_str(", required"),
            Value::Null => {}
            default => facts.push_str(&format!(", default {default}")),
        }
        let is_required = is_object_required && is_required_here;
        let description = schema["description"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        found.push(Parameter {
            key: key.clone(),
            is_required,
            facts,
            description,
        });
        collect(schema, &format!("{key}."), is_required, found);
        collect(items(schema), &format!("{key}.0."), false, found);
    }
}
