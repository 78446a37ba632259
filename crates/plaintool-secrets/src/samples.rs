//! Whether the values of a column show that it holds secrets.

use std::sync::LazyLock;

use regex::Regex;

use crate::names::names_secret;
use crate::shapes::{has_private_key, is_card_number, is_password_hash, pattern};
use crate::text::{has_random_run, in_prose, is_placeholder};

/// Whether a column holds secrets, to judge by some of its text or JSON values.
///
/// One value that is a credential, or that is settings with one among them, is enough. Prose that
/// quotes a credential counts only when much of the column does.
pub fn holds_secrets(samples: &[&str]) -> bool {
    let values = samples.iter().map(|sample| sample.trim());
    let values: Vec<_> = values.filter(|value| !value.is_empty()).collect();
    let count = |test: fn(&str) -> bool| values.iter().filter(|value| test(value)).count();
    if values
        .iter()
        .any(|value| is_credential(value) || is_secret_settings(value) || is_secret_row(value))
    {
        return true;
    }
    // One number in ten has the right check digit by chance.
    let cards = count(is_card_number);
    let quotes = count(|value| !in_prose(value).is_empty());
    cards * 2 > values.len() || (quotes >= 3 && quotes * 5 >= values.len())
}

/// Whether a value is a credential, or an address with one in it.
fn is_credential(value: &str) -> bool {
    let value = value
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(value);
    let is_one_word = !value
        .trim_start_matches("Bearer ")
        .contains(char::is_whitespace);
    has_private_key(value)
        || (is_one_word && value.len() >= 12 && !is_structured(value) && is_secret_word(value))
}

/// Whether a value is the text of a PostgreSQL row with a credential in it, as audit tables keep.
fn is_secret_row(value: &str) -> bool {
    let fields = value
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    fields.is_some_and(|fields| {
        fields
            .split('"')
            .chain(fields.split(','))
            .any(is_credential)
    })
}

fn is_secret_word(value: &str) -> bool {
    if let Some((_, address)) = value.split_once("://") {
        let authority = address.split(['/', '?']).next().unwrap_or(address);
        let login = authority
            .rsplit_once('@')
            .and_then(|(login, _)| login.split_once(':'));
        let is_hook = ["hooks.slack.com/services/", "discord.com/api/webhooks/"]
            .iter()
            .any(|hook| address.starts_with(hook));
        if is_hook || login.is_some_and(|(_, password)| !is_placeholder(password)) {
            return true;
        }
        // One link with a token in it does not make a column of links secret.
        if value.starts_with("http") {
            return false;
        }
    }
    let is_marked = value.contains('$') || value.starts_with(['{', '*', 'm', 'A']);
    (is_marked && is_password_hash(value))
        || in_prose(value)
            .iter()
            .any(|bytes| bytes.start <= "Bearer ".len())
}

/// Whether a value is JSON or PHP's serialised form.
fn is_structured(value: &str) -> bool {
    matches!(
        value.as_bytes(),
        [b'{', .., b'}']
            | [b'{' | b'[', b'"' | b'{' | b' ' | b'\n' | b'\r', ..]
            | [b'a' | b'O', b':', b'0'..=b'9', ..]
    )
}

/// Whether a value is settings, and not prose, with a credential among them.
fn is_secret_settings(value: &str) -> bool {
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"([A-Za-z0-9_.-]+)\\*"(?:[ \t]*(?::|=>)[ \t\r\n]*|;s:[0-9]+:)\\*"([^"]*)"#)
    });
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"^[ \t:-]*([A-Za-z][A-Za-z0-9_. -]*)(?: *= *|:(?: +|$))["']?(.*?)["']?$"#)
    });
    if is_structured(value) || value.contains("\"=>\"") {
        let mut members = MEMBER.captures_iter(value).map(|groups| groups.extract().1);
        return members.any(|[name, value]| is_secret_member(name, value.trim_end_matches('\\')))
            || value.split('"').any(is_credential);
    }
    if !value.contains(['=', ':']) {
        return false;
    }
    // YAML, an INI file, or a connection string of ADO, JDBC or libpq.
    let is_libpq = value.split(' ').all(|word| word.contains('='));
    let is_link = value.starts_with("http");
    let parts =
        value.split(|at| matches!(at, '\n' | ';') || (is_libpq && !is_link && " ?&".contains(at)));
    let parts: Vec<_> = parts
        .map(str::trim_end)
        .filter(|part| !part.is_empty())
        .collect();
    let settings = parts.iter().filter_map(|part| LINE.captures(part));
    let settings: Vec<[&str; 2]> = settings.map(|groups| groups.extract().1).collect();
    parts.len() >= 2
        && (value.starts_with("---") || settings.len() * 2 >= parts.len())
        && settings.iter().any(|[name, value]| {
            let name = if name.eq_ignore_ascii_case("pwd") {
                "password"
            } else {
                name
            };
            (!value.contains(' ') && is_secret_member(name, value)) || is_credential(value)
        })
}

fn is_secret_member(name: &str, value: &str) -> bool {
    let is_masked = ["[filtered]", "[redacted]", "redacted"]
        .iter()
        .any(|mask| value.eq_ignore_ascii_case(mask));
    // A bare `token` is also a word of a text, or a currency.
    let is_too_plain = name.eq_ignore_ascii_case("token")
        && !has_random_run(value)
        && (value.len() < 6 || value.chars().all(char::is_alphabetic));
    names_secret(name) && !is_masked && !is_too_plain && !is_placeholder(value)
}
