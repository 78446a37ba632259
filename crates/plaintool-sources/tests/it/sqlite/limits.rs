//! The limits on the rows that a write changes, and on memory.

use plaintool::ErrorType::TooLarge;
use serde_json::json;

use super::database;
use crate::support::{fails, tool};

#[test]
fn rows_that_replace_deletes_are_counted() {
    for (options, sql, changed) in [
        ("", "REPLACE INTO t VALUES (1, 1)", 1),
        ("", "INSERT OR REPLACE INTO t VALUES (1, 2)", 2),
        ("WITHOUT ROWID", "INSERT OR REPLACE INTO t VALUES (1, 2)", 2),
        ("", "UPDATE OR REPLACE t SET b = 1 WHERE a > 1", 4),
        ("", "UPDATE t SET a = 1 WHERE a = 2", 2),
        ("", "INSERT INTO inbox VALUES (1)", 4),
    ] {
        let database = database(&format!(
            "CREATE TABLE t (a int PRIMARY KEY ON CONFLICT REPLACE, b UNIQUE) {options};
             INSERT INTO t VALUES (1, 1), (2, 2), (3, 3); CREATE TABLE inbox (v);
             CREATE TRIGGER move AFTER INSERT ON inbox BEGIN DELETE FROM t WHERE a = 3; REPLACE INTO t VALUES (1, 2); END"
        ));
        let call = |most| {
            let keys = format!("max_rows_changed = {most}\nsql = '{sql}'");
            database
                .client(&tool("put", "overwrites", &keys))
                .call("put", json!({}))
        };
        if changed > 1 {
            fails(call(changed - 1), TooLarge, &format!("{changed} rows"));
            assert_eq!(database.number("SELECT count(*) FROM t"), 3);
        }
        assert_eq!(call(changed).unwrap()["rows_changed"], changed, "{sql}");
    }
}

#[test]
fn a_tool_that_drops_a_table_or_a_column_is_a_fault() {
    let database = database("CREATE TABLE t (a, b)");
    let with = |sql| tool("change", "discards", &format!("sql = '{sql}'"));
    for sql in ["DROP TABLE t", "ALTER TABLE t DROP COLUMN b"] {
        let faults = database.project.faults(&database.config(&with(sql)));
        assert!(faults.to_string().contains("cannot be counted"), "{faults}");
    }
    database
        .client(&with("ALTER TABLE t ADD COLUMN c"))
        .call("change", json!({}))
        .unwrap();
    assert_eq!(database.number("SELECT count(c) FROM t"), 0);
}

#[test]
fn a_query_that_builds_many_large_values_is_stopped_by_the_cap() {
    let database = database("");
    // Two of these fit, and leave room for the other tests of this process.
    let columns: Vec<_> = (0..40)
        .map(|n| format!("zeroblob(100000000 + {n}) || '' AS c{n}"))
        .collect();
    let keys = format!("one = true\nsql = \"SELECT {}\"", columns.join(", "));
    let client = database.client(&tool("huge", "reads", &keys));
    fails(client.call("huge", json!({})), TooLarge, "256 MiB");
    let found = client.call("run_query", json!({"sql": "SELECT 1 AS n"}));
    assert_eq!(found.unwrap()["items"][0]["n"], 1);
}
