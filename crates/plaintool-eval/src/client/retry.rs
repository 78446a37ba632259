//! When to try a request again, and when to stop sending any.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for more patience than this has run out of quota for now.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// So many requests in a row that use up their retries mean that the server is down.
const MOST_EXHAUSTED_IN_A_ROW: u32 = 10;

pub(super) struct Failure {
    message: String,
    next: Next,
}

/// What a failure calls for. A duration is the wait that the server asked for.
pub(super) enum Next {
    Retry(Option<Duration>),
    /// Retry, and hold every other request back meanwhile.
    SlowDown(Option<Duration>),
    /// Retry; if that does not help, no other request will fare better.
    RetryThenStop,
    /// This request will never succeed.
    GiveUp,
    /// No request will succeed.
    Stop,
}

impl Failure {
    pub fn new(message: String, next: Next) -> Self {
        Self { message, next }
    }
}

pub(super) struct Retrier {
    retries: u32,
    first_backoff: Duration,
    not_before: Mutex<Instant>,
    exhausted_in_a_row: AtomicU32,
    stopped: OnceLock<String>,
}

impl Retrier {
    pub fn new(retries: u32, first_backoff: Duration) -> Self {
        Self {
            retries,
            first_backoff,
            not_before: Mutex::new(Instant::now()),
            exhausted_in_a_row: AtomicU32::new(0),
            stopped: OnceLock::new(),
        }
    }

    pub fn stopped(&self) -> Option<&str> {
        self.stopped.get().map(String::as_str)
    }

    /// Sends nothing more. The first cause is the one that is reported.
    pub fn stop(&self, cause: String) -> String {
        self.stopped.get_or_init(|| cause.clone());
        cause
    }

    pub fn run<T>(&self, attempt: impl Fn() -> Result<T, Failure>) -> Result<T, String> {
        let mut retried = 0;
        loop {
            self.wait_for_turn()?;
            let Failure { message, next } = match attempt() {
                Ok(value) => {
                    self.exhausted_in_a_row.store(0, Ordering::Relaxed);
                    return Ok(value);
                }
                Err(failure) => failure,
            };
            let asked = match next {
                Next::Stop => return Err(self.stop(message)),
                Next::GiveUp => return Err(message),
                Next::Retry(asked) | Next::SlowDown(asked) => asked,
                Next::RetryThenStop => None,
            };
            if let Some(asked) = asked.filter(|&asked| asked > LONGEST_WAIT) {
                let seconds = asked.as_secs();
                return Err(self.stop(format!("{message} (try again in {seconds} s)")));
            }
            if retried == self.retries {
                return Err(self.exhausted(message, &next));
            }
            let wait = asked.unwrap_or_else(|| self.backoff(retried));
            if let Next::SlowDown(_) = next {
                let mut not_before = self.not_before();
                *not_before = (Instant::now() + wait).max(*not_before);
            } else {
                thread::sleep(wait);
            }
            retried += 1;
        }
    }

    fn wait_for_turn(&self) -> Result<(), String> {
        loop {
            if let Some(cause) = self.stopped() {
                return Err(format!("not sent, because of an earlier failure: {cause}"));
            }
            let wait = self.not_before().saturating_duration_since(Instant::now());
            if wait.is_zero() {
                return Ok(());
            }
            thread::sleep(wait);
        }
    }

    fn exhausted(&self, mut message: String, next: &Next) -> String {
        if self.retries > 0 {
            message += &format!(" (tried {} times)", u64::from(self.retries) + 1);
        }
        let in_a_row = self.exhausted_in_a_row.fetch_add(1, Ordering::Relaxed) + 1;
        if matches!(next, Next::RetryThenStop) || in_a_row >= MOST_EXHAUSTED_IN_A_ROW {
            return self.stop(message);
        }
        message
    }

    /// Up to a quarter is taken off at random, so that waiting requests do not return together.
    fn backoff(&self, retried: u32) -> Duration {
        let doubled = (self.first_backoff).saturating_mul(2_u32.saturating_pow(retried));
        (doubled.min(LONGEST_BACKOFF)).mul_f64(1.0 - fastrand::f64() / 4.0)
    }

    fn not_before(&self) -> std::sync::MutexGuard<'_, Instant> {
        (self.not_before.lock()).expect("no thread panics with this lock")
    }
}
