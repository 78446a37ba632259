//! A prompt, and the call that it should lead to.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One prompt, and what the model should do with it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Case {
    /// A name for reports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// What the user says.
    pub prompt: String,
    /// The tool to call; `None` when the model should call nothing.
    pub tool: Option<String>,
    /// Arguments that must have exactly these values.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub arguments: Map<String, Value>,
    /// For each argument, a list of acceptable values. It wins over `arguments`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub accept: Map<String, Value>,
    /// The tools to offer; `None` for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub among: Option<Vec<String>>,
    /// The conversation before the prompt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Turn>,
    /// A remark for whoever edits the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The model that drafted this case, until a person has checked it and removed the mark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_labelled: Option<String>,
    /// The line on which the case starts, counted from 1.
    #[serde(skip)]
    pub line: usize,
    /// The bytes of the file that hold the case.
    #[serde(skip)]
    pub span: Range<usize>,
}

/// One earlier step of a conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a turn has `user`, or `assistant`, or `tool` with `arguments` and `result`"
)]
pub enum Turn {
    /// The user spoke.
    User {
        /// What they said.
        user: String,
    },
    /// The model answered in words.
    Assistant {
        /// What it said.
        assistant: String,
    },
    /// The model called a tool.
    Call {
        /// The tool's name.
        tool: String,
        /// What it passed.
        #[serde(default)]
        arguments: Map<String, Value>,
        /// What came back.
        result: Value,
    },
}
