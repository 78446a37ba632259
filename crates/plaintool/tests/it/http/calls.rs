use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::client::Reply;
use super::orders::Orders;

const ENDLESS: u64 = 3_600_000;

#[test]
fn hanging_up_cancels_a_modern_call() {
    for meta in [json!({}), json!({"progressToken": 1})] {
        let server = Orders::start(&[], &[]);
        let params =
            json!({"name": "count_stock", "arguments": {"millis": ENDLESS}, "_meta": meta});
        let call = server.client().send("tools/call", params);
        server.wait_for("count started");
        drop(call);
        server.wait_for("count cancelled");
    }
}

#[test]
fn hanging_up_leaves_a_legacy_call_running() {
    for meta in [json!({}), json!({"progressToken": 1})] {
        let server = Orders::start(&[], &[]);
        let params = json!({"name": "count_stock", "arguments": {"millis": 300}, "_meta": meta});
        let call = server.client().legacy(json!({})).send("tools/call", params);
        server.wait_for("count started");
        drop(call);
        server.wait_for("count finished");
    }
}

#[test]
fn a_notification_cancels_a_legacy_call_of_its_own_session_only() {
    let server = Orders::start(&[], &[]);
    let (own, other) = (
        server.client().legacy(json!({})),
        server.client().legacy(json!({})),
    );
    let call = own.start("count_stock", json!({"millis": ENDLESS}));
    server.wait_for("count started");

    let cancel = json!({"method": "notifications/cancelled", "params": {"requestId": 7}});
    assert_eq!(other.post(cancel.clone()).status, 202);
    assert_eq!(
        (other.account().status, server.count("count cancelled")),
        (200, 0)
    );
    assert_eq!(own.post(cancel).status, 202);
    server.wait_for("count cancelled");
    assert!(
        !Reply::read(call).body.contains("jsonrpc"),
        "a cancelled call gets no response"
    );
    assert_eq!(own.account().status, 200);
}

#[test]
fn a_legacy_client_is_asked_on_the_calls_own_stream() {
    let server = Orders::start(&[], &[]);
    let client = server.client().legacy(json!({"elicitation": {}}));
    let mut messages = BufReader::new(client.start("place_order", json!({"item": "tea"})))
        .lines()
        .filter_map(|line| {
            serde_json::from_str::<Value>(line.unwrap().strip_prefix("data:")?).ok()
        });

    let question = messages.next().unwrap();
    assert_eq!(question["method"], "elicitation/create");
    assert_eq!(server.count("ordered tea"), 0);
    let yes = json!({"action": "accept", "content": {"confirm": true}});
    assert_eq!(
        client
            .post(json!({"id": question["id"], "result": yes}))
            .status,
        202
    );
    assert_eq!(
        messages.next().unwrap()["result"]["structuredContent"]["name"],
        "local"
    );
    assert_eq!(server.count("ordered tea"), 1);
}
