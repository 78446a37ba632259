use serde_json::{Value, json};

use crate::support::{Folder, Run};

const URL: &str = "https://shop.example/mcp";

/// Installs without starting or reaching anything, and with a home folder of the test's own.
pub fn install(folder: &Folder, client: &str, rest: &[&str]) -> Run {
    let mut command = folder.command([
        "install",
        "--client",
        client,
        "--name",
        "shop",
        "--no-check",
    ]);
    for variable in [
        "HOME",
        "USERPROFILE",
        "APPDATA",
        "LOCALAPPDATA",
        "GEMINI_CLI_HOME",
        "XDG_CONFIG_HOME",
        "CODEX_HOME",
        "CLAUDE_CONFIG_DIR",
    ] {
        command.env(variable, folder.path("home"));
    }
    Run::of(command.args(rest).env("TOKEN", "s3cret-value"))
}

pub fn json_in(folder: &Folder, path: &str) -> Value {
    serde_json::from_str(&folder.read(path)).unwrap()
}

#[test]
fn each_client_gets_a_reference_in_its_own_syntax() {
    let folder = Folder::new();
    let command = ["--env", "TOKEN", "--", "shop-server", "--fast"];
    for (client, path, key, reference) in [
        ("claude-code", ".mcp.json", "mcpServers", "${TOKEN}"),
        ("cursor", ".cursor/mcp.json", "mcpServers", "${env:TOKEN}"),
        ("vscode", ".vscode/mcp.json", "servers", "${input:TOKEN}"),
        (
            "gemini-cli",
            ".gemini/settings.json",
            "mcpServers",
            "${TOKEN}",
        ),
    ] {
        install(&folder, client, &command).exits(0).says("TOKEN");
        let entry = &json_in(&folder, path)[key]["shop"];
        assert_eq!(
            (&entry["args"], &entry["env"]),
            (&json!(["--fast"]), &json!({"TOKEN": reference}))
        );
    }
    assert_eq!(
        json_in(&folder, ".vscode/mcp.json")["inputs"][0]["id"],
        "TOKEN"
    );

    install(&folder, "codex", &command).exits(0);
    assert_eq!(
        folder.read(".codex/config.toml"),
        "[mcp_servers.shop]\ncommand = \"shop-server\"\nargs = [\"--fast\"]\nenv_vars = [\"TOKEN\"]\n"
    );

    install(
        &folder,
        "claude-desktop",
        &[&["--file", "desktop.json"], &command[..]].concat(),
    )
    .exits(0)
    .says("cannot refer");
    assert_eq!(
        json_in(&folder, "desktop.json")["mcpServers"]["shop"].get("env"),
        None
    );
}

#[test]
fn typed_secrets_become_references() {
    let folder = Folder::new();
    let command = [
        "-e",
        "API_KEY=s3cret",
        "-e",
        "REGION=eu-1",
        "--",
        "shop-server",
        "postgres://ann:s3cret@db/shop",
    ];
    let run = install(&folder, "claude-code", &command)
        .exits(0)
        .says("Set API_KEY, SHOP_PASSWORD");
    assert!(!run.stderr.contains("s3cret"));
    assert_eq!(
        json_in(&folder, ".mcp.json")["mcpServers"]["shop"],
        json!({"command": "shop-server", "args": ["postgres://ann:${SHOP_PASSWORD}@db/shop"], "env": {"API_KEY": "${API_KEY}", "REGION": "eu-1"}})
    );
}

#[test]
fn a_header_among_the_arguments_becomes_a_reference_however_it_is_spaced() {
    for header in ["X-Api-Key: s3cret", "X-Api-Key:s3cret"] {
        let folder = Folder::new();
        install(
            &folder,
            "claude-code",
            &["--", "bridge", "--header", header],
        )
        .exits(0);
        assert_eq!(
            json_in(&folder, ".mcp.json")["mcpServers"]["shop"]["args"][1],
            header.replace("s3cret", "${SHOP_X_API_KEY}")
        );
    }
}

#[test]
fn a_header_in_two_arguments_becomes_a_reference() {
    let folder = Folder::new();
    let command = ["--", "bridge", "--headers", "X-Api-Key", "s3cret"];
    install(&folder, "claude-code", &command).exits(0);
    assert_eq!(
        json_in(&folder, ".mcp.json")["mcpServers"]["shop"]["args"],
        json!(["--headers", "X-Api-Key", "${SHOP_X_API_KEY}"])
    );
}

#[test]
fn a_url_keeps_its_headers_as_references() {
    let folder = Folder::new();
    let remote = [
        URL,
        "-H",
        "Authorization: Bearer s3cret",
        "-H",
        "X-Team: ${TOKEN}",
    ];
    install(&folder, "claude-code", &remote).exits(0);
    assert_eq!(
        json_in(&folder, ".mcp.json")["mcpServers"]["shop"],
        json!({"type": "http", "url": URL, "headers": {"Authorization": "Bearer ${SHOP_TOKEN}", "X-Team": "${TOKEN}"}})
    );
    install(&folder, "codex", &[&remote[..], &["--dry-run"]].concat())
        .exits(0)
        .prints("bearer_token_env_var = \"SHOP_TOKEN\"\nenv_http_headers = { X-Team = \"TOKEN\" }");
    assert!(!folder.path(".codex").exists());
}

