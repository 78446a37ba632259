//! Opens SQLite connections, and locks down the ones that read.

use std::time::{Duration, SystemTime};

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, OpenFlags, Result};

use super::changes::Changes;
use super::location::Location;
use super::{errors, functions, memory};
use crate::sql::Watch;

/// How long a statement waits for another process's lock.
const BUSY_TIMEOUT: Duration = Duration::from_secs(3);
/// How many steps of SQLite's virtual machine pass between looks at the watch.
const STEPS_BETWEEN_CHECKS: i32 = 2000;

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
}

pub(super) struct Session {
    pub connection: Connection,
    /// Watches what a connection that writes is made to do.
    pub changes: Changes,
    pub identity: Option<u64>,
    /// When the file was last changed, if it is being read as one that never changes.
    snapshot: Option<SystemTime>,
}

impl Session {
    pub fn open(location: &Location, access: Access) -> Result<Self> {
        memory::limit();
        let identity = location.identity();
        let mut snapshot = None;
        let mut connection = location.connect(match access {
            Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
            Access::Write => OpenFlags::SQLITE_OPEN_READ_WRITE,
        })?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // Reading a database in WAL mode takes two more files, which a read-only folder cannot get.
        if access == Access::Read
            && let Some(modified) = location.at_rest()
            && let Err(error) = schema_version(&connection)
        {
            if !errors::cannot_make_file(&error) {
                return Err(error);
            }
            connection = location.connect_immutable()?;
            snapshot = Some(modified);
        }
        connection.set_prepared_statement_cache_capacity(512);
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
        // Otherwise a misspelt "column" silently becomes a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        functions::add(&connection)?;
        let changes = Changes::default();
        match access {
            Access::Read => {
                connection.pragma_update(None, "query_only", true)?;
                connection.authorizer(Some(authorize_reading))?;
            }
            Access::Write => changes.watch(&mut connection)?,
        }
        Ok(Self {
            connection,
            changes,
            identity,
            snapshot,
        })
    }

    /// Whether the file was deleted or replaced since it was opened, or is no longer at rest.
    pub fn is_stale(&self, location: &Location) -> bool {
        self.identity != location.identity() || self.missed_a_write(location)
    }

    /// Whether another program has begun to write to a file that is read without locks.
    pub fn missed_a_write(&self, location: &Location) -> bool {
        self.snapshot.is_some() && self.snapshot != location.at_rest()
    }

    /// Lets statements run to their end. A commit that is interrupted may still have happened.
    pub fn never_stop(&mut self) -> Result<()> {
        self.connection.progress_handler(0, None::<fn() -> bool>)
    }

    /// Makes running statements stop when the watch is over.
    pub fn stop_with(&mut self, watch: &Watch) -> Result<()> {
        let watch = watch.clone();
        let handler = move || watch.is_over();
        self.connection
            .progress_handler(STEPS_BETWEEN_CHECKS, Some(handler))
    }
}

pub(super) fn schema_version(connection: &Connection) -> Result<i64> {
    let mut pragma = connection.prepare_cached("PRAGMA schema_version")?;
    pragma.query_row([], |row| row.get(0))
}

/// Undoes the half-made write of a program that died. Any read does, on a connection that may write.
pub(super) fn recover(location: &Location) -> Result<()> {
    let connection = location.connect(OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    schema_version(&connection).map(drop)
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
