//! What a secret looks like, and how a known one is hidden.
//!
//! Settings, variables and columns are all judged by one vocabulary of names. The `shapes` feature
//! adds the search for credentials in values and texts.

mod columns;
#[cfg(feature = "shapes")]
mod file_names;
#[cfg(feature = "shapes")]
mod files;
mod names;
#[cfg(feature = "shapes")]
mod redactor;
#[cfg(feature = "shapes")]
mod samples;
mod scrubber;
#[cfg(feature = "shapes")]
mod shapes;
mod spellings;
#[cfg(feature = "shapes")]
mod text;
mod values;
mod vocabulary;

pub use columns::is_secret_column;
#[cfg(feature = "shapes")]
pub use file_names::is_secret_file_name;
#[cfg(feature = "shapes")]
pub use files::FileKind;
pub use names::{is_secret_name, mentions_secret, names_secret};
#[cfg(feature = "shapes")]
pub use redactor::Redactor;
#[cfg(feature = "shapes")]
pub use samples::holds_secrets;
pub use scrubber::Scrubber;
#[cfg(feature = "shapes")]
pub use text::{Secret, in_prose, in_setting, is_secret_default};
pub use values::{credential_parts, is_secret_value};
