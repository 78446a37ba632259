//! Refuses free-form SQL to a login whose powers reach beyond the database.

use std::sync::LazyLock;

use plaintool::{Error, Result};

use crate::sql::Statement;

/// Finds a role that the login is or can become, and that has powers which a read-only
/// transaction does not take away.
pub(super) static QUERY: LazyLock<Statement> = LazyLock::new(|| {
    Statement::fetching("
    SELECT r.rolname AS role, power.name AS power
    FROM pg_catalog.pg_roles r, LATERAL (
        SELECT 'is a superuser' WHERE r.rolsuper
        UNION ALL SELECT 'may create replication slots' WHERE r.rolreplication
        UNION ALL SELECT 'reaches the server''s files or programs'
        WHERE r.rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')
        UNION ALL SELECT 'may call ' || p.proname || '()' FROM pg_catalog.pg_proc p
        WHERE p.proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'pg_stat_file', 'lo_import',
                            'lo_export', 'pg_file_write', 'pg_file_rename', 'pg_file_unlink', 'dblink', 'dblink_exec',
                            'dblink_connect', 'dblink_connect_u')
          -- Before version 11, anyone could call the others, and they refused all but superusers.
          AND (p.proname LIKE 'dblink%' OR pg_catalog.current_setting('server_version_num')::int >= 110000)
          AND pg_catalog.has_function_privilege(r.oid, p.oid, 'EXECUTE')
    ) power (name)
    WHERE pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER')
    ORDER BY r.rolname <> session_user, NOT r.rolsuper, power.name
    LIMIT 1")
});

/// Judges the row that [`QUERY`] gave, if it gave one.
pub(super) fn check(found: &[String]) -> Result<()> {
    let [role, power] = found else {
        return Ok(());
    };
    let revoke = match power.contains("dblink") {
        true => " Also revoke EXECUTE on dblink's functions from PUBLIC.",
        false => "",
    };
    let error = Error::forbidden(format!(
        "Free-form SQL is refused, because the server logs in with the rights of the role \"{role}\", which {power}. \
         Ask the user to put a safe role in the source's URL. `plaintool init --grants agent` prints the SQL \
         for one, with grants on only the columns that an agent may see.{revoke}"
    ));
    Err(error.code("PRIVILEGED_ROLE"))
}
