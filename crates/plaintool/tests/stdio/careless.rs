//! What a careless client, or a careless tool, cannot do to the server.

use serde_json::json;

use crate::process::*;

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        prints_and_child_processes_cannot_touch_the_stream,
        a_bad_line_does_not_end_the_server,
        half_a_surrogate_pair_is_read_as_a_replacement_character,
        a_request_whose_id_can_be_read_gets_an_answer,
        a_panic_is_answered_and_logged_without_secrets,
        a_blocking_tool_holds_up_no_other_call,
        a_blocked_call_still_times_out,
        requests_that_share_an_id_are_each_answered,
    ]
}

fn prints_and_child_processes_cannot_touch_the_stream() {
    let mut server = Process::legacy();
    assert_eq!(
        server.call("noisy", json!({})),
        json!({"read": 0, "child": true})
    );
    assert_eq!(server.finish().len(), 0);
    let log = server.log();
    assert!(
        log.contains("stray") && log.contains("--read-only"),
        "{log}"
    );
}

fn a_bad_line_does_not_end_the_server() {
    let mut server = Process::spawn(&[]);
    server.write(b"\n{oops\n\xff\n[]\n7\n{\"jsonrpc\":\"2.0\",\"id\":99,\"result\":{}}\n");
    let request = server.message(
        "tools/call",
        json!({"name": "echo", "_meta": modern_meta(json!({}))}),
    );
    server.write(format!("\u{feff}{request}\r\n").as_bytes());
    assert_eq!(text_of(&server.reply(&request["id"])), json!({"times": 1}));

    // The last line needs no line end.
    server.write(request.to_string().as_bytes());
    assert_eq!(server.finish().len(), 1);
}

fn a_request_whose_id_can_be_read_gets_an_answer() {
    let mut server = Process::connect(LEGACY, json!({}), &["--max-request-bytes", "100000"]);
    let call = |value: &[u8]| {
        [
            br#"{"method":"tools/call","params":{"name":"echo","arguments":{"id":1,"value":"#,
            value,
            br#"}},"jsonrpc":"2.0","id":"k"}"#,
        ]
        .concat()
    };
    for (line, code) in [
        (call(b"\"\xff\""), -32700),
        (
            call(&[b"[".repeat(40_000), b"]".repeat(40_000)].concat()),
            -32700,
        ),
        (
            call(format!("\"{}\"", "\\\"}".repeat(100_000)).as_bytes()),
            -32600,
        ),
        (
            br#"{"jsonrpc":"2.0","id":"k","method":"tools/ca"#.to_vec(),
            -32700,
        ),
        (
            br#"{"jsonrpc":"1.0","id":"k","method":"ping"}"#.to_vec(),
            -32600,
        ),
        (br#"{"jsonrpc":"2.0","id":"k"}"#.to_vec(), -32600),
        (
            br#"[{"jsonrpc":"2.0","id":"k","method":"ping"}]"#.to_vec(),
            -32600,
        ),
        (
            br#"{"jsonrpc":"2.0","id":"k","method":"no/such"}"#.to_vec(),
            -32601,
        ),
        (
            br#"{"jsonrpc":"2.0","id":"k","method":"tools/call","params":{"name":7}}"#.to_vec(),
            -32602,
        ),
    ] {
        server.write(&[&line[..], b"\n"].concat());
        assert_eq!(
            server.reply(&json!("k"))["error"]["code"],
            code,
            "{}",
            String::from_utf8_lossy(&line[..line.len().min(99)])
        );
    }
    server.write(b"{\"jsonrpc\":\"2.0\",\"id\":1.5,\"method\":\"ping\"}\n");
    assert_eq!(server.reply(&json!(1.5))["error"]["code"], -32600);
    assert_eq!(server.call("echo", json!({})), json!({"times": 1}));
}

fn a_panic_is_answered_and_logged_without_secrets() {
    let mut server = Process::legacy();
    let error = server.call("panic", json!({}));
    assert_eq!(error["error_type"], "internal");
    assert_eq!(server.call("echo", json!({})), json!({"times": 1}));

    let (message, log) = (error["error"].as_str().unwrap(), server.log());
    let reference = message.rsplit(' ').next().unwrap().trim_end_matches('.');
    assert!(
        !message.contains("key") && !log.contains("canary"),
        "{message} {log}"
    );
    assert!(
        log.lines()
            .any(|line| line.contains(reference) && line.contains("with the key [redacted]")),
        "{log}"
    );
}

fn a_blocking_tool_holds_up_no_other_call() {
    let mut server = Process::legacy();
    for tool in ["block", "block_in_async"].repeat(8) {
        server.begin_call(tool, json!({"ms": 600_000}));
    }
    assert_eq!(server.call("echo", json!({})), json!({"times": 1}));
    assert_eq!(
        server.call("sleep", json!({"ms": 1})),
        json!({"result": null})
    );
    assert_eq!(server.request("ping", json!({}))["result"], json!({}));
}

fn a_blocked_call_still_times_out() {
    let mut server = Process::connect(LEGACY, json!({}), &["--timeout", "100ms"]);
    // The first runs on the reading thread, and the second on a worker.
    for tool in ["block", "block", "block_in_async", "sleep"] {
        assert_eq!(
            server.call(tool, json!({"ms": 600_000}))["error_type"],
            "timeout"
        );
    }
}

fn requests_that_share_an_id_are_each_answered() {
    let mut server = Process::legacy();
    let sleep = json!({"name": "sleep", "arguments": {"ms": 10}});
    for (method, params) in [("ping", json!({})), ("tools/call", sleep)] {
        let request = server.message(method, params);
        server.write(format!("{request}\n").repeat(20).as_bytes());
    }
    assert_eq!(server.finish().len(), 40);
}

fn half_a_surrogate_pair_is_read_as_a_replacement_character() {
    let mut server = Process::legacy();
    let request = server.message(
        "tools/call",
        json!({"name": "echo", "arguments": {"value": "@"}}),
    );
    let halves = r"\ud83d \ude00 \ud83d\ud83d\ude00 \\ud83d \uD83D";
    server.write(format!("{request}\n").replace('@', halves).as_bytes());
    assert_eq!(
        text_of(&server.reply(&request["id"]))["value"],
        "\u{fffd} \u{fffd} \u{fffd}😀 \\ud83d \u{fffd}"
    );
}
