//! Which scopes a client is told to ask for: the least at first, and more when a tool needs them.

use std::{collections::BTreeSet, sync::Arc};

use tokio::sync::watch;

use super::HttpOptions;
use crate::{
    Caller,
    engine::{Engine, Tools},
};

pub(super) struct Scopes {
    /// Every caller needs these.
    pub(super) required: Vec<String>,
    /// What a client asks for at its first login.
    pub(super) first: BTreeSet<String>,
    tools: watch::Receiver<Arc<Tools>>,
}

impl Scopes {
    pub(super) fn new(options: &HttpOptions, engine: &Engine) -> Self {
        let tools = engine.tools();
        let reads = tools
            .all
            .iter()
            .filter(|tool| tool.spec.effect.hints().read_only);
        let first: Vec<String> = reads
            .map(|tool| tool.rule())
            .chain(
                engine
                    .resources
                    .iter()
                    .map(|(resource, _)| &resource.routine.rule),
            )
            .chain(engine.prompts.iter().map(|prompt| &prompt.routine.rule))
            .flat_map(|rule| rule.scopes.clone())
            .collect();
        #[cfg(feature = "oauth")]
        let first = match options.oauth.login_scopes.as_slice() {
            [] => first,
            given => given.to_vec(),
        };
        let required = options.required_scopes.clone();
        Self {
            first: first.into_iter().chain(required.clone()).collect(),
            required,
            tools: engine.tools.subscribe(),
        }
    }

    /// What a caller should ask for next. Many clients ask for exactly this, so it includes
    /// what they already hold.
    pub(super) fn step_up(&self, caller: &Caller, needed: &[String]) -> BTreeSet<String> {
        let tools = self.tools.borrow();
        let known = tools
            .all
            .iter()
            .flat_map(|tool| &tool.rule().scopes)
            .chain(&self.first);
        let held = known.filter(|scope| caller.has_scope(scope));
        held.chain(needed).chain(&self.required).cloned().collect()
    }
}
