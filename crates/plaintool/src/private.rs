//! What the macros' output needs beyond the public builder. Not part of the API.

use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use crate::outline::{Member, Opaque, Outline, OutlineOf, Outlined};
use crate::{Answer, Call, Error, Param, Result};

/// `Returned::<R>::into_result` takes a `Result` or a plain value: Rust prefers the inherent
/// function where it exists, and otherwise falls back on [`Plain`].
pub struct Returned<R>(PhantomData<R>);

impl<T, E> Returned<Result<T, E>> {
    /// Converts the error.
    pub fn into_result(returned: Result<T, E>) -> Result<T>
    where
        E: Into<Error>,
    {
        returned.map_err(Into::into)
    }
}

/// The fall-back of [`Returned`].
pub trait Plain<T> {
    /// Wraps the value.
    fn into_result(returned: T) -> Result<T> {
        Ok(returned)
    }
}

impl<T> Plain<T> for Returned<T> {}

/// The last segment of a module's path.
pub fn module_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// What an argument's type must be. One trait gives one error where serde's and schemars' give several.
#[diagnostic::on_unimplemented(
    message = "[signature] `{Self}` cannot be an argument",
    label = "it has no schema",
    note = "put `#[data]` on the type; if it is the server's state, take it by reference"
)]
pub trait Argument: JsonSchema + DeserializeOwned {}

#[diagnostic::do_not_recommend]
impl<T: JsonSchema + DeserializeOwned> Argument for T {}

/// [`Param::of`].
pub fn param<T: Argument>(name: &str, description: &str) -> Param {
    Param::of::<T>(name, description)
}

/// [`Call::arg`].
pub fn argument<T: Argument>(call: &Call, name: &str) -> Result<T> {
    call.arg(name)
}

/// What a tool's function must return, in the same way.
#[diagnostic::on_unimplemented(
    message = "[signature] a tool cannot return `{Self}`",
    label = "it has no schema",
    note = "put `#[data]` on the type"
)]
pub trait Output: Answer {
    /// The schema of its JSON.
    fn schema() -> Value;
}

#[diagnostic::do_not_recommend]
impl<A: Answer<Value: JsonSchema>> Output for A {
    fn schema() -> Value {
        crate::schema::of_result::<A::Value>()
    }
}

/// The schema of what this conversion from a function's return type gives.
pub fn output_schema<R, A: Output>(_: impl Fn(R) -> Result<A>) -> Value {
    A::schema()
}
