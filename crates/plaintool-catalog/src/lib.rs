//! Any MCP server's tool list, and what each client makes of it.
//!
//! A [`Catalog`] keeps tools exactly as the server sent them, faults included, so that they can
//! be checked, compared and documented.

mod catalog;
pub mod clients;
mod dialect;
mod json;
pub mod keywords;
mod redactor;
pub mod reference;
pub mod surrogates;
mod tool;

pub use catalog::{Catalog, ParseError};
pub use clients::{Change, Client, Verdict, View};
pub use dialect::Dialect;
pub use json::Json;
pub use redactor::Redactor;
pub use tool::{Hints, Tool};
