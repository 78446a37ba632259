//! Runs a body: under its locks and its time limit, on the right thread, and safe from its panics.

use std::{
    panic::AssertUnwindSafe,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::{Duration, Instant},
};

use futures_util::FutureExt;
use serde_json::{Map, Value};

use super::threads::Threads;
use crate::{
    Call, Caller, Context, Error, Result,
    arguments::abridged,
    context::{Client, Terms},
    define::{Body, Routine},
    error::Signal,
    logging,
    stake::Consent,
    state::LockPlan,
};

/// How long a sync write that is told to stop has to say itself what became of it.
pub(super) const GRACE: Duration = Duration::from_secs(1);

pub(super) const MAY_HAVE_WRITTEN: &str =
    "The change may have been made: check before repeating it.";

/// An error that quotes an upstream's whole reply must not flood the model.
const MAX_MESSAGE_CHARACTERS: usize = 12_000;

pub(crate) struct Runner<O> {
    pub routine: Routine<O>,
    pub(super) locks: LockPlan,
    pub(super) terms: Arc<Terms>,
    pub(super) writes: bool,
    pub(super) threads: Arc<Threads>,
}

impl<O> Runner<O> {
    /// The context for one call.
    pub fn context(&self, caller: Caller, client: Option<Box<dyn Client>>) -> Context {
        Context::new(self.terms.clone(), caller, client)
    }

    /// Ends when the call is cancelled or its time is up, or the server stops its writes.
    pub async fn expiry(&self, context: &Context) {
        let stopped = async {
            let mut stopped = self.terms.writes_stopped.subscribe();
            let _ = stopped.wait_for(|stopped| *stopped).await;
        };
        tokio::select! {
            _ = tokio::time::timeout_at(context.deadline().into(), context.cancelled()) => {}
            () = stopped, if self.writes => {}
        }
    }

    /// Tells a body to stop, and gives it time to return if that may tell whether it wrote.
    pub async fn interrupt(&self, context: &Context) {
        context.cancel();
        if context.may_have_written() && matches!(self.routine.body, Body::Blocking(_)) {
            tokio::time::sleep(GRACE).await;
        } else {
            // An async body that waits for its cancellation gets one more turn.
            tokio::task::yield_now().await;
        }
    }

    /// The error of a call that was stopped, or kept from starting.
    pub fn cut_off(&self, context: &Context) -> Error {
        let name = &self.routine.name;
        let is_shutdown = self.writes && *self.terms.writes_stopped.borrow();
        let advice = match (self.writes, context.may_have_written()) {
            (false, _) => "Ask for less, or try again later.",
            (true, false) => "Nothing was changed. Try again later.",
            (true, true) if is_shutdown => MAY_HAVE_WRITTEN,
            (true, true) => "The change may or may not have been made: look before you repeat it.",
        };
        let error = if is_shutdown {
            Error::unavailable(format!(
                "The server shut down before `{name}` finished. {advice}"
            ))
        } else if Instant::now() < context.deadline() {
            Error::timeout(format!("`{name}` was cancelled. {advice}"))
        } else {
            let limit = self.terms.time_limit;
            Error::timeout(format!(
                "`{name}` did not finish within {limit:?}. {advice}"
            ))
        };
        if context.may_have_written() {
            error
        } else {
            error.unchanged()
        }
    }
}

