//! Runs a body: under its locks and its time limit, on the right thread, and safe from its panics.

use std::{panic::AssertUnwindSafe, pin::pin, sync::Arc};

use futures_util::FutureExt;
use serde_json::{Map, Value};

use super::threads::Threads;
use crate::{
    Call, Caller, Context, Error, Result,
    context::{Client, Terms},
    define::{Body, Routine},
    state::LockPlan,
};

pub(crate) struct Runner<O> {
    pub routine: Routine<O>,
    locks: LockPlan,
    terms: Arc<Terms>,
    writes: bool,
    threads: Arc<Threads>,
}

impl<O> Runner<O> {
    pub(super) fn new(
        locks: LockPlan,
        routine: Routine<O>,
        terms: Arc<Terms>,
        writes: bool,
    ) -> Self {
        Self {
            routine,
            locks,
            terms,
            writes,
            threads: Arc::default(),
        }
    }

    /// The context for one call.
    pub fn context(&self, caller: Caller, client: Option<Box<dyn Client>>) -> Context {
        Context::new(self.terms.clone(), caller, client)
    }

    /// The error of a call that ran out of time.
    pub fn timed_out(&self) -> Error {
        let advice = if self.writes {
            "The change may or may not have been made: look before you repeat it."
        } else {
            "Ask for less, or try again later."
        };
        Error::timeout(format!(
            "`{}` did not finish within {:?}. {advice}",
            self.routine.name, self.terms.time_limit
        ))
    }
}

impl<O: Send + 'static> Runner<O> {
    /// Checks the arguments and runs the body of a resource or a prompt.
    pub async fn call(&self, arguments: Map<String, Value>, context: Context) -> Result<O> {
        let mut arguments = Value::Object(arguments);
        self.routine.signature.admit(&mut arguments, false)?;
        self.run(arguments, context, false)
            .await
            .map_err(|error| super::disclose(&self.routine.name, error))
    }

    /// Runs the body on admitted arguments.
    pub(super) async fn run(
        &self,
        arguments: Value,
        context: Context,
        unconfirmed: bool,
    ) -> Result<O> {
        let mut body =
            pin!(AssertUnwindSafe(self.start(arguments, &context, unconfirmed)).catch_unwind());
        // Declared after the body, so that its `on_cancel` callbacks run before it is dropped.
        let mut unfinished = CancelOnDrop(Some(&context));
        tokio::select! {
            // In this order, a body that never waits sets no timer.
            biased;
            outcome = &mut body => {
                unfinished.0 = None;
                outcome.unwrap_or_else(|panic| {
                    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                    Err(Error::internal(format!("it panicked: {}", message.unwrap_or("(no message)"))))
                })
            }
            () = async { Box::pin(expiry(&context)).await } => Err(self.timed_out()),
        }
    }

    async fn start(&self, arguments: Value, context: &Context, unconfirmed: bool) -> Result<O> {
        let locks = self.locks.acquire().await;
        if context.is_cancelled() {
            return Err(self.timed_out());
        }
        let call = Call {
            signature: self.routine.signature.clone(),
            arguments,
            context: context.clone(),
            locks,
            unconfirmed,
        };
        match &self.routine.body {
            Body::Async(body) => body(call).await,
            Body::Blocking(body) if self.threads.may_run_here() => {
                self.threads.run_here(|| body(call))
            }
            Body::Blocking(body) => {
                let body = body.clone();
                // A call may be cancelled while it waits for a thread, and must not start then.
                let run = move || (!call.context.is_cancelled()).then(|| body(call));
                let output = Box::pin(self.threads.run_elsewhere(run)).await;
                output.flatten().unwrap_or_else(|| Err(self.timed_out()))
            }
        }
    }
}

/// Ends when the call is cancelled or its time is up.
async fn expiry(context: &Context) {
    let _ = tokio::time::timeout_at(context.deadline().into(), context.cancelled()).await;
}

/// Tells a body that nobody waits for it any more.
struct CancelOnDrop<'a>(Option<&'a Context>);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(context) = self.0 {
            context.cancel();
        }
    }
}
