//! OpenAI's chat completions, as the `openai` Python package 3.77 describes them.

use plaintool_catalog::Tool;
use plaintool_schema::{ValueExt, surrogates};
use serde_json::{Map, Value, json};

use super::{
    Conversation, Dialect, Facts, Recipient, call_id, declaration, is_made_of, result_text,
};
use crate::Turn;
use crate::reply::{Call, Ending, Reply, Usage};

pub(super) struct OpenAi;

impl Dialect for OpenAi {
    fn facts(&self) -> &'static Facts {
        &Facts {
            prefix: "openai",
            base_url: "https://api.openai.com/v1",
            base_url_variable: "OPENAI_BASE_URL",
            key_variables: &["OPENAI_API_KEY"],
            name_rule: "at most 64 letters, digits, `_` and `-`",
            allows_name: |name| is_made_of(name, 64, "_-"),
            most_tools: Some(128),
        }
    }

    fn path(&self, base: &str, _model: &str) -> String {
        format!("{base}/chat/completions")
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}"))))
    }

    fn declare(&self, tool: &Tool) -> Value {
        json!({ "type": "function", "function": declaration(tool, "parameters") })
    }

    fn request(&self, model: &Recipient, conversation: &Conversation) -> Value {
        let say = |role: &str, text: &str| json!({ "role": role, "content": text });
        let mut messages = Vec::from_iter(conversation.system.map(|text| say("system", text)));
        for (position, turn) in conversation.turns.iter().enumerate() {
            match turn {
                Turn::User { user } => messages.push(say("user", user)),
                Turn::Assistant { assistant } => messages.push(say("assistant", assistant)),
                Turn::Call {
                    tool,
                    arguments,
                    result,
                } => {
                    let id = call_id(position);
                    let function =
                        json!({ "name": tool, "arguments": json!(arguments).to_string() });
                    let call = json!({ "id": id, "type": "function", "function": function });
                    messages.extend([
                        json!({ "role": "assistant", "content": null, "tool_calls": [call] }),
                        json!({ "role": "tool", "tool_call_id": id, "content": result_text(result) }),
                    ]);
                }
            }
        }
        // OpenAI's reasoning models refuse the older name, the only one that all its imitators know.
        let host = model.host;
        let limit = if host.ends_with(".openai.com") || host.ends_with(".azure.com") {
            "max_completion_tokens"
        } else {
            "max_tokens"
        };
        let mut request = json!({
            "model": model.name,
            "messages": messages,
            limit: model.settings.max_tokens,
        });
        if let Some(temperature) = model.settings.temperature {
            request["temperature"] = temperature.into();
        }
        request
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        // Groq answers a malformed call with this error in place of the call.
        if body["error"]["code"] == "tool_use_failed" {
            return Some(Reply {
                text: text_of(&body["error"]["failed_generation"]),
                ending: Ending::UnreadableCall,
                ..Reply::default()
            });
        }
        let choice = &body["choices"][0];
        let message = choice
            .get("message")
            .filter(|message| message.is_object())?;
        let is_refusal = !text_of(&message["refusal"]).is_empty()
            || message["content"]
                .items()
                .iter()
                .any(|part| part["type"] == "refusal");
        let ending = match choice["finish_reason"].as_str() {
            _ if is_refusal => Ending::Blocked("refusal".to_owned()),
            Some("length" | "model_length") => Ending::CutOff,
            Some(reason @ ("content_filter" | "refusal" | "error" | "abort")) => {
                Ending::Blocked(reason.to_owned())
            }
            _ => Ending::Complete,
        };
        let calls = message["tool_calls"].items().iter();
        Some(Reply {
            calls: calls
                .map(|call| read_call(&call["function"], &ending))
                .collect(),
            text: text_of(&message["content"]),
            ending,
            usage: Usage::read(&body["usage"], &["prompt_tokens"], &["completion_tokens"]),
        })
    }
}

fn read_call(function: &Value, ending: &Ending) -> Call {
    let mut call = Call::new(&function["name"], &function["arguments"]);
    if let Some(text) = function["arguments"].as_str() {
        call.arguments = if text.trim().is_empty() && *ending == Ending::Complete {
            Ok(Map::new())
        } else {
            serde_json::from_str(&surrogates::mend(text)).map_err(|_| text.to_owned())
        };
    }
    call
}

fn text_of(content: &Value) -> String {
    let parts = content.items().iter().map(|part| &part["text"]);
    parts.chain([content]).filter_map(Value::as_str).collect()
}
