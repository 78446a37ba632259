//! The config files in which six MCP hosts keep their servers.
//!
//! Each file is read into the same [`Server`], whose strings are [`Template`]s. A server can then be
//! started, searched for secrets, or written into the file of any other host.

mod entry;
mod extras;
mod file;
mod host;
mod merge;
mod prompts;
mod read;
mod secrets;
mod server;
mod template;

pub use entry::Entry;
pub use extras::Extras;
pub use file::ConfigFile;
pub use host::{Host, Scope};
pub use merge::{Change, Merged};
pub use prompts::Prompt;
pub use secrets::WrittenSecret;
pub use server::{Connection, Server, ToolFilter};
pub use template::{Origin, Reference, Template};

/// Why a config file, or one server in it, cannot be used. It never quotes a value from the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The file is not valid JSON or TOML.
    #[error("line {line}: {message}")]
    Syntax {
        /// Counted from 1.
        line: usize,
        /// What the parser expected.
        message: String,
    },
    /// The file or an entry does not have the shape that its host requires.
    #[error("{0}")]
    Invalid(String),
    /// The server refers to these variables, which are not set.
    #[error("not set in the environment: {}", .0.join(", "))]
    Unset(Vec<String>),
    /// The host's file has no way to say what the server needs.
    #[error("{0}")]
    Inexpressible(String),
}
