//! What a secret looks like, and how a known one is hidden.
//!
//! Settings, variables and columns are all judged by one vocabulary of names. The `shapes` feature
//! adds the search for credentials in values and texts.

mod columns;
mod names;
#[cfg(feature = "shapes")]
mod samples;
mod scrubber;
#[cfg(feature = "shapes")]
mod shapes;
mod spellings;
#[cfg(feature = "shapes")]
mod text;
mod vocabulary;

pub use columns::is_secret_column;
pub use names::{is_secret_name, mentions_secret, names_secret};
#[cfg(feature = "shapes")]
pub use samples::holds_secrets;
pub use scrubber::Scrubber;
#[cfg(feature = "shapes")]
pub use text::{Secret, in_prose, in_setting, is_secret_default};
