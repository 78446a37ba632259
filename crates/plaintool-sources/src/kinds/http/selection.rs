//! Which part of a reply a tool returns, and which of that part's fields.

use plaintool::{Error, Result};
use plaintool_http::StatusCode;
use serde_json::Value;

use super::document::{Document, bare, keys};
use super::reply::{Reply, excerpt, unexpected};
use crate::config::Table;

pub(super) struct Selection {
    pub pointer: String,
    fields: Option<Vec<String>>,
}

/// A name in `fields` that none of the objects has.
pub(super) struct Missing {
    pub message: String,
    /// Whether they have one that is spelt almost the same. If not, it may only be optional.
    pub is_misspelt: bool,
}

impl Selection {
    pub fn read(table: &Table<'_>) -> Self {
        let fields = table.texts("fields");
        Self {
            pointer: read_pointer(table, "select").unwrap_or_default(),
            fields: fields.map(|fields| fields.iter().map(|field| field.value.clone()).collect()),
        }
    }

    /// The chosen part of a reply, if it has one.
    pub fn part(&self, reply: &Reply) -> Result<Option<Value>> {
        if self.pointer.is_empty() || reply.status == StatusCode::NO_CONTENT {
            return reply.value().map(Some);
        }
        let part = reply.document().and_then(|whole| whole.at(&self.pointer));
        part.map(Document::value).transpose()
    }

    /// The items of the chosen part, which has to be a list.
    pub fn items<'a>(&self, reply: &'a Reply) -> Result<Vec<Document<'a>>> {
        // A 202 says that the list is not ready.
        if reply.is_empty() && reply.status != StatusCode::ACCEPTED {
            return Ok(Vec::new());
        }
        let items = reply
            .document()
            .and_then(|whole| match whole.at(&self.pointer) {
                Some(part) => part.items(),
                // JSON made from Protocol Buffers leaves an empty list out.
                None => whole.members()?.is_empty().then(Vec::new),
            });
        items.ok_or_else(|| self.mismatch("list", reply))
    }

    /// What a success says against itself beside the chosen part, as GraphQL's `errors` do.
    pub fn complaint(&self, reply: &Reply) -> Option<String> {
        let chosen = self.pointer.split('/').nth(1)?;
        let members = reply.document()?.members()?;
        let mut complaints = members.iter().filter(|(name, value)| {
            let text = value.text();
            let is_blank = || {
                matches!(
                    text.trim_matches(['[', ']', '{', '}', '"']).trim(),
                    "" | "null" | "false" | "0"
                )
            };
            *name != chosen
                && match &*bare(name) {
                    // What has an id is a record, such as a failed job.
                    "error" | "errors" => !is_blank() && !members.contains_key("id"),
                    "ok" | "success" => text == "false",
                    "incompleteresults" | "timedout" => text == "true",
                    _ => false,
                }
        });
        let (name, value) = complaints.next()?;
        let value = excerpt(&value.value().ok()?.to_string());
        Some(format!("The API's reply also says `{name}`: {value}."))
    }

    /// The error for a reply that lacks the chosen part. It names what the reply has instead, but
    /// quotes no value, since `select` may be there to hold some back.
    pub fn mismatch(&self, expected: &str, reply: &Reply) -> Error {
        let place = if self.pointer.is_empty() {
            "its root"
        } else {
            &self.pointer
        };
        let found = match reply.document().map(Document::members) {
            Some(Some(members)) => {
                let names: Vec<String> = members.into_keys().take(20).collect();
                format!(" It has the members [{}].", names.join(", "))
            }
            Some(None) => String::new(),
            None => format!(" It is a {} without JSON.", reply.status),
        };
        unexpected(format!(
            "The API's reply has no {expected} at {place}, where this tool expects one.{found}"
        ))
    }

    /// Keeps only the chosen fields of an object, or of each object in a list.
    pub fn narrow(&self, value: Value) -> Value {
        match (value, &self.fields) {
            (Value::Array(items), Some(_)) => {
                items.into_iter().map(|item| self.narrow(item)).collect()
            }
            (object @ Value::Object(_), Some(fields)) => {
                let picked = fields.iter().filter_map(|field| {
                    let name = field
                        .strip_prefix('/')
                        .map_or(field.clone(), |path| path.replace('/', "_"));
                    Some((name, pick(&object, field)?.clone()))
                });
                picked.collect()
            }
            (other, _) => other,
        }
    }

    /// The chosen fields that none of these values has.
    pub fn missing(&self, values: &[Value]) -> Vec<Missing> {
        let objects: Vec<&Value> = values.iter().filter(|value| value.is_object()).collect();
        let fields = self.fields.as_deref().unwrap_or_default();
        let is_present = |field: &str| objects.iter().any(|object| pick(object, field).is_some());
        let missing = fields.iter().filter(|field| !is_present(field));
        let missing = missing.filter_map(|field| {
            let gaps = Vec::from_iter(objects.iter().filter_map(|object| gap(object, field)));
            let pointer = format!("/{}", field.trim_start_matches('/').replace('.', "/"));
            let hint = if is_present(&pointer) {
                Some(format!("It has `{pointer}`"))
            } else {
                gaps.iter().find_map(|(key, holder)| match holder {
                    Value::Object(members) => (members.keys())
                        .find(|other| !fields.contains(other) && is_slip_for(key, other))
                        .map(|meant| format!("It has `{meant}`")),
                    Value::Array(_) => Some(format!("It has a list where `{key}` is looked for")),
                    _ => None,
                })
            };
            let advice =
                (hint.as_ref()).map(|hint| format!(" {hint}: correct the tool's `fields`."));
            (!gaps.is_empty()).then(|| Missing {
                message: format!(
                    "The API's reply has no field `{field}`.{}",
                    advice.unwrap_or_default()
                ),
                is_misspelt: hint.is_some(),
            })
        });
        missing.collect()
    }
}

