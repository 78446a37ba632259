//! Lets a serving thread do work that may block, and replaces it when it does.
//!
//! Handing each call to another thread costs more than most calls do. So the thread runs the call
//! itself, and first leaves here what is needed to go on serving. A watcher that finds the same
//! loan still there after a tick gives it to a new thread.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use parking_lot::{Condvar, Mutex};

/// A call that blocks holds up the others for one to two of these.
const TICK: Duration = Duration::from_millis(5);

pub(crate) struct Relay<T> {
    state: Mutex<State<T>>,
    wake: Condvar,
    /// How many threads have been replaced, and are still at their work.
    blocked: AtomicUsize,
}

struct State<T> {
    loan: Option<T>,
    /// Counts the loans.
    turn: u64,
    /// An idle server does not tick.
    watcher_asleep: bool,
    ended: bool,
}

impl<T> Relay<T> {
    pub fn new() -> Self {
        Self {
            state: Mutex::new(State {
                loan: None,
                turn: 0,
                watcher_asleep: false,
                ended: false,
            }),
            wake: Condvar::new(),
            blocked: AtomicUsize::new(0),
        }
    }

    /// Does `work`. The loan comes back, unless the watcher took it in the meantime.
    pub fn lend<R>(&self, loan: T, work: impl FnOnce() -> R) -> (R, Option<T>) {
        let mut state = self.state.lock();
        state.turn += 1;
        state.loan = Some(loan);
        let turn = state.turn;
        if std::mem::take(&mut state.watcher_asleep) {
            self.wake.notify_one();
        }
        drop(state);

        let result = work();
        let mut state = self.state.lock();
        let is_own = state.turn == turn;
        let loan = state.loan.take_if(|_| is_own);
        if loan.is_none() {
            self.blocked.fetch_sub(1, Ordering::Relaxed);
        }
        (result, loan)
    }

    /// Whether work that blocked is still going on, so that more of its kind is to be expected.
    #[cfg(feature = "http")]
    pub fn has_blocked(&self) -> bool {
        self.blocked.load(Ordering::Relaxed) > 0
    }

    /// Ends [`Relay::watch`].
    pub fn end(&self) {
        self.state.lock().ended = true;
        self.wake.notify_one();
    }

    /// Passes each overdue loan to `take_over`, which finishes before its lender learns of it.
    /// At the end, any loan is overdue.
    pub fn watch<E>(&self, mut take_over: impl FnMut(T) -> Result<(), E>) -> Result<(), E> {
        let mut take_over = |loan| {
            self.blocked.fetch_add(1, Ordering::Relaxed);
            take_over(loan)
        };
        let mut state = self.state.lock();
        while !state.ended {
            let seen = state.turn;
            if !self.wake.wait_for(&mut state, TICK).timed_out()
                || state.turn != seen
                || state.ended
            {
                continue;
            }
            match state.loan.take() {
                Some(loan) => take_over(loan)?,
                None => {
                    state.watcher_asleep = true;
                    self.wake.wait(&mut state);
                }
            }
        }
        state.loan.take().map_or(Ok(()), take_over)
    }
}
