//! One parameter of a function: an argument from the model, or a reference to the server's state.

use proc_macro2::Span;
use quote::ToTokens;
use syn::{FnArg, Pat, Type, ext::IdentExt, spanned::Spanned};

use crate::{arg::Arg, docs::Docs, errors::Errors};

pub enum Parameter {
    Argument(Box<Argument>),
    /// The caller's claims, as this type.
    Claims(Box<Type>),
    /// The server's state or the call's context, which the library tells apart by type.
    State {
        name: Option<String>,
        ty: Box<Type>,
        mutable: bool,
        span: Span,
    },
}

pub struct Argument {
    /// Its key on the wire.
    pub name: String,
    pub rust_name: String,
    pub ty: Type,
    pub description: String,
    /// Where its description stands, or its name if it has none.
    pub described_at: Span,
    pub arg: Arg,
}

impl Parameter {
    /// Reads a parameter, and removes the attributes that Rust does not allow on one.
    pub fn take(input: &mut FnArg, errors: &mut Errors) -> Option<Self> {
        let FnArg::Typed(typed) = input else {
            errors.signature(
                input.span(),
                "this attribute cannot go on a method",
                "write a free function that takes `state: &State`",
            );
            return None;
        };
        let docs = Docs::of(&typed.attrs);
        typed
            .attrs
            .retain(|attribute| !attribute.path().is_ident("doc"));
        let arg = Arg::take(&mut typed.attrs, errors);
        let ident = match &*typed.pat {
            Pat::Ident(pattern) => Some(pattern.ident.unraw()),
            _ => None,
        };

        if let Some(span) = arg.claims {
            if let Type::Reference(_) = ungrouped(&typed.ty) {
                errors.signature(span, "claims are owned", "remove the `&`");
            }
            return Some(Self::Claims(typed.ty.clone()));
        }
        if let Type::Reference(reference) = ungrouped(&typed.ty) {
            let Some(owned) = owned_form(&reference.elem) else {
                let (name, mutable) = (
                    ident.map(|ident| ident.to_string()),
                    reference.mutability.is_some(),
                );
                return Some(Self::State {
                    name,
                    ty: reference.elem.clone(),
                    mutable,
                    span: reference.elem.span(),
                });
            };
            errors.signature(
                reference.elem.span(),
                "a reference stands for the server's state; arguments are owned",
                format!("take `{owned}`"),
            );
        }
        let Some(ident) = ident else {
            errors.signature(
                typed.pat.span(),
                "an argument needs a name",
                "write `name: Type`, and take it apart in the body",
            );
            return None;
        };
        let rust_name = ident.to_string();
        // A leading underscore only tells Rust that the parameter is unused.
        let name = arg.rename.as_ref().map_or_else(
            || rust_name.trim_start_matches('_').to_owned(),
            |name| name.value(),
        );
        Some(Self::Argument(Box::new(Argument {
            name,
            rust_name,
            ty: (*typed.ty).clone(),
            described_at: docs.span(0).unwrap_or_else(|| ident.span()),
            description: docs.text.trim().to_owned(),
            arg,
        })))
    }

    pub fn is_named(&self, wanted: &str) -> bool {
        match self {
            Self::Argument(argument) => argument.rust_name == wanted || argument.name == wanted,
            Self::Claims(_) => false,
            Self::State { name, .. } => name.as_deref() == Some(wanted),
        }
    }
}

impl Argument {
    /// Takes the description from the function's `Args:` section.
    pub fn describe(&mut self, text: &str, span: Span, errors: &mut Errors) {
        if self.description.is_empty() {
            (self.description, self.described_at) = (text.trim().to_owned(), span);
        } else {
            errors.signature(
                span,
                format!("`{}` is described twice", self.rust_name),
                "keep its own doc comment or this line, not both",
            );
        }
    }
}

/// Looks through the invisible brackets that a `macro_rules!` fragment leaves around a type.
fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        _ => ty,
    }
}

/// What to write in place of a borrowed type that can only have been meant as an argument.
fn owned_form(borrowed: &Type) -> Option<String> {
    match borrowed {
        Type::Slice(slice) => Some(format!("Vec<{}>", slice.elem.to_token_stream())),
        Type::Path(path) if path.path.is_ident("str") => Some("String".into()),
        Type::Path(path) if path.path.is_ident("Path") => Some("PathBuf".into()),
        _ => None,
    }
}
