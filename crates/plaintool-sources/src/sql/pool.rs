//! A bounded set of connections, opened when they are first needed.

use std::ops::{Deref, DerefMut};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use plaintool::{Error, Result};

use super::Watch;

/// How often a caller that waits for a connection looks for its own cancellation.
const POLL: Duration = Duration::from_millis(25);

pub(crate) struct Pool<C> {
    state: Mutex<State<C>>,
    returned: Condvar,
    size: usize,
}

struct State<C> {
    idle: Vec<C>,
    leased: usize,
    waiting: usize,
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

    /// Takes an idle connection, opens one, or waits for one.
    pub fn lease(&self, watch: &Watch, open: impl FnOnce() -> Result<C>) -> Result<Lease<'_, C>> {
        let mut state = self.state();
        while state.leased == self.size {
            if watch.is_over() {
                return Err(Error::timeout(
                    "Every connection to the database stayed busy. Try again shortly.",
                ));
            }
            state.waiting += 1;
            let waited = self.returned.wait_timeout(state, POLL);
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            state.waiting -= 1;
        }
        state.leased += 1;
        let connection = state.idle.pop();
        drop(state);

        let mut lease = Lease {
            pool: self,
            reused: connection.is_some(),
            connection,
        };
        if !lease.reused {
            lease.connection = Some(open()?);
        }
        Ok(lease)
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
