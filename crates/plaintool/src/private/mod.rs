//! What the macros' output needs beyond the public builder. Not part of the API.

mod loss;
mod returned;

use std::{marker::PhantomData, ops::Deref};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use crate::arguments::explicit_null::{
    is_left_out, note_bare_nulls, note_nulls, present, unrequire_bare,
};
pub use crate::outline::{Opaque, Outline, OutlineOf, Outlined};
use crate::{Answer, Builder, Call, Context, Param, Result, schema::marker};
pub use loss::{Loss, needs_loss};
pub use returned::{Failure, Plain, Returned};

/// A `&T` parameter. As with [`Returned`], it is shared if `T` is `Sync`, and otherwise [`InTurn`].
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

/// Marks a variant of a `#[data]` enum whose data has a key of its own.
pub fn own_variant(schema: &mut schemars::Schema) {
    schema.insert(marker::OWN_VARIANT.into(), true.into());
}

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
    note = "put `#[data]` on the type; if it is the server's state, take it by reference",
    note = "a type from another crate needs that crate's `serde` feature, and its feature or schemars' for `JsonSchema`"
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
    note = "put `#[data]` on the type",
    note = "a type from another crate needs that crate's `serde` feature, and its feature or schemars' for `JsonSchema`"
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
pub fn output_schema<R, A: Output>(_: impl Fn(R, &Context) -> Result<A>) -> Value {
    A::schema()
}
