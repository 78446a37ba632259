//! What an agent may see of a database.

use plaintool::Caller;
use plaintool::ErrorType::{Forbidden, NotFound};
use plaintool::testing::TestClient;
use plaintool_sources::Mode;
use serde_json::{Value, json};

use super::query;
use crate::support::{Database, Engine, column, fails, pages, tool};

on_both_engines!(
    a_star_leaves_credentials_out_and_says_so,
    naming_a_credential_is_refused,
    a_view_that_depends_on_a_credential_is_hidden,
    ordinary_queries_of_a_table_with_a_credential_work,
    a_name_cannot_pass_for_a_with_query,
    include_and_exclude_hold_for_every_tool,
    a_misspelt_exclusion_is_a_fault,
    show_secrets_opens_all_or_some,
    values_give_a_credential_away_too,
    copies_of_a_credential_are_hidden,
    a_change_to_the_schema_counts_at_once,
    an_index_does_not_tell_the_order_of_a_hidden_column,
    the_schema_is_open_unless_it_has_something_to_hide,
    the_scopes_of_a_source_cover_all_its_tools,
    a_query_past_a_limit_is_refused,
    a_session_id_is_a_credential_unless_it_is_a_number,
);

pub const PEOPLE: &str = "
    CREATE TABLE users (id integer PRIMARY KEY, name text, password_hash text UNIQUE);
    CREATE TABLE api_keys (id integer PRIMARY KEY, key text);
    CREATE TABLE sessions (user_id integer, token text);
    CREATE TABLE orders (id integer PRIMARY KEY, user_id integer REFERENCES users, total integer);
    INSERT INTO users VALUES (1, 'Ada', 'hush-b'), (2, 'Bo', 'hush-a');
    INSERT INTO api_keys VALUES (1, 'hush-key');
    INSERT INTO sessions VALUES (1, 'hush-1'), (1, 'hush-2'), (1, 'hush-3');
    INSERT INTO orders VALUES (1, 1, 5), (2, 1, 7), (3, 2, 1);";

#[track_caller]
pub fn items(client: &TestClient, sql: &str) -> Value {
    query(client, sql).unwrap_or_else(|error| panic!("{sql}: {error}"))["items"].take()
}

#[track_caller]
pub fn withheld(client: &TestClient, sql: &str, words: &str) {
    let reply = query(client, sql);
    assert!(reply.is_err(), "{sql}: {reply:?}");
    assert_eq!(
        fails(reply, Forbidden, words).error_code(),
        "WITHHELD",
        "{sql}"
    );
}

fn listed(client: &TestClient) -> Vec<Value> {
    column(&pages(client, "list_tables", json!({"limit": 2})), "name")
}

fn a_star_leaves_credentials_out_and_says_so(engine: Engine) {
    let database = Database::new(engine, PEOPLE);
    let client = database.client(&tool("own", "reads", "sql = 'SELECT * FROM users'"));
    for sql in [
        "SELECT * FROM users",
        "SELECT u.* FROM users u",
        "TABLE users",
        "SELECT * FROM (SELECT * FROM users) x",
    ] {
        let rows = json!([{"id": 1, "name": "Ada"}, {"id": 2, "name": "Bo"}]);
        assert_eq!(
            query(&client, sql).unwrap(),
            json!({"items": rows, "withheld": ["users.password_hash"]}),
            "{sql}"
        );
    }
    assert_eq!(
        query(
            &client,
            "SELECT count(*) AS n FROM (SELECT DISTINCT * FROM sessions) s"
        )
        .unwrap(),
        json!({"items": [{"n": 1}], "withheld": ["sessions.token"]})
    );
    let joined = "SELECT name FROM users NATURAL JOIN (SELECT 'hush-a' AS password_hash) x";
    let joined = query(&client, joined).unwrap();
    assert_eq!(joined["items"].as_array().unwrap().len(), 2);
    assert_eq!(joined["withheld"], json!(["users.password_hash"]));

    let described = client
        .call("describe_table", json!({"table": "users"}))
        .unwrap();
    assert_eq!(
        column(&[json!({"items": described["columns"]})], "name"),
        ["id", "name"]
    );
    assert_eq!(
        described["note"],
        "Columns that are withheld: password_hash."
    );
    // The owner's own statement gives what it selects.
    assert_eq!(
        client.call("own", json!({})).unwrap()["items"][0]["password_hash"],
        "hush-b"
    );
}

