//! A call's way from an ordinary one to a task.
//!
//! It goes down the one call path, and is answered as any call is if it ends before it has been
//! validated and confirmed. Its task is stored before the body starts, so that a task which cannot
//! be stored changes nothing, but the client learns the id only when nothing can hold it back.

use std::{convert::Infallible, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use serde_json::{Value, value::RawValue};
use tokio::sync::watch;

use super::{
    record::{End, Record, View},
    registry::Tasks,
    task::{Stop, Task},
};
use crate::{
    Caller, Context, Error, ErrorType, Result,
    arguments::abridged,
    context::{Client, TaskGate},
    error::Signal,
    stake::{Consent, Question},
};

/// How long a tool that asks has for its opening questions, unless it reports progress first.
const OPENING: Duration = Duration::from_secs(1);

const MAX_PROGRESS_CHARACTERS: usize = 500;

/// What a launch must know of its tool.
pub(crate) struct Plan {
    pub tool: String,
    /// The caller's claims that it reads.
    pub claims: Value,
    pub writes: bool,
    pub time_limit: Duration,
    pub asks: bool,
    /// Whether it takes a look at the state to tell if a confirmation holds.
    pub has_stakes: bool,
}

pub(crate) struct Launch {
    tasks: Arc<Tasks>,
    task: Arc<Task>,
    plan: Plan,
    /// The task as it was at first.
    seed: Record,
    phase: watch::Sender<Phase>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    New,
    Stored,
    /// It is confirmed, and may still have opening questions.
    Opening,
    Begun,
    /// It is answered as an ordinary call.
    Ordinary,
}

/// Held by whatever runs the call. If that goes without ending the task, the task fails.
pub(crate) struct Running {
    launch: Arc<Launch>,
    stopping: watch::Receiver<bool>,
}

/// Stops a call whose request has gone before it became a task.
struct Unclaimed<'a>(&'a Launch);

impl Launch {
    pub fn new(tasks: Arc<Tasks>, plan: Plan, caller: &Caller) -> Result<(Arc<Self>, Running)> {
        let id = tasks.ids.issue(caller, plan.writes)?;
        let owner = caller.id().map(Into::into);
        let claims = tasks.ids.digest(&id, &plan.claims);
        let task = Task::new(id, owner, plan.tool.clone(), claims, plan.time_limit);
        let stopping = tasks.stopping.subscribe();
        let launch = Arc::new(Self {
            tasks,
            seed: task.record(),
            task: Arc::new(task),
            plan,
            phase: watch::Sender::new(Phase::New),
        });
        Ok((launch.clone(), Running { launch, stopping }))
    }

    /// The client as the call sees it.
    pub fn client(self: &Arc<Self>, client: impl Client + 'static) -> Box<dyn Client> {
        Box::new(TaskClient {
            launch: self.clone(),
            client,
        })
    }

    /// Waits until the call is a task, or is certain not to become one. Dropping the future before
    /// then cancels the call.
    pub async fn begun(&self) -> Option<&View> {
        let unclaimed = Unclaimed(self);
        let is_settled = |phase: &Phase| matches!(phase, Phase::Begun | Phase::Ordinary);
        let _ = self.phase.subscribe().wait_for(is_settled).await;
        std::mem::forget(unclaimed);
        self.is(Phase::Begun).then_some(&self.seed.view)
    }

    fn is(&self, phase: Phase) -> bool {
        *self.phase.borrow() == phase
    }

    fn advance(&self, from: &[Phase], to: Phase) {
        self.phase.send_if_modified(|phase| {
            let applies = from.contains(phase);
            if applies {
                *phase = to;
            }
            applies
        });
    }

    /// Makes it an ordinary call for good, unless it is a task already.
    fn stay_ordinary(&self) -> bool {
        self.advance(
            &[Phase::New, Phase::Stored, Phase::Opening],
            Phase::Ordinary,
        );
        self.is(Phase::Ordinary)
    }

    /// The end of a task that failed with this error, unless that is a result like any other.
    fn cut_short(&self, error: &Error) -> Option<End> {
        let Some(reason) = self.task.stop_reason() else {
            let is_fault = matches!(error.signal(), Some(Signal::Logged(_)));
            return is_fault.then(|| End::failure(&error.to_string()));
        };
        let tool = &self.plan.tool;
        let consequence = match error.error_type() {
            ErrorType::Timeout if error.is_unchanged() => "Nothing was changed.".into(),
            ErrorType::Timeout => self.task.id.consequence().into(),
            // The tool's own error knows best.
            _ => error.to_string(),
        };
        Some(match reason {
            Stop::Cancelled => End::Cancelled(format!("`{tool}` was cancelled. {consequence}")),
            Stop::Shutdown => End::failure(&format!(
                "The server shut down before `{tool}` finished. {consequence}"
            )),
            Stop::OutOfTouch => End::failure(&format!(
                "`{tool}` was stopped, since the server's Redis was down or had lost the task. It is not run again. {consequence}"
            )),
        })
    }
}

