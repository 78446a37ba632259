//! What must hold on every engine.

/// Runs each named function as a test on SQLite and as a test on PostgreSQL.
macro_rules! on_both_engines {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $test() {
                super::$test(crate::support::Engine::Sqlite);
            })*
        }
        mod postgres {
            $(#[test]
            #[ignore = "needs PostgreSQL"]
            fn $test() {
                super::$test(crate::support::Engine::Postgres);
            })*
        }
    };
}
pub(crate) use on_both_engines;

mod generated;
mod paging;
mod query_writer;
mod reading;
mod statements;
mod visibility;
mod visibility_postgres;
mod visibility_sqlite;
mod writing;

const SHOP: &str = "
    CREATE TABLE items (id bigint PRIMARY KEY, name text NOT NULL UNIQUE, price integer);
    CREATE TABLE parts (item_id bigint NOT NULL REFERENCES items ON DELETE CASCADE, label text);
    INSERT INTO items VALUES (1, 'lamp', 30), (2, 'desk', 200), (3, 'chair', NULL), (9007199254740993, 'rug', 5);
    INSERT INTO parts VALUES (2, 'leg'), (2, 'top'), (2, 'drawer');";

fn query(
    client: &plaintool::testing::TestClient,
    sql: &str,
) -> plaintool::Result<serde_json::Value> {
    client.call("run_query", serde_json::json!({ "sql": sql }))
}
