//! Resolves paths inside one folder. Everything is opened through its handle, so nothing leads out.

use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use encoding_rs_io::DecodeReaderBytesBuilder;
use plaintool::{Error, Result};

use super::rules::{Ignores, Rules};
use crate::text::composed;

pub(super) struct Folder {
    /// `None` when the file has a fault, or is only being listed.
    path: Option<PathBuf>,
    rules: Rules,
}

/// The folder, opened for one call.
pub(super) struct Root<'a> {
    pub handle: Dir,
    pub rules: &'a Rules,
    /// The ignore files above it.
    around: Ignores,
}

/// A file or folder that the tools may see.
pub(super) struct Found {
    /// From the root, with `/` between its parts. Empty for the root itself.
    pub path: String,
    pub is_folder: bool,
    /// The ignore files of the folders above it.
    pub ignores: Ignores,
}

impl Folder {
    pub fn new(path: Option<PathBuf>, rules: Rules) -> Self {
        Self { path, rules }
    }

    pub fn open(&self) -> io::Result<Root<'_>> {
        let path = self.path.as_ref().ok_or(ErrorKind::NotFound)?;
        Ok(Root {
            handle: Dir::open_ambient_dir(path, ambient_authority())?,
            rules: &self.rules,
            around: self.rules.around(path),
        })
    }

    pub fn root(&self) -> Result<Root<'_>> {
        self.open().map_err(|error| {
            Error::unavailable(format!(
                "The folder cannot be opened ({error}). Try again later."
            ))
        })
    }
}

impl Root<'_> {
    /// Finds what a caller's path names. A link counts only if its target may be seen too.
    pub fn find(&self, path: &str) -> Result<Found> {
        let parts: Vec<_> = path
            .split(std::path::is_separator)
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        if parts.contains(&"..") {
            return Err(outside(path));
        }
        let mut found = self.check(&parts, path)?;
        let target = self
            .handle
            .canonicalize(or_dot(&found.path))
            .map_err(|error| explain(&error, path))?;
        let target = target
            .iter()
            .map(|part| part.to_str())
            .filter(|part| *part != Some("."));
        let target: Vec<_> = target.collect::<Option<_>>().ok_or_else(|| missing(path))?;
        if target != parts {
            found = self.check(&target, path)?;
        }
        Ok(found)
    }

    /// Whether a file that its name leaves visible is hidden for what it holds.
    pub fn holds_a_key(&self, path: &str) -> bool {
        self.handle
            .open(path)
            .is_ok_and(|file| self.rules.hides_contents(file))
    }

    fn check(&self, parts: &[&str], asked: &str) -> Result<Found> {
        let mut found = Found {
            path: String::new(),
            is_folder: true,
            ignores: self.around.clone(),
        };
        for part in parts {
            let explain = |error| explain(&error, asked);
            let folder = self.handle.open_dir(or_dot(&found.path)).map_err(explain)?;
            // A file system may know a file by other spellings than the one that the rules match:
            // another letter case, a short name, a trailing dot.
            let name = spelling(&folder, part).map_err(explain)?;
            found.ignores = self.rules.enter(&folder, &found.path, &found.ignores);
            found.path = join(&found.path, &name);
            let metadata = self.handle.metadata(&found.path).map_err(explain)?;
            found.is_folder = metadata.is_dir();
            if !(metadata.is_file() || found.is_folder)
                || self
                    .rules
                    .hides(&found.path, found.is_folder, &found.ignores)
            {
                return Err(missing(asked));
            }
        }
        Ok(found)
    }
}

/// The entry of exactly this name or, failing that, the one that encodes its accents otherwise.
fn spelling(folder: &Dir, wanted: &str) -> io::Result<String> {
    let (mut alike, same) = (None, composed(wanted));
    let names = folder.entries()?.flatten();
    for name in names.filter_map(|entry| entry.file_name().into_string().ok()) {
        if name == wanted {
            return Ok(name);
        }
        if composed(&name) == same {
            alike = Some(name);
        }
    }
    alike.ok_or(ErrorKind::NotFound.into())
}

pub(super) fn or_dot(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.into()
    } else {
        format!("{folder}/{name}")
    }
}

/// Reads UTF-8 without its byte-order mark, and UTF-16 that has one as UTF-8.
pub(super) fn decode(file: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file)
}

/// A hidden file gets the same answer as an absent one, so that neither can be told apart.
fn missing(path: &str) -> Error {
    Error::not_found(format!(
        "There is no \"{path}\" in the folder, or it is hidden. Paths start from the top of the folder, in exact letter case."
    ))
    .code("FILE_NOT_FOUND")
}

fn outside(path: &str) -> Error {
    Error::forbidden(format!(
        "\"{path}\" leads out of the folder, or may not be read."
    ))
}

pub(super) fn explain(error: &io::Error, path: &str) -> Error {
    match error.kind() {
        ErrorKind::PermissionDenied => outside(path),
        _ => missing(path),
    }
}
