//! Defining tools, resources and prompts. The macros expand to these builders.

mod answer;
mod builder;
mod call;
mod listing;
mod param;
mod prompt;
mod resource;
mod signature;
mod tool;

pub use answer::Answer;
pub(crate) use answer::Output;
pub use builder::Builder;
pub(crate) use builder::{Body, Routine};
pub use call::Call;
pub use param::Param;
pub use prompt::{IntoMessages, Message, Prompt, PromptSpec};
pub use resource::{Resource, ResourceSpec};
pub(crate) use signature::Signature;
pub use tool::{Tool, ToolSpec};
