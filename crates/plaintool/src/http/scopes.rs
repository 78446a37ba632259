//! Which scopes a client is told to ask for: the least at first, and more when a tool needs them.

use std::collections::BTreeSet;

use super::HttpOptions;
use crate::{Caller, engine::Engine};

pub(super) struct Scopes {
    /// Every caller needs these.
    pub(super) required: Vec<String>,
    /// What a client asks for at its first login.
    #[cfg_attr(not(feature = "oauth"), expect(dead_code))]
    pub(super) first: BTreeSet<String>,
    /// All that mean something to this server.
    known: BTreeSet<String>,
}

impl Scopes {
    pub(super) fn new(options: &HttpOptions, engine: &Engine) -> Self {
        let of_tools = |with_writes: bool| -> Vec<String> {
            engine
                .tools()
                .all
                .iter()
                .map(|tool| &tool.spec)
                .filter(|spec| with_writes || spec.effect.hints().read_only)
                .flat_map(|spec| spec.scopes.clone())
                .collect()
        };
        let first = of_tools(false);
        #[cfg(feature = "oauth")]
        let first = match options.oauth.login_scopes.as_slice() {
            [] => first,
            given => given.to_vec(),
        };
        let required = options.required_scopes.clone();
        let first: BTreeSet<_> = first.into_iter().chain(required.clone()).collect();
        let known = of_tools(true).into_iter().chain(first.clone()).collect();
        Self {
            required,
            first,
            known,
        }
    }

    /// What a caller should ask for next. Many clients ask for exactly this, so it includes
    /// what they already hold.
    pub(super) fn step_up<'a>(
        &'a self,
        caller: &Caller,
        needed: &'a [String],
    ) -> BTreeSet<&'a String> {
        let held = self.known.iter().filter(|scope| caller.has_scope(scope));
        held.chain(needed).chain(&self.required).collect()
    }
}
