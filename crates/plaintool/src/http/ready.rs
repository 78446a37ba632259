//! Readiness: whether what the server depends on is up.
//!
//! Anyone may ask, so the checks run at a pace of their own, and only their codes are shown.

use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, join_all};
use http::StatusCode;
use parking_lot::Mutex;
use serde_json::json;

use super::response::{self, JSON, Response};
use crate::{Error, Result, scrub, server::ReadyCheck};

/// How long a check's verdict is given out before the check runs again.
const FRESH: Duration = Duration::from_secs(1);
/// How long a probe waits for a check. The check goes on, and no second one starts beside it.
const PATIENCE: Duration = Duration::from_secs(3);

/// One run of a check: what it found, and when it ended.
type Run = Shared<BoxFuture<'static, (Result<()>, Instant)>>;

pub(super) struct Readiness(Vec<(ReadyCheck, Mutex<Option<Run>>)>);

impl Readiness {
    pub(super) fn new(checks: Vec<ReadyCheck>) -> Self {
        let idle = |check| (check, Mutex::default());
        Self(checks.into_iter().map(idle).collect())
    }

    /// The error code of each check that fails.
    pub(super) async fn down(&self) -> Vec<String> {
        let runs = self.0.iter().map(|(check, last)| {
            let mut last = last.lock();
            last.take_if(|run| is_stale(run));
            let run = last.get_or_insert_with(|| start(check.clone()));
            tokio::time::timeout(PATIENCE, run.clone())
        });
        let code = |outcome| match outcome {
            Ok((Ok(()), _)) => None,
            Ok((Err(error), _)) => Some(scrub(&Error::error_code(&error)).into_owned()),
            Err(_) => Some("TIMEOUT".to_owned()),
        };
        join_all(runs).await.into_iter().filter_map(code).collect()
    }
}

fn is_stale(run: &Run) -> bool {
    let outcome = run.clone().now_or_never();
    outcome.is_some_and(|(_, ended)| ended.elapsed() >= FRESH)
}

fn start(check: ReadyCheck) -> Run {
    let task = tokio::task::spawn_blocking(move || {
        let verdict = check().inspect_err(|error| tracing::warn!("not ready: {error:?}"));
        (verdict, Instant::now())
    });
    task.map(|ended| ended.unwrap_or_else(|panic| (Err(Error::internal(panic)), Instant::now())))
        .boxed()
        .shared()
}

/// The answer to a probe.
pub(super) fn report(down: &[String]) -> Response {
    if down.is_empty() {
        return response::ok(JSON, r#"{"status":"ok"}"#);
    }
    let body = json!({"status": "unavailable", "down": down});
    let mut response = response::ok(JSON, body.to_string());
    *response.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
    response
}
