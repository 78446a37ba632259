//! Calls that go on after their request has been answered, and are collected later.
//!
//! A task runs, once, in the process that started it, which keeps it in its table. Replicas also
//! copy their tasks to a mirror, through which the others can see, answer and cancel them.

mod id;
mod launch;
mod mirror;
mod record;
#[cfg(feature = "redis")]
mod redis;
mod registry;
mod table;
mod task;

#[cfg(feature = "redis")]
pub(crate) use self::redis::RedisMirror;
pub(crate) use launch::{Launch, Plan, Running};
pub(crate) use record::View;
pub(crate) use registry::{Found, Tasks};
