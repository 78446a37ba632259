//! `#[prompt]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{LitStr, parse::Parser, spanned::Spanned};

use crate::{
    errors::{Errors, unknown_key},
    function::Function,
};

pub fn expand(attributes: TokenStream, function: &Function, errors: &mut Errors) -> TokenStream {
    let (mut name, mut title) = (function.name(), None::<LitStr>);
    let parser = syn::meta::parser(|meta| {
        match meta.path.to_token_stream().to_string().as_str() {
            "name" => name = meta.value()?.parse::<LitStr>()?.value(),
            "title" => title = Some(meta.value()?.parse()?),
            other => {
                return Err(unknown_key(
                    meta.path.span(),
                    other,
                    "prompt",
                    &["name", "title"],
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
        let title = title.map(|title| quote!(.title(#title)));
        quote!(::plaintool::Prompt::builder(#name, #description) #title #parameters #run)
    });
    function.definition("Prompt", built)
}
