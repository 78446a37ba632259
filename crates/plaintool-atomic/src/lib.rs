//! Writes a file whole or not at all, so that a crash or a full disk leaves the old one as it was.
//!
//! A file that is replaced keeps its permissions and its owner, a symbolic link is followed, and
//! missing folders are made.
//!
//! ```no_run
//! plaintool_atomic::write("report.txt".as_ref(), b"All is well.")?;
//!
//! let list = plaintool_atomic::Locked::open("list.txt".as_ref())?;
//! let longer = format!("{}one more line\n", list.text());
//! list.replace(&longer, plaintool_atomic::Readers::Usual)?;
//! # Ok::<(), std::io::Error>(())
//! ```

mod locked;
mod staged;

use std::io;
use std::path::Path;

pub use locked::Locked;
pub use staged::{Readers, Staged};

/// Makes a file, or replaces it in one step.
pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    Staged::new(path, contents, Readers::Usual)?.replace()
}
