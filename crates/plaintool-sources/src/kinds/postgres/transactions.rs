//! The transactions that tools run: one that cannot write, and one that counts what it changed.

use std::sync::LazyLock;
use std::time::Duration;

use plaintool::Error;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::errors::Failure;
use super::session::{PAGE, Session};
use crate::sql::{self, Arguments, Purpose, Rows, Statement, Watch};

/// A commit is waited for even after a cancellation, so that its outcome is known.
const COMMIT_TIME: Duration = Duration::from_secs(30);

/// Frees the locks that outlast a rollback.
const UNLOCK: &str = "SELECT pg_catalog.pg_advisory_unlock_all()";

/// Finds a role that the login is or can become, and that has powers which a read-only
/// transaction does not take away.
static PRIVILEGE: LazyLock<Statement> = LazyLock::new(|| {
    own("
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
          AND pg_catalog.has_function_privilege(r.oid, p.oid, 'EXECUTE')
    ) power (name)
    WHERE pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER')
    ORDER BY r.rolname <> session_user, NOT r.rolsuper, power.name
    LIMIT 1")
});

/// A running total that, unlike a statement's tag, includes cascades, triggers and WITH clauses.
static CHANGES: LazyLock<Statement> = LazyLock::new(|| {
    own("
    SELECT coalesce(sum(n_tup_ins + n_tup_upd + n_tup_del), 0)::bigint AS total
    FROM pg_catalog.pg_stat_xact_user_tables")
});

/// Changes whenever a transaction that wrote anything ends.
static SNAPSHOT: LazyLock<Statement> =
    LazyLock::new(|| own("SELECT pg_catalog.txid_current_snapshot()::text AS snapshot"));

/// A query of ours that is prepared, since planning it costs more than running it.
fn own(sql: &str) -> Statement {
    Statement::new(sql.into(), Vec::new(), Purpose::Fetch)
}

/// Runs a query in a fresh read-only transaction, which is always rolled back.
pub(super) fn read(
    session: &mut Session,
    statement: &Statement,
    arguments: &Arguments,
    rows: &mut Rows,
    watch: &Watch,
) -> Result<(), Failure> {
    if statement.purpose == Purpose::FreeForm {
        refuse_privileged_role(session, watch)?;
    }
    let prepared = session.prepare(statement, watch)?;
    // A read-only transaction allows COMMIT, PREPARE, ANALYZE and the like. None returns rows.
    if prepared.columns.is_none() {
        return Err(sql::not_a_query().into());
    }
    session.command("BEGIN READ ONLY")?;
    session.open_page(&prepared, statement, arguments)?;
    if rows.skip > 0 {
        session.command(&format!("MOVE FORWARD {} IN {PAGE}", rows.skip))?;
    }
    // One row more than is kept shows whether there are others.
    session.collect(
        PAGE,
        i32::try_from(rows.limit.saturating_add(1)).unwrap_or(0),
    )?;
    session.command("ROLLBACK")?;
    let is_free_form = statement.purpose == Purpose::FreeForm;
    if is_free_form {
        session.command(UNLOCK)?;
    }
    let outcome = session.run(Some(rows), watch).map(drop);
    // After an error, the server passed over the rest of the batch.
    if is_free_form && matches!(outcome, Err(Failure::Server(_))) {
        end(session, watch)?;
        session.command(UNLOCK)?;
        session.run(None, watch)?;
    }
    outcome
}

/// Rolls back whatever transaction is open.
pub(super) fn end(session: &mut Session, watch: &Watch) -> Result<(), Failure> {
    if session.in_transaction {
        session.command("ROLLBACK")?;
        session.run(None, watch)?;
    }
    Ok(())
}

fn fetch<T: DeserializeOwned>(
    session: &mut Session,
    statement: &Statement,
    arguments: &Arguments,
    watch: &Watch,
) -> Result<Vec<T>, Failure> {
    let prepared = session.prepare(statement, watch)?;
    let mut rows = Rows::all();
    session.open_page(&prepared, statement, arguments)?;
    session.collect(PAGE, 0)?;
    session.close_page()?;
    session.run(Some(&mut rows), watch)?;
    Ok(rows.parse()?)
}

pub(super) fn snapshot(session: &mut Session, watch: &Watch) -> Result<String, Failure> {
    #[derive(Deserialize)]
    struct Row {
        snapshot: String,
    }
    let rows = fetch::<Row>(session, &SNAPSHOT, &Arguments::new(), watch)?;
    Ok(rows.into_iter().map(|row| row.snapshot).collect())
}

/// Asked before every free-form query, since a role can be granted more at any time.
fn refuse_privileged_role(session: &mut Session, watch: &Watch) -> Result<(), Failure> {
    #[derive(Deserialize)]
    struct Privilege {
        role: String,
        power: String,
    }
    let Some(Privilege { role, power }) =
        fetch(session, &PRIVILEGE, &Arguments::new(), watch)?.pop()
    else {
        return Ok(());
    };
    let revoke = match power.contains("dblink") {
        true => " Also revoke EXECUTE on dblink's functions from PUBLIC.",
        false => "",
    };
    let error = Error::forbidden(format!(
        "Free-form SQL is refused, because the server logs in with the rights of the role \"{role}\", which {power}. \
         Ask the user to create a safe role and put it in the source's URL: \
         CREATE ROLE agent LOGIN PASSWORD '...'; GRANT USAGE ON SCHEMA public TO agent; \
         GRANT SELECT ON ALL TABLES IN SCHEMA public TO agent;{revoke}"
    ));
    Err(error.code("PRIVILEGED_ROLE").into())
}

/// Runs statements in one transaction. After an error, the caller rolls it back.
pub(super) fn write(
    session: &mut Session,
    statements: &[Statement],
    arguments: &Arguments,
    rows: &mut Rows,
    approve: &dyn Fn(u64, &Rows) -> plaintool::Result<()>,
    watch: &Watch,
) -> Result<u64, Failure> {
    #[derive(Deserialize)]
    struct Changes {
        total: u64,
    }
    let changes = |session: &mut Session| {
        let row = fetch::<Changes>(session, &CHANGES, &Arguments::new(), watch)?.pop();
        Ok::<_, Failure>(row.map_or(0, |row| row.total))
    };

    // Preparing may take several attempts, and a failed one would abort the transaction.
    let prepared = statements
        .iter()
        .map(|statement| session.prepare(statement, watch));
    let prepared = prepared.collect::<Result<Vec<_>, _>>()?;
    session.prepare(&CHANGES, watch)?;
    session.command("BEGIN")?;
    let before = changes(session)?;
    let mut tagged = 0;
    for (statement, prepared) in statements.iter().zip(prepared) {
        rows.begin([]);
        session.open_page(&prepared, statement, arguments)?;
        session.collect(PAGE, 0)?;
        session.close_page()?;
        tagged += rows_in_tag(&session.run(Some(rows), watch)?.tag)?;
    }
    // The tags still count for foreign tables, and where statistics are turned off.
    let changed = tagged.max(changes(session)?.saturating_sub(before));
    approve(changed, rows)?;

    session.command("COMMIT")?;
    match session.run(None, &Watch::lasting(COMMIT_TIME)) {
        Ok(_) => Ok(changed),
        Err(refusal @ Failure::Server(_)) => Err(refusal),
        Err(_) => Err(Failure::CommitUnknown),
    }
}

fn rows_in_tag(tag: &str) -> Result<u64, Error> {
    match tag.split(' ').collect::<Vec<_>>()[..] {
        ["INSERT" | "UPDATE" | "DELETE" | "MERGE", .., count] => Ok(count.parse()?),
        ["TRUNCATE", ..] => Err(Error::not_supported(
            "TRUNCATE does not say how many rows it removes, so it was rolled back. The tool must use DELETE.",
        )),
        _ => Ok(0),
    }
}
