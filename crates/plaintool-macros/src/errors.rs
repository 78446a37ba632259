//! Gathers every fault of an item, so that all are reported at once.

use plaintool_standard::{Fault, Place, nearest, rules::signature};
use proc_macro2::{Span, TokenStream};

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub fn fault(&mut self, span: Span, fault: &Fault) {
        self.push(syn::Error::new(span, fault));
    }

    /// A fault in how the item is declared, rather than in what its text says.
    pub fn signature(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.push(signature_error(span, message, help));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0
            .into_iter()
            .map(syn::Error::into_compile_error)
            .collect()
    }
}

pub fn signature_error(
    span: Span,
    message: impl Into<String>,
    help: impl Into<String>,
) -> syn::Error {
    syn::Error::new(
        span,
        signature::RULE.fault("", Place::Attributes, message, help),
    )
}

/// The error for a key that an attribute does not have.
pub fn unknown_key(span: Span, key: &str, attribute: &str, known: &[&str]) -> syn::Error {
    let help = match nearest(key, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("it takes {}", known.join(", ")),
    };
    signature_error(span, format!("`#[{attribute}]` has no `{key}`"), help)
}
