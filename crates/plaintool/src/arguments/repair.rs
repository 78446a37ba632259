//! The repairs that lose nothing, for values that could not have been meant as they were sent.

use serde_json::Value;

use super::node::Kinds;

/// Up to here a float holds every whole number exactly.
const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;

/// A float keeps no more digits than this.
const EXACT_DIGITS: usize = 17;

/// A float keeps any number that has no more digits than this.
const SAFE_DIGITS: usize = f64::DIGITS as usize;

/// Whether it is a float with so many digits that the number which was sent may have been another.
pub(super) fn may_be_rounded(value: &Value) -> bool {
    let number = value.as_f64().filter(|_| value.is_f64());
    number.is_some_and(|number| {
        let text = format!("{number:e}");
        let mantissa = text.bytes().take_while(|byte| *byte != b'e');
        mantissa.filter(u8::is_ascii_digit).count() > SAFE_DIGITS || number.abs() >= EXACT_INTEGERS
    })
}

/// `5.0` as `5`. JSON Schema counts both as integers, and Rust does not.
pub(super) fn as_integer(value: &Value) -> Option<Value> {
    let number = value
        .as_f64()
        .filter(|number| number.fract() == 0.0 && number.abs() < EXACT_INTEGERS)?;
    Some((number as i64).into())
}

/// The value that was sent inside a string, if it is of a kind that is wanted.
pub(super) fn unquoted(value: &Value, wanted: Kinds) -> Option<Value> {
    let text = value.as_str()?;
    let inner: Value =
        serde_json::from_slice(&plaintool_schema::surrogates::mend_bytes(text.as_bytes())).ok()?;
    let digits = text
        .split(['e', 'E'])
        .next()?
        .trim_matches(['-', '0', '.', ' ']);
    let rounded = inner.is_f64()
        && (digits.bytes().filter(u8::is_ascii_digit).count() > EXACT_DIGITS
            || (inner == 0.0 && !digits.is_empty()));
    match inner {
        _ if rounded => None,
        Value::Null => None,
        inner if wanted.admit(&inner) => Some(inner),
        inner => as_integer(&inner).filter(|whole| wanted.admit(whole)),
    }
}

/// Whether a host put this argument into the schema for its own use. Gemini CLI (0.72.0) adds one
/// to every tool, to order its calls, and then sends it on with the others.
pub(super) fn is_for_the_host(argument: &str) -> bool {
    argument == "wait_for_previous"
}
