//! The transaction that a reading tool runs in, which cannot write.

use std::sync::LazyLock;

use super::errors::Failure;
use super::session::{PAGE, Session};
use crate::sql::{self, Arguments, Purpose, Rows, Statement, Watch};

/// Changes whenever a transaction that wrote anything ends.
static SNAPSHOT: LazyLock<Statement> =
    LazyLock::new(|| Statement::fetching("SELECT pg_catalog.txid_current_snapshot()::text"));

pub(super) fn snapshot(session: &mut Session, watch: &Watch) -> Result<String, Failure> {
    let prepared = session.prepare(&SNAPSHOT, watch)?;
    session.execute(&prepared, &SNAPSHOT)?;
    Ok(session.run(None, watch)?.aside.concat())
}

/// Runs a query in a fresh read-only transaction. After an error, the caller rolls it back.
pub(super) fn read(
    session: &mut Session,
    statement: &Statement,
    arguments: &Arguments,
    rows: &mut Rows,
    watch: &Watch,
) -> Result<(), Failure> {
    let prepared = session.prepare(statement, watch)?;
    // A read-only transaction allows COMMIT, PREPARE, ANALYZE and the like. None returns rows.
    if prepared.columns.is_none() {
        return Err(sql::not_a_query().into());
    }
    // Behind a pooler, freeing every lock each time would free other programs' too.
    session.may_hold_locks =
        prepared.takes_locks || (statement.purpose == Purpose::FreeForm && !session.is_pooled);
    session.begin("BEGIN READ ONLY")?;
    session.open_page(&prepared, statement, arguments)?;
    if rows.skip > 0 {
        session.command(&format!("MOVE FORWARD {} IN {PAGE}", rows.skip))?;
    }
    // One row more than is kept shows whether there are others.
    session.collect(
        PAGE,
        i32::try_from(rows.limit.saturating_add(1)).unwrap_or(0),
    )?;
    session.end("ROLLBACK")?;
    session.run(Some(rows), watch).map(drop)
}
