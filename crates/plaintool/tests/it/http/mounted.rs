//! The service inside an application's own axum router.

use axum::{Extension, Router, routing::get};
use plaintool::http::{BearerToken, HttpService};
use plaintool::{Caller, Effect, Options, ToolSet, prelude::*};
use serde_json::value::RawValue;
use tokio::runtime::Runtime;

use super::client::{Client, Events};
use super::orders::ADA;

/// Show which account the user is signed in with.
///
/// Use it when the user asks who they are signed in as. Read-only. Returns: `result`, the name.
#[tool(reads, stable)]
fn get_account(context: &Context) -> String {
    context.caller().id().unwrap_or_default().into()
}

/// Serves `app` on a loopback port for as long as the runtime lives.
pub fn serve(app: Router) -> (Runtime, std::net::SocketAddr) {
    let runtime = Runtime::new().unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let address = listener.local_addr().unwrap();
    runtime.spawn(axum::serve(listener, app).into_future());
    (runtime, address)
}

fn service(options: Options) -> HttpService {
    Server::new("mounted")
        .tools(tools![get_account])
        .into_service(options)
        .unwrap()
}

#[test]
fn it_serves_both_eras_beside_other_routes_and_keeps_its_guards() {
    let mut options = Options::default();
    options.http.tokens = vec![BearerToken {
        token: Secret::new(ADA),
        caller: Caller::unrestricted("ada"),
    }];
    let app = Router::new()
        .route("/", get(async || "home"))
        .route_service("/mcp", service(options));
    let (_runtime, address) = serve(app);

    let client = Client::new(address);
    assert_eq!(client.request("GET", "/").body, "home");
    assert_eq!(client.account().status, 401);
    let ada = client.bearer(ADA);
    assert_eq!(ada.account().answer()["result"], "ada");
    assert_eq!(ada.legacy(json!({})).account().answer()["result"], "ada");
    assert_eq!(ada.with("host", "tools.example").account().status, 403);
}

#[test]
fn it_stays_closed_until_the_application_names_the_caller() {
    let app = Router::new().nest_service("/mcp", service(Options::default()));
    let (_runtime, address) = serve(app.clone());
    Client::new(address)
        .account()
        .assert_refused(401, "allow_unauthenticated");

    let (_runtime, address) = serve(app.layer(Extension(Caller::unrestricted("eve"))));
    assert_eq!(Client::new(address).account().answer()["result"], "eve");
}

#[test]
fn both_eras_hear_of_a_new_tool_and_get_its_result_as_it_was_written() {
    const RESULT: &str = r#""content":[{"type":"new"}],"isError":true,"structuredContent":{"n":12345678901234567890.10}"#;
    let set = ToolSet::default();
    let mut options = Options::default();
    options.http.allow_unauthenticated = true;
    let service = Server::new("mounted")
        .tool_set(&set)
        .into_service(options)
        .unwrap();
    let (_runtime, address) = serve(Router::new().route_service("/mcp", service));
    let modern = Client::new(address);
    let legacy = modern.legacy(json!({}));
    let wanted = json!({"notifications": {"toolsListChanged": true}});
    let mut listening = Events::new(modern.send("subscriptions/listen", wanted));
    listening.next().unwrap();
    let streams = [listening, Events::new(legacy.open("GET", "/mcp", 0))];

    // One that asks takes the slow lane.
    let tool = crate::imported::import(json!({"name": "late"}), Effect::Reads).asks();
    set.replace([tool.run_blocking(|_| Ok(RawValue::from_string(format!("{{{RESULT}}}"))?))])
        .unwrap();
    for (mut events, client) in streams.into_iter().zip([modern, legacy]) {
        assert_eq!(
            events.next().unwrap()["method"],
            "notifications/tools/list_changed"
        );
        let reply = client.call("late", json!({}));
        assert!(
            reply.body.contains(RESULT) && reply.json()["id"] == 7,
            "{reply:?}"
        );
    }
}

#[test]
fn a_resumed_stream_has_the_result_again() {
    let mut options = Options::default();
    options.http.allow_unauthenticated = true;
    let (_runtime, address) = serve(Router::new().route_service("/mcp", service(options)));
    let client = Client::new(address).legacy(json!({}));
    // An `Accept` in this order is left to rmcp.
    let first = client
        .with("accept", "text/event-stream,application/json")
        .account();
    let opening = first
        .body
        .lines()
        .find_map(|line| line.strip_prefix("id:"))
        .unwrap();
    let resumed = client
        .with("last-event-id", opening.trim())
        .open("GET", "/mcp", 0);
    assert_eq!(Events::new(resumed).next().unwrap(), first.json());
    assert_eq!(first.answer()["result"], "anonymous");
}
