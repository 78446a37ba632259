//! The one rule for who may list, call, read, complete or subscribe to a function.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use serde_json::{Value, json};

use crate::{Caller, claims_read::ClaimsRead};

type Test = Arc<dyn Fn(&Caller) -> bool + Send + Sync>;

/// A caller needs every scope, and must pass every test.
#[derive(Clone, Default)]
pub(crate) struct Rule {
    pub scopes: Vec<String>,
    pub tests: Vec<Test>,
    pub claims: ClaimsRead,
}

impl Rule {
    /// Whom the function acts for. One user can hold tokens for several tenants.
    pub fn principal(&self, caller: &Caller) -> Value {
        json!([caller.id(), self.claims.of(caller)])
    }

    /// Whether the caller fails a test, and so must not learn that the function exists.
    pub fn hides_from(&self, caller: &Caller) -> bool {
        // The panic hook has reported a test that panics.
        let passes = |test: &Test| catch_unwind(AssertUnwindSafe(|| test(caller))).unwrap_or(false);
        !self.tests.iter().all(passes)
    }

    pub fn missing_scope(&self, caller: &Caller) -> Option<&String> {
        self.scopes.iter().find(|scope| !caller.has_scope(scope))
    }

    pub fn allows(&self, caller: &Caller) -> bool {
        self.missing_scope(caller).is_none() && !self.hides_from(caller)
    }

    /// Whether a tool is in the caller's list: it may call it, or can ask for the scopes to.
    pub fn lists_for(&self, caller: &Caller) -> bool {
        (caller.can_step_up() || self.missing_scope(caller).is_none()) && !self.hides_from(caller)
    }
}
