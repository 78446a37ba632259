//! The `kernel` adapter: feature trees kept as JSON, and built by an embedded OpenCASCADE.
//!
//! The server's process owns the documents, which are plain data. A [worker](work) process owns
//! the geometry, and can be killed at any time without loss.

mod adapter;
mod composite;
mod delta;
mod document;
mod engine;
mod file;
mod journal;
mod naming;
mod part;
mod process;
mod protocol;
mod setback;
mod step_text;
mod worker;

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

pub use adapter::Kernel;
pub use process::Launch;
pub use worker::{prepare, stand_by, work};

/// Where the compiled kernel is kept unless the operator says otherwise.
pub fn default_cache() -> Option<std::path::PathBuf> {
    let folders = choose_native_strategy().ok()?;
    Some(folders.cache_dir().join("plaintool-cad"))
}
