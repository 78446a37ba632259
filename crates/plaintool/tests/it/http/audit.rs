//! The audit file of a server over HTTP.

use serde_json::{Value, json};

use super::client::Reply;
use super::orders::{ADA, BOB, Orders, TOKENS, wait_until};

#[test]
fn every_call_has_one_closing_line_and_a_write_an_earlier_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let server = Orders::start(&["--audit", file.path().to_str().unwrap()], &TOKENS);
    let ada = server.client().bearer(ADA);
    let bob = server.client().bearer(BOB);
    let lines = || -> Vec<Value> {
        std::fs::read_to_string(&file)
            .unwrap()
            .lines()
            .map(|line| line.parse().unwrap())
            .collect()
    };
    let token = ada.call("place_order", json!({"item": "tea"})).answer()["confirmation"].take();
    ada.call("place_order", json!({"item": "tea", "confirmation": token}));
    bob.call("place_order", json!({"item": "tea"}));
    Reply::read(bob.send(
        "tools/call",
        json!({"name": "place_order", "_meta": {"progressToken": 1}}),
    ));
    bob.legacy(json!({})).account();
    bob.call(
        "nothing",
        json!({"text": ADA, "login": {"password": "hunter two"}}),
    );
    bob.call("get_account", json!([]));
    wait_until("the malformed call", || lines().len() == 8);
    let counting = bob.start("count_stock", json!({"millis": 600_000}));
    server.wait_for("count started");
    drop(counting);
    wait_until("the cancelled call", || lines().len() == 9);

    let lines = lines();
    let summary = |line: &Value| {
        json!([
            line["caller"],
            line["tool"],
            line["outcome"],
            line["confirmed"]
        ])
    };
    assert_eq!(
        Value::from_iter(lines.iter().map(summary)),
        json!([
            ["ada", "place_order", "not_confirmed", false],
            ["ada", "place_order", "started", true],
            ["ada", "place_order", "ok", true],
            ["bob", "place_order", "forbidden", false],
            ["bob", "place_order", "forbidden", false],
            ["bob", "get_account", "ok", false],
            ["bob", "nothing", "not_found", false],
            ["bob", "get_account", "invalid_input", false],
            ["bob", "count_stock", "timeout", false],
        ])
    );
    let keys = Vec::from_iter(lines[0].as_object().unwrap().keys());
    assert_eq!(
        keys,
        [
            "time",
            "caller",
            "tool",
            "arguments",
            "outcome",
            "confirmed",
            "ms"
        ]
    );
    lines[0]["time"]
        .as_str()
        .unwrap()
        .parse::<plaintool::jiff::Timestamp>()
        .unwrap();
    assert_eq!(
        lines[2]["arguments"],
        json!({"item": "tea", "confirmation": "[redacted]"})
    );
    assert_eq!(
        lines[6]["arguments"],
        json!({"text": "[redacted]", "login": {"password": "[redacted]"}})
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_does_not_run_unless_its_first_line_is_stored() {
    let server = Orders::start(&["--audit", "/dev/full", "--confirm", "host"], &TOKENS);
    let ada = server.client().bearer(ADA);
    assert_eq!(
        ada.call("place_order", json!({"item": "tea"})).answer()["error_type"],
        "unavailable"
    );
    assert_eq!(server.count("ordered tea"), 0);
    assert_eq!(ada.account().answer()["name"], "ada");
    assert!(Orders::refusal(&["--audit", "/"], &[]).contains("--audit: cannot open"));
}

#[test]
fn without_the_flag_a_write_leaves_a_line_in_the_log() {
    let server = Orders::start(&["--confirm", "host"], &TOKENS);
    server
        .client()
        .bearer(ADA)
        .call("place_order", json!({"item": "tea"}));
    server.wait_for_log(r#""caller":"ada","tool":"place_order","outcome":"ok""#);
}

#[cfg(unix)]
#[test]
fn a_write_is_recorded_at_the_path_after_the_file_is_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("audit.jsonl");
    let flags = ["--audit", path.to_str().unwrap(), "--confirm", "host"];
    let server = Orders::start(&flags, &TOKENS);
    let order = || {
        server
            .client()
            .bearer(ADA)
            .call("place_order", json!({"item": "tea"}))
    };
    std::fs::remove_file(&path).unwrap();
    order();
    assert_eq!(std::fs::read_to_string(&path).unwrap().lines().count(), 2);

    folder.close().unwrap();
    assert_eq!(order().answer()["error_type"], "unavailable");
    assert_eq!(server.count("ordered tea"), 1);
}
