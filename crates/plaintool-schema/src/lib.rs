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
mod property;
mod resolver;
mod respell;
pub mod surrogates;
mod view;

pub use definitions::{remove_unused_definitions, unused_definitions};
pub use dialect::Dialect;
pub use expansion::{Cycle, Expansion, MAX_INLINED_SCHEMAS, expand, has_references, multiplies};
pub use inline::{InlineError, Inliner, inline, merged};
pub use json::{Object, ValueExt, any_member, type_of};
pub use property::{Held, Property, all_properties};
pub use resolver::Resolver;
pub use respell::{remove_null, respell};
pub use view::Schema;
