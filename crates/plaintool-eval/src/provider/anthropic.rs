//! Anthropic's messages, as the `anthropic` Python package 2.25 describes them.

use plaintool_catalog::Tool;
use serde_json::{Value, json};

use super::{
    Conversation, Dialect, Facts, Recipient, call_id, declaration, is_made_of, push_block,
    result_text,
};
use crate::Turn;
use crate::reply::{Call, Ending, Reply, Usage};

const API_VERSION: &str = "2026-10-21";

pub(super) struct Anthropic;

impl Dialect for Anthropic {
    fn facts(&self) -> &'static Facts {
        &Facts {
            prefix: "anthropic",
            base_url: "https://api.anthropic.com",
            base_url_variable: "ANTHROPIC_BASE_URL",
            key_variables: &["ANTHROPIC_API_KEY"],
            name_rule: "at most 128 letters, digits, `_` and `-`",
            allows_name: |name| is_made_of(name, 128, "_-"),
            most_tools: None,
        }
    }

    fn path(&self, base: &str, _model: &str) -> String {
        format!("{}/v1/messages", base.trim_end_matches("/v1"))
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let mut headers = vec![("anthropic-version", API_VERSION.to_owned())];
        if let Some(key) = key {
            // The SDK sends the first; servers that imitate the API often read only the second.
            headers.push(("authorization", format!("Bearer {key}")));
            headers.push(("x-api-key", key.to_owned()));
        }
        headers
    }

    fn declare(&self, tool: &Tool) -> Value {
        declaration(tool, "input_schema")
    }

    fn request(&self, model: &Recipient, conversation: &Conversation) -> Value {
        let mut messages = Vec::new();
        let mut push = |role, block| push_block(&mut messages, role, "content", block);
        for (position, turn) in conversation.turns.iter().enumerate() {
            match turn {
                Turn::User { user } => push("user", json!({ "type": "text", "text": user })),
                Turn::Assistant { assistant } => {
                    push("assistant", json!({ "type": "text", "text": assistant }));
                }
                Turn::Call {
                    tool,
                    arguments,
                    result,
                } => {
                    let id = call_id(position);
                    let result = result_text(result);
                    push(
                        "assistant",
                        json!({ "type": "tool_use", "id": id, "name": tool, "input": arguments }),
                    );
                    push(
                        "user",
                        json!({ "type": "tool_result", "tool_use_id": id, "content": result }),
                    );
                }
            }
        }
        // A lone text block is written as a plain string, the form that every server reads.
        for message in &mut messages {
            let content = &mut message["content"];
            if content[0]["type"] == "text" && content.get(1).is_none() {
                *content = content[0]["text"].take();
            }
        }
        let mut request = json!({
            "model": model.name,
            "messages": messages,
            "max_tokens": model.settings.max_tokens,
        });
        if let Some(system) = conversation.system {
            request["system"] = system.into();
        }
        if let Some(temperature) = model.settings.temperature {
            request["temperature"] = temperature.into();
        }
        request
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let blocks = body["content"].as_array()?;
        let of_type = |kind| blocks.iter().filter(move |block| block["type"] == kind);
        let ending = match body["stop_reason"].as_str() {
            Some("max_tokens" | "model_context_window_exceeded") => Ending::CutOff,
            Some(reason @ ("refusal" | "pause_turn")) => Ending::Blocked(reason.to_owned()),
            _ => Ending::Complete,
        };
        let mut calls: Vec<Call> = of_type("tool_use")
            .map(|block| Call::new(&block["name"], &block["input"]))
            .collect();
        // The API closes the JSON of a call that was cut short, so it only looks whole.
        if ending == Ending::CutOff
            && let (Some(call), Some(block)) = (calls.last_mut(), blocks.last())
            && block["type"] == "tool_use"
        {
            call.arguments = Err(block["input"].to_string());
        }
        let input = [
            "input_tokens",
            "cache_creation_input_tokens",
            "cache_read_input_tokens",
        ];
        Some(Reply {
            calls,
            text: (of_type("text").filter_map(|block| block["text"].as_str())).collect(),
            ending,
            usage: Usage::read(&body["usage"], &input, &["output_tokens"]),
        })
    }
}
