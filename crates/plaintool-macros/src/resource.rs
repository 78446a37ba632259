//! `#[resource]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, LitStr, parse::Parser, spanned::Spanned};

use crate::{
    errors::{Errors, unknown_key},
    function::Function,
};

pub fn expand(attributes: TokenStream, function: &Function, errors: &mut Errors) -> TokenStream {
    let (mut uri, mut name, mut settings) = (None::<LitStr>, function.name(), TokenStream::new());
    let parser = syn::meta::parser(|meta| {
        match meta.path.to_token_stream().to_string().as_str() {
            "uri" => uri = Some(meta.value()?.parse()?),
            "name" => name = meta.value()?.parse::<LitStr>()?.value(),
            "title" | "mime_type" | "scopes" | "allow" => {
                let (method, value): (_, Expr) = (&meta.path, meta.value()?.parse()?);
                settings.extend(quote!(.#method(#value)));
            }
            other => {
                return Err(unknown_key(
                    meta.path.span(),
                    other,
                    "resource",
                    &["uri", "name", "title", "mime_type", "scopes", "allow"],
                ));
            }
        }
        Ok(())
    });
    match (parser.parse2(attributes), &uri) {
        (Err(error), _) => errors.push(error),
        (Ok(()), None) => errors.signature(
            Span::call_site(),
            "the resource has no URI",
            "write `#[resource(uri = \"tickets://{id}\")]`",
        ),
        (Ok(()), Some(_)) => {}
    }
    function.check_described("resource", errors);

    let built = errors.is_empty().then(|| {
        let (description, parameters, run) = (
            &function.comment.description,
            function.declare_parameters(),
            function.run(None),
        );
        quote!(::plaintool::Resource::builder(#uri, #name, #description) #settings #parameters #run)
    });
    function.definition("Resource", built)
}
