//! The default that a text states.

use std::ops::Range;

use serde_json::Value;

use super::pattern;

/// A value that a text calls the default.
pub struct Stated<'a> {
    pub value: &'a str,
    pub quoted: bool,
    /// The whole statement.
    pub bytes: Range<usize>,
    /// What follows the value.
    pub rest: &'a str,
}

/// Each statement of a default: "defaults to 5", "(default: `asc`)", "默认为10", "'asc' (default)".
pub fn stated(text: &str) -> impl Iterator<Item = Stated<'_>> {
    let cue = pattern!(
        r"(?i)\bdefault(?:s to|ing to| value is| value| is|s)?|默认值?[为是]?|預設值?[為是]?|デフォルト値?は?|기본값은?|por defecto(?: es)?|predeterminado|par défaut|padrão|\bstandard(?:wert|mäßig)(?: ist)?|\bstandard:|по умолчанию"
    );
    cue.find_iter(text).filter_map(|cue| {
        let before = &text[..cue.start()];
        if let (Some(before), true) = (
            before.strip_suffix(" ("),
            text[cue.end()..].starts_with(')'),
        ) {
            return marked(before, cue.end() + 1);
        }
        match before.strip_suffix("by ").or(before.strip_suffix("By ")) {
            // "10 by default", but not "10 are returned by default".
            Some(before) => marked(before.strip_suffix(' ')?, cue.end()).filter(|stated| {
                stated.quoted || stated.number().is_some() || stated.value.parse::<bool>().is_ok()
            }),
            None => following(text, cue.range()),
        }
    })
}

/// The value that ends `before`, which "(default)" or "by default" follows.
fn marked(before: &str, end: usize) -> Option<Stated<'_>> {
    let word = before.rsplit([' ', '\n']).next()?;
    let value = word.trim_matches(super::names::QUOTES);
    let quoted = word.starts_with(super::names::QUOTES) && word.ends_with(super::names::QUOTES);
    (!value.is_empty()).then_some(Stated {
        value,
        quoted,
        bytes: before.len() - word.len()..end,
        rest: "",
    })
}

fn following(text: &str, cue: Range<usize>) -> Option<Stated<'_>> {
    let after = text[cue.end..].trim_start_matches([' ', ':', '：', '=', '\\']);
    let is_joined = after.len() == text.len() - cue.end;
    if is_joined && text[cue.clone()].is_ascii() && !text[cue.clone()].ends_with(':') {
        return None;
    }
    let start = text.len() - after.len();
    let (value, length, quoted) = match after.chars().next()? {
        quote @ ('`' | '\'' | '"') => {
            let (inside, _) = after[1..].split_once(quote)?;
            (
                inside.trim_matches(['"', '\'', '\\']),
                inside.len() + 2,
                true,
            )
        }
        _ => {
            let bare = pattern!(r"^(?:-?\d{1,3}(?:,\d\d\d)+\b|[-\w][-+\w./]*)").find(after)?;
            let value = after[bare.range()].trim_end_matches('.');
            (value, value.len(), false)
        }
    };
    Some(Stated {
        value,
        quoted,
        bytes: cue.start..start + length,
        rest: &after[length..],
    })
}

impl Stated<'_> {
    pub fn number(&self) -> Option<f64> {
        super::ranges::number(self.value)
    }

    /// Whether nothing but punctuation follows, so that a bare word is a value and not prose.
    pub fn ends_clause(&self) -> bool {
        self.rest.is_empty()
            || self
                .rest
                .starts_with(['.', ',', ')', ';', '\n', '\r', '。', '，', '）'])
    }

    /// Whether it is the same as a schema's default; `None` if the two cannot be compared.
    pub fn agrees_with(&self, default: &Value, choices: &[Value]) -> Option<bool> {
        let value = self.value.to_lowercase();
        match default {
            Value::Bool(default) => Some(value.parse::<bool>().ok()? == *default),
            Value::Number(default) => {
                let (stated, default) = (self.number()?, default.as_f64()?);
                // "5 minutes" may be how a default of 300 seconds is told, and "30%" one of 0.3.
                let scales = [
                    60.0,
                    100.0,
                    1e3,
                    1024.0,
                    3600.0,
                    6e4,
                    86400.0,
                    1e6,
                    1_048_576.0,
                ];
                let is_scaled = |scale: f64| {
                    (stated * scale - default).abs() < 1e-9
                        || (default * scale - stated).abs() < 1e-9
                };
                Some(
                    stated == default || (!self.ends_clause() && scales.into_iter().any(is_scaled)),
                )
            }
            Value::String(default) => {
                let is_choice = choices
                    .iter()
                    .any(|choice| choice.as_str() == Some(self.value));
                let is_nothing = matches!(value.as_str(), "none" | "null" | "empty" | "");
                let default = default.as_str().to_lowercase();
                // An empty default stands for one that the server works out.
                let comparable = (self.quoted || is_choice) && !default.is_empty() && !is_nothing;
                if value == default {
                    Some(true)
                } else {
                    comparable.then_some(false)
                }
            }
            _ => None,
        }
    }
}
