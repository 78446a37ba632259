//! Credentials, known by their shape or by the name that they stand under.
//!
//! A setting is presumed real, since missing a credential there leaks it. Published text is full of
//! examples, so there a credential must also look random.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::names::{is_secret_name, names_secret};
use crate::shapes::{SECRET_ADDRESSES, TOKEN_OPENINGS, pattern};

/// A credential within a text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Secret<'a> {
    /// The name that it stands under, or else `password`, `token` or `key`.
    pub label: &'a str,
    /// Where it is in the text.
    pub bytes: Range<usize>,
}

/// The first credential in the value of a variable, header, argument or URL that goes by `name`.
///
/// A NUL stands for a reference to a variable, so a value that holds one is no credential.
pub fn in_setting<'a>(name: &'a str, text: &'a str) -> Option<Secret<'a>> {
    let whole = is_secret_name(name).then_some(Secret {
        label: name,
        bytes: 0..text.len(),
    });
    // As curl takes it.
    let login = text.split_once(':').filter(|(user, password)| {
        matches!(name, "-u" | "--user" | "--proxy-user")
            && !password.starts_with("//")
            && user != password
            && user.parse::<u32>().is_err()
    });
    let login = login.map(|(user, _)| Secret {
        label: "password",
        bytes: user.len() + 1..text.len(),
    });
    let mut candidates = by_shape(text)
        .chain(whole)
        .chain(login)
        .chain(by_name(text));
    candidates.find(|secret| !is_placeholder(&text[secret.bytes.clone()]))
}

/// The bytes of each credential in a description or another text that a server publishes.
pub fn in_prose(text: &str) -> Vec<Range<usize>> {
    // Nearly every text ends here, without a pattern being compiled.
    if !(has_random_run(text) || (text.contains('@') && text.contains("://"))) {
        return Vec::new();
    }
    // As a JSON member or after a colon, a `key` is mostly a record's.
    let named = by_name(text)
        .filter(|secret| names_secret(secret.label) || text[..secret.bytes.start].ends_with('='));
    let candidates = by_shape(text).chain(named).map(|secret| secret.bytes);
    let mut found: Vec<_> = candidates
        .filter(|bytes| looks_real(&text[bytes.clone()], &text[bytes.end..]))
        .collect();
    found.sort_by_key(|bytes| (bytes.start, std::cmp::Reverse(bytes.end)));
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
}

/// Whether a parameter's default is a credential by the parameter's name alone.
pub fn is_secret_default(name: &str, value: &str) -> bool {
    let names_a_variable = value
        .bytes()
        .all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    names_secret(name) && !names_a_variable && !is_example(value)
}

/// Credentials that show what they are, whatever they are called.
fn by_shape(text: &str) -> impl Iterator<Item = Secret<'_>> {
    static SHAPES: LazyLock<[(&str, Regex); 5]> = LazyLock::new(|| {
        [
            ("password", r"://[^/:@\x20\t\r\n]*:([^/\x20\t\r\n]+)@"),
            // A database's password with a slash in it, and Go's address of a MySQL server.
            (
                "password",
                r"(?-u)(?:sql|postgres|redis|mongodb|amqp)[\w+]*://[\w.-]*:([!->A-~]*/[!->A-~]*)@|(?:^|=)[\w.-]+:([!-~]+)@(?:tcp|unix)\(",
            ),
            ("token", &format!(r"(?-u)://([\w-]{{20,}})@|{SECRET_ADDRESSES}")),
            (
                "token",
                r#"(?-u)(?:^|[:="]\s*)(?:[Bb]earer|Basic|[Tt]oken) +([\w.~+/=-]+)(?:$|")|Bearer ([\w.~+/=-]{19,}[\w=])"#,
            ),
            (
                "key",
                &format!(r"(?-u)\b((?:{TOKEN_OPENINGS})[\w.-]{{15,}}[\w-])|PRIVATE KEY-----\s+([0-9A-Za-z+/=\s]{{60,}})"),
            ),
        ]
        .map(|(label, source)| (label, pattern(source)))
    });
    SHAPES.iter().flat_map(move |(label, shape)| {
        shape.captures_iter(text).filter_map(move |groups| {
            let found = groups.iter().skip(1).flatten().next()?;
            // In a user's place, only a random text is a token.
            let is_user = text[..found.start()].ends_with("://") && !has_random_run(found.as_str());
            let bytes = found.range();
            (!is_user).then_some(Secret { label, bytes })
        })
    })
}

