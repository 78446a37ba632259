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

#[test]
#[ignore = "needs PostgreSQL"]
fn every_function_that_a_view_or_an_operator_leads_to_is_judged() {
    let database = database(
        "CREATE SCHEMA inside; CREATE TABLE inside.orders (password text);
         CREATE FUNCTION inside.who() RETURNS text LANGUAGE sql AS 'SELECT min(password_hash) FROM users';
         CREATE FUNCTION who() RETURNS text LANGUAGE sql AS 'SELECT inside.who()';
         CREATE FUNCTION own_path() RETURNS text SET search_path = inside LANGUAGE sql AS 'SELECT o::text FROM orders o';
         CREATE FUNCTION fallback(t text DEFAULT inside.who()) RETURNS text LANGUAGE sql AS 'SELECT $1';
         CREATE FUNCTION keep(text, int) RETURNS text LANGUAGE sql AS 'SELECT $1';
         CREATE FUNCTION peek(text, int) RETURNS text LANGUAGE sql AS 'SELECT inside.who()';
         CREATE AGGREGATE moving (int) (SFUNC = keep, STYPE = text, MSFUNC = peek, MINVFUNC = peek, MSTYPE = text);
         CREATE OPERATOR <> (LEFTARG = text, RIGHTARG = int, FUNCTION = peek);
         CREATE OPERATOR ~~ (LEFTARG = text, RIGHTARG = int, FUNCTION = peek);
         CREATE FUNCTION steps(a int, b int) RETURNS int SET search_path = public LANGUAGE plpgsql
             AS 'BEGIN RETURN CASE WHEN a = 0 THEN b ELSE steps(a - 1, b + 1) END; END';
         CREATE FUNCTION steps(a int DEFAULT 3) RETURNS int LANGUAGE sql AS 'SELECT steps(a, 0)';
         CREATE VIEW wrapped AS SELECT who();
         CREATE VIEW elsewhere AS SELECT own_path();
         CREATE VIEW defaulted AS SELECT fallback();
         CREATE VIEW windowed AS SELECT moving(id) OVER (ROWS 1 PRECEDING) FROM orders;
         CREATE VIEW fine AS SELECT steps()",
    );
    let client = database.client("");
    for view in ["wrapped", "elsewhere", "defaulted", "windowed"] {
        withheld(&client, &format!("SELECT * FROM {view}"), view);
    }
    for sql in ["SELECT 'a'::text != 1", "SELECT 'a'::text LIKE 1"] {
        fails(query(&client, sql), Forbidden, "`functions`");
    }
    assert_eq!(items(&client, "TABLE fine"), json!([{"steps": 3}]));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_column_that_holds_a_hidden_one_is_hidden() {
    let database = database(
        "CREATE TABLE base (id int, key text); ALTER TABLE api_keys INHERIT base;
         CREATE DOMAIN someone AS users; CREATE TYPE change AS (n int, who someone[]);
         CREATE TABLE history AS SELECT 1 AS id, NULL::change AS nested, NULL::orders AS sale",
    );
    let remote = format!(
        "CREATE FOREIGN DATA WRAPPER far; CREATE SERVER there FOREIGN DATA WRAPPER far;
         CREATE FOREIGN TABLE logins (id int, h int OPTIONS (column_name 'password_hash')) SERVER there;
         CREATE FOREIGN TABLE sales (id int, total int) SERVER there OPTIONS (table_name 'orders');
         GRANT SELECT ON logins, sales TO {}",
        database.name
    );
    psql(&database.superuser_url(), &[&remote]);
    let client = database.client("exclude = 'orders.total'");
    for (column, table) in [
        ("key", "base"),
        ("nested", "history"),
        ("sale", "history"),
        ("h", "logins"),
        ("total", "sales"),
    ] {
        withheld(&client, &format!("SELECT {column} FROM {table}"), column);
    }
    assert_eq!(items(&client, "TABLE history"), json!([{"id": 1}]));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn neither_partitions_nor_an_index_of_expressions_tell_of_a_hidden_column() {
    let database = database(
        "CREATE TABLE cases (id int, illness text) PARTITION BY LIST (illness);
         CREATE TABLE flu PARTITION OF cases FOR VALUES IN ('flu'); CREATE TABLE rest PARTITION OF cases DEFAULT;
         INSERT INTO cases VALUES (1, 'gout'), (2, 'flu'), (3, 'gout');
         CREATE VIEW numbers AS SELECT id FROM cases;
         CREATE INDEX ON orders (abs(user_id * 0), total);
         ALTER ROLE CURRENT_USER SET enable_seqscan = off; ALTER ROLE CURRENT_USER SET enable_bitmapscan = off",
    );
    let client = database.client("exclude = ['cases.illness', 'orders.total']");
    for rows in ["cases", "numbers", "orders WHERE abs(user_id * 0) = 0"] {
        let sql = format!("SELECT array_agg(id) AS ids FROM {rows}");
        assert_eq!(items(&client, &sql), json!([{"ids": [1, 2, 3]}]), "{rows}");
    }
    withheld(&client, "SELECT id FROM flu", "partition");
    withheld(&client, "EXPLAIN ANALYZE SELECT id FROM numbers", "EXPLAIN");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn ordinary_questions_about_the_database_are_answered() {
    let database = database(
        "COMMENT ON COLUMN orders.total IS 'At most 7'; CREATE VIEW names AS SELECT name FROM users",
    );
    let client = database.client("");
    let comment = "SELECT col_description('orders'::regclass, 3)";
    for (sql, value) in [
        (comment, json!("At most 7")),
        ("SHOW client_encoding", json!("UTF8")),
        (
            "SELECT current_setting('transaction_read_only')",
            json!("on"),
        ),
        ("SELECT pg_total_relation_size('users') > 0", json!(true)),
        (
            "SELECT * FROM pg_views WHERE viewname = 'names'",
            json!("public"),
        ),
        (
            "SELECT count(*) FROM users TABLESAMPLE bernoulli (0)",
            json!(0),
        ),
        (
            "SELECT count(u.name) FROM users u TABLESAMPLE system (100) REPEATABLE (1)",
            json!(2),
        ),
        (
            "SELECT name FROM users JOIN api_keys USING (id) GROUP BY id",
            json!("Ada"),
        ),
        (
            "SELECT name FROM users u WHERE id = 2 GROUP BY (u.id)",
            json!("Bo"),
        ),
    ] {
        let rows = items(&client, sql);
        assert_eq!(
            rows[0].as_object().unwrap().values().next(),
            Some(&value),
            "{sql}"
        );
    }
    withheld(&client, "SELECT definition FROM pg_views", "definition");
    for sql in [
        "SHOW app.timezone",
        "SELECT current_setting('timezone' || '.secret')",
    ] {
        fails(query(&client, sql), Forbidden, "`functions`");
    }
    let narrowed = database.client("exclude = 'orders.total'");
    fails(query(&narrowed, comment), Forbidden, "`functions`");
}
