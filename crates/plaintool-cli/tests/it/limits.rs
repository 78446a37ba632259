//! Where a tool list ends, and servers that never stop.

use serde_json::json;

use crate::scripted::Scripted;

const LIST: &[&str] = &["list", "--format", "json"];

#[test]
fn an_empty_cursor_is_followed() {
    let server = Scripted::new()
        .on("cursor", r#"reply '{"tools":[{"name":"b"}]}'"#)
        .on(
            "tools/list",
            r#"reply '{"tools":[{"name":"a"}],"nextCursor":""}'"#,
        );
    let tools = &server.run(LIST).exits(0).json()["tools"];
    assert_eq!(*tools, json!([{"name": "a"}, {"name": "b"}]));
}

#[test]
fn an_empty_cursor_that_leads_to_nothing_new_ends_the_list() {
    let first = r#"reply '{"tools":[{"name":"a"}],"nextCursor":""}'"#;
    let empty = r#"reply '{"tools":[],"nextCursor":""}'"#;
    let server = |second| Scripted::new().on("cursor", second).on("tools/list", first);
    for second in [first, empty, "refuse -32602"] {
        let tools = &server(second).run(LIST).exits(0).json()["tools"];
        assert_eq!(*tools, json!([{"name": "a"}]));
    }
    server("refuse -32603").run(LIST).exits(2);
}

#[test]
fn endless_pages_are_refused_whatever_they_hold() {
    for (filler, cause) in [
        ("0", "10000 pages"),
        (
            "$(yes '[0],' | head -n 50000 | tr -d '\\n')0",
            "too many JSON values",
        ),
        (r#"\"$(head -c 2000000 /dev/zero | tr '\0' a)\""#, "32 MiB"),
    ] {
        let page = r#"reply "{\"tools\":[{\"x\":[$filler]}],\"nextCursor\":\"$id\"}""#;
        let server = Scripted::new().at_start(&format!("filler={filler}"));
        server.on("tools/list", page).run(LIST).exits(2).says(cause);
    }
}

#[test]
fn endless_and_huge_messages_are_refused() {
    let ping = r#"yes "{\"jsonrpc\":\"2.0\",\"method\":\"ping\",\"id\":\"$(seq -s x 999)\"}""#;
    for (action, cause) in [
        ("cat /dev/zero", "64 MiB"),
        (
            "yes '[0],' | head -n 500000 | tr -d '\\n'; echo",
            "too many JSON values",
        ),
        (r#"yes '{"jsonrpc":"2.0","method":"x"}'"#, "keeps sending"),
        (ping, "keeps sending"),
    ] {
        let server = Scripted::new().on("tools/list", action);
        server.run(LIST).exits(2).says(cause);
    }
    let babbler = Scripted::new().at_start("yes ''");
    babbler.run(LIST).exits(2).says("not MCP messages");
}
