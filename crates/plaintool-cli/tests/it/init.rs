//! `plaintool init`.

use crate::serve::folder_with_shop;
use crate::support::Folder;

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
