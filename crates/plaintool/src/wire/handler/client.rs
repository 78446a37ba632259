//! Runs a function with a way back to the client, for progress and for questions.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};
use rmcp::{
    ErrorData, Peer, RoleServer,
    model::{
        CustomRequest, InputRequiredResult, InputResponses, ProgressNotificationParam,
        ProgressToken, ServerRequest, TASKS_EXTENSION_ID,
    },
};
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;

use super::{
    Reply, Request, caller, is_modern,
    rounds::{Progress, Rounds},
    typed,
};
use crate::{
    Context, Error, Result,
    context::Client,
    engine::{
        CONFIRM_KEY, Engine, Runner, disclose,
        seal::{Binding, Purpose},
    },
    error::Signal,
    stake::Question,
    tasks::Launch,
    wire::handshake::can_ask,
};

/// A request to run a tool or a prompt.
pub(super) struct Invocation {
    pub purpose: Purpose,
    /// The digest of what is to run.
    pub definition: String,
    pub arguments: Map<String, Value>,
    pub state: Option<String>,
    pub responses: Option<InputResponses>,
    /// If the call may become a task.
    pub launch: Option<Arc<Launch>>,
}

pub(super) enum Ending<O> {
    Finished(Result<O>),
    NeedsInput(InputRequiredResult),
}

/// The client of one call.
struct Remote {
    progress: Option<(ProgressToken, mpsc::Sender<ProgressNotificationParam>)>,
    asking: Asking,
}

enum Asking {
    Impossible,
    /// Before 2026-07-28: a request to the client, in the middle of the call.
    Live(Peer<RoleServer>),
    /// From 2026-07-28: the call ends with its question, and is repeated with the answers so far.
    InRounds(Progress),
}

impl Invocation {
    pub async fn run<O, F: Future<Output = Result<O>>>(
        self,
        engine: &Engine,
        runner: &Runner<O>,
        request: &Request,
        start: impl FnOnce(Map<String, Value>, Context) -> F,
    ) -> Reply<Ending<O>> {
        let caller = caller(request);
        let failed = |error| Ending::Finished(Err(disclose(&runner.routine.name, error)));
        let rounds = if is_modern(request) {
            let binding = Binding::new(
                self.purpose,
                &self.definition,
                &self.arguments.clone().into(),
                &runner.routine.rule.principal(&caller),
            );
            match Rounds::resume(&engine.seals, binding, self.state, self.responses).await? {
                Ok(rounds) => Some(rounds),
                Err(error) => return Ok(failed(error)),
            }
        } else {
            None
        };
        let asking = match &rounds {
            // An answer to a confirmation counts, even if the client no longer declares forms.
            Some(rounds) if rounds.spent.is_some() => Asking::InRounds(rounds.progress.clone()),
            _ if !request.client_capabilities().as_ref().is_some_and(can_ask) => Asking::Impossible,
            Some(rounds) => Asking::InRounds(rounds.progress.clone()),
            None => Asking::Live(request.peer.clone()),
        };
        let (sender, steps) = mpsc::channel(16);
        let client = Remote {
            progress: request
                .meta
                .get_progress_token()
                // A task shows its progress in its status.
                .filter(|_| self.launch.is_none())
                .map(|token| (token, sender)),
            asking,
        };

        let client = match &self.launch {
            Some(launch) => launch.client(client),
            None => Box::new(client),
        };
        let context = runner.context(caller, Some(client));
        context.open_record(|| super::extension(request).cloned());
        let outcome = with_progress(start(self.arguments, context), steps, request).await?;
        if let Some(spent) = rounds.as_ref().and_then(|rounds| rounds.spent.as_ref()) {
            engine.seals.settle(spent, outcome.as_ref().err()).await;
        }
        match (outcome.as_ref().err().and_then(Error::signal), rounds) {
            (Some(Signal::Ask(question)), Some(rounds)) => {
                let asked = rounds.ask(&engine.seals, question).await;
                Ok(asked.map_or_else(failed, Ending::NeedsInput))
            }
            (Some(Signal::CannotAsk), Some(_)) => Err(
                ErrorData::missing_required_client_capability(typed(json!({"elicitation": {}}))?),
            ),
            (Some(Signal::NeedsTasks), Some(_)) => {
                Err(ErrorData::missing_required_client_capability(typed(
                    json!({"extensions": {TASKS_EXTENSION_ID: {}}}),
                )?))
            }
            _ => Ok(Ending::Finished(outcome)),
        }
    }
}

/// Waits for the call, sending its progress ahead of its result, unless it is cancelled.
async fn with_progress<T>(
    call: impl Future<Output = T>,
    mut steps: mpsc::Receiver<ProgressNotificationParam>,
    request: &Request,
) -> Reply<T> {
    let (finished, mut on_finished) = tokio::sync::oneshot::channel();
    let call = call.inspect(|_| _ = finished.send(()));
    let report = async {
        loop {
            tokio::select! {
                biased;
                Some(step) = steps.recv() => drop(request.peer.notify_progress(step).await),
                _ = &mut on_finished => break,
            }
        }
    };
    let ended = request
        .ct
        .run_until_cancelled(async { tokio::join!(call, report).0 })
        .await;
    // rmcp sends no reply to a cancelled request.
    ended.ok_or_else(|| ErrorData::internal_error("the request was cancelled", None))
}

impl Client for Remote {
    fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        if let Some((token, steps)) = &self.progress {
            let mut step = ProgressNotificationParam::new(token.clone(), done);
            (step.total, step.message) = (total, (!message.is_empty()).then(|| message.into()));
            // A client that is not keeping up misses a step.
            let _ = steps.try_send(step);
        }
    }

    fn can_ask(&self) -> bool {
        !matches!(self.asking, Asking::Impossible)
    }

    fn confirmation(&self) -> Option<(&str, Option<Value>)> {
        let Asking::InRounds(progress) = &self.asking else {
            return None;
        };
        let response = progress.answers.get(CONFIRM_KEY)?;
        Some((progress.stakes.as_deref()?, Question::accepted(response)))
    }

    fn ask(&self, question: Question) -> BoxFuture<'_, Result<Option<Value>>> {
        Box::pin(async move {
            match &self.asking {
                Asking::Impossible => Ok(None),
                Asking::Live(peer) => {
                    let request = ServerRequest::CustomRequest(CustomRequest::new(
                        "elicitation/create",
                        Some(question.elicitation()),
                    ));
                    let response = peer.send_request(request).await;
                    let response = response.map_err(|error| {
                        Error::not_supported(format!(
                            "The client could not ask the user ({error})."
                        ))
                    })?;
                    Ok(Question::accepted(&serde_json::to_value(response)?))
                }
                Asking::InRounds(progress) => match progress.answers.get(&question.key) {
                    // A confirmation is asked for only if the earlier one does not hold.
                    Some(response) if question.stakes.is_none() => Ok(Question::accepted(response)),
                    _ => Err(Error::not_confirmed("The user has not answered yet.")
                        .with_signal(Signal::Ask(question))),
                },
            }
        })
    }
}
