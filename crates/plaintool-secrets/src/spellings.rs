//! The ways in which a value may be written by the time that it comes back.

use base64::prelude::*;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

/// The value itself, percent-encoded, in Base64, and escaped for JSON.
pub(crate) fn spellings(value: &str) -> Vec<String> {
    // Encoders disagree on what they leave alone: RFC 3986, forms, JavaScript and Python's `quote`.
    const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    const FORM: &AsciiSet = &UNRESERVED.add(b'~').remove(b'*');
    const COMPONENT: &AsciiSet = &UNRESERVED
        .remove(b'!')
        .remove(b'*')
        .remove(b'\'')
        .remove(b'(')
        .remove(b')');
    const PATH: &AsciiSet = &UNRESERVED.remove(b'/');

    let mut forms = vec![
        value.to_owned(),
        value.replace('/', "\\/"),
        BASE64_STANDARD_NO_PAD.encode(value),
        BASE64_URL_SAFE_NO_PAD.encode(value),
    ];
    // Inside a longer text, such as `user:password`, it may start anywhere in a group of three bytes.
    for skipped in (0..3).filter(|_| value.len() >= 8) {
        let groups = &value.as_bytes()[skipped..];
        let groups = &groups[..groups.len() / 3 * 3];
        forms.extend([
            BASE64_STANDARD.encode(groups),
            BASE64_URL_SAFE.encode(groups),
        ]);
    }
    for set in [NON_ALPHANUMERIC, UNRESERVED, FORM, COMPONENT, PATH] {
        let encoded = utf8_percent_encode(value, set).to_string();
        let lower_hex = |piece: &str| {
            if piece.starts_with('%') {
                piece.to_lowercase()
            } else {
                piece.to_owned()
            }
        };
        forms.extend([
            encoded.replace("%20", "+"),
            utf8_percent_encode(value, set).map(lower_hex).collect(),
            encoded,
        ]);
    }
    // A result may hold JSON inside a string, so escape twice.
    for _ in 0..2 {
        let quoted: Vec<String> = forms
            .iter()
            .map(|form| Value::from(form.as_str()).to_string())
            .collect();
        forms.extend(
            quoted
                .iter()
                .map(|quoted| quoted[1..quoted.len() - 1].to_owned()),
        );
    }
    forms
}