fn pick<'a>(object: &'a Value, field: &str) -> Option<&'a Value> {
    if field.starts_with('/') {
        object.pointer(field)
    } else {
        object.get(field)
    }
}

/// The key at which the way to a field breaks off, and the value that lacks it. A null or a short list on the way is no gap, but data.
fn gap<'a>(mut value: &'a Value, field: &str) -> Option<(String, &'a Value)> {
    for key in keys(field) {
        value = match (value, key.parse::<usize>()) {
            (Value::Null, _) => return None,
            (Value::Array(items), Ok(index)) => items.get(index)?,
            (Value::Object(members), _) if members.contains_key(&key) => &members[&key],
            _ => return Some((key, value)),
        };
    }
    None
}

/// `line2` is no slip for `line1`, `closed_at` for `closed_by`, nor `customer` for `customer_id`.
fn is_slip_for(written: &str, actual: &str) -> bool {
    let written = bare(written);
    let actual = bare(actual);
    let has_same_ends = written.chars().take(2).eq(actual.chars().take(2))
        && written.chars().last() == actual.chars().last();
    let allowed = match actual.len() {
        _ if written.ends_with(|c: char| c.is_ascii_digit()) => 0,
        ..4 => 0,
        8.. if has_same_ends => 2,
        _ => 1,
    };
    strsim::osa_distance(&written, &actual) <= allowed
}

pub(super) fn read_pointer(table: &Table<'_>, key: &'static str) -> Option<String> {
    let pointer = table.string(key)?;
    if !pointer.is_empty() && !pointer.starts_with('/') {
        let help = format!(
            "start it with a slash: \"/{}\"",
            pointer.trim_start_matches(['$', '.']).replace('.', "/")
        );
        table.fault(key, format!("`{key}` is a JSON pointer"), help);
    }
    Some(pointer)
}
