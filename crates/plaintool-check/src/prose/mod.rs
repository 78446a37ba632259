//! Reads claims out of descriptions: defaults, ranges, lists of values, names.
//!
//! Punctuation, numbers and identifiers are read the same way in every language. Where a claim
//! hangs on a word, such as "default", the patterns hold it in the languages that servers are
//! commonly written in.

pub mod choices;
pub mod defaults;
pub mod names;
pub mod ranges;
pub mod verbs;

use std::ops::Range;

use plaintool_schema::ValueExt;
use regex_automata::meta::Regex;
use serde_json::Value;

/// A regular expression that is compiled when it is first used.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex_automata::meta::Regex> =
            std::sync::LazyLock::new(|| $crate::prose::compile($source));
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// Compiles a pattern with `\b`, `\w`, `\d` and `\s` limited to ASCII.
///
/// The Unicode forms take milliseconds to compile, and would count a Chinese character next to an
/// identifier as part of it.
pub fn compile(source: &str) -> Regex {
    let source = source
        .replace(r"\b", r"(?-u:\b)")
        .replace(r"\w", "[0-9A-Za-z_]")
        .replace(r"\d", "[0-9]")
        .replace(r"\s", r"[\x20\t\r\n]");
    // These accelerators repay their building on long texts. On descriptions they never do.
    let plain = Regex::config()
        .auto_prefilter(false)
        .onepass(false)
        .dfa(false);
    let built = Regex::builder().configure(plain).build(&source);
    built.expect("the pattern is valid")
}

/// The sentence around some bytes of a text, looking no further than a long sentence reaches.
pub fn sentence(text: &str, bytes: Range<usize>) -> Range<usize> {
    const REACH: usize = 300;
    let from = text.floor_char_boundary(bytes.start.saturating_sub(REACH));
    let to = text.floor_char_boundary(bytes.end + REACH);
    let start = stops(text, from..bytes.start).next_back().unwrap_or(from);
    let end = stops(text, bytes.end..to).next().unwrap_or(to);
    start..end
}

/// The position after each end of a sentence within some bytes of a text.
fn stops(text: &str, within: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
    let start = within.start;
    text[within]
        .char_indices()
        .filter_map(move |(at, character)| {
            let (before, after) = text.split_at(start + at + character.len_utf8());
            let is_stop = match character {
                '。' => true,
                '\n' => after
                    .trim_start_matches([' ', '\t'])
                    .starts_with(['\n', '\r', '-', '*']),
                '.' | '!' | '?' => {
                    let is_abbreviation = ["e.g.", "E.g.", "eg.", "i.e.", "z.B.", " ex.", " ej."]
                        .iter()
                        .any(|short| before.ends_with(short));
                    after.starts_with(char::is_whitespace) && !is_abbreviation
                }
                _ => false,
            };
            is_stop.then_some(before.len())
        })
}

/// The first sentence of a text, or its first line if that is shorter.
pub fn opening(text: &str) -> Range<usize> {
    let start = text.len() - text.trim_start().len();
    let sentence = &text[start..sentence(text, start..start).end];
    start..start + sentence.lines().next().unwrap_or_default().trim_end().len()
}

/// A value for a message. A long one is not shown, since part of it might be part of a secret.
pub fn show(value: &Value) -> String {
    if value.compact_len() <= 60 {
        value.to_string()
    } else {
        "a long value".to_owned()
    }
}
