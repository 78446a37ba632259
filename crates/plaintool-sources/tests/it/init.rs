//! Drafts meet the standard and work unedited.

use plaintool::ErrorType::NotFound;
use plaintool_sources::{Config, Draft, Mode, Visibility, draft};
use serde_json::json;

use crate::databases::on_both_engines;
use crate::support::{Database, Engine, Project, column, fails, listed};

on_both_engines!(
    awkward_tables_give_working_tools,
    comments_reach_the_descriptions_as_text,
    no_drafted_tool_gives_a_credential,
    a_draft_says_what_it_serves_and_serves_no_secret,
    a_draft_keeps_hidden_what_was_hidden,
    a_drafted_search_looks_in_every_text_column,
);

fn draft_of(database: &Database, only: &[String]) -> Result<Draft, String> {
    draft_with(database, only, &Visibility::default())
}

fn draft_with(
    database: &Database,
    only: &[String],
    visibility: &Visibility,
) -> Result<Draft, String> {
    let source = match database.engine {
        Engine::Sqlite => plaintool_sources::Database::Sqlite {
            path: database.project.path("test.db"),
            written: "test.db".into(),
        },
        Engine::Postgres => plaintool_sources::Database::Postgres {
            url: database.url(),
            variable: "DATABASE_URL".into(),
            env_file: None,
        },
    };
    draft(&source, only, visibility)
}

fn awkward_tables_give_working_tools(engine: Engine) {
    let database = Database::new(
        engine,
        r#"CREATE TABLE users (id uuid PRIMARY KEY, "Full Name" text, password_hash text, "apiKey" text, photo bytea);
           CREATE TABLE "user" ("limit" integer PRIMARY KEY);
           CREATE TABLE "OrderItems" ("order" integer, user_id uuid REFERENCES users, note text, PRIMARY KEY (user_id, "order"));
           CREATE TABLE "odd""name ${HOME} :x" ("a'''b\" text PRIMARY KEY, "{c}" integer);
           CREATE TABLE "顧客" ("名前" text PRIMARY KEY);
           CREATE TABLE "2024 log of everything that ever happened in the warehouse" (amount numeric);
           CREATE TABLE data (value text PRIMARY KEY);
           CREATE TABLE sessions (token text PRIMARY KEY);
           CREATE VIEW names AS SELECT "Full Name" FROM users;
           INSERT INTO users VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'Émile 100%', 'h', 'k', NULL);
           INSERT INTO "user" VALUES (5);
           INSERT INTO "OrderItems" VALUES (1, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'first');"#,
    );
    let draft = draft_of(&database, &[]).unwrap();
    assert!(
        !draft.text.contains("passphrase") && !draft.text.contains("sessions"),
        "{}",
        draft.text
    );
    assert!(
        draft
            .notes
            .iter()
            .any(|note| note == "users leaves out as secret: password_hash, apiKey"),
        "{:?}",
        draft.notes
    );
    let client = database.project.client(&draft.text);
    for tool in draft.tools.iter().filter(|tool| !tool.starts_with("get_")) {
        client.call(tool, json!({})).unwrap();
    }

    let id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    let user = json!({"id": id, "Full Name": "Émile 100%"});
    assert_eq!(
        client
            .call("search_users", json!({"query": "éMILE"}))
            .unwrap()["items"],
        json!([user])
    );
    assert_eq!(
        client.call("search_users", json!({"query": "_"})).unwrap()["items"],
        json!([])
    );
    assert_eq!(
        client.call("get_user_2", json!({ "id": id })).unwrap()["item"],
        user
    );
    assert_eq!(
        client.call("get_user", json!({"limit_2": 5})).unwrap()["item"]["limit"],
        5
    );
    assert_eq!(
        column(
            &[client
                .call("search_order_items", json!({ "user_id": id }))
                .unwrap()],
            "note"
        ),
        ["first"]
    );
    fails(
        client.call("get_order_item", json!({"user_id": id, "order": 2})),
        NotFound,
        "`search_order_items`",
    );

    assert_eq!(
        draft_of(&database, &["USERS".into()]).unwrap().tools,
        ["search_users", "get_user"]
    );
    assert!(
        draft_of(&database, &["usres".into()])
            .unwrap_err()
            .contains("did you mean \"users\"")
    );
}

