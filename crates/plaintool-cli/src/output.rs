//! Writes a command's output to the standard streams and to files.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use plaintool_atomic::{Readers, Staged};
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
    print(&json(value)?)
}

/// One indented JSON document, safe to show in a terminal.
pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(escape::json(&serde_json::to_string_pretty(value)?).into_owned() + "\n")
}

/// Writes text, as it is, to stderr.
pub fn eprint(text: &str) {
    // There is nowhere left to report a failure.
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Writes one line of untrusted text to stderr, for the person and not for the pipe.
pub fn remark(text: &str) {
    eprint(&format!("{}\n", escape::terminal(text)));
}

/// Writes a file whole or not at all, creating its folder if need be.
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
    let path = path.as_ref();
    plaintool_atomic::write(path, contents.as_ref()).with_context(|| cannot_write(path))
}

/// Gets a file ready to be written, for a command that must write several or none.
pub fn stage_file(path: &Path, text: &str) -> Result<Staged> {
    Staged::new(path, text.as_bytes(), Readers::Usual).with_context(|| cannot_write(path))
}

/// The start of the message for a write that failed.
pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A word as it is typed in a shell, for a command that we suggest.
pub fn shell_word(word: &str) -> String {
    if word
        .chars()
        .all(|c| c.is_alphanumeric() || "./_-:".contains(c))
    {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
