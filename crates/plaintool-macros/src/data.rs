//! `#[data]`: serde's and schemars' derives, described fields, and the type's outline.

use plaintool_standard::check_fields;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use serde_derive_internals::{
    Ctxt, Derive,
    ast::{Container, Data, Field},
    attr::TagType,
};
use syn::{DeriveInput, ext::IdentExt, parse_quote, spanned::Spanned};

use crate::{arg::Arg, docs::Docs, errors::Errors, explicit_null, serde_options::has_option};

/// How many levels of nested types an outline covers. The limit is what lets types be recursive;
/// names below it are checked when the server starts.
pub const OUTLINE_DEPTH: u8 = 4;

pub fn expand(attributes: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut input) = syn::parse2::<DeriveInput>(item.clone()) else {
        errors.signature(
            Span::call_site(),
            "`#[data]` goes on a struct or an enum",
            "for a function, use `#[tool]`",
        );
        let errors = errors.into_tokens();
        return quote!(#errors #item);
    };
    if !attributes.is_empty() {
        errors.signature(
            attributes.span(),
            "`#[data]` takes no arguments",
            "put serde's options in `#[serde(…)]` below it",
        );
    }
    let defaults = translate_args(&mut input, &mut errors);
    keep_values_in_order(&mut input);
    mark_variants(&mut input);
    explicit_null::keep(&mut input);

    let context = Ctxt::new();
    let container = Container::from_ast(
        &context,
        &input,
        Derive::Deserialize,
        &format_ident!("__private"),
    );
    // The derive reports mistakes in serde's attributes itself.
    let _ = context.check();
    let outlines = container.map(|container| {
        check_descriptions(&container, &mut errors);
        outlines(&container)
    });

    let errors = errors.into_tokens();
    quote! {
        #errors
        #[derive(::plaintool::serde::Serialize, ::plaintool::serde::Deserialize, ::plaintool::schemars::JsonSchema)]
        #[serde(crate = "::plaintool::serde")]
        #[schemars(crate = "::plaintool::schemars")]
        #input
        #defaults
        #outlines
    }
}

