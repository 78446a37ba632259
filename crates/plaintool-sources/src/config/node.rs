//! A config file as a tree in which every value knows its place and has its variables filled in.

use std::ops::Range;

use plaintool_variables::Variable;
use serde_json::Value;

pub(crate) struct Node {
    pub span: Range<usize>,
    pub content: Content,
}

pub(crate) enum Content {
    Text(Text),
    /// A number or a boolean.
    Scalar(Value),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

pub(crate) struct Entry {
    pub key: String,
    pub key_span: Range<usize>,
    pub node: Node,
}

/// A string of the file.
pub(crate) struct Text {
    pub value: String,
    /// The string before its variables were filled in, which is safe to quote in a message.
    pub written: String,
    pub span: Range<usize>,
    pub variables: Vec<Variable>,
    /// False when a variable in it has no value, so that nothing more is said about it.
    pub complete: bool,
}

impl Node {
    pub fn to_json(&self) -> Value {
        match &self.content {
            Content::Text(text) => text.value.clone().into(),
            Content::Scalar(value) => value.clone(),
            Content::List(nodes) => nodes.iter().map(Node::to_json).collect(),
            Content::Table(entries) => entries
                .iter()
                .map(|entry| (entry.key.clone(), entry.node.to_json()))
                .collect(),
        }
    }

    /// Every variable used at or below this node.
    pub fn variables(&self) -> Vec<&Variable> {
        match &self.content {
            Content::Text(text) => text.variables.iter().collect(),
            Content::Scalar(_) => Vec::new(),
            Content::List(nodes) => nodes.iter().flat_map(Node::variables).collect(),
            Content::Table(entries) => entries
                .iter()
                .flat_map(|entry| entry.node.variables())
                .collect(),
        }
    }
}
