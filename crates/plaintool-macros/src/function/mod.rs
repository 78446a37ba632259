//! What `#[tool]`, `#[resource]` and `#[prompt]` share: a documented function and its parameters.

mod emit;
mod parameter;

use plaintool_standard::{
    DocComment, Fault, Field, Place, check_fields, nearest, rules::missing_description,
};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{
    Attribute, Block, ReturnType, Signature, Token, Type, Visibility,
    ext::IdentExt,
    parse::{Parse, ParseStream},
    parse_quote,
    spanned::Spanned,
};

use crate::{docs::Docs, errors::Errors};
pub use parameter::{Argument, Parameter};

pub struct Function {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    pub signature: Signature,
    /// A planned tool has none.
    pub block: Option<Block>,
    pub parameters: Vec<Parameter>,
    docs: Docs,
    pub comment: DocComment,
}

/// Parses the function, and emits it beside whatever `kind` makes of it.
pub fn expand(
    attributes: TokenStream,
    item: TokenStream,
    kind: fn(TokenStream, &Function, &mut Errors) -> TokenStream,
) -> TokenStream {
    let mut errors = Errors::default();
    let mut function: Function = match syn::parse2(item.clone()) {
        Ok(function) => function,
        Err(error) => {
            errors.signature(
                error.span(),
                "this attribute goes on a function",
                "put it on a free `fn` or `async fn`",
            );
            let errors = errors.into_tokens();
            return quote!(#errors #item);
        }
    };
    function.read_parameters(&mut errors);
    let definition = kind(attributes, &function, &mut errors);
    let (function, errors) = (function.original(), errors.into_tokens());
    quote!(#errors #function #definition)
}

impl Parse for Function {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let docs = Docs::of(&attributes);
        Ok(Self {
            visibility: input.parse()?,
            signature: input.parse()?,
            block: match input.parse::<Option<Token![;]>>()? {
                Some(_) => None,
                None => Some(input.parse()?),
            },
            parameters: Vec::new(),
            comment: DocComment::parse(&docs.text),
            attributes,
            docs,
        })
    }
}

impl Function {
    pub fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }

    /// Whether it takes `self`. Nothing but the function itself can then stand in its place.
    pub fn is_method(&self) -> bool {
        self.signature.receiver().is_some()
    }

    pub fn returned(&self) -> Type {
        match &self.signature.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, returned) => (**returned).clone(),
        }
    }

    pub fn arguments(&self) -> impl Iterator<Item = &Argument> {
        self.parameters
            .iter()
            .filter_map(|parameter| match parameter {
                Parameter::Argument(argument) => Some(&**argument),
                Parameter::State { .. } | Parameter::Claims(_) => None,
            })
    }

    /// The arguments that have a name and a description of their own, as the rules see them.
    pub fn fields(&self) -> Vec<Field> {
        self.arguments()
            .filter(|argument| !argument.arg.flatten)
            .map(|argument| Field {
                name: argument.name.clone(),
                description: argument.description.clone(),
                ..Field::default()
            })
            .collect()
    }

    /// The line that a fault is about.
    pub fn locate(&self, fault: &Fault) -> Span {
        let found = match &fault.place {
            Place::Description(range) => self.docs.span(self.comment.line_of(range.start)),
            Place::Parameter(path) => self
                .arguments()
                .find(|argument| path.first() == Some(&argument.name))
                .map(|argument| argument.described_at),
            Place::Attributes => Some(Span::call_site()),
            Place::Name | Place::Output | Place::Instructions => None,
        };
        found.unwrap_or_else(|| self.signature.ident.span())
    }

    /// Holds a resource or a prompt to the rules that are not particular to tools.
    pub fn check_described(&self, kind: &str, errors: &mut Errors) {
        let name = self.name();
        let mut faults = check_fields(&name, &self.fields());
        if self.comment.description.is_empty() {
            let help = "write a doc comment that says what it gives, and when that is of use";
            faults.push(missing_description::RULE.fault(
                &name,
                Place::Name,
                format!("the {kind} has no description"),
                help,
            ));
        }
        for fault in faults {
            errors.fault(self.locate(&fault), &fault);
        }
        if self.block.is_none() {
            errors.signature(
                self.signature.ident.span(),
                format!("the {kind} has no body"),
                "give the function a body",
            );
        }
        self.refuse_mutable_state(&format!("a {kind}"), "take `&State`", errors);
    }

    pub fn refuse_mutable_state(&self, what: &str, help: &str, errors: &mut Errors) {
        for parameter in &self.parameters {
            if let Parameter::State {
                mutable: true,
                span,
                ..
            } = parameter
            {
                errors.signature(
                    *span,
                    format!("{what} cannot take its state as `&mut`"),
                    help,
                );
            }
        }
    }

    fn read_parameters(&mut self, errors: &mut Errors) {
        if let Some(generic) = self.signature.generics.type_params().next() {
            errors.signature(
                generic.span(),
                "the function is generic, so it has no one schema",
                "use a concrete type",
            );
        }
        let inputs = self.signature.inputs.iter_mut();
        self.parameters = inputs
            .filter_map(|input| Parameter::take(input, errors))
            .collect();

        let names: Vec<String> = self
            .arguments()
            .map(|argument| argument.rust_name.clone())
            .collect();
        for line in &self.comment.arguments {
            let span = self.docs.span(line.line).unwrap_or_else(Span::call_site);
            match self
                .parameters
                .iter_mut()
                .find(|parameter| parameter.is_named(&line.name))
            {
                Some(Parameter::Argument(argument)) => argument.describe(&line.text, span, errors),
                Some(Parameter::State { .. } | Parameter::Claims(_)) => {}
                None => errors.signature(
                    span,
                    format!("the function has no parameter `{}`", line.name),
                    match nearest(&line.name, names.iter().map(String::as_str)) {
                        Some(near) => format!("did you mean `{near}`?"),
                        None => "remove this line".to_owned(),
                    },
                ),
            }
        }
    }
}
