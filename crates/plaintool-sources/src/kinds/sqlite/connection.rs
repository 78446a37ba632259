//! Opens SQLite connections, and locks down the ones that read.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use rusqlite::config::DbConfig;
use rusqlite::functions::FunctionFlags;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Result};

use super::{dialect, errors};
use crate::sql::Watch;

/// How long a statement waits for another process's lock.
const BUSY_TIMEOUT: Duration = Duration::from_secs(3);
/// How many steps of SQLite's virtual machine pass between looks at the watch.
const STEPS_BETWEEN_CHECKS: i32 = 2000;
/// The largest value that a query may read or build.
const MAX_VALUE_BYTES: i32 = 256 << 20;

/// Pragmas whose argument names what to describe.
const DESCRIBING_PRAGMAS: &[&str] = &[
    "foreign_key_check",
    "foreign_key_list",
    "index_info",
    "index_list",
    "index_xinfo",
    "integrity_check",
    "quick_check",
    "table_info",
    "table_list",
    "table_xinfo",
];
/// Pragmas that only report, as long as they have no argument.
const REPORTING_PRAGMAS: &[&str] = &[
    "application_id",
    "collation_list",
    "compile_options",
    "data_version",
    "encoding",
    "foreign_keys",
    "freelist_count",
    "function_list",
    "page_count",
    "page_size",
    "schema_version",
    "user_version",
];

pub(super) enum Location {
    File(PathBuf),
    Memory {
        uri: String,
        /// The database lasts as long as one connection to it is open.
        _keeper: Mutex<Connection>,
    },
}

impl Location {
    /// Builds a database in memory by running a script.
    pub fn in_memory(script: &str) -> Result<Self> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        let uri = format!("file:/plaintool-{number}?vfs=memdb");
        let keeper = Connection::open(&uri)?;
        keeper.execute_batch(script)?;
        let _keeper = Mutex::new(keeper);
        Ok(Self::Memory { uri, _keeper })
    }

    /// Says why a file is not a database that can be read.
    pub fn probe(&self) -> Result<(), String> {
        let Self::File(path) = self else {
            return Ok(());
        };
        let cannot = |cause: String| format!("cannot open {}: {cause}", path.display());
        if !std::fs::metadata(path)
            .map_err(|e| cannot(e.to_string()))?
            .is_file()
        {
            return Err(cannot("it is not a file".into()));
        }
        let read = Session::open(self, Access::Read)
            .and_then(|session| session.connection.table_exists(None, "sqlite_schema"));
        match read {
            Err(error) if !errors::is_busy(&error) => Err(cannot(errors::message(&error))),
            _ => Ok(()),
        }
    }

    pub fn modified(&self) -> Option<SystemTime> {
        match self {
            Self::File(path) => std::fs::metadata(path).ok()?.modified().ok(),
            Self::Memory { .. } => None,
        }
    }

    /// Tells one file from another that took its name. Windows lets nothing replace an open file.
    fn identity(&self) -> Option<u64> {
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
}

pub(super) struct Session {
    pub connection: Connection,
    pub identity: Option<u64>,
}

impl Session {
    pub fn open(location: &Location, access: Access) -> Result<Self> {
        // Without SQLITE_OPEN_CREATE, a missing file is an error and not a new database.
        let flags = OpenFlags::SQLITE_OPEN_NO_MUTEX
            | match access {
                Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
                Access::Write => OpenFlags::SQLITE_OPEN_READ_WRITE,
            };
        let identity = location.identity();
        let mut connection = match location {
            // An absolute path cannot be mistaken for a `file:` URI or for `:memory:`.
            Location::File(path) => {
                let absolute = std::path::absolute(path);
                Connection::open_with_flags(absolute.as_ref().unwrap_or(path), flags)?
            }
            Location::Memory { uri, .. } => {
                Connection::open_with_flags(uri, flags | OpenFlags::SQLITE_OPEN_URI)?
            }
        };
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(512);
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
        // Otherwise a misspelt "column" silently becomes a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
        add_functions(&connection)?;
        if access != Access::Write {
            connection.pragma_update(None, "query_only", true)?;
            connection.authorizer(Some(authorize_reading))?;
        }
        Ok(Self {
            connection,
            identity,
        })
    }

    /// Whether the file was deleted or replaced since it was opened.
    pub fn is_stale(&self, location: &Location) -> bool {
        self.identity != location.identity()
    }

    /// Makes running statements stop when the watch is over.
    pub fn stop_with(&mut self, watch: &Watch) -> Result<()> {
        let watch = watch.clone();
        let handler = move || watch.is_over();
        self.connection
            .progress_handler(STEPS_BETWEEN_CHECKS, Some(handler))
    }
}

/// Refuses what a read-only handle would still allow: other files, and changes to the connection
/// that would outlast the call. Pragmas act while they are compiled, so only this can stop them.
fn authorize_reading(context: AuthContext<'_>) -> Authorization {
    let allowed = match context.action {
        AuthAction::Pragma {
            pragma_name,
            pragma_value,
        } => {
            let listed = |list: &[&str]| list.iter().any(|p| p.eq_ignore_ascii_case(pragma_name));
            listed(DESCRIBING_PRAGMAS) || (pragma_value.is_none() && listed(REPORTING_PRAGMAS))
        }
        AuthAction::Attach { .. }
        | AuthAction::Detach { .. }
        | AuthAction::Transaction { .. }
        | AuthAction::Savepoint { .. }
        | AuthAction::Unknown { .. } => false,
        _ => true,
    };
    if allowed {
        Authorization::Allow
    } else {
        Authorization::Deny
    }
}

fn add_functions(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    // SQLite's own lower() and LIKE know only ASCII.
    connection.create_scalar_function("casefold", 1, flags, |call| {
        Ok(match call.get_raw(0) {
            ValueRef::Null => None,
            ValueRef::Integer(integer) => Some(integer.to_string()),
            ValueRef::Real(real) => Some(real.to_string()),
            ValueRef::Text(text) | ValueRef::Blob(text) => Some(casefold(text)),
        })
    })?;
    connection.create_scalar_function("plaintool_comment", 2, flags, |call| {
        let (definition, column) = (
            call.get::<Option<String>>(0)?,
            call.get::<Option<String>>(1)?,
        );
        Ok(definition.and_then(|sql| dialect::comment(&sql, column.as_deref())))
    })
}

fn casefold(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Going through upper case joins the forms that lower case keeps apart: ß and ss, ς and σ.
    let upper = text.chars().flat_map(char::to_uppercase);
    let lower: String = upper.flat_map(char::to_lowercase).collect();
    crate::text::composed(&lower).into()
}
