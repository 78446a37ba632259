//! What is particular to PostgreSQL.

mod certificates;
mod connecting;
mod counting;
mod pooler;

use plaintool::ErrorType::{Forbidden, InvalidInput, NotSupported, Timeout, TooLarge};
use serde_json::json;

use crate::support::{
    Database, Engine, Project, eventually, fails, listed, param, postgres_url, psql, tool,
};

/// Opens the guard, to test the line of defence behind it.
const UNGUARDED: &str = "functions = '*'\nshow_secrets = true\n";

fn database(schema: &str) -> Database {
    Database::new(Engine::Postgres, schema)
}

#[test]
#[ignore = "needs PostgreSQL"]
fn every_type_arrives_exact_whatever_the_roles_defaults() {
    let database = database(
        "CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN year AS int;
         ALTER ROLE CURRENT_USER SET DateStyle = 'German'; ALTER ROLE CURRENT_USER SET TimeZone = 'Asia/Tokyo';
         ALTER ROLE CURRENT_USER SET extra_float_digits = 0; ALTER ROLE CURRENT_USER SET bytea_output = 'escape'",
    );
    let cases = [
        (
            "'2024-03-05 08:30:00.000123'::timestamp",
            json!("2024-03-05 08:30:00.000123"),
        ),
        (
            "'2024-03-05 08:30:00Z'::timestamptz",
            json!("2024-03-05 17:30:00+09"),
        ),
        ("'2024-03-05'::date", json!("2024-03-05")),
        ("'infinity'::timestamp", json!("infinity")),
        (
            "'A0EEBC999C0B4EF8BB6D6BB9BD380A11'::uuid",
            json!("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
        ),
        (
            "98765432109876543210.05::numeric",
            json!("98765432109876543210.05"),
        ),
        (r"'\x00ff'::bytea", json!({"base64": "AP8="})),
        (
            r#"'{"a":1,"big":12345678901234567890}'::jsonb"#,
            json!({"a": 1, "big": "12345678901234567890"}),
        ),
        (r"E'[1,\n 2]'::json", json!([1, 2])),
        ("'calm'::mood", json!("calm")),
        ("2024::year", json!(2024)),
        ("interval '1 day 2 hours'", json!("1 day 02:00:00")),
        ("ARRAY[1, NULL]", json!([1, null])),
        ("ROW(1, 'a b')", json!("(1,\"a b\")")),
        ("int4range(1, 5)", json!("[1,5)")),
        ("'NaN'::float8", json!("NaN")),
        ("'-Infinity'::float4", json!("-Infinity")),
        ("0.1::float8 + 0.2::float8", json!(0.300_000_000_000_000_04)),
        ("true", json!(true)),
        ("NULL::int", json!(null)),
        (
            r#"ARRAY['NULL', NULL, '', 'a "b", {c}\', 'é']"#,
            json!(["NULL", null, "", "a \"b\", {c}\\", "é"]),
        ),
        ("ARRAY[[1.50], [2]]", json!([["1.50"], ["2"]])),
        ("'[0:1]={t,f}'::bool[]", json!([true, false])),
        ("'{}'::uuid[]", json!([])),
        ("ARRAY['calm'::mood]", json!(["calm"])),
        ("ARRAY[2024::year]", json!([2024])),
        (r#"ARRAY['{"a": [1]}'::jsonb]"#, json!([{"a": [1]}])),
        (r"ARRAY['\x00ff'::bytea]", json!([{"base64": "AP8="}])),
        ("ARRAY[box '(1,1),(0,0)']", json!("{(1,1),(0,0)}")),
        ("'1 2'::int2vector", json!("1 2")),
    ];
    let columns: Vec<_> = cases
        .iter()
        .enumerate()
        .map(|(index, (sql, _))| format!("{sql} AS c{index}"))
        .collect();
    let client = database.client(&tool(
        "all",
        "reads",
        &format!("one = true\nsql = '''SELECT {} '''", columns.join(", ")),
    ));
    let row = &client.call("all", json!({})).unwrap()["item"];
    for (index, (sql, expected)) in cases.iter().enumerate() {
        assert_eq!(&row[format!("c{index}")], expected, "{sql}");
    }
    let schema = &listed(&client, "all")["outputSchema"]["properties"]["item"]["properties"];
    assert_eq!(schema["c18"]["type"], json!(["boolean", "null"]));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_string_stands_for_any_type_and_a_bad_one_is_explained() {
    let database = database(
        "CREATE TABLE t (day date, doc jsonb); INSERT INTO t VALUES ('2024-03-05', '{\"a\": [1]}')",
    );
    let keys = [
        "sql = 'SELECT 1 AS n FROM t WHERE day = :day AND doc @> :doc'\n",
        &param("day", "string", ""),
        &param("doc", "object", ""),
    ];
    let client = database.client(&tool("find", "reads", &keys.concat()));
    let find = |day| client.call("find", json!({"day": day, "doc": {"a": [1]}}));
    fails(find("soon"), InvalidInput, "type date");
    assert_eq!(find("2024-03-05").unwrap()["items"], json!([{"n": 1}]));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn nothing_that_a_query_does_outlasts_its_call() {
    let database = database(
        "CREATE TABLE t (v serial); INSERT INTO t DEFAULT VALUES;
         CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t; SELECT 1'",
    );
    let client = database.client(UNGUARDED);
    let query = |sql| client.call("run_query", json!({ "sql": sql }));
    query("SELECT set_config('default_transaction_read_only', 'off', false), pg_advisory_lock(1)")
        .unwrap();
    query("SELECT set_config('transaction_read_only', 'off', true), wipe()").unwrap_err();
    for sql in [
        "SET default_transaction_read_only = off",
        "WITH gone AS (DELETE FROM t RETURNING v) SELECT * FROM gone",
        "SELECT wipe()",
        "SELECT nextval('t_v_seq')",
        "EXPLAIN ANALYZE DELETE FROM t",
        "SELECT * INTO copy FROM t",
        "DO $$ BEGIN COMMIT; DELETE FROM t; END $$",
        "DEALLOCATE ALL",
    ] {
        fails(query(sql), Forbidden, "only reads");
    }
    assert_eq!(database.number("SELECT count(*) FROM t"), 1);
    assert_eq!(database.number("SELECT pg_try_advisory_lock(1)::int"), 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn free_form_sql_is_refused_for_a_role_that_reaches_the_server() {
    let database = database("CREATE TABLE t (v int)");
    let read_file = json!({"sql": "SELECT * FROM pg_read_file('PG_VERSION')"});
    let config =
        database.config(&(UNGUARDED.to_owned() + &tool("all", "reads", "sql = 'SELECT v FROM t'")));
    let superuser = Project::new()
        .with("DATABASE_URL", &database.superuser_url())
        .client(&config);
    let error = fails(
        superuser.call("run_query", read_file.clone()),
        Forbidden,
        "is a superuser",
    );
    superuser.call("all", json!({})).unwrap();
    superuser.call("list_tables", json!({})).unwrap();

    assert!(error.message().contains("plaintool init --grants agent"));

    let (role, server) = (format!("{}_agent", database.name), Database::server());
    let safe_role = format!(
        "CREATE ROLE {role} LOGIN PASSWORD 'agent-passphrase'; GRANT SELECT (v) ON t TO {role}"
    );
    psql(&database.superuser_url(), &[&safe_role]);
    let url = format!(
        "postgres://{role}:agent-passphrase@{server}/{}",
        database.name
    );
    let agent = Project::new().with("DATABASE_URL", &url).client(&config);
    let select = || agent.call("run_query", json!({"sql": "SELECT v FROM t"}));
    select().unwrap();
    fails(
        agent.call("run_query", read_file),
        Forbidden,
        "permission denied",
    );

    for power in [
        "pg_read_server_files",
        "pg_execute_server_program",
        "postgres",
        "EXECUTE ON FUNCTION lo_export",
    ] {
        psql(
            &database.superuser_url(),
            &[&format!("GRANT {power} TO {role}")],
        );
        assert_eq!(
            select().unwrap_err().error_code(),
            "PRIVILEGED_ROLE",
            "{power}"
        );
        psql(
            &database.superuser_url(),
            &[&format!("REVOKE {power} FROM {role}")],
        );
    }
    select().unwrap();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn cancelling_stops_the_query_inside_the_server() {
    let database = database("");
    let client = database.client(UNGUARDED);
    let sleeping = || {
        database.number(
            "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND usename = user",
        )
    };
    let pending = client.start("run_query", json!({"sql": "SELECT pg_sleep(600)"}));
    eventually(|| sleeping() == 1);
    pending.cancel();
    pending.cancel();
    eventually(|| sleeping() == 0);
    assert_eq!(
        client
            .call("run_query", json!({"sql": "SELECT 1 AS n"}))
            .unwrap()["items"][0]["n"],
        1
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn changes_that_a_statement_does_not_report_are_still_limited() {
    let database = database("CREATE TABLE t AS SELECT generate_series(1, 200) AS v");
    let hidden = tool(
        "hidden",
        "discards",
        "sql = 'WITH gone AS (DELETE FROM t RETURNING v) SELECT count(*) FROM gone'",
    );
    let client = database.client(&(hidden + &tool("empty", "discards", "sql = 'TRUNCATE t'")));
    fails(client.call("hidden", json!({})), TooLarge, "200 rows");
    fails(client.call("empty", json!({})), NotSupported, "rolled back");
    assert_eq!(database.number("SELECT count(*) FROM t"), 200);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_row_too_large_to_hold_is_passed_over() {
    let database = database("");
    let client = database.client("");
    fails(
        client.call("run_query", json!({"sql": "SELECT repeat('x', 17000000)"})),
        TooLarge,
        "17000011 bytes",
    );
    assert_eq!(
        client
            .call("run_query", json!({"sql": "SELECT 1 AS n"}))
            .unwrap()["items"][0]["n"],
        1
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_applications_url_works_as_it_is() {
    let database =
        database(r#"CREATE SCHEMA "My App"; CREATE TABLE "My App"."Note" AS SELECT 7 AS n"#);
    let url = database.url().replace("postgres:", "postgresql+psycopg:");
    let project = Project::new().with(
        "DATABASE_URL",
        &format!("{url}?schema=My%20App&connection_limit=5"),
    );
    let client = project.client(&database.config(""));
    let query = |sql| client.call("run_query", json!({ "sql": sql }));
    assert_eq!(
        query(r#"SELECT n FROM "Note""#).unwrap()["items"],
        json!([{"n": 7}])
    );
    fails(query("SELECT n FROM Note"), InvalidInput, "double quotes");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn statements_are_freed_and_prepared_again_when_they_are_gone() {
    let database = database(
        "CREATE FUNCTION lose() RETURNS int LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'DEALLOCATE ALL'; RETURN 1; END $$",
    );
    let client = database.client(UNGUARDED);
    let query = |sql| client.call("run_query", json!({ "sql": sql })).unwrap();
    let count = || {
        query("SELECT count(*) FROM pg_prepared_statements")["items"][0]["count"]
            .as_u64()
            .unwrap()
    };
    let first = count();
    assert_eq!(count(), first);
    query("SELECT lose()");
    assert!((1..=first).contains(&count()));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_array_compared_as_one_value_is_a_fault_that_shows_the_working_form() {
    let database =
        database("CREATE TABLE t (id int, colour text); INSERT INTO t VALUES (1, 'red')");
    let with = |effect, sql| {
        tool(
            "find",
            effect,
            &format!(
                "sql = '{sql}'\n{}",
                param("list", "array", "items = { type = 'string' }")
            ),
        )
    };
    for (effect, sql) in [
        ("reads", "SELECT id FROM t WHERE colour = :list ORDER BY id"),
        ("reads", "SELECT id FROM t WHERE :list <> id ORDER BY id"),
        (
            "reads",
            "SELECT id FROM t WHERE colour LIKE :list ORDER BY id",
        ),
        ("discards", "DELETE FROM t WHERE colour <> :list"),
    ] {
        let faults = database
            .project
            .faults(&database.config(&with(effect, sql)));
        assert!(
            faults.to_string().contains("= ANY(:list)"),
            "{sql}: {faults}"
        );
    }
    let call = |effect, sql| {
        database
            .client(&with(effect, sql))
            .call("find", json!({"list": ["red"]}))
            .unwrap()
    };
    assert_eq!(
        call(
            "reads",
            "SELECT id FROM t WHERE colour = ANY(:list) ORDER BY id"
        )["items"],
        json!([{"id": 1}])
    );
    call("sets", "UPDATE t SET colour = :list");
    assert_eq!(
        psql(&database.url(), &["SELECT colour FROM t"]),
        r#"["red"]"#
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_in_another_encoding_is_read() {
    for (encoding, expected) in [
        ("LATIN1", json!("é")),
        ("SQL_ASCII", json!({"base64": "6Q=="})),
    ] {
        let database = database("");
        let name = &database.name;
        let create = format!(
            "CREATE DATABASE {name} OWNER {name} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"
        );
        psql(
            &postgres_url(),
            &[&format!("DROP DATABASE {name}"), &create],
        );
        database.execute(r"CREATE TABLE t AS SELECT E'\xe9'::text AS v");
        let client = database.client(&tool("get", "reads", "one = true\nsql = 'SELECT v FROM t'"));
        assert_eq!(
            client.call("get", json!({})).unwrap()["item"]["v"],
            expected
        );
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_roles_own_path_and_limits_hold_and_are_named() {
    let database = database(
        "CREATE SCHEMA app; CREATE TABLE app.t AS SELECT 7 AS v;
         ALTER ROLE CURRENT_USER SET search_path = app; ALTER ROLE CURRENT_USER SET statement_timeout = '2s';
         ALTER ROLE CURRENT_USER SET default_transaction_read_only = on",
    );
    let tools = [
        tool("get", "reads", "one = true\nsql = 'SELECT v FROM t'"),
        tool("slow", "reads", "one = true\nsql = 'SELECT pg_sleep(600)'"),
        tool("add", "adds", "sql = 'INSERT INTO t VALUES (1)'"),
    ];
    let client = database.client(&tools.concat());
    assert_eq!(client.call("get", json!({})).unwrap()["item"]["v"], 7);
    fails(client.call("slow", json!({})), Timeout, "statement timeout");
    fails(
        client.call("add", json!({})),
        Forbidden,
        "the role is read-only",
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_error_too_large_to_hold_is_passed_over() {
    let database = database("");
    let client = database.client(&tool(
        "get",
        "reads",
        "one = true\nsql = \"SELECT repeat('x', 17000000)::int\"",
    ));
    fails(
        client.call("get", json!({})),
        InvalidInput,
        "its error alone",
    );
}
