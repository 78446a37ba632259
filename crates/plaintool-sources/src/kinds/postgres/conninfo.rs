//! Splits a connection string, in either of libpq's formats, into its settings.
//!
//! No error here quotes the string, since any part of a malformed one may be the password.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

pub(super) type Settings = BTreeMap<String, String>;

pub(super) fn parse(text: &str) -> Result<Settings, String> {
    let text = text.trim();
    let first_key = text.split_once('=').map(|(key, _)| key.trim_end());
    match text.split_once("://") {
        Some((scheme, rest)) if is_postgres(scheme) => parse_url(rest),
        _ if first_key.is_some_and(is_key) => parse_pairs(text),
        _ => Err(
            "it does not start with postgres://, postgresql:// or a setting such as host=".into(),
        ),
    }
}

/// SQLAlchemy adds its driver, as in `postgresql+psycopg`.
fn is_postgres(scheme: &str) -> bool {
    let scheme = scheme.to_lowercase();
    matches!(scheme.split('+').next(), Some("postgres" | "postgresql"))
}

fn is_key(key: &str) -> bool {
    key.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

/// Reads what follows the scheme.
fn parse_url(url: &str) -> Result<Settings, String> {
    let (url, query) = url.split_once('?').unwrap_or((url, ""));
    let (credentials, rest) = url.rsplit_once('@').unwrap_or(("", url));
    let settings = query.split('&').filter(|setting| !setting.is_empty());
    let pairs = settings.map(|setting| setting.split_once('=').filter(|(key, _)| is_key(key)));
    let Some(pairs) = pairs
        .collect::<Option<Vec<_>>>()
        .filter(|_| !credentials.contains('/'))
    else {
        return Err(
            "each setting is `name=value`, and a `/` or `?` in a password must be percent-encoded"
                .into(),
        );
    };
    let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (names, ports): (Vec<_>, Vec<_>) = hosts.split(',').map(split_host).unzip();

    let mut settings = Settings::new();
    for (key, value) in [
        ("user", user),
        ("password", password),
        ("host", &names.join(",")),
        ("port", &ports.join(",")),
        ("dbname", database),
    ] {
        if !value.trim_matches(',').is_empty() {
            settings.insert(key.into(), decode(value)?);
        }
    }
    for pair in pairs {
        let (key, value) = match pair {
            ("ssl", "true" | "1") | ("requiressl", "1") => ("sslmode", "require"),
            ("ssl", "false" | "0") => ("sslmode", "disable"),
            pair => pair,
        };
        settings.insert(key.into(), decode(value)?);
    }
    Ok(settings)
}

fn split_host(host: &str) -> (&str, &str) {
    let (name, port) = match host.rsplit_once(':') {
        Some((name, port)) if !port.ends_with(']') => (name, port),
        _ => (host, ""),
    };
    (name.trim_matches(['[', ']']), port)
}

fn decode(part: &str) -> Result<String, String> {
    let decoded = percent_decode_str(part).decode_utf8();
    Ok(decoded
        .map_err(|_| "a percent-encoded part is not UTF-8")?
        .into())
}

/// Reads `host=db password='two words'`.
fn parse_pairs(mut text: &str) -> Result<Settings, String> {
    let mut settings = Settings::new();
    while !text.is_empty() {
        let (key, rest) = text
            .split_once('=')
            .filter(|(key, _)| is_key(key.trim_end()))
            .ok_or("each setting is `name=value`, and a value with spaces goes in single quotes")?;
        let rest = rest.trim_start();
        let is_quoted = rest.starts_with('\'');
        let mut characters = rest[usize::from(is_quoted)..].chars();
        let mut value = String::new();
        loop {
            match characters.next() {
                Some('\\') => value.extend(characters.next()),
                Some('\'') if is_quoted => break,
                None if is_quoted => return Err("a quoted value has no closing quote".into()),
                Some(character) if is_quoted || !character.is_whitespace() => value.push(character),
                _ => break,
            }
        }
        settings.insert(key.trim_end().into(), value);
        text = characters.as_str().trim_start();
    }
    Ok(settings)
}
