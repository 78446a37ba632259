//! Runs a body: under its locks and its time limit, on the right thread, and safe from its panics.

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, resume_unwind},
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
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
/// The same, while no other request waits. A query to a database nearby takes less.
const QUICK_ALONE: Duration = Duration::from_millis(3);

thread_local! {
    /// A sync body runs on this thread if its last run took less than this.
    static MAY_BLOCK: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Lets quick sync bodies run on this thread. Whoever calls this must cope with one that turns
/// out not to be quick, since neither its time limit nor its cancellation is then being watched.
pub(crate) fn allow_blocking_in_place(is_alone: bool) {
    MAY_BLOCK.set(if is_alone { QUICK_ALONE } else { QUICK });
}

pub(crate) struct Runner<O> {
    pub routine: Routine<O>,
    locks: LockPlan,
    terms: Arc<Terms>,
    writes: bool,
    /// The microseconds of the sync body's last run, or the maximum if one has started since.
    last_run: Arc<AtomicU64>,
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
            last_run: Arc::default(),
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
            Body::Blocking(body)
                if Duration::from_micros(self.last_run.load(Ordering::Relaxed))
                    < MAY_BLOCK.get() =>
            {
                timed(&self.last_run, || body(call))
            }
            Body::Blocking(body) => {
                let (body, last_run) = (body.clone(), self.last_run.clone());
                // A call may be cancelled while it waits for a thread, and must not start then.
                let worker = tokio::task::spawn_blocking(move || {
                    (!call.context.is_cancelled()).then(|| timed(&last_run, || body(call)))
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

fn timed<T>(last_run: &AtomicU64, body: impl FnOnce() -> T) -> T {
    last_run.store(u64::MAX, Ordering::Relaxed);
    let start = Instant::now();
    let output = body();
    last_run.store(start.elapsed().as_micros() as u64, Ordering::Relaxed);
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
