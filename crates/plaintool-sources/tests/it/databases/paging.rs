//! No row is lost or repeated between pages without a word, and no row is too large to reach.

use plaintool::ErrorType::Precondition;
use plaintool::testing::TestClient;
use serde_json::{Value, json};

use super::query;
use crate::support::{Database, Engine, column, fails, pages, param, tool};

on_both_engines!(
    a_deleted_row_makes_no_other_go_missing,
    every_order_of_every_type_is_paged_whole,
    without_a_key_a_page_says_that_rows_have_moved,
    a_shuffled_list_has_no_second_page,
    a_cursor_tells_nothing_that_the_rows_do_not,
    a_long_value_comes_in_parts,
    every_column_of_a_wide_table_can_be_reached,
    an_array_is_the_list_of_an_in,
    a_test_for_null_is_not_taken_for_an_alias,
);

const NUMBERS: &str = "
    CREATE TABLE t (id integer PRIMARY KEY, kind text, api_key text);
    CREATE TABLE keyless (id integer);
    CREATE VIEW v AS SELECT id FROM t;
    INSERT INTO t (id, kind) VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, 'e'), (6, 'f');";

/// The first page of two rows, and the next one after `change`.
fn around(
    client: &TestClient,
    tool: &str,
    mut arguments: Value,
    change: impl FnOnce(),
) -> plaintool::Result<[Value; 2]> {
    arguments["limit"] = 2.into();
    let first = client.call(tool, arguments.clone())?;
    change();
    arguments["cursor"] = first["next_cursor"].clone();
    Ok([first, client.call(tool, arguments)?])
}

fn a_deleted_row_makes_no_other_go_missing(engine: Engine) {
    let database = Database::new(engine, NUMBERS);
    for sql in [
        "SELECT id FROM t ORDER BY id",
        "SELECT * FROM t",
        "SELECT id, kind AS k FROM t WHERE id > 0 OR kind IS NULL ORDER BY k;",
        "SELECT a.id, b.kind FROM t a LEFT JOIN t b ON b.id = a.id ORDER BY 1",
        "SELECT max(id) AS id, kind FROM t GROUP BY kind HAVING count(*) > 0",
    ] {
        let client = database.client(&tool("own", "reads", &format!("sql = '{sql}'")));
        for (tool, arguments) in [("own", json!({})), ("run_query", json!({ "sql": sql }))] {
            let pages = around(&client, tool, arguments, || {
                database.execute("DELETE FROM t WHERE id < 3")
            })
            .unwrap();
            assert_eq!(column(&pages, "id"), [1, 2, 3, 4], "{tool}: {sql}");
            assert_eq!(pages[1].get("note"), None);
            database.execute("INSERT INTO t (id, kind) VALUES (2, 'b'), (1, 'a')");
        }
    }
}

fn every_order_of_every_type_is_paged_whole(engine: Engine) {
    let (bytes, case_blind) = match engine {
        Engine::Sqlite => ("x'00ff'", "COLLATE NOCASE"),
        Engine::Postgres => (r"'\x00ff'", "COLLATE \"C\""),
    };
    let long = "long ".repeat(100);
    let database = Database::new(
        engine,
        &format!(
            "CREATE TABLE t (code char(4) PRIMARY KEY, n bigint, r real, s text, b bytea, d timestamp);
             INSERT INTO t VALUES ('x1', 9007199254740993, 0.1, 'a', {bytes}, '2024-03-05 08:30:00.000123'),
                 ('t2', 9007199254740992, 0.1, 'A', NULL, NULL), ('3', NULL, NULL, NULL, {bytes}, NULL),
                 ('4', NULL, 1e30, '{long}b', 'x', '2024-03-05 08:30:00.000124'), ('5', -1, 0.3, '{long}a', 't', NULL),
                 ('6', -1, NULL, NULL, NULL, NULL), ('7', 0, -0.1, '', '', NULL)"
        ),
    );
    let client = database.client("");
    for name in [
        "n",
        "r",
        "s",
        "b",
        "d",
        &format!("s {case_blind}"),
        "n, r",
        "d DESC, s",
    ] {
        for direction in [
            "",
            "DESC",
            "NULLS FIRST",
            "ASC NULLS LAST",
            "DESC NULLS FIRST",
            "DESC NULLS LAST",
        ] {
            let sql = format!("SELECT code FROM t ORDER BY {name} {direction}");
            let whole = query(&client, &format!("{sql}, code LIMIT 100")).unwrap();
            let paged = pages(&client, "run_query", json!({"sql": sql, "limit": 1}));
            assert_eq!(column(&paged, "code"), column(&[whole], "code"), "{sql}");
            assert!(paged.iter().all(|page| page.get("note").is_none()), "{sql}");
        }
    }
}

