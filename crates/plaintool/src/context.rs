//! What a running call can know and do, besides its arguments.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{Notify, broadcast, watch};

use crate::{
    Caller, Error, Result,
    error::{Signal, foreign::Mappings},
    record::Record,
    schema,
    stake::{Consent, Question},
};

/// Progress that comes faster than this is dropped, apart from the last step.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(20);

/// The call's context. Take it as a `&Context` parameter; a clone can go to another thread.
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared {
    caller: Caller,
    client: Option<Box<dyn Client>>,
    terms: Arc<Terms>,
    cancelled: AtomicBool,
    on_cancelled: Notify,
    running: Mutex<Running>,
    record: OnceLock<Option<Arc<Record>>>,
}

struct Running {
    since: Instant,
    interrupts: Vec<Option<Box<dyn FnOnce() + Send>>>,
    last_progress: Option<(f64, Instant)>,
    may_have_written: bool,
    warning: Option<String>,
}

/// What the server allows every call of one tool, resource or prompt.
pub(crate) struct Terms {
    pub time_limit: Duration,
    pub max_result_bytes: usize,
    /// Whether it is declared to ask the user questions.
    pub asks: bool,
    pub mappings: Mappings,
    pub resource_changes: broadcast::Sender<String>,
    /// Becomes true when a server that is shutting down waits for writes no longer.
    pub writes_stopped: watch::Sender<bool>,
}

/// The way back to the client, during one call.
pub(crate) trait Client: Send + Sync {
    fn progress(&self, done: f64, total: Option<f64>, message: &str);

    /// Whether it can show its user a form.
    fn can_ask(&self) -> bool;

    /// The form as the user filled it in, or `None` if it came back without a yes.
    fn ask(&self, question: Question) -> BoxFuture<'_, Result<Option<Value>>>;

    /// If this call repeats one that ended with a request to confirm it: that question's
    /// `stakes`, and the form that came back.
    fn confirmation(&self) -> Option<(&str, Option<Value>)> {
        None
    }

    /// If the call may become a task.
    fn task_gate(&self) -> Option<&dyn TaskGate> {
        None
    }
}

/// What a call that may become a task passes on the way to its body.
pub(crate) trait TaskGate: Send + Sync {
    /// Before each start of the body. An error keeps it from starting.
    fn open<'a>(&'a self, consent: &'a Consent) -> BoxFuture<'a, Result<()>>;

    /// The user's consent covers what the call has at stake.
    fn confirmed(&self);
}

/// Keeps a callback of [`Context::on_cancel`] in force until it is dropped.
#[must_use = "the callback is removed when this is dropped"]
pub struct CancelGuard {
    context: Context,
    slot: Option<usize>,
}

impl Context {
    pub(crate) fn mappings(&self) -> &Mappings {
        &self.0.terms.mappings
    }

    pub(crate) fn new(terms: Arc<Terms>, caller: Caller, client: Option<Box<dyn Client>>) -> Self {
        let running = Mutex::new(Running {
            since: Instant::now(),
            interrupts: Vec::new(),
            last_progress: None,
            may_have_written: false,
            warning: None,
        });
        Self(Arc::new(Shared {
            caller,
            client,
            terms,
            cancelled: AtomicBool::new(false),
            on_cancelled: Notify::new(),
            running,
            record: OnceLock::new(),
        }))
    }

    /// Who is calling.
    pub fn caller(&self) -> &Caller {
        &self.0.caller
    }

    /// When the call's time limit ends.
    pub fn deadline(&self) -> Instant {
        self.0.running.lock().since + self.0.terms.time_limit
    }

    /// The most JSON that the result may have, in bytes.
    pub fn max_result_bytes(&self) -> usize {
        self.0.terms.max_result_bytes
    }

    /// How many of those bytes the items of a page, or one part of a text, can have.
    pub fn page_budget(&self) -> usize {
        /// Room for what surrounds them: field names, counts and a cursor.
        const ENVELOPE_BYTES: usize = 512;
        let cap = self.max_result_bytes();
        cap.saturating_sub(ENVELOPE_BYTES).max(cap / 2)
    }