#[test]
fn what_a_client_cannot_express_is_refused() {
    let folder = Folder::new();
    install(&folder, "claude-desktop", &[URL])
        .exits(2)
        .says("Connectors");
    install(
        &folder,
        "codex",
        &["--", "shop-server", "--token", "s3cret"],
    )
    .exits(2)
    .says("cannot refer to SHOP_TOKEN");
    install(&folder, "gemini-cli", &["--", "shop-server", "price$list"])
        .exits(2)
        .says("plain text");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn an_entry_is_translated_from_another_client_without_its_values() {
    let folder = Folder::new();
    folder.write("claude_desktop_config.json", r#"{"mcpServers": {"old": {"command": "shop-server", "env": {"ODD": "s3cret", "LOG": "debug"}}}}"#);
    install(
        &folder,
        "cursor",
        &["claude_desktop_config.json", "--server", "old"],
    )
    .exits(0);
    assert_eq!(
        json_in(&folder, ".cursor/mcp.json")["mcpServers"]["shop"]["env"],
        json!({"ODD": "${env:ODD}", "LOG": "debug"})
    );
}

#[test]
fn the_rest_of_a_json_file_is_kept_byte_for_byte() {
    let folder = Folder::new();
    let start = "\u{feff}// Ours.\r\n{\r\n\t\"n\": 1.10,\r\n\t\"servers\": {\r\n\t\t\"a\": {\"command\": \"a\"}, // First.\r\n";
    let end = "\t},\r\n}\r\n";
    folder.write(".vscode/mcp.json", format!("{start}{end}"));
    install(&folder, "vscode", &[URL]).exits(0);
    let added = format!(
        "\t\t\"shop\": {{\r\n\t\t\t\"type\": \"http\",\r\n\t\t\t\"url\": \"{URL}\",\r\n\t\t}},\r\n"
    );
    assert_eq!(
        folder.read(".vscode/mcp.json"),
        format!("{start}{added}{end}")
    );
}

#[test]
fn the_rest_of_a_toml_file_is_kept_byte_for_byte() {
    for original in [
        "model = 'x' # Ours.\n",
        "# Only a comment.\n",
        "[mcp_servers.a]\ncommand = 'a'\n\n[tui]\nwide = true\n# tall = true\n",
        "model = 'x'\r\n\r\n[mcp_servers.a]\r\ncommand = 'a'\r\n",
    ] {
        let folder = Folder::new();
        folder.write(".codex/config.toml", original);
        install(&folder, "codex", &[URL]).exits(0);
        let text = folder.read(".codex/config.toml");
        let added = text
            .strip_prefix(original)
            .unwrap_or_else(|| panic!("{text}"));
        assert_eq!(
            added.replace('\r', ""),
            format!("\n[mcp_servers.shop]\nurl = \"{URL}\"\n")
        );
    }
}

#[test]
fn a_different_entry_is_replaced_only_by_force() {
    for (client, path) in [
        ("claude-code", ".mcp.json"),
        ("codex", ".codex/config.toml"),
    ] {
        let folder = Folder::new();
        install(&folder, client, &[URL]).exits(0).prints("Added");
        let first = folder.read(path);
        install(&folder, client, &[URL]).exits(0).prints("already");
        install(&folder, client, &["--", "shop-server"])
            .exits(2)
            .says("--force");
        assert_eq!(folder.read(path), first);
        install(&folder, client, &["--force", "--", "shop-server"])
            .exits(0)
            .prints("Replaced");
        assert!(folder.read(path).contains("shop-server") && !folder.read(path).contains(URL));
    }
}

#[test]
fn a_broken_file_is_left_as_it_is() {
    for text in ["{\"mcpServers\": {", "[]", "{\"mcpServers\": []}"] {
        let folder = Folder::new();
        folder.write(".mcp.json", text);
        install(&folder, "claude-code", &[URL])
            .exits(2)
            .says("left as it is");
        assert_eq!(folder.read(".mcp.json"), text);
    }
}

#[test]
fn the_users_own_file_is_chosen_on_request() {
    let folder = Folder::new();
    install(&folder, "claude-code", &[URL, "--user"]).exits(0);
    assert_eq!(
        json_in(&folder, "home/.claude.json")["mcpServers"]["shop"]["url"],
        URL
    );
}

#[cfg(unix)]
#[test]
fn a_linked_file_keeps_its_link_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let real = folder.write("settings/mcp.json", "");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, folder.path(".mcp.json")).unwrap();
    install(&folder, "claude-code", &[URL]).exits(0);
    assert!(
        folder.path(".mcp.json").is_symlink() && folder.read("settings/mcp.json").contains(URL)
    );
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_server_is_named_by_itself_and_then_starts_from_any_folder() {
    let server = crate::scripted::Scripted::new();
    let elsewhere = Folder::new();
    let file = elsewhere.path("mcp.json");
    server
        .run(&[
            "install",
            "--client",
            "cursor",
            "--file",
            file.to_str().unwrap(),
        ])
        .exits(0)
        .prints("Added `old`");
    elsewhere
        .run(["list", "mcp.json", "--server", "old"])
        .exits(0)
        .prints("act");
}

#[cfg(unix)]
#[test]
fn a_server_that_does_not_start_is_not_installed() {
    let folder = Folder::new();
    folder
        .run(["install", "--client", "cursor", "--", "false"])
        .exits(2)
        .says("--no-check");
    assert!(!folder.path(".cursor").exists());
}
