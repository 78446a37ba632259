//! The `http` source: tools that each make one kind of request to a JSON API.

mod body;
mod client;
mod document;
mod link;
mod list;
mod paging;
mod recipe;
mod reply;
mod request;
mod selection;
mod signs;
mod tool;

use std::sync::Arc;

use base64::prelude::*;
use client::Api;
use percent_encoding::percent_decode_str;
use plaintool::{Secret, Tool};
use plaintool_secrets::{credential_parts, is_secret_value, mentions_secret};
use url::Url;

use crate::config::{Fault, Node, Table, ToolTable};
use crate::source::{Kind, Source, ToolBuilder};

pub(crate) const KIND: Kind = Kind {
    name: "http",
    explores: None,
    connection_keys: &["base_url"],
    open,
};

const DEFAULT_MAX_REPLY_BYTES: usize = 4 << 20;

struct HttpSource(Arc<Api>);

impl Source for HttpSource {
    fn tool(&self, spec: &ToolTable<'_>, builder: ToolBuilder) -> Tool {
        tool::build(&self.0, spec, builder)
    }
}

fn open(table: &Table<'_>) -> Box<dyn Source> {
    let base = read_base_url(table);
    for entry in table
        .entries_of("headers")
        .iter()
        .chain(table.entries_of("query"))
    {
        keep_secret(&entry.key, &entry.node);
    }
    let cap = table.count("max_reply_bytes", 1..=usize::MAX);
    let fixed = request::Fixed::read(table);
    Box::new(HttpSource(Arc::new(Api::new(
        base,
        fixed,
        cap.unwrap_or(DEFAULT_MAX_REPLY_BYTES),
    ))))
}

/// Has the credentials in a header or a query value scrubbed, should the API echo them.
fn keep_secret(name: &str, node: &Node) {
    for variable in node.variables() {
        if let Some(value) = &variable.value
            && is_secret_value(&[name, &variable.name], value)
        {
            keep_credential(value);
        }
    }
    if let Some(value) = node.to_json().as_str()
        && mentions_secret(name)
        && is_secret_value(&[name], value)
    {
        keep_credential(value);
    }
}

fn keep_credential(value: &str) {
    for part in credential_parts(value) {
        Secret::password(part);
    }
}

fn read_base_url(table: &Table<'_>) -> Option<Url> {
    let text = table
        .require("base_url", "\"https://api.example.com/v1\"")
        .text("base_url");
    let text = text.filter(|text| text.complete)?;
    let checked = Url::parse(&text.value)
        .map_err(|error| error.to_string())
        .and_then(|url| {
            if !matches!(url.scheme(), "http" | "https") {
                Err("it does not start with https:// or http://".into())
            } else if url.query().is_some() || url.fragment().is_some() {
                Err("it has a `?` or a `#`; put fixed values in the source's `query` table".into())
            } else {
                Ok(url)
            }
        });
    let url = checked
        .inspect_err(|cause| {
            let message = format!("the URL cannot be used: {cause}");
            table
                .reader
                .report(Fault::new("source", &text.span, message));
        })
        .ok()?;
    // These are sent as basic authentication. Some APIs take their key as the user's name.
    let credential = url
        .password()
        .filter(|password| !password.is_empty())
        .unwrap_or(url.username());
    if !credential.is_empty() {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
        Secret::password(decoded(credential));
        // The header has both in Base64, which a short password alone would not be found in.
        let password = url.password().unwrap_or_default();
        Secret::new(BASE64_STANDARD.encode(format!(
            "{}:{}",
            decoded(url.username()),
            decoded(password)
        )));
    }
    Some(url)
}
