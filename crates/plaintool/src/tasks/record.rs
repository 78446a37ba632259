//! What is known of a task, in the shape that `tasks/get` gives.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json, value::RawValue};

/// How long a task is kept once it has ended.
pub(super) const KEEP: Duration = Duration::from_secs(3600);

const POLL_INTERVAL_MS: u64 = 1000;

const INTERNAL_ERROR: i32 = -32603;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub tool: String,
    /// The digest of the claims that the tool read.
    pub(super) claims: String,
    pub view: View,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct View {
    pub task_id: String,
    pub(super) status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) status_message: Option<String>,
    created_at: String,
    last_updated_at: String,
    /// From its creation.
    pub(super) ttl_ms: u64,
    poll_interval_ms: u64,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub(super) input_requests: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Working,
    InputRequired,
    Completed,
    Failed,
    Cancelled,
}

pub(super) enum End {
    /// With the result of `tools/call`, which may be a tool's error.
    Completed(Box<RawValue>),
    /// With a JSON-RPC error.
    Failed(Value),
    /// With what became of the work.
    Cancelled(String),
}

impl End {
    pub fn failure(message: &str) -> Self {
        Self::Failed(json!({"code": INTERNAL_ERROR, "message": message}))
    }
}

impl View {
    pub(super) fn new(task_id: String, time_limit: Duration) -> Self {
        let created_at = now();
        Self {
            task_id,
            status: Status::Working,
            status_message: None,
            last_updated_at: created_at.clone(),
            created_at,
            ttl_ms: ttl_ms(time_limit),
            poll_interval_ms: POLL_INTERVAL_MS,
            input_requests: Map::new(),
            result: None,
            error: None,
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        !matches!(self.status, Status::Working | Status::InputRequired)
    }

    /// Changes a task that is under way. One that has ended stays as it is.
    pub(super) fn update(&mut self, change: impl FnOnce(&mut Self)) {
        if self.has_ended() {
            return;
        }
        change(self);
        self.last_updated_at = now();
        self.status = if self.input_requests.is_empty() {
            Status::Working
        } else {
            Status::InputRequired
        };
    }

    pub(super) fn end(&mut self, end: End, age: Duration) {
        self.update(|view| view.input_requests.clear());
        self.ttl_ms = ttl_ms(age);
        match end {
            End::Completed(result) => {
                self.status = Status::Completed;
                self.status_message = None;
                self.result = Some(result);
            }
            End::Failed(error) => {
                self.status = Status::Failed;
                self.status_message = error["message"].as_str().map(Into::into);
                self.error = Some(error);
            }
            End::Cancelled(message) => {
                self.status = Status::Cancelled;
                self.status_message = Some(message);
            }
        }
    }
}

fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

/// The whole life of a task that runs for this long.
fn ttl_ms(run: Duration) -> u64 {
    run.saturating_add(KEEP).as_secs().saturating_mul(1000)
}
