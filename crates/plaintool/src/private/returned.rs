//! What a function returns, as the library's `Result`.

use std::marker::PhantomData;

use crate::{Context, Error, Result};

/// `Returned::<R>::into_result` takes a `Result` or a plain value: Rust prefers the inherent
/// function where it exists, and otherwise falls back on [`Plain`].
pub struct Returned<R>(PhantomData<R>);

impl<T, E> Returned<Result<T, E>> {
    /// Converts the error.
    pub fn into_result<const SEND: bool>(returned: Result<T, E>, context: &Context) -> Result<T>
    where
        E: Failure<SEND>,
    {
        returned.map_err(|error| error.into_error(context))
    }
}

/// What a function may fail with. `SEND` only keeps the two implementations apart.
#[diagnostic::on_unimplemented(
    message = "[signature] `{Self}` cannot be a tool's error",
    note = "return `plaintool::Result`, or implement `std::error::Error` for it and give `Server::map_error` its words"
)]
pub trait Failure<const SEND: bool> {
    /// The error for the model.
    fn into_error(self, context: &Context) -> Error;
}

#[diagnostic::do_not_recommend]
impl<E: Into<Error>> Failure<true> for E {
    fn into_error(self, _: &Context) -> Error {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl Failure<false> for Box<dyn std::error::Error> {
    fn into_error(self, context: &Context) -> Error {
        context.mappings().convert(&*self)
    }
}

/// The fall-back of [`Returned`].
pub trait Plain<T> {
    /// Wraps the value.
    fn into_result(returned: T, _: &Context) -> Result<T> {
        Ok(returned)
    }
}

impl<T> Plain<T> for Returned<T> {}
