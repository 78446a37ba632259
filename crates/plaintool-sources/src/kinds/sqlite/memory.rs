//! The cap on SQLite's memory. SQLite has one for the whole process, and none for a connection.

use std::sync::{Mutex, PoisonError};

/// What all running statements may hold together.
pub(super) const CAP_MEBIBYTES: i64 = 256;

/// Room above the cap for a database that is itself in memory, until this is dropped.
pub(super) struct Allowance(i64);

impl Allowance {
    pub fn new(bytes: i64) -> Self {
        raise(bytes);
        Self(bytes)
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        raise(-self.0);
    }
}

/// Puts the cap in force.
pub(super) fn limit() {
    raise(0);
}

#[expect(
    unsafe_code,
    reason = "rusqlite does not wrap these, and their pragma can only lower the cap"
)]
fn raise(bytes: i64) {
    static LIMIT: Mutex<i64> = Mutex::new(CAP_MEBIBYTES << 20);
    let mut limit = LIMIT.lock().unwrap_or_else(PoisonError::into_inner);
    *limit += bytes;
    // SAFETY: both take a number, initialise SQLite if need be, and hold its own lock.
    unsafe {
        rusqlite::ffi::sqlite3_hard_heap_limit64(*limit);
        rusqlite::ffi::sqlite3_soft_heap_limit64(*limit);
    }
}
