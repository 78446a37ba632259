//! Writes tokens out again, with some of them changed.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Kind, Tokens};

/// Changes to a statement, by the places of its tokens.
#[derive(Default)]
pub(in crate::sql) struct Edits {
    /// From the first token that is replaced to the place after the last, and the new text.
    replaced: BTreeMap<usize, (usize, String)>,
    appended: BTreeMap<usize, String>,
}

impl Edits {
    pub fn replace(&mut self, range: Range<usize>, text: String) {
        self.replaced.insert(range.start, (range.end, text));
    }

    /// Adds text after a token.
    pub fn append(&mut self, at: usize, text: &str) {
        self.appended.entry(at).or_default().push_str(text);
    }

    /// Each new text, with what the statement had in its place.
    pub fn originals(&self, tokens: &Tokens<'_>) -> Vec<(String, String)> {
        let original = |(&start, (end, text)): (&usize, &(usize, String))| {
            let bytes = tokens.bytes(start).start..tokens.bytes(end - 1).end;
            (text.clone(), tokens.sql[bytes].into())
        };
        self.replaced.iter().map(original).collect()
    }

    /// The tokens as they were typed, but without comments, so that the engine cannot cut the text
    /// differently.
    pub fn write(&self, tokens: &Tokens<'_>, range: Range<usize>) -> String {
        let mut out = String::new();
        let mut at = range.start;
        while at < range.end {
            let replacement = self.replaced.get(&at);
            if at > range.start {
                out += gap(tokens, at);
            }
            match replacement {
                Some((end, text)) => {
                    // Quotes that touch would read as one doubled quote.
                    let touches = |next: usize| gap(tokens, next).is_empty();
                    out += if touches(at) && tokens.is_name(at.wrapping_sub(1)) {
                        " "
                    } else {
                        ""
                    };
                    out += text;
                    out += if touches(*end) && tokens.is_name(*end) {
                        " "
                    } else {
                        ""
                    };
                    at = *end;
                }
                None => {
                    out += tokens.text(at);
                    at += 1;
                }
            }
            out += self.appended.get(&(at - 1)).map_or("", String::as_str);
        }
        out
    }
}

/// What to put before a token.
fn gap<'a>(tokens: &Tokens<'a>, at: usize) -> &'a str {
    if at == 0 || at >= tokens.len() {
        return "";
    }
    let typed = &tokens.sql[tokens.bytes(at - 1).end..tokens.bytes(at).start];
    // After a line break, PostgreSQL would go on with the string before, and with its escapes.
    let continues_escapes = tokens.kind(at) == Kind::Text
        && tokens.kind(at - 1) == Kind::Text
        && !tokens.text(at - 1).starts_with('\'');
    match typed
        .bytes()
        .all(|byte| matches!(byte, b' ' | b'\t' | b'\n'))
    {
        true if !continues_escapes => typed,
        _ => " ",
    }
}