impl<O: Send + 'static> Runner<O> {
    /// Checks the arguments and runs the body of a resource or a prompt.
    pub async fn call(&self, arguments: Map<String, Value>, context: Context) -> Result<O> {
        let mut arguments = Value::Object(arguments);
        self.routine.signature.admit(&mut arguments, false)?;
        self.run(arguments, &context, Consent::NotNeeded)
            .await
            .map_err(|error| disclose(&self.routine.name, error))
    }

    /// Runs the body on admitted arguments.
    pub(super) async fn run(
        &self,
        arguments: Value,
        context: &Context,
        consent: Consent,
    ) -> Result<O> {
        let mut body =
            pin!(AssertUnwindSafe(self.start(arguments, context, consent)).catch_unwind());
        // Declared after the body, so that its `on_cancel` callbacks run before it is dropped.
        let mut unfinished = CancelOnDrop(Some(context));
        let give_up = async {
            Box::pin(self.expiry(context)).await;
            Box::pin(self.interrupt(context)).await;
        };
        let outcome = tokio::select! {
            // In this order, a body that never waits sets no timer.
            biased;
            outcome = &mut body => outcome,
            // The body may have used up the task's budget.
            () = tokio::task::unconstrained(give_up) => return Err(self.cut_off(context)),
        };
        unfinished.0 = None;
        let outcome = outcome.unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str);
            let message = message.or(panic.downcast_ref::<&str>().copied());
            Err(Error::internal(format!(
                "it panicked: {}",
                message.unwrap_or("(no message)")
            )))
        });
        match outcome {
            outcome if !context.is_cancelled() => outcome,
            // A write's own error knows best what became of it.
            Err(error)
                if self.writes && matches!(error.signal(), None | Some(Signal::Failed(_))) =>
            {
                Err(error)
            }
            Err(error) if matches!(error.signal(), Some(Signal::Private)) => {
                tracing::warn!("`{}` failed as it was stopped: {error}", self.routine.name);
                Err(self.cut_off(context))
            }
            // A body that was told to stop may have returned with part of its work.
            _ => Err(self.cut_off(context)),
        }
    }

    async fn start(&self, arguments: Value, context: &Context, consent: Consent) -> Result<O> {
        if let Some(gate) = context.task_gate() {
            Box::pin(gate.open(&consent)).await?;
        }
        let writes = self.writes && !matches!(consent, Consent::Needed);
        if writes && let Some(record) = context.record() {
            Box::pin(record.start_write()).await?;
        }
        let locks = self.locks.acquire().await;
        // A call may be cut off while it waits for its locks or a thread, and must not start then.
        let may_begin = move |context: &Context| match writes {
            true => context.begin_write(),
            false => !context.is_cancelled(),
        };
        let call = Call {
            signature: self.routine.signature.clone(),
            arguments,
            context: context.clone(),
            locks,
            consent,
            subject: None,
        };
        let output = match &self.routine.body {
            Body::Async(body) if may_begin(context) => Some(body(call).await),
            Body::Async(_) => None,
            Body::Blocking(body) if self.threads.may_run_here() => {
                may_begin(context).then(|| self.threads.run_here(|| body(call)))
            }
            Body::Blocking(body) => {
                let body = body.clone();
                let span = context.record().map(|record| record.span());
                let run = move || {
                    let _entered = span.as_ref().map(tracing::Span::enter);
                    may_begin(&call.context).then(|| body(call))
                };
                Box::pin(self.threads.run_elsewhere(run)).await.flatten()
            }
        };
        let output = output.unwrap_or_else(|| Err(self.cut_off(context)));
        output.map_err(|error| context.mappings().apply(error))
    }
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

/// The error as a client may see it: private detail moves to the log, and secrets go.
pub(crate) fn disclose(name: &str, error: Error) -> Error {
    static LOGGED: AtomicU32 = AtomicU32::new(1);
    if let Some(Signal::Private) = error.signal() {
        let reference = format!(
            "{:x}-{}",
            std::process::id(),
            LOGGED.fetch_add(1, Ordering::Relaxed)
        );
        logging::cited(&format!("`{name}` failed: {error} reference={reference}"));
        let message = format!(
            "`{name}` failed inside the server. The cause is in the server's log, under the reference {reference}."
        );
        let cause = Signal::Logged(error.to_string());
        return error.with_message(message).with_signal(cause);
    }
    let message = abridged(error.message(), MAX_MESSAGE_CHARACTERS);
    error.with_message(message)
}
