//! One task, in the process that runs it.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tokio::sync::{oneshot, watch};

use super::{
    id::Id,
    record::{End, KEEP, Record, View},
};
use crate::stake::Question;

pub(super) struct Task {
    pub id: Id,
    pub owner: Option<String>,
    pub time_limit: Duration,
    created: Instant,
    state: Mutex<State>,
    stop: watch::Sender<Option<Stop>>,
    ended: watch::Sender<Option<Instant>>,
}

struct State {
    record: Record,
    /// Where the answer to each open question goes.
    questions: HashMap<String, oneshot::Sender<Value>>,
    asked: usize,
    is_collected: bool,
}

/// Why a task is told to stop.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Cancelled,
    Shutdown,
    /// The other replicas take it for lost, or are about to.
    OutOfTouch,
}

/// A question that is shown to the client until this is dropped.
struct OpenQuestion<'a>(&'a Task, String);

impl Task {
    pub fn new(
        id: Id,
        owner: Option<String>,
        tool: String,
        claims: String,
        time_limit: Duration,
    ) -> Self {
        let view = View::new(id.text.clone(), time_limit);
        Self {
            id,
            owner,
            time_limit,
            created: Instant::now(),
            state: Mutex::new(State {
                record: Record { tool, claims, view },
                questions: HashMap::new(),
                asked: 0,
                is_collected: false,
            }),
            stop: watch::Sender::new(None),
            ended: watch::Sender::new(None),
        }
    }

    pub fn record(&self) -> Record {
        self.state.lock().record.clone()
    }

    pub fn report(&self, message: String) {
        let view = &mut self.state.lock().record.view;
        view.update(|view| view.status_message = Some(message));
    }

    /// Shows the client a question, and waits for its response.
    pub async fn ask(&self, question: &Question) -> Option<Value> {
        let (sender, response) = oneshot::channel();
        let _open = {
            let mut state = self.state.lock();
            state.asked += 1;
            // A task must never use a key twice.
            let key = format!("{}-{}", question.key, state.asked);
            let request = json!({"method": "elicitation/create", "params": question.elicitation()});
            let view = &mut state.record.view;
            view.update(|view| _ = view.input_requests.insert(key.clone(), request));
            state.questions.insert(key.clone(), sender);
            OpenQuestion(self, key)
        };
        response.await.ok()
    }

    /// Hands over the responses to the questions that are open, and ignores the rest.
    pub fn answer(&self, responses: Map<String, Value>) {
        for (key, response) in responses {
            if let Some(sender) = self.close_question(&key) {
                let _ = sender.send(response);
            }
        }
    }

    fn close_question(&self, key: &str) -> Option<oneshot::Sender<Value>> {
        let mut state = self.state.lock();
        let sender = state.questions.remove(key)?;
        let view = &mut state.record.view;
        view.update(|view| _ = view.input_requests.shift_remove(key));
        Some(sender)
    }

    /// The first reason stands.
    pub fn stop(&self, reason: Stop) {
        self.stop.send_modify(|stop| _ = stop.get_or_insert(reason));
    }

    pub fn stop_reason(&self) -> Option<Stop> {
        *self.stop.borrow()
    }

    pub async fn told_to_stop(&self) {
        let _ = self.stop.subscribe().wait_for(Option::is_some).await;
    }

    /// The first end stands.
    pub fn end(&self, end: End) {
        let view = &mut self.state.lock().record.view;
        if !view.has_ended() {
            view.end(end, self.created.elapsed());
            self.ended.send_replace(Some(Instant::now()));
        }
    }

    pub fn ended_at(&self) -> Option<Instant> {
        *self.ended.borrow()
    }

    pub async fn ended(&self) {
        let _ = self.ended.subscribe().wait_for(Option::is_some).await;
    }

    pub fn has_expired(&self, now: Instant) -> bool {
        self.ended_at().is_some_and(|ended| now > ended + KEEP)
    }

    /// Notes that its caller has seen how it ended.
    pub fn mark_collected(&self) {
        self.state.lock().is_collected = true;
    }

    pub fn is_collected(&self) -> bool {
        self.state.lock().is_collected
    }
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        self.0.close_question(&self.1);
    }
}
