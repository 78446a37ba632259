//! Any MCP server's tool list, and what each client makes of it.
//!
//! A [`Catalog`] keeps tools exactly as the server sent them, faults included, so that they can
//! be checked, compared and documented.

mod catalog;
pub mod clients;
mod tool;

pub use catalog::{Catalog, ParseError};
pub use clients::{Change, Client, Verdict, View};
pub use tool::{Hints, Tool};
