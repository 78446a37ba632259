//! What is particular to SQLite.

mod files;
mod limits;
mod other_programs;

use plaintool::ErrorType::{Forbidden, Unavailable};
use plaintool_sources::{Config, Mode};
use serde_json::json;

use crate::support::{Database, Engine, Project, column, eventually, fails, tool};

fn database(schema: &str) -> Database {
    Database::new(Engine::Sqlite, schema)
}

fn file_names(project: &Project) -> Vec<String> {
    let entries = std::fs::read_dir(project.path("")).unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn every_value_arrives_whatever_its_column_declares() {
    let database = database(
        "CREATE TABLE t (v INTEGER);
         INSERT INTO t VALUES (1), (0.1), ('a' || char(0) || 'b'), (x'00ff'), (NULL), (9e999), (CAST(x'e9' AS TEXT))",
    );
    let found = database
        .client(&tool("all", "reads", "sql = 'SELECT v FROM t'"))
        .call("all", json!({}));
    let expected =
        json!([1, 0.1, "a\0b", {"base64": "AP8="}, null, "Infinity", {"base64": "6Q=="}]);
    assert_eq!(json!(column(&[found.unwrap()], "v")), expected);
}

#[test]
fn a_reading_tool_makes_no_file_and_changes_no_setting() {
    let database = database("CREATE TABLE t (v)");
    let client = database.client("");
    let elsewhere = database.project.path("other.db");
    for sql in [
        &format!("VACUUM INTO '{}'", elsewhere.display()),
        &format!("ATTACH '{}' AS o", elsewhere.display()),
        "PRAGMA query_only = OFF",
        "PRAGMA journal_mode = WAL",
        "PRAGMA case_sensitive_like = ON",
        "INSERT INTO t VALUES (1)",
    ] {
        fails(
            client.call("run_query", json!({ "sql": sql })),
            Forbidden,
            "only reads",
        );
    }
    for sql in [
        "SELECT load_extension('x')",
        "SELECT 1; PRAGMA query_only = OFF",
    ] {
        client.call("run_query", json!({ "sql": sql })).unwrap_err();
    }
    assert_eq!(file_names(&database.project), ["test.db"]);
}

#[test]
fn virtual_tables_and_describing_pragmas_can_be_read() {
    let database = database(
        "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('red lamp');
         CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (1, 0, 1)",
    );
    let client = database.client("");
    for sql in [
        "SELECT * FROM notes('lamp')",
        "SELECT * FROM boxes",
        "PRAGMA table_info(notes)",
        "PRAGMA user_version",
    ] {
        let found = client.call("run_query", json!({ "sql": sql })).unwrap();
        assert_eq!(found["items"].as_array().unwrap().len(), 1, "{sql}");
    }
    assert_eq!(
        column(&[client.call("list_tables", json!({})).unwrap()], "name"),
        ["boxes", "notes"]
    );
}

#[test]
fn cancelling_stops_the_query_inside_the_engine() {
    let database = database("CREATE TABLE t (v); INSERT INTO t VALUES (1)");
    let client = database.client("");
    let other = rusqlite::Connection::open(database.project.path("test.db")).unwrap();
    other
        .busy_timeout(std::time::Duration::from_millis(20))
        .unwrap();
    let is_being_read = || other.execute_batch("BEGIN EXCLUSIVE; COMMIT").is_err();

    let sql = "WITH RECURSIVE n(i) AS (SELECT v FROM t UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";
    let pending = client.start("run_query", json!({ "sql": sql }));
    eventually(is_being_read);
    pending.cancel();
    pending.cancel();
    eventually(|| !is_being_read());
    assert_eq!(
        client
            .call("run_query", json!({"sql": "SELECT v FROM t"}))
            .unwrap()["items"][0]["v"],
        1
    );
}

#[test]
fn a_missing_file_is_a_fault_and_never_a_new_database() {
    let project = Project::new();
    for path in [
        "data.db",
        ":memory:",
        "file:data.db?mode=rwc",
        r"E:\data\shop.db",
    ] {
        let source = format!("name = 'x'\n[sources.s]\nkind = 'sqlite'\npath = '{path}'\n");
        let found = project.faults(&(source + &tool("add", "adds", "sql = 'CREATE TABLE t (v)'")));
        assert_eq!(found.faults.len(), 1);
        assert!(
            found.to_string().starts_with("line 4: cannot open"),
            "{found}"
        );
    }
    assert!(file_names(&project).is_empty());
}

#[test]
fn a_file_that_is_no_database_is_a_fault() {
    let project = Project::new();
    project.write(
        "notes.db",
        "These are notes, and they are long enough to have a header.",
    );
    let found = Config::for_sqlite(&project.path("notes.db"))
        .unwrap()
        .load(Mode::Serve)
        .err()
        .unwrap();
    assert!(found.to_string().contains("not a database"), "{found}");
}

#[test]
fn a_path_is_plain_and_relative_to_the_config_file() {
    let project = Project::new();
    let config =
        "name = 'x'\n[sources.s]\nkind = 'sqlite'\npath = 'data/a b#%41.db'\nexplore = true";
    project.write("deep/plaintool.toml", config);
    project.write("deep/data/.keep", "");
    project.sqlite("deep/data/a b#%41.db", "CREATE TABLE right_one (v)");
    let loaded = Config::open(&project.path("deep/plaintool.toml"))
        .unwrap()
        .load(Mode::Serve)
        .unwrap();
    assert_eq!(
        loaded
            .server
            .test_client()
            .call("list_tables", json!({}))
            .unwrap()["items"][0]["name"],
        "right_one"
    );
}

#[test]
#[cfg(unix)]
fn a_file_that_goes_away_is_unavailable_until_it_is_back() {
    let database = database("CREATE TABLE t (v); INSERT INTO t VALUES ('old')");
    let client = database.client(&tool("all", "reads", "sql = 'SELECT v FROM t'"));
    std::fs::remove_file(database.project.path("test.db")).unwrap();
    fails(client.call("all", json!({})), Unavailable, "missing");
    assert!(file_names(&database.project).is_empty());
    database.execute("CREATE TABLE t (v); INSERT INTO t VALUES ('new')");
    assert_eq!(
        client.call("all", json!({})).unwrap()["items"][0]["v"],
        "new"
    );
}

#[test]
fn a_bare_file_is_served_read_only() {
    let project = Project::new();
    project.sqlite(
        "shop.db",
        &format!(
            "PRAGMA journal_mode = WAL; {}",
            include_str!("../../demo/shop.sql")
        ),
    );
    let loaded = Config::for_sqlite(&project.path("shop.db"))
        .unwrap()
        .load(Mode::Serve)
        .unwrap();
    assert_eq!(loaded.tools, ["list_tables", "describe_table", "run_query"]);
    let client = loaded.server.test_client().live();
    assert!(
        client
            .tools()
            .iter()
            .all(|tool| tool["annotations"]["readOnlyHint"] == true)
    );

    let tables = client.call("list_tables", json!({})).unwrap();
    assert_eq!(
        tables["items"][0]["comment"],
        "People who have an account with the shop"
    );
    let products = client
        .call("describe_table", json!({"table": "products"}))
        .unwrap();
    assert_eq!(
        products["columns"][2]["comment"],
        "Price of one, in US cents"
    );
    let counted = client
        .call(
            "run_query",
            json!({"sql": "SELECT count(*) AS n FROM customers"}),
        )
        .unwrap();
    assert_eq!(counted["items"][0]["n"], 12);
}
