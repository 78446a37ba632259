//! The copy of a task that other replicas see, and the loop that keeps it true.
//!
//! The copy lapses unless it is renewed, and leaves a failure that was stored beforehand. So a
//! replica that dies needs nobody to notice it. One that cannot renew stops its task before then,
//! so that no task goes on after it has been reported lost. Nothing here can start one.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Map, Value};
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    record::{End, Record},
    task::{Stop, Task},
};
use crate::Result;

/// How long a copy lasts without being renewed.
const LEASE: Duration = Duration::from_secs(15);

/// How long a task goes on without a renewal.
const PATIENCE: Duration = Duration::from_secs(10);

const BEAT: Duration = Duration::from_millis(500);

/// How long a replica tries to store how a task ended.
const PERSISTENCE: Duration = Duration::from_secs(60);

/// The entry of an inbox that cancels the task. The key of a question ends with a number.
pub(super) const CANCEL: &str = "cancel";

/// What other replicas have left for a task: responses by their keys, and [`CANCEL`].
pub(crate) type Inbox = Map<String, Value>;

pub(crate) type Reply<'a, T> = BoxFuture<'a, Result<T>>;

/// Every method can safely be repeated. An error's message is a clause such as "its Redis is down".
pub(crate) trait Mirror: Send + Sync {
    /// Stores a running task for `lease`, and `lost` for when that lapses.
    fn create<'a>(&'a self, record: &'a Record, lost: &'a Record, lease: Duration)
    -> Reply<'a, ()>;

    /// Replaces a running task's record. `None` if it has lapsed.
    fn renew<'a>(&'a self, record: &'a Record, lease: Duration) -> Reply<'a, Option<Inbox>>;

    fn end<'a>(&'a self, record: &'a Record) -> Reply<'a, ()>;

    fn get<'a>(&'a self, id: &'a str) -> Reply<'a, Option<Record>>;

    /// Adds to a task's inbox. An entry that is there already stands.
    fn post<'a>(&'a self, id: &'a str, entries: &'a Inbox, keep: Duration) -> Reply<'a, ()>;

    fn mark_collected<'a>(&'a self, id: &'a str) -> Reply<'a, ()>;

    fn are_collected<'a>(&'a self, ids: &'a [&'a str]) -> Reply<'a, Vec<bool>>;

    fn forget<'a>(&'a self, id: &'a str) -> Reply<'a, ()>;
}

pub(super) async fn create(mirror: &dyn Mirror, task: &Task) -> Result<()> {
    let record = task.record();
    let message = format!(
        "The replica that ran `{}` stopped, or lost touch with Redis, before it could report the end. The task is not run again. {}",
        record.tool,
        task.id.consequence()
    );
    let mut lost = record.clone();
    lost.view.end(End::failure(&message), task.time_limit);
    mirror.create(&record, &lost, LEASE).await
}

pub(super) async fn post(mirror: &dyn Mirror, id: &str, entries: &Inbox) -> Result<()> {
    mirror.post(id, entries, LEASE).await
}

/// Renews the copy, which was made no earlier than `renewed`, until the task ends.
pub(super) async fn keep_up(mirror: &dyn Mirror, task: &Task, mut renewed: Instant) {
    loop {
        tokio::select! {
            () = task.ended() => return,
            () = sleep(BEAT) => {}
        }
        let sent = Instant::now();
        let deadline = renewed + PATIENCE;
        match timeout_at(deadline, mirror.renew(&task.record(), LEASE)).await {
            Ok(Ok(Some(inbox))) => {
                renewed = sent;
                if inbox.contains_key(CANCEL) {
                    task.stop(Stop::Cancelled);
                } else {
                    task.answer(inbox);
                }
            }
            Ok(Err(_)) if Instant::now() < deadline => {}
            _ => {
                task.stop(Stop::OutOfTouch);
                return task.ended().await;
            }
        }
    }
}

pub(super) async fn store_end(mirror: &dyn Mirror, task: &Task) {
    let record = task.record();
    let deadline = Instant::now() + PERSISTENCE;
    while mirror.end(&record).await.is_err() && Instant::now() < deadline {
        sleep(BEAT).await;
    }
}
