//! What Gemini CLI does to an input schema.

use plaintool_schema::ValueExt;
use plaintool_schema::keywords::rewrite;
use serde_json::{Value, json};

/// The parameter that Gemini CLI adds to every tool, and passes on to the server.
pub(super) const WAIT_PARAMETER: &str = "wait_for_previous";
/// The client's own words, as its model is sent them.
const WAIT_DESCRIPTION: &str = "Set to true to wait for all previously requested tools in this turn to complete before starting. Set to false (or omit) to run in parallel. Use true when this tool depends on the output of previous tools.";

/// Turns a schema into the one that Gemini CLI's model is given.
pub(super) fn convert(schema: &mut Value) {
    rewrite(schema, 0, &mut |node, _| write_nullable(node));
    let wait = json!({"type": "boolean", "description": WAIT_DESCRIPTION});
    match schema.get_mut("properties") {
        Some(properties) => properties.set(WAIT_PARAMETER, wait),
        None => schema.set("properties", json!({WAIT_PARAMETER: wait})),
    }
}

/// One type or `null` is written as OpenAPI 3.0 writes it. Longer lists stay.
fn write_nullable(node: &mut Value) {
    let is_null = |kind: &Value| kind.as_str() == Some("null");
    let kind = match node.get("type").map(Value::items) {
        Some([kind, null] | [null, kind]) if is_null(null) => kind.clone(),
        _ => return,
    };
    node.set("type", kind);
    node.set("nullable", Value::Bool(true));
}