fn without_a_key_a_page_says_that_rows_have_moved(engine: Engine) {
    let database = Database::new(engine, NUMBERS);
    let client = database.client("");
    let paged = |sql: &str, change: &str| {
        around(&client, "run_query", json!({ "sql": sql }), || {
            database.execute(change)
        })
    };
    let steady = paged("SELECT id FROM v ORDER BY id", "DELETE FROM t WHERE id = 6").unwrap();
    assert_eq!(column(&steady, "id"), [1, 2, 3, 4]);
    assert_eq!(steady[1].get("note"), None);
    let moved = paged("SELECT id FROM v ORDER BY id", "DELETE FROM t WHERE id = 1").unwrap();
    assert!(moved[1]["note"].as_str().unwrap().contains("have moved"));
    let unordered = paged("SELECT id FROM v", "DELETE FROM t WHERE id = 2").map(|_| Value::Null);
    assert_eq!(
        fails(unordered, Precondition, "no ORDER BY").error_code(),
        "ROWS_MOVED"
    );
}

fn a_shuffled_list_has_no_second_page(engine: Engine) {
    let database = Database::new(engine, NUMBERS);
    let sql = "SELECT id FROM t ORDER BY random()";
    let client = database.client(&tool("own", "reads", &format!("sql = '{sql}'")));
    for (tool, arguments) in [("own", json!({})), ("run_query", json!({ "sql": sql }))] {
        assert_eq!(
            column(&pages(&client, tool, arguments.clone()), "id").len(),
            6
        );
        fails(
            around(&client, tool, arguments, || ()).map(|_| Value::Null),
            Precondition,
            "chance",
        );
    }
}

fn a_cursor_tells_nothing_that_the_rows_do_not(engine: Engine) {
    use base64::prelude::*;
    let database = Database::new(
        engine,
        "CREATE TABLE staff (email text PRIMARY KEY, name text, review text);
         CREATE TABLE logins (token text PRIMARY KEY, name text);
         INSERT INTO staff VALUES ('hush@a', 'Ada', 'hush 2'), ('hush@b', 'Bo', 'hush 1');
         INSERT INTO logins VALUES ('hush-a', 'Ada'), ('hush-b', 'Bo')",
    );
    let tools = tool(
        "by_review",
        "reads",
        "sql = 'SELECT name FROM staff ORDER BY review'",
    ) + &tool("all", "reads", "sql = 'SELECT name FROM staff'");
    let client = database.client(&tools);
    for (tool, arguments) in [
        ("by_review", json!({"limit": 1})),
        ("all", json!({"limit": 1})),
        (
            "run_query",
            json!({"sql": "SELECT name FROM logins", "limit": 1}),
        ),
    ] {
        let pages = pages(&client, tool, arguments);
        let cursor = BASE64_URL_SAFE_NO_PAD
            .decode(pages[0]["next_cursor"].as_str().unwrap())
            .unwrap();
        assert!(!String::from_utf8_lossy(&cursor).contains("hush"), "{tool}");
        assert_eq!(column(&pages, "name").len(), 2);
    }
}

/// The pieces of one column, joined.
fn joined(pages: &[Value], name: &str) -> String {
    let parts = pages
        .iter()
        .filter_map(|page| page["parts"].as_array())
        .flatten();
    let parts = parts.filter(|part| part["column"] == name);
    parts
        .map(|part| part.get("text").unwrap_or(&part["value"]).as_str().unwrap())
        .collect()
}