fn naming_a_credential_is_refused(engine: Engine) {
    let database = Database::new(engine, PEOPLE);
    let client = database.client("");
    for sql in [
        "SELECT name FROM users UNION ALL SELECT password_hash FROM users",
        "SELECT upper(Password_Hash) AS shown FROM USERS",
        "SELECT name FROM users u WHERE u.\"password_hash\" LIKE 'h%'",
        "SELECT name FROM users ORDER BY password_hash",
        "SELECT password_hash FROM (SELECT * FROM users) x",
        "WITH x AS (SELECT * FROM users) SELECT x.password_hash FROM x",
        "SELECT name FROM users JOIN (SELECT 'hush-a' AS password_hash) x USING (password_hash)",
        "SELECT (SELECT count(*) FROM users WHERE password_hash = 'a') FROM (SELECT 'a' AS password_hash) x",
        "SELECT password_hash, x.interval FROM (SELECT 1 AS interval) x, users",
        "SELECT password_hash, 1 AS \"from\" FROM/**/orders, (users CROSS JOIN api_keys)",
        "SELECT password_hash \u{feff}FROM orders o JOIN api_keys k ON o.id IS DISTINCT FROM k.id, users",
    ] {
        withheld(&client, sql, "\"password_hash\" of \"users\"");
    }
}

fn a_view_that_depends_on_a_credential_is_hidden(engine: Engine) {
    let views = "
        CREATE VIEW active_keys AS SELECT * FROM api_keys;
        CREATE VIEW renamed AS SELECT id, password_hash AS hash FROM users;
        CREATE VIEW filtered AS SELECT name FROM users u WHERE u.password_hash > 'hush-a';
        CREATE VIEW stacked AS SELECT id FROM renamed;
        CREATE VIEW roster (who, spent) AS
            SELECT u.name, sum(o.total) FROM users u JOIN orders o ON o.user_id = u.id GROUP BY u.name;";
    let database = Database::new(engine, &format!("{PEOPLE} {views}"));
    let client = database.client("");
    for view in ["active_keys", "renamed", "filtered", "stacked"] {
        withheld(&client, &format!("SELECT count(*) FROM {view}"), view);
        fails(
            client.call("describe_table", json!({ "table": view })),
            Forbidden,
            "withheld",
        );
    }
    assert_eq!(
        listed(&client),
        ["api_keys", "orders", "roster", "sessions", "users"]
    );
    let note = client.call("list_tables", json!({})).unwrap()["note"].take();
    assert_eq!(
        note,
        "Tables and views that are withheld, and not listed: 4."
    );
    assert_eq!(
        items(&client, "SELECT * FROM roster ORDER BY who"),
        json!([{"who": "Ada", "spent": 12}, {"who": "Bo", "spent": 1}])
    );

    let opened = database.client("show_secrets = ['filtered']");
    assert_eq!(
        items(&opened, "SELECT * FROM filtered"),
        json!([{"name": "Ada"}])
    );
    withheld(&opened, "SELECT * FROM renamed", "password_hash");
}

fn ordinary_queries_of_a_table_with_a_credential_work(engine: Engine) {
    let database = Database::new(engine, PEOPLE);
    let client = database.client("");
    let schema = if engine == Engine::Sqlite {
        "main"
    } else {
        "public"
    };
    let spent = json!([{"name": "Ada", "n": 12}, {"name": "Bo", "n": 1}]);
    for sql in [
        "SELECT u.name, sum(total) AS n FROM users u JOIN orders o ON o.user_id = u.id GROUP BY u.id ORDER BY 1",
        "SELECT name, (SELECT sum(total) FROM orders WHERE user_id = users.id) AS n FROM users ORDER BY name;",
        "SELECT DISTINCT name, sum(total) OVER (PARTITION BY u.id) AS n FROM users AS u, orders WHERE user_id = u.id ORDER BY n DESC",
        &format!("SELECT {schema}.users.name, sum(total) AS n FROM {schema}.users, orders WHERE user_id = users.id GROUP BY name ORDER BY name"),
        "WITH spent (id, n) AS (SELECT user_id, sum(total) FROM orders GROUP BY 1) SELECT name, n FROM users JOIN spent USING (id)
         WHERE EXISTS (SELECT * FROM sessions) AND 'password_hash' <> name -- password_hash
         ORDER BY name",
    ] {
        assert_eq!(query(&client, sql).unwrap_or_else(|e| panic!("{sql}: {e}")), json!({ "items": spent }), "{sql}");
    }
    assert_eq!(
        items(
            &client,
            "SELECT count(*) AS token FROM sessions ORDER BY token"
        ),
        json!([{"token": 3}])
    );
    assert_eq!(
        items(&client, r"SELECT - -1 AS a, '''''' AS b, 'c\''' AS c"),
        json!([{"a": 1, "b": "''", "c": r"c\'"}])
    );
}

