//! A tool as `tools/list` shows it.

use plaintool_standard::{Level, as_sent};
use serde_json::{Value, json};

use super::{Output, Routine, ToolSpec};
use crate::{
    schema::{Direction, publish},
    scrub,
};

impl ToolSpec {
    /// The tool's entry in the list. `token` names the argument that confirms a call, if any does.
    pub(crate) fn listing(&self, routine: &Routine<Output>, token: Option<&str>) -> Value {
        let mut entry = self
            .imported
            .clone()
            .unwrap_or_else(|| self.own_listing(routine));
        if let Some(token) = token {
            entry["inputSchema"]["properties"][token] = json!({
                "type": "string",
                "description": "Leave this out, unless an earlier call returned a confirmation token and the user has since agreed.",
            });
        }
        scrub_texts(&mut entry);
        entry
    }

    /// Whether a client that predates 2026-07-28 can take its output schema.
    pub(crate) fn returns_an_object(&self) -> bool {
        self.imported
            .as_ref()
            .is_none_or(|listing| listing["outputSchema"]["type"] == "object")
    }

    fn own_listing(&self, routine: &Routine<Output>) -> Value {
        let mut entry = json!({
            "name": routine.name,
            "title": routine.title,
            "description": self.level.prefix() + &as_sent(&routine.description),
            "inputSchema": publish(routine.signature.schema.clone(), Direction::Input),
        });
        if let Some(Ok(output)) = &self.output {
            let mut output = publish(output.clone(), Direction::Output);
            if self.warns && output["properties"].get("warning").is_none() {
                output["properties"]["warning"] = json!({"type": "string", "description": "What to know before relying on this."});
            } else if self.level.warning().is_some() {
                output["properties"]["warning"] =
                    json!({"type": "string", "description": "Why the tool is not stable."});
            }
            entry["outputSchema"] = output;
        }
        let hints = self.effect.hints();
        entry["annotations"] = json!({
            "readOnlyHint": hints.read_only,
            "destructiveHint": hints.destructive,
            "idempotentHint": hints.idempotent,
            "openWorldHint": self.open_world,
        });
        entry["_meta"] = json!({"plaintool/tags": [self.family, self.level.tag()]});
        if let Level::Planned(reason) = &self.level {
            entry["_meta"]["plaintool/reason"] = reason.as_str().into();
        }
        entry
    }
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
