use serde_json::{Value, json};

use crate::support::Folder;

fn versions(old: Value, new: Value) -> Folder {
    let folder = Folder::new();
    for (name, limit) in [("old.json", old), ("new.json", new)] {
        let schema = json!({ "type": "object", "properties": { "limit": limit } });
        folder.write(
            name,
            json!([{ "name": "search", "inputSchema": schema }]).to_string(),
        );
    }
    folder
}

#[test]
fn a_breaking_change_exits_with_1_and_its_reverse_with_0() {
    let folder = versions(
        json!({ "type": "integer" }),
        json!({ "type": "integer", "maximum": 50 }),
    );
    let run = folder
        .run(["diff", "old.json", "new.json", "--format", "json"])
        .exits(1);
    let change = json!({
        "tool": "search",
        "pointer": "/inputSchema/properties/limit/maximum",
        "class": "breaking",
        "message": "parameter `limit` now has `maximum: 50`",
        "witness": { "limit": 51 },
    });
    assert_eq!(run.json(), json!({ "changes": [change] }));
    folder
        .run(["diff", "new.json", "old.json"])
        .exits(0)
        .prints("1 change: 1 additive.");
    folder
        .run(["diff", "old.json", "old.json"])
        .exits(0)
        .prints("No changes.");
}

#[test]
fn fail_on_moves_the_line() {
    let folder = versions(
        json!({ "description": "Rows." }),
        json!({ "description": "Pages." }),
    );
    let fail_on = |class| {
        folder.run([
            "diff",
            "old.json",
            "new.json",
            "--format",
            "markdown",
            "--fail-on",
            class,
        ])
    };
    fail_on("unclassified").exits(0).prints("### routing");
    fail_on("routing").exits(1);
}

#[test]
fn a_version_that_cannot_be_read_is_named() {
    let folder = versions(json!({}), json!({}));
    folder
        .run(["diff", "old.json", "missing.json"])
        .exits(2)
        .says("missing.json");
    folder.run(["diff", "old.json"]).exits(2).says("no target");
}

#[test]
fn a_change_that_may_be_breaking_does_not_pass_unseen() {
    let folder = versions(
        json!({ "type": "string" }),
        json!({ "type": "string", "format": "uuid" }),
    );
    folder
        .run(["diff", "old.json", "new.json"])
        .exits(1)
        .prints("1 unclassified");
    folder
        .run(["diff", "old.json", "new.json", "--fail-on", "breaking"])
        .exits(0);
}
