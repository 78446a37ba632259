use plaintool::ErrorType::{NotConfirmed, NotFound, Precondition, Timeout, TooLarge};
use serde_json::json;

use super::SHOP;
use crate::support::{Database, Engine, fails, param, tool};

on_both_engines!(
    a_write_reports_what_it_changed,
    a_declined_write_changes_nothing,
    too_many_changes_are_rolled_back,
    cascades_count_as_changes,
    several_statements_share_one_transaction,
    a_write_that_runs_out_of_time_is_rolled_back,
    a_tool_cannot_commit_before_it_is_counted,
);

fn delete_tool(keys: &str) -> String {
    let keys = format!("{keys}\nsql = 'DELETE FROM items WHERE id = :id RETURNING name'\n");
    tool("delete", "discards", &(keys + &param("id", "integer", "")))
}

fn a_write_reports_what_it_changed(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let raise = tool(
        "raise",
        "overwrites",
        "sql = 'UPDATE items SET price = price + 1 WHERE price > 10'",
    );
    let client = database.client(&(raise + &delete_tool("")));
    assert_eq!(
        client.call("raise", json!({})).unwrap(),
        json!({"rows_changed": 2})
    );
    assert_eq!(database.number("SELECT sum(price) FROM items"), 237);
    let delete = || client.call("delete", json!({"id": 1})).unwrap();
    assert_eq!(
        delete(),
        json!({"rows_changed": 1, "items": [{"name": "lamp"}]})
    );
    assert_eq!(delete(), json!({"rows_changed": 0, "items": []}));
}

fn a_declined_write_changes_nothing(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let client = database.client(&delete_tool("not_found = 'No item {id}.'"));
    fails(
        client.declining().call("delete", json!({"id": 1})),
        NotConfirmed,
        "",
    );
    fails(
        client.call("delete", json!({"id": 7})),
        NotFound,
        "No item 7.",
    );
    assert_eq!(database.number("SELECT count(*) FROM items"), 4);
}

fn too_many_changes_are_rolled_back(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let keys =
        "sql = '''WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < :count)
                INSERT INTO parts SELECT 1, 'screw' FROM n'''\n";
    let client = database.client(&tool(
        "add",
        "adds",
        &(keys.to_owned() + &param("count", "integer", "")),
    ));
    fails(
        client.call("add", json!({"count": 101})),
        TooLarge,
        "would change 101 rows",
    );
    assert_eq!(database.number("SELECT count(*) FROM parts"), 3);
    assert_eq!(
        client.call("add", json!({"count": 100})).unwrap()["rows_changed"],
        100
    );
    assert_eq!(database.number("SELECT count(*) FROM parts"), 103);
}

fn cascades_count_as_changes(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let desk = || json!({"id": 2});
    fails(
        database
            .client(&delete_tool("max_rows_changed = 3"))
            .call("delete", desk()),
        TooLarge,
        "4 rows",
    );
    assert_eq!(database.number("SELECT count(*) FROM parts"), 3);
    assert_eq!(
        database
            .client(&delete_tool(""))
            .call("delete", desk())
            .unwrap()["rows_changed"],
        4
    );
}

fn several_statements_share_one_transaction(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let keys = "sql = [\"INSERT INTO parts VALUES (1, :name) RETURNING label\", 'INSERT INTO items VALUES (4, :name, 1)']\n";
    let client = database.client(&tool(
        "add",
        "adds",
        &(keys.to_owned() + &param("name", "string", "")),
    ));
    let error = fails(
        client.call("add", json!({"name": "desk"})),
        Precondition,
        "name",
    );
    assert_eq!(error.error_code(), "CONSTRAINT_VIOLATED");
    assert!(error.message().ends_with("Nothing was changed."));
    assert_eq!(database.number("SELECT count(*) FROM parts"), 3);
    assert_eq!(
        client.call("add", json!({"name": "sofa"})).unwrap(),
        json!({"rows_changed": 2})
    );
}

fn a_write_that_runs_out_of_time_is_rolled_back(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let keys = "timeout = 1\nsql = ['DELETE FROM parts',
                'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n']";
    let client = database.client(&(tool("slow", "discards", keys) + &delete_tool("")));
    fails(client.call("slow", json!({})), Timeout, "");
    assert_eq!(
        client.call("delete", json!({"id": 2})).unwrap()["rows_changed"],
        4
    );
}

fn a_tool_cannot_commit_before_it_is_counted(engine: Engine) {
    let database = Database::new(engine, SHOP);
    for command in ["COMMIT", "/* done */ end", "ROLLBACK"] {
        let wipe = tool(
            "wipe",
            "discards",
            &format!("sql = ['DELETE FROM parts', '{command}']"),
        );
        let faults = database.project.faults(&database.config(&wipe));
        assert!(faults.to_string().contains("one transaction"), "{faults}");
    }
}
