//! The ways to a hidden value that only SQLite has.

use serde_json::json;

use super::query;
use super::visibility::{PEOPLE, items, withheld};
use crate::support::{Database, Engine};

fn database(more: &str) -> Database {
    Database::new(Engine::Sqlite, &format!("{PEOPLE} {more}"))
}

#[test]
fn a_full_text_table_gives_nothing_away_through_its_storage() {
    let database = database(
        "CREATE VIRTUAL TABLE vault USING fts5(site, password); INSERT INTO vault VALUES ('bank', 'hush');
         CREATE VIRTUAL TABLE words USING fts5vocab(vault, row);
         CREATE VIRTUAL TABLE pay USING fts5(total, content = 'orders');
         CREATE VIEW found AS SELECT site FROM vault WHERE vault MATCH 'hush';
         CREATE VIEW stored AS SELECT c1 FROM vault_content;
         CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('red lamp');
         ANALYZE",
    );
    let client = database.client("exclude = 'orders.total'");
    assert_eq!(
        items(&client, "SELECT * FROM vault"),
        json!([{"site": "bank"}])
    );
    for table in [
        "vault_content",
        "vault_data",
        "vault('hush')",
        "words",
        "found",
        "stored",
        "sqlite_stat4",
        "dbstat",
    ] {
        withheld(&client, &format!("SELECT * FROM {table}"), "withheld");
    }
    withheld(&client, "SELECT total FROM pay", "`exclude`");
    query(&client, "SELECT site FROM vault WHERE vault MATCH 'hush'").unwrap_err();
    let marked = "SELECT highlight(notes, 0, '[', ']') AS h FROM notes WHERE notes MATCH 'lamp' ORDER BY bm25(notes)";
    assert_eq!(items(&client, marked), json!([{"h": "red [lamp]"}]));
}

#[test]
fn every_spelling_of_a_name_is_judged() {
    let database = database(
        "CREATE VIEW strings AS SELECT 'u'.'password_hash' AS h FROM 'users' AS 'u';
         CREATE VIEW late AS WITH c AS (SELECT password_hash AS h) SELECT (SELECT h FROM c) FROM users;
         CREATE VIEW member AS SELECT (1, 'hush-key') IN api_keys AS found",
    );
    let client = database.client("");
    for sql in [
        "SELECT [password_hash] FROM main.`USERS`",
        "SELECT 'users'.'password_hash' FROM 'users'",
        "SELECT password_hash FROM orders window, users",
        "SELECT password_hash FROM orders offset, users",
        "SELECT * FROM strings",
        "SELECT * FROM late",
        "SELECT * FROM member",
    ] {
        withheld(&client, sql, "withheld");
    }
    for sql in [
        "SELECT (1, 'hush-key') IN api_keys",
        "SELECT $a(') , password_hash FROM users --')",
    ] {
        query(&client, sql).unwrap_err();
    }
}

#[test]
fn columns_keep_the_names_that_sqlite_gives_them() {
    let client = &database("");
    let sql = "SELECT 1+1, (SELECT count(*) FROM users), a IS b, rowid AS r FROM users, (SELECT 1 a, 1 b) WHERE name GLOB 'A*' AND id NOTNULL";
    let sql = sql.replace("rowid AS r", "users.rowid AS r");
    assert_eq!(
        items(&client.client(""), &sql),
        json!([{"1+1": 2, "(SELECT count(*) FROM users)": 2, "a IS b": 1, "r": 1}])
    );
}

#[test]
fn a_search_cannot_reach_a_hidden_column_by_way_of_a_visible_one() {
    let database = database(
        "CREATE VIRTUAL TABLE old USING fts4(site, password); INSERT INTO old VALUES ('bank', 'hush');
         CREATE VIRTUAL TABLE vault USING fts5(site, password); INSERT INTO vault VALUES ('bank', 'hush');
         CREATE VIRTUAL TABLE numbers USING fts5(n); INSERT INTO numbers VALUES (3);
         CREATE VIRTUAL TABLE by_total USING fts5(user_id, content = orders, content_rowid = total);
         CREATE VIEW sites AS SELECT site FROM old;
         CREATE VIEW guess AS SELECT site FROM old WHERE site MATCH 'password:h*'",
    );
    let client = database.client("exclude = 'orders.total'");
    for sql in [
        "SELECT site FROM old WHERE site MATCH 'password:h*'",
        "SELECT site FROM sites WHERE \"match\"('password:h*', site)",
        "SELECT highlight(n, 1, '', '') FROM vault CROSS JOIN numbers",
        "SELECT * FROM guess",
        "SELECT rowid FROM by_total",
    ] {
        withheld(&client, sql, "withheld");
    }
    assert_eq!(
        items(
            &client,
            "SELECT site, rank() OVER () AS n FROM sites WHERE site LIKE 'b%'"
        ),
        json!([{"site": "bank", "n": 1}])
    );
}

#[test]
fn an_index_hint_is_taken_but_tells_no_order() {
    let database = database("CREATE INDEX by_hash ON users (password_hash)");
    let client = database.client("");
    for hint in ["NOT INDEXED", "u INDEXED BY by_hash"] {
        let sql = format!("SELECT group_concat(id) AS ids FROM users {hint}");
        assert_eq!(items(&client, &sql), json!([{"ids": "1,2"}]));
    }
}

#[test]
fn a_string_is_an_alias_to_sort_by() {
    let sql = "SELECT total 'id' FROM orders ORDER BY id";
    assert_eq!(
        items(&database("").client(""), sql),
        json!([{"id": 1}, {"id": 5}, {"id": 7}])
    );
}
