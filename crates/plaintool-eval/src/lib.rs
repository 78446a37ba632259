//! Tests with a real model whether the right MCP tool gets called.
//!
//! A [`CaseFile`] holds prompts and the calls they should lead to. [`evaluate`] sends each prompt
//! to a [`Model`] together with a [`Toolset`], and scores the first call in the reply. No tool is
//! ever run. A [`Report`] presents the result, and [`generate`] drafts new cases.

mod cases;
mod client;
mod comparison;
mod expectation;
mod generate;
mod model;
mod parallel;
mod provider;
mod reply;
mod report;
mod run;
mod score;
pub mod stats;
mod summary;
mod toolset;

pub use cases::{Case, CaseFile, CaseFormat, Problem, Turn};
pub use client::{Client, ClientOptions, Replies};
pub use comparison::{Comparison, Paired};
pub use generate::{Drafts, generate};
pub use model::{Model, ModelError, ModelId, Settings};
pub use parallel::Progress;
pub use provider::Provider;
pub use reply::Usage;
pub use report::Report;
pub use run::{Run, evaluate};
pub use score::{Choice, Outcome, Verdict};
pub use summary::{Summary, ToolResult};
pub use toolset::{Toolset, ToolsetError};
