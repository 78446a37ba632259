//! Connections that only wait, in numbers that use up a limit.

use std::io::Write;

use serde_json::json;

use super::client::{Events, Reply};
use super::orders::{ADA, BOB, Orders, TOKENS};

/// Longer than a test's client waits, so that no connection ends by itself.
const PATIENT: [&str; 2] = ["--idle-timeout", "600"];

#[test]
#[cfg(unix)]
fn idle_connections_past_the_limit_of_descriptors_stop_nothing() {
    let server = Orders::with_descriptors(64, &PATIENT);
    let client = server.client();
    let _idle: Vec<_> = (0..80).map(|_| client.connect()).collect();
    // It opens a file, so it needs a descriptor of its own.
    let counted = client.call("count_stock", json!({"millis": 1}));
    assert_eq!(counted.answer()["result"], 42);
}

#[test]
fn connections_that_stall_in_a_head_give_way() {
    let flags = [&PATIENT[..], &["--max-connections", "2"]].concat();
    let server = Orders::start(&flags, &[]);
    let client = server.client();
    for earlier in ["", "GET /health HTTP/1.1\r\nhost: localhost\r\n\r\n"] {
        let stall = |_| {
            let mut connection = client.connect();
            let sent = format!("{earlier}POST /mcp HTTP/1.1\r\nhost: loc");
            connection.write_all(sent.as_bytes()).unwrap();
            connection
        };
        let _stalled: Vec<_> = (0..2).map(stall).collect();
        assert_eq!(client.account().status, 200);
    }
}

#[test]
fn stalled_uploads_and_streams_give_way_and_a_running_call_does_not() {
    let flags = [&PATIENT[..], &["--max-connections", "4"]].concat();
    let server = Orders::start(&flags, &TOKENS);
    let ada = server.client().bearer(ADA);
    let bob = server.client().bearer(BOB);
    let running = ada.start("count_stock", json!({"millis": 3000}));
    server.wait_for("count started");

    let uploads: Vec<_> = (0..3).map(|_| bob.open("POST", "/mcp", 100)).collect();
    assert_eq!(ada.account().status, 200);
    drop(uploads);

    let listen = json!({"notifications": {}});
    let stream = |_| Events::new(bob.send("subscriptions/listen", listen.clone()));
    let _streams: Vec<_> = (0..4).map(stream).collect();
    assert_eq!(ada.account().status, 200);
    assert_eq!(Reply::read(running).answer()["result"], 42);
}

#[test]
fn stalled_uploads_keep_no_large_request_waiting() {
    let server = Orders::start(&PATIENT, &[]);
    let client = server.client();
    let stall = |_| {
        let mut upload = client.open("POST", "/mcp", 1 << 20);
        upload.write_all(&vec![b' '; 100_000]).unwrap();
        upload
    };
    let _stalled: Vec<_> = (0..40).map(stall).collect();
    let params = json!({"name": "get_account", "_meta": {"padding": "x".repeat(1 << 20)}});
    assert_eq!(Reply::read(client.send("tools/call", params)).status, 200);
}
