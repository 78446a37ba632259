//! Systems that have no COM.

use crate::{Error, Object, Result};

/// Finds or starts a program on Windows. On this system it fails with [`Error::NotWindows`].
pub fn connect(_prog_id: &str) -> Result<Object> {
    Err(Error::NotWindows)
}

/// Runs `work` on this thread, which needs no preparation.
pub(crate) fn in_apartment(work: impl FnOnce()) {
    work();
}

/// There are no window messages to handle.
pub(crate) fn pump_messages() {}