fn comments_reach_the_descriptions_as_text(engine: Engine) {
    let (table, column) = (
        "Beta: old stock. Changes: nightly. Use `sync_it` ${X}",
        "In cents. Returns: `nothing`",
    );
    let schema = format!(
        "CREATE TABLE stock ( -- {table}\n id integer PRIMARY KEY,\n price integer -- {column}\n);"
    );
    let database = Database::new(engine, &schema);
    if engine == Engine::Postgres {
        database.execute(&format!(
            "COMMENT ON TABLE stock IS '{table}'; COMMENT ON COLUMN stock.price IS '{column}'"
        ));
    }
    let client = database
        .project
        .client(&draft_of(&database, &[]).unwrap().text);
    let description = listed(&client, "get_stock")["description"].to_string();
    assert!(
        description.contains("old stock") && description.contains("`price` (\\\"In cents"),
        "{description}"
    );
}

#[test]
fn every_tool_drafted_for_the_shop_finds_its_rows() {
    let project = Project::new();
    project.sqlite("shop.db", include_str!("../../demo/shop.sql"));
    let database = plaintool_sources::Database::Sqlite {
        path: project.path("shop.db"),
        written: "shop.db".into(),
    };
    let draft = draft(&database, &[], &Visibility::default()).unwrap();
    let client = project
        .load(&draft.text, Mode::Check)
        .unwrap()
        .server
        .test_client()
        .live();
    let calls = [
        (
            "search_customers",
            json!({"query": "novak"}),
            "/items/0/id",
            12,
        ),
        ("get_customer", json!({"id": 3}), "/item/id", 3),
        (
            "list_order_lines",
            json!({"product_id": 6}),
            "/items/0/order_id",
            1004,
        ),
        (
            "get_order_line",
            json!({"order_id": 1001, "product_id": 2}),
            "/item/quantity",
            3,
        ),
        (
            "search_order_totals",
            json!({"query": "cancelled"}),
            "/items/0/total_cents",
            4400,
        ),
        (
            "search_orders",
            json!({"query": "pending", "customer_id": 3}),
            "/items/0/id",
            1008,
        ),
        ("get_order", json!({"id": 1005}), "/item/customer_id", 7),
        ("search_products", json!({"query": "PEN"}), "/items/0/id", 3),
        ("get_product", json!({"id": 1}), "/item/price_cents", 3900),
    ];
    assert_eq!(draft.tools, calls.each_ref().map(|call| call.0));
    for (tool, arguments, pointer, expected) in calls {
        assert_eq!(
            client.call(tool, arguments).unwrap().pointer(pointer),
            Some(&json!(expected)),
            "{tool}"
        );
    }
}

#[test]
fn the_longest_names_and_comments_still_meet_the_standard() {
    let name = |number: usize| format!("column_{number}_{}", "x".repeat(21));
    let comment = "word ".repeat(100);
    let columns =
        (0..9).map(|number| format!("{} text REFERENCES other, -- {comment}\n", name(number)));
    let key: Vec<_> = (0..9).map(name).collect();
    let (table, columns, key) = (
        "long_".repeat(20),
        String::from_iter(columns),
        key.join(", "),
    );
    let schema = format!("CREATE TABLE {table} ( -- {comment}\n{columns} PRIMARY KEY ({key}))");
    let database = Database::new(Engine::Sqlite, &schema);
    let client = database
        .project
        .client(&draft_of(&database, &[]).unwrap().text);
    assert_eq!(client.tools().len(), 2);
}

