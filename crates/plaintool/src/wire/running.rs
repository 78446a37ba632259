//! The running requests of one stdio connection or HTTP session. Whoever removes one owes its
//! reply, so there is one.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering},
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};
use serde_json::Value;

use crate::{Context, wire::reply::Envelope};

/// How many small requests can be under way at once.
const CAPACITY: usize = 1024;

/// A request counts once more for every so many bytes.
const BYTES_PER_PLACE: usize = 32 << 10;

/// While the server is full it reads nothing, cancellations included. If no request ends for this
/// long, it goes on reading and refuses new requests instead.
const MAX_STALL: Duration = Duration::from_secs(1);

/// How often a server that is stopping looks whether it still has to wait.
const GLANCE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(crate) struct Running {
    table: Mutex<Table>,
    /// The sum of the entries' weights.
    load: AtomicUsize,
    tickets: AtomicU64,
    /// Calls that the reading thread has taken, and has neither answered nor inserted.
    in_hand: AtomicUsize,
    closed: AtomicBool,
    removed: Condvar,
}

#[derive(Default)]
struct Table {
    entries: BTreeMap<Ticket, (Entry, usize)>,
    stalled: bool,
}

/// Names one request, since a careless client may use an id twice.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u64);

pub(crate) enum Entry {
    /// In the fast lane.
    Call(Envelope, Context),
    /// With rmcp. Holds the id as JSON.
    Forwarded(String),
}

impl Entry {
    /// Tells a call in the fast lane to stop. rmcp stops the others.
    pub fn cancel(&self) {
        if let Self::Call(_, context) = self {
            context.cancel();
        }
    }

    /// The request's id, as JSON.
    pub fn id(&self) -> &str {
        match self {
            Self::Call(envelope, _) => &envelope.id,
            Self::Forwarded(id) => id,
        }
    }
}

impl Running {
    pub fn ticket(&self) -> Ticket {
        Ticket(self.tickets.fetch_add(1, Ordering::Relaxed))
    }

    /// Makes [`Running::wait`] wait for a call that has no entry, until [`Running::let_go`].
    pub fn take_in_hand(&self) {
        self.in_hand.fetch_add(1, Ordering::SeqCst);
    }

    pub fn let_go(&self) {
        self.in_hand.fetch_sub(1, Ordering::SeqCst);
    }

    pub fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
    }

    /// Whether the server takes no more requests.
    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::SeqCst)
    }

    pub fn contains(&self, ticket: Ticket) -> bool {
        self.table.lock().entries.contains_key(&ticket)
    }

    /// Whether another request may start. Before it waits for that, it calls `flush`.
    pub fn admit(&self, flush: impl FnOnce()) -> bool {
        let has_room = || self.load.load(Ordering::Relaxed) < CAPACITY;
        if has_room() {
            return true;
        }
        flush();
        let mut table = self.table.lock();
        while !has_room() && !table.stalled {
            table.stalled = self.removed.wait_for(&mut table, MAX_STALL).timed_out();
        }
        has_room()
    }

    pub fn insert(&self, ticket: Ticket, entry: Entry, request_bytes: usize) {
        let weight = 1 + request_bytes / BYTES_PER_PLACE;
        self.load.fetch_add(weight, Ordering::Relaxed);
        self.table.lock().entries.insert(ticket, (entry, weight));
    }

    pub fn remove(&self, ticket: Ticket) -> Option<Entry> {
        self.remove_from(&mut self.table.lock(), ticket)
    }

    /// Removes the oldest request that has this id and is `wanted`.
    pub fn remove_by_id(&self, id: &Value, wanted: impl Fn(&Entry) -> bool) -> Option<Entry> {
        let (id, mut table) = (id.to_string(), self.table.lock());
        let ticket = *table
            .entries
            .iter()
            .find(|(_, (entry, _))| entry.id() == id && wanted(entry))?
            .0;
        self.remove_from(&mut table, ticket)
    }

    fn remove_from(&self, table: &mut Table, ticket: Ticket) -> Option<Entry> {
        let (entry, weight) = table.entries.remove(&ticket)?;
        self.load.fetch_sub(weight, Ordering::Relaxed);
        table.stalled = false;
        self.removed.notify_all();
        Some(entry)
    }

    /// Waits a little for rmcp to answer the request with this id. False if it still has not.
    pub fn wait_for_forwarded(&self, id: &str) -> bool {
        let has_id =
            |(entry, _): &(Entry, usize)| matches!(entry, Entry::Forwarded(other) if other == id);
        let is_pending = |table: &mut Table| table.entries.values().any(has_id);
        !self
            .removed
            .wait_while_for(&mut self.table.lock(), is_pending, MAX_STALL)
            .timed_out()
    }

    /// Waits for all requests to end, for as long as `patience` and while `may_wait`.
    pub fn wait(&self, patience: Duration, may_wait: impl Fn() -> bool) {
        let deadline = Instant::now() + patience;
        let mut table = self.table.lock();
        while (self.in_hand.load(Ordering::SeqCst) > 0 || !table.entries.is_empty())
            && Instant::now() < deadline
            && may_wait()
        {
            self.removed.wait_for(&mut table, GLANCE);
        }
    }

    /// Removes the requests that have not ended.
    pub fn drain(&self) -> Vec<Entry> {
        std::mem::take(&mut self.table.lock().entries)
            .into_values()
            .map(|(entry, _)| entry)
            .collect()
    }
}
