//! An installed entry means what was typed or copied, and changes no other entry's meaning.

use serde_json::{Value, json};

use crate::install::{install, json_in};
use crate::support::{Folder, Run};

const VSCODE: &str = ".vscode/mcp.json";

/// Copies the server `old` from a file of this name in another project.
fn copy(folder: &Folder, file: &str, text: impl ToString, client: &str) -> Run {
    let path = format!("other/{file}");
    folder.write(&path, text.to_string());
    install(folder, client, &[&path, "--server", "old"])
}

#[test]
fn a_clients_own_keys_are_kept_for_it_and_refused_for_another() {
    let sandboxed = json!({"type": "stdio", "command": "a", "args": [], "sandboxEnabled": true});
    let signed_in = json!({"type": "http", "url": "https://a.example", "oauth": {"clientId": "c"}});
    for (entry, key) in [(sandboxed, "sandboxEnabled"), (signed_in, "oauth")] {
        let folder = Folder::new();
        let file = json!({"servers": {"old": entry}});
        copy(&folder, VSCODE, &file, "cursor").exits(2).says(key);
        copy(&folder, VSCODE, &file, "vscode").exits(0);
        assert_eq!(json_in(&folder, VSCODE)["servers"]["shop"], entry);
    }
    let folder = Folder::new();
    let file = "[mcp_servers.old]\ncommand = 'a'\nenabled = false\ntool_timeout_sec = 5";
    let path = ".codex/config.toml";
    copy(&folder, path, file, "cursor")
        .exits(2)
        .says("`enabled`");
    copy(&folder, path, file, "codex").exits(0);
    assert!(
        folder
            .read(path)
            .ends_with("enabled = false\ntool_timeout_sec = 5\n")
    );

    let idle =
        json!({"mcpServers": {"old": {"command": "a", "disabled": false, "autoApprove": []}}});
    copy(&folder, ".mcp.json", idle, "cursor").exits(0);
}

#[test]
fn a_secret_in_a_sign_in_becomes_a_reference() {
    let folder = Folder::new();
    let auth = json!({"CLIENT_ID": "c", "CLIENT_SECRET": "s3cret-value"});
    let file = json!({"mcpServers": {"old": {"url": "https://a.example", "auth": auth}}});
    copy(&folder, ".cursor/mcp.json", file, "cursor").exits(0);
    assert_eq!(
        json_in(&folder, ".cursor/mcp.json")["mcpServers"]["shop"]["auth"],
        json!({"CLIENT_ID": "c", "CLIENT_SECRET": "${env:SHOP_CLIENT_SECRET}"})
    );
}

#[test]
fn sandbox_rules_come_along_unless_another_server_would_get_them() {
    let entry = json!({"command": "a", "sandboxEnabled": true});
    let rules = json!({"network": {"allowedDomains": ["a.example"]}});
    let file = json!({"servers": {"old": entry}, "sandbox": rules});
    let folder = Folder::new();
    copy(&folder, VSCODE, &file, "vscode").exits(0);
    assert_eq!(json_in(&folder, VSCODE)["sandbox"], rules);
    folder.write(VSCODE, json!({"servers": {"b": entry}}).to_string());
    copy(&folder, VSCODE, &file, "vscode")
        .exits(2)
        .says("`sandbox`");
}

#[test]
fn a_typed_reference_keeps_its_meaning() {
    let typed = [
        "-e",
        "API_KEY=${env:KEY}",
        "--",
        "a",
        "${workspaceFolder}/b",
    ];
    let folder = Folder::new();
    install(&folder, "vscode", &typed).exits(0).says("Set KEY");
    let entry = json!({"type": "stdio", "command": "a", "args": ["${workspaceFolder}/b"], "env": {"API_KEY": "${env:KEY}"}});
    assert_eq!(
        json_in(&folder, VSCODE),
        json!({"servers": {"shop": entry}})
    );
    install(&folder, "claude-code", &typed).exits(0);
    let entry = &json_in(&folder, ".mcp.json")["mcpServers"]["shop"];
    assert_eq!(entry["env"]["API_KEY"], "${KEY}");
    let with_default = install(&folder, "cursor", &["--", "a", "${REGION:-eu}"]);
    with_default.exits(2).says("REGION a default");
}

#[test]
fn a_prompt_is_copied_whole_and_never_shared_by_accident() {
    let using = |id: &str| json!({"command": "a", "env": {"TOKEN": format!("${{input:{id}}}")}});
    let token = |file: &Value| file["servers"]["shop"]["env"]["TOKEN"].clone();
    let folder = Folder::new();
    let pick = json!({"type": "pickString", "id": "my-pick", "options": ["x", "y"]});
    let file = json!({"servers": {"old": using("my-pick")}, "inputs": [pick]});
    copy(&folder, VSCODE, file, "vscode").exits(0);
    assert_eq!(json_in(&folder, VSCODE)["inputs"], json!([pick]));
    assert_eq!(token(&json_in(&folder, VSCODE)), "${input:my-pick}");

    let theirs = json!({"servers": {"bank": using("TOKEN")}, "inputs": [{"id": "TOKEN"}]});
    folder.write(VSCODE, theirs.to_string());
    for outcome in ["Added", "already"] {
        install(&folder, "vscode", &["-e", "TOKEN", "--", "a"])
            .exits(0)
            .prints(outcome);
    }
    let file = json_in(&folder, VSCODE);
    assert_eq!(token(&file), "${input:SHOP_TOKEN}");
    assert_eq!(file["inputs"][1]["id"], "SHOP_TOKEN");
}

#[test]
fn an_entry_is_not_put_where_the_client_would_pass_over_it() {
    let folder = Folder::new();
    folder.write(".mcp.json", r#"{"mcpServers": {}, "mcpServers": {}}"#);
    install(&folder, "claude-code", &["--", "a"])
        .exits(2)
        .says("twice");

    let package = "home/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json";
    folder.write(package, "{}");
    install(&folder, "claude-desktop", &["--", "a"]).exits(0);
    assert!(json_in(&folder, package)["mcpServers"]["shop"].is_object());
}

#[test]
fn an_editors_own_variables_are_kept_or_refused() {
    let folder = Folder::new();
    let with = |arg| json!({"servers": {"old": {"command": "a", "args": [arg]}}});
    copy(
        &folder,
        "User/mcp.json",
        with("${workspaceFolder}"),
        "cursor",
    )
    .exits(0);
    let entry = &json_in(&folder, ".cursor/mcp.json")["mcpServers"]["shop"];
    assert_eq!(entry["args"][0], "${workspaceFolder}");
    let setting = with("${config:python.defaultInterpreterPath}");
    copy(&folder, VSCODE, &setting, "claude-code")
        .exits(2)
        .says("only VS Code");
    copy(&folder, VSCODE, &setting, "vscode").exits(0);
}
