//! A file's new contents, on the disk and not yet in its place.

use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

/// Who may read a file that did not exist before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// Whoever may read the user's other new files.
    Usual,
    /// Only its owner, since it may come to hold a secret.
    Owner,
}

/// Contents that are written and wait to take a file's place. Dropping it changes nothing.
///
/// To change several files together, stage them all and then replace each.
#[must_use]
pub struct Staged {
    path: PathBuf,
    contents: Contents,
}

enum Contents {
    Beside(NamedTempFile),
    /// For a device or a pipe, such as `/dev/stdout`, which is written to and never replaced.
    Held(Vec<u8>),
}

impl Staged {
    /// Writes `contents` beside the file at `path`.
    pub fn new(path: &Path, contents: &[u8], readers: Readers) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        match &old {
            Some(old) if old.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            Some(old) if !old.is_file() => {
                let path = path.to_owned();
                let contents = Contents::Held(contents.to_vec());
                return Ok(Self { path, contents });
            }
            Some(old) if old.permissions().readonly() => {
                let kind = ErrorKind::PermissionDenied;
                return Err(io::Error::new(kind, "it is read-only"));
            }
            // A rename asks only the folder, and would replace a file that is not ours to write.
            Some(_) => drop(OpenOptions::new().write(true).open(path)?),
            None => {}
        }
        let path = locate(path)?;
        let mut file = if old.is_some() || readers == Readers::Owner {
            NamedTempFile::new_in(folder_of(&path))?
        } else {
            Builder::new().make_in(folder_of(&path), |path| fs::File::create_new(path))?
        };
        if let Some(old) = &old {
            take_after(file.as_file(), old)?;
        }
        file.as_file_mut().write_all(contents)?;
        file.as_file().sync_all()?;
        let contents = Contents::Beside(file);
        Ok(Self { path, contents })
    }

    /// Puts the contents in place, over any file that is there.
    pub fn replace(self) -> io::Result<()> {
        match self.contents {
            Contents::Beside(file) => drop(file.persist(self.path)?),
            Contents::Held(bytes) => fs::write(self.path, bytes)?,
        }
        Ok(())
    }

    /// Puts the contents in place, or fails with [`ErrorKind::AlreadyExists`].
    pub fn create(self) -> io::Result<()> {
        match self.contents {
            Contents::Beside(file) => Ok(file.persist_noclobber(self.path).map(drop)?),
            Contents::Held(_) => Err(ErrorKind::AlreadyExists.into()),
        }
    }
}

fn take_after(file: &fs::File, old: &Metadata) -> io::Result<()> {
    // Only root may give a file away, and anybody else keeps at least its group.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(file, None, Some(old.gid())));
    }
    file.set_permissions(old.permissions())
}

/// Where the file is or will be, behind any links, in a folder that then exists.
pub(crate) fn locate(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let path = std::path::absolute(path)?;
            if let Ok(target) = fs::read_link(&path) {
                return locate(&folder_of(&path).join(target));
            }
            fs::create_dir_all(folder_of(&path))?;
            Ok(path)
        }
        found => found,
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
