//! Repairs and validates arguments against a portable schema.

pub(crate) mod explicit_null;
pub(crate) mod foreign;
mod node;
mod problem;
pub(crate) mod reader;
mod relaxed;
mod repair;
pub(crate) mod typed;
mod validate;

pub(crate) use node::Validator;
pub(crate) use problem::{Problem, abridged, refusal};
pub(crate) use relaxed::relaxed;
