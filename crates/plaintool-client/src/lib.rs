//! An MCP client that copes with real servers, and the config files of MCP hosts.
//!
//! The client is synchronous, speaks every revision from 2024-11-05 to 2026-07-28 over stdio and
//! HTTP, and keeps tools and results as the server sent them, so that invalid ones can be examined.
//!
//! ```no_run
//! use plaintool_client::{Client, Endpoint, Launch, Settings};
//!
//! let endpoint = Endpoint::Stdio(Launch::new("node", ["server.js"]));
//! let catalog = Client::connect(&endpoint, &Settings::default())?.list_tools()?;
//! # Ok::<(), plaintool_client::Error>(())
//! ```

mod call;
mod client;
mod endpoint;
mod error;
mod handshake;
pub mod hosts;
mod http;
mod listing;
mod message;
mod session;
mod stdio;

pub use call::{Answer, Progress, Question, ToolResult, Unattended, User};
pub use client::Client;
pub use endpoint::{Endpoint, Era, Launch, Remote, Settings};
pub use error::{Error, RpcError};
pub use stdio::stop_all_servers;
