use serde_json::json;

use super::client::{Client, Reply};
use super::orders::{ADA, BOB, Orders, TOKENS};

#[test]
fn a_session_does_not_exist_for_another_caller() {
    let server = Orders::start(&[], &TOKENS);
    let ada = server.client().bearer(ADA).legacy(json!({}));
    let bob = ada.bearer(BOB);
    let ping = Reply::read(bob.send("ping", json!({})));
    for reply in [
        bob.account(),
        ping,
        bob.request("GET", "/mcp"),
        bob.request("DELETE", "/mcp"),
    ] {
        assert_eq!(reply.status, 404, "{reply:?}");
    }
    assert_eq!(ada.account().answer()["name"], "ada");
}

#[test]
fn a_deleted_session_is_gone_with_its_calls() {
    let server = Orders::start(&[], &[]);
    let client = server.client().legacy(json!({}));
    let _call = client.start("count_stock", json!({"millis": 3_600_000}));
    server.wait_for("count started");
    assert_eq!(client.request("DELETE", "/mcp").status, 204);
    assert_eq!(client.account().status, 404);
    server.wait_for("count cancelled");
}

#[test]
fn past_the_limit_the_caller_with_the_most_sessions_loses_the_stalest() {
    let server = Orders::start(&["--max-sessions", "3"], &TOKENS);
    let open = |token| server.client().bearer(token).legacy(json!({}));
    let (bobs, used, unused) = (open(BOB), open(ADA), open(ADA));
    assert_eq!(used.account().status, 200);
    let newest = open(ADA);
    let statuses = [bobs, used, unused, newest].map(|client| client.account().status);
    assert_eq!(statuses, [200, 200, 404, 200]);
}

#[test]
fn without_sessions_any_server_answers_a_legacy_client() {
    let server = Orders::start(&["--stateless"], &[]);
    let never_introduced = server.client().with("mcp-protocol-version", "2025-11-25");
    assert_eq!(never_introduced.account().answer()["name"], "local");

    // Nothing remembers that the client can ask its user, so it gets a token.
    let client = server.client().legacy(json!({"elicitation": {}}));
    assert!(
        client.call("place_order", json!({"item": "tea"})).answer()["confirmation"].is_string()
    );
}

#[test]
fn a_client_that_may_be_gemini_cli_gets_no_output_schemas() {
    let has_schemas = |client: Client| {
        let listed = Reply::read(client.send("tools/list", json!({}))).result();
        assert!(listed["tools"][0]["inputSchema"].is_object());
        listed["tools"][0].get("outputSchema").is_some()
    };
    let server = Orders::start(&[], &[]);
    assert!(has_schemas(server.client().legacy(json!({}))));
    assert!(!has_schemas(
        server
            .client()
            .legacy_as("gemini-cli-mcp-client", json!({}))
    ));

    let replica = Orders::start(&["--stateless"], &[]);
    assert!(has_schemas(replica.client()));
    assert!(!has_schemas(replica.client().legacy(json!({}))));
}
