//! Changes that no statement reports, and what a write leaves in its session.

use plaintool::ErrorType::{NotSupported, TooLarge, Unavailable};
use serde_json::json;

use super::database;
use crate::support::{Database, fails, psql, tool};

const TABLES: &str = "
    CREATE TABLE log (v int);
    CREATE TABLE big (v int PRIMARY KEY, note text); INSERT INTO big SELECT generate_series(1, 5000);
    CREATE TABLE small AS SELECT generate_series(1, 3) AS v;";

fn run_block(database: &Database, body: &str) -> plaintool::Result<serde_json::Value> {
    let keys = format!("sql = '''DO $$ BEGIN {body}; END $$'''");
    database
        .client(&tool("run", "discards", &keys))
        .call("run", json!({}))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_deferred_trigger_is_counted() {
    let database = database(&format!(
        "{TABLES} CREATE FUNCTION wipe() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM big; RETURN NULL; END';
         CREATE CONSTRAINT TRIGGER late AFTER INSERT ON log INITIALLY DEFERRED FOR EACH ROW EXECUTE PROCEDURE wipe()"
    ));
    fails(
        run_block(&database, "INSERT INTO log VALUES (1)"),
        TooLarge,
        "5001 rows",
    );
    assert_eq!(database.number("SELECT count(*) FROM big"), 5000);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_table_emptied_at_one_stroke_is_counted() {
    let database = database(TABLES);
    for body in [
        "TRUNCATE big",
        "DELETE FROM big; TRUNCATE big",
        "BEGIN TRUNCATE big; EXCEPTION WHEN others THEN NULL; END",
        "DROP TABLE big",
        "DROP TABLE big; CREATE TABLE big (v int)",
        "ALTER TABLE big DROP COLUMN note",
        "ALTER TABLE big ALTER note TYPE int USING 0",
    ] {
        fails(run_block(&database, body), TooLarge, "5000 rows");
        assert_eq!(
            database.number("SELECT count(*) FROM big WHERE note IS NULL"),
            5000,
            "{body}"
        );
    }
    let changed = |body| run_block(&database, body).unwrap()["rows_changed"].take();
    assert_eq!(changed("INSERT INTO log VALUES (1); TRUNCATE small"), 4);
    assert_eq!(
        database.number("SELECT (SELECT count(*) FROM log) + count(*) FROM small"),
        1
    );
    assert_eq!(
        changed("LOCK big; CREATE TEMP TABLE x (v int); DROP TABLE x; DELETE FROM big WHERE v = 1"),
        1
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_cannot_be_counted_is_rolled_back() {
    let database = database(&format!(
        "{TABLES} ALTER TABLE big ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"
    ));
    fails(
        run_block(&database, "TRUNCATE big"),
        NotSupported,
        "empties big",
    );
    let untrack = format!("ALTER ROLE {} SET track_counts = off", database.name);
    assert_eq!(
        psql(
            &database.superuser_url(),
            &[&untrack, "SELECT count(*) FROM big"]
        ),
        "5000"
    );
    fails(
        run_block(&database, "DELETE FROM small"),
        NotSupported,
        "track_counts",
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_setting_that_a_write_makes_ends_with_it() {
    let database = database("");
    let tools = tool(
        "set",
        "sets",
        "sql = 'DO $$ BEGIN SET standard_conforming_strings = off; END $$'",
    ) + &tool(
        "get",
        "reads",
        "one = true\nsql = 'SHOW standard_conforming_strings'",
    );
    let client = database.client(&format!("max_connections = 1{tools}"));
    client.call("set", json!({})).unwrap();
    assert_eq!(
        client.call("get", json!({})).unwrap()["item"]["standard_conforming_strings"],
        "on"
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_write_whose_connection_ends_before_the_commit_says_that_nothing_changed() {
    let database = database(TABLES);
    let ended = run_block(
        &database,
        "DELETE FROM small; PERFORM pg_terminate_backend(pg_backend_pid())",
    );
    fails(ended, Unavailable, "Nothing was changed");
    assert_eq!(database.number("SELECT count(*) FROM small"), 3);
}