fn a_name_cannot_pass_for_a_with_query(engine: Engine) {
    let database = Database::new(engine, PEOPLE);
    let client = database.client("");
    for sql in [
        "WITH users AS (SELECT * FROM users) SELECT * FROM users",
        "WITH a AS (SELECT * FROM users), users AS (SELECT 1) SELECT * FROM a",
        "SELECT * FROM (WITH users AS (SELECT 1) SELECT 2) a, users",
        "WITH \"USERS\" AS (SELECT 1) SELECT * FROM users",
        "WITH \"only\" AS (SELECT 1) SELECT * FROM only (users)",
        "WITH t (a, b, c) AS (SELECT * FROM users) SELECT c FROM t",
        "SELECT 1, 2, 3 UNION SELECT * FROM users",
    ] {
        let reply = format!("{:?}", query(&client, sql));
        assert!(!reply.contains("hush"), "{sql}: {reply}");
    }
    assert_eq!(
        items(
            &client,
            "WITH users AS (SELECT 7 AS password_hash) SELECT password_hash FROM users"
        ),
        json!([{"password_hash": 7}])
    );
}

fn include_and_exclude_hold_for_every_tool(engine: Engine) {
    let views = "CREATE VIEW sums AS SELECT sum(total) AS n FROM orders; CREATE VIEW names AS SELECT name FROM users;";
    let database = Database::new(engine, &format!("{PEOPLE} {views}"));
    let client = database.client("exclude = ['API_*', 'users', '*.total']");
    assert_eq!(listed(&client), ["orders", "sessions"]);
    withheld(&client, "SELECT count(*) FROM api_keys", "`exclude`");
    withheld(&client, "SELECT max(total) FROM orders", "`exclude`");
    withheld(&client, "SELECT * FROM sums", "\"total\" of \"orders\"");
    withheld(&client, "SELECT * FROM names", "\"users\"");
    assert_eq!(
        items(&client, "SELECT * FROM orders WHERE id = 3"),
        json!([{"id": 3, "user_id": 2}])
    );
    let described = client
        .call("describe_table", json!({"table": "orders"}))
        .unwrap()
        .to_string();
    assert!(
        !described.contains("total") && !described.contains("users"),
        "{described}"
    );
    let error = fails(
        client.call("describe_table", json!({"table": "usres"})),
        NotFound,
        "list_tables",
    );
    assert!(!error.message().contains("\"users\""));

    let client = database.client("include = ['users.id', 'users.password_hash', 'sums']");
    assert_eq!(listed(&client), ["sums", "users"]);
    assert_eq!(
        items(&client, "SELECT * FROM users"),
        json!([{"id": 1}, {"id": 2}])
    );
    assert_eq!(items(&client, "SELECT n FROM sums"), json!([{"n": 13}]));
    withheld(&client, "SELECT 1 FROM orders", "`include`");
    withheld(&client, "SELECT name FROM users", "`include`");
}

fn a_misspelt_exclusion_is_a_fault(engine: Engine) {
    let database = Database::new(engine, PEOPLE);
    for (pattern, meant) in [
        ("orders.totl", "orders.total"),
        ("order.total", "orders.total"),
        ("total", "orders.total"),
        ("sesions", "sessions"),
    ] {
        let found = database
            .project
            .faults(&database.config(&format!("exclude = ['{pattern}']")));
        assert_eq!(&found.text[found.faults[0].span.clone()], pattern);
        assert!(
            format!("{:?}", found.faults[0]).contains(meant),
            "{:?}",
            found.faults[0]
        );
    }
    let loaded = database.project.load(
        &database.config("exclude = ['payroll', 'tmp_*']"),
        Mode::Serve,
    );
    assert_eq!(
        loaded.unwrap().warnings,
        ["\"payroll\" in `exclude` matches no table or column"]
    );
}

