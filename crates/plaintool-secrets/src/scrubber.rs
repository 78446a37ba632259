//! Hides known secrets in a text, and leaves ordinary data as it is.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use serde_json::Value;

use crate::names::{is_secret_name, names_secret};
use crate::spellings::spellings;
use crate::values::{is_ordinary, reads_as_data};

/// Anything shorter occurs by chance in most text, so removing it would hide nothing.
const SHORTEST: usize = 4;
/// Anything shorter may be part of a checksum or a code by chance.
const SHORTEST_IN_A_WORD: usize = 7;

/// Where a secret is taken to be one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// After a credential's name, or as a URL's password.
    Named,
    /// Wherever it is not part of a longer word.
    Word,
    Anywhere,
}

/// Finds known secrets, whether raw, percent-encoded, escaped for JSON or in Base64.
#[derive(Clone, Default)]
pub struct Scrubber {
    spellings: BTreeMap<String, Reach>,
    finder: Option<AhoCorasick>,
}

impl Scrubber {
    /// One that knows no secret yet.
    pub const fn new() -> Self {
        Self {
            spellings: BTreeMap::new(),
            finder: None,
        }
    }

    /// Adds values that are to be hidden wherever they stand. A short one, or one made of
    /// ordinary words, is left alone inside a longer word.
    pub fn add<'a>(&mut self, secrets: impl IntoIterator<Item = &'a str>) {
        self.learn(secrets, Reach::Word);
    }

    /// Adds credentials that people chose. One that is an ordinary word or number, such as `admin`,
    /// is hidden only where it stands as a credential: `password=admin`, `//ann:admin@db`.
    /// Hiding it elsewhere would alter data, and show the reader what the password is.
    pub fn add_passwords<'a>(&mut self, passwords: impl IntoIterator<Item = &'a str>) {
        self.learn(passwords, Reach::Named);
    }

    fn learn<'a>(&mut self, secrets: impl IntoIterator<Item = &'a str>, if_ordinary: Reach) {
        let mut has_grown = false;
        for secret in secrets.into_iter().map(str::trim) {
            let reach = match secret.len() {
                ..SHORTEST => continue,
                _ if is_ordinary(secret) => if_ordinary,
                SHORTEST..SHORTEST_IN_A_WORD => Reach::Word,
                _ if reads_as_data(secret) => Reach::Word,
                _ => Reach::Anywhere,
            };
            for spelling in spellings(secret) {
                has_grown |= !self.spellings.contains_key(&spelling);
                let known = self.spellings.entry(spelling).or_insert(reach);
                *known = reach.max(*known);
            }
        }
        if has_grown {
            let finder = AhoCorasick::new(self.spellings.keys());
            self.finder = Some(finder.expect("secrets are far below the automaton's size limit"));
        }
    }

    /// The bytes of each secret in a text, in order. Secrets that overlap count as one.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let Some(finder) = &self.finder else {
            return Vec::new();
        };
        let stands_as_secret = |bytes: &Range<usize>| {
            let (before, after) = (&text[..bytes.start], &text[bytes.end..]);
            match self.spellings[&text[bytes.clone()]] {
                Reach::Anywhere => true,
                Reach::Word => is_whole(before, after),
                Reach::Named => is_whole(before, after) && is_named(before, after),
            }
        };
        let found = finder
            .find_overlapping_iter(text)
            .map(|found| found.range());
        let mut found: Vec<_> = found.filter(stands_as_secret).collect();
        found.sort_by_key(|bytes| bytes.start);
        found.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        found
    }

    /// The text, with `mark` in the place of each secret.
    pub fn replace<'a>(&self, text: &'a str, mark: &str) -> Cow<'a, str> {
        splice(text, self.find(text).into_iter().map(|bytes| (bytes, mark)))
    }

    /// As [`Scrubber::replace`], for a JSON document. It stays valid, and every value without a
    /// secret stays as it was written.
    pub fn replace_in_json<'a>(&self, json: &'a str, mark: &str) -> Cow<'a, str> {
        if !self.may_hold_one(json) {
            return json.into();
        }
        let mut name = "";
        let changes = scalars(json).filter_map(|bytes| {
            let written = &json[bytes.clone()];
            let is_member = json[..bytes.start].trim_end().ends_with(':');
            let previous = std::mem::replace(&mut name, written);
            if !self.may_hold_one(written) {
                return None;
            }
            let text = serde_json::from_str(written).unwrap_or_else(|_| written.to_owned());
            let is_credential = is_member
                && self.spellings.contains_key(&text)
                && self.is_kept_under(previous, &text);
            let replaced = if is_credential {
                mark.into()
            } else {
                self.replace(&text, mark)
            };
            let is_changed = replaced != text && (written.starts_with('"') || replaced == mark);
            is_changed.then(|| (bytes, Value::from(replaced).to_string()))
        });
        splice(json, changes)
    }

    /// Whether a member's name is a credential's, or is known with this value as `name=value`.
    fn is_kept_under(&self, name: &str, value: &str) -> bool {
        let pair = || format!("{}={value}", name.trim_matches('"').to_lowercase());
        names_secret(name) || self.spellings.contains_key(&pair())
    }

    fn may_hold_one(&self, text: &str) -> bool {
        self.finder
            .as_ref()
            .is_some_and(|finder| finder.is_match(text))
    }
}

