//! `#[arg(…)]`, on a function's parameter or on a `#[data]` field.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    Attribute, Expr, ExprRange, Lit, LitStr, RangeLimits, Token, meta::ParseNestedMeta,
    spanned::Spanned,
};

use crate::errors::{Errors, signature_error, unknown_key};

const KEYS: [&str; 9] = [
    "default", "range", "above", "length", "pattern", "rename", "flatten", "complete", "claims",
];

#[derive(Default)]
pub struct Arg {
    /// An expression of the parameter's type.
    pub default: Option<TokenStream>,
    pub rename: Option<LitStr>,
    pub flatten: bool,
    /// Where `claims` stands, if the parameter is the caller's claims.
    pub claims: Option<proc_macro2::Span>,
    /// The function that suggests values, in a prompt or a resource.
    pub complete: Option<Expr>,
    /// Calls on the library's `Bounds`.
    bounds: TokenStream,
}

impl Arg {
    /// Reads the `#[arg]` attributes, and removes them: the compiler does not know them.
    pub fn take(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> Self {
        let mut arg = Self::default();
        for attribute in attributes.extract_if(.., |attribute| attribute.path().is_ident("arg")) {
            if let Err(error) = attribute.parse_nested_meta(|meta| arg.read(&meta)) {
                errors.push(error);
            }
        }
        arg
    }

    /// An expression of type `Bounds`, if there are any.
    pub fn bounds(&self) -> Option<TokenStream> {
        let calls = &self.bounds;
        (!calls.is_empty()).then(|| quote!(::plaintool::Bounds::default() #calls))
    }

    fn read(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        match meta.path.to_token_stream().to_string().as_str() {
            "default" if meta.input.peek(Token![=]) => {
                self.default = Some(converted(&meta.value()?.parse()?))
            }
            "default" => {
                self.default =
                    Some(quote_spanned!(meta.path.span()=> ::core::default::Default::default()))
            }
            "range" => {
                let range = range(meta, "range = 1..=30")?;
                let start = range.start.iter().map(|start| quote!(.minimum(#start)));
                let end = range.end.iter().map(|end| match range.limits {
                    RangeLimits::Closed(_) => quote!(.maximum(#end)),
                    RangeLimits::HalfOpen(_) => quote!(.below(#end)),
                });
                self.bounds.extend(start.chain(end));
            }
            "above" => {
                let floor: Expr = meta.value()?.parse()?;
                self.bounds.extend(quote!(.above(#floor)));
            }
            "length" => {
                let range = range(meta, "length = 1..=80")?;
                self.bounds.extend(quote!(.length(#range)));
            }
            "pattern" => {
                let pattern: Expr = meta.value()?.parse()?;
                self.bounds.extend(quote!(.pattern(#pattern)));
            }
            "rename" => self.rename = Some(meta.value()?.parse()?),
            "claims" => self.claims = Some(meta.path.span()),
            "flatten" => self.flatten = true,
            "complete" => self.complete = Some(meta.value()?.parse()?),
            other => return Err(unknown_key(meta.path.span(), other, "arg", &KEYS)),
        }
        Ok(())
    }
}

fn range(meta: &ParseNestedMeta, example: &str) -> syn::Result<ExprRange> {
    match meta.value()?.parse()? {
        Expr::Range(range) => Ok(range),
        other => Err(signature_error(
            other.span(),
            "this is not a range",
            format!("write one such as `{example}`"),
        )),
    }
}

/// Lets a string literal stand for a `String` or a `PathBuf`.
fn converted(value: &Expr) -> TokenStream {
    match value {
        Expr::Lit(literal) if matches!(literal.lit, Lit::Str(_)) => {
            quote_spanned!(value.span()=> ::plaintool::__private::FromText::from_text(#value))
        }
        _ => value.to_token_stream(),
    }
}
