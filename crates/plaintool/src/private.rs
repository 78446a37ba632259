//! What the macros' output needs beyond the public builder. Not part of the API.

use std::{marker::PhantomData, ops::Deref};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use crate::arguments::explicit_null::{keep_null, present};
pub use crate::outline::{Opaque, Outline, OutlineOf, Outlined};
use crate::{Answer, Builder, Call, Error, Param, Result, error::foreign};

/// `Returned::<R>::into_result` takes a `Result` or a plain value: Rust prefers the inherent
/// function where it exists, and otherwise falls back on [`Plain`].
pub struct Returned<R>(PhantomData<R>);

impl<T, E> Returned<Result<T, E>> {
    /// Converts the error.
    pub fn into_result<const SEND: bool>(returned: Result<T, E>) -> Result<T>
    where
        E: Failure<SEND>,
    {
        returned.map_err(Failure::into_error)
    }
}

/// What a function may fail with. `SEND` only keeps the two implementations apart.
#[diagnostic::on_unimplemented(
    message = "[signature] `{Self}` cannot be a tool's error",
    note = "return `plaintool::Result`, or implement `From<{Self}>` for `plaintool::Error`"
)]
pub trait Failure<const SEND: bool> {
    /// The error for the model.
    fn into_error(self) -> Error;
}

#[diagnostic::do_not_recommend]
impl<E: Into<Error>> Failure<true> for E {
    fn into_error(self) -> Error {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl Failure<false> for Box<dyn std::error::Error> {
    fn into_error(self) -> Error {
        foreign::to_error(&*self)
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

/// A `&T` parameter. In the same way, it is shared if `T` is `Sync`, and otherwise [`InTurn`].
pub struct Borrowed<T>(PhantomData<T>);

impl<T: Send + Sync + 'static> Borrowed<T> {
    /// [`Builder::state`].
    pub fn declare<Spec>(builder: Builder<Spec>) -> Builder<Spec> {
        builder.state::<T>()
    }

    /// [`Call::state`].
    pub fn take(call: &mut Call) -> Result<impl Deref<Target = T> + Send + use<T>> {
        call.state()
    }
}

/// The fall-back of [`Borrowed`].
pub trait InTurn<T> {
    /// [`Builder::state_in_turn`].
    fn declare<Spec>(builder: Builder<Spec>) -> Builder<Spec>
    where
        T: Send + 'static,
    {
        builder.state_in_turn::<T>()
    }

    /// [`Call::state_in_turn`].
    fn take(call: &mut Call) -> Result<impl Deref<Target = T> + Send + use<T, Self>>
    where
        T: Send + 'static,
    {
        call.state_in_turn()
    }
}

impl<T> InTurn<T> for Borrowed<T> {}

/// In the same way, `Nesting::<T>::IS_OPTION_OF_OPTION` sees through an alias.
pub struct Nesting<T: ?Sized>(PhantomData<T>);

impl<T> Nesting<Option<Option<T>>> {
    /// It is.
    pub const IS_OPTION_OF_OPTION: bool = true;
}

/// The fall-back of [`Nesting`].
pub trait Shallow {
    /// It is not.
    const IS_OPTION_OF_OPTION: bool = false;
}

impl<T: ?Sized> Shallow for Nesting<T> {}

/// Puts a function into a chain of builder calls.
pub trait Apply: Sized {
    /// Calls it.
    fn apply(self, function: fn(Self) -> Self) -> Self {
        function(self)
    }
}

impl<Spec> Apply for Builder<Spec> {}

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

/// A type whose default can be written as a string.
#[diagnostic::on_unimplemented(
    message = "[signature] a string cannot be the default of `{Self}`",
    label = "write a value of that type; for an enum, `{Self}::…`"
)]
pub trait FromText {
    /// The default.
    fn from_text(text: &'static str) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: From<&'static str>> FromText for T {
    fn from_text(text: &'static str) -> Self {
        text.into()
    }
}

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
