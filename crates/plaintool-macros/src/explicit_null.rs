//! Fields of the type `Option<Option<T>>`, whose null serde alone would read as "left out".

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use serde_derive_internals::ast::Container;
use syn::{
    Attribute, Data, DeriveInput, Field, GenericArgument, Meta, PathArguments, Type, parse_quote,
    spanned::Spanned,
};

/// Gives each such field the attributes that keep its null, where it has none of its own.
pub fn keep(input: &mut DeriveInput) {
    let has_default = has_option(&input.attrs, &["default"]);
    let is_generic = input.generics.type_params().next().is_some();
    let fields: Vec<&mut Field> = match &mut input.data {
        Data::Struct(data) => data.fields.iter_mut().collect(),
        Data::Enum(data) => data
            .variants
            .iter_mut()
            .flat_map(|variant| &mut variant.fields)
            .collect(),
        Data::Union(_) => Vec::new(),
    };
    for Field {
        attrs, ident, ty, ..
    } in fields
    {
        let (Some(_), Some(inner)) = (ident, inside_option(ty).and_then(inside_option)) else {
            continue;
        };
        attrs.push(parse_quote!(#[schemars(transform = ::plaintool::__private::keep_null)]));
        if !has_option(attrs, &["with", "deserialize_with"]) {
            attrs
                .push(parse_quote!(#[serde(deserialize_with = "::plaintool::__private::present")]));
            if is_generic && !has_option(attrs, &["bound"]) {
                let bound = quote!(#inner: ::plaintool::serde::Deserialize<'de>).to_string();
                attrs.push(parse_quote!(#[serde(bound(deserialize = #bound))]));
            }
        }
        if !has_default && !has_option(attrs, &["default"]) {
            let none = quote!(<#ty as ::core::default::Default>::default).to_string();
            attrs.push(parse_quote!(#[serde(default = #none)]));
        }
        // Written as null, a `None` would come back as `Some(None)`.
        if !has_option(attrs, &["skip_serializing_if"]) {
            attrs.push(
                parse_quote!(#[serde(skip_serializing_if = "::core::option::Option::is_none")]),
            );
        }
    }
}

/// Has the compiler refuse such a field behind an alias, which [`keep`] could not see through.
pub fn refuse_aliases(container: &Container) -> TokenStream {
    if !container.generics.params.is_empty() {
        return TokenStream::new();
    }
    let unmarked = container.data.all_fields().filter(|field| {
        let attributes = &field.attrs;
        field.original.ident.is_some()
            && !attributes.skip_deserializing()
            && attributes.deserialize_with().is_none()
    });
    let ident = &container.ident;
    let checks = unmarked.map(|field| {
        let ty = field.ty;
        quote_spanned! {ty.span()=>
            ::core::assert!(
                !::plaintool::__private::Nesting::<#ty>::IS_OPTION_OF_OPTION,
                "[signature] behind an alias, this field's null would be lost: write `Option<Option<…>>` in full"
            );
        }
    });
    quote! {
        const _: () = {
            #[allow(unused_imports)]
            use ::plaintool::__private::Shallow as _;
            // Inside an `impl`, since a field's type may name `Self`.
            impl #ident {
                const __KEEPS_NULLS: () = { #(#checks)* };
            }
            #ident::__KEEPS_NULLS
        };
    }
}

fn inside_option(ty: &Type) -> Option<&Type> {
    let last = match ty {
        Type::Group(group) => return inside_option(&group.elem),
        Type::Path(ty) => ty.path.segments.last()?,
        _ => return None,
    };
    match &last.arguments {
        PathArguments::AngleBracketed(inside) if last.ident == "Option" => {
            match inside.args.first()? {
                GenericArgument::Type(inner) => Some(inner),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether a `#[serde(…)]` among the attributes has one of these options.
fn has_option(attributes: &[Attribute], names: &[&str]) -> bool {
    let is_named =
        |token| matches!(token, TokenTree::Ident(ident) if names.iter().any(|name| ident == name));
    attributes.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("serde") => {
            list.tokens.clone().into_iter().any(is_named)
        }
        _ => false,
    })
}
