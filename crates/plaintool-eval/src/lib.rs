//! Tests with a real model whether the right MCP tool gets called.
//!
//! A [`CaseFile`] holds prompts and the calls they should lead to. [`evaluate`] sends each prompt
//! to a [`Model`] together with a [`Toolset`], and scores the first call in the reply. No tool is
//! ever run. A [`Report`] presents the result, and [`generate`] drafts new cases.

mod case;
mod case_file;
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

pub use case::{Case, Turn};
pub use case_file::{CaseFile, CaseFormat, Problem};
pub use client::{Client, ClientOptions, Replies};
pub use comparison::{Comparison, Paired};
pub use generate::{Drafts, generate};
pub use model::{Model, ModelError, ModelId};
pub use parallel::Progress;
pub use provider::{Provider, Settings};
pub use reply::Usage;
pub use report::Report;
pub use run::{Run, evaluate};
pub use score::{Choice, Outcome, Verdict};
pub use summary::{Summary, ToolResult};
pub use toolset::{Toolset, ToolsetError};
