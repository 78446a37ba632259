//! What a caller who is refused a resource can learn of it.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use axum::Router;
use plaintool::http::BearerToken;
use plaintool::{Caller, Options, prelude::*};
use tokio::runtime::Runtime;

use super::client::{Client, Events, Reply};
use super::orders::{ADA, BOB};

/// Ada again, without her scope.
const NARROW: &str = "narrow-token-0123456789";

struct Shared(AtomicBool);

/// One page of notes.
#[resource(uri = "notes://{page}")]
async fn note(
    shared: &Shared,
    context: &Context,
    /// Which page.
    #[arg(complete = pages)]
    page: String,
) -> Result<String> {
    match page.as_str() {
        "public" => Ok(page),
        // The read that follows a change finds it down.
        "flaky" if !shared.0.swap(true, SeqCst) => Err(Error::unavailable("It is down.")),
        "flaky" => Ok(page),
        "shared" if shared.0.load(SeqCst) => Ok(page),
        _ if context.caller().has_scope("secrets") => Ok(page),
        "hidden" => Err(Error::not_found("There is no such page.")),
        _ => Err(Error::forbidden("It is not yours.")),
    }
}

fn pages(_: &str) -> Vec<String> {
    ["hidden", "public", "secret"].map(String::from).into()
}

/// Stop sharing, and announce a change of one page.
///
/// Use it only from the tests of the library itself. Read-only. Returns: `result`, always true.
#[tool(reads, stable)]
async fn touch_page(
    shared: &Shared,
    context: &Context,
    /// Which page.
    page: String,
) -> bool {
    shared.0.store(false, SeqCst);
    context.resource_changed(format!("notes://{page}"));
    true
}

fn start() -> (Runtime, Client) {
    let mut options = Options::default();
    options.http.tokens = [
        (ADA, Caller::new("ada", ["secrets"])),
        (NARROW, Caller::new("ada", ["other"])),
        (BOB, Caller::new("bob", ["other"])),
    ]
    .map(|(token, caller)| BearerToken {
        token: Secret::new(token),
        caller,
    })
    .into();
    let server = Server::new("notes")
        .state(Shared(true.into()))
        .tools(tools![touch_page])
        .resources(resources![note]);
    let app = Router::new().route_service("/mcp", server.into_service(options).unwrap());
    let (runtime, address) = super::mounted::serve(app);
    (runtime, Client::new(address))
}

fn listen(client: &Client, uris: &[&str]) -> std::net::TcpStream {
    let params = json!({"notifications": {"resourceSubscriptions": uris}});
    client.send("subscriptions/listen", params)
}

fn subscribe(client: &Client, uri: &str) -> Value {
    Reply::read(client.send("resources/subscribe", json!({"uri": uri}))).json()
}

/// Changes this page, and sees only the public one's changes come.
fn assert_unheard(page: &str, client: &Client, events: &mut Events) {
    for _ in 0..3 {
        for page in [page, "public"] {
            client.call("touch_page", json!({"page": page})).result();
        }
        assert_eq!(events.next().unwrap()["params"]["uri"], "notes://public");
    }
}

#[test]
fn a_subscription_is_refused_as_a_read_is_in_both_eras() {
    let (_runtime, client) = start();
    let bob = client.bearer(BOB);
    let legacy = bob.legacy(json!({}));
    for uri in ["notes://secret", "notes://hidden", "other://page"] {
        let read = Reply::read(legacy.send("resources/read", json!({"uri": uri}))).json();
        assert!(read["error"].is_object());
        assert_eq!(subscribe(&legacy, uri)["error"], read["error"]);
        let refused = Reply::read(listen(&bob, &[uri])).json();
        assert_eq!(refused["error"]["message"], read["error"]["message"]);
    }
}

#[test]
fn only_what_may_be_read_is_acknowledged_and_told_of() {
    let (_runtime, client) = start();
    let bob = client.bearer(BOB);
    let uris = ["notes://secret", "notes://shared", "notes://public"];
    let mut events = Events::new(listen(&bob, &uris));
    let acknowledged = &events.next().unwrap()["params"]["notifications"];
    assert_eq!(acknowledged["resourceSubscriptions"], json!(uris[1..]));
    assert_unheard("secret", &bob, &mut events);
    assert_unheard("shared", &bob, &mut events);
}

#[test]
fn a_session_stops_hearing_of_what_its_new_token_may_not_read() {
    let (_runtime, client) = start();
    let ada = client.bearer(ADA).legacy(json!({}));
    for uri in ["notes://secret", "notes://public"] {
        assert_eq!(subscribe(&ada, uri)["result"], json!({}));
    }
    let mut events = Events::new(ada.open("GET", "/mcp", 0));
    ada.call("touch_page", json!({"page": "secret"})).result();
    assert_eq!(events.next().unwrap()["params"]["uri"], "notes://secret");
    assert_unheard("secret", &ada.bearer(NARROW), &mut events);
}

#[test]
fn a_change_is_told_once_its_resource_can_be_read_again() {
    let (_runtime, client) = start();
    let bob = client.bearer(BOB);
    let mut events = Events::new(listen(&bob, &["notes://flaky"]));
    events.next().unwrap();
    bob.call("touch_page", json!({"page": "flaky"})).result();
    assert_eq!(events.next().unwrap()["params"]["uri"], "notes://flaky");
}

#[test]
fn a_refused_resource_is_not_suggested() {
    let (_runtime, client) = start();
    let params = json!({
        "ref": {"type": "ref/resource", "uri": "notes://{page}"},
        "argument": {"name": "page", "value": ""},
    });
    let suggested = |token| {
        let reply = client
            .bearer(token)
            .send("completion/complete", params.clone());
        Reply::read(reply).result()["completion"]["values"].take()
    };
    assert_eq!(suggested(ADA), json!(["hidden", "public", "secret"]));
    assert_eq!(suggested(BOB), json!(["public"]));
}
