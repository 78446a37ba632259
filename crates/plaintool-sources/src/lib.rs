//! MCP tools over SQLite, PostgreSQL, HTTP APIs and folders, from a config file.
//!
//! A [`Config`] is the text of a `plaintool.toml`. Loading it gives a [`plaintool::Server`], or
//! every [`Fault`] in the file with its place. Tools go through the library's public builder, so
//! they meet the same standard, confirmation and limits as tools written in Rust.
//!
//! ```
//! use plaintool::prelude::*;
//! use plaintool_sources::{Config, Mode};
//!
//! let shop = Config::demo().load(Mode::Serve).unwrap().server.test_client();
//! let found = shop.call("search_customers", json!({"query": "okafor"})).unwrap();
//! assert_eq!(found["items"][0]["name"], "Ada Okafor");
//! ```

mod config;
mod init;
mod json;
mod kinds;
mod load;
mod placeholders;
mod source;
mod sql;
mod text;

pub use config::{Config, Fault, Faults, Loaded, Mode, read_env_file};
pub use init::{Database, Draft, Visibility, draft, grants};
