//! `#[tool]`.

mod attributes;
mod deferred;

use plaintool_standard::{
    Draft, Effect, Fault, Level, Place, check_tool, rules::undescribed_parameter,
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Type, spanned::Spanned};

use crate::{errors::Errors, function::Function};
use attributes::Attributes;

pub fn expand(attributes: TokenStream, function: &Function, errors: &mut Errors) -> TokenStream {
    let attributes = Attributes::parse(attributes, errors);
    let draft = Draft {
        name: attributes.name.clone().unwrap_or_else(|| function.name()),
        description: function.comment.description.clone(),
        effect: attributes.effect,
        level: attributes.level.clone(),
        parameters: function.fields(),
        ..Draft::default()
    };
    for mut fault in check_tool(&draft) {
        if is_about_nested_paging(&fault, function) {
            fault.help =
                "put `#[arg(flatten)]` on it, which gives the tool `limit` and `cursor`".into();
        }
        // What seems to be missing from an attribute that could not be read may only be misspelt.
        if fault.place != Place::Attributes || attributes.understood {
            errors.fault(function.locate(&fault), &fault);
        }
    }
    check_signature(function, &attributes, errors);

    let built = errors
        .is_empty()
        .then(|| build(function, &attributes, &draft))
        .flatten();
    let (definition, assertions) = (
        function.definition("Tool", built),
        (!function.is_method()).then(|| deferred::assertions(function, &draft)),
    );
    quote!(#definition #assertions)
}

/// Whether the fault is that a `Paging` has no description, when it should not need one.
fn is_about_nested_paging(fault: &Fault, function: &Function) -> bool {
    let is_paging = |ty: &Type| matches!(ty, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == "Paging"));
    fault.rule == undescribed_parameter::RULE
        && function.arguments().any(|argument| {
            fault.place == Place::parameter(&[&argument.name]) && is_paging(&argument.ty)
        })
}

fn check_signature(function: &Function, attributes: &Attributes, errors: &mut Errors) {
    if attributes.effect == Some(Effect::Reads) {
        let help =
            "take `&State`, or declare the effect as `adds`, `sets`, `overwrites` or `discards`";
        function.refuse_mutable_state("a tool that `reads`", help, errors);
    }
    let span = function.signature.ident.span();
    match (&attributes.level, &function.block) {
        (Some(Level::Planned(_)), Some(block)) if !block.stmts.is_empty() => {
            errors.signature(
                span,
                "a planned tool has a body, which would never run",
                "end the signature with `;`, or raise the level",
            );
        }
        (Some(Level::Planned(_)) | None, _) | (_, Some(_)) => {}
        (Some(_), None) => errors.signature(
            span,
            "the tool has no body",
            "give it one, or declare the level as `planned`",
        ),
    }
    if let (Some(loses), Some(effect)) = (&attributes.loses, attributes.effect)
        && !effect.hints().destructive
    {
        errors.signature(
            loses.span(),
            format!("a tool that `{effect}` loses nothing"),
            "remove `loses`, or declare `overwrites` or `discards`",
        );
    }
    for suggest in function
        .arguments()
        .filter_map(|argument| argument.arg.complete.as_ref())
    {
        errors.signature(
            suggest.span(),
            "MCP completes the arguments of prompts and resources, not of tools",
            "remove `complete`",
        );
    }
}

fn build(function: &Function, attributes: &Attributes, draft: &Draft) -> Option<TokenStream> {
    let Draft {
        name, description, ..
    } = draft;
    let variant = |name: &str| format_ident!("{}", plaintool_standard::title_from_name(name));
    let (effect, level) = (variant(draft.effect?.name()), draft.level.as_ref()?);
    let (level_name, reason) = (
        variant(level.name()),
        level.reason().map(|reason| quote!((#reason.into()))),
    );
    let (settings, parameters, result_of) = (
        &attributes.settings,
        function.declare_parameters(),
        function.result_of(),
    );
    let output = quote_spanned!(function.returned().span()=> ::plaintool::__private::output_schema(#result_of));
    let finish = match level {
        Level::Planned(_) => quote!(.unimplemented()),
        _ => function.run(attributes.loses.as_ref()),
    };
    Some(quote! {
        ::plaintool::Tool::builder(#name, #description, ::plaintool::Effect::#effect, ::plaintool::Level::#level_name #reason)
            .family(::plaintool::__private::module_name(::core::module_path!()))
            #settings
            #parameters
            .output_schema(#output)
            #finish
    })
}
