//! Generated queries: hidden values change no reply, and without them the database's answer stands.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use rusqlite::types::Value as Stored;
use serde_json::{Value, json};

use super::query_writer::Writer;
use crate::support::{Database, Engine, try_pages};

on_both_engines!(
    hidden_values_change_no_reply,
    a_query_of_visible_data_gives_the_databases_own_answer
);

const KEYS: &str = "exclude = ['users.salary', 'audit']";

/// `variant` decides only what is hidden: values, their order, which are equal, and a table's rows.
fn database(engine: Engine, variant: usize) -> Database {
    let secret = |number: usize| {
        ["b", "a", "10", "c", "zebra", "", "7", "Ada"][(number * (2 * variant + 1) + variant) % 8]
    };
    let mut sql = "
        CREATE TABLE users (id integer PRIMARY KEY, name text, team integer, password_hash text UNIQUE, salary integer);
        CREATE INDEX by_pay ON users (team, salary);
        CREATE TABLE sessions (id integer NOT NULL, name text, team integer, token text, PRIMARY KEY (token, id));
        CREATE TABLE orders (id integer PRIMARY KEY, name text, team integer);
        CREATE TABLE audit (id integer, name text, team integer);
        CREATE VIEW roster AS SELECT id, upper(name) AS name, team FROM users;
        CREATE VIEW hashes AS SELECT id, password_hash AS name, team FROM users;
        CREATE VIEW earners AS SELECT id, name, team FROM users WHERE salary > 2;
        INSERT INTO orders VALUES (1, 'Ada', 1), (2, 'it''s', NULL), (4, NULL, 2), (9, 'Bo', 2), (3, 'Bo', 1);"
        .to_owned();
    for (id, name) in ["'Ada'", "'Bo'", "NULL", "'ada'", "'Bo'"]
        .iter()
        .enumerate()
    {
        let (team, salary) = (id % 2 + 1, (id * (variant + 2) + variant) % 5);
        sql += &format!(
            "INSERT INTO users VALUES ({id}, {name}, {team}, '{}', {salary});",
            secret(id)
        );
        sql += &format!(
            "INSERT INTO sessions VALUES ({id}, {name}, {team}, '{}');",
            secret(id / (variant + 1))
        );
    }
    for id in 0..=variant {
        sql += &format!("INSERT INTO audit VALUES ({id}, '{}', 1);", secret(id));
    }
    Database::new(engine, &(sql + "ANALYZE"))
}

fn queries(engine: Engine, is_prying: bool, count: usize) -> Vec<String> {
    let mut runner = TestRunner::deterministic();
    let mut choices = || {
        vec(any::<u16>(), 400)
            .new_tree(&mut runner)
            .unwrap()
            .current()
    };
    (0..count)
        .map(|_| Writer::new(engine, is_prying, choices()).statement())
        .collect()
}

/// Every page, or the error that ended them.
fn replies(
    client: &plaintool::testing::TestClient,
    sql: &str,
    limit: usize,
) -> Result<Vec<Value>, String> {
    try_pages(client, "run_query", json!({"sql": sql, "limit": limit}))
        .map_err(|error| error.to_string())
}

fn hidden_values_change_no_reply(engine: Engine) {
    let databases = [database(engine, 0), database(engine, 1)];
    let [one, other] = databases.each_ref().map(|database| database.client(KEYS));
    let [open_one, open_other] = databases
        .each_ref()
        .map(|database| database.client("show_secrets = true"));
    let mut answered = 0;
    let mut would_differ = 0;
    for sql in queries(engine, true, 600) {
        let reply = replies(&one, &sql, 50);
        assert_eq!(reply, replies(&other, &sql, 50), "{sql}");
        answered += usize::from(reply.is_ok());
        would_differ +=
            usize::from(replies(&open_one, &sql, 1000) != replies(&open_other, &sql, 1000));
    }
    // The queries are neither all refused nor all harmless.
    assert!(
        answered > 100 && would_differ > 50,
        "{answered} answered, {would_differ} would differ"
    );
}

fn a_query_of_visible_data_gives_the_databases_own_answer(engine: Engine) {
    let database = database(engine, 0);
    let client = database.client(KEYS);
    let queries = queries(engine, false, 400);
    let mut answered = 0;
    for (sql, own) in queries.iter().zip(own_answers(&database, &queries)) {
        let reply = replies(&client, sql, 7);
        assert_eq!(reply.is_ok(), own.is_some(), "{sql}: {reply:?}");
        let (Ok(pages), Some(mut own)) = (reply, own) else {
            continue;
        };
        assert!(
            pages
                .iter()
                .all(|page| page.get("withheld").is_none() && page.get("note").is_none()),
            "{sql}"
        );
        let text = |value: &Value| match value {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        };
        let rows = pages
            .iter()
            .flat_map(|page| page["items"].as_array().unwrap());
        let mut rows: Vec<_> = rows
            .map(|row| Vec::from_iter(row.as_object().unwrap().values().map(text)).join("|"))
            .collect();
        if !sql.ends_with(Writer::FULL_ORDER) {
            rows.sort();
            own.sort();
        }
        assert_eq!(rows, own, "{sql}");
        answered += usize::from(!rows.is_empty());
    }
    assert!(answered > 200, "{answered} had rows");
}

/// Each query's rows as text, read without the code under test.
fn own_answers(database: &Database, queries: &[String]) -> Vec<Option<Vec<String>>> {
    if database.engine == Engine::Postgres {
        let script: String = queries
            .iter()
            .map(|sql| format!("{sql}\n;\\echo END :ERROR\n"))
            .collect();
        database.project.write("queries.sql", script);
        let mut psql = std::process::Command::new("psql");
        psql.args([
            &database.url(),
            "--no-psqlrc",
            "--tuples-only",
            "--no-align",
            "--file",
        ]);
        let output = psql
            .arg(database.project.path("queries.sql"))
            .output()
            .unwrap();
        let lines: Vec<_> = str::from_utf8(&output.stdout)
            .unwrap()
            .lines()
            .map(String::from)
            .collect();
        let answer = |lines: &[String]| {
            let (end, rows) = lines.split_last().unwrap();
            (end == "END false").then(|| rows.to_vec())
        };
        let answers: Vec<_> = lines
            .split_inclusive(|line| line.starts_with("END "))
            .map(answer)
            .collect();
        assert_eq!(answers.len(), queries.len());
        return answers;
    }
    let connection = rusqlite::Connection::open(database.project.path("test.db")).unwrap();
    let text = |value| match value {
        Stored::Null => String::new(),
        Stored::Integer(integer) => integer.to_string(),
        Stored::Text(text) => text,
        other => panic!("no query gives {other:?}"),
    };
    let answer = |sql: &String| {
        let mut statement = connection.prepare(sql).ok()?;
        let width = statement.column_count();
        let row = |row: &rusqlite::Row<'_>| {
            Ok(Vec::from_iter((0..width).map(|at| text(row.get_unwrap(at)))).join("|"))
        };
        statement
            .query_map([], row)
            .ok()?
            .collect::<Result<_, _>>()
            .ok()
    };
    queries.iter().map(answer).collect()
}
