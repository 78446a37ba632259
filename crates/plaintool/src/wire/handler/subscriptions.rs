//! Tells subscribed clients when a resource has changed.

use std::collections::HashMap;

use parking_lot::Mutex;
use rmcp::{
    ErrorData, Peer, RoleServer, model::ResourceUpdatedNotificationParam,
    service::SubscriptionContext,
};
use tokio::{
    sync::broadcast::{Receiver, error::RecvError},
    task::AbortHandle,
};

use super::Reply;
use crate::engine::Engine;

const MAX_PER_SESSION: usize = 1000;

/// A legacy session's subscriptions: a task for each URI, which ends with the session.
#[derive(Default)]
pub(super) struct Subscriptions(Mutex<HashMap<String, Task>>);

struct Task(AbortHandle);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Subscriptions {
    pub fn add(&self, engine: &Engine, uri: String, peer: Peer<RoleServer>) -> Reply<()> {
        let mut tasks = self.0.lock();
        if tasks.len() >= MAX_PER_SESSION {
            return Err(ErrorData::invalid_request(
                format!("A session can have {MAX_PER_SESSION} subscriptions."),
                None,
            ));
        }
        let (mut changes, watched) = (engine.resource_changes.subscribe(), [uri.clone()]);
        let task = tokio::spawn(async move {
            while let Some(changed) = next_changes(&mut changes, &watched).await {
                for uri in changed {
                    let _ = peer
                        .notify_resource_updated(ResourceUpdatedNotificationParam::new(uri))
                        .await;
                }
            }
        });
        tasks.insert(uri, Task(task.abort_handle()));
        Ok(())
    }

    pub fn remove(&self, uri: &str) {
        self.0.lock().remove(uri);
    }
}

/// Serves a `subscriptions/listen` request, until the client or the server ends it.
pub(super) async fn listen(engine: &Engine, subscription: &SubscriptionContext) {
    let (mut changes, mut closing) = (
        engine.resource_changes.subscribe(),
        engine.closing.subscribe(),
    );
    let watched = subscription
        .accepted()
        .resource_subscriptions
        .as_deref()
        .unwrap_or_default();
    let forward = async {
        while let Some(changed) = next_changes(&mut changes, watched).await {
            for uri in changed {
                let _ = subscription.sink().notify_resource_updated(uri).await;
            }
        }
    };
    tokio::select! {
        () = forward => {}
        () = subscription.cancelled() => {}
        _ = closing.wait_for(|closing| *closing) => {}
    }
}

/// The watched URIs that the next change concerns: all of them, if changes were missed.
async fn next_changes<'a>(
    changes: &mut Receiver<String>,
    watched: &'a [String],
) -> Option<Vec<&'a String>> {
    match changes.recv().await {
        Ok(changed) => Some(watched.iter().filter(|uri| **uri == changed).collect()),
        Err(RecvError::Lagged(_)) => Some(watched.iter().collect()),
        Err(RecvError::Closed) => None,
    }
}
