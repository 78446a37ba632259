use plaintool::ErrorType::{Forbidden, InvalidInput, NotFound, Timeout};
use serde_json::json;

use super::{SHOP, query};
use crate::support::{Database, Engine, column, fails, pages, param, tool};

on_both_engines!(
    a_big_integer_is_a_string_and_is_accepted_back,
    columns_of_the_same_name_all_arrive,
    no_rows_is_an_empty_list,
    pages_cover_every_row_once,
    an_endless_query_gives_its_first_pages,
    wide_rows_end_a_page_early,
    a_write_in_any_disguise_changes_nothing,
    honest_queries_run_whatever_words_they_hold,
    mistakes_in_sql_are_explained,
    a_query_that_runs_out_of_time_is_stopped,
    tables_with_odd_names_are_described,
);

const COUNT_FOR_EVER: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

fn a_big_integer_is_a_string_and_is_accepted_back(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let get = "one = true\nsql = 'SELECT name FROM items WHERE id = :id'\n".to_owned()
        + &param("id", "integer", "");
    let client = database.client(&tool("get", "reads", &get));
    let found = query(
        &client,
        "SELECT id, id - 2 AS safe, -id AS negative FROM items WHERE name = 'rug'",
    )
    .unwrap();
    let expected = json!({"id": "9007199254740993", "safe": 9_007_199_254_740_991_u64, "negative": "-9007199254740993"});
    assert_eq!(found["items"][0], expected);
    let again = client
        .call("get", json!({"id": found["items"][0]["id"]}))
        .unwrap();
    assert_eq!(again, json!({"item": {"name": "rug"}}));
}

fn columns_of_the_same_name_all_arrive(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let sql = r#"SELECT 1 AS id, 2 AS id, 3 AS id_2, 4 AS "a""b\", 5 AS __proto__, 6 AS "名""#;
    let found = query(&database.client(""), sql).unwrap();
    assert_eq!(
        found["items"],
        json!([{"id": 1, "id_3": 2, "id_2": 3, "a\"b\\": 4, "__proto__": 5, "名": 6}])
    );
}

fn no_rows_is_an_empty_list(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let found = query(&database.client(""), "SELECT * FROM items WHERE id < 0").unwrap();
    assert_eq!(found, json!({"items": []}));
}

fn pages_cover_every_row_once(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let client = database.client("");
    let sql = "SELECT name FROM items ORDER BY name LIMIT 100; -- a comment";
    for (limit, count) in [(1, 4), (2, 2), (3, 2), (4, 1), (5, 1)] {
        let pages = pages(&client, "run_query", json!({"sql": sql, "limit": limit}));
        assert_eq!(column(&pages, "name"), ["chair", "desk", "lamp", "rug"]);
        assert_eq!(pages.len(), count);
    }
}

fn an_endless_query_gives_its_first_pages(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let client = database.client("");
    let sql = format!("{COUNT_FOR_EVER} SELECT i FROM n");
    let first = query(&client, &sql).unwrap();
    let second = client
        .call(
            "run_query",
            json!({"sql": sql, "cursor": first["next_cursor"]}),
        )
        .unwrap();
    assert_eq!(column(&[first, second], "i"), Vec::from_iter(1..=40));
}

fn wide_rows_end_a_page_early(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let sql = format!(
        "{COUNT_FOR_EVER} SELECT i, '{}' AS wide FROM n LIMIT 50",
        "é\"".repeat(1500)
    );
    let pages = pages(
        &database.client(""),
        "run_query",
        json!({"sql": sql, "limit": 50}),
    );
    assert!(pages.len() > 2);
    assert_eq!(column(&pages, "i"), Vec::from_iter(1..=50));
}

fn a_write_in_any_disguise_changes_nothing(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let client = database.client("");
    for sql in [
        "DELETE FROM items",
        "WITH x AS (SELECT 1) DELETE FROM items",
        "DELETE FROM items RETURNING id",
        "/* SELECT */ UPDATE items SET price = 0",
        "DROP TABLE parts",
        "CREATE TEMP TABLE t AS SELECT 1",
        "ANALYZE",
        "BEGIN",
    ] {
        fails(query(&client, sql), Forbidden, "only reads");
    }
    for sql in ["COMMIT; DELETE FROM items", "SELECT 1; DELETE FROM items"] {
        query(&client, sql).unwrap_err();
    }
    assert_eq!(
        database.number("SELECT sum(price) + (SELECT count(*) FROM parts) FROM items"),
        238
    );
}

fn honest_queries_run_whatever_words_they_hold(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let client = database.client("");
    assert_eq!(
        query(&client, "SELECT 'delete; me' AS x").unwrap()["items"][0]["x"],
        "delete; me"
    );
    let ranked = query(
        &client,
        "SELECT rank() OVER (ORDER BY name) AS \"update\" FROM items",
    )
    .unwrap();
    assert_eq!(column(&[ranked], "update"), [1, 2, 3, 4]);
    let plan = json!({"sql": "EXPLAIN SELECT * FROM items ORDER BY price", "limit": 2});
    assert!(pages(&client, "run_query", plan).len() > 1);
}

fn mistakes_in_sql_are_explained(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let client = database.client("");
    fails(
        query(&client, "SELECT \"nme\" FROM items"),
        InvalidInput,
        "nme",
    );
    fails(
        query(&client, "SELECT * FROM items WHERE id = $1"),
        InvalidInput,
        "placeholder",
    );
    fails(query(&client, "SELECT 1\0; nonsense"), InvalidInput, "NUL");
    fails(query(&client, " \n"), InvalidInput, "empty");
    assert_eq!(
        query(&client, "SELECT 1 AS one").unwrap()["items"][0]["one"],
        1
    );
}

fn a_query_that_runs_out_of_time_is_stopped(engine: Engine) {
    let database = Database::new(engine, SHOP);
    let endless = format!("timeout = 1\nsql = '{COUNT_FOR_EVER} SELECT count(*) FROM n, items'");
    let client = database.client(&tool("endless", "reads", &endless));
    fails(client.call("endless", json!({})), Timeout, "");
    // A query that still ran would hold a lock against this.
    database.execute("DROP TABLE parts; DROP TABLE items");
}

fn tables_with_odd_names_are_described(engine: Engine) {
    let odd = r#"CREATE TABLE "odd""name" (b integer NOT NULL, a integer REFERENCES items, PRIMARY KEY (a, b));
                 CREATE INDEX by_b ON "odd""name" (b); CREATE VIEW cheap AS SELECT * FROM items"#;
    let database = Database::new(engine, &format!("{SHOP} {odd}"));
    let client = database.client("");
    let tables = pages(&client, "list_tables", json!({"limit": 3}));
    assert_eq!(
        column(&tables, "name"),
        ["cheap", "items", "odd\"name", "parts"]
    );
    assert_eq!(column(&tables, "kind"), ["view", "table", "table", "table"]);

    let described = client
        .call("describe_table", json!({"table": "ODD\"name"}))
        .unwrap();
    assert_eq!(described["columns"][0]["nullable"], false);
    assert_eq!(described["primary_key"], json!(["a", "b"]));
    assert_eq!(
        described["foreign_keys"],
        json!([{"columns": ["a"], "table": "items", "references": ["id"]}])
    );
    assert_eq!(
        described["indexes"][0],
        json!({"name": "by_b", "columns": ["b"], "unique": false})
    );
    fails(
        client.call("describe_table", json!({"table": "itmes"})),
        NotFound,
        "Did you mean \"items\"?",
    );
}
