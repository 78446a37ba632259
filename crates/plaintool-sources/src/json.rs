//! Writes values as JSON that every client reads back unchanged.
//!
//! JavaScript reads each number into a double, so a number that a double would round is written
//! as a string of its digits.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

/// The largest integer that a double tells apart from its neighbours.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// Deeper documents would pass the nesting limit of common parsers, once inside a reply.
const MAX_DEPTH: usize = 100;

/// Appends any serialisable value.
pub(crate) fn write(out: &mut Vec<u8>, value: impl Serialize) {
    serde_json::to_writer(out, &value).expect("strings and numbers always serialise");
}

pub(crate) fn write_integer(out: &mut Vec<u8>, value: i64) {
    if value.unsigned_abs() <= MAX_SAFE_INTEGER {
        write(out, value);
    } else {
        write(out, value.to_string());
    }
}

/// JSON has no infinities, so they are spelt as PostgreSQL spells them.
pub(crate) fn write_real(out: &mut Vec<u8>, value: f64) {
    if value.is_finite() {
        write(out, value);
    } else if value.is_nan() {
        write(out, "NaN");
    } else {
        write(out, if value > 0.0 { "Infinity" } else { "-Infinity" });
    }
}

/// Appends `{"base64": "…"}`.
pub(crate) fn write_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend_from_slice(b"{\"base64\":\"");
    out.extend_from_slice(STANDARD.encode(bytes).as_bytes());
    out.extend_from_slice(b"\"}");
}

/// Appends a valid JSON document on one line, quoting the numbers that a double would round. One
/// that clients could not parse is appended as a string of its text.
pub(crate) fn write_document(out: &mut Vec<u8>, document: &str) {
    let start = out.len();
    if compact(out, document).is_none() {
        out.truncate(start);
        write(out, document);
    }
}

fn compact(out: &mut Vec<u8>, document: &str) -> Option<()> {
    let bytes = document.as_bytes();
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => continue,
            b'"' => {
                while *bytes.get(at)? != b'"' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at += 1;
                // The grammar allows half of a surrogate pair, which is no character.
                let string = &document[start..at];
                if string.contains("\\u") {
                    serde_json::from_str::<String>(string).ok()?;
                }
            }
            b'-' | b'0'..=b'9' => {
                let in_number = |byte: &&u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
                at += bytes[at..].iter().take_while(in_number).count();
                if !survives_a_double(&document[start..at]) {
                    write(out, &document[start..at]);
                    continue;
                }
            }
            b'[' | b'{' if depth == MAX_DEPTH => return None,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        out.extend_from_slice(&bytes[start..at]);
    }
    Some(())
}

fn survives_a_double(number: &str) -> bool {
    if !number.contains(['.', 'e', 'E']) {
        let magnitude = number.trim_start_matches('-').parse::<u64>();
        return magnitude.is_ok_and(|magnitude| magnitude <= MAX_SAFE_INTEGER);
    }
    number.parse::<f64>().is_ok_and(|double| {
        double.is_finite() && significant(&format!("{double:e}")) == significant(number)
    })
}

/// A number's digits without sign, point, exponent or the zeros at either end.
fn significant(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    mantissa.replace(['-', '.'], "").trim_matches('0').into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    fn document(text: &str) -> String {
        let mut out = Vec::new();
        write_document(&mut out, text);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn only_numbers_that_a_double_would_round_are_quoted() {
        assert_eq!(
            document(
                "[9007199254740991, -9007199254740992, 1.50, 0.0, 1e400, 0.12345678901234567891]"
            ),
            r#"[9007199254740991,"-9007199254740992",1.50,0.0,"1e400","0.12345678901234567891"]"#
        );
    }

    #[test]
    fn a_document_that_clients_cannot_parse_becomes_a_string() {
        let deep = "[".repeat(200) + &"]".repeat(200);
        assert_eq!(document(&deep), format!("\"{deep}\""));
        assert_eq!(document(r#""\ud800""#), r#""\"\\ud800\"""#);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn ordinary_documents_keep_their_value(text: String, integer: i32, real: f64) {
            let value = json!({ &text: [integer, real, true, null, { "text": text }] });
            let compacted = document(&serde_json::to_string_pretty(&value).unwrap());
            prop_assert!(!compacted.contains('\n'));
            prop_assert_eq!(serde_json::from_str::<Value>(&compacted).unwrap(), value);
        }
    }
}
