//! A request's body: JSON, a form, or text, as its `Content-Type` says.

use plaintool_http::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use serde_json::{Map, Value};
use url::form_urlencoded::Serializer;

use super::document::keys;
use crate::placeholders::plain_text;

const FORM: &str = "application/x-www-form-urlencoded";

#[derive(Clone)]
pub(super) struct Body(pub Value);

impl Default for Body {
    fn default() -> Self {
        Self(Map::new().into())
    }
}

impl Body {
    /// Sets a field. A name that starts with `/` is a JSON pointer, for nesting, and the empty
    /// name is the whole body.
    pub fn set(&mut self, name: &str, value: Value) {
        let mut place = &mut self.0;
        for key in keys(name) {
            if !place.is_object() {
                *place = Map::new().into();
            }
            place = &mut place[key];
        }
        *place = value;
    }

    /// The bytes to send. They are JSON unless `headers` names another type.
    pub fn encode(&self, headers: &mut HeaderMap) -> String {
        headers
            .entry(CONTENT_TYPE)
            .or_insert(HeaderValue::from_static("application/json"));
        let media_type = media_type(headers);
        match &self.0 {
            Value::Object(fields) if media_type == FORM => {
                let mut form = Serializer::new(String::new());
                for (name, value) in fields {
                    add_to_form(&mut form, name, value);
                }
                form.finish()
            }
            Value::String(text)
                if !media_type.ends_with("/json") && !media_type.ends_with("+json") =>
            {
                text.clone()
            }
            value => value.to_string(),
        }
    }
}

/// The `Content-Type` in lower case and without its parameters, or `""`.
pub(super) fn media_type(headers: &HeaderMap) -> String {
    let value = headers
        .get(CONTENT_TYPE)
        .and_then(|value| value.to_str().ok());
    let essence = value.and_then(|value| value.split(';').next());
    essence.unwrap_or_default().trim().to_ascii_lowercase()
}

pub(super) fn is_form(headers: &HeaderMap) -> bool {
    media_type(headers) == FORM
}

/// Nests with brackets, as in `items[0][price]`, and repeats the name for a list of plain values.
fn add_to_form(form: &mut Serializer<'_, String>, name: &str, value: &Value) {
    match value {
        Value::Object(fields) => {
            for (key, inner) in fields {
                add_to_form(form, &format!("{name}[{key}]"), inner);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                if item.is_object() || item.is_array() {
                    add_to_form(form, &format!("{name}[{index}]"), item);
                } else {
                    add_to_form(form, name, item);
                }
            }
        }
        Value::Null => {
            form.append_pair(name, "");
        }
        plain => {
            form.append_pair(name, &plain_text(plain));
        }
    }
}
