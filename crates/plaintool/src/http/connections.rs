//! Room for connections. When none is left, one that only waits gives way to the newcomer.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

/// How long a connection may wait before it has to give way.
const GRACE: Duration = Duration::from_secs(1);
/// How often a newcomer looks again for a connection that can give way.
const LOOK_AGAIN: Duration = Duration::from_millis(20);

/// What a connection is doing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// It waits for a request's head.
    Idle,
    /// It waits for a request's body.
    Receiving,
    /// Its request is being answered.
    Running,
    /// It waits for notifications, on a stream that its client can open again.
    Listening,
}

pub(super) struct Connections {
    limit: u32,
    slots: Arc<Semaphore>,
    open: Mutex<HashMap<usize, Arc<Activity>>>,
    closing: CancellationToken,
}

/// What is known of one connection.
pub(super) struct Activity {
    phase: Mutex<(Phase, Instant)>,
    /// Asks it to close.
    pub(super) leave: CancellationToken,
}

/// One connection's room, until this is dropped.
pub(super) struct Slot {
    pub(super) activity: Arc<Activity>,
    connections: Arc<Connections>,
    _permit: OwnedSemaphorePermit,
}

/// A request on a connection, which is idle again once this is dropped.
pub(super) struct Exchange(Arc<Activity>);

impl Connections {
    pub(super) fn new(wanted: NonZeroU32) -> Arc<Self> {
        let limit = affordable(wanted.get());
        Arc::new(Self {
            limit,
            slots: Arc::new(Semaphore::new(limit as usize)),
            open: Mutex::default(),
            closing: CancellationToken::new(),
        })
    }

    /// Waits for room, and makes it where it can.
    pub(super) async fn admit(self: &Arc<Self>) -> Slot {
        let permit = loop {
            if self.slots.available_permits() == 0 {
                self.dismiss_one();
            }
            let freed = tokio::time::timeout(LOOK_AGAIN, self.slots.clone().acquire_owned());
            if let Ok(Ok(permit)) = freed.await {
                break permit;
            }
        };
        let activity = Arc::new(Activity {
            phase: Mutex::new((Phase::Idle, Instant::now())),
            leave: self.closing.child_token(),
        });
        self.open.lock().insert(key(&activity), activity.clone());
        Slot {
            activity,
            connections: self.clone(),
            _permit: permit,
        }
    }

    /// Closes the oldest connection in the most common way of waiting, so that a flood of one
    /// kind displaces only its own. A running call is never cut off.
    pub(super) fn dismiss_one(&self) {
        let open = self.open.lock();
        let staying: Vec<_> = open
            .values()
            .filter(|activity| !activity.leave.is_cancelled())
            .map(|activity| (*activity.phase.lock(), activity))
            .collect();
        let those_in = |wanted| {
            staying
                .iter()
                .filter(move |((phase, _), _)| *phase == wanted)
        };
        let oldest = [Phase::Listening, Phase::Receiving, Phase::Idle]
            .into_iter()
            .max_by_key(|phase| those_in(*phase).count())
            .and_then(|phase| those_in(phase).min_by_key(|((_, since), _)| *since));
        if let Some(((_, since), activity)) = oldest
            && since.elapsed() >= GRACE
        {
            activity.leave.cancel();
        }
    }

    /// Asks every connection to close once it has answered its request.
    pub(super) fn close(&self) {
        self.closing.cancel();
    }

    pub(super) fn is_closing(&self) -> bool {
        self.closing.is_cancelled()
    }

    /// Waits until none is open.
    pub(super) async fn closed(&self) {
        let _ = self.slots.acquire_many(self.limit).await;
    }
}

fn key(activity: &Arc<Activity>) -> usize {
    Arc::as_ptr(activity).addr()
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.connections.open.lock().remove(&key(&self.activity));
    }
}

impl Activity {
    pub(super) fn phase(&self) -> Phase {
        self.phase.lock().0
    }
}

impl Exchange {
    pub(super) fn begin(activity: Arc<Activity>) -> Self {
        let exchange = Self(activity);
        exchange.enter(Phase::Receiving);
        exchange
    }

    pub(super) fn enter(&self, phase: Phase) {
        *self.0.phase.lock() = (phase, Instant::now());
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        self.enter(Phase::Idle);
    }
}

/// How many connections leave the tools a quarter of the process's descriptors. It raises the
/// soft limit first, as far as that is needed and allowed.
#[cfg(unix)]
fn affordable(wanted: u32) -> u32 {
    use rustix::process::{Resource, getrlimit, setrlimit};

    let needed = u64::from(wanted).div_ceil(3) * 4;
    let mut limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < needed) {
        limit.current = Some(needed.min(limit.maximum.unwrap_or(needed)));
        // Where the system refuses, the limit that stands is read below.
        let _ = setrlimit(Resource::Nofile, limit);
    }
    match getrlimit(Resource::Nofile).current {
        Some(descriptors) if descriptors < needed => {
            let affordable = u32::try_from(descriptors / 4 * 3).unwrap_or(wanted);
            tracing::info!(
                "the process may open {descriptors} files, so it keeps at most {affordable} connections"
            );
            affordable
        }
        _ => wanted,
    }
}

#[cfg(not(unix))]
fn affordable(wanted: u32) -> u32 {
    wanted
}
