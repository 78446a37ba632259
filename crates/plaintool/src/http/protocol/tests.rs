//! The differential test: whatever the fast lane takes, rmcp would have answered the same.

use serde_json::json;

use super::*;
use crate::http::HttpOptions;
use crate::{Call, Confirm, Effect, Level, Options, Param, Server, Tool};

type HeaderList = Vec<(&'static str, String)>;

fn protocol(max_sessions: Option<NonZeroU32>) -> Protocol {
    let description = "Repeat a text, exactly as the call has sent it. Use it only to compare how \
        the two lanes answer the same request. Read-only. Returns: the text, unchanged.";
    let echo = |name: &str, level| {
        Tool::builder(name, description, Effect::Reads, level)
            .param(Param::of::<String>("text", "What to repeat."))
    };
    let answer = |call: Call| call.arg::<String>("text");
    let tools = [
        echo("echo", Level::Stable).run(move |call| async move { answer(call) }),
        echo("echo_sync", Level::Beta("It is new.".into())).run_blocking(answer),
        echo("echo_scoped", Level::Stable)
            .scopes(["admin"])
            .run_blocking(answer),
    ];
    let server = Server::new("lanes")
        .confirm(Confirm::Host)
        .tools(tools)
        .meta("example/note", json!(1));
    Protocol::new(
        Engine::new(server, &Options::default(), None).unwrap(),
        max_sessions,
    )
}

fn head(headers: &HeaderList) -> Parts {
    let request = headers
        .iter()
        .fold(Request::post("/mcp"), |request, (name, value)| {
            request.header(*name, value.as_bytes())
        });
    request.body(()).unwrap().into_parts().0
}

/// The status, and the message of a JSON body or an event stream.
async fn outcome(answer: Result<Response, Refusal>) -> (StatusCode, Value) {
    let (head, body) = answer.unwrap_or_else(Response::from).into_parts();
    let body = String::from_utf8(body.collect().await.unwrap().to_bytes().into()).unwrap();
    let message = body
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix("data:"))
        .unwrap_or(&body);
    (
        head.status,
        serde_json::from_str(message).unwrap_or_else(|_| message.into()),
    )
}

fn messages() -> Vec<Value> {
    let mut params = vec![
        json!({"name": "echo"}),
        json!({"name": "nothing"}),
        json!({"name": "echo", "arguments": []}),
    ];
    for name in ["echo", "echo_sync", "echo_scoped"] {
        for text in ["plain", "\"\\\n\u{2028}é😀"] {
            params.push(json!({"name": name, "arguments": {"text": text}}));
        }
    }
    for arguments in [json!(null), json!({"text": 5}), json!({"txet": "a"})] {
        params.push(json!({"name": "echo", "arguments": arguments}));
    }
    for meta in [
        json!({"progressToken": 1}),
        json!({"progressToken": []}),
        json!({"traceparent": "00-1"}),
        json!({"io.modelcontextprotocol/clientInfo": 5}),
        json!({"io.modelcontextprotocol/logLevel": "loud"}),
    ] {
        params.push(json!({"name": "echo", "arguments": {"text": "a"}, "_meta": meta}));
    }
    let calls = params.into_iter().map(|params| ("tools/call", params));
    let lists = [json!({}), json!({"cursor": "x"})].map(|params| ("tools/list", params));
    let ids = [json!(1), json!("one"), json!(i64::MAX), json!(-1)]
        .into_iter()
        .cycle();
    (calls.chain(lists).zip(ids)).map(|((method, params), id)| json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).collect()
}

/// The right headers, and then each of them missing, repeated or altered.
fn variations(right: HeaderList) -> Vec<HeaderList> {
    let mut all = vec![right.clone()];
    for (index, (name, value)) in right
        .iter()
        .enumerate()
        .filter(|(_, (name, _))| *name != "host")
    {
        let others = [&right[..index], &right[index + 1..]].concat();
        let altered = [
            value.to_uppercase(),
            "application/json".into(),
            "2025-06-18".into(),
            MODERN.into(),
            "é".into(),
        ];
        all.extend(altered.map(|value| [others.clone(), vec![(*name, value)]].concat()));
        all.extend([
            others,
            [right.clone(), vec![(*name, value.clone())]].concat(),
        ]);
    }
    all
}

async fn compare_lanes(max_sessions: Option<NonZeroU32>, version: &str) {
    let (protocol, caller) = (protocol(max_sessions), Caller::new("ada", ["read"]));
    let auth = Auth::new(&HttpOptions::default(), &protocol.engine, true).unwrap();
    let send = |headers: &HeaderList, message: &Value| {
        protocol.answer(
            head(headers),
            message.to_string().into(),
            caller.clone(),
            &auth,
        )
    };
    let mut common: HeaderList = vec![
        ("host", "localhost".into()),
        ("accept", "application/json, text/event-stream".into()),
        ("content-type", JSON.into()),
        ("mcp-protocol-version", version.into()),
    ];
    if version != MODERN {
        let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        let opened = send(
            &common,
            &json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}),
        )
        .await
        .unwrap();
        common.extend(
            opened
                .headers()
                .get(SESSION_ID)
                .map(|id| ("mcp-session-id", id.to_str().unwrap().into())),
        );
        send(
            &common,
            &json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        )
        .await
        .unwrap();
    }

    let mut taken = 0;
    for mut message in messages() {
        let mut right = common.clone();
        if version == MODERN {
            message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!(MODERN);
            message["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
            right.push(("mcp-method", message["method"].as_str().unwrap().into()));
            right.extend(
                message["params"]["name"]
                    .as_str()
                    .map(|name| ("mcp-name", name.into())),
            );
        }
        for headers in variations(right) {
            let (parts, body) = (head(&headers), Bytes::from(message.to_string()));
            let read = Headers::of(&parts);
            let Ok(session) = protocol.session(&read, &caller).await else {
                continue;
            };
            if lane::take(
                &protocol.engine,
                &read,
                &body,
                protocol.handshake(session.as_deref()),
                &caller,
            )
            .is_some()
            {
                taken += 1;
                let fast = outcome(send(&headers, &message).await).await;
                let slow = outcome(
                    protocol
                        .forward(parts, body, caller.clone(), session, &auth)
                        .await,
                )
                .await;
                assert_eq!(fast, slow, "{headers:?} {message}");
            }
        }
    }
    assert!(taken >= 50, "the fast lane took only {taken} requests");
}

#[tokio::test]
async fn the_lanes_agree_on_modern_requests() {
    compare_lanes(Some(NonZeroU32::MIN), MODERN).await;
}

#[tokio::test]
async fn the_lanes_agree_in_a_session() {
    for version in ["2025-03-26", "2025-06-18", "2025-11-25"] {
        compare_lanes(Some(NonZeroU32::MIN), version).await;
    }
}

#[tokio::test]
async fn the_lanes_agree_on_legacy_requests_without_sessions() {
    compare_lanes(None, "2025-11-25").await;
}
