//! Classes the changes between two versions of an MCP server's tools.
//!
//! [`diff`] calls a change to an input schema safe only when it can show that every call the old
//! schema accepts is accepted by the new one. What it cannot show either way is
//! [`Class::Unclassified`].

mod change;
mod promises;
mod report;
mod schema;
mod tools;

pub use change::{Change, Class};
pub use report::{markdown, text};
pub use tools::diff;
