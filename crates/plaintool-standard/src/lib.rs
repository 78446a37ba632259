//! The tool description standard: its model, parser and rules.
//!
//! A [`Draft`] is a tool as the rules see it. The macros make one from a function, the library
//! from a tool's schemas, and `plaintool check` from any server's tool list. All three then run
//! the same [`check_tool`] and [`check_server`].

mod description;
mod doc_comment;
mod draft;
mod effect;
mod level;
mod place;
pub mod rules;
#[cfg(feature = "json")]
mod schema;
mod text;

pub use description::{Description, Part, as_unavailable};
pub use doc_comment::{ArgumentLine, DocComment};
pub use draft::{Draft, Field, Vocabulary};
pub use effect::{Effect, Hints};
pub use level::Level;
pub use place::Place;
pub use rules::{Fault, Rule, check_fields, check_server, check_tool};
pub use text::{as_sent, identifiers, nearest, title_from_name, words};