fn a_long_value_comes_in_parts(engine: Engine) {
    let (body, about) = ("é\"\u{1}".repeat(12_500), "x".repeat(30_000));
    let database = Database::new(
        engine,
        &format!(
            "CREATE TABLE t (id integer PRIMARY KEY, body text, about text);
             INSERT INTO t VALUES (1, 'short', ''), (2, '{body}', '{about}'), (3, 'short', '')"
        ),
    );
    let client = database.client(&tool(
        "get",
        "reads",
        "one = true\nsql = 'SELECT * FROM t WHERE id = 2'",
    ));
    for sql in ["SELECT * FROM t", "SELECT * FROM t ORDER BY id + 0"] {
        let pages = pages(&client, "run_query", json!({ "sql": sql }));
        assert_eq!(column(&pages, "id"), [1, 2, 3]);
        assert_eq!(pages[1]["items"], json!([{"id": 2}]));
        assert_eq!(
            (joined(&pages, "body"), joined(&pages, "about")),
            (body.clone(), about.clone())
        );
    }
    let parts = pages(&client, "get", json!({}));
    assert_eq!(parts[0]["item"], json!({"id": 2}));
    assert_eq!(
        (joined(&parts, "body"), joined(&parts, "about")),
        (body, about)
    );

    database.execute("UPDATE t SET body = 'x' || body");
    fails(
        client.call("get", json!({"cursor": parts[0]["next_cursor"]})),
        Precondition,
        "has changed",
    );
}

fn every_column_of_a_wide_table_can_be_reached(engine: Engine) {
    let count = if engine == Engine::Sqlite { 1900 } else { 1500 };
    let names: Vec<_> = (0..count)
        .map(|number| format!("a_measurement_with_number_{number}"))
        .collect();
    let columns: Vec<_> = names
        .iter()
        .map(|name| format!("{name} integer DEFAULT 7"))
        .collect();
    let database = Database::new(
        engine,
        &format!(
            "CREATE TABLE wide ({}); INSERT INTO wide DEFAULT VALUES",
            columns.join(", ")
        ),
    );
    let client = database.client("");
    let described = pages(&client, "describe_table", json!({"table": "wide"}));
    let described: Vec<_> = described
        .iter()
        .map(|page| json!({"items": page["columns"]}))
        .collect();
    assert_eq!(column(&described, "name"), names);

    let pages = pages(&client, "run_query", json!({"sql": "SELECT * FROM wide"}));
    let parts = pages
        .iter()
        .flat_map(|page| page["parts"].as_array().unwrap());
    let whole = pages[0]["items"][0].as_object().unwrap().values();
    assert_eq!(
        whole
            .chain(parts.map(|part| &part["value"]))
            .filter(|value| **value == 7)
            .count(),
        count
    );
}

fn an_array_is_the_list_of_an_in(engine: Engine) {
    let database = Database::new(engine, NUMBERS);
    let kinds = param("kinds", "array", "items = { type = \"string\" }");
    let ids = param(
        "ids",
        "array",
        "items = { type = \"integer\" }, required = false",
    );
    let find = |condition: &str| {
        tool(
            "find",
            "reads",
            &format!("sql = 'SELECT id FROM t WHERE {condition}'\n{kinds}{ids}"),
        )
    };
    let client = database.client(&find(
        "kind IN (:kinds) AND (id not in ( :ids ) OR :ids IS NULL)",
    ));
    let found = |arguments| column(&pages(&client, "find", arguments), "id");
    assert_eq!(
        found(json!({"kinds": ["a", "c", "e"], "limit": 1})),
        [1, 3, 5]
    );
    assert_eq!(found(json!({"kinds": ["a", "c", "e"], "ids": [3]})), [1, 5]);
    assert!(found(json!({"kinds": []})).is_empty());

    for condition in ["kind IN (NULL, :kinds)", "kind = :kinds"] {
        let faults = database
            .project
            .faults(&database.config(&find(&format!("{condition} AND id IN (:ids)"))));
        assert!(faults.to_string().contains("array"), "{faults}");
    }
}

fn a_test_for_null_is_not_taken_for_an_alias(engine: Engine) {
    let database = Database::new(engine, NUMBERS);
    let sql = "SELECT kind NOTNULL, id FROM t ORDER BY 1, 2 DESC";
    let paged = pages(&database.client(""), "run_query", json!({ "sql": sql }));
    assert_eq!(column(&paged, "id"), [6, 5, 4, 3, 2, 1]);
}
