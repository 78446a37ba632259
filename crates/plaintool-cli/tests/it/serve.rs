//! `plaintool serve`, and the targets that other commands reach through it.

use serde_json::json;

use crate::support::{Folder, Run, workspace};

pub fn folder_with_shop() -> Folder {
    let folder = Folder::new();
    let shop = std::fs::read_to_string(workspace("crates/plaintool-sources/demo/shop.sql"));
    rusqlite::Connection::open(folder.path("shop.db"))
        .unwrap()
        .execute_batch(&shop.unwrap())
        .unwrap();
    folder
}

#[test]
fn the_demo_answers_a_call() {
    let run = Folder::new()
        .run(["call", "demo", "search_customers", "query=okafor"])
        .exits(0);
    assert_eq!(run.json()["items"][0]["name"], "Ada Okafor");
}

#[test]
fn a_database_and_a_folder_need_no_config() {
    let folder = folder_with_shop();
    folder.write("my notes/a.md", "Take tram 28.");
    let counted = folder
        .run([
            "call",
            "shop.db",
            "run_query",
            "sql=SELECT count(*) AS n FROM orders",
        ])
        .exits(0);
    assert_eq!(counted.json(), json!({"items": [{"n": 10}]}));
    folder
        .run(["call", "my notes", "read_file", "path=a.md"])
        .exits(0)
        .prints("Take tram 28.");
}

#[test]
fn a_missing_or_foreign_file_is_an_error_and_is_left_as_it_was() {
    let folder = Folder::new();
    folder
        .run(["serve", "shop.db"])
        .exits(2)
        .says("there is no file or folder `shop.db`");
    assert!(!folder.path("shop.db").exists());
    folder.write(
        "notes.txt",
        "These are notes, and they are long enough to have a header.",
    );
    folder
        .run(["serve", "notes.txt"])
        .exits(2)
        .says("not a database");
}

#[test]
fn faults_are_shown_at_their_lines_without_credentials() {
    let folder = Folder::new();
    let config = "name = \"x\"\n[sources.a]\nkind = \"sqlit\"\n[sources.b]\nkind = \"postgres\"\nurl = \"ann:canary@db/shop\"\n";
    folder.write("plaintool.toml", config);
    let run = folder
        .run(["serve"])
        .exits(2)
        .says("--> plaintool.toml:3:8")
        .says("did you mean `sqlite`?");
    let run = run
        .says("6 | url = \"ann:******@db/shop\"")
        .says("plaintool.toml has 2 faults");
    assert!(run.stdout.is_empty() && !run.stderr.contains("canary"));
}

#[test]
fn a_variable_is_needed_to_serve_but_not_to_list() {
    let folder = folder_with_shop();
    folder.write(
        "a.toml",
        "name = 'x'\n[sources.db]\nkind = 'sqlite'\npath = '${SHOP_FILE}'\nexplore = true\n",
    );
    folder
        .run(["serve", "a.toml"])
        .exits(2)
        .says("the variable SHOP_FILE is unset");
    let listed = folder.run(["list", "a.toml", "--format", "json"]).exits(0);
    assert!(
        !listed
            .says("`db` was not reached")
            .stdout
            .contains("warnings")
    );

    let with_variable =
        |args: &[&str]| Run::of(folder.command(args).env("SHOP_FILE", "shop.db")).exits(0);
    with_variable(&["serve", "--check", "a.toml"]).prints("a.toml: 3 tools, no faults");
    let published = json!([{
        "name": "db",
        "kind": "sqlite",
        "connection": "${SHOP_FILE}",
        "variables": [{"name": "SHOP_FILE", "required": true}],
    }]);
    let listed = with_variable(&["list", "a.toml", "--format", "json"]).json();
    assert_eq!(listed["_meta"]["plaintool/sources"], published);
}

#[test]
fn a_database_url_is_refused_without_being_quoted() {
    for command in ["serve", "list"] {
        let run = Folder::new().run([command, "postgres://ann:canary@localhost/shop"]);
        assert!(
            !run.exits(2)
                .says("plaintool init")
                .stderr
                .contains("canary")
        );
    }
}

#[test]
fn a_file_that_powershell_redirected_is_a_target() {
    let folder = folder_with_shop();
    let save = |name, args: &[&str]| {
        let text = format!(
            "\u{feff}{}",
            folder.run(args).exits(0).stdout.replace('\n', "\r\n")
        );
        folder.write(
            name,
            Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
        );
    };
    save("plaintool.toml", &["init", "shop.db", "--out", "-"]);
    save("mes outils é.json", &["list", "--format", "json"]);
    folder
        .run(["list", "mes outils é.json"])
        .exits(0)
        .prints("get_customer");
    folder.write("empty.json", "\n");
    folder
        .run(["list", "empty.json"])
        .exits(2)
        .says("it is empty");
}