/// Settings inside a longer text: a query parameter, part of a connection string, a JSON member,
/// a header, or a flag in a command.
fn by_name(text: &str) -> impl Iterator<Item = Secret<'_>> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"([A-Za-z][A-Za-z0-9_-]*)(?:=|["']?[ \t]*:[ \t]*)|--([a-z][a-z-]*) +"#)
    });
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#"^(?:"([^"]+)"|'([^']+)'"#,
            r#"|["']?(?:(?i-u:bearer|basic|token|api-?key|key|bot|ssws) +)?([^\x20\t\r\n&;"?]+))"#,
        ))
    });
    NAME.captures_iter(text).filter_map(|groups| {
        let name = groups.get(1).or(groups.get(2))?;
        let (label, start) = (name.as_str(), groups.get(0)?.end());
        if !is_secret_name(label) {
            return None;
        }
        let value = VALUE
            .captures(&text[start..])?
            .iter()
            .skip(1)
            .flatten()
            .next()?;
        let is_setting = match &text[name.end()..start] {
            ":" => !is_tag_or_place(&text[..name.start()], label, value.as_str()),
            _ if groups.get(2).is_some() => names_secret(label) && !value.as_str().starts_with('-'),
            _ => true,
        };
        let end = match text[start..].find(['"', '\n']) {
            _ if !label.eq_ignore_ascii_case("cookie") || value.start() > 0 => start + value.end(),
            Some(length) => start + length,
            None => text.len(),
        };
        let bytes = start + value.start()..end;
        is_setting.then_some(Secret { label, bytes })
    })
}

/// Whether `name:value` is an image with its tag, a volume or a host's port, and no header.
fn is_tag_or_place(before: &str, name: &str, value: &str) -> bool {
    let is_header = name.contains(char::is_uppercase) || name.starts_with("x-");
    let is_version = value
        .trim_start_matches('v')
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_tag = value == "latest" || value.starts_with('/') || (is_version && value.len() < 8);
    before.ends_with(['/', '@', '.']) || (!is_header && (is_tag || !names_secret(name)))
}

/// What people write where a credential will go, or to switch one off.
pub(crate) fn is_placeholder(value: &str) -> bool {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i-u)^(<[ -~]*>|\$[ -~]*|\{\{[ -~]*|[x*.]*|[01]|true|false|none|null|oauth|bearer|basic|token|change[-_]?me|todo|op://[ -~]*|(\.{0,2}/|~/|[a-z]:\\)[ -~]*\.[a-z]+)$|(^|[ -@\[-`{-~])your[ -@\[-`{-~]|x{6}|[_-]here$",
        )
    });
    value.contains('\0') || PLACEHOLDER.is_match(value)
}

/// What documentation shows in place of a credential. A person's own password may read the same.
pub(crate) fn is_example(value: &str) -> bool {
    static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i-u)^[%<{\[/~]|\$\{|your|xxx|\*\*\*|\.\.\.|example|sample|placeholder|dummy|redacted|replace|insert|123456|abcdef|^(my[-_]?)?(pass|passwd|password|pwd|secret|token|api[-_]?key|test)$",
        )
    });
    value.len() < 4 || is_placeholder(value) || EXAMPLE.is_match(value)
}

/// Whether a candidate in published text is more than an example, given the text after it.
fn looks_real(value: &str, after: &str) -> bool {
    let is_convincing = match after.strip_prefix('@') {
        Some(address) => !(address.split(['/', ' ']).take(1)).any(|host| host.contains("example")),
        // Any JSON in Base64, such as a cursor, opens as a web token does.
        None if value.starts_with("eyJ") => value.contains(".eyJ"),
        None => value.len() >= 16 && has_random_run(value),
    };
    is_convincing && !is_example(value)
}

/// Whether a text has a dozen letters and digits in a row that no identifier or number would have.
pub(crate) fn has_random_run(text: &str) -> bool {
    const SHORTEST: usize = 12;
    let is_break = |byte: &u8| !byte.is_ascii_alphanumeric();
    let mut rest = text.as_bytes();
    while let Some(window) = rest.get(..SHORTEST) {
        // Looking from the far end skips most of the bytes of ordinary words.
        if let Some(at) = window.iter().rposition(is_break) {
            rest = &rest[at + 1..];
            continue;
        }
        let run;
        (run, rest) = rest.split_at(rest.iter().position(is_break).unwrap_or(rest.len()));
        let count = |is_kind: fn(&u8) -> bool| run.iter().filter(|byte| is_kind(byte)).count();
        let (digits, capitals) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
        let is_shouted = capitals == run.len() && !run.starts_with(b"AKIA");
        if digits < run.len() && !is_shouted && (digits >= 2 || capitals * 3 >= run.len()) {
            return true;
        }
    }
    false
}
