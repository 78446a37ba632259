use plaintool_catalog::Catalog;
use plaintool_diff::{Change, diff};
use serde_json::{Value, json};

/// The changes between two versions of a tool named `t`.
pub fn of_tools(old: Value, new: Value) -> Vec<Change> {
    let [old, new] = [old, new].map(|mut tool| {
        tool["name"] = "t".into();
        Catalog::from_tools([tool])
    });
    diff(&old, &new)
}

pub fn of_inputs(old: &Value, new: &Value) -> Vec<Change> {
    of_tools(json!({ "inputSchema": old }), json!({ "inputSchema": new }))
}

/// An object whose one field, `x`, has this schema.
pub fn holding(schema: Value) -> Value {
    json!({ "type": "object", "properties": { "x": schema } })
}

/// Each change as `class: message`.
pub fn lines(changes: &[Change]) -> Vec<String> {
    (changes.iter())
        .map(|change| format!("{}: {}", change.class, change.message))
        .collect()
}

/// JSON written with single quotes, to keep tables of schemas short.
pub fn parse(text: &str) -> Value {
    serde_json::from_str(&text.replace('\'', "\""))
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}
