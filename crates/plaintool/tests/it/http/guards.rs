use std::io::{Read, Write};

use serde_json::json;

use super::client::Reply;
use super::orders::{ADA, BOB, Orders, TOKENS};

#[test]
fn a_foreign_host_is_refused_by_naming_the_setting_and_accepted_once_listed() {
    let server = Orders::start(&[], &[]);
    for host in [
        "tools.example",
        "localhost.tools.example",
        "localhost:80@tools.example",
        "",
    ] {
        let client = server.client().with("host", host);
        client.account().assert_refused(403, "--allow-host");
        Reply::read(client.send("server/discover", json!({}))).assert_refused(403, "--allow-host");
    }
    for host in ["localhost", "LOCALHOST:9000", "[::1]", "[::1]:80"] {
        assert_eq!(
            server.client().with("host", host).account().answer()["name"],
            "local"
        );
    }

    let server = Orders::start(&["--allow-host", "other.example, Tools.Example:443"], &[]);
    for host in [
        "tools.example",
        "tools.example:8443",
        "other.example",
        "localhost",
    ] {
        let client = server.client().with("host", host);
        assert_eq!(client.account().answer()["name"], "anonymous");
        assert_eq!(client.legacy(json!({})).account().status, 200);
    }
    server
        .client()
        .with("host", "sub.tools.example")
        .account()
        .assert_refused(403, "--allow-host");
}

#[test]
fn only_the_servers_own_and_listed_origins_get_in() {
    let server = Orders::start(&["--allow-origin", "https://app.example:443/"], &TOKENS);
    let from = |origin: &str| server.client().with("origin", origin);
    for origin in [
        "https://evil.example",
        "null",
        "http://app.example",
        "http://127.0.0.1:1",
    ] {
        let reply = from(origin).bearer(ADA).account();
        reply.assert_refused(403, "--allow-origin");
        assert_eq!(reply.header("access-control-allow-origin"), None);
    }
    assert_eq!(
        from(&format!("http://{}", server.address))
            .bearer(ADA)
            .account()
            .status,
        200
    );

    let page = from("https://app.example");
    let preflight = page
        .with("access-control-request-headers", "authorization")
        .request("OPTIONS", "/mcp");
    assert_eq!(
        preflight.header("access-control-allow-headers"),
        Some("authorization")
    );
    for (reply, status) in [
        (preflight, 204),
        (page.account(), 401),
        (page.bearer(ADA).account(), 200),
    ] {
        assert_eq!(reply.status, status);
        assert_eq!(
            reply.header("access-control-allow-origin"),
            Some("https://app.example")
        );
    }
}

#[test]
fn a_host_or_origin_that_could_never_match_stops_the_start() {
    for host in ["*", "https://tools.example"] {
        assert!(Orders::refusal(&["--allow-host", host], &[]).contains("whole host names"));
    }
    for origin in ["*", "app.example", "https://app.example/page"] {
        assert!(Orders::refusal(&["--allow-origin", origin], &[]).contains("a scheme and"));
    }
}

#[test]
fn the_health_check_needs_no_token_and_no_known_host() {
    let server = Orders::start(&[], &TOKENS);
    let probe = server.client().with("host", "pod.example");
    assert_eq!(
        probe.request("GET", "/health").json(),
        json!({"status": "ok"})
    );
    probe.request("GET", "/").assert_refused(404, "/mcp");
}

#[test]
fn an_oversized_request_is_refused_before_it_is_read() {
    let server = Orders::start(&["--max-request-bytes", "1000"], &[]);
    let client = server.client();
    Reply::read(client.open("POST", "/mcp", 200 << 20)).assert_refused(413, "--max-request-bytes");

    let mut chunked = client.connect();
    let head = "POST /mcp HTTP/1.1\r\nhost: localhost\r\ntransfer-encoding: chunked\r\n\r\n";
    let chunk = format!("200\r\n{}\r\n", " ".repeat(0x200));
    chunked
        .write_all(format!("{head}{chunk}{chunk}").as_bytes())
        .unwrap();
    Reply::read(chunked).assert_refused(413, "1000 bytes");

    let mut long_head = client.connect();
    let _ = write!(
        long_head,
        "GET /health HTTP/1.1\r\ncookie: {}",
        "a".repeat(200_000)
    );
    assert_eq!(Reply::read(long_head).status, 431);
}

#[test]
fn a_large_body_arrives_whole() {
    let server = Orders::start(&[], &[]);
    let params = json!({"name": "get_account", "_meta": {"padding": "x".repeat(3 << 20)}});
    assert_eq!(
        Reply::read(server.client().send("tools/call", params)).answer()["name"],
        "local"
    );
}

#[test]
fn silent_and_slow_connections_are_closed() {
    let server = Orders::start(&["--idle-timeout", "1"], &[]);
    let client = server.client();
    let (silent, mut half_a_head) = (client.connect(), client.connect());
    half_a_head
        .write_all(b"POST /mcp HTTP/1.1\r\nhost: loc")
        .unwrap();
    Reply::read(client.open("POST", "/mcp", 100)).assert_refused(408, "--idle-timeout");
    for mut stream in [silent, half_a_head] {
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn a_connection_past_the_limit_is_served_once_another_ends() {
    let server = Orders::start(&["--max-connections", "1"], &[]);
    let first = server.client().start("count_stock", json!({"millis": 300}));
    server.wait_for("count started");
    assert_eq!(server.client().account().status, 200);
    assert_eq!(server.count("count finished"), 1);
    assert_eq!(Reply::read(first).answer()["result"], 42);
}

#[test]
fn one_callers_flood_does_not_limit_another() {
    let server = Orders::start(&["--rate-limit", "1"], &TOKENS);
    let ada = server.client().bearer(ADA);
    let (served, refusal) = (0..1000)
        .map(|sent| (sent, ada.account()))
        .find(|(_, reply)| reply.status != 200)
        .unwrap();
    assert!(served >= 10);
    refusal.assert_refused(429, "--rate-limit");
    assert_eq!(refusal.header("retry-after"), Some("1"));
    assert_eq!(server.client().bearer(BOB).account().status, 200);
}

#[test]
fn garbage_gets_a_client_error_and_the_server_lives() {
    let server = Orders::start(&[], &[]);
    let nested = "[".repeat(100_000);
    for client in [server.client(), server.client().legacy(json!({}))] {
        for body in [
            &b""[..],
            b"{oops",
            b"\xff",
            b"[]",
            b"null",
            nested.as_bytes(),
        ] {
            let reply = Reply::read(client.send_bytes(body));
            assert!((400..500).contains(&reply.status), "{reply:?}");
        }
        assert_eq!(client.account().status, 200);
    }
}
