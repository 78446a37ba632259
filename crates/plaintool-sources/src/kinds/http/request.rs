//! One request to an API. Every value is encoded for the place that it goes.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};

use crate::config::{Fault, Table};
use crate::placeholders::plain_text;

/// Everything but RFC 3986's unreserved characters.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(super) fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// The headers and query values that a source or a tool always sends.
#[derive(Clone, Default)]
pub(super) struct Fixed {
    pub headers: HeaderMap,
    /// Names and values, both encoded.
    pub query: Vec<(String, String)>,
}

impl Fixed {
    pub fn read(table: &Table<'_>) -> Self {
        let mut fixed = Self::default();
        for entry in table.entries_of("query") {
            fixed.add_query(&entry.key, &entry.node.to_json(), Style::Repeat);
        }
        for entry in table.entries_of("headers") {
            if fixed
                .add_header(&entry.key, &entry.node.to_json())
                .is_none()
            {
                let message = format!("the header `{}` cannot be sent", entry.key);
                let help = "a name has no spaces, and a value has no line breaks";
                table
                    .reader
                    .report(Fault::new("value", &entry.key_span, message).help(help));
            }
        }
        fixed
    }

    pub fn add_query(&mut self, name: &str, value: &Value, style: Style) {
        let texts = items(value).iter().map(|item| encode(&plain_text(item)));
        match style {
            _ if items(value).is_empty() => {}
            Style::Repeat => self.query.extend(texts.map(|text| (encode(name), text))),
            Style::Comma => self
                .query
                .push((encode(name), texts.collect::<Vec<_>>().join(","))),
        }
    }

    pub fn add_header(&mut self, name: &str, value: &Value) -> Option<()> {
        let text = items(value)
            .iter()
            .map(plain_text)
            .collect::<Vec<_>>()
            .join(",");
        let mut value = HeaderValue::from_str(text.trim()).ok()?;
        value.set_sensitive(true);
        self.headers.insert(HeaderName::try_from(name).ok()?, value);
        Some(())
    }
}

/// A list's items, or a single value as a list of one.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

/// How a list is written in a query.
#[derive(Clone, Copy)]
pub(super) enum Style {
    Repeat,
    Comma,
}

/// One request, before the source's base URL is put in front.
#[derive(Clone)]
pub(super) struct Request {
    pub method: Method,
    pub path: String,
    pub values: Fixed,
    pub body: Option<Map<String, Value>>,
}

impl Request {
    /// Sets a field of the body. A name that starts with `/` is a JSON pointer, for nesting.
    pub fn set_in_body(&mut self, name: &str, value: Value) {
        let mut object = self.body.get_or_insert_default();
        let mut keys = match name.strip_prefix('/') {
            Some(pointer) => pointer
                .split('/')
                .map(|key| key.replace("~1", "/").replace("~0", "~"))
                .collect(),
            None => vec![name.to_owned()],
        };
        let last = keys.pop().unwrap_or_default();
        for key in keys {
            let inner = object.entry(key).or_insert(Value::Null);
            if !inner.is_object() {
                *inner = Map::new().into();
            }
            object = inner.as_object_mut().expect("just made an object");
        }
        object.insert(last, value);
    }
}
