//! The CAD server's tests. Every one runs the real kernel, and checks against analytic values.

mod documents;
mod editing;
mod export;
mod features;
mod looking;
mod parts;
mod patterns;
#[cfg(unix)]
mod resilience;
mod sketching;
mod support;
mod sweeps;
