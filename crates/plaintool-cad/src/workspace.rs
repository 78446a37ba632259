//! The one folder in which the server reads and writes.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use plaintool::{Error, Result, Stake};

use crate::suggest::nearest;

/// The folder, inside the workspace, that holds the server's own files.
const STATE_FOLDER: &str = ".plaintool-cad";
/// The largest file that is opened.
const MAX_FILE_BYTES: u64 = 200 << 20;

/// A folder that callers' paths cannot leave.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
}

/// A path that has been found to lie inside the workspace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FilePath {
    full: PathBuf,
    shown: String,
}

impl Workspace {
    /// The workspace in an existing folder.
    pub fn new(folder: &Path) -> io::Result<Self> {
        let root = folder.canonicalize()?;
        if root.is_dir() {
            Ok(Self { root })
        } else {
            Err(io::ErrorKind::NotADirectory.into())
        }
    }

    /// Where an adapter may keep files of its own. Callers cannot name anything in it.
    pub fn state_folder(&self) -> PathBuf {
        self.root.join(STATE_FOLDER)
    }

    /// Resolves a caller's path, following links, whether or not the file exists.
    pub fn resolve(&self, path: &str) -> Result<FilePath> {
        let outside = || {
            Error::forbidden(format!("{path:?} is outside the workspace. Give a path inside it, such as \"parts/bracket.step\"."))
                .code("OUTSIDE_WORKSPACE")
        };
        if path.trim().is_empty() || path.contains(char::is_control) {
            return Err(Error::invalid_input(
                "A file's path may not be empty, or hold a control character.",
            ));
        }
        let mut full = PathBuf::new();
        for part in self.root.join(path.trim().replace('\\', "/")).components() {
            match part {
                Component::ParentDir => drop(full.pop()),
                _ => full.push(part),
            }
            // Resolving each name that exists also settles its letter case, where that is ignored.
            if matches!(part, Component::Normal(_)) && full.symlink_metadata().is_ok() {
                full = full.canonicalize().map_err(|_| outside())?;
            }
        }
        let inside = full.strip_prefix(&self.root).map_err(|_| outside())?;
        let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
        if names
            .first()
            .is_some_and(|name| name.eq_ignore_ascii_case(STATE_FOLDER))
        {
            return Err(Error::forbidden(format!(
                "{STATE_FOLDER} is the server's own folder. Choose another path."
            )));
        }
        if full.is_dir() {
            return Err(Error::invalid_input(format!(
                "{path:?} is a folder. Give the path of a file."
            )));
        }
        Ok(FilePath {
            shown: names.join("/"),
            full,
        })
    }

    /// Resolves the path of a file to write, which must have one of these endings. A name with no
    /// extension gets the first, so that a tool can never replace another kind of file.
    pub fn target(&self, path: &str, endings: &[&str]) -> Result<FilePath> {
        let path = path.trim();
        // The dot in "bracket v1.2" or "M6x1.0 bolt" starts no extension.
        let is_extension = |end: &str| end.contains(char::is_alphabetic) && !end.contains(' ');
        let is_bare = !Path::new(path)
            .extension()
            .is_some_and(|end| is_extension(&end.to_string_lossy()))
            && path.ends_with(|c| !matches!(c, '/' | '\\' | '.'));
        let file = self.resolve(&if is_bare {
            format!("{path}{}", endings[0])
        } else {
            path.to_owned()
        })?;
        if file.stem(endings).is_none() {
            return Err(Error::invalid_input(format!(
                "The file's name must end in {}, and {path:?} does not.",
                endings.join(" or ")
            )));
        }
        Ok(file)
    }

    /// What writing to such a [`target`](Self::target) would lose.
    pub fn loss(&self, path: &str, endings: &[&str]) -> Result<Option<Stake>> {
        Ok(self.target(path, endings)?.loss())
    }
}

impl FilePath {
    /// The path as callers write it: from the workspace, with forward slashes.
    pub fn shown(&self) -> &str {
        &self.shown
    }

    /// The absolute path.
    pub fn full(&self) -> &Path {
        &self.full
    }

    /// The file's name without its ending, if it has one of these, in any letter case.
    pub fn stem(&self, endings: &[&str]) -> Option<&str> {
        let name = self.shown.rsplit('/').next()?;
        endings.iter().find_map(|ending| {
            let (stem, rest) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
            (rest.eq_ignore_ascii_case(ending) && !stem.is_empty()).then_some(stem)
        })
    }

    /// What writing here would lose, for asking the user first. It is another loss once the file
    /// has been written again.
    pub fn loss(&self) -> Option<Stake> {
        self.loss_of(format!("the existing file {}", self.shown))
    }

    /// [`loss`](Self::loss), in other words.
    pub fn loss_of(&self, words: String) -> Option<Stake> {
        let facts = fs::metadata(&self.full).ok()?;
        let stamp = (&self.full, facts.len(), facts.modified().ok());
        Some(Stake::new(words).identity(format!("{stamp:?}")))
    }

    /// Refuses a path at which there is no ordinary file, and returns the file's size.
    pub fn require_existing(&self) -> Result<u64> {
        let Ok(facts) = fs::metadata(&self.full) else {
            return Err(Error::not_found(format!(
                "The workspace has no file {:?}.{}",
                self.shown,
                self.hint()
            ))
            .code("FILE_NOT_FOUND"));
        };
        if !facts.is_file() {
            return Err(Error::invalid_input(format!(
                "{:?} is not an ordinary file.",
                self.shown
            )));
        }
        Ok(facts.len())
    }

    /// Suggests a name for the first one on the path that does not exist, since no tool lists files.
    fn hint(&self) -> String {
        let missing = self
            .full
            .ancestors()
            .take_while(|path| !path.exists())
            .last();
        let Some((folder, name)) = missing.and_then(|path| path.parent().zip(path.file_name()))
        else {
            return String::new();
        };
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let names: Vec<_> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        let shown = names
            .iter()
            .map(String::as_str)
            .filter(|name| !name.starts_with('.'));
        nearest(&name.to_string_lossy(), shown)
    }

    /// The file's contents.
    pub fn read(&self) -> Result<Vec<u8>> {
        if self.require_existing()? > MAX_FILE_BYTES {
            return Err(Error::too_large(format!(
                "{:?} is over the limit of {} MiB.",
                self.shown,
                MAX_FILE_BYTES >> 20
            )));
        }
        let mut bytes = Vec::new();
        let read = File::open(&self.full)
            .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| {
            Error::unavailable(format!(
                "{:?} could not be read: {}.",
                self.shown,
                error.kind()
            ))
        })?;
        Ok(bytes)
    }

    /// Replaces the file in one step, making its folder if need be.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        plaintool_atomic::write(&self.full, bytes).map_err(|error| {
            Error::unavailable(format!(
                "{:?} could not be written: {}. Any earlier file there is as it was.",
                self.shown,
                error.kind()
            ))
        })
    }
}
