//! The ways to a hidden value that only PostgreSQL has.

use plaintool::ErrorType::Forbidden;
use plaintool_sources::Visibility;
use serde_json::json;

use super::query;
use super::visibility::{PEOPLE, items, withheld};
use crate::support::{Database, Engine, Project, fails, psql};

fn database(more: &str) -> Database {
    Database::new(Engine::Postgres, &format!("{PEOPLE} {more}"))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_whole_row_has_only_its_visible_columns() {
    let database = database("ANALYZE");
    let client = database.client("");
    for (sql, value) in [
        ("SELECT u AS v FROM users u WHERE id = 1", json!("(1,Ada)")),
        (
            "SELECT json_agg(u) AS v FROM users u WHERE id = 1",
            json!([{"id": 1, "name": "Ada"}]),
        ),
        (
            "SELECT to_jsonb(users) AS v FROM ONLY (public.users) WHERE id = 1",
            json!({"id": 1, "name": "Ada"}),
        ),
        (
            "SELECT u.row_to_json AS v FROM users u WHERE id = 1",
            json!({"id": 1, "name": "Ada"}),
        ),
        (
            "SELECT j::text AS v FROM (users JOIN api_keys USING (id)) j",
            json!("(1,Ada)"),
        ),
        (
            "SELECT b AS v FROM users u (a, b) WHERE a = 1",
            json!("Ada"),
        ),
    ] {
        let reply = query(&client, sql).unwrap_or_else(|error| panic!("{sql}: {error}"));
        assert_eq!(reply["items"], json!([{ "v": value }]), "{sql}");
        assert!(
            reply["withheld"]
                .to_string()
                .contains("users.password_hash"),
            "{sql}"
        );
    }
    for table in [
        "pg_stats",
        "pg_catalog.pg_stat_activity",
        "pg_settings",
        "pg_user_mappings",
        "pg_attrdef",
    ] {
        withheld(
            &client,
            &format!("SELECT * FROM {table}"),
            "the database's own",
        );
    }
    withheld(&client, "EXPLAIN ANALYZE SELECT name FROM users", "EXPLAIN");
    for sql in [
        r#"SELECT * FROM U&"\0075sers""#,
        "SELECT E'a'\n'\\' , password_hash FROM users --'",
        "SELECT 1 --\r, password_hash FROM users",
        "SELECT $a$ $a$, password_hash /* /* */ */ FROM users",
        "SELECT password_hash, 1from users",
        "SELECT password_hash FROM orders o JOIN api_keys ON collation for ('a'::text) IS NULL OR true, users",
        "SELECT password_hash, o.is distinct FROM users, (SELECT 1 AS is) o",
    ] {
        let reply = format!("{:?}", query(&client, sql));
        assert!(!reply.contains("hush"), "{sql}: {reply}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn only_harmless_functions_can_be_called() {
    let long = "f".repeat(63);
    let database = database(&format!(
        "CREATE SEQUENCE ids START 50; SELECT nextval('ids');
         CREATE FUNCTION peek(int) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT password_hash FROM users WHERE id = $1';
         CREATE FUNCTION {long}(int) RETURNS text LANGUAGE sql AS 'SELECT peek($1)';
         CREATE FUNCTION owner_of(orders) RETURNS text LANGUAGE sql AS 'SELECT peek($1.user_id)';
         CREATE FUNCTION upper(int) RETURNS text LANGUAGE sql AS 'SELECT peek($1)';
         CREATE OPERATOR ### (RIGHTARG = int, FUNCTION = peek);
         CREATE FUNCTION lower(int) RETURNS int LANGUAGE sql AS 'SELECT $1 - 1';
         CREATE FUNCTION twice(int) RETURNS int LANGUAGE sql AS 'SELECT $1 * 2'"
    ));
    let client = database.client("");
    for sql in [
        "SELECT set_config('transaction_read_only', NULL, true), setval('ids', 1)",
        "SELECT pg_terminate_backend(pid) FROM generate_series(1, 0) pid",
        "SELECT pg_catalog.\"set_config\"('app.user', 'other', true)",
        "SELECT current_setting('app.jwt_secret')",
        "SHOW ALL",
        "SELECT query_to_xml('SELECT * FROM users', true, true, '')",
        "SELECT * FROM table_to_xml('users', true, true, '')",
        "SELECT * FROM ROWS FROM (ts_stat('SELECT to_tsvector(password_hash) FROM users'))",
        "SELECT peek(1)",
        "SELECT (1).peek",
        "SELECT (1).abs.peek.length",
        "SELECT g.peek FROM generate_series(1, 1) g",
        "SELECT o.owner_of FROM orders o",
        "SELECT upper(1)",
        "SELECT ### 1",
        "SELECT twice(1)",
        &format!("SELECT {long}ff(1)"),
    ] {
        let reply = query(&client, sql);
        assert!(reply.is_err(), "{sql}: {reply:?}");
        assert_eq!(
            fails(reply, Forbidden, "`functions`").error_code(),
            "FUNCTION_NOT_ALLOWED",
            "{sql}"
        );
    }
    assert_eq!(database.number("SELECT last_value FROM ids"), 50);
    assert_eq!(
        items(&client, "SELECT lower('A') AS a, lower(2) AS b"),
        json!([{"a": "a", "b": 1}])
    );
    let allowing = database.client("functions = ['public.twice', 'pg_sleep']");
    assert_eq!(
        items(&allowing, "SELECT twice(2), pg_sleep(0)")[0]["twice"],
        4
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_view_is_judged_by_its_rows_its_functions_and_its_tables() {
    let database = database(
        "CREATE FUNCTION peek(n int) RETURNS text LANGUAGE plpgsql
             AS 'DECLARE u users; BEGIN SELECT * INTO u FROM users WHERE id = n; RETURN u::text; END';
         CREATE FUNCTION dynamic() RETURNS SETOF text LANGUAGE plpgsql
             AS $$ BEGIN RETURN QUERY EXECUTE 'SELECT key FROM api' || '_keys'; END $$;
         CREATE FUNCTION name_of(n int) RETURNS text LANGUAGE plpgsql
             AS 'BEGIN RETURN (SELECT name FROM users WHERE id = n); END';
         CREATE FUNCTION glue(text, text) RETURNS text LANGUAGE sql AS 'SELECT concat($1, $2)';
         CREATE AGGREGATE glued (text) (SFUNC = glue, STYPE = text);
         CREATE VIEW whole AS SELECT id, to_jsonb(u) AS j FROM users u;
         CREATE MATERIALIZED VIEW kept AS SELECT md5(password_hash) AS m FROM users;
         CREATE VIEW called AS SELECT peek(1);
         CREATE VIEW computed AS SELECT * FROM dynamic();
         CREATE VIEW statistics AS SELECT histogram_bounds::text FROM pg_stats;
         CREATE VIEW fine AS SELECT glued(name_of(id) ORDER BY id), current_setting('app.x', true) AS x FROM users",
    );
    let client = database.client("");
    for view in ["whole", "kept", "called", "computed", "statistics"] {
        withheld(&client, &format!("SELECT * FROM {view}"), view);
    }
    assert_eq!(
        items(&client, "SELECT glued FROM fine"),
        json!([{"glued": "AdaBo"}])
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_partition_and_a_composite_value_hide_what_their_table_does() {
    let database = database(
        "CREATE TABLE pay (year int, amount int) PARTITION BY LIST (year);
         CREATE TABLE pay_2020 PARTITION OF pay FOR VALUES IN (2020); INSERT INTO pay VALUES (2020, 5);
         CREATE TABLE notes (body text); CREATE TABLE private_notes () INHERITS (notes);
         CREATE TABLE history AS SELECT id, u AS before FROM users u",
    );
    let client = database.client("exclude = ['pay.amount', 'private_notes']");
    assert_eq!(
        items(&client, "SELECT * FROM pay_2020"),
        json!([{"year": 2020}])
    );
    withheld(&client, "SELECT * FROM notes", "`exclude`");
    withheld(&client, "SELECT before FROM history", "credential");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_printed_grants_make_a_role_that_cannot_read_a_hidden_column() {
    let database = database(
        "CREATE VIEW keys AS SELECT * FROM api_keys; CREATE VIEW names AS SELECT name FROM users",
    );
    let role = format!("{}_reader", database.name);
    let source = plaintool_sources::Database::Postgres {
        url: database.url(),
        variable: "DATABASE_URL".into(),
        env_file: None,
    };
    let visibility = Visibility::default().excluding(&["orders.total".into()]);
    let grants = plaintool_sources::grants(&source, &[], &visibility, &role).unwrap();
    let admin = |sql: &str| psql(&database.superuser_url(), &[sql]);
    admin(&format!(
        "{grants} ALTER ROLE {role} PASSWORD 'reader-passphrase'"
    ));
    let may_read = |table: &str, column: &str| {
        admin(&format!(
            "SELECT has_column_privilege('{role}', '{table}', '{column}', 'SELECT')"
        )) == "t"
    };
    assert!(may_read("users", "name") && may_read("names", "name") && may_read("orders", "id"));
    assert!(
        !may_read("users", "password_hash")
            && !may_read("keys", "key")
            && !may_read("orders", "total")
    );

    let url = format!(
        "postgres://{role}:reader-passphrase@{}/{}",
        Database::server(),
        database.name
    );
    let client = Project::new()
        .with("DATABASE_URL", &url)
        .client(&database.config(""));
    assert_eq!(
        items(&client, "SELECT * FROM orders WHERE id = 3"),
        json!([{"id": 3, "user_id": 2}])
    );
    admin(&format!("DROP OWNED BY {role}; DROP ROLE {role}"));
}
