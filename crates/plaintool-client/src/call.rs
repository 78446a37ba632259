//! What passes between a server and the user during a tool call.

use plaintool_schema::surrogates;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::Error;
use crate::error::decode;

/// Whoever a call is made for.
pub trait User {
    /// Answers a question from the server.
    fn ask(&mut self, question: &Question) -> Answer;

    /// Hears how far the call has come.
    fn progress(&mut self, _progress: &Progress) {}
}

/// A [`User`] who is not there: every question is dismissed.
pub struct Unattended;

impl User for Unattended {
    fn ask(&mut self, _: &Question) -> Answer {
        Answer::Cancel
    }
}

/// A form that a server wants filled in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    /// What the server says to the user.
    pub message: String,
    /// The schema of the answer: an object with flat properties, or with none for a plain yes or no.
    pub schema: Value,
}

/// The user's reply to a [`Question`].
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Yes, with the form's values.
    Accept(Map<String, Value>),
    /// No.
    Decline,
    /// No choice was made.
    Cancel,
}

impl Answer {
    /// Whether this is a yes.
    pub fn is_accepted(&self) -> bool {
        matches!(self, Self::Accept(_))
    }
}

/// A report from a running tool.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The work done so far.
    pub done: f64,
    /// All of the work, when the tool knows it.
    pub total: Option<f64>,
    /// What the tool is doing; may be empty.
    pub message: String,
}

impl Progress {
    pub(crate) fn from_params(params: &Value) -> Self {
        Self {
            done: params["progress"].as_f64().unwrap_or_default(),
            total: params["total"].as_f64(),
            message: params["message"].as_str().unwrap_or_default().to_owned(),
        }
    }
}

/// The result for a request that a server makes of its client, if it is one that we serve.
pub(crate) fn answer_request(method: &str, params: &Value, user: &mut dyn User) -> Option<Value> {
    match method {
        "ping" => Some(json!({})),
        "elicitation/create" if params["mode"] != "url" => {
            let question = Question {
                message: params["message"].as_str().unwrap_or_default().to_owned(),
                schema: params["requestedSchema"].clone(),
            };
            Some(match user.ask(&question) {
                Answer::Accept(content) => json!({"action": "accept", "content": content}),
                Answer::Decline => json!({"action": "decline"}),
                Answer::Cancel => json!({"action": "cancel"}),
            })
        }
        _ => None,
    }
}

/// A tool's answer. Its JSON is kept as text, so that no number is rounded on the way.
#[derive(Debug)]
pub struct ToolResult {
    raw: Box<RawValue>,
    fields: Fields,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    content: Option<Vec<Value>>,
    structured_content: Option<Box<RawValue>>,
    is_error: Option<bool>,
}

impl ToolResult {
    pub(crate) fn new(raw: Box<RawValue>) -> Result<Self, Error> {
        Ok(Self {
            fields: decode("tools/call", &raw)?,
            raw,
        })
    }

    /// The whole result, as the server sent it.
    pub fn raw(&self) -> &RawValue {
        &self.raw
    }

    /// Whether the tool failed.
    pub fn is_error(&self) -> bool {
        self.fields.is_error == Some(true)
    }

    /// The content blocks.
    pub fn content(&self) -> &[Value] {
        self.fields.content.as_deref().unwrap_or_default()
    }

    /// The text of each text block.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.content()
            .iter()
            .filter_map(|block| block["text"].as_str())
    }

    /// The structured content.
    pub fn structured(&self) -> Option<&RawValue> {
        self.fields.structured_content.as_deref()
    }

    /// The structured content, or else the only text block when that is JSON.
    pub fn json(&self) -> Option<&RawValue> {
        self.structured().or_else(|| {
            let [text] = self.texts().collect::<Vec<_>>()[..] else {
                return None;
            };
            serde_json::from_str(text).ok()
        })
    }

    /// The preview and token of a write that a plaintool server holds back until it is confirmed.
    pub(crate) fn confirmation(&self) -> Option<(Question, String)> {
        let error = self.json().filter(|_| self.is_error())?;
        let held: HeldBack = serde_json::from_str(&surrogates::mend(error.get())).ok()?;
        let question = Question {
            message: held.error,
            schema: json!({"type": "object"}),
        };
        (held.error_type == "not_confirmed").then_some((question, held.confirmation))
    }
}

/// Only these members are read: JSON inside a text has passed no limit on its weight.
#[derive(Deserialize)]
struct HeldBack {
    error: String,
    error_type: String,
    confirmation: String,
}
