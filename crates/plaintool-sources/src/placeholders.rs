//! Text in which `{name}` stands for an argument, such as a URL's path or an error message.

use serde_json::{Map, Value};

use crate::config::{Text, ToolTable};

#[derive(Default)]
pub(crate) struct Placeholders {
    /// Text, then the name that follows it.
    pieces: Vec<(String, String)>,
    tail: String,
}

impl Placeholders {
    /// Reports each name that is not one of the tool's parameters.
    pub fn read(text: &Text, spec: &ToolTable<'_>) -> Self {
        let mut pieces = Vec::new();
        let mut rest = text.value.as_str();
        while let Some((before, inside)) = rest.split_once('{')
            && let Some((name, after)) = inside.split_once('}')
        {
            if spec.parameter(name).is_none() && text.complete {
                let span = spec
                    .table
                    .reader
                    .locate(&text.span, &format!("{{{name}}}"), 0);
                spec.report_undeclared(name, &span);
            }
            pieces.push((before.into(), name.into()));
            rest = after;
        }
        let tail = rest.into();
        Self { pieces, tail }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().map(|(_, name)| name.as_str())
    }

    /// Puts in each argument's text, as `encode` writes it.
    pub fn fill(
        &self,
        arguments: &Map<String, Value>,
        encode: impl Fn(String) -> String,
    ) -> String {
        let mut filled = String::new();
        for (text, name) in &self.pieces {
            filled += text;
            filled += &encode(arguments.get(name).map(plain_text).unwrap_or_default());
        }
        filled + &self.tail
    }
}

/// A string as it is, and any other value as JSON.
pub(crate) fn plain_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
