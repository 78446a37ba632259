//! The author's code around every call.

use std::{borrow::Cow, sync::Arc};

use futures_util::future::BoxFuture;
use serde_json::Value;

use crate::{Caller, Context, Effect, Result, define::Output};

pub(crate) type Hook = Arc<dyn Fn(HookedCall) -> BoxFuture<'static, Result<Outcome>> + Send + Sync>;

/// A call that is about to run, as a [hook](crate::Server::hook) sees it.
pub struct HookedCall {
    pub(crate) tool: String,
    pub(crate) effect: Effect,
    pub(crate) arguments: Value,
    pub(crate) context: Context,
    /// The hooks inside this one.
    pub(crate) hooks: std::vec::IntoIter<Hook>,
    pub(crate) handler: Box<dyn FnOnce(Value) -> BoxFuture<'static, Result<Output>> + Send + Sync>,
}

/// A tool's successful result.
pub struct Outcome(pub(crate) Output);

impl HookedCall {
    /// The tool's name.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// What the tool does to the world.
    pub fn effect(&self) -> Effect {
        self.effect
    }

    /// The arguments: an object, repaired and validated.
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    /// Who is calling.
    pub fn caller(&self) -> &Caller {
        self.context.caller()
    }

    /// Runs the later hooks and the tool.
    pub async fn run(mut self) -> Result<Outcome> {
        match self.hooks.next() {
            Some(hook) => hook(self).await,
            None => (self.handler)(self.arguments).await.map(Outcome),
        }
    }
}

impl Outcome {
    /// The result as JSON text. For an imported tool, it is the whole MCP result.
    pub fn json(&self) -> Cow<'_, str> {
        match &self.0 {
            Output::Value(json, _) => json.into(),
            Output::Whole(whole) => serde_json::to_string(whole).expect("it is JSON").into(),
        }
    }
}