/// Rewrites `#[arg]` as serde's and schemars' attributes. Returns the functions that give defaults.
fn translate_args(input: &mut DeriveInput, errors: &mut Errors) -> TokenStream {
    let fields: Vec<&mut syn::Field> = match &mut input.data {
        syn::Data::Struct(data) => data.fields.iter_mut().collect(),
        syn::Data::Enum(data) => data
            .variants
            .iter_mut()
            .flat_map(|variant| &mut variant.fields)
            .collect(),
        syn::Data::Union(_) => Vec::new(),
    };
    let mut defaults = TokenStream::new();
    for (index, field) in fields.into_iter().enumerate() {
        let arg = Arg::take(&mut field.attrs, errors);
        if let Some(span) = arg.claims {
            errors.signature(
                span,
                "a field cannot hold the caller's claims, since the model would set it",
                "put `#[arg(claims)]` on a parameter of the function",
            );
        }
        if let Some(value) = &arg.default {
            let (function, ty) = (
                format_ident!("__default_{}_{index}", input.ident.unraw()),
                &field.ty,
            );
            defaults.extend(quote!(#[allow(non_snake_case)] fn #function() -> #ty { #value }));
            let path = function.to_string();
            field.attrs.push(parse_quote!(#[serde(default = #path)]));
        }
        field.attrs.extend(
            arg.bounds()
                .map(|bounds| parse_quote!(#[schemars(transform = #bounds)])),
        );
        field.attrs.extend(
            arg.rename
                .map(|name| parse_quote!(#[serde(rename = #name)])),
        );
        field
            .attrs
            .extend(arg.flatten.then(|| parse_quote!(#[serde(flatten)])));
        if let Some(suggest) = arg.complete {
            errors.signature(
                suggest.span(),
                "a field cannot be completed",
                "put `complete` on a parameter of a prompt or a resource",
            );
        }
    }
    defaults
}

/// schemars lists an enum's undescribed values before the described ones. An empty description on
/// each keeps the declared order, which often means something: low, medium, high.
fn keep_values_in_order(input: &mut DeriveInput) {
    let syn::Data::Enum(data) = &mut input.data else {
        return;
    };
    let is_described = |variant: &syn::Variant| !Docs::of(&variant.attrs).text.is_empty();
    let variants = &mut data.variants;
    if variants.iter().all(|variant| variant.fields.is_empty()) && variants.iter().any(is_described)
    {
        for variant in variants.iter_mut().filter(|variant| !is_described(variant)) {
            variant.attrs.push(parse_quote!(#[doc = ""]));
        }
    }
}

/// A variant's data needs a description where it has a key of its own. Only at start-up is it known
/// whether the type inside gives one.
fn mark_variants(input: &mut DeriveInput) {
    let syn::Data::Enum(data) = &mut input.data else {
        return;
    };
    if has_option(&input.attrs, &["tag", "untagged"]) && !has_option(&input.attrs, &["content"]) {
        return;
    }
    for variant in &mut data.variants {
        if !variant.fields.is_empty() && !has_option(&variant.attrs, &["untagged"]) {
            let mark = parse_quote!(#[schemars(transform = ::plaintool::__private::own_variant)]);
            variant.attrs.push(mark);
        }
    }
}

fn on_the_wire(field: &&Field) -> bool {
    !(field.attrs.skip_serializing() && field.attrs.skip_deserializing())
}

/// Whether the field appears under a key of its own.
fn is_keyed(container: &Container, field: &Field) -> bool {
    field.original.ident.is_some() && !field.attrs.flatten() && !container.attrs.transparent()
}

fn check_descriptions(container: &Container, errors: &mut Errors) {
    for field in container
        .data
        .all_fields()
        .filter(on_the_wire)
        .filter(|field| is_keyed(container, field))
    {
        let docs = Docs::of(&field.original.attrs);
        let span = docs.span(0).unwrap_or_else(|| field.member.span());
        let name = field.attrs.name().deserialize_name().value.clone();
        for fault in check_fields(
            "",
            &[plaintool_standard::Field {
                name,
                description: docs.text,
                ..Default::default()
            }],
        ) {
            errors.fault(span, &fault);
        }
    }
}

/// The type's names, as constants that `#[tool]` has the compiler check descriptions against.
fn outlines(container: &Container) -> TokenStream {
    let attributes = &container.attrs;
    if attributes
        .type_from()
        .or(attributes.type_try_from())
        .or(attributes.type_into())
        .is_some()
    {
        // It travels in another type's shape.
        return TokenStream::new();
    }
    let fields: Vec<&Field> = container.data.all_fields().filter(on_the_wire).collect();
    let keyed = fields.iter().filter(|field| is_keyed(container, field));
    let mut spellings: Vec<_> = keyed.clone().map(|field| field.attrs.name()).collect();
    let mut names = match attributes.tag() {
        TagType::Internal { tag } => vec![tag],
        TagType::Adjacent { tag, content } => vec![tag, content],
        TagType::External | TagType::None => Vec::new(),
    };
    if let Data::Enum(variants) = &container.data {
        spellings.extend(variants.iter().map(|variant| variant.attrs.name()));
    }
    names.extend(
        spellings
            .iter()
            .flat_map(|name| [&name.serialize_name().value, &name.deserialize_name().value]),
    );

    let (ident, (generics, arguments, clause)) =
        (&container.ident, container.generics.split_for_impl());
    let at_depth = |depth: u8| {
        let parts = fields.iter().map(|field| {
            let (ty, below, attributes) = (field.ty, depth - 1, &field.attrs);
            // Its type may be from a crate that this build does not have.
            let is_conditional = field
                .original
                .attrs
                .iter()
                .any(|attribute| attribute.path().is_ident("cfg"));
            match attributes
                .serialize_with()
                .or(attributes.deserialize_with())
            {
                None if !is_conditional => {
                    quote!(::plaintool::__private::OutlineOf::<#ty, #below>::OUTLINE)
                }
                _ => quote!(::plaintool::__private::Outline::UNKNOWN),
            }
        });
        quote! {
            impl #generics ::plaintool::__private::Outlined<#depth> for #ident #arguments #clause {
                const OUTLINE: ::plaintool::__private::Outline = ::plaintool::__private::Outline::new(&[#(#names),*], &[#(#parts),*]);
            }
        }
    };
    let impls = (1..=OUTLINE_DEPTH).map(at_depth);
    quote!(const _: () = { #[allow(unused_imports)] use ::plaintool::__private::Opaque as _; #(#impls)* };)
}