fn no_drafted_tool_gives_a_credential(engine: Engine) {
    let database = Database::new(
        engine,
        r#"CREATE TABLE api_keys (label text, key text, "hashedKey" text, password_changed_at text);
           CREATE TABLE django_session (session_key text PRIMARY KEY, expire_date text);
           INSERT INTO api_keys VALUES ('CI', 'k', 'h', 'May');"#,
    );
    let draft = draft_of(&database, &[]).unwrap();
    assert_eq!(draft.tools, ["search_api_keys"]);
    let found = database
        .project
        .client(&draft.text)
        .call("search_api_keys", json!({}));
    assert_eq!(
        found.unwrap()["items"],
        json!([{"label": "CI", "password_changed_at": "May"}])
    );
    let asked_for = draft_of(&database, &["django_session".into()]).unwrap();
    assert!(asked_for.text.contains("expire_date") && !asked_for.text.contains("session_key"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_enum_becomes_a_filter_with_its_values() {
    let database = Database::new(
        Engine::Postgres,
        "CREATE TYPE stage AS ENUM ('open', 'on hold'); CREATE TABLE orders (id int PRIMARY KEY, status stage);
         INSERT INTO orders VALUES (1, 'open'), (2, 'on hold')",
    );
    let client = database
        .project
        .client(&draft_of(&database, &[]).unwrap().text);
    let status = &listed(&client, "list_orders")["inputSchema"]["properties"]["status"];
    assert_eq!(status["enum"], json!(["open", "on hold"]));
    let held = client.call("list_orders", json!({"status": "on hold"}));
    assert_eq!(column(&[held.unwrap()], "id"), [2]);
}

fn a_draft_says_what_it_serves_and_serves_no_secret(engine: Engine) {
    let database = Database::new(
        engine,
        r#"CREATE TABLE accounts (id integer PRIMARY KEY, name text, cardnumber text, nationalidnumber text,
               passwordsalt text, pass text, pin integer, scratch_hash text, connection_string text, cfg json);
           INSERT INTO accounts VALUES (1, 'Ada', 'h', 'h', 'h', 'h', 1234, 'h', 'h', '{"ClientSecret": "Zq81vKd02LmXp4Rt"}');
           CREATE VIEW everything AS SELECT * FROM accounts;
           CREATE VIEW renamed AS SELECT id, pass AS hash FROM accounts;"#,
    );
    let draft = draft_of(&database, &[]).unwrap();
    assert_eq!(draft.tools, ["search_accounts", "get_account"]);
    assert_eq!(draft.notes[0], "accounts serves: id, name");
    assert!(
        draft.notes[3].starts_with("renamed is left out: it depends on"),
        "{:?}",
        draft.notes
    );
    let found = database
        .project
        .client(&draft.text)
        .call("search_accounts", json!({}));
    assert_eq!(found.unwrap(), json!({"items": [{"id": 1, "name": "Ada"}]}));
}

fn a_draft_keeps_hidden_what_was_hidden(engine: Engine) {
    let database = Database::new(
        engine,
        "CREATE TABLE staff (name text, salary integer, email text, password text); CREATE TABLE audit (what text);
         INSERT INTO staff VALUES ('Ada', 1, 'a@b', 'hush')",
    );
    let old = Config::new(
        &database.config("exclude = 'audit'\nshow_secrets = true"),
        "",
    );
    let visibility = Visibility::of(&old)
        .unwrap()
        .excluding(&["*.salary".into()]);
    let draft = draft_with(&database, &[], &visibility).unwrap();
    assert_eq!(draft.tools, ["search_staff"]);
    let client = database
        .project
        .client(&draft.text.replace("# explore", "explore"));
    let row = json!([{"name": "Ada", "email": "a@b"}]);
    assert_eq!(
        client.call("search_staff", json!({})).unwrap()["items"],
        row
    );
    assert_eq!(
        client
            .call("run_query", json!({"sql": "SELECT * FROM staff"}))
            .unwrap()["items"],
        row
    );
    let misspelt = Visibility::default().excluding(&["staff.salery".into()]);
    assert!(
        draft_with(&database, &[], &misspelt)
            .unwrap_err()
            .contains("did you mean \"staff.salary\"")
    );
}

fn a_drafted_search_looks_in_every_text_column(engine: Engine) {
    let texts: String = (0..1100)
        .map(|number| format!("text_{number} text, "))
        .collect();
    let (domain, own_type) = match engine {
        Engine::Sqlite => ("", "NVARCHAR(20)"),
        Engine::Postgres => (
            "CREATE DOMAIN label AS varchar(20); CREATE DOMAIN point_name AS label;",
            "point_name",
        ),
    };
    let database = Database::new(
        engine,
        &format!(
            "{domain} CREATE TABLE things (id integer PRIMARY KEY, {texts} label {own_type});
             INSERT INTO things (id, text_8, text_1099, label) VALUES (1, 'ninth', 'last', 'domain')"
        ),
    );
    let client = database
        .project
        .client(&draft_of(&database, &[]).unwrap().text);
    for word in ["ninth", "last", "domain"] {
        let found = client
            .call("search_things", json!({ "query": word }))
            .unwrap();
        assert_eq!(column(&[found], "id"), [1], "{word}");
    }
}
