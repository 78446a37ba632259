//! Late-bound COM on one thread, with time-outs and reconnection.
//!
//! Code that chooses calls is written against [`Object`] and [`Value`], which exist on every
//! system, so it is built and tested everywhere. Only [`connect`] and what it returns use Windows.
//! An [`Apartment`] owns the one thread on which those objects may be used.

mod apartment;
mod error;
mod object;

#[cfg(windows)]
#[expect(unsafe_code, reason = "COM is a C interface")]
#[path = "windows/mod.rs"]
mod system;

#[cfg(not(windows))]
#[path = "elsewhere.rs"]
mod system;

pub use apartment::{Apartment, Session};
pub use error::{Error, Result};
pub use object::{Access, Argument, Dispatch, Object, Value};
pub use system::connect;
