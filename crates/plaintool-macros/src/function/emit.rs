//! Turns a function into calls on the library's builder.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, spanned::Spanned};

use super::{Argument, Function, Parameter};

impl Function {
    /// The function as its author wrote it, which stays callable.
    pub(super) fn original(&self) -> Option<TokenStream> {
        let Self {
            attributes,
            visibility,
            signature,
            block,
            ..
        } = self;
        let block = block.as_ref()?;
        Some(
            quote!(#(#attributes)* #[allow(clippy::too_many_arguments)] #visibility #signature #block),
        )
    }

    /// A type with the function's name, through which `tools!` and its siblings reach `built`.
    ///
    /// Types and functions have separate namespaces, so one `use` imports both. Without `built`,
    /// it is a stand-in that keeps a faulty function from causing errors elsewhere.
    pub fn definition(&self, kind: &str, built: Option<TokenStream>) -> TokenStream {
        let (visibility, ident) = (&self.visibility, &self.signature.ident);
        if self.is_method() {
            return TokenStream::new();
        }
        let (kind, method) = (
            format_ident!("{kind}"),
            format_ident!("{}", kind.to_lowercase()),
        );
        let (function, returned) = (self.block.as_ref().map(|_| ident), self.returned());
        let built = built.unwrap_or_else(|| match function {
            Some(function) if self.signature.generics.params.is_empty() => {
                quote!({ let _ = #function; ::core::unreachable!() })
            }
            Some(_) => quote!(::core::unreachable!()),
            None => quote!({ let _: #returned; ::core::unreachable!() }),
        });
        let hidden = Ident::new_raw(&self.name(), ident.span().resolved_at(Span::call_site()));
        quote! {
            #[doc(hidden)]
            #[allow(non_camel_case_types)]
            #visibility struct #hidden {}

            impl #hidden {
                #[doc(hidden)]
                #visibility fn #method() -> ::plaintool::#kind {
                    #[allow(unused_imports)]
                    use ::plaintool::__private::{Apply as _, InTurn as _, Plain as _};
                    #built
                }
            }
        }
    }

    /// The builder calls that declare the parameters.
    pub fn declare_parameters(&self) -> TokenStream {
        let declare = |parameter: &Parameter| match parameter {
            Parameter::Argument(argument) => {
                let param = argument.param();
                quote!(.param(#param))
            }
            Parameter::Claims(ty) => quote_spanned!(ty.span()=> .claims::<#ty>()),
            Parameter::State { .. } if self.block.is_none() => TokenStream::new(),
            Parameter::State {
                ty,
                mutable: false,
                span,
                ..
            } => quote_spanned!(*span=> .apply(::plaintool::__private::Borrowed::<#ty>::declare)),
            Parameter::State {
                ty,
                mutable: true,
                span,
                ..
            } => quote_spanned!(*span=> .state_mut::<#ty>()),
        };
        self.parameters.iter().map(declare).collect()
    }

    /// An expression that turns what the function returns into the library's `Result`.
    pub fn result_of(&self) -> TokenStream {
        let returned = self.returned();
        quote_spanned!(returned.span()=> ::plaintool::__private::Returned::<#returned>::into_result)
    }

    /// The builder call that gives the body. `loses` is asked first, under the same locks.
    pub fn run(&self, loses: Option<&Expr>) -> TokenStream {
        let call = Ident::new("call", Span::mixed_site());
        let names: Vec<Ident> = (0..self.parameters.len())
            .map(|index| format_ident!("value{index}", span = Span::mixed_site()))
            .collect();
        let (mut bindings, mut passed, mut shown) = (Vec::new(), Vec::new(), Vec::new());
        for (parameter, name) in self.parameters.iter().zip(&names) {
            let (binding, pass, show) = match parameter {
                Parameter::Claims(ty) => (
                    quote_spanned!(ty.span()=> let #name = #call.claims::<#ty>()?;),
                    quote!(#name),
                    quote!(&#name),
                ),
                Parameter::Argument(argument) => {
                    let key = &argument.name;
                    let ty = &argument.ty;
                    let read = quote_spanned!(ty.span()=> ::plaintool::__private::argument::<#ty>(&#call, #key)?);
                    (quote!(let #name = #read;), quote!(#name), quote!(&#name))
                }
                Parameter::State {
                    ty,
                    mutable: false,
                    span,
                    ..
                } => (
                    quote_spanned!(*span=> let #name = ::plaintool::__private::Borrowed::<#ty>::take(&mut #call)?;),
                    quote!(&*#name),
                    quote!(&*#name),
                ),
                Parameter::State {
                    ty,
                    mutable: true,
                    span,
                    ..
                } => (
                    quote_spanned!(*span=> let mut #name = #call.state_mut::<#ty>()?;),
                    quote!(&mut *#name),
                    quote!(&*#name),
                ),
            };
            bindings.push(binding);
            passed.push(pass);
            shown.push(show);
        }
        let guard = loses.map(|loses| {
            let loss = Ident::new("loss", Span::mixed_site());
            let found = match self.signature.asyncness {
                Some(_) => quote!(#loss.wait().await),
                None => quote!(#loss.block(#call.context())),
            };
            quote_spanned! {loses.span()=>
                if ::plaintool::__private::needs_loss(&#call) {
                    let #loss = ::plaintool::__private::Loss::finding(#loses(#(#shown),*), #call.context());
                    let #loss = #found;
                    #call.confirm_stake(|| #loss)?;
                }
            }
        });
        let (function, into_result) = (&self.signature.ident, self.result_of());
        let head = quote!(|#[allow(unused_mut, unused_variables)] mut #call: ::plaintool::Call|);
        let span = self.returned().span();
        // With the return type's span, so that a fault of that type is reported once.
        let returned = Ident::new("returned", span);
        let wait = self.signature.asyncness.map(|_| quote!(.await));
        let body = quote_spanned!(span=> {
            #(#bindings)*
            #guard
            let #returned = #function(#(#passed),*) #wait;
            #into_result(#returned, #call.context())
        });
        match self.signature.asyncness {
            Some(_) => quote_spanned!(span=> .run(#head async move #body)),
            None => quote_spanned!(span=> .run_blocking(#head #body)),
        }
    }
}

impl Argument {
    fn param(&self) -> TokenStream {
        let Self {
            name,
            ty,
            description,
            arg,
            ..
        } = self;
        let mut param =
            quote_spanned!(ty.span()=> ::plaintool::__private::param::<#ty>(#name, #description));
        param.extend(arg.flatten.then(|| quote!(.flatten())));
        param.extend(arg.bounds().map(|bounds| quote!(.bounds(#bounds))));
        param.extend(
            arg.default
                .as_ref()
                .map(|value| quote!(.default({ let value: #ty = #value; value }))),
        );
        param.extend(
            arg.complete
                .as_ref()
                .map(|suggest| quote!(.complete(#suggest))),
        );
        param
    }
}
