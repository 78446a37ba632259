//! Runs a tool inside the server's hooks.

use std::{
    panic::AssertUnwindSafe,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use futures_util::FutureExt;
use serde_json::Value;

use super::{Engine, ServedTool, disclose, runner::GRACE};
use crate::{Context, Error, HookedCall, Result, define::Output, stake::Consent};

impl Engine {
    /// The hooks have the call's time limit, and then a moment to see how it ended.
    pub(super) async fn run_hooked(
        &self,
        tool: &Arc<ServedTool>,
        arguments: Value,
        context: &Context,
        consent: Consent,
    ) -> Result<Output> {
        let succeeded = Arc::new(AtomicBool::new(false));
        let handler = {
            let tool = tool.clone();
            let context = context.clone();
            let succeeded = succeeded.clone();
            move |arguments| {
                async move {
                    let outcome = tool.runner.run(arguments, &context, consent).await;
                    succeeded.store(outcome.is_ok(), Ordering::Relaxed);
                    outcome
                }
                .boxed()
            }
        };
        let call = HookedCall {
            tool: tool.name().into(),
            effect: tool.spec.effect,
            arguments,
            context: context.clone(),
            hooks: self.server.hooks.clone().into_iter(),
            handler: Box::new(handler),
        };
        let give_up = async {
            tool.runner.expiry(context).await;
            context.cancel();
            tokio::time::sleep(GRACE * 3 / 2).await;
        };
        let outcome = tokio::select! {
            biased;
            outcome = AssertUnwindSafe(call.run()).catch_unwind() => outcome,
            () = give_up => Ok(Err(tool.runner.cut_off(context))),
        };
        let outcome = outcome.unwrap_or_else(|_| Err(Error::internal("a hook panicked")));
        match outcome.map_err(|error| context.mappings().apply(error)) {
            Ok(outcome) => Ok(outcome.0),
            Err(error) if !context.may_have_written() => Err(error.unchanged()),
            Err(error) if succeeded.load(Ordering::Relaxed) => {
                let error = disclose(tool.name(), error);
                let message = format!("{error} The change was made, so do not repeat the call.");
                Err(Error::new(error.error_type(), message).code(error.error_code()))
            }
            Err(error) => Err(error),
        }
    }
}
