//! Behind PgBouncer in transaction mode.

use plaintool::ErrorType::{InvalidInput, TooLarge, Unavailable};
use serde_json::json;

use super::connecting::is_encrypted;
use super::database;
use crate::support::{Database, Project, fails, param, psql, tool};

/// What another program could find in the session that it is given.
const SESSION: &str = "
    SELECT string_agg(name || '=' || setting, ' ' ORDER BY name),
           (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_cursors),
           (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())
    FROM pg_settings";

fn pooled_url(database: &Database) -> String {
    let pooler = std::env::var("PLAINTOOL_TEST_PGBOUNCER")
        .expect(".ci/setup/transaction-pooler.sh sets this");
    database.url().replace(&Database::server(), &pooler)
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn calls_work_under_load_and_leave_nothing_in_other_programs_sessions() {
    let database = database(
        r"CREATE SCHEMA app; CREATE TABLE app.t (id int PRIMARY KEY, day date, tags text[]);
          INSERT INTO app.t VALUES (0, '2024-03-05', '{a}');
          ALTER ROLE CURRENT_USER SET DateStyle = 'German';
          ALTER ROLE CURRENT_USER SET standard_conforming_strings = off",
    );
    let url = pooled_url(&database);
    let untouched = psql(&url, &[SESSION]);
    let id = param("id", "integer", "");
    let tools = [
        tool(
            "get",
            "reads",
            &format!(
                "one = true\nsql = '''SELECT day, tags, '\\' AS slash FROM t WHERE id = :id'''\n{id}"
            ),
        ),
        tool(
            "add",
            "adds",
            &format!("sql = [\"SET work_mem = '9MB'\", 'INSERT INTO t VALUES (:id)']\n{id}"),
        ),
        tool(
            "lock",
            "reads",
            &format!(
                "one = true\nsql = 'SELECT pg_try_advisory_lock(7), 1 / (:id % 2) AS v'\n{id}"
            ),
        ),
        tool(
            "wipe",
            "discards",
            "max_rows_changed = 5\nsql = 'DELETE FROM t'",
        ),
    ];
    let project = Project::new().with("DATABASE_URL", &format!("{url}?schema=app"));
    let client = project.client(&database.config(&tools.concat()));

    let start = |id| {
        [
            client.start("get", json!({"id": 0})),
            client.start("add", json!({ "id": id })),
            client.start("lock", json!({ "id": id })),
            client.start(
                "run_query",
                json!({"sql": format!(r"SELECT id + {id} AS n, '\' AS slash FROM t WHERE id = 0")}),
            ),
            client.start("run_query", json!({"sql": "SELECT missing FROM t"})),
        ]
    };
    let pending: Vec<_> = (1..=40).map(|id| (id, start(id))).collect();
    for (id, [get, add, lock, query, mistake]) in pending {
        assert_eq!(
            get.wait().unwrap()["item"],
            json!({"day": "2024-03-05", "tags": ["a"], "slash": "\\"})
        );
        assert_eq!(add.wait().unwrap()["rows_changed"], 1);
        assert_eq!(lock.wait().is_ok(), id % 2 == 1);
        assert_eq!(
            query.wait().unwrap()["items"],
            json!([{"n": id, "slash": "\\"}])
        );
        fails(mistake.wait(), InvalidInput, "missing");
    }
    fails(client.call("wipe", json!({})), TooLarge, "41 rows");
    for _ in 0..6 {
        assert_eq!(psql(&url, &[SESSION]), untouched);
    }
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn another_programs_lock_stays() {
    let database = database("");
    let url = pooled_url(&database);
    psql(&url, &["SELECT pg_advisory_lock(7)"]);
    let client = Project::new()
        .with("DATABASE_URL", &url)
        .client(&database.config(""));
    for _ in 0..6 {
        client
            .call("run_query", json!({"sql": "SELECT 1"}))
            .unwrap();
    }
    assert_eq!(database.number("SELECT pg_try_advisory_lock(7)::int"), 0);
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn a_wrong_password_is_not_taken_for_an_outage() {
    let database = database("");
    let url = pooled_url(&database).replace("owner-passphrase", "wrong-canary");
    fails(is_encrypted(&url), Unavailable, "refused the login");
}
