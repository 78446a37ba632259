//! A server's tool list, and the file it is saved in.

use std::mem;

use plaintool_schema::{ValueExt, surrogates};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::Tool;

/// What a server tells a client about itself and its tools.
///
/// It serialises to the form that [`Catalog::parse`] reads back.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Catalog {
    /// The server's name.
    pub name: Option<String>,
    /// The server's version.
    pub version: Option<String>,
    /// The server's instructions to the model.
    pub instructions: Option<String>,
    /// The `_meta` of the `tools/list` result.
    pub meta: Option<Value>,
    /// The tools, in the order listed.
    pub tools: Vec<Tool>,
}

/// Why a text is not a saved tool list.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// The text is not JSON, or is nested more than 128 levels deep.
    #[error("not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    /// The JSON has no list of tools.
    #[error(r#"not a tool list: expected {{"tools": […]}}, an array of tools or a JSON-RPC reply"#)]
    NoTools,
    /// The JSON is a JSON-RPC error.
    #[error("the saved reply is an error, not a tool list: {0}")]
    ErrorReply(String),
    /// The JSON is one page of a longer list.
    #[error(
        "the saved list is only one page (it has a `nextCursor`); save it with `plaintool list --format json`"
    )]
    OnePage,
    /// An entry of the list is not an object.
    #[error("entry {0} of the tool list is not an object")]
    NotATool(usize),
}

impl Catalog {
    /// A catalog of these tools, from a server that says nothing else about itself.
    pub fn from_tools(tools: impl IntoIterator<Item = Value>) -> Catalog {
        Catalog {
            tools: tools.into_iter().map(Tool::from).collect(),
            ..Catalog::default()
        }
    }

    /// Reads a saved tool list: `{"tools": […]}`, a bare array or a JSON-RPC reply.
    pub fn parse(text: &str) -> Result<Catalog, ParseError> {
        let text = surrogates::mend(text.trim_start_matches('\u{feff}'));
        let mut document: Value = serde_json::from_str(&text)?;
        if let Some(result) = document.get_mut("result") {
            document = mem::take(result);
        } else if let (Some(error), None) = (document.get("error"), document.get("tools")) {
            return Err(ParseError::ErrorReply(error.to_string()));
        }
        let more = document.text("nextCursor");
        if more.is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ParseError::OnePage);
        }
        let list = match document.get_mut("tools") {
            Some(tools) => mem::take(tools),
            None => mem::take(&mut document),
        };
        let Value::Array(tools) = list else {
            return Err(ParseError::NoTools);
        };
        if let Some(index) = tools.iter().position(|tool| !tool.is_object()) {
            return Err(ParseError::NotATool(index + 1));
        }
        let text_at = |pointer| Some(document.pointer(pointer)?.as_str()?.to_owned());
        Ok(Catalog {
            name: text_at("/serverInfo/name"),
            version: text_at("/serverInfo/version"),
            instructions: text_at("/instructions"),
            meta: document.get("_meta").cloned(),
            tools: tools.into_iter().map(Tool::from).collect(),
        })
    }

    /// The first tool with this name.
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name() == name)
    }
}

impl Serialize for Catalog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Some(name) = &self.name {
            let mut server = json!({ "name": name });
            if let Some(version) = &self.version {
                server["version"] = json!(version);
            }
            map.serialize_entry("serverInfo", &server)?;
        }
        if let Some(instructions) = &self.instructions {
            map.serialize_entry("instructions", instructions)?;
        }
        map.serialize_entry("tools", &self.tools)?;
        if let Some(meta) = &self.meta {
            map.serialize_entry("_meta", meta)?;
        }
        map.end()
    }
}
