//! Makes a value, or an error, of an API's reply.

use std::time::Duration;

use plaintool::{Error, ErrorType, Result};
use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde_json::Value;

use super::document::Document;
use crate::config::Table;
use crate::json;

/// How much of a failed reply the model is shown.
const MAX_REASON_CHARACTERS: usize = 300;

pub(super) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    fn text(&self) -> Option<&str> {
        Some(
            str::from_utf8(&self.body)
                .ok()?
                .trim_start_matches('\u{feff}'),
        )
    }

    /// The body, if it is JSON. No body is null.
    pub fn document(&self) -> Option<Document<'_>> {
        Document::parse(
            self.text()
                .map(|text| if text.is_empty() { "null" } else { text })?,
        )
    }

    /// JSON as it is, other text as a string, bytes as base64, and nothing as null.
    pub fn value(&self) -> Result<Value> {
        if let Some(document) = self.document() {
            return document.value();
        }
        if let Some(text) = self.text() {
            return Ok(text.into());
        }
        let mut encoded = Vec::new();
        json::write_bytes(&mut encoded, &self.body);
        Ok(serde_json::from_slice(&encoded)?)
    }

    /// `wait` is how long the API asked to be left alone.
    pub fn into_error(self, wait: Option<Duration>) -> Error {
        let (error_type, advice) = match self.status.as_u16() {
            401 => (
                ErrorType::Forbidden,
                " The server's credentials were not accepted; tell the user.",
            ),
            402 | 403 | 407 | 451 => (ErrorType::Forbidden, ""),
            404 | 410 => (ErrorType::NotFound, ""),
            405 | 501 => (ErrorType::NotSupported, ""),
            408 | 504 => (ErrorType::Timeout, ""),
            409 | 412 | 423 | 424 | 428 => (ErrorType::Precondition, ""),
            413 | 414 | 431 => (ErrorType::TooLarge, ""),
            429 | 500.. => (ErrorType::Unavailable, ""),
            400.. => (ErrorType::InvalidInput, ""),
            _ => (
                ErrorType::Unavailable,
                " The redirect was not followed: check whether the change was made.",
            ),
        };
        let wait = wait.map(|wait| format!(" Try again in {} seconds.", wait.as_secs_f64().ceil()));
        let message = format!(
            "The API answered {}{}.{advice}{}",
            self.status,
            self.reason(),
            wait.unwrap_or_default()
        );
        Error::new(error_type, message).code(format!("HTTP_{}", self.status.as_u16()))
    }

    fn reason(&self) -> String {
        let content_type = self
            .headers
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        if content_type.is_some_and(|value| value.contains("html")) {
            return String::new();
        }
        // Parsing undoes the escapes, such as `\/`, behind which a secret would go unnoticed.
        let text = match self.value() {
            Ok(Value::String(text)) => text,
            Ok(Value::Null) | Err(_) => return String::new(),
            Ok(_) if self.text().is_none() => return String::new(),
            Ok(value) => value.to_string(),
        };
        // Scrubbed before it is cut, since half of a secret would not be recognised.
        let scrubbed = plaintool::scrub(&text);
        let mut characters = scrubbed
            .trim()
            .chars()
            .map(|c| if c.is_control() { ' ' } else { c });
        let start: String = characters.by_ref().take(MAX_REASON_CHARACTERS).collect();
        format!(": {start}{}", characters.next().map_or("", |_| "…"))
    }
}

/// Which part of a reply a tool returns.
pub(super) struct Selection {
    pointer: String,
    fields: Option<Vec<String>>,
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
        if self.pointer.is_empty() {
            return reply.value().map(Some);
        }
        let part = reply.document().and_then(|whole| whole.at(&self.pointer));
        part.map(Document::value).transpose()
    }

    /// The items of the chosen part, which has to be a list.
    pub fn items<'a>(&self, reply: Document<'a>) -> Option<Vec<Document<'a>>> {
        reply.at(&self.pointer)?.items()
    }

    /// The error for a reply that lacks the chosen part.
    pub fn mismatch(&self, expected: &str) -> Error {
        let place = if self.pointer.is_empty() {
            "its root"
        } else {
            &self.pointer
        };
        Error::unavailable(format!(
            "The API's reply has no {expected} at {place}, where this tool expects one."
        ))
        .code("UNEXPECTED_REPLY")
    }

    /// Keeps only the chosen fields of an object, or of each object in a list.
    pub fn narrow(&self, value: &Value) -> Value {
        match (value, &self.fields) {
            (Value::Array(items), Some(_)) => items.iter().map(|item| self.narrow(item)).collect(),
            (object @ Value::Object(_), Some(fields)) => {
                let pick = |field: &String| match field.strip_prefix('/') {
                    Some(path) => Some((path.replace('/', "_"), object.pointer(field)?.clone())),
                    None => Some((field.clone(), object.get(field)?.clone())),
                };
                fields.iter().filter_map(pick).collect()
            }
            (other, _) => other.clone(),
        }
    }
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
