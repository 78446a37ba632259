//! The CAD server's tests. Every one runs the real kernel, and checks against analytic values.
//!
//! `cargo test-solidworks` runs those that suit it on SolidWorks instead.

mod assemblies;
mod bolted;
mod conventions;
mod documents;
mod drawings;
mod editing;
mod either_adapter;
mod export;
mod features;
mod looking;
mod many_features;
mod mates;
mod parts;
mod patterns;
#[cfg(unix)]
mod resilience;
mod sketching;
mod support;
mod sweeps;
