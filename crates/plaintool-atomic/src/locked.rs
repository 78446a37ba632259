//! Reading a file, changing it and writing it back, with no other change lost in between.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::staged::{folder_of, locate};
use crate::{Readers, Staged};

/// A text file that no other `Locked` can read until this one is replaced or dropped.
///
/// The lock may cover the file's whole folder, so hold only one at a time.
pub struct Locked {
    path: PathBuf,
    text: String,
    _lock: File,
}

impl Locked {
    /// Waits for its turn, and reads the file. One that does not exist is empty.
    pub fn open(path: &Path) -> io::Result<Self> {
        let path = locate(path)?;
        let lock = lock(&path)?;
        Ok(Self {
            text: read(&path)?,
            path,
            _lock: lock,
        })
    }

    /// What the file holds.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Replaces the file in one step, unless a program that takes no lock has changed it meanwhile.
    pub fn replace(self, text: &str, readers: Readers) -> io::Result<()> {
        if text == self.text {
            return Ok(());
        }
        let staged = Staged::new(&self.path, text.as_bytes(), readers)?;
        if read(&self.path)? != self.text {
            let message = "another program changed it just now; try again";
            return Err(io::Error::other(message));
        }
        staged.replace()
    }
}

/// A lock on the file itself would be lost with each replacement, so its folder is locked. Where
/// a folder cannot be, as on Windows and NFS, an empty file beside it stands in.
fn lock(path: &Path) -> io::Result<File> {
    let locked = |file: File| file.lock().map(|()| file);
    File::open(folder_of(path)).and_then(locked).or_else(|_| {
        let mut options = File::options();
        options.write(true).create(true).truncate(false);
        locked(options.open(path.with_added_extension("plaintool-lock"))?)
    })
}

fn read(path: &Path) -> io::Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        text => text,
    }
}
