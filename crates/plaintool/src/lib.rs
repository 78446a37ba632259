//! MCP servers in which a typed, documented function is a tool.
//!
//! ```no_run
#![doc = include_str!("../examples/greeter.rs")]
//! ```
//!
//! The doc comment is the description, the signature is the schema, and a description that would
//! mislead a model does not compile. Start with [`macro@tool`], [`macro@data`] and [`Server`].

mod access;
mod arguments;
mod caller;
mod claims_read;
mod content;
mod context;
mod define;
mod engine;
mod error;
mod hook;
#[cfg(feature = "http")]
pub mod http;
mod logging;
mod macros;
mod options;
mod outline;
mod paging;
mod record;
mod run;
mod schema;
mod scrubber;
mod secret;
mod server;
mod signals;
mod stake;
mod state;
mod tasks;
pub mod testing;
mod tool_set;
mod whole;
mod wire;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

pub use caller::Caller;
pub use content::{Content, Contents, WithContent};
pub use context::{CancelGuard, Context};
pub use define::{
    Answer, Builder, Call, IntoMessages, Message, Param, Prompt, PromptSpec, Resource,
    ResourceSpec, Tool, ToolSpec,
};
pub use error::{Error, ErrorType, Result};
pub use hook::{HookedCall, Outcome};
pub use macros::{data, prompt, resource, tool};
pub use options::{Confirm, Options};
pub use paging::{Page, Paging};
pub use plaintool_standard::{self as standard, Effect, Fault, Level};
pub use schema::Bounds;
pub use scrubber::scrub;
pub use secret::Secret;
pub use server::Server;
pub use stake::Stake;
pub use tool_set::ToolSet;

// The libraries that a tool's types and body are likely to need, in the versions that fit.
#[cfg(feature = "chrono")]
pub use chrono;
#[cfg(feature = "jiff")]
pub use jiff;
#[cfg(feature = "uuid")]
pub use uuid;
pub use {schemars, serde, serde_json, tokio, tracing};

/// Everything that a typical server needs.
pub mod prelude {
    pub use std::process::ExitCode;

    pub use serde_json::{Value, json};

    pub use crate::{
        Content, Context, Error, Message, Page, Paging, Result, Secret, Server, WithContent, data,
        prompt, prompts, resource, resources, tool, tools,
    };
}

/// The tests compile and run the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/standard.md")]
#[doc = include_str!("../../../docs/tools.md")]
#[doc = include_str!("../../../docs/confirmation.md")]
#[doc = include_str!("../../../docs/resources-and-prompts.md")]
#[doc = include_str!("../../../docs/tasks.md")]
#[doc = include_str!("../../../docs/testing.md")]
#[doc = include_str!("../../../docs/production.md")]
mod manual {}
