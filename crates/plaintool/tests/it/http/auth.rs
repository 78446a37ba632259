use serde_json::json;

use super::client::Reply;
use super::orders::{ADA, BOB, Orders, TOKENS};

#[test]
fn beyond_loopback_the_server_does_not_start_without_authentication() {
    let said = Orders::try_start("0.0.0.0:0", &[], &[]).err().unwrap();
    assert!(
        said.contains("PLAINTOOL_TOKEN") && said.contains("--allow-unauthenticated"),
        "{said}"
    );
}

#[test]
fn a_token_names_its_caller() {
    let server = Orders::start(
        &[],
        &[
            ("PLAINTOOL_TOKEN", "plain-token-0123456789==\r\n"),
            ("PLAINTOOL_TOKEN_CI_BOT", BOB),
            ("PLAINTOOL_TOKENIZER", "x"),
        ],
    );
    let client = server.client();
    assert_eq!(
        client.bearer("plain-token-0123456789==").account().answer()["name"],
        "default"
    );
    let bot = client.with("authorization", format!("bearer  {BOB}"));
    assert_eq!(bot.account().answer()["name"], "ci_bot");
    assert_eq!(bot.legacy(json!({})).account().answer()["name"], "ci_bot");
    let with_progress = json!({"name": "get_account", "_meta": {"progressToken": 1}});
    assert_eq!(
        Reply::read(bot.send("tools/call", with_progress)).answer()["name"],
        "ci_bot"
    );
}

#[test]
fn a_missing_or_wrong_token_is_challenged() {
    let server = Orders::start(&[], &TOKENS);
    let client = server.client();
    let basic = client.with("authorization", format!("Basic {ADA}"));
    for reply in [
        client.account(),
        basic.account(),
        client.request("GET", "/mcp"),
        client.request("DELETE", "/mcp"),
    ] {
        assert_eq!(
            (reply.status, reply.header("www-authenticate")),
            (401, Some("Bearer realm=\"mcp\""))
        );
    }
    let reply = client.bearer(&ADA[1..]).account();
    assert_eq!(reply.status, 401);
    assert!(
        reply
            .header("www-authenticate")
            .unwrap()
            .contains("error=\"invalid_token\"")
    );
}

#[test]
fn a_weak_or_shared_token_stops_the_start() {
    for (token, cause) in [
        ("", "is empty"),
        ("short", "16 or more"),
        ("${THE_SECRET_OF_ADA}", "did not expand"),
    ] {
        let said = Orders::refusal(&[], &[("PLAINTOOL_TOKEN_ADA", token)]);
        assert!(said.contains(cause), "{said}");
    }
    let said = Orders::refusal(
        &[],
        &[("PLAINTOOL_TOKEN_A", ADA), ("PLAINTOOL_TOKEN_B", ADA)],
    );
    assert!(
        said.contains("the same bearer token") && !said.contains(ADA),
        "{said}"
    );
}

#[test]
fn a_missing_scope_is_named_and_nothing_runs() {
    let server = Orders::start(&["--confirm", "host"], &TOKENS);
    let (bob, tea) = (server.client().bearer(BOB), json!({"item": "tea"}));
    let with_progress =
        json!({"name": "place_order", "arguments": tea, "_meta": {"progressToken": 1}});
    for client in [bob.legacy(json!({})), bob] {
        for reply in [
            client.call("place_order", tea.clone()),
            Reply::read(client.send("tools/call", with_progress.clone())),
        ] {
            reply.assert_refused(403, "orders:write");
            let challenge = reply.header("www-authenticate").unwrap();
            assert!(
                challenge.starts_with(r#"Bearer error="insufficient_scope", scope="orders:write""#)
            );
        }
    }
    assert_eq!(server.count("ordered tea"), 0);
    assert_eq!(
        server
            .client()
            .bearer(ADA)
            .call("place_order", tea)
            .answer()["name"],
        "ada"
    );
    assert_eq!(server.count("ordered tea"), 1);
}

#[test]
fn a_confirmation_works_only_for_the_caller_who_got_it() {
    let server = Orders::start(
        &[],
        &[&TOKENS[..], &[("PLAINTOOL_SCOPES_BOB", "orders:write")]].concat(),
    );
    let (ada, bob) = (server.client().bearer(ADA), server.client().bearer(BOB));
    let preview = ada.call("place_order", json!({"item": "tea"})).answer();
    let confirmed = json!({"item": "tea", "confirmation": preview["confirmation"]});
    assert_eq!(
        bob.call("place_order", confirmed.clone()).answer()["error_type"],
        "not_confirmed"
    );
    assert_eq!(ada.call("place_order", confirmed).answer()["name"], "ada");
    assert_eq!(server.count("ordered tea"), 1);
}
