//! `plaintool check`

use plaintool_check::Rule;
use serde_json::{Value, json};

use crate::other_sdks::script;
use crate::scripted::Scripted;
use crate::support::{Folder, Run, plaintool};

/// A folder whose `tools.json` has one tool with this description.
fn saved(description: &str) -> Folder {
    let folder = Folder::new();
    let tool =
        json!({"name": "ring", "description": description, "inputSchema": {"type": "object"}});
    folder.write("tools.json", json!({"tools": [tool]}).to_string());
    folder
}

/// Each finding as "tool rule", sorted.
fn found(run: &Run) -> Vec<String> {
    let document = run.json();
    let line = |each: &Value| {
        format!(
            "{} {}",
            each["tool"].as_str().unwrap_or("-"),
            each["rule"].as_str().unwrap()
        )
    };
    let mut found: Vec<String> = document["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect();
    found.sort();
    found
}

#[test]
fn the_exit_status_follows_the_worst_finding() {
    saved("Sound the bell.")
        .run(["check", "tools.json"])
        .exits(0)
        .prints("no findings");
    let flawed = saved("TODO");
    flawed
        .run(["check", "tools.json"])
        .exits(1)
        .prints("warning[placeholder-text]");
    flawed
        .run(["check", "tools.json", "--fail-on", "error"])
        .exits(0);
    flawed
        .run(["check", "tools.json", "--allow", "placeholder-text:ring"])
        .exits(0);
    flawed
        .run(["check", "tools.json", "--allow", "placeholder"])
        .exits(2)
        .says("did you mean `placeholder-text`?");
    flawed
        .run(["check", "tools.json", "--all"])
        .exits(2)
        .says("needs a client's config file");
    flawed
        .run(["check", "tools.json", "--evidence", "tools.json"])
        .exits(2)
        .says("line 1");
}

#[test]
fn a_written_baseline_accepts_todays_findings() {
    let folder = saved("TODO");
    folder
        .run(["check", "tools.json", "--write-baseline", "known.json"])
        .exits(0);
    folder
        .run(["check", "tools.json", "--baseline", "known.json"])
        .exits(0)
        .prints("1 accepted by the baseline");
    folder
        .run([
            "check",
            "tools.json",
            "--baseline",
            "known.json",
            "--profile",
            "strict",
        ])
        .exits(1);
    folder
        .run(["check", "tools.json", "--baseline", "tools.json"])
        .exits(2)
        .says("not a baseline");
}

#[test]
fn reports_are_written_beside_what_is_printed() {
    let folder = saved("TODO");
    let args = [
        "check",
        "tools.json",
        "--format",
        "github",
        "--report",
        "a.html",
        "--report",
        "b.sarif",
    ];
    folder
        .run(args)
        .exits(1)
        .prints("::warning file=tools.json,line=1,");
    assert!(folder.read("a.html").contains("<mark>TODO</mark>"));
    assert!(
        folder
            .read("b.sarif")
            .contains(r#""ruleId": "placeholder-text""#)
    );
}

#[test]
fn a_rule_is_explained_without_a_target() {
    Run::of(&mut plaintool(["check", "--explain", "unknown-tool"]))
        .exits(0)
        .prints("Call list_projects first.");
    Run::of(&mut plaintool(["check", "--rules"]))
        .exits(0)
        .prints("description-length (strict profile)");
}

#[test]
fn no_tool_is_called() {
    let server = Scripted::new();
    server
        .run(&["check"])
        .exits(1)
        .prints("missing-description");
    assert!(server.calls().is_empty());
}

#[test]
fn a_config_file_starts_only_the_servers_that_are_asked_for() {
    let server = Scripted::new().with_tool_field("description", "Sound the bell.".into());
    let folder = server.save();
    let entry = json!({"command": "sh", "args": ["server.sh"]});
    folder.write(
        ".mcp.json",
        json!({"mcpServers": {"a": entry, "b": entry, "broken": {"command": "false"}}}).to_string(),
    );

    folder
        .run(["check", ".mcp.json"])
        .exits(0)
        .says("add --all, or --server with one of: a, b, broken");
    assert!(!folder.path("received").exists());
    folder
        .run(["check", ".mcp.json", "--server", "b"])
        .exits(0)
        .prints("b: 1 tool");

    let all = folder
        .run(["check", ".mcp.json", "--all", "--format", "json"])
        .exits(2)
        .says("server `broken`");
    let clash = &all.json()["findings"][0];
    assert_eq!(
        (&clash["rule"], &clash["server"], &clash["tool"]),
        (&json!("server-clash"), &json!("b"), &json!("act"))
    );
}

#[test]
fn a_secret_in_a_config_file_is_flagged_and_never_shown() {
    let folder = Folder::new();
    let [bad, good] = Rule::named("secret-in-config").unwrap().examples();
    // SARIF carries the rule's own example.
    let bad = bad.replace("9f8c1d7e", "77aa31bc");
    folder.write(
        ".mcp.json",
        format!("{{\"mcpServers\": {{\"bank\":\n{good}}}}}"),
    );
    folder.run(["check", ".mcp.json"]).exits(0);
    folder.write(
        ".mcp.json",
        format!("{{\"mcpServers\": {{\"bank\":\n{bad}}}}}"),
    );
    folder
        .run(["check", ".mcp.json"])
        .exits(1)
        .prints("bank /env/BANK_API_KEY (line 2)");
    for format in ["text", "json", "sarif", "github", "html"] {
        let run = folder
            .run(["check", ".mcp.json", "--format", format])
            .prints("secret-in-config");
        assert!(!run.stdout.contains("77aa31bc") && !run.stderr.contains("77aa31bc"));
    }
}

#[test]
#[ignore = "needs Node 22 and the packages of .ci/package.json"]
fn a_live_typescript_servers_defects_are_found() {
    let run = Run::of(&mut plaintool([
        "check",
        "--format",
        "json",
        "--",
        "node",
        &script("flawed.mts"),
    ]))
    .exits(1);
    assert_eq!(
        found(&run),
        [
            "delete_shelf default-mismatch",
            "delete_shelf unknown-tool",
            "delete_shelf wrong-hint"
        ]
    );
}

#[test]
#[ignore = "needs the packages of .ci/requirements.txt"]
fn a_live_fastmcp_servers_defects_are_found_and_its_tags_are_read() {
    let folder = Folder::new();
    folder.write("none.jsonl", "");
    let check = |args: &[&str]| {
        let server = ["--format", "json", "--", "python", &script("flawed.py")];
        found(
            &folder
                .run(["check"].iter().chain(args).chain(&server))
                .exits(1),
        )
    };
    let expected = [
        "constraint-only-in-prose",
        "missing-unit",
        "undescribed-parameter",
        "unknown-tool",
    ];
    assert_eq!(
        check(&[]),
        expected.map(|rule| format!("lock_shelf {rule}"))
    );
    let mut strict = check(&["--profile", "strict", "--evidence", "none.jsonl"]);
    strict.retain(|finding| finding.starts_with("count_boxes"));
    assert_eq!(strict, ["count_boxes unproven-stable"]);
}

#[test]
fn neither_a_report_nor_a_baseline_replaces_the_tool_list() {
    let folder = saved("Sound the bell.");
    let before = folder.read("tools.json");
    for option in ["--report", "--write-baseline"] {
        folder
            .run(["check", "tools.json", option, "./tools.json"])
            .exits(2)
            .says("replace");
    }
    assert_eq!(folder.read("tools.json"), before);
}
