//! The rules that need the fields of another type, which a macro cannot see.
//!
//! The standard still words each fault. The compiler only looks the name up, in the constant
//! outline that `#[data]` gives a type, and raises the fault if the look-up fails.

use plaintool_standard::{
    Draft, Field, check_tool, identifiers,
    rules::{input_data_line, returns_fields},
};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Type;

use crate::{data::OUTLINE_DEPTH, function::Function};

/// Stands in a message for the field name that only the compiler knows.
const UNKNOWN_NAME: &str = "\0";

pub fn assertions(function: &Function, draft: &Draft) -> TokenStream {
    let mut checks = promised_fields(function, draft);
    checks.extend(required_fields(function, draft));
    let import = quote!(
        #[allow(unused_imports)]
        use ::plaintool::__private::Opaque as _;
    );
    checks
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

fn required_fields(function: &Function, draft: &Draft) -> Option<TokenStream> {
    let input = function
        .arguments()
        .find(|argument| argument.name == input_data_line::PARAMETER && !argument.arg.flatten)?;
    let unnamed = Field {
        name: UNKNOWN_NAME.into(),
        required: true,
        ..Field::default()
    };
    let parameter = Field {
        name: input.name.clone(),
        description: input.description.clone(),
        required: true,
        fields: vec![unnamed],
    };
    let faults = check_tool(&Draft {
        parameters: vec![parameter],
        ..draft.clone()
    });
    let fault = faults
        .iter()
        .find(|fault| fault.rule == input_data_line::RULE)?
        .to_string();
    let (before, after) = fault.split_once(UNKNOWN_NAME)?;

    let (outline, named) = (outline(&input.ty), identifiers(&input.description));
    let message = quote!(#outline.unnamed_required(&[#(#named),*], #before, #after));
    Some(
        quote_spanned!(input.described_at=> if let ::core::option::Option::Some(message) = #message { ::core::panic!("{}", message.as_str()) }),
    )
}
