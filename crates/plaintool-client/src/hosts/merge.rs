//! Puts one entry into a config file's text, leaving the rest, comments included, as it is.

use jsonc_parser::cst::CstInputValue;
use plaintool_schema::surrogates;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::file::{parse_json, toml_error};
use super::{ConfigError, Entry, Host};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Stands before the digits of half a surrogate pair during an edit, so that it can be put back.
const HALF_PAIR: &str = r"\uFfFd\ufFfD";

/// A config file's text with an entry in it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The new text.
    pub text: String,
    /// What it took.
    pub change: Change,
    /// The entry as it stands there.
    pub entry: Entry,
}

/// What merging an entry did to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// No entry had this name.
    Added,
    /// A different entry had this name.
    Replaced,
    /// The same entry was there.
    None,
}

impl Entry {
    /// Merges this entry into the text of its host's file, which is empty for a new file.
    pub fn merge_into(&self, original: &str) -> Result<Merged, ConfigError> {
        let body = original.trim_start_matches(BYTE_ORDER_MARK);
        let mut entry = self.clone();
        let (previous, mut text) = match self.host {
            Host::Codex => entry.merge_toml(body)?,
            _ => entry.merge_json(body)?,
        };
        let change = match previous {
            None => Change::Added,
            Some(previous) if previous != entry.value => Change::Replaced,
            Some(_) => {
                return Ok(Merged {
                    text: original.to_owned(),
                    change: Change::None,
                    entry,
                });
            }
        };
        if original.starts_with(BYTE_ORDER_MARK) {
            text.insert_str(0, BYTE_ORDER_MARK);
        }
        Ok(Merged {
            text,
            change,
            entry,
        })
    }

    /// Gives other ids to the prompts whose own stand for something else in this file.
    fn keep_prompts_apart(&mut self, document: &Value) {
        if document["servers"][&self.name] == self.value {
            return;
        }
        for prompt in &mut self.prompts {
            let before = prompt.reference();
            prompt.keep_apart(document, &self.name);
            replace_within(&mut self.value, &before, &prompt.reference());
        }
    }

    /// The sandbox rules to add to the file. All of its sandboxed servers share one set.
    fn missing_sandbox(&self, document: &Value) -> Result<Option<&Value>, ConfigError> {
        let Some(rules) = self
            .sandbox
            .as_ref()
            .filter(|own| **own != document["sandbox"])
        else {
            return Ok(None);
        };
        let has_others = document["servers"].as_object().is_some_and(|all| {
            (all.iter()).any(|(name, own)| *name != self.name && own["sandboxEnabled"] == true)
        });
        if has_others || !document["sandbox"].is_null() {
            return Err(ConfigError::Inexpressible(
                "its `sandbox` rules differ from those of the server that is being copied".into(),
            ));
        }
        Ok(Some(rules))
    }

    fn merge_json(&mut self, text: &str) -> Result<(Option<Value>, String), ConfigError> {
        let key = self.host.servers_key();
        let text = surrogates::replace(text, |digits| format!("{HALF_PAIR}{digits}"));
        let root = parse_json(&text)?;
        let document = root.to_serde_value().unwrap_or_default();
        self.keep_prompts_apart(&document);
        let top = root
            .object_value_or_create()
            .ok_or_else(|| misshapen("the file", "an object"))?;
        let servers = top
            .object_value_or_create(key)
            .ok_or_else(|| misshapen(key, "an object"))?;

        let existing = servers.get(&self.name);
        let previous = existing
            .as_ref()
            .map(|entry| entry.to_serde_value().unwrap_or_default());
        match existing {
            Some(entry) => entry.set_value(to_json_input(&self.value)),
            None => drop(servers.append(&self.name, to_json_input(&self.value))),
        }
        if let Some(rules) = self.missing_sandbox(&document)? {
            top.append("sandbox", to_json_input(rules));
        }
        for prompt in &self.prompts {
            let inputs = top
                .array_value_or_create("inputs")
                .ok_or_else(|| misshapen("inputs", "a list"))?;
            let mut declared = inputs
                .elements()
                .into_iter()
                .filter_map(|input| input.to_serde_value());
            if !declared.any(|input| input["id"] == *prompt.id) {
                inputs.append(to_json_input(&prompt.declaration));
            }
        }
        // Of a key that is written twice the editor changes the first, and clients read the last.
        if root.to_serde_value().unwrap_or_default()[key][&self.name] != self.value {
            let message = format!("`{key}`, or `{}` within it, is written twice", self.name);
            return Err(ConfigError::Invalid(message));
        }
        Ok((previous, root.to_string().replace(HALF_PAIR, r"\u")))
    }

    fn merge_toml(&self, text: &str) -> Result<(Option<Value>, String), ConfigError> {
        let key = self.host.servers_key();
        let old: Value = toml::from_str(text)
            .map_err(|error| toml_error(text, error.message(), error.span()))?;
        let mut document = text
            .parse::<DocumentMut>()
            .map_err(|error| toml_error(text, error.message(), error.span()))?;
        if !document.contains_key(key) {
            let mut parent = Table::new();
            parent.set_implicit(true);
            document.insert(key, Item::Table(parent));
        }
        let closing_comments = document.trailing().as_str().unwrap_or_default().to_owned();
        let is_inline = document[key].is_inline_table();
        let servers = document[key]
            .as_table_like_mut()
            .ok_or_else(|| misshapen(key, "a table"))?;

        let members = self.value.as_object().into_iter().flatten();
        let mut table: Table = members
            .map(|(name, value)| (name, to_toml(value)))
            .collect();
        match servers.get_mut(&self.name) {
            Some(Item::Table(existing)) => {
                existing.clear();
                existing.extend(table);
            }
            Some(existing) => *existing = toml_edit::value(table.into_inline_table()),
            None if is_inline => {
                drop(servers.insert(&self.name, toml_edit::value(table.into_inline_table())))
            }
            None => {
                table.set_position(Some(isize::MAX));
                // Closing comments belong to what is above them, so they stay above the new table.
                let comments = closing_comments.trim_end();
                let gap = if comments.is_empty() { "" } else { "\n" };
                let blank_line = if text.trim().is_empty() { "" } else { "\n" };
                table
                    .decor_mut()
                    .set_prefix(format!("{comments}{gap}{blank_line}"));
                servers.insert(&self.name, Item::Table(table));
                document.set_trailing("");
            }
        }
        let mut merged = document.to_string();
        // The editor writes every line end as a line feed.
        if text.contains("\r\n") {
            merged = merged.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        Ok((old[key].get(&self.name).cloned(), merged))
    }
}

fn replace_within(value: &mut Value, from: &str, to: &str) {
    match value {
        Value::String(text) => *text = text.replace(from, to),
        Value::Array(items) => (items.iter_mut()).for_each(|own| replace_within(own, from, to)),
        Value::Object(members) => {
            (members.values_mut()).for_each(|own| replace_within(own, from, to))
        }
        _ => {}
    }
}

fn misshapen(what: &str, expected: &str) -> ConfigError {
    ConfigError::Invalid(format!("{what} is not {expected}"))
}

fn to_json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_json_input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members
                .iter()
                .map(|(name, value)| (name.clone(), to_json_input(value)))
                .collect(),
        ),
    }
}

/// An entry for Codex holds no null, which TOML lacks.
fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(name, value)| (name, to_toml(value)))
            .collect(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
        scalar => scalar.as_str().unwrap_or_default().into(),
    }
}
