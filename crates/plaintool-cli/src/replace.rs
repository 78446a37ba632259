//! Replaces a file in one step, so that a crash or a full disk cannot leave half of it.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// Changes a file that reads `original`, or is absent, to read `text`.
pub fn replace_file(path: &Path, original: &str, text: &str) -> Result<()> {
    if text == original {
        return Ok(());
    }
    let path = follow_links(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;

    // A new file keeps the temporary file's permissions, which let only its owner read it.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(metadata) = fs::metadata(&path) {
        if metadata.permissions().readonly() {
            bail!("it is read-only");
        }
        // Only root may give a file away, and only under root would its owner otherwise change.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;

    // Running clients write to these files too.
    if fs::read_to_string(&path).unwrap_or_default() != original {
        bail!("another program changed it just now; try again");
    }
    file.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}

/// People link these files into a repository of settings, and the link must survive.
fn follow_links(path: &Path) -> Result<PathBuf> {
    Ok(match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && path.is_symlink() => {
            bail!("it is a link to a file that does not exist")
        }
        Err(error) if error.kind() == ErrorKind::NotFound => std::path::absolute(path)?,
        resolved => resolved?,
    })
}
