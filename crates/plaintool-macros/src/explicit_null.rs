//! Fields of the type `Option<Option<T>>`, whose null serde alone would read as "left out".
//!
//! One that is written so gets serde's usual attributes. Behind an alias or a type parameter only
//! the compiled code can tell, so every other field gets attributes that look at its type.

use quote::quote;
use syn::{Data, DeriveInput, Field, GenericArgument, PathArguments, Type, parse_quote};

use crate::serde_options::has_option;

/// Gives each field the attributes that keep its null, where it has none of its own.
pub fn keep(input: &mut DeriveInput) {
    let has_default = has_option(&input.attrs, &["default"]);
    let is_transparent = has_option(&input.attrs, &["transparent"]);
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
    for field in fields {
        if has_option(&field.attrs, &["flatten", "skip"]) {
            continue;
        }
        let is_named = field.ident.is_some();
        match inside_option(&field.ty).and_then(inside_option).cloned() {
            Some(inner) if is_named => keep_written(field, &inner, has_default, is_generic),
            // Any attribute would keep schemars from giving it the schema of its one field.
            _ if is_transparent => continue,
            _ if is_named => skip_if_left_out(field),
            _ => {}
        }
        let ty = &field.ty;
        let note = if has_option(&field.attrs, &["with", "deserialize_with"]) {
            quote!(note_nulls)
        } else {
            quote!(note_bare_nulls)
        };
        let attribute = parse_quote!(#[schemars(transform = ::plaintool::__private::#note::<#ty>)]);
        field.attrs.push(attribute);
    }
    if !is_transparent {
        let attribute =
            parse_quote!(#[schemars(transform = ::plaintool::__private::unrequire_bare)]);
        input.attrs.push(attribute);
    }
}

fn keep_written(field: &mut Field, inner: &Type, has_default: bool, is_generic: bool) {
    let Field { attrs, ty, .. } = field;
    if !has_option(attrs, &["with", "deserialize_with"]) {
        attrs.push(parse_quote!(#[serde(deserialize_with = "::plaintool::__private::present")]));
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
        attrs.push(parse_quote!(#[serde(skip_serializing_if = "::core::option::Option::is_none")]));
    }
}

fn skip_if_left_out(field: &mut Field) {
    let own = [
        "skip_serializing",
        "skip_serializing_if",
        "serialize_with",
        "deserialize_with",
        "with",
    ];
    if !has_option(&field.attrs, &own) {
        field.attrs.extend([
            parse_quote!(#[serde(skip_serializing_if = "::plaintool::__private::is_left_out")]),
            // Or no field of a result would be required.
            parse_quote!(#[schemars(!skip_serializing_if)]),
        ]);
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
