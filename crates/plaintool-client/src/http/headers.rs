//! The user's headers, and those that repeat parts of a modern request for proxies to read.

use base64::prelude::{BASE64_STANDARD, Engine};
use plaintool_http::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use crate::Error;
use crate::handshake::VERSION_KEY;

pub(super) const SESSION: &str = "mcp-session-id";
pub(super) const VERSION: &str = "mcp-protocol-version";

pub(super) fn from_pairs(pairs: &[(String, String)]) -> Result<HeaderMap, Error> {
    let mut headers = HeaderMap::new();
    for (name, value) in pairs {
        let name = HeaderName::try_from(name).map_err(|_| {
            Error::Connection("a header's name has characters that HTTP forbids".into())
        })?;
        let mut value = HeaderValue::try_from(value).map_err(|_| {
            Error::Connection(format!(
                "the header `{name}` has a line break or control character"
            ))
        })?;
        value.set_sensitive(true);
        headers.append(name, value);
    }
    Ok(headers)
}

/// The headers that must agree with the body of a modern request; none for a legacy one.
pub(super) fn mirroring(message: &Value, input_schema: &Value) -> HeaderMap {
    let mut headers = HeaderMap::new();
    let params = &message["params"];
    let version = &params["_meta"][VERSION_KEY];
    if !version.is_null() {
        insert(&mut headers, VERSION, version);
        insert(&mut headers, "mcp-method", &message["method"]);
        insert(&mut headers, "mcp-name", &params["name"]);
        insert_parameters(&mut headers, input_schema, &params["arguments"]);
    }
    headers
}

fn insert_parameters(headers: &mut HeaderMap, schema: &Value, arguments: &Value) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if let Some(header) = property["x-mcp-header"].as_str() {
            insert(headers, &format!("mcp-param-{header}"), &arguments[name]);
        }
        insert_parameters(headers, property, &arguments[name]);
    }
}

fn insert(headers: &mut HeaderMap, name: &str, value: &Value) {
    let text = match value {
        Value::String(text) => encode(text),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::Null | Value::Array(_) | Value::Object(_) => return,
    };
    if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(text)) {
        headers.insert(name, value);
    }
}

/// Wraps text that a header cannot carry as it is.
fn encode(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !text.starts_with("=?base64?");
    if is_plain {
        text.to_owned()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_modern_call_repeats_its_name_and_marked_parameters() {
        let schema = json!({"properties": {
            "region": {"x-mcp-header": "Region"},
            "absent": {"x-mcp-header": "Absent"},
            "page": {"properties": {"size": {"x-mcp-header": "Size"}}},
        }});
        let call = json!({"method": "tools/call", "params": {
            "name": "find",
            "arguments": {"region": "é\r\n", "page": {"size": 5}},
            "_meta": {VERSION_KEY: "2026-07-28"},
        }});
        let headers = mirroring(&call, &schema);
        assert_eq!(headers["mcp-name"], "find");
        assert_eq!(headers["mcp-param-region"], "=?base64?w6kNCg==?=");
        assert_eq!(headers["mcp-param-size"], "5");
        assert_eq!(headers.len(), 5);
    }
}
