//! Where a database is: in a file, or in memory.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, Error, OpenFlags, Result};

use super::functions;
use super::memory::Allowance;

/// SQLite's own limit for a database in memory.
const MAX_MEMORY_BYTES: i64 = 1 << 30;

pub(super) enum Location {
    File(PathBuf),
    Memory {
        uri: String,
        /// The database lasts as long as one connection to it is open.
        _keeper: Mutex<Connection>,
        _allowance: Allowance,
    },
}

impl Location {
    /// Builds a database in memory by running a script.
    pub fn in_memory(script: &str) -> Result<Self> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        let uri = format!("file:/plaintool-{number}?vfs=memdb");
        let _while_building = Allowance::new(MAX_MEMORY_BYTES);
        let keeper = Connection::open(&uri)?;
        functions::add(&keeper)?;
        keeper.execute_batch(script)?;
        let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        let bytes: i64 = keeper.query_row(size, [], |row| row.get(0))?;
        Ok(Self::Memory {
            uri,
            _keeper: Mutex::new(keeper),
            // SQLite doubles its buffer whenever it is full.
            _allowance: Allowance::new(2 * bytes),
        })
    }

    /// Without SQLITE_OPEN_CREATE, a missing file is an error and not a new database.
    pub fn connect(&self, flags: OpenFlags) -> Result<Connection> {
        let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        match self {
            // An absolute path cannot be mistaken for a `file:` URI or for `:memory:`.
            Self::File(path) => {
                let absolute = std::path::absolute(path);
                Connection::open_with_flags(absolute.as_ref().unwrap_or(path), flags)
            }
            Self::Memory { uri, .. } => {
                Connection::open_with_flags(uri, flags | OpenFlags::SQLITE_OPEN_URI)
            }
        }
    }

    /// Connects to a file without locks, and without any file beside it.
    pub fn connect_immutable(&self) -> Result<Connection> {
        let path = self.real_path().ok_or(Error::InvalidPath(PathBuf::new()))?;
        let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        Connection::open_with_flags(format!("file:{path}?immutable=1"), flags)
    }

    /// SQLite keeps its other files beside the target of a link.
    fn real_path(&self) -> Option<PathBuf> {
        match self {
            Self::File(path) => path.canonicalize().ok(),
            Self::Memory { .. } => None,
        }
    }

    /// When the file was last changed, if it holds the whole database: no journal has a part of it.
    pub fn at_rest(&self) -> Option<SystemTime> {
        let path = self.real_path()?;
        let is_in_use = |suffix: &&str| {
            let mut journal = path.clone().into_os_string();
            journal.push(suffix);
            std::fs::metadata(journal).is_ok_and(|journal| journal.len() > 0)
        };
        self.modified()
            .filter(|_| !["-wal", "-journal"].iter().any(is_in_use))
    }

    pub fn modified(&self) -> Option<SystemTime> {
        match self {
            Self::File(path) => std::fs::metadata(path).ok()?.modified().ok(),
            Self::Memory { .. } => None,
        }
    }

    /// Tells one file from another that took its name. Windows lets nothing replace an open file.
    pub fn identity(&self) -> Option<u64> {
        match self {
            #[cfg(unix)]
            Self::File(path) => {
                let metadata = std::fs::metadata(path).ok()?;
                Some(std::os::unix::fs::MetadataExt::ino(&metadata))
            }
            _ => None,
        }
    }
}