/// Whether what stands between these texts is no part of a longer word.
fn is_whole(before: &str, after: &str) -> bool {
    let joins = |letter: char| letter.is_alphanumeric() || letter == '_';
    let follows_escape = matches!(
        before.as_bytes(),
        [.., b'\\', _] | [.., b'%', b'0'..=b'7', _]
    );
    (follows_escape || !before.ends_with(joins)) && !after.starts_with(joins)
}

/// Whether what stands between these texts is given as a credential.
fn is_named(before: &str, after: &str) -> bool {
    /// Enough for a name and what follows it.
    const NEAR: usize = 80;
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(NEAR))..];
    let before = before.replace("%3D", "=").replace("%20", " ");
    let login = before.rsplit_once("://").map(|(_, login)| login);
    let is_login = login.is_some_and(|login| login.ends_with(':') && !login.contains([' ', '/']));
    if is_login && after.starts_with('@') {
        return true;
    }
    let (rest, name, gap) = last_word(&before);
    match name {
        _ if gap.is_empty() => false,
        "Bearer" | "Basic" => gap == " " && (name == "Bearer" || rest.trim_end().ends_with(':')),
        "is" | "was" | "provided" | "given" => is_secret_name(last_word(rest).1),
        // As a JSON member, a `key` is mostly a record's.
        "key" if !gap.starts_with(['"', '\\']) => true,
        _ => names_secret(name) || (gap == "=" && is_secret_name(name)),
    }
}

/// A text as what comes before its last word, that word, and the signs after it.
fn last_word(text: &str) -> (&str, &str, &str) {
    let (text, gap) = text.split_at(
        text.trim_end_matches([' ', '=', ':', '"', '\'', '`', '\\', '>'])
            .len(),
    );
    let in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let (rest, word) = text.split_at(text.trim_end_matches(in_name).len());
    (rest, word, gap)
}

/// The bytes of each string and number in a JSON document.
fn scalars(json: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + json[end..].find(|first| matches!(first, '"' | '-' | '0'..='9'))?;
        let rest = &json[start + 1..];
        let mut is_escaped = false;
        let closes = |byte| {
            let closes = byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            closes
        };
        let length = match json.as_bytes()[start] {
            b'"' => rest.bytes().position(closes)? + 1,
            _ => rest
                .bytes()
                .take_while(|byte| b"0123456789.eE+-".contains(byte))
                .count(),
        };
        end = start + 1 + length;
        Some(start..end)
    })
}

fn splice<S: AsRef<str>>(
    text: &str,
    changes: impl Iterator<Item = (Range<usize>, S)>,
) -> Cow<'_, str> {
    let mut spliced = String::new();
    let mut copied = 0;
    for (bytes, new) in changes {
        spliced += &text[copied..bytes.start];
        spliced += new.as_ref();
        copied = bytes.end;
    }
    match copied {
        0 => text.into(),
        _ => (spliced + &text[copied..]).into(),
    }
}
