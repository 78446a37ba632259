//! The HTTP transport, mostly through the `orders` example as a process of its own.

mod audit;
mod auth;
mod callers;
mod calls;
mod client;
mod crowding;
mod guards;
mod mounted;
#[cfg(feature = "oauth")]
mod oauth;
mod orders;
mod ready;
#[cfg(feature = "redis")]
mod replicas;
mod resources;
mod sessions;
#[cfg(unix)]
mod shutdown;
#[cfg(feature = "redis")]
mod task_replicas;
mod tasks;
mod traces;
