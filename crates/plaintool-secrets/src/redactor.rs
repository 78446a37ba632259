//! Takes credentials out of a tool list before its text is shown or written elsewhere.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;

use crate::text::{in_prose, is_secret_default};

/// Puts `[credential N]` in the place of each credential.
///
/// One credential keeps its number, so two versions that pass through the same redactor still
/// differ where they did.
#[derive(Debug, Default)]
pub struct Redactor {
    numbers: HashMap<String, usize>,
}

impl Redactor {
    /// A tool or a part of one, with every string in it redacted.
    pub fn json(&mut self, mut tree: Value) -> Value {
        self.redact(&mut tree, "");
        tree
    }

    /// The text, redacted.
    pub fn text<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let mut redacted = Cow::Borrowed(text);
        for bytes in in_prose(text).into_iter().rev() {
            let mark = self.mark(&text[bytes.clone()]);
            redacted.to_mut().replace_range(bytes, &mark);
        }
        redacted
    }

    fn mark(&mut self, secret: &str) -> String {
        let next = self.numbers.len() + 1;
        let number = self.numbers.entry(secret.to_owned()).or_insert(next);
        format!("[credential {number}]")
    }

    /// `name` is the key that the node stands under.
    fn redact(&mut self, node: &mut Value, name: &str) {
        if let Some(secret) = secret_default(node, name) {
            let mark = self.mark(secret);
            node["default"] = mark.into();
        }
        match node {
            Value::String(text) => {
                if let Cow::Owned(redacted) = self.text(text) {
                    *text = redacted;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact(item, "")),
            Value::Object(members) => {
                (members.iter_mut()).for_each(|(key, value)| self.redact(value, key))
            }
            _ => {}
        }
    }
}

fn secret_default<'a>(schema: &'a Value, name: &str) -> Option<&'a str> {
    let default = schema["default"]
        .as_str()
        .filter(|_| schema.get("enum").is_none())?;
    is_secret_default(name, default).then_some(default)
}
