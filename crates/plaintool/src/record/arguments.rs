//! A call's arguments, as the audit file shows them.

use std::{borrow::Cow, sync::LazyLock};

use plaintool_secrets::{is_secret_column, is_secret_name};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::scrubber::REDACTED;

/// Arguments as they were sent. They serialise without credentials.
#[derive(Clone, Copy)]
pub(crate) enum Arguments<'a> {
    /// With the name of the one that carries a confirmation token.
    Object(&'a Map<String, Value>, Option<&'a str>),
    Any(&'a Value),
}

impl Serialize for Arguments<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        static HIDDEN: LazyLock<Value> = LazyLock::new(|| REDACTED.into());
        match *self {
            Self::Object(fields, token) => {
                serializer.collect_map(fields.iter().map(|(name, value)| {
                    let is_hidden = token == Some(name) || is_secret(name, value);
                    (name, Self::Any(if is_hidden { &HIDDEN } else { value }))
                }))
            }
            Self::Any(Value::Object(fields)) => Self::Object(fields, None).serialize(serializer),
            Self::Any(Value::Array(items)) => serializer.collect_seq(items.iter().map(Self::Any)),
            Self::Any(Value::String(text)) => serializer.serialize_str(&shown(text)),
            Self::Any(value) => value.serialize(serializer),
        }
    }
}

fn is_secret(name: &str, value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(_) => false,
        // A single `key` is mostly a record's, which the reader of an audit needs.
        Value::String(_) | Value::Number(_) => is_secret_column("", name),
        Value::Array(_) | Value::Object(_) => is_secret_name(name) || is_secret_column("", name),
    }
}

fn shown(text: &str) -> Cow<'_, str> {
    // Models send objects and lists as JSON text, and the server takes them so.
    if text.trim_start().starts_with(['{', '['])
        && let Ok(value) = serde_json::from_str::<Value>(text)
        && let Ok(hidden) = serde_json::to_value(Arguments::Any(&value))
        && hidden != value
    {
        return hidden.to_string().into();
    }
    without_passwords(text)
}

/// The text without the password of any URL in it.
fn without_passwords(text: &str) -> Cow<'_, str> {
    if !text.contains('@') {
        return text.into();
    }
    let hide = |(index, address): (usize, &str)| {
        let authority = address
            .split(['/', '?', '#', ' ', '\n'])
            .next()
            .unwrap_or_default();
        match (authority.find(':'), authority.rfind('@')) {
            (Some(colon), Some(at)) if index > 0 && colon < at => {
                format!("{}{REDACTED}{}", &address[..=colon], &address[at..])
            }
            _ => address.to_owned(),
        }
    };
    Vec::from_iter(text.split("://").enumerate().map(hide))
        .join("://")
        .into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn audited(arguments: &Value) -> Value {
        serde_json::to_value(Arguments::Any(arguments)).unwrap()
    }

    #[test]
    fn a_credential_is_hidden_in_any_form() {
        for arguments in [
            json!({"pin": 4711}),
            json!({"api_key": 4711}),
            json!({"card_number": "4711"}),
            json!({"passwords": ["4711"]}),
            json!({"credentials": {"value": "4711"}}),
            json!({"login": r#"{"password": "4711"}"#}),
            json!({"note": "Use postgres://ann:4711@db/shop or redis://:4711@cache."}),
        ] {
            let line = audited(&arguments).to_string();
            assert!(line.contains(REDACTED) && !line.contains("4711"), "{line}");
        }
    }

    #[test]
    fn ordinary_arguments_stay_as_they_were_sent() {
        let arguments = json!({
            "key": "SHOP-12",
            "max_tokens": 5,
            "reset_password": true,
            "filter": "{ \"size\": 2 }",
            "note": "to:ann@shop.example, see https://shop.example:8443/@ann",
        });
        assert_eq!(audited(&arguments), arguments);
    }
}
