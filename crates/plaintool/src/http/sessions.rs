//! The sessions of clients that predate 2026-07-28. rmcp runs them; this table binds each to its
//! caller, limits their number, and holds what the fast lane must know of one.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::{
    SessionId, SessionManager, local::LocalSessionManager,
};

use crate::wire::{
    Handshake,
    parcels::Parcels,
    running::{Entry as Call, Running},
};
use crate::{Caller, caller::LatestCaller};

const IDLE_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Sessions {
    pub(super) manager: Arc<LocalSessionManager>,
    limit: usize,
    table: Mutex<HashMap<SessionId, Entry>>,
}

struct Entry {
    session: Arc<Session>,
    last_used: Instant,
}

pub(super) struct Session {
    pub(super) id: SessionId,
    pub(super) handshake: Handshake,
    owner: Caller,
    pub(super) latest: LatestCaller,
    /// The scopes of each running call that may ask its user something.
    asking: Mutex<Vec<Weak<[String]>>>,
    /// The fast lane's unfinished calls.
    pub(super) running: Running,
    pub(super) parcels: Parcels,
}

impl Sessions {
    pub(super) fn new(limit: NonZeroU32) -> Self {
        let mut manager = LocalSessionManager::default();
        // rmcp does not see the fast lane's requests, so it cannot tell when a session is idle.
        manager.session_config.keep_alive = None;
        Self {
            manager: Arc::new(manager),
            limit: limit.get() as usize,
            table: Mutex::default(),
        }
    }

    /// The session with this id, if it is this caller's.
    pub(super) async fn find(&self, id: &str, caller: &Caller) -> Option<Arc<Session>> {
        let session = {
            let mut table = self.table.lock();
            let entry = table.get_mut(id)?;
            let now = Instant::now();
            if entry.session.owner.id() != caller.id() || now - entry.last_used > IDLE_LIFETIME {
                return None;
            }
            entry.last_used = now;
            entry.session.latest.set(caller);
            entry.session.clone()
        };
        self.manager
            .has_session(&session.id)
            .await
            .ok()?
            .then_some(session)
    }

    /// Records a session that rmcp has opened, and makes room for it.
    pub(super) async fn insert(&self, id: SessionId, owner: Caller, handshake: Handshake) {
        let session = Arc::new(Session {
            id: id.clone(),
            handshake,
            latest: LatestCaller::new(owner.clone()),
            asking: Mutex::default(),
            owner,
            running: Running::default(),
            parcels: Parcels::default(),
        });
        let evicted = {
            let mut table = self.table.lock();
            table.insert(
                id,
                Entry {
                    session,
                    last_used: Instant::now(),
                },
            );
            let victim = (table.len() > self.limit)
                .then(|| most_expendable(&table))
                .flatten();
            victim.and_then(|id| table.remove(&id))
        };
        if let Some(entry) = evicted {
            self.end(&entry.session).await;
        }
    }

    pub(super) async fn end(&self, session: &Session) {
        self.table.lock().remove(&session.id);
        session.running.drain().iter().for_each(Call::cancel);
        // An error means that it has ended already.
        let _ = self.manager.close_session(&session.id).await;
    }
}

/// An expired session, or else the stalest of the caller who has the most. Few clients end their
/// sessions, so refusing a new one would lock everyone out; this way a caller harms only itself.
fn most_expendable(table: &HashMap<SessionId, Entry>) -> Option<SessionId> {
    let mut held = HashMap::<_, usize>::new();
    for entry in table.values() {
        *held.entry(entry.session.owner.id()).or_default() += 1;
    }
    let now = Instant::now();
    let rank = |entry: &&Entry| {
        let idle = now - entry.last_used;
        (idle > IDLE_LIFETIME, held[&entry.session.owner.id()], idle)
    };
    table
        .values()
        .max_by_key(rank)
        .map(|entry| entry.session.id.clone())
}

impl Session {
    /// Makes answers need these scopes, for as long as the returned value lives.
    pub(super) fn guard_answers(&self, scopes: &[String]) -> Arc<[String]> {
        let scopes = Arc::from(scopes);
        let mut asking = self.asking.lock();
        asking.retain(|scopes| scopes.strong_count() > 0);
        asking.push(Arc::downgrade(&scopes));
        scopes
    }

    /// The scopes that it takes to answer a question. Only rmcp knows which call an answer is
    /// for, so they are those of every call that may be waiting for one.
    pub(super) fn scopes_to_answer(&self) -> Vec<String> {
        let asking = self.asking.lock();
        let live: Vec<_> = asking.iter().filter_map(Weak::upgrade).collect();
        live.concat()
    }
}
