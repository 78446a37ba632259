use serde_json::json;

use crate::support::{Folder, Run, plaintool, shared};

fn saved() -> Folder {
    let tool = json!({
        "name": "find_order",
        "description": "Beta: Misses refunds. Find an order,\ne.g. by id. Use it for one order.\u{1b}[2J",
        "inputSchema": {
            "type": "object",
            "properties": {"query": {"$ref": "#/$defs/Query"}},
            "required": ["query"],
            "$defs": {"Query": {"properties": {"limit": {"type": "integer", "default": 5, "description": "How many."}}}},
        },
        "annotations": {"readOnlyHint": true},
        "_meta": {"fastmcp": {"tags": ["orders", "level:beta"]}},
    });
    let folder = Folder::new();
    folder.write(
        "tools.json",
        json!({"serverInfo": {"name": "shop"}, "tools": [tool]}).to_string(),
    );
    folder
}

#[test]
fn each_tool_has_a_line_with_its_effect_level_and_first_sentence() {
    assert_eq!(
        saved().run(["list", "tools.json"]).exits(0).stdout,
        "shop: 1 tool\n\nTOOL        EFFECT  LEVEL  DESCRIPTION\nfind_order  reads   beta   Find an order, e.g. by id.\n"
    );
}

#[test]
fn the_long_form_shows_nested_parameters_and_spells_out_escapes() {
    let run = saved().run(["list", "tools.json", "--long"]).exits(0);
    run.prints("query.limit  integer, default 5\n      How many.")
        .prints(r"one order.\u{1b}[2J");
}

#[test]
fn the_json_form_is_itself_a_target() {
    let folder = saved();
    let first = folder
        .run(["list", "tools.json", "--format", "json"])
        .exits(0)
        .stdout;
    let input = std::fs::File::open(folder.write("again.json", &first)).unwrap();
    assert_eq!(
        Run::of(plaintool(["list", "-", "--format", "json"]).stdin(input)).stdout,
        first
    );
}

#[test]
fn a_clients_view_shows_the_names_that_its_model_sees() {
    saved()
        .run(["list", "tools.json", "--as", "claude-code"])
        .exits(0)
        .prints("mcp__shop__find_order");
}

#[test]
fn what_is_no_target_is_refused_with_the_cause() {
    let folder = saved();
    folder.write("other.json", "{}");
    folder.write("cut.json", "{\"tools\": [");
    folder.write("photo.png", b"\x89PNG\xff");
    for (args, cause) in [
        (&["list"][..], "no target"),
        (&["list", "absent.json"], "no file or folder `absent.json`"),
        (&["list", "other.json"], "not a tool list"),
        (&["list", "cut.json"], "not valid JSON"),
        (
            &["list", "photo.png"],
            "neither UTF-8 text nor a SQLite database",
        ),
        (&["list", "tools.json", "--", "node"], "two targets"),
        (&["call", "tools.json", "find_order"], "saved tool list"),
    ] {
        folder.run(args).exits(2).says(cause);
    }
}

#[test]
fn completions_name_the_commands() {
    Run::of(&mut plaintool(["completions", "bash"]))
        .exits(0)
        .prints("install");
}

#[test]
#[ignore = "needs the public catalogs beside the workspace"]
fn every_public_catalog_is_listed_and_documented() {
    let paths = shared("catalogs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "json")
        })
        .collect();
    assert!(paths.len() > 30);
    for path in paths {
        let folder = Folder::new();
        let path = path.to_str().unwrap();
        let tools = folder
            .run(["list", path, "--format", "json"])
            .exits(0)
            .json()["tools"]
            .take();
        let text = folder.run(["list", path, "--long"]).exits(0).stdout;
        folder.run(["docs", path, "--out", "."]).exits(0);
        let spec = folder.read("spec.md");
        for name in tools
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].as_str().unwrap())
        {
            assert!(
                text.contains(name) && spec.contains(&format!("| `{name}` |")),
                "{path}: {name}"
            );
        }
    }
}
