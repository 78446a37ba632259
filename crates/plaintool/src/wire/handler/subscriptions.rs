//! Tells subscribed clients when the tools have changed, or a resource that they may read.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use rmcp::{
    ErrorData, Peer, RoleServer, model::ResourceUpdatedNotificationParam,
    service::SubscriptionContext,
};
use tokio::{
    sync::{
        broadcast::{Receiver, error::RecvError},
        watch,
    },
    task::AbortHandle,
    time::Instant,
};

use super::{Reply, Request, access};
use crate::{
    ErrorType,
    caller::LatestCaller,
    engine::{Engine, Tools},
};

/// The most URIs of one session, or of one `subscriptions/listen`.
pub(crate) const MAX_SUBSCRIPTIONS: usize = 1000;
/// How long a change waits, when its resource could not say who may read it. It doubles.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// A legacy session's subscriptions: a task for each URI and one for the tools, which end with
/// the session.
#[derive(Default)]
pub(super) struct Subscriptions {
    resources: Mutex<HashMap<String, Task>>,
    tools: Mutex<Option<Task>>,
}

struct Task(AbortHandle);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Subscriptions {
    pub async fn add(&self, engine: &Arc<Engine>, uri: String, request: Request) -> Reply<()> {
        access::may_subscribe(engine, &uri, &super::caller(&request)).await?;
        let mut tasks = self.resources.lock();
        if tasks.len() >= MAX_SUBSCRIPTIONS && !tasks.contains_key(&uri) {
            return Err(ErrorData::invalid_request(
                format!("A session can have {MAX_SUBSCRIPTIONS} subscriptions."),
                None,
            ));
        }
        let mut watch = Watch::new(engine.clone(), [uri.clone()].into(), &request);
        let peer = request.peer;
        let task = tokio::spawn(async move {
            while let Some(uri) = watch.next().await {
                let update = ResourceUpdatedNotificationParam::new(uri);
                let _ = peer.notify_resource_updated(update).await;
            }
        });
        tasks.insert(uri, Task(task.abort_handle()));
        Ok(())
    }

    pub fn watch_tools(&self, mut tools: watch::Receiver<Arc<Tools>>, peer: Peer<RoleServer>) {
        let task = tokio::spawn(async move {
            while tools.changed().await.is_ok() {
                let _ = peer.notify_tool_list_changed().await;
            }
        });
        *self.tools.lock() = Some(Task(task.abort_handle()));
    }

    pub fn remove(&self, uri: &str) {
        self.resources.lock().remove(uri);
    }
}

/// Serves a `subscriptions/listen` request, until the client or the server ends it.
pub(super) async fn listen(
    engine: &Arc<Engine>,
    mut tools: watch::Receiver<Arc<Tools>>,
    subscription: &SubscriptionContext,
) {
    let mut closing = engine.closing.subscribe();
    let uris = subscription.accepted().resource_subscriptions.clone();
    let uris = HashSet::from_iter(uris.unwrap_or_default());
    let mut watch = Watch::new(engine.clone(), uris, subscription.request_context());
    let forward = async {
        while let Some(uri) = watch.next().await {
            let _ = subscription.sink().notify_resource_updated(uri).await;
        }
    };
    let announce = async {
        while tools.changed().await.is_ok() {
            let _ = subscription.sink().notify_tool_list_changed().await;
        }
    };
    tokio::select! {
        () = forward => {}
        () = announce, if subscription.accepted().tools_list_changed == Some(true) => {}
        () = subscription.cancelled() => {}
        _ = closing.wait_for(|closing| *closing) => {}
    }
}

/// The changes to some resources that one caller may hear of.
struct Watch {
    engine: Arc<Engine>,
    caller: LatestCaller,
    changes: Receiver<String>,
    watched: HashSet<String>,
    /// Those that the caller could not read at their last change.
    hidden: HashSet<String>,
    /// Those that have changed, and are still to be judged.
    due: Vec<String>,
    /// Those that have changed, and could not be judged.
    undecided: HashSet<String>,
    /// When the pause before they are judged again began, and its length.
    pause: (Instant, Duration),
}

impl Watch {
    fn new(engine: Arc<Engine>, watched: HashSet<String>, request: &Request) -> Self {
        let caller = super::extension::<LatestCaller>(request).cloned();
        Self {
            caller: caller.unwrap_or_else(|| LatestCaller::new(super::caller(request))),
            changes: engine.resource_changes.subscribe(),
            engine,
            watched,
            hidden: HashSet::new(),
            due: Vec::new(),
            undecided: HashSet::new(),
            pause: (Instant::now(), FIRST_PAUSE),
        }
    }

    async fn next(&mut self) -> Option<String> {
        loop {
            if self.undecided.is_empty() && self.due.is_empty() {
                self.pause = (Instant::now(), FIRST_PAUSE);
            }
            while let Some(uri) = self.due.pop() {
                if self.may_tell(&uri).await {
                    return Some(uri);
                }
            }
            let (began, length) = self.pause;
            tokio::select! {
                change = self.changes.recv() => match change {
                    Ok(uri) if self.watched.contains(&uri) => self.due.push(uri),
                    Ok(_) => {}
                    Err(RecvError::Lagged(_)) => self.due.extend(self.watched.iter().cloned()),
                    Err(RecvError::Closed) => return None,
                },
                () = tokio::time::sleep_until(began + length), if !self.undecided.is_empty() => {
                    self.due.extend(self.undecided.drain());
                    self.pause = (Instant::now(), (length * 2).min(LONGEST_PAUSE));
                }
            }
        }
    }

    async fn may_tell(&mut self, uri: &str) -> bool {
        let caller = self.caller.get();
        self.undecided.remove(uri);
        let read = access::try_read(&self.engine, uri, &caller).await;
        match read.map_err(|error| error.error_type()) {
            Ok(()) => {
                self.hidden.remove(uri);
                true
            }
            // That it is gone is told once, as a read would tell it.
            Err(ErrorType::NotFound) => self.hidden.insert(uri.into()),
            Err(ErrorType::Unavailable | ErrorType::Timeout | ErrorType::Internal) => {
                self.undecided.insert(uri.into());
                false
            }
            Err(_) => {
                self.hidden.insert(uri.into());
                false
            }
        }
    }
}
