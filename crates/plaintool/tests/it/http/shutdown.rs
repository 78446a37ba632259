use std::io::Read;
use std::net::TcpStream;
use std::process::Command;

use serde_json::json;

use super::client::{Client, Reply};
use super::orders::{Orders, wait_until};

fn terminate(server: &Orders) {
    let command = format!("kill -TERM {}", server.process.0.id());
    assert!(
        Command::new("sh")
            .args(["-c", &command])
            .status()
            .unwrap()
            .success()
    );
}

fn assert_exits_cleanly(mut server: Orders) {
    wait_until("the exit", || {
        server.process.0.try_wait().unwrap().is_some()
    });
    assert!(server.process.0.wait().unwrap().success());
}

#[test]
fn running_calls_finish_and_open_streams_do_not_hold_up_the_exit() {
    let server = Orders::start(&["--shutdown-timeout", "3600"], &[]);
    let (modern, legacy) = (server.client(), server.client().legacy(json!({})));
    let mut stream = legacy.open("GET", "/mcp", 0);
    stream.read_exact(&mut [0]).unwrap();
    let _idle = modern.connect();

    let count = |client: &Client, meta| {
        let params = json!({"name": "count_stock", "arguments": {"millis": 1500}, "_meta": meta});
        client.send("tools/call", params)
    };
    let calls = [
        count(&modern, json!({})),
        count(&modern, json!({"progressToken": 1})),
        count(&legacy, json!({})),
        count(&modern.legacy(json!({})), json!({"progressToken": 1})),
    ];
    wait_until("four counts", || server.count("count started") == 4);
    terminate(&server);
    wait_until("the listener's end", || {
        TcpStream::connect(server.address).is_err()
    });
    for call in calls {
        assert_eq!(Reply::read(call).answer()["result"], 42);
    }
    assert_exits_cleanly(server);
}

#[test]
fn an_endless_call_is_cancelled_when_the_time_is_up() {
    let server = Orders::start(&["--shutdown-timeout", "0"], &[]);
    let _call = server
        .client()
        .start("count_stock", json!({"millis": 3_600_000}));
    server.wait_for("count started");
    terminate(&server);
    server.wait_for("count cancelled");
    assert_exits_cleanly(server);
}
