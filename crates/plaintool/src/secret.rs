//! Secrets that cannot be printed, and their removal from results and logs.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    env::{self, VarError},
    fmt,
    sync::Arc,
};

use aho_corasick::{AhoCorasick, MatchKind};
use base64::prelude::*;
use parking_lot::RwLock;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::{Error, Result};

const REDACTED: &str = "[redacted]";

/// Anything shorter occurs by chance in most text, so removing it would hide nothing.
const SHORTEST_SCRUBBED: usize = 4;

static KNOWN: RwLock<Option<Known>> = RwLock::new(None);

/// Every spelling of every secret in this process.
struct Known {
    spellings: BTreeSet<String>,
    finder: AhoCorasick,
}

/// A key or a password. It cannot be printed or serialised, and if it turns up in a result, an
/// error or the log all the same (raw, percent-encoded or in base64), it is replaced there.
#[derive(Clone)]
pub struct Secret(Arc<str>);

impl Secret {
    /// Makes `value` a secret, for the rest of the process's life.
    pub fn new(value: impl Into<String>) -> Self {
        let value = value.into();
        remember(value.trim());
        Self(value.into())
    }

    /// Reads a secret from an environment variable.
    ///
    /// # Errors
    /// Names the variable if it is unset or empty, or still holds the host's `${…}` reference.
    pub fn from_env(name: &str) -> Result<Self> {
        let problem = match env::var(name) {
            Ok(value) if value.trim().is_empty() => "is empty",
            Ok(value) if value.starts_with("${") && value.ends_with('}') => {
                "holds a `${…}` reference that the host did not expand"
            }
            Ok(value) => return Ok(Self::new(value)),
            Err(VarError::NotPresent) => "is not set",
            Err(VarError::NotUnicode(_)) => "is not valid UTF-8",
        };
        Err(Error::precondition(format!(
            "The environment variable {name} {problem}."
        )))
    }

    /// The value, to hand to whatever it unlocks.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(REDACTED)
    }
}

fn remember(value: &str) {
    if value.len() < SHORTEST_SCRUBBED {
        return;
    }
    let mut known = KNOWN.write();
    let mut all = known
        .take()
        .map(|known| known.spellings)
        .unwrap_or_default();
    all.extend(spellings(value));
    let finder = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(&all)
        .expect("secrets are far below the automaton's size limit");
    *known = Some(Known {
        spellings: all,
        finder,
    });
}

fn spellings(value: &str) -> Vec<String> {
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

/// The text with every [`Secret`] replaced. Results and logs pass through this by themselves.
pub fn scrub(text: &str) -> Cow<'_, str> {
    match KNOWN.read().as_ref() {
        Some(known) if known.finder.is_match(text) => known
            .finder
            .replace_all(text, &vec![REDACTED; known.spellings.len()])
            .into(),
        _ => text.into(),
    }
}

/// Scrubs a JSON document and keeps it valid.
pub(crate) fn scrub_json(json: String) -> Result<String> {
    if !KNOWN
        .read()
        .as_ref()
        .is_some_and(|known| known.finder.is_match(&json))
    {
        return Ok(json);
    }
    Ok(scrub_value(serde_json::from_str(&json)?).to_string())
}

fn scrub_value(value: Value) -> Value {
    match value {
        Value::String(text) => scrub(&text).into(),
        Value::Number(number) if scrub(&number.to_string()) == REDACTED => REDACTED.into(),
        Value::Array(items) => items.into_iter().map(scrub_value).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| (scrub(&key).into_owned(), scrub_value(value)))
            .collect(),
        other => other,
    }
}
