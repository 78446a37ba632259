//! Half a surrogate pair, such as `"\ud83d"`, which JavaScript writes when it cuts an emoji in two.
//!
//! JSON allows it and a Rust string cannot hold it. Neither `serde_json` nor `jsonc-parser` has a
//! way to read it as text, so the escape is replaced before they see it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// An escaped backslash, a whole pair, or half a pair with its digits in the one group.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\\\\|\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|\\u((?i:d[89a-f][0-9a-f]{2}))")
        .expect("a valid pattern")
});

/// JSON text with U+FFFD for each half of a pair. Every byte keeps its offset.
pub fn mend(json: &str) -> Cow<'_, str> {
    replace(json, |_| r"\ufffd".to_owned())
}

/// JSON text in which each half of a pair is what `with` makes of its four digits.
pub fn replace(json: &str, with: impl Fn(&str) -> String) -> Cow<'_, str> {
    if !json.contains(r"\ud") && !json.contains(r"\uD") {
        return json.into();
    }
    ESCAPE.replace_all(json, |found: &Captures| match found.get(1) {
        Some(digits) => with(digits.as_str()),
        None => found[0].to_owned(),
    })
}
