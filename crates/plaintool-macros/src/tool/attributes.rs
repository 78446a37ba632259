//! What stands between the brackets of `#[tool(…)]`.

use plaintool_standard::{Effect, Level};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, LitStr, Token, meta::ParseNestedMeta, parse::Parser, spanned::Spanned};

use crate::errors::{Errors, signature_error, unknown_key};

const SETTINGS: [&str; 11] = [
    "name",
    "title",
    "family",
    "open_world",
    "timeout",
    "scopes",
    "allow",
    "asks",
    "loses",
    "task",
    "task_required",
];

#[derive(Default)]
pub struct Attributes {
    pub effect: Option<Effect>,
    pub level: Option<Level>,
    pub name: Option<String>,
    pub loses: Option<Expr>,
    /// Calls on the builder.
    pub settings: TokenStream,
    /// Whether all of the attribute could be read.
    pub understood: bool,
}

impl Attributes {
    pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut attributes = Self::default();
        match syn::meta::parser(|meta| attributes.read(&meta)).parse2(tokens) {
            Ok(()) => attributes.understood = true,
            Err(error) => errors.push(error),
        }
        attributes
    }

    fn read(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        let (key, span) = (meta.path.to_token_stream().to_string(), meta.path.span());
        let twice =
            |what: &str| signature_error(span, format!("the tool has a second {what}"), "keep one");
        if let Ok(effect) = key.parse() {
            return self
                .effect
                .replace(effect)
                .map_or(Ok(()), |_| Err(twice("effect")));
        }
        let takes_reason =
            key != "stable" && Level::NAMES.contains(&key.as_str()) && meta.input.peek(Token![=]);
        let reason = if takes_reason {
            meta.value()?.parse::<LitStr>()?.value()
        } else {
            String::new()
        };
        if let Some(level) = Level::new(&key, reason) {
            return self
                .level
                .replace(level)
                .map_or(Ok(()), |_| Err(twice("level")));
        }

        let method = &meta.path;
        match key.as_str() {
            "name" => self.name = Some(meta.value()?.parse::<LitStr>()?.value()),
            "title" | "family" | "scopes" | "allow" => {
                let value: Expr = meta.value()?.parse()?;
                self.settings.extend(quote!(.#method(#value)));
            }
            "timeout" => {
                let seconds: Expr = meta.value()?.parse()?;
                self.settings.extend(
                    quote!(.timeout(::core::time::Duration::from_secs_f64(f64::from(#seconds)))),
                );
            }
            "open_world" => self.settings.extend(quote!(.open_world(true))),
            "asks" | "task" | "task_required" => self.settings.extend(quote!(.#method())),
            "loses" => {
                self.loses = Some(meta.value()?.parse()?);
                self.settings.extend(quote!(.__opens_with_loss()));
            }
            "description" => {
                return Err(signature_error(
                    span,
                    "the doc comment is the description",
                    "move this text into a `///` comment on the function",
                ));
            }
            _ => {
                let known = [&Effect::ALL.map(Effect::name)[..], &Level::NAMES, &SETTINGS].concat();
                return Err(unknown_key(span, &key, "tool", &known));
            }
        }
        Ok(())
    }
}