fn show_secrets_opens_all_or_some(engine: Engine) {
    let database = Database::new(engine, PEOPLE);
    let key = json!([{"key": "hush-key"}]);
    let all = database.client("show_secrets = true\nexclude = 'sessions.token'");
    assert_eq!(items(&all, "SELECT key FROM api_keys"), key);
    withheld(&all, "SELECT token FROM sessions", "`exclude`");
    for pattern in ["api_keys.key", "key", "api_keys"] {
        let some = database.client(&format!("show_secrets = ['{pattern}']"));
        assert_eq!(items(&some, "SELECT key FROM api_keys"), key);
        withheld(&some, "SELECT password_hash FROM users", "credential");
    }
}

fn values_give_a_credential_away_too(engine: Engine) {
    let database = Database::new(
        engine,
        r#"CREATE TABLE logins (id integer, proof text, about text, config json);
           CREATE TABLE settings (name text, value text);
           CREATE TABLE colours (name text, value text);
           CREATE VIEW proofs AS SELECT proof FROM logins;
           INSERT INTO settings VALUES ('site_title', 'Shop'), ('smtp_password', 'hush');
           INSERT INTO colours VALUES ('red', '#f00');"#,
    );
    let client = database.client("");
    assert_eq!(items(&client, "SELECT proof FROM logins"), json!([]));
    database.execute(
        r#"INSERT INTO logins VALUES (1, '$2b$12$R9h/cIPz0gi.URNNX3kh2OPST9/PgBkqquzi.Ss7KIUgO2t0jWMUW', 'Likes tea',
                                      '{"ClientId": "shop", "ClientSecret": "Zq81vKd02LmXp4Rt"}')"#,
    );
    assert_eq!(
        items(&client, "SELECT * FROM logins"),
        json!([{"id": 1, "about": "Likes tea"}])
    );
    withheld(&client, "SELECT * FROM proofs", "\"proof\"");
    withheld(&client, "SELECT value FROM settings", "credential");
    assert_eq!(
        items(&client, "SELECT value FROM colours"),
        json!([{"value": "#f00"}])
    );
}

fn copies_of_a_credential_are_hidden(engine: Engine) {
    let database = Database::new(
        engine,
        "CREATE TABLE logins (token text PRIMARY KEY, name text,
             start text GENERATED ALWAYS AS (substr(token, 1, 4)) STORED,
             shout text GENERATED ALWAYS AS (upper(name)) STORED);
         CREATE TABLE visits (login text REFERENCES logins, page text);
         INSERT INTO logins (token, name) VALUES ('hush', 'Ada'); INSERT INTO visits VALUES ('hush', '/')",
    );
    let found = items(&database.client(""), "SELECT * FROM logins, visits");
    assert_eq!(found, json!([{"name": "Ada", "shout": "ADA", "page": "/"}]));

    let database = Database::new(engine, PEOPLE);
    let client = database.client("exclude = 'users.id'");
    withheld(&client, "SELECT user_id FROM orders", "`exclude`");
}

fn a_change_to_the_schema_counts_at_once(engine: Engine) {
    let database = Database::new(
        engine,
        &format!("{PEOPLE} CREATE VIEW v AS SELECT name FROM users"),
    );
    let client = database.client("");
    assert_eq!(
        items(
            &client,
            "SELECT * FROM v, orders WHERE total = 1 AND name = 'Bo'"
        )[0]["total"],
        1
    );
    database.execute(
        "ALTER TABLE orders ADD COLUMN card_number text; ALTER TABLE orders ADD COLUMN gift integer;
         UPDATE orders SET card_number = 'hush';
         DROP VIEW v; CREATE VIEW v AS SELECT password_hash AS name FROM users",
    );
    assert_eq!(
        items(&client, "SELECT * FROM orders WHERE total = 1"),
        json!([{"id": 3, "user_id": 2, "total": 1, "gift": null}])
    );
    withheld(&client, "SELECT * FROM v", "password_hash");

    assert_eq!(listed(&client), ["api_keys", "orders", "sessions", "users"]);
    database.execute("DROP TABLE sessions");
    assert_eq!(listed(&client), ["api_keys", "orders", "users"]);
}

