//! The credentials among what a source sends, which are scrubbed should the API echo them.

use base64::prelude::*;
use percent_encoding::percent_decode_str;
use plaintool::Secret;
use plaintool_secrets::{credential_parts, is_secret_value, mentions_secret, names_secret};
use url::Url;

use crate::config::{Node, Table};

/// Keeps and returns the credentials in a source's `headers` and `query`.
pub(super) fn of_source(table: &Table<'_>) -> Vec<String> {
    let entries = table
        .entries_of("headers")
        .iter()
        .chain(table.entries_of("query"));
    entries
        .flat_map(|entry| keep(&entry.key, &entry.node))
        .collect()
}

/// Keeps a tool's own credentials. Most of its fixed values say which data is meant, so only a
/// name tells them.
pub(super) fn of_tool(table: &Table<'_>) {
    for place in ["headers", "query", "body"] {
        for entry in table.entries_of(place) {
            let mut variables = entry.node.variables().into_iter();
            if names_secret(&entry.key) || variables.any(|own| mentions_secret(&own.name)) {
                keep(&entry.key, &entry.node);
            }
        }
    }
}

fn keep(name: &str, node: &Node) -> Vec<String> {
    let mut values = Vec::new();
    for variable in node.variables() {
        if let Some(value) = &variable.value
            && is_secret_value(&[name, &variable.name], value)
        {
            values.push(value.clone());
        }
    }
    if let Some(value) = node.to_json().as_str()
        && mentions_secret(name)
        && is_secret_value(&[name], value)
    {
        values.push(value.to_owned());
    }
    let parts = values.iter().flat_map(|value| credential_parts(value));
    parts
        .inspect(|part| keep_part(name, part))
        .map(str::to_owned)
        .collect()
}

fn keep_part(name: &str, part: &str) {
    Secret::password(part);
    // An ordinary word is scrubbed only after a credential's name, and this name may not look like one.
    if part.len() >= 4 && !names_secret(name) && plaintool::scrub(part) == part {
        for name in [name, &name.to_lowercase()] {
            Secret::new(format!("{name}={part}"));
            Secret::new(format!("{name}: {part}"));
        }
    }
}

/// Keeps a URL's login, which is sent as basic authentication.
pub(super) fn of_url(url: &Url) {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    let user = decoded(url.username());
    let password = decoded(url.password().unwrap_or_default());
    // Some APIs take their key as the user's name.
    let credential = if password.is_empty() {
        &user
    } else {
        &password
    };
    if !credential.is_empty() {
        Secret::password(&**credential);
        // The header has both in Base64, which a short password alone would not be found in.
        Secret::new(BASE64_STANDARD.encode(format!("{user}:{password}")));
    }
}
