//! The rule that needs the fields of another type, which a macro cannot see.
//!
//! The standard still words each fault. The compiler only looks the name up, in the constant
//! outline that `#[data]` gives a type, and raises the fault if the look-up fails.

use plaintool_standard::{Draft, rules::returns_fields};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Type;

use crate::{data::OUTLINE_DEPTH, function::Function};

pub fn assertions(function: &Function, draft: &Draft) -> TokenStream {
    let import = quote!(
        #[allow(unused_imports)]
        use ::plaintool::__private::Opaque as _;
    );
    promised_fields(function, draft)
        .into_iter()
        .map(|check| quote!(const _: () = { #import #check };))
        .collect()
}

fn outline(ty: &Type) -> TokenStream {
    quote!(::plaintool::__private::OutlineOf::<#ty, #OUTLINE_DEPTH>::OUTLINE)
}

fn promised_fields(function: &Function, draft: &Draft) -> Vec<TokenStream> {
    let result = outline(&function.returned());
    let arguments: Vec<TokenStream> = function
        .arguments()
        .map(|argument| outline(&argument.ty))
        .collect();
    returns_fields::claims(draft)
        .into_iter()
        .filter(|(name, _)| draft.parameters.iter().all(|parameter| parameter.name != *name))
        .map(|(name, fault)| {
            let message = fault.to_string();
            let known = quote!(#result.may_have(#name) #(|| #arguments.has(#name))*);
            quote_spanned!(function.locate(&fault)=> if !(#known) { ::core::panic!("{}", #message) })
        })
        .collect()
}
