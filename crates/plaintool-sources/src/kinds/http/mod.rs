//! The `http` source: tools that each make one kind of request to a JSON API.

mod body;
mod client;
mod credentials;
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

use client::Api;
use plaintool::Tool;
use url::Url;

use crate::config::{Fault, Table, ToolTable};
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
        credentials::of_tool(&spec.table);
        tool::build(&self.0, spec, builder)
    }
}

fn open(table: &Table<'_>) -> Box<dyn Source> {
    let base = read_base_url(table);
    let credentials = credentials::of_source(table);
    let cap = table.count("max_reply_bytes", 1..=usize::MAX);
    let fixed = request::Fixed::read(table);
    Box::new(HttpSource(Arc::new(Api::new(
        base,
        fixed,
        &credentials,
        cap.unwrap_or(DEFAULT_MAX_REPLY_BYTES),
    ))))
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
    credentials::of_url(&url);
    Some(url)
}
