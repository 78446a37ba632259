//! Identifiers: finding them in text, and taking them apart.

use std::ops::Range;

/// A word in lower case.
pub type Word = compact_str::CompactString;

/// What a name may be wrapped in. The backslash is left by escaping backticks twice.
pub const QUOTES: [char; 11] = ['`', '\'', '"', '*', '\\', '‘', '’', '“', '”', '「', '」'];

/// How the words of a name are joined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Style {
    Plain,
    Snake,
    Kebab,
    Dotted,
    Camel,
    /// It opens with a capital, as types, constants and products do.
    Capital,
}

impl Style {
    pub fn of(name: &str) -> Style {
        let has = |wanted: u8| name.bytes().any(|byte| byte == wanted);
        if name.starts_with(char::is_uppercase) {
            Style::Capital
        } else if has(b'.') {
            Style::Dotted
        } else if has(b'_') {
            Style::Snake
        } else if has(b'-') {
            Style::Kebab
        } else if name.contains(char::is_uppercase) {
            Style::Camel
        } else {
            Style::Plain
        }
    }
}

/// The words of a name or a text, split at punctuation and at camelCase's capitals.
pub fn words(text: &str) -> impl Iterator<Item = Word> {
    plaintool_standard::words(text).map(lower_case)
}

fn lower_case(word: &str) -> Word {
    if !word.is_ascii() {
        return Word::from_str_to_lowercase(word);
    }
    let mut word = Word::new(word);
    word.make_ascii_lowercase();
    word
}

/// A name in lower case without its separators, so that its spellings compare equal.
pub fn squash(name: &str) -> String {
    let mut letters = name.to_lowercase();
    letters.retain(char::is_alphanumeric);
    letters
}

/// A word without a plural's or a verb's final "s".
pub fn stem(word: &str) -> &str {
    match word.strip_suffix('s') {
        Some(stem) if stem.len() > 1 && !stem.ends_with(['s', 'u']) => stem,
        _ => word,
    }
}

/// The words of a text that look like code: compound identifiers, and any in backticks.
///
/// Parts of paths, addresses, flags and templates are left out.
pub fn code_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at += bytes[at..].iter().position(u8::is_ascii_alphanumeric)?;
            let start = at;
            let mut compound = false;
            at += 1;
            while let Some(byte) = bytes.get(at) {
                match byte {
                    b'a'..=b'z' | b'0'..=b'9' => {}
                    b'A'..=b'Z' => compound |= bytes[at - 1].is_ascii_lowercase(),
                    b'_' => compound = true,
                    b'-' | b'.' if bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic) => {
                        compound = true
                    }
                    _ => break,
                }
                at += 1;
            }
            let before = if start == 0 { b' ' } else { bytes[start - 1] };
            let after = bytes.get(at).copied().unwrap_or(b' ');
            if (compound || (before == b'`' && matches!(after, b'`' | b'\\')))
                && !bytes[start].is_ascii_digit()
                && !b"/.$@<{=-#_%&?".contains(&before)
                && !b"/@".contains(&after)
                && bytes[at - 1] != b'_'
            {
                return Some(start..at);
            }
        }
    })
}
