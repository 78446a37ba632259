//! Tells values that ordinary data may hold from those that only a credential would be.

use crate::names::{is_fact, mentions_secret, names_secret};
use crate::vocabulary::{CREDENTIALS, TOKENS, Words, words};

/// What a setting that says which data is meant, and unlocks none of it, is called.
static IDENTIFIERS: Words = Words::new(
    "id uuid guid org organization organisation tenant account project workspace team region zone
     version user username customer company store shop site space database ref sha commit branch
     email from agent accept language locale type host domain origin referer dir path home",
);

/// Whether a value that is sent under these names, such as a header's and its variable's, is a
/// credential. One that the names leave open is, unless it reads as words, numbers and dates.
pub fn is_secret_value(names: &[&str], value: &str) -> bool {
    if is_switch_or_path(value) {
        return false;
    }
    if names.iter().any(|name| mentions_secret(name)) {
        // `GROUP_KEY=customer_id` and `S3_KEY=reports/may.csv` point at data.
        let is_pointer = (value.contains('/') || is_fact(&words(value))) && reads_as_data(value);
        return !is_pointer || names.iter().any(|name| names_secret(name));
    }
    let is_identifier = |name: &&str| match &words(name)[..] {
        // Some APIs call their key so.
        [.., app, id] if app == "app" && id == "id" => false,
        [.., last] => IDENTIFIERS.has(last),
        [] => false,
    };
    let has_login = value.contains("://") && value.contains('@');
    // As in `abc123`, and not in `v2` or `eu-west-1`.
    let mut runs = value.as_bytes().windows(3);
    let is_coined =
        runs.any(|run| run[0].is_ascii_lowercase() && run[1..].iter().all(u8::is_ascii_digit));
    has_login || !(names.iter().any(is_identifier) || (reads_as_data(value) && !is_coined))
}

/// Whether a value is made of words and numbers, and does not call itself a credential.
pub(crate) fn reads_as_data(value: &str) -> bool {
    is_readable(value) && (value.contains("://") || !mentions_secret(value))
}

/// A credential, and the parts of it that a server may quote alone: a token without its `Bearer`,
/// one cookie of several, a URL's password, one line of a key.
pub fn credential_parts(value: &str) -> impl Iterator<Item = &str> {
    let parts = value.split(['\n', ';']).filter_map(|part| {
        let part = part.trim();
        let login = part
            .split_once("://")
            .and_then(|(_, rest)| rest.rsplit_once('@'));
        let secret = match login {
            Some((login, _)) => login.split_once(':'),
            None if part.trim_end_matches('=').contains('=') => part.split_once('='),
            None => part.rsplit_once(' '),
        };
        let secret = secret.map_or(part, |(_, secret)| secret);
        // Of several settings or lines, most are no secret.
        (part == value.trim() || !is_readable(secret)).then_some(secret)
    });
    std::iter::once(value).chain(parts)
}

/// Whether a value is one word, or a number or a date, as any table or text may hold.
pub(crate) fn is_ordinary(value: &str) -> bool {
    let is_number = value.len() < 12 && value.bytes().all(|byte| b"0123456789-./".contains(&byte));
    // `secret` is a word, and `topsecret` is a password.
    let is_made_up = || {
        let words = words(value);
        words.len() > 1
            && words
                .iter()
                .any(|word| CREDENTIALS.has(word) || TOKENS.has(word))
    };
    is_number || (is_word(value) && !is_made_up())
}

fn is_word(text: &str) -> bool {
    const LONGEST: usize = 14;
    let mut rest = text.chars().skip(1);
    text.chars().count() <= LONGEST
        && text.chars().all(char::is_alphabetic)
        && (!rest.any(char::is_uppercase) || !text.contains(char::is_lowercase))
}

/// As `acme-corp`, `eu-west-1`, `2024-01-01` and `application/json` are.
fn is_readable(value: &str) -> bool {
    let mut parts = value.split(|at: char| " -_./:,;+=@".contains(at));
    let is_plain = |part: &str| {
        let word = part.trim_end_matches(|last: char| last.is_ascii_digit());
        is_word(word) && part.len() - word.len() < 12
    };
    parts.all(is_plain)
}

fn is_switch_or_path(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"]
        .iter()
        .any(|start| value.starts_with(start));
    let switches = ["true", "false", "none", "null"];
    (is_path && is_readable(value.trim_start_matches('~')))
        || switches
            .iter()
            .any(|switch| value.eq_ignore_ascii_case(switch))
}
