//! The `traced` example, against a collector on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use axum::{Router, body::Bytes, routing::post};
use serde_json::json;

use super::client::{Client, Reply};
use super::orders::{Process, program, wait_until};

/// A trace whose id is sixteen of this letter, under a span whose id is eight of its capital.
fn traceparent(letter: u8) -> String {
    let hex = |byte: u8, count| format!("{byte:02x}").repeat(count);
    format!(
        "00-{}-{}-01",
        hex(letter, 16),
        hex(letter.to_ascii_uppercase(), 8)
    )
}

#[test]
fn each_call_is_exported_as_a_span_of_the_clients_trace() {
    let exported = Arc::new(Mutex::new(String::new()));
    let kept = exported.clone();
    let collect = async move |body: Bytes| *kept.lock().unwrap() += &String::from_utf8_lossy(&body);
    let (_runtime, collector) =
        super::mounted::serve(Router::new().route("/v1/traces", post(collect)));
    let mut command = Command::new(program("traced"));
    command
        .args(["--http", "0"])
        .env_clear()
        .envs(std::env::var("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)))
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://{collector}"))
        .env("OTEL_BSP_SCHEDULE_DELAY", "20");
    let mut server = Process(command.stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines();
    let address = log.find_map(|line| {
        line.unwrap()
            .strip_prefix("Serving on http://")?
            .strip_suffix("/mcp")?
            .parse()
            .ok()
    });
    let client = Client::new(address.unwrap());

    let expect = |pieces: &[&str]| {
        wait_until(pieces[0], || {
            pieces
                .iter()
                .all(|piece| exported.lock().unwrap().contains(piece))
        });
        std::mem::take(&mut *exported.lock().unwrap())
    };
    let call = |client: &Client, name, arguments, parent: Option<u8>| {
        let params = json!({"name": name, "arguments": arguments, "_meta": {"traceparent": parent.map(traceparent)}});
        Reply::read(client.send("tools/call", params));
    };
    let with_header = client.with("traceparent", traceparent(b'h'));
    call(
        &with_header,
        "count_words",
        json!({"text": "private words"}),
        Some(b'm'),
    );
    let spans = expect(&[
        "tools/call count_words",
        "gen_ai.tool.name",
        "execute_tool",
        "split",
        "MMMMMMMM",
    ]);
    assert_eq!(spans.matches("mmmmmmmmmmmmmmmm").count(), 2, "{spans}");
    assert!(!spans.contains("private") && !spans.contains("hhhh") && !spans.contains("error.type"));
    call(&with_header, "count_words", json!({}), None);
    expect(&["tool_error", "hhhhhhhhhhhhhhhh", "HHHHHHHH"]);
    call(&client, "nothing", json!({}), Some(b'n'));
    expect(&["-32602", "nnnnnnnnnnnnnnnn"]);
}
