//! Gemini's `generateContent`, as the `google-genai` Python package 3.12 describes it.

use plaintool_catalog::Tool;
use plaintool_schema::ValueExt;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Conversation, Dialect, Facts, Recipient, declaration, is_made_of, push_block};
use crate::Turn;
use crate::reply::{Call, Ending, Reply, Usage};

/// Gemini refuses an earlier call that it did not sign, unless it carries this in its place.
const UNSIGNED_CALL: &str = "skip_thought_signature_validator";

pub(super) struct Gemini;

impl Dialect for Gemini {
    fn facts(&self) -> &'static Facts {
        &Facts {
            prefix: "gemini",
            base_url: "https://generativelanguage.googleapis.com",
            base_url_variable: "GOOGLE_GEMINI_BASE_URL",
            key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
            name_rule: "a letter or `_`, then letters, digits, `_`, `.`, `:` and `-`, 128 at most",
            allows_name: |name| {
                name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                    && is_made_of(name, 128, "_.:-")
            },
            most_tools: Some(512),
        }
    }

    fn path(&self, base: &str, model: &str) -> String {
        let is_versioned = ["/v1beta", "/v1"].iter().any(|end| base.ends_with(end));
        let version = if is_versioned { "" } else { "/v1beta" };
        let model = model.trim_start_matches("models/");
        format!("{base}{version}/models/{model}:generateContent")
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        Vec::from_iter(key.map(|key| ("x-goog-api-key", key.to_owned())))
    }

    fn declare(&self, tool: &Tool) -> Value {
        // `parameters` takes only a subset of OpenAPI; this field takes JSON Schema.
        declaration(tool, "parametersJsonSchema")
    }

    fn tools(&self, declarations: Box<RawValue>) -> Box<RawValue> {
        let tools = format!(r#"[{{"functionDeclarations":{}}}]"#, declarations.get());
        RawValue::from_string(tools).expect("JSON inside an object is JSON")
    }

    fn request(&self, model: &Recipient, conversation: &Conversation) -> Value {
        let mut contents = Vec::new();
        let mut push = |role, part| push_block(&mut contents, role, "parts", part);
        for turn in conversation.turns {
            match turn {
                Turn::User { user } => push("user", json!({ "text": user })),
                Turn::Assistant { assistant } => push("model", json!({ "text": assistant })),
                Turn::Call {
                    tool,
                    arguments,
                    result,
                } => {
                    let call = json!({ "name": tool, "args": arguments });
                    let response = json!({ "name": tool, "response": { "output": result } });
                    push(
                        "model",
                        json!({ "functionCall": call, "thoughtSignature": UNSIGNED_CALL }),
                    );
                    push("user", json!({ "functionResponse": response }));
                }
            }
        }
        let mut request = json!({
            "contents": contents,
            "generationConfig": { "maxOutputTokens": model.settings.max_tokens },
        });
        if let Some(system) = conversation.system {
            request["systemInstruction"] = json!({ "parts": [{ "text": system }] });
        }
        if let Some(temperature) = model.settings.temperature {
            request["generationConfig"]["temperature"] = temperature.into();
        }
        request
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let candidate = &body["candidates"][0];
        let blocked = body["promptFeedback"]["blockReason"].as_str();
        if !candidate.is_object() && blocked.is_none() {
            return None;
        }
        let ending = match blocked.or(candidate["finishReason"].as_str()) {
            None | Some("STOP") => Ending::Complete,
            Some("MAX_TOKENS" | "CONTINUATION") => Ending::CutOff,
            Some("MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL") => Ending::UnreadableCall,
            Some(reason) => Ending::Blocked(reason.to_owned()),
        };
        let parts = candidate["content"]["parts"].items().iter();
        let spoken = parts.clone().filter(|part| part["thought"] != true);
        let output = ["candidatesTokenCount", "thoughtsTokenCount"];
        Some(Reply {
            calls: (parts.filter_map(|part| part.get("functionCall")))
                .map(|call| Call::new(&call["name"], &call["args"]))
                .collect(),
            text: spoken.filter_map(|part| part["text"].as_str()).collect(),
            ending,
            usage: Usage::read(&body["usageMetadata"], &["promptTokenCount"], &output),
        })
    }
}
