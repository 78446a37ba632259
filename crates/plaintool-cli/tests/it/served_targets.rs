//! The targets that plaintool serves itself: the demo, a config file and a folder.

use serde_json::{Value, json};

use crate::support::{Folder, Run};

const CONFIG: &str = r#"
name = "orders"

[sources.api]
kind = "http"
base_url = "http://127.0.0.1:${ORDERS_PORT:-9}"
headers = { Authorization = "Bearer ${ORDERS_TOKEN}" }

[tools.get_order]
source = "api"
effect = "reads"
level = "stable"
method = "GET"
path = "/orders/{id}"
description = """
Fetch one order from the shop by its number. Use it when the user asks what an order holds or where it is.
Read-only. Returns: the order as the shop stores it."""
params.id = { type = "integer", description = "Number printed on the receipt, such as 1004." }
"#;

const CREATE: [&str; 5] = [
    "call",
    "demo",
    "create_customer",
    "name=Ann Lee",
    "email=ann@shop.example",
];

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("plaintool.toml", CONFIG);
    folder
}

#[test]
fn a_write_to_the_demo_needs_a_yes_in_both_eras() {
    let folder = Folder::new();
    for era in ["legacy", "modern"] {
        let call = |flags: &[&str]| folder.run([&CREATE[..], &["--protocol", era], flags].concat());
        assert_eq!(
            call(&[]).exits(1).says("Ann Lee").json()["error_type"],
            "not_confirmed"
        );
        assert!(call(&["--yes"]).exits(0).json()["error"].is_null());
    }
}

#[test]
fn our_own_server_names_a_misspelt_argument() {
    let run = Folder::new()
        .run(["call", "demo", "get_order", "orderid=1"])
        .exits(1);
    assert_eq!(
        run.prints("`order_id`").json()["error_type"],
        "invalid_input"
    );
}

#[test]
fn a_folder_is_a_target() {
    let folder = Folder::new();
    folder.write("notes/007", "Shaken.");
    assert_eq!(
        folder
            .run(["call", "notes", "read_file", "path=007"])
            .exits(0)
            .json()["text"],
        "Shaken."
    );
}

#[test]
fn every_fault_of_a_config_file_reaches_the_user() {
    let folder = Folder::new();
    let sources = (0..30).map(|number| format!("[sources.s{number}]\nkind = \"wrong{number}\"\n"));
    folder.write("plaintool.toml", sources.collect::<String>());
    folder
        .run(["list", "plaintool.toml"])
        .exits(2)
        .says("\"wrong0\"")
        .says("\"wrong29\"");
}

#[test]
fn docs_name_the_variables_and_need_none_of_them() {
    let folder = project();
    let docs = ["docs", "plaintool.toml", "--out", "docs"];
    Run::of(
        folder
            .command(docs)
            .env("ORDERS_TOKEN", "s3cret-value")
            .env("ORDERS_PORT", "7"),
    )
    .exits(0);
    let spec = folder.read("docs/spec.md");
    for part in [
        "`ORDERS_PORT` (optional)",
        r#""ORDERS_TOKEN": "${ORDERS_TOKEN}""#,
        r#"["serve", "plaintool.toml"]"#,
    ] {
        assert!(spec.contains(part), "no {part} in:\n{spec}");
    }
    assert!(!spec.contains("s3cret"));
    Run::of(
        folder
            .command(docs)
            .arg("--check")
            .env_remove("ORDERS_TOKEN"),
    )
    .exits(0);
}

#[test]
fn an_installed_config_file_starts_from_any_folder_with_its_variables() {
    let folder = project();
    let elsewhere = Folder::new();
    let mut install = folder.command([
        "install",
        "plaintool.toml",
        "--client",
        "claude-code",
        "--file",
    ]);
    Run::of(
        install
            .arg(elsewhere.path(".mcp.json"))
            .env_remove("ORDERS_TOKEN"),
    )
    .exits(0)
    .says("Set ORDERS_TOKEN");
    let written: Value = serde_json::from_str(&elsewhere.read(".mcp.json")).unwrap();
    assert_eq!(
        written["mcpServers"]["orders"]["env"],
        json!({"ORDERS_PORT": "${ORDERS_PORT:-}", "ORDERS_TOKEN": "${ORDERS_TOKEN}"})
    );
    let mut list = elsewhere.command(["list", ".mcp.json", "--server", "orders"]);
    Run::of(list.env("ORDERS_TOKEN", "s3cret-value"))
        .exits(0)
        .prints("get_order");
}

#[test]
fn a_target_can_be_installed_without_its_writes() {
    let folder = Folder::new();
    folder
        .run(["install", "demo", "--client", "claude-code", "--read-only"])
        .exits(0);
    let listed = folder
        .run(["list", ".mcp.json", "--server", "demo"])
        .exits(0);
    assert!(
        !listed
            .prints("get_customer")
            .stdout
            .contains("delete_customer")
    );
}