impl Drop for Unclaimed<'_> {
    fn drop(&mut self) {
        self.0.task.stop(Stop::Cancelled);
    }
}

impl TaskGate for Launch {
    fn open<'a>(&'a self, consent: &'a Consent) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            // A body that only names its stakes needs no task.
            if self.is(Phase::New) && !matches!(consent, Consent::Needed) {
                self.tasks
                    .open(&self.task)
                    .await
                    .map_err(Error::unchanged)?;
                self.advance(&[Phase::New], Phase::Stored);
            }
            // Where it can, the wait for the locks is part of the task.
            match consent {
                Consent::NotNeeded => self.confirmed(),
                Consent::Given(_) if !self.plan.has_stakes => self.confirmed(),
                _ => {}
            }
            Ok(())
        })
    }

    fn confirmed(&self) {
        let next = if self.plan.asks {
            Phase::Opening
        } else {
            Phase::Begun
        };
        self.advance(&[Phase::Stored], next);
    }
}

impl Running {
    /// Runs the call to its end, and tells it when to stop.
    pub async fn drive<T>(
        &self,
        context: Context,
        call: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let launch = &self.launch;
        let begin = async {
            let mut phase = launch.phase.subscribe();
            let _ = phase.wait_for(|phase| *phase == Phase::Opening).await;
            tokio::time::sleep(OPENING).await;
            launch.advance(&[Phase::Opening], Phase::Begun);
        };
        let stop = async {
            let mut stopping = self.stopping.clone();
            tokio::select! {
                () = launch.task.told_to_stop() => {}
                _ = stopping.wait_for(|stopping| *stopping) => launch.task.stop(Stop::Shutdown),
            }
            context.cancel();
        };
        let attend = async {
            tokio::join!(begin, stop);
            std::future::pending::<Infallible>().await
        };
        let outcome = tokio::select! {
            biased;
            never = attend => match never {},
            outcome = call => outcome,
        };
        if outcome.is_ok() {
            launch.advance(&[Phase::Stored, Phase::Opening], Phase::Begun);
        }
        outcome
    }

    /// Whether the call, which has ended, had become a task.
    pub fn is_task(&self) -> bool {
        self.launch.is(Phase::Begun)
    }

    /// Ends the task with the call's outcome. `result` writes that as `tools/call` would.
    pub fn end<T>(self, outcome: &Result<T>, result: impl FnOnce(&Result<T>) -> Box<RawValue>) {
        let early = outcome.as_ref().err();
        let early = early.and_then(|error| self.launch.cut_short(error));
        let end = early.unwrap_or_else(|| End::Completed(result(outcome)));
        self.launch.task.end(end);
    }

    /// Ends the task with a JSON-RPC error.
    pub fn fail(self, error: Value) {
        self.launch.task.end(End::Failed(error));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let launch = &self.launch;
        if launch.stay_ordinary() {
            launch.tasks.discard(&launch.task);
        }
        launch.task.end(End::failure(&format!(
            "`{}` failed inside the server. {}",
            launch.plan.tool,
            launch.task.id.consequence()
        )));
    }
}

struct TaskClient<C> {
    launch: Arc<Launch>,
    client: C,
}

impl<C: Client> Client for TaskClient<C> {
    fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        let mut text = match total {
            Some(total) => format!("{done} of {total}"),
            None => done.to_string(),
        };
        if !message.is_empty() {
            text = format!("{} ({text})", abridged(message, MAX_PROGRESS_CHARACTERS));
        }
        self.launch.task.report(text);
        self.launch.advance(&[Phase::Opening], Phase::Begun);
        self.client.progress(done, total, message);
    }

    fn can_ask(&self) -> bool {
        self.client.can_ask()
    }

    fn confirmation(&self) -> Option<(&str, Option<Value>)> {
        self.client.confirmation()
    }

    fn ask(&self, question: Question) -> BoxFuture<'_, Result<Option<Value>>> {
        Box::pin(async move {
            let answer = self.client.ask(question).await;
            match answer.as_ref().err().and_then(Error::signal) {
                // A task cannot end with its question and be repeated.
                Some(Signal::Ask(question)) if !self.launch.stay_ordinary() => {
                    let response = self.launch.task.ask(question).await;
                    Ok(response.as_ref().and_then(Question::accepted))
                }
                _ => answer,
            }
        })
    }

    fn task_gate(&self) -> Option<&dyn TaskGate> {
        Some(&*self.launch)
    }
}
