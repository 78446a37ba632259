//! What the macros' output needs beyond the public builder. Not part of the API.

use std::marker::PhantomData;

pub use crate::outline::{Member, Opaque, Outline, OutlineOf, Outlined};
use crate::{Error, Result};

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
