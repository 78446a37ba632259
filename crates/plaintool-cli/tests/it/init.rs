//! `plaintool init`.

use crate::serve::folder_with_shop;
use crate::support::{Folder, Run};

#[test]
fn a_draft_works_unedited_from_any_folder() {
    let folder = folder_with_shop();
    folder
        .run(["init", "shop.db"])
        .exits(0)
        .says("Wrote 9 read-only tools to plaintool.toml");
    assert!(folder.read("plaintool.toml").contains("path = \"shop.db\""));
    folder
        .run([
            "init",
            "shop.db",
            "--out",
            "deep/er.toml",
            "--tables",
            "customers",
        ])
        .exits(0)
        .says("Wrote 2");
    for config in ["plaintool.toml", "deep/er.toml"] {
        folder
            .run(["call", config, "get_customer", "id=3"])
            .exits(0)
            .prints("Chen Wei");
    }
}

#[test]
fn an_existing_file_is_replaced_only_on_request() {
    let folder = folder_with_shop();
    folder.write("plaintool.toml", "# mine");
    folder
        .run(["init", "shop.db"])
        .exits(2)
        .says("already exists");
    folder
        .run(["init", "shop.db", "--out", "-"])
        .exits(0)
        .prints("[tools.get_customer]");
    folder
        .run(["init", "shop.db", "--out", "shop.db", "--force"])
        .exits(2)
        .says(".toml");
    assert_eq!(folder.read("plaintool.toml"), "# mine");
    folder.run(["init", "shop.db", "--force"]).exits(0);
    assert!(folder.read("plaintool.toml").starts_with("name = \"shop\""));
}

#[test]
fn a_bad_source_writes_nothing_and_leaks_nothing() {
    let folder = Folder::new();
    folder
        .run(["init", "shop.db"])
        .exits(2)
        .says("cannot open shop.db");
    let run = folder
        .run(["init", "ann:canary@localhost/shop"])
        .exits(2)
        .says("postgres://");
    assert!(!run.stderr.contains("canary"));
    assert!(!folder.path("shop.db").exists() && !folder.path("plaintool.toml").exists());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_drafted_server_starts_from_a_client_that_passes_no_variables() {
    let server = std::env::var("PLAINTOOL_TEST_POSTGRES").unwrap();
    let name = format!("init_{}", std::process::id());
    let url = format!("{server}/{name}");
    let psql = |url: &str, sql: &str| {
        Run::of(std::process::Command::new("psql").args([url, "-c", sql])).exits(0)
    };
    psql(&server, &format!("CREATE DATABASE {name}"));
    psql(&url, "CREATE TABLE notes AS SELECT 'Hello' AS body");

    for init in [&["init", &url][..], &["init"]] {
        let folder = Folder::new();
        let client = Folder::new();
        if init.len() == 1 {
            folder.write(".env", format!("DATABASE_URL=\"{url}\"\n"));
        }
        let run =
            |folder: &Folder, args: &[&str]| Run::of(folder.command(args).env_clear()).exits(0);
        run(&folder, init);
        run(&folder, &["init", "--force"]);
        run(&folder, &["init", "--grants", "agent"])
            .prints(r#"GRANT SELECT ("body") ON "public"."notes" TO "agent";"#);
        assert!(!folder.read("plaintool.toml").contains("://"));
        let file = client.path("mcp.json");
        let file = file.to_str().unwrap();
        run(
            &folder,
            &[
                "install",
                "--client",
                "claude-code",
                "--name",
                "db",
                "--file",
                file,
            ],
        );
        assert!(!client.read("mcp.json").contains("URL"));
        run(&client, &["call", file, "--server", "db", "search_notes"]).prints("Hello");
        if init.len() == 2 {
            assert_eq!(folder.read(".plaintool/.gitignore"), "*\n");
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                let saved = folder.path(".plaintool/plaintool.env").metadata();
                assert_eq!(saved.unwrap().mode() & 0o777, 0o600);
            }
        }
    }
    psql(&server, &format!("DROP DATABASE {name} WITH (FORCE)"));
}
