use serde_json::{Value, json};

use crate::support::Folder;

const DOCS: [&str; 4] = ["docs", "tools.json", "--out", "out"];
const CHECK: [&str; 5] = ["docs", "tools.json", "--out", "out", "--check"];

fn tool(name: &str, family: &str, level: &str, description: &str) -> Value {
    json!({
        "name": name,
        "description": description,
        "inputSchema": {"properties": {"id": {"type": "integer", "description": "Its number."}}, "required": ["id"]},
        "annotations": {"readOnlyHint": true},
        "_meta": {"plaintool/tags": [family, format!("level:{level}")]},
    })
}

fn documented(name: &str, tools: &[Value]) -> Folder {
    let variables = json!([{"name": "DATABASE_URL", "required": true}]);
    let sources = json!([{"name": "db", "kind": "postgres", "connection": "${DATABASE_URL}", "variables": variables}]);
    let list = json!({"serverInfo": {"name": name}, "instructions": name, "tools": tools, "_meta": {"plaintool/sources": sources}});
    let folder = Folder::new();
    folder.write("tools.json", list.to_string());
    folder.run(DOCS).exits(0);
    folder
}

fn shop() -> Folder {
    documented(
        "shop",
        &[
            tool(
                "get_order",
                "orders",
                "stable",
                "Get an order. Read-only. Returns: its `total`.",
            ),
            tool(
                "find_order",
                "orders",
                "beta",
                "Beta: Misses refunds. Find an order.",
            ),
            tool(
                "get_invoice",
                "billing",
                "planned",
                "Get an invoice. Not available yet.",
            ),
        ],
    )
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[test]
fn the_spec_has_the_tools_the_sources_and_a_testing_plan() {
    assert_holds(
        &shop().read("out/spec.md"),
        &[
            "# MCP Server Spec: shop",
            "| `get_order` | Get an order. Read-only. | `id` (integer, required): Its number. | its `total`. |",
            "- Type: database (PostgreSQL)\n- Connection: `${DATABASE_URL}`\n- Auth: `DATABASE_URL`",
            "| `get_invoice` | Every call answers `not_supported`. |",
        ],
    );
}

#[test]
fn progress_is_counted_by_family_and_level() {
    let folder = shop();
    assert_holds(
        &folder.read("out/progress.md"),
        &[
            "| Family | stable | beta | planned | Total |",
            "| orders | 1 | 1 | 0 | 2 |",
            "| `find_order` | beta | Find an order. | Misses refunds. |",
            "## Planned\n\n- `get_invoice` (billing): Get an invoice.",
        ],
    );
    assert_holds(
        &folder.read("out/progress.svg"),
        &["1 of 3 tools stable", ">billing<"],
    );
}

#[test]
fn check_fails_on_a_change_to_the_server_and_writes_nothing() {
    let folder = shop();
    let spec = folder.read("out/spec.md").replace('\n', "\r\n");
    folder.write("out/spec.md", &spec);
    folder.run(CHECK).exits(0);

    folder.write(
        "tools.json",
        folder.read("tools.json").replace("Its number", "Its id"),
    );
    std::fs::remove_file(folder.path("out/progress.svg")).unwrap();
    folder
        .run(CHECK)
        .exits(1)
        .prints("spec.md is stale from line")
        .prints("progress.svg is missing");
    assert_eq!(folder.read("out/spec.md"), spec);

    folder.run(DOCS).exits(0);
    folder.run(CHECK).exits(0);
}

#[test]
fn a_page_that_someone_wrote_is_not_overwritten() {
    let folder = shop();
    folder.write("out/spec.md", "My notes");
    folder.run(DOCS).exits(2).says("--force");
    assert_eq!(folder.read("out/spec.md"), "My notes");
}

#[test]
fn markup_from_a_server_stays_text() {
    let markup = "<img src=x>|[a](b)\n# c\u{1b}";
    let folder = documented(
        markup,
        &[
            tool("a", markup, "planned", markup),
            tool("b", "b", "beta", markup),
        ],
    );
    for name in ["spec.md", "progress.md", "progress.svg"] {
        let text = folder.read(&format!("out/{name}")).replace("\\<", "");
        assert!(!text.contains("<img") && !text.contains('\u{1b}'), "{text}");
        assert!(
            name.ends_with("svg") || !(text.contains("[a](b)") || text.contains("\n# c")),
            "{text}"
        );
    }
}

#[test]
fn a_server_without_tools_has_pages_too() {
    let chart = documented("empty", &[]).read("out/progress.svg");
    assert!(
        chart.contains("0 tools") && !chart.contains("NaN"),
        "{chart}"
    );
}

#[cfg(unix)]
#[test]
fn the_client_config_holds_no_secret_and_no_local_path() {
    let server = crate::scripted::Scripted::new();
    let folder = server.save();
    let script = folder.path("server.sh").canonicalize().unwrap();
    folder
        .run([
            "docs",
            "--out",
            ".",
            "--",
            "/bin/sh",
            script.to_str().unwrap(),
            "--api-key",
            "s3cret",
        ])
        .exits(0);
    let spec = folder.read("spec.md");
    assert_holds(
        &spec,
        &[
            r#""command": "sh""#,
            r#"["./server.sh", "--api-key", "${OLD_API_KEY}"]"#,
        ],
    );
    assert!(!spec.contains("s3cret"));
}

#[test]
fn a_credential_in_the_tool_list_stays_out_of_the_pages() {
    let text = "Get an order from postgres://app:h7Gq2x@db/shop.";
    let folder = documented("shop", &[tool("get_order", "orders", "stable", text)]);
    for page in ["out/spec.md", "out/progress.md"] {
        let page = folder.read(page);
        assert!(
            page.contains("credential 1") && !page.contains("h7Gq2x"),
            "{page}"
        );
    }
}
