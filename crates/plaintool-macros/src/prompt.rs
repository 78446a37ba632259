//! `#[prompt]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, LitStr, parse::Parser, spanned::Spanned};

use crate::{
    errors::{Errors, unknown_key},
    function::Function,
};

pub fn expand(attributes: TokenStream, function: &Function, errors: &mut Errors) -> TokenStream {
    let mut name = function.name();
    let mut settings = TokenStream::new();
    let parser = syn::meta::parser(|meta| {
        match meta.path.to_token_stream().to_string().as_str() {
            "name" => name = meta.value()?.parse::<LitStr>()?.value(),
            "title" | "scopes" | "allow" => {
                let method = &meta.path;
                let value: Expr = meta.value()?.parse()?;
                settings.extend(quote!(.#method(#value)));
            }
            other => {
                return Err(unknown_key(
                    meta.path.span(),
                    other,
                    "prompt",
                    &["name", "title", "scopes", "allow"],
                ));
            }
        }
        Ok(())
    });
    if let Err(error) = parser.parse2(attributes) {
        errors.push(error);
    }
    function.check_described("prompt", errors);

    let built = errors.is_empty().then(|| {
        let (description, parameters, run) = (
            &function.comment.description,
            function.declare_parameters(),
            function.run(None),
        );

        quote!(::plaintool::Prompt::builder(#name, #description) #settings #parameters #run)
    });
    function.definition("Prompt", built)
}
