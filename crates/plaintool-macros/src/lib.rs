//! The attribute macros of plaintool. Use them through the `plaintool` crate, which documents them.
//!
//! Each macro parses its item, holds it to the standard and expands to the library's public
//! builder. An item with faults is still emitted, so one mistake gives one error.

mod arg;
mod data;
mod docs;
mod errors;
mod explicit_null;
mod function;
mod prompt;
mod resource;
mod serde_options;
mod tool;

use proc_macro::TokenStream;

#[allow(missing_docs, reason = "documented where `plaintool` re-exports it")]
#[proc_macro_attribute]
pub fn tool(attributes: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(attributes.into(), item.into(), tool::expand).into()
}

#[allow(missing_docs, reason = "documented where `plaintool` re-exports it")]
#[proc_macro_attribute]
pub fn data(attributes: TokenStream, item: TokenStream) -> TokenStream {
    data::expand(attributes.into(), item.into()).into()
}

#[allow(missing_docs, reason = "documented where `plaintool` re-exports it")]
#[proc_macro_attribute]
pub fn resource(attributes: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(attributes.into(), item.into(), resource::expand).into()
}

#[allow(missing_docs, reason = "documented where `plaintool` re-exports it")]
#[proc_macro_attribute]
pub fn prompt(attributes: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(attributes.into(), item.into(), prompt::expand).into()
}
