//! Repairs and validates arguments against a portable schema.

mod node;
mod problem;
mod repair;
mod validate;

pub(crate) use node::Validator;
pub(crate) use problem::{Problem, abridged, refusal};
