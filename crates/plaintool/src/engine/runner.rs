//! Runs a body: under its locks and its time limit, on the right thread, and safe from its panics.

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, resume_unwind},
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use futures_util::FutureExt;
use serde_json::{Map, Value};

use crate::{
    Call, Caller, Context, Error, Result,
    context::{Client, Terms},
    define::{Body, Routine},
    state::LockPlan,
};

/// A sync body that takes less than this gains nothing from a hop to another thread.
const QUICK: Duration = Duration::from_micros(300);

thread_local! {
    static MAY_BLOCK: Cell<bool> = const { Cell::new(false) };
}

/// Lets quick sync bodies run on this thread. Whoever calls this must cope with one that turns
/// out not to be quick, since neither its time limit nor its cancellation is then being watched.
pub(crate) fn allow_blocking_in_place() {
    MAY_BLOCK.set(true);
}

pub(crate) struct Runner<O> {
    pub routine: Routine<O>,
    locks: LockPlan,
    terms: Arc<Terms>,
    writes: bool,
    /// Whether the sync body's last run was quick, and none has started since.
    quick: Arc<AtomicBool>,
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
            quick: Arc::new(AtomicBool::new(true)),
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
            Body::Blocking(body) if MAY_BLOCK.get() && self.quick.load(Ordering::Relaxed) => {
                timed(&self.quick, || body(call))
            }
            Body::Blocking(body) => {
                let (body, quick) = (body.clone(), self.quick.clone());
                // A call may be cancelled while it waits for a thread, and must not start then.
                let worker = tokio::task::spawn_blocking(move || {
                    (!call.context.is_cancelled()).then(|| timed(&quick, || body(call)))
                });
                match worker.await.map_err(tokio::task::JoinError::try_into_panic) {
                    Ok(Some(output)) => output,
                    Err(Ok(panic)) => resume_unwind(panic),
                    Ok(None) | Err(Err(_)) => Err(self.timed_out()),
                }
            }
        }
    }
}

/// Ends when the call is cancelled or its time is up.
async fn expiry(context: &Context) {
    let _ = tokio::time::timeout_at(context.deadline().into(), context.cancelled()).await;
}

fn timed<T>(quick: &AtomicBool, body: impl FnOnce() -> T) -> T {
    quick.store(false, Ordering::Relaxed);
    let start = Instant::now();
    let output = body();
    quick.store(start.elapsed() < QUICK, Ordering::Relaxed);
    output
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
