//! Reads JSON Schemas: their keywords, references and properties.
//!
//! A schema is a [`serde_json::Value`], and nothing about it is assumed to be valid. Only
//! references within a schema are followed; nothing is fetched.

mod definitions;
mod dialect;
mod expansion;
mod inline;
mod json;
pub mod keywords;
pub mod pointer;
mod resolver;
pub mod surrogates;
mod view;

pub use definitions::{remove_unused_definitions, unused_definitions};
pub use dialect::Dialect;
pub use expansion::{Cycle, Expansion, MAX_INLINED_SCHEMAS, expand, has_references, multiplies};
pub use inline::{InlineError, inline, merged};
pub use json::{ValueExt, any_member, type_of};
pub use resolver::Resolver;
pub use view::Schema;