    /// Tells the client how far the call has come, if it asked to know.
    ///
    /// Call it as often as you like: steps that do not advance, or come too fast, are dropped.
    pub fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        let Some(client) = &self.0.client else { return };
        let mut running = self.0.running.lock();
        let is_due = |(last, sent): (f64, Instant)| {
            done > last && (total == Some(done) || sent.elapsed() >= PROGRESS_INTERVAL)
        };
        if done.is_finite() && running.last_progress.is_none_or(is_due) && !self.is_cancelled() {
            running.last_progress = Some((done, Instant::now()));
            client.progress(
                done,
                total.filter(|total| total.is_finite()),
                &crate::scrub(message),
            );
        }
    }

    /// Whether the client has cancelled the call, or its time is up.
    ///
    /// An async body is then dropped at its next `await`. A sync one must look here, and return.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::SeqCst)
    }

    /// Waits until [`Context::is_cancelled`] is true.
    pub async fn cancelled(&self) {
        let mut notified = pin!(self.0.on_cancelled.notified());
        notified.as_mut().enable();
        if !self.is_cancelled() {
            notified.await;
        }
    }

    /// Runs `interrupt` when the call is cancelled, to stop work that cannot watch the context,
    /// such as a query inside a database engine. It must be quick, and not use this context.
    pub fn on_cancel(&self, interrupt: impl FnOnce() + Send + 'static) -> CancelGuard {
        let mut running = self.0.running.lock();
        let slot = if self.is_cancelled() {
            interrupt();
            None
        } else {
            running.interrupts.push(Some(Box::new(interrupt)));
            Some(running.interrupts.len() - 1)
        };
        CancelGuard {
            context: self.clone(),
            slot,
        }
    }

    /// Tells the clients that subscribe to this resource that it has changed.
    pub fn resource_changed(&self, uri: impl Into<String>) {
        // An error only means that nobody is subscribed.
        let _ = self.0.terms.resource_changes.send(uri.into());
    }

    /// Asks the user to fill in a form, whose fields are those of the flat `#[data]` struct `T`.
    ///
    /// Declare `asks` on the tool, and pass errors on with `?`. Under protocol 2026-07-28 the
    /// function starts again for each answer, so ask before you change anything. `key` tells one
    /// call's questions apart.
    ///
    /// # Errors
    /// `not_confirmed` if no answer is given, and `not_supported` if the client cannot ask.
    pub async fn ask<T: JsonSchema + DeserializeOwned>(
        &self,
        key: &str,
        message: &str,
    ) -> Result<T> {
        let answer = self
            .ask_with_schema(key, message, schema::form::<T>().map_err(Error::internal)?)
            .await?;
        serde_json::from_value(answer).map_err(|error| {
            Error::invalid_input(format!("The user's answer does not fit the form: {error}."))
        })
    }

    /// [`Context::ask`], for a form that is given as MCP's `requestedSchema`.
    pub async fn ask_with_schema(&self, key: &str, message: &str, schema: Value) -> Result<Value> {
        if !self.0.terms.asks {
            return Err(Error::internal(
                "a tool that asks the user must declare it: add `asks` to `#[tool(…)]`",
            ));
        }
        let Some(client) = self.client_that_asks() else {
            let message = "This needs an answer from the user, and this client cannot ask for one.";
            return Err(Error::not_supported(message).with_signal(Signal::CannotAsk));
        };
        let answer = client
            .ask(Question {
                key: key.into(),
                message: crate::scrub(message).into(),
                schema,
                stakes: None,
            })
            .await?;
        answer.ok_or_else(|| Error::not_confirmed(format!("No answer was given to: {message}")))
    }

    pub(crate) fn client_that_asks(&self) -> Option<&dyn Client> {
        self.0.client.as_deref().filter(|client| client.can_ask())
    }

    pub(crate) fn task_gate(&self) -> Option<&dyn TaskGate> {
        self.0.client.as_ref()?.task_gate()
    }

    /// Gives the call its record, unless it has been given one.
    pub(crate) fn open_record(
        &self,
        open: impl FnOnce() -> Option<Arc<Record>>,
    ) -> Option<&Arc<Record>> {
        self.0.record.get_or_init(open).as_ref()
    }

    pub(crate) fn record(&self) -> Option<&Arc<Record>> {
        self.0.record.get()?.as_ref()
    }

    /// Records a failure that the transport answers the call with.
    pub(crate) fn record_failure(&self, error: &Error) {
        if let Some(record) = self.record() {
            record.close(Some(error));
        }
    }

    /// Starts the time limit again, after a wait for the user.
    pub(crate) fn restart_clock(&self) {
        self.0.running.lock().since = Instant::now();
    }

    /// Notes that a write is about to begin. False if it must not, since the call is cut off.
    pub(crate) fn begin_write(&self) -> bool {
        // Under the lock, so that after `cancel` the answer of `may_have_written` is final.
        let mut running = self.0.running.lock();
        running.may_have_written = !self.is_cancelled() && !*self.0.terms.writes_stopped.borrow();
        running.may_have_written
    }

    /// Notes that the body stopped before it changed anything.
    pub(crate) fn wrote_nothing(&self) {
        self.0.running.lock().may_have_written = false;
    }

    pub(crate) fn may_have_written(&self) -> bool {
        self.0.running.lock().may_have_written
    }

    pub(crate) fn set_warning(&self, warning: Option<String>) {
        self.0.running.lock().warning = warning;
    }

    pub(crate) fn take_warning(&self) -> Option<String> {
        self.0.running.lock().warning.take()
    }

    pub(crate) fn cancel(&self) {
        // Under the lock, so that no callback runs after its guard was dropped.
        let mut running = self.0.running.lock();
        self.0.cancelled.store(true, Ordering::SeqCst);
        for interrupt in running.interrupts.iter_mut().filter_map(Option::take) {
            // The panic hook has reported it, and the thread is the server's own.
            let _ = catch_unwind(AssertUnwindSafe(interrupt));
        }
        drop(running);
        self.0.on_cancelled.notify_waiters();
    }
}

impl Drop for CancelGuard {
    fn drop(&mut self) {
        let Some(slot) = self.slot else { return };
        let interrupts = &mut self.context.0.running.lock().interrupts;
        if slot + 1 == interrupts.len() {
            interrupts.pop();
        } else {
            interrupts[slot] = None;
        }
    }
}
