//! A client's config file as a target.

use crate::scripted::Scripted;
use crate::support::{Folder, Run};

const NOTE_START: &str = r#"echo "$1 $TOKEN" >started"#;

fn list(folder: &Folder, path: &str) -> Run {
    let mut command = folder.command(["list", path, "--server", "shop"]);
    Run::of(
        command
            .env("SHOP_TOKEN", "s3cret-value")
            .env_remove("UNSET_A")
            .env_remove("UNSET_B"),
    )
}

#[test]
fn each_of_the_six_formats_is_read_with_its_own_variables() {
    for (path, text, started) in [
        (
            ".mcp.json",
            r#"{"mcpServers": {"shop": {"command": "sh", "args": ["server.sh", "${UNSET_A:-a}$B"], "env": {"TOKEN": "${SHOP_TOKEN}"}}}}"#,
            "a$B s3cret-value",
        ),
        (
            "claude_desktop_config.json",
            r#"{"mcpServers": {"shop": {"command": "sh", "args": ["server.sh", "a"], "env": {"TOKEN": "${SHOP_TOKEN}"}}}}"#,
            "a ${SHOP_TOKEN}",
        ),
        (
            ".cursor/mcp.json",
            r#"{"mcpServers": {"shop": {"command": "sh", "args": ["${workspaceFolder}/server.sh", "${env:SHOP_TOKEN}"], "envFile": ".env"}}}"#,
            "s3cret-value from-file",
        ),
        (
            ".vscode/mcp.json",
            "\u{feff}// Ours.\r\n{\"servers\": {\"shop\": {\"command\": \"sh\", \"args\": [\"server.sh\", \"${input:shop-token}\",], \"env\": {\"TOKEN\": 5, \"OFF\": null},},},}",
            "s3cret-value 5",
        ),
        (
            ".codex/config.toml",
            "model = 'x'\n[mcp_servers.shop]\ncommand = 'sh'\nargs = ['server.sh', '$A']\nenv_vars = ['UNSET_A']\n[mcp_servers.shop.env]\nTOKEN = 't'",
            "$A t",
        ),
        (
            ".gemini/settings.json",
            r#"{/* Ours. */ "mcpServers": {"shop": {"command": "sh", "args": ["server.sh", "a"], "env": {"TOKEN": "$SHOP_TOKEN"}}}}"#,
            "a s3cret-value",
        ),
    ] {
        let server = Scripted::new().at_start(NOTE_START);
        let folder = server.save();
        folder.write(".env", "TOKEN=from-file\n");
        folder.write(path, text);
        list(folder, path).exits(0).prints("shop 1: 1 tool");
        assert_eq!(folder.read("started").trim(), started, "{path}");
    }
}

#[test]
fn no_server_starts_unless_it_is_named() {
    let folder = Folder::new();
    folder.write(
        ".mcp.json",
        r#"{"mcpServers": {"shops": {"command": "touch", "args": ["started"]}}}"#,
    );
    folder
        .run(["list", ".mcp.json"])
        .exits(2)
        .says("--server with one of: shops");
    list(&folder, ".mcp.json")
        .exits(2)
        .says("did you mean `shops`?");
    assert!(!folder.path("started").exists());
}

#[test]
fn another_servers_faults_and_variables_do_not_matter() {
    let server = Scripted::new();
    let text = r#"{"mcpServers": {"a": 7, "b": {"command": "${UNSET_A}"}, "shop": {"command": "sh", "args": ["server.sh"]}}}"#;
    server.save().write(".mcp.json", text);
    list(&server.folder, ".mcp.json").exits(0);
}

#[test]
fn each_fault_of_an_entry_is_named() {
    for (entry, cause) in [
        (
            r#"{"command": "${UNSET_B}", "env": {"A": "${UNSET_A}"}}"#,
            "UNSET_A, UNSET_B",
        ),
        (
            r#"{"command": "sh", "args": "server.sh"}"#,
            "`args` must be a list",
        ),
        (r#"{"url": "http://127.0.0.1:1/mcp"}"#, r#""type": "http""#),
        ("{}", "neither `command` nor `url`"),
    ] {
        let folder = Folder::new();
        folder.write(
            ".mcp.json",
            format!(r#"{{"mcpServers": {{"shop": {entry}}}}}"#),
        );
        list(&folder, ".mcp.json").exits(2).says(cause);
    }
}

#[test]
fn servers_under_another_clients_key_are_pointed_out() {
    let folder = Folder::new();
    folder.write(
        ".vscode/mcp.json",
        r#"{"mcpServers": {"shop": {"command": "sh"}}}"#,
    );
    list(&folder, ".vscode/mcp.json")
        .exits(2)
        .says("reads its servers from `servers`");
}

#[test]
fn tool_filters_apply_to_listing_and_calling() {
    let server = Scripted::new();
    let text = "[mcp_servers.shop]\ncommand = 'sh'\nargs = ['server.sh']\nenabled_tools = ['act']\ndisabled_tools = ['act']";
    server.save().write("config.toml", text);
    list(&server.folder, "config.toml")
        .exits(0)
        .prints("0 tools");
    server
        .folder
        .run(["call", "config.toml", "act", "--server", "shop"])
        .exits(2)
        .says("no tool `act`");
}

#[test]
fn this_projects_entry_wins_in_claude_codes_own_file() {
    let server = Scripted::new().at_start(NOTE_START);
    let folder = server.save();
    let entry = |word| serde_json::json!({"mcpServers": {"shop": {"command": "sh", "args": ["server.sh", word]}}});
    let mut document = entry("user");
    document["projects"]["/elsewhere"] = entry("other");
    document["projects"][folder.path("").canonicalize().unwrap().to_str().unwrap()] =
        entry("local");
    folder.write("home/.claude.json", document.to_string());
    list(folder, "home/.claude.json").exits(0);
    assert!(folder.read("started").starts_with("local"));
}

#[test]
fn values_are_never_printed() {
    let server = Scripted::new().at_start(r#"echo "bad token $TOKEN" >&2; exit 1"#);
    let folder = server.save();
    folder.write(".mcp.json", r#"{"mcpServers": {"shop": {"command": "sh", "args": ["server.sh"], "env": {"TOKEN": "${SHOP_TOKEN}"}}}}"#);
    list(folder, ".mcp.json")
        .exits(2)
        .says("bad token [hidden]");

    folder.write(
        "broken.json",
        "{\"mcpServers\": {\n\"a\": \"s3cret-value\" \"b\": 1}}",
    );
    folder.write("broken.toml", "[mcp_servers.shop]\ntoken = s3cret-value");
    for path in ["broken.json", "broken.toml"] {
        let run = list(folder, path).exits(2).says("line 2");
        assert!(!run.stderr.contains("s3cret"), "{}", run.stderr);
    }
}
