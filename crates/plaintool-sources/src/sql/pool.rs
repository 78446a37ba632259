//! A bounded set of connections, opened when they are first needed.

use std::ops::{Deref, DerefMut};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use plaintool::{Error, Result};

use super::Watch;
use super::engine::ALL_BUSY;

/// How often a caller that waits for a connection looks for its own cancellation.
const POLL: Duration = Duration::from_millis(25);

/// The code of the error for a database that takes no further connection.
pub(crate) const NO_ROOM: &str = "TOO_MANY_CONNECTIONS";
/// How long after such a refusal the next connection is tried.
const PAUSE: Duration = Duration::from_millis(250);
/// How long a caller waits for room while other programs hold every connection.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Pool<C> {
    state: Mutex<State<C>>,
    returned: Condvar,
    size: usize,
}

struct State<C> {
    idle: Vec<C>,
    leased: usize,
    waiting: usize,
    /// How many of the leases are still opening their connection.
    opening: usize,
    /// When the database last had no room for a connection, unless it has had since.
    refused: Option<Instant>,
}

/// One caller's use of a connection, which goes back to the pool when this is dropped.
pub(crate) struct Lease<'a, C> {
    pool: &'a Pool<C>,
    connection: Option<C>,
    /// Whether it was idle in the pool, and so may have died unnoticed.
    pub reused: bool,
}

impl<C> Pool<C> {
    pub fn new(size: usize) -> Self {
        let state = State {
            idle: Vec::new(),
            leased: 0,
            waiting: 0,
            opening: 0,
            refused: None,
        };
        Self {
            state: Mutex::new(state),
            returned: Condvar::new(),
            size,
        }
    }

    fn state(&self) -> MutexGuard<'_, State<C>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Closes the idle connections, after one of them turned out to be dead.
    pub fn close_idle(&self) {
        let idle = std::mem::take(&mut self.state().idle);
        drop(idle);
    }

    /// Takes an idle connection, opens one, or waits for one. Where the database allows fewer
    /// than the pool's size, callers wait for those that there are.
    pub fn lease(&self, watch: &Watch, open: impl Fn() -> Result<C>) -> Result<Lease<'_, C>> {
        let mut first_refusal = None;
        loop {
            let mut lease = self.take_turn(watch)?;
            if lease.reused {
                return Ok(lease);
            }
            let opened = open();
            let has_no_room = matches!(&opened, Err(error) if error.error_code() == NO_ROOM);
            let mut state = self.state();
            state.opening -= 1;
            state.refused = has_no_room.then(Instant::now);
            let has_connections = state.leased - state.opening > 1 || !state.idle.is_empty();
            drop(state);

            let waited = first_refusal.get_or_insert_with(Instant::now).elapsed();
            let is_patient = waited < PATIENCE && watch.remaining() > 2 * PAUSE;
            if !has_no_room || !(has_connections || is_patient) {
                lease.connection = Some(opened?);
                return Ok(lease);
            }
        }
    }

    /// Waits for an idle connection, or for the right to open one.
    fn take_turn(&self, watch: &Watch) -> Result<Lease<'_, C>> {
        let mut state = self.state();
        while state.idle.is_empty() && (state.leased == self.size || !state.may_open()) {
            if watch.is_over() {
                return Err(Error::timeout(
                    "Every connection to the database stayed busy. Try again shortly.",
                )
                .code(ALL_BUSY));
            }
            state.waiting += 1;
            let waited = self.returned.wait_timeout(state, POLL);
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            state.waiting -= 1;
        }
        let connection = state.idle.pop();
        state.leased += 1;
        state.opening += usize::from(connection.is_none());
        Ok(Lease {
            pool: self,
            reused: connection.is_some(),
            connection,
        })
    }
}

impl<C> State<C> {
    /// Logins that race for a database's last connection can all lose, so these go one by one.
    fn may_open(&self) -> bool {
        self.refused
            .is_none_or(|refused| self.opening == 0 && refused.elapsed() >= PAUSE)
    }
}

impl<C> Lease<'_, C> {
    /// Closes the connection in place of returning it.
    pub fn discard(mut self) {
        self.connection = None;
    }
}

impl<C> Deref for Lease<'_, C> {
    type Target = C;

    fn deref(&self) -> &C {
        self.connection.as_ref().expect("held until the lease ends")
    }
}

impl<C> DerefMut for Lease<'_, C> {
    fn deref_mut(&mut self) -> &mut C {
        self.connection.as_mut().expect("held until the lease ends")
    }
}

impl<C> Drop for Lease<'_, C> {
    fn drop(&mut self) {
        // A panic may have left it in the middle of a transaction.
        let connection = self.connection.take().filter(|_| !std::thread::panicking());
        let mut state = self.pool.state();
        state.leased -= 1;
        state.idle.extend(connection);
        if state.waiting > 0 {
            self.pool.returned.notify_one();
        }
    }
}
