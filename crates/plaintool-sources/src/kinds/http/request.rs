//! One request to an API. Every value is encoded for the place that it goes.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use plaintool_http::header::{HeaderMap, HeaderName, HeaderValue};
use plaintool_http::{Method, Url};
use serde_json::Value;

use super::body::Body;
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
        let mut value = HeaderValue::from_str(with_commas(value).trim()).ok()?;
        value.set_sensitive(true);
        self.headers.insert(HeaderName::try_from(name).ok()?, value);
        Some(())
    }
}

pub(super) fn with_commas(value: &Value) -> String {
    items(value)
        .iter()
        .map(plain_text)
        .collect::<Vec<_>>()
        .join(",")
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

/// One request.
#[derive(Clone)]
pub(super) struct Request {
    pub method: Method,
    /// The query in `values` is added to it.
    pub url: Url,
    pub values: Fixed,
    pub body: Option<Body>,
    pub is_write: bool,
    pub is_idempotent: bool,
}

impl Request {
    /// The whole URL.
    pub fn address(&self) -> Url {
        let mut url = self.url.clone();
        let mut pairs: Vec<String> = url.query().map(str::to_owned).into_iter().collect();
        pairs.extend(
            self.values
                .query
                .iter()
                .map(|(name, value)| format!("{name}={value}")),
        );
        url.set_query((!pairs.is_empty()).then(|| pairs.join("&")).as_deref());
        url
    }

    /// Aims the request at another path and query of its origin. Of its own query, only `kept`
    /// is still sent, in place of any values of those names.
    pub fn aim_at(&mut self, target: &str, kept: &[(String, String)]) {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let is_kept = |pair: &str| {
            let name = url::form_urlencoded::parse(pair.as_bytes()).next();
            name.is_some_and(|(name, _)| kept.iter().any(|(kept, _)| *kept == encode(&name)))
        };
        let query = query
            .split('&')
            .filter(|pair| !is_kept(pair))
            .collect::<Vec<_>>()
            .join("&");
        self.url.set_path(path);
        self.url.set_query((!query.is_empty()).then_some(&query));
        self.values.query = kept.to_vec();
    }

    pub fn set_in_body(&mut self, name: &str, value: Value) {
        self.body.get_or_insert_default().set(name, value);
    }
}
