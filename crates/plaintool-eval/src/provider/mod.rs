//! The request and reply formats of the model providers, one to a file.

mod anthropic;
mod gemini;
mod openai;

use plaintool_catalog::Tool;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::Turn;
use crate::reply::Reply;

/// Whose API format a model is served in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Provider {
    /// Chat completions: OpenAI, and the many servers that follow it.
    OpenAi,
    /// Anthropic's messages.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
}

impl Provider {
    pub(crate) const ALL: [Self; 3] = [Self::OpenAi, Self::Anthropic, Self::Gemini];

    pub(crate) fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::OpenAi => &openai::OpenAi,
            Self::Anthropic => &anthropic::Anthropic,
            Self::Gemini => &gemini::Gemini,
        }
    }

    pub(crate) fn facts(self) -> &'static Facts {
        self.dialect().facts()
    }
}

/// What a provider's official SDK says about its hosted API.
pub(crate) struct Facts {
    /// The part of `--model` before the slash.
    pub prefix: &'static str,
    pub base_url: &'static str,
    pub base_url_variable: &'static str,
    /// The first that is set wins.
    pub key_variables: &'static [&'static str],
    pub name_rule: &'static str,
    pub allows_name: fn(&str) -> bool,
    pub most_tools: Option<usize>,
}

/// What every request says, beside the conversation and the tools.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// The longest reply, hidden reasoning included.
    pub max_tokens: u32,
    /// Left to the provider when `None`, since many models refuse to be given one.
    pub temperature: Option<f64>,
    /// The system prompt, which the server's instructions are added to.
    pub system: Option<String>,
    /// Members laid over each request; null removes one.
    pub extra: Map<String, Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_tokens: 4096,
            temperature: None,
            system: None,
            extra: Map::new(),
        }
    }
}

/// The model that a request is for.
pub(crate) struct Recipient<'a> {
    pub name: &'a str,
    pub host: &'a str,
    pub settings: &'a Settings,
}

/// What the model is told, apart from the tools.
pub(crate) struct Conversation<'a> {
    pub system: Option<&'a str>,
    pub turns: &'a [Turn],
}

pub(crate) trait Dialect: Sync {
    fn facts(&self) -> &'static Facts;

    /// The endpoint's path, given the base URL's without its last slash.
    fn path(&self, base: &str, model: &str) -> String;

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;

    /// One tool's declaration. The schema goes in untouched.
    fn declare(&self, tool: &Tool) -> Value;

    /// The value of the request's `tools`, from a JSON array of declarations.
    fn tools(&self, declarations: Box<RawValue>) -> Box<RawValue> {
        declarations
    }

    /// The request, apart from its `tools`.
    fn request(&self, model: &Recipient, conversation: &Conversation) -> Value;

    /// Reads a reply; `None` if the body is not one.
    fn reply(&self, body: &Value) -> Option<Reply>;
}

/// The members that every provider's declaration has, with the schema under `schema_key`.
fn declaration(tool: &Tool, schema_key: &str) -> Value {
    let mut declaration = json!({ "name": tool.name() });
    if !tool.description().is_empty() {
        declaration["description"] = tool.description().into();
    }
    declaration[schema_key] = match tool.input_schema() {
        Value::Null => json!({ "type": "object" }),
        schema => schema.clone(),
    };
    declaration
}

fn is_made_of(name: &str, longest: usize, punctuation: &str) -> bool {
    (1..=longest).contains(&name.len())
        && (name.chars()).all(|own| own.is_ascii_alphanumeric() || punctuation.contains(own))
}

/// An id for the earlier call at this position. Nine letters and digits suit every known server.
fn call_id(position: usize) -> String {
    format!("call{position:05}")
}

/// A tool's result as the text that a client would pass on.
fn result_text(result: &Value) -> String {
    match result {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Adds a block to the conversation, for the formats in which the two roles must alternate.
fn push_block(messages: &mut Vec<Value>, role: &str, key: &str, block: Value) {
    let open = messages.last_mut().filter(|last| last["role"] == role);
    match open.and_then(|last| last[key].as_array_mut()) {
        Some(blocks) => blocks.push(block),
        None => messages.push(json!({ "role": role, key: [block] })),
    }
}

/// Lays `extra` over a request: objects are merged, and null removes a member.
pub(crate) fn overlay(request: &mut Map<String, Value>, extra: &Map<String, Value>) {
    for (key, value) in extra {
        match (request.get_mut(key), value) {
            (Some(Value::Object(inner)), Value::Object(extra)) => overlay(inner, extra),
            (_, Value::Null) => drop(request.shift_remove(key)),
            _ => drop(request.insert(key.clone(), value.clone())),
        }
    }
}
