//! The apartment is tested on every system, and `IDispatch` on Windows or under Wine.

mod apartment;
#[cfg(windows)]
mod dispatch;
#[cfg(windows)]
#[expect(unsafe_code, reason = "it implements a C interface")]
mod program;

use std::time::{Duration, Instant};

/// A deadline that a working call never reaches.
fn far_off() -> Instant {
    Instant::now() + Duration::from_secs(120)
}
