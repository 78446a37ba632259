//! Tokens that change, expire or outlive their issuer while a client is at work.

use axum::Router;
use plaintool::{Effect, Options, Server};
use serde_json::json;

use super::{Issuer, Key, METADATA, RESOURCE, now};
use crate::http::client::{Client, Events};
use crate::http::{mounted, orders::wait_until};
use crate::support::builder;

#[test]
fn a_client_logs_in_to_read_and_steps_up_to_write_without_losing_that() {
    let issuer = Issuer::start();
    let tool = |name, effect, scope| {
        builder(name, effect)
            .scopes([scope])
            .run_blocking(|_| Ok(true))
    };
    let tools = [
        tool("get_note", Effect::Reads, "read"),
        tool("add_note", Effect::Adds, "write"),
    ];
    let mut options = Options::default();
    options.http.oauth.issuer = Some(issuer.url.clone());
    options.http.oauth.resource = Some(RESOURCE.into());
    let service = Server::new("notes").tools(tools).into_service(options);
    let (_runtime, address) = mounted::serve(Router::new().fallback_service(service.unwrap()));

    let client = Client::new(address);
    assert_eq!(
        client.request("GET", METADATA).json()["scopes_supported"],
        json!(["read"])
    );
    let reader = client.bearer(&issuer.token(json!({"scope": "read email"})));
    let refused = reader.call("add_note", json!({}));
    let challenge = refused.header("www-authenticate").unwrap();
    assert!(challenge.contains(r#"scope="read write""#), "{challenge}");
}

#[test]
fn a_scope_can_be_required_of_every_caller() {
    let issuer = Issuer::start();
    let server = issuer.server(&["--require-scope", "shop"]);
    let client = server.client();
    assert_eq!(
        client.request("GET", METADATA).json()["scopes_supported"],
        json!(["shop"])
    );
    let with = |scope| client.bearer(&issuer.token(json!({"scope": scope})));
    let write = with("shop").call("place_order", json!({"item": "tea"}));
    for (reply, status, scopes) in [
        (client.account(), 401, "shop"),
        (with("openid").account(), 403, "shop"),
        (with("openid").request("GET", "/mcp"), 403, "shop"),
        (write, 403, "orders:write shop"),
    ] {
        assert_eq!(reply.status, status);
        let challenge = reply.header("www-authenticate").unwrap();
        assert!(
            challenge.contains(&format!("scope={scopes:?}")),
            "{challenge}"
        );
    }
    assert_eq!(with("shop").account().status, 200);
}

#[test]
fn a_stream_closes_when_its_token_expires() {
    let issuer = Issuer::start();
    let server = issuer.server(&[]);
    let session = server
        .client()
        .bearer(&issuer.token(json!({})))
        .legacy(json!({}));
    // Clocks may differ by 30 seconds, so this has a few left.
    let token = issuer.token(json!({"exp": now() - 22}));
    let modern = server.client().bearer(&token);
    let streams = [
        Events::new(session.bearer(&token).open("GET", "/mcp", 0)),
        Events::new(modern.send("subscriptions/listen", json!({"notifications": {}}))),
    ];
    for events in streams {
        assert!(events.count() <= 1);
    }
    wait_until("the refusal", || modern.account().status == 401);
}

#[test]
fn a_form_is_answered_only_with_the_scopes_of_its_call() {
    let issuer = Issuer::start();
    let server = issuer.server(&[]);
    let writer = issuer.token(json!({"scope": "orders:write"}));
    let session = server
        .client()
        .bearer(&writer)
        .legacy(json!({"elicitation": {}}));
    let mut events = Events::new(session.start("place_order", json!({"item": "tea"})));
    let question = events.next().unwrap();
    let yes =
        json!({"id": question["id"], "result": {"action": "accept", "content": {"confirm": true}}});

    let reader = session.bearer(&issuer.token(json!({})));
    reader.post(yes.clone()).assert_refused(403, "orders:write");
    assert_eq!(server.count("ordered tea"), 0);
    assert_eq!(session.post(yes.clone()).status, 202);
    assert_eq!(
        events.next().unwrap()["result"]["structuredContent"]["name"],
        "ada"
    );
    wait_until("the call's end", || reader.post(yes.clone()).status != 403);
    assert_eq!(server.count("ordered tea"), 1);
}

#[test]
fn an_issuer_under_maintenance_costs_no_keys() {
    let issuer = Issuer::start();
    let server = issuer.server(&[]);
    issuer.published.lock().unwrap().is_under_maintenance = true;
    let unknown = Key::new("second").sign(&issuer.claims(json!({})));
    let reply = server.client().bearer(&unknown).account();
    assert_eq!(
        (reply.status, reply.header("retry-after")),
        (503, Some("5"))
    );
    server.wait_for_log("without a list of `keys`");
    assert_eq!(
        server
            .client()
            .bearer(&issuer.token(json!({})))
            .account()
            .status,
        200
    );
}
