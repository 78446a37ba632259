//! Writes a command's output to the standard streams and to files.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use plaintool_report::escape;
use serde::Serialize;

/// The values of `--format` for a command with no others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON document
    Json,
}

/// Writes text, as it is, to stdout. A reader that has seen enough, like `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}

/// Writes one indented JSON document to stdout.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&escape::json(
        &(serde_json::to_string_pretty(value)? + "\n"),
    ))
}

/// Writes text, as it is, to stderr.
pub fn eprint(text: &str) {
    // There is nowhere left to report a failure.
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Writes a file, creating its folder if need be.
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
    let path = path.as_ref();
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(path, contents))
        .with_context(|| format!("cannot write {}", path.display()))
}