fn an_index_does_not_tell_the_order_of_a_hidden_column(engine: Engine) {
    let list = if engine == Engine::Sqlite {
        "group_concat(id)"
    } else {
        "string_agg(id::text, ',')"
    };
    for index in ["salary", "team, salary", "salary, id", "team, salary, id"] {
        let database = Database::new(
            engine,
            &format!(
                "CREATE TABLE staff (id integer PRIMARY KEY, team integer, about text, salary integer);
                 CREATE VIEW teams AS SELECT id, team FROM staff;
                 CREATE INDEX by_pay ON staff ({index});
                 INSERT INTO staff VALUES (1, 1, '', 30), (2, 1, '', 10), (3, 1, '', 20)"
            ),
        );
        if engine == Engine::Postgres {
            database.execute("ALTER ROLE CURRENT_USER SET enable_seqscan = off; ALTER ROLE CURRENT_USER SET enable_bitmapscan = off");
        }
        let client = database.client("exclude = 'staff.salary'");
        for filter in ["", "WHERE team = 1"] {
            let found = items(
                &client,
                &format!("SELECT {list} AS ids FROM staff {filter}"),
            );
            assert_eq!(found[0]["ids"], "1,2,3", "{index} {filter}");
            let found = items(
                &client,
                &format!("SELECT {list} AS ids FROM teams {filter}"),
            );
            assert_eq!(found[0]["ids"], "1,2,3", "a view, {index} {filter}");
        }
    }
}

fn the_schema_is_open_unless_it_has_something_to_hide(engine: Engine) {
    let database = Database::new(engine, PEOPLE);
    let sql = match engine {
        Engine::Sqlite => "SELECT * FROM sqlite_master WHERE name = 'orders'",
        Engine::Postgres => "SELECT * FROM information_schema.columns WHERE column_name = 'total'",
    };
    let client = database.client("");
    assert!(items(&client, sql).to_string().contains("total"));
    withheld(&database.client("exclude = 'orders'"), sql, "hidden tables");
    database.execute("ALTER TABLE orders ADD COLUMN api_key text DEFAULT 'hush-default'");
    withheld(&client, sql, "hidden tables");
}

fn the_scopes_of_a_source_cover_all_its_tools(engine: Engine) {
    let database = Database::new(engine, PEOPLE);
    let keys =
        "scopes = 'db'\n".to_owned() + &tool("own", "reads", "scopes = 'own'\nsql = 'SELECT 1'");
    let holding = |scopes: &[&str]| {
        database
            .client(&keys)
            .as_caller(Caller::new("ada", scopes.iter().copied()))
    };
    let calls = [
        ("own", json!({})),
        ("list_tables", json!({})),
        ("describe_table", json!({"table": "orders"})),
        ("run_query", json!({"sql": "SELECT 1"})),
    ];
    let without = holding(&["own"]);
    let with = holding(&["own", "db"]);
    for (tool, arguments) in calls {
        fails(without.call(tool, arguments.clone()), Forbidden, "`db`");
        with.call(tool, arguments).unwrap();
    }
    fails(holding(&["db"]).call("own", json!({})), Forbidden, "`own`");
}

fn a_query_past_a_limit_is_refused(engine: Engine) {
    let client = &Database::new(engine, PEOPLE);
    let client = client.client("");
    let deep = format!("SELECT {}1{}", "(".repeat(40_000), ")".repeat(40_000));
    let wide = format!("SELECT 1 FROM users{}", ",users".repeat(10_000));
    for (sql, words) in [
        (deep, "nest over 200"),
        (wide, "more than 2000"),
        ("SELECT (1".into(), "pair up"),
    ] {
        assert!(query(&client, &sql).unwrap_err().message().contains(words));
    }
}

fn a_session_id_is_a_credential_unless_it_is_a_number(engine: Engine) {
    let database = Database::new(
        engine,
        "CREATE TABLE sessions (session_id integer PRIMARY KEY);
         CREATE TABLE user_sessions (sessionid text);
         INSERT INTO sessions VALUES (7);",
    );
    let client = database.client("");
    assert_eq!(
        items(&client, "SELECT session_id FROM sessions"),
        json!([{"session_id": 7}])
    );
    withheld(&client, "SELECT sessionid FROM user_sessions", "sessionid");
}
