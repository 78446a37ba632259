//! What the `sqlite3` program can do, and files that applications made.

use plaintool::ErrorType::InvalidInput;
use serde_json::json;

use super::database;
use crate::support::{column, fails, tool};

#[test]
fn functions_give_what_the_sqlite3_program_gives() {
    let cases = [
        ("sqrt(16)", json!(4.0)),
        ("sqrt(-1)", json!(null)),
        ("floor(-1.5)", json!(-2.0)),
        ("ceil(9007199254740991)", json!(9_007_199_254_740_991_i64)),
        ("trunc(' 2.7')", json!(2.0)),
        ("power(2, '10')", json!(1024.0)),
        ("mod(7, 2.5)", json!(2.0)),
        ("log(100)", json!(2.0)),
        ("log(2, 8)", json!(3.0)),
        ("log(1, 8)", json!(null)),
        ("ln(0)", json!(null)),
        ("exp('abc')", json!(null)),
        ("degrees(pi())", json!(180.0)),
        ("'lamp' REGEXP '^l.m'", json!(1)),
        ("(SELECT sum(value) FROM generate_series(1, 4))", json!(10)),
    ];
    let database = database("");
    for (sql, expected) in cases {
        let client = database.client(&tool(
            "get",
            "reads",
            &format!("one = true\nsql = \"SELECT {sql} AS v\""),
        ));
        assert_eq!(
            client.call("get", json!({})).unwrap()["item"]["v"],
            expected,
            "{sql}"
        );
    }
}

#[test]
fn what_needs_an_applications_own_parts_says_so_and_the_rest_works() {
    let database = database(
        "CREATE TABLE people (id INTEGER PRIMARY KEY, name text COLLATE NOCASE); INSERT INTO people VALUES (1, 'Ada');
         CREATE INDEX by_name ON people (name);
         CREATE VIEW ranked AS SELECT app_rank(id) AS r FROM people;
         CREATE VIRTUAL TABLE notes USING fts5(body, tokenize = porter);
         PRAGMA writable_schema = ON;
         UPDATE sqlite_schema SET sql = replace(replace(sql, 'NOCASE', 'LOCALIZED'), 'porter', 'app_words');
         INSERT INTO sqlite_schema VALUES ('table', 'vectors', 'vectors', 0, 'CREATE VIRTUAL TABLE vectors USING vec0(v)')",
    );
    let client = database.client("");
    let query = |sql| client.call("run_query", json!({ "sql": sql }));
    assert!(
        column(&[client.call("list_tables", json!({})).unwrap()], "name")
            .contains(&json!("people"))
    );
    assert_eq!(
        query("SELECT name FROM people WHERE id = 1").unwrap()["items"],
        json!([{"name": "Ada"}])
    );
    assert_eq!(
        query("SELECT count(*) AS n FROM people").unwrap()["items"][0]["n"],
        1
    );
    for (sql, part) in [
        ("SELECT id FROM people ORDER BY name", "LOCALIZED"),
        ("SELECT r FROM ranked", "app_rank"),
        ("SELECT body FROM notes WHERE notes MATCH 'a'", "app_words"),
        ("SELECT v FROM vectors", "vec0"),
    ] {
        let error = fails(query(sql), InvalidInput, part);
        assert!(error.message().contains("the application"), "{error}");
    }
}

#[test]
fn text_in_double_quotes_works_in_views_and_triggers_only() {
    let database = database(
        r#"CREATE TABLE t (state); INSERT INTO t VALUES ('open'), ('shut'); CREATE TABLE log (what);
           CREATE VIEW current AS SELECT state FROM t WHERE state = "open";
           CREATE TRIGGER note AFTER INSERT ON t BEGIN INSERT INTO log VALUES ("added"); END"#,
    );
    let get = |name| {
        tool(
            "get",
            "reads",
            &format!("one = true\nsql = 'SELECT \"{name}\" FROM \"current\"'"),
        )
    };
    let client =
        database.client(&(get("state") + &tool("add", "adds", "sql = 'INSERT INTO t VALUES (1)'")));
    assert_eq!(
        client.call("get", json!({})).unwrap()["item"],
        json!({"state": "open"})
    );
    assert_eq!(client.call("add", json!({})).unwrap()["rows_changed"], 2);
    let faults = database.project.faults(&database.config(&get("staet")));
    assert!(faults.to_string().contains("no such column"), "{faults}");
}

#[test]
fn a_file_in_utf_16_is_read() {
    let database = database(
        "PRAGMA encoding = 'UTF-16be'; CREATE TABLE t (größe); INSERT INTO t VALUES ('Émile 😀')",
    );
    let keys = "one = true\nsql = \"SELECT größe FROM t WHERE instr(casefold(größe), 'émile')\"";
    let found = database
        .client(&tool("get", "reads", keys))
        .call("get", json!({}));
    assert_eq!(found.unwrap()["item"], json!({"größe": "Émile 😀"}));
}
