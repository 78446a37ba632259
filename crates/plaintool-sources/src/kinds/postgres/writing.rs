//! The transaction that a writing tool runs in, which counts what it changed before it commits.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use plaintool::Error;
use postgres_protocol::Oid;
use serde::Deserialize;

use super::cache::Prepared;
use super::errors::Failure;
use super::session::{PAGE, Session};
use crate::sql::{self, Arguments, Rows, Statement, Watch};

/// A commit is waited for even after a cancellation, so that its outcome is known.
const COMMIT_TIME: Duration = Duration::from_secs(30);

/// What the transaction has done so far. Unlike a statement's tag, the running totals include
/// cascades, triggers and WITH clauses. They miss whatever empties a table at one stroke, which
/// shows as an exclusive lock on a table that is gone, has a new file or has lost a column.
static TALLY: LazyLock<Statement> = LazyLock::new(|| {
    Statement::fetching("
    SELECT 'total' AS fact, c.oid AS relation, c.total FROM (
        SELECT oid, pg_catalog.pg_stat_get_xact_tuples_inserted(oid) + pg_catalog.pg_stat_get_xact_tuples_updated(oid)
                  + pg_catalog.pg_stat_get_xact_tuples_deleted(oid) AS total
        FROM pg_catalog.pg_class
        WHERE relkind IN ('r', 'm') AND (oid >= 16384 OR relname = 'pg_largeobject_metadata')
    ) c WHERE c.total > 0
    UNION ALL SELECT 'newest', max(oid), 0 FROM pg_catalog.pg_class
    UNION ALL SELECT 'untracked', 0, 0 WHERE pg_catalog.current_setting('track_counts') = 'off'
    UNION ALL SELECT CASE c.relkind WHEN 'f' THEN 'foreign' ELSE 'emptied' END, l.relation, 0
    FROM pg_catalog.pg_locks l LEFT JOIN pg_catalog.pg_class c ON c.oid = l.relation
    WHERE l.pid = pg_catalog.pg_backend_pid() AND l.locktype = 'relation' AND CASE l.mode
        WHEN 'RowExclusiveLock' THEN c.relkind = 'f'
        WHEN 'AccessExclusiveLock' THEN c.oid IS NULL OR c.relkind = 'f' OR c.relkind = 'r' AND c.relpersistence <> 't' AND (
            pg_catalog.age(c.xmin) <= 0 AND c.relfilenode <> c.oid OR EXISTS (
                SELECT 1 FROM pg_catalog.pg_attribute a
                WHERE a.attrelid = c.oid AND a.attisdropped AND pg_catalog.age(a.xmin) <= 0))
    END")
});

#[derive(Deserialize)]
struct Entry {
    fact: Fact,
    relation: Oid,
    total: u64,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Fact {
    Total,
    /// A relation with a higher id than this one did not exist yet.
    Newest,
    /// The server keeps no totals.
    Untracked,
    /// It is in another database, and was written to.
    Foreign,
    Emptied,
}

/// One call of a writing tool.
pub(super) struct Write<'a> {
    pub statements: &'a [Statement],
    pub arguments: &'a Arguments,
    pub watch: &'a Watch,
}

impl Write<'_> {
    /// Runs the statements, leaves their transaction open, and gives the number of rows changed.
    pub fn run(&self, session: &mut Session, rows: &mut Rows) -> Result<u64, Failure> {
        // Preparing may take several attempts, and a failed one would abort the transaction.
        let prepared = self
            .statements
            .iter()
            .map(|statement| session.prepare(statement, self.watch));
        let prepared = prepared.collect::<Result<Vec<_>, _>>()?;
        session.prepare(&TALLY, self.watch)?;
        session.may_hold_locks = prepared.iter().any(|prepared| prepared.takes_locks);

        session.begin("BEGIN")?;
        let (changed, emptied) = self.attempt(session, &prepared, rows)?;
        if emptied.is_empty() {
            return Ok(changed);
        }
        // Their rows can only be counted beforehand, now that it is known which tables they are.
        session.end("ROLLBACK")?;
        session.begin("BEGIN")?;
        let sizes = self.sizes(session, &emptied)?;
        let (changed, emptied) = self.attempt(session, &prepared, rows)?;
        let lost: Option<u64> = emptied.iter().map(|table| sizes.get(table)).sum();
        let lost = lost.ok_or_else(|| {
            sql::uncountable("The tool empties other tables each time that it runs")
        })?;
        Ok(changed + lost)
    }

    /// Gives the number of rows changed one by one, and the tables that were emptied at one stroke.
    fn attempt(
        &self,
        session: &mut Session,
        prepared: &[Arc<Prepared>],
        rows: &mut Rows,
    ) -> Result<(u64, Vec<Oid>), Failure> {
        let before = self.tally(session)?;
        if before.iter().any(|entry| entry.fact == Fact::Untracked) {
            return Err(sql::uncountable("The database has `track_counts` turned off").into());
        }
        let mut tagged = None;
        for (statement, prepared) in self.statements.iter().zip(prepared) {
            rows.begin([]);
            session.open_page(prepared, statement, self.arguments)?;
            session.collect(PAGE, 0)?;
            session.close_portal(PAGE)?;
            if let Some(count) = rows_in_tag(&session.run(Some(rows), self.watch)?.tag)? {
                *tagged.get_or_insert(0) += count;
            }
        }
        // Deferred triggers would otherwise run after the count.
        session.command("SET CONSTRAINTS ALL IMMEDIATE")?;
        // A setting that the tool made would otherwise outlast the commit. Behind a pooler, the
        // session's other settings are not ours to reset without cause.
        if !session.is_pooled || prepared.iter().any(|prepared| prepared.makes_settings) {
            session.command("RESET ALL")?;
            session.command("RESET ROLE")?;
            session.apply_settings()?;
        }
        let after = self.tally(session)?;

        let existed = |relation| {
            before
                .iter()
                .any(|entry| entry.fact == Fact::Newest && relation <= entry.relation)
        };
        let totals = before.iter().filter(|entry| entry.fact == Fact::Total);
        let totals: HashMap<_, _> = totals.map(|entry| (entry.relation, entry.total)).collect();
        let mut counted = 0;
        let mut emptied = Vec::new();
        for Entry {
            fact,
            relation,
            total,
        } in after
        {
            match fact {
                Fact::Total => {
                    counted += total.saturating_sub(*totals.get(&relation).unwrap_or(&0))
                }
                Fact::Emptied if existed(relation) => emptied.push(relation),
                // Only a statement's tag counts the rows of a foreign table.
                Fact::Foreign if tagged.is_none() => {
                    return Err(sql::uncountable(
                        "A function or a WITH clause writes to a foreign table",
                    )
                    .into());
                }
                _ => {}
            }
        }
        Ok((counted.max(tagged.unwrap_or(0)), emptied))
    }

    fn tally(&self, session: &mut Session) -> Result<Vec<Entry>, Failure> {
        let prepared = session.prepare(&TALLY, self.watch)?;
        let mut rows = Rows::all();
        session.open_page(&prepared, &TALLY, self.arguments)?;
        session.collect(PAGE, 0)?;
        session.close_portal(PAGE)?;
        session.run(Some(&mut rows), self.watch)?;
        Ok(rows.parse()?)
    }

    /// Locks each table, and counts its rows. A relation of another kind has none to lose.
    fn sizes(
        &self,
        session: &mut Session,
        relations: &[Oid],
    ) -> Result<HashMap<Oid, u64>, Failure> {
        let mut sizes = HashMap::new();
        for &relation in relations {
            session.command(&format!(
                "SELECT oid::regclass, pg_catalog.row_security_active(oid)
                                       OR NOT pg_catalog.has_any_column_privilege(oid, 'SELECT')
                                       OR NOT pg_catalog.has_table_privilege(oid, 'UPDATE, DELETE, TRUNCATE')
                 FROM pg_catalog.pg_class WHERE oid = {relation} AND relkind = 'r' AND relpersistence <> 't'"
            ))?;
            let size = match &session.run(None, self.watch)?.aside[..] {
                [table, is_closed] if is_closed == "t" => {
                    let what = format!(
                        "The tool empties {table}, which the role may not lock and read in full"
                    );
                    return Err(sql::uncountable(&what).into());
                }
                [table, _] => {
                    session.command(&format!("LOCK TABLE ONLY {table}"))?;
                    session.command(&format!("SELECT pg_catalog.count(*) FROM ONLY {table}"))?;
                    // A table cannot be truncated while a query on it is open.
                    session.close_portal("")?;
                    session
                        .run(None, self.watch)?
                        .aside
                        .concat()
                        .parse()
                        .map_err(Error::from)?
                }
                _ => 0,
            };
            sizes.insert(relation, size);
        }
        Ok(sizes)
    }
}

pub(super) fn commit(session: &mut Session) -> Result<(), Failure> {
    session.end("COMMIT")?;
    match session.exchange(None, &Watch::lasting(COMMIT_TIME)) {
        // With a tag, it was what followed the commit that failed.
        Ok((report, Some(refusal))) if report.tag.is_empty() => match refusal.code.as_str() {
            code if code.starts_with("08") || code == "40003" => Err(Failure::CommitUnknown),
            _ => Err(Failure::Server(refusal)),
        },
        Ok(_) => Ok(()),
        Err(_) => Err(Failure::CommitUnknown),
    }
}

fn rows_in_tag(tag: &str) -> Result<Option<u64>, Error> {
    match tag.split(' ').collect::<Vec<_>>()[..] {
        ["INSERT" | "UPDATE" | "DELETE" | "MERGE", .., count] => Ok(Some(count.parse()?)),
        ["TRUNCATE", ..] => Err(Error::not_supported(
            "TRUNCATE does not say how many rows it removes, so it was rolled back. The tool must use DELETE.",
        )),
        _ => Ok(None),
    }
}
