//! Takes credentials out of a tool list before its text is shown or written elsewhere.

use std::borrow::Cow;
use std::collections::HashMap;

use plaintool_secrets as secrets;

use crate::{Catalog, Json, Tool};

/// Puts `[credential N]` in the place of each credential.
///
/// One credential keeps its number, so two versions that pass through the same redactor still
/// differ where they did.
#[derive(Debug, Default)]
pub struct Redactor {
    numbers: HashMap<String, usize>,
}

impl Redactor {
    /// The catalog, with its instructions and tools redacted.
    pub fn catalog(&mut self, mut catalog: Catalog) -> Catalog {
        catalog.instructions = (catalog.instructions).map(|text| self.text(&text).into_owned());
        for tool in &mut catalog.tools {
            *tool = Tool::from(self.json(tool.tree().clone()));
        }
        catalog
    }

    /// A tool or a part of one, with every string in it redacted.
    pub fn json(&mut self, mut tree: Json) -> Json {
        self.redact(&mut tree, "");
        tree
    }

    /// The text, redacted.
    pub fn text<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let mut redacted = Cow::Borrowed(text);
        for bytes in secrets::in_prose(text).into_iter().rev() {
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
    fn redact(&mut self, node: &mut Json, name: &str) {
        if let Some(secret) = secret_default(node, name) {
            let mark = self.mark(secret);
            node.set("default", mark.as_str().into());
        }
        match node {
            Json::String(text) => {
                if let Cow::Owned(redacted) = self.text(text) {
                    *text = redacted.into();
                }
            }
            Json::Array(items) => items.iter_mut().for_each(|item| self.redact(item, "")),
            Json::Object(members) => {
                (members.iter_mut()).for_each(|(key, value)| self.redact(value, key))
            }
            _ => {}
        }
    }
}

fn secret_default<'a>(schema: &'a Json, name: &str) -> Option<&'a str> {
    let default = schema
        .text("default")
        .filter(|_| schema.get("enum").is_none())?;
    secrets::is_secret_default(name, default).then_some(default)
}
