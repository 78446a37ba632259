//! A server's tasks, whichever replica runs them.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use hmac::Hmac;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use sha2::Sha256;
use tokio::sync::watch;

use super::{
    id::{Id, Ids},
    mirror::{self, CANCEL, Inbox, Mirror},
    record::Record,
    table::Table,
    task::{Stop, Task},
};
use crate::{Caller, Error, Result};

/// How long stopped tasks have to say what became of them, and to store that.
const UNWIND: Duration = Duration::from_secs(3);

pub(crate) struct Tasks {
    pub(super) ids: Ids,
    table: Mutex<Table>,
    mirror: OnceLock<Arc<dyn Mirror>>,
    is_offered: AtomicBool,
    /// Becomes true when every task must stop. Whatever works on one holds a receiver.
    pub(super) stopping: watch::Sender<bool>,
}

/// One of a caller's tasks.
pub(crate) struct Found<'a> {
    pub record: Record,
    id: Id,
    place: Place<'a>,
}

enum Place<'a> {
    Here(Arc<Task>),
    Elsewhere(&'a dyn Mirror),
}

impl Tasks {
    /// `key` signs the ids.
    pub fn new(key: Hmac<Sha256>) -> Self {
        Self {
            ids: Ids(key),
            table: Mutex::default(),
            mirror: OnceLock::new(),
            is_offered: AtomicBool::new(false),
            stopping: watch::Sender::new(false),
        }
    }

    #[cfg(feature = "redis")]
    pub fn share(&self, mirror: Arc<dyn Mirror>) {
        self.mirror.get_or_init(|| mirror);
    }

    /// Notes that a tool runs as a task.
    pub fn offer(&self) {
        self.is_offered.store(true, Ordering::Relaxed);
    }

    pub fn is_offered(&self) -> bool {
        self.is_offered.load(Ordering::Relaxed)
    }

    /// Makes a task known to every replica, or says why it cannot start.
    pub(super) async fn open(self: &Arc<Self>, task: &Arc<Task>) -> Result<()> {
        let admit = || self.table.lock().admit(task, Instant::now());
        let Some(mirror) = self.mirror.get().cloned() else {
            return admit().map(drop);
        };
        let forgotten = match admit() {
            Ok(forgotten) => forgotten,
            Err(_) => {
                self.learn_of_collections(&*mirror).await;
                admit()?
            }
        };
        let created = Instant::now();
        mirror::create(&*mirror, task).await.map_err(|cause| {
            Error::unavailable(format!(
                "Nothing was changed: the server cannot start a task, since {cause}. Try again later."
            ))
        })?;
        let tasks = self.clone();
        let task = task.clone();
        let working = self.stopping.subscribe();
        tokio::spawn(async move {
            mirror::keep_up(&*mirror, &task, created.into()).await;
            if tasks.here(&task.id).is_some() {
                mirror::store_end(&*mirror, &task).await;
            } else {
                let _ = mirror.forget(&task.id.text).await;
            }
            if let Some(id) = forgotten {
                // What cannot be deleted now expires.
                let _ = mirror.forget(&id).await;
            }
            drop(working);
        });
        Ok(())
    }

    /// Finds out which of this replica's tasks were collected on another.
    async fn learn_of_collections(&self, mirror: &dyn Mirror) {
        let tasks = self.table.lock().uncollected();
        let ids = Vec::from_iter(tasks.iter().map(|task| task.id.text.as_str()));
        if !ids.is_empty()
            && let Ok(marks) = mirror.are_collected(&ids).await
        {
            for (task, is_collected) in tasks.iter().zip(marks) {
                if is_collected {
                    task.mark_collected();
                }
            }
        }
    }

    /// Forgets a task whose id no client has been told.
    pub(super) fn discard(&self, task: &Task) {
        self.table.lock().remove(&task.id.text);
    }

    fn here(&self, id: &Id) -> Option<Arc<Task>> {
        self.table.lock().get(&id.text, Instant::now())
    }

    /// Another caller's task looks the same as one that never was.
    pub async fn find(&self, id: &str, caller: &Caller) -> Result<Found<'_>> {
        let id = self.ids.check(caller, id).ok_or_else(|| {
            Error::not_found(
                "You have no task with this id. If you started one that changes something and the server has restarted since, the change may have been made: check before repeating it.",
            )
        })?;
        if let Some(task) = self.here(&id) {
            return Ok(Found {
                record: task.record(),
                id,
                place: Place::Here(task),
            });
        }
        let mut cause = "it has expired";
        if let Some(mirror) = self.mirror.get() {
            let record = mirror.get(&id.text).await;
            if let Some(record) = record.map_err(|cause| out_of_reach(&id, &cause))? {
                return Ok(Found {
                    record,
                    id,
                    place: Place::Elsewhere(&**mirror),
                });
            }
            cause = "it has expired, or the server's Redis has lost it. It is not run again";
        }
        Err(Error::not_found(format!(
            "This task is no longer kept: {cause}. {}",
            id.consequence()
        )))
    }

    /// Whether the task's tool read these claims when it started.
    pub fn started_with(&self, task: &Found, claims: &Value) -> bool {
        self.ids.digest(&task.id, claims) == task.record.claims
    }

    pub fn is_idle(&self) -> bool {
        self.stopping.is_closed()
    }

    /// Waits until no task is running.
    pub async fn idle(&self) {
        self.stopping.closed().await;
    }

    /// Stops every task, and waits a little for each to end.
    pub async fn stop(&self) {
        self.stopping.send_replace(true);
        let _ = tokio::time::timeout(UNWIND, self.idle()).await;
    }
}

fn out_of_reach(id: &Id, cause: &Error) -> Error {
    Error::unavailable(format!(
        "The server cannot reach this task, since {cause}. It may still be running, so try again later. {}",
        id.consequence()
    ))
}

impl Found<'_> {
    /// Its record, for its caller. Once its end has been seen, it can make room for a new task.
    pub async fn collect(self) -> Record {
        if self.record.view.has_ended() {
            match &self.place {
                Place::Here(task) => task.mark_collected(),
                Place::Elsewhere(mirror) => _ = mirror.mark_collected(&self.id.text).await,
            }
        }
        self.record
    }

    pub async fn cancel(self) -> Result<()> {
        match &self.place {
            Place::Here(task) => task.stop(Stop::Cancelled),
            Place::Elsewhere(mirror) => {
                let inbox = Inbox::from_iter([(CANCEL.into(), Value::Null)]);
                self.post(*mirror, &inbox).await?;
            }
        }
        Ok(())
    }

    pub async fn answer(self, mut responses: Map<String, Value>) -> Result<()> {
        let open = &self.record.view.input_requests;
        responses.retain(|key, response| open.contains_key(key) && response["action"].is_string());
        match &self.place {
            Place::Here(task) => task.answer(responses),
            Place::Elsewhere(mirror) => self.post(*mirror, &responses).await?,
        }
        Ok(())
    }

    async fn post(&self, mirror: &dyn Mirror, entries: &Inbox) -> Result<()> {
        if self.record.view.has_ended() {
            return Ok(());
        }
        let posted = mirror::post(mirror, &self.id.text, entries).await;
        posted.map_err(|cause| out_of_reach(&self.id, &cause))
    }
}
