//! Looks for an option among `#[serde(…)]` attributes.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Attribute;

/// Whether the attributes give serde one of these options, also under `cfg_attr`.
pub fn has_option(attributes: &[Attribute], names: &[&str]) -> bool {
    (attributes.iter()).any(|attribute| has(attribute.meta.to_token_stream(), names))
}

fn has(tokens: TokenStream, names: &[&str]) -> bool {
    let is_named =
        |token| matches!(token, TokenTree::Ident(ident) if names.iter().any(|name| ident == name));
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    tokens.windows(2).any(|pair| match pair {
        [TokenTree::Ident(name), TokenTree::Group(options)] if name == "serde" => {
            options.stream().into_iter().any(is_named)
        }
        [TokenTree::Ident(name), TokenTree::Group(inner)] if name == "cfg_attr" => {
            has(inner.stream(), names)
        }
        _ => false,
    })
}
