//! Crashes, locks, and folders that cannot be written to.

use plaintool::ErrorType::Unavailable;
use plaintool_sources::Mode;
use rusqlite::Connection;
use serde_json::json;

use super::database;
use crate::support::{Database, eventually, fails, tool};

const ROWS: &str = "
    CREATE TABLE t (v, padding);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)
    INSERT INTO t SELECT 1, zeroblob(1000) FROM n";

fn sum_tool() -> String {
    tool(
        "sum",
        "reads",
        "one = true\nsql = 'SELECT sum(v) AS n FROM t'",
    )
}

/// Leaves the files as a writer does that is killed with some of its pages written.
fn crash(database: &Database) {
    let connection = Connection::open(database.project.path("test.db")).unwrap();
    connection
        .execute_batch("PRAGMA cache_size = 5; BEGIN; UPDATE t SET v = 2")
        .unwrap();
    let files = ["test.db", "test.db-journal"]
        .map(|name| (name, std::fs::read(database.project.path(name)).unwrap()));
    drop(connection);
    for (name, bytes) in files {
        database.project.write(name, bytes);
    }
}

#[test]
fn a_half_made_write_is_undone_at_start_up_and_while_serving() {
    let database = database(ROWS);
    crash(&database);
    let client = database.client(&sum_tool());
    assert_eq!(client.call("sum", json!({})).unwrap()["item"]["n"], 500);
    crash(&database);
    assert_eq!(client.call("sum", json!({})).unwrap()["item"]["n"], 500);
    crash(&database);
    let found = client.call("run_query", json!({"sql": "SELECT sum(v) AS n FROM t"}));
    assert_eq!(found.unwrap()["items"][0]["n"], 500);
    assert!(!database.project.path("test.db-journal").exists());
}

#[test]
#[cfg(unix)]
fn a_wal_database_is_read_where_its_other_files_cannot_be_made() {
    let database = database(&format!("PRAGMA journal_mode = WAL; {ROWS}"));
    // Unlike a folder's permissions, this stops root too.
    let wal = database.project.path("test.db-wal");
    std::os::unix::fs::symlink("/nowhere/at/all", &wal).unwrap();
    let client = database.client(&sum_tool());
    assert_eq!(client.call("sum", json!({})).unwrap()["item"]["n"], 500);

    std::fs::remove_file(wal).unwrap();
    let owner = Connection::open(database.project.path("test.db")).unwrap();
    owner.execute_batch("UPDATE t SET v = 2").unwrap();
    assert_eq!(client.call("sum", json!({})).unwrap()["item"]["n"], 1000);
}

#[test]
fn a_write_that_meets_a_lock_says_that_nothing_changed() {
    let database = database(ROWS);
    let client = database.client(&tool("add", "adds", "sql = 'INSERT INTO t (v) VALUES (1)'"));
    let other = Connection::open(database.project.path("test.db")).unwrap();
    // The first stops its start, and the second its commit.
    for lock in ["BEGIN IMMEDIATE", "BEGIN; SELECT 1 FROM t WHERE v = 0"] {
        other.execute_batch(lock).unwrap();
        let error = fails(
            client.call("add", json!({})),
            Unavailable,
            "Nothing was changed",
        );
        assert_eq!(error.error_code(), "DATABASE_LOCKED");
        other.execute_batch("ROLLBACK").unwrap();
    }
    client.call("add", json!({})).unwrap();
    assert_eq!(database.number("SELECT sum(v) FROM t"), 501);
}

#[test]
fn a_full_disk_is_named() {
    let database = database(ROWS);
    // SQLite reports a file that has reached this size as it does a full disk.
    let keys = "sql = ['PRAGMA max_page_count = 1', 'INSERT INTO t VALUES (1, zeroblob(100000))']";
    let error = fails(
        database
            .client(&tool("add", "adds", keys))
            .call("add", json!({})),
        Unavailable,
        "is full",
    );
    assert!(error.message().ends_with("Nothing was changed."));
    assert_eq!(database.number("SELECT sum(v) FROM t"), 500);
}

#[test]
#[cfg(unix)]
fn the_server_is_ready_only_while_its_database_answers() {
    let database = database(ROWS);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let _inside = runtime.enter();
    let loaded = database
        .project
        .load(&database.config(""), Mode::Serve)
        .unwrap();
    let service = loaded.server.into_service(Default::default()).unwrap();
    let status = || runtime.block_on(service.readiness()).status();
    eventually(|| status() == 200);
    std::fs::remove_file(database.project.path("test.db")).unwrap();
    eventually(|| status() == 503);
    database.execute(ROWS);
    eventually(|| status() == 200);
}
