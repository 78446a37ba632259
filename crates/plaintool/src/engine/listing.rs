//! A tool as `tools/list` shows it.

use serde_json::{Value, json};

use super::{ServedTool, confirm::TOKEN_ARGUMENT};
use crate::{
    schema::{Direction, publish},
    scrub,
};

pub(super) fn entry(tool: &ServedTool) -> Value {
    let (routine, spec) = (&tool.runner.routine, &tool.spec);
    let mut input = publish(routine.signature.schema.clone(), Direction::Input);
    if tool.confirms() {
        input["properties"][TOKEN_ARGUMENT] = json!({
            "type": "string",
            "description": "Leave this out, unless an earlier call returned a confirmation token and the user has since agreed.",
        });
    }
    let mut entry = json!({
        "name": routine.name,
        "title": routine.title,
        "description": spec.level.prefix() + &plaintool_standard::as_sent(&routine.description),
        "inputSchema": input,
    });

    if let Some(Ok(output)) = &spec.output {
        let mut output = publish(output.clone(), Direction::Output);
        if spec.warns && output["properties"].get("warning").is_none() {
            output["properties"]["warning"] =
                json!({"type": "string", "description": "What to know before relying on this."});
        } else if tool.warning_member.is_some() {
            output["properties"]["warning"] =
                json!({"type": "string", "description": "Why the tool is not stable."});
        }
        entry["outputSchema"] = output;
    }

    let hints = spec.effect.hints();
    entry["annotations"] = json!({
        "readOnlyHint": hints.read_only,
        "destructiveHint": hints.destructive,
        "idempotentHint": hints.idempotent,
        "openWorldHint": spec.open_world,
    });
    entry["_meta"] = json!({"plaintool/tags": [spec.family, spec.level.tag()]});
    if let crate::Level::Planned(reason) = &spec.level {
        entry["_meta"]["plaintool/reason"] = reason.as_str().into();
    }
    scrub_texts(&mut entry);
    entry
}

/// Removes secrets from the descriptions and defaults. Names and keywords stay as they are: with
/// a password such as "string" or "orders", replacing those would break the tool.
fn scrub_texts(entry: &mut Value) {
    match entry {
        Value::Object(members) => {
            for (key, value) in members {
                match (key.as_str(), value) {
                    ("description" | "default", Value::String(text)) => *text = scrub(text).into(),
                    (_, inner) => scrub_texts(inner),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(scrub_texts),
        _ => {}
    }
}
