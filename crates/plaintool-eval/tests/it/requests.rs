use std::sync::Barrier;
use std::time::{Duration, Instant};

use plaintool_eval::{Client, ClientOptions, Replies};
use serde_json::{Value, json};

use crate::api::{Api, Response};
use crate::support::{client, model, options, run};

const KEY: &str = "invented-key-0123456789";

fn chats(count: usize) -> Vec<Value> {
    (0..count)
        .map(|at| json!({ "prompt": format!("hello {at}"), "tool": null }))
        .collect()
}

fn client_with(mock: &Api, options: ClientOptions) -> Client {
    Client::new(model("openai/m", &mock.url, Some(KEY)), options).unwrap()
}

fn one_at_a_time(mock: &Api) -> Client {
    client_with(
        mock,
        ClientOptions {
            concurrency: 1,
            ..options()
        },
    )
}

fn caching(mock: &Api, replies: Replies) -> Client {
    client_with(
        mock,
        ClientOptions {
            replies,
            ..options()
        },
    )
}

#[test]
fn passing_failures_are_retried() {
    let failures: [fn() -> Response; 8] = [
        || Response::new(429, "slow down"),
        || Response::new(408, ""),
        || Response::new(500, ""),
        || Response::new(529, "overloaded"),
        || Response::new(400, "").headers("x-should-retry: true\r\n"),
        || Response::new(200, "<html>a proxy's page</html>"),
        || Response::new(200, r#"{"error": {"message": "upstream failed"}}"#),
        || Response("HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{\"choices\":".into()),
    ];
    for failure in failures {
        let mock = Api::start(move |request| match request.attempt {
            0 | 1 => failure(),
            _ => Response::obeying(request),
        });
        assert_eq!(
            run(&client(&mock), &chats(1))["accuracy"],
            1.0,
            "{}",
            failure().0.escape_ascii()
        );
        assert_eq!(mock.received().len(), 3);
    }
}

#[test]
fn the_wait_that_a_server_asks_for_is_kept() {
    for (headers, body) in [
        ("retry-after: 0.2\r\n", ""),
        ("retry-after-ms: 200\r\nretry-after: 0\r\n", ""),
        ("", r#"{"error": {"details": [{"retryDelay": "0.2s"}]}}"#),
    ] {
        let mock = Api::start(move |request| match request.attempt {
            0 => Response::new(429, body).headers(headers),
            _ => Response::obeying(request),
        });
        let client = client(&mock);
        let start = Instant::now();
        assert_eq!(run(&client, &chats(1))["accuracy"], 1.0);
        assert!(
            start.elapsed() >= Duration::from_millis(200),
            "{headers}{body}"
        );
    }
}

#[test]
fn a_request_that_keeps_failing_is_an_error_and_not_a_miss() {
    let mock = Api::start(|request| match request.prompt() {
        "hello 0" => Response::new(429, r#"{"error": {"message": "Rate limit"}}"#),
        _ => Response::obeying(request),
    });
    let report = run(&client(&mock), &chats(2));
    assert_eq!(
        report["cases"][0]["error"],
        "HTTP 429: Rate limit (tried 3 times)"
    );
    assert_eq!(report["accuracy"], 1.0);
}

#[test]
fn a_silent_server_times_out_after_each_try() {
    let mock = Api::with_stream(|_, stream| {
        // Silent until the client hangs up.
        let _ = std::io::copy(stream, &mut std::io::sink());
        Response::default()
    });
    let timeout = Duration::from_millis(100);
    let report = run(
        &client_with(
            &mock,
            ClientOptions {
                timeout,
                ..options()
            },
        ),
        &chats(1),
    );
    let error = report["cases"][0]["error"].as_str().unwrap();
    assert!(
        error.contains("timed out") && error.ends_with("(tried 3 times)"),
        "{error}"
    );
    assert_eq!(report["tool_accuracy"], Value::Null);
}

#[test]
fn a_refused_request_is_not_retried_and_the_others_go_on() {
    for (status, headers) in [(400, ""), (413, ""), (500, "x-should-retry: false\r\n")] {
        let mock = Api::start(move |_| Response::new(status, "too long").headers(headers));
        assert_eq!(run(&client(&mock), &chats(12))["errors"], 12);
        assert_eq!(mock.received().len(), 12);
    }
}

#[test]
fn a_failure_that_every_request_would_meet_stops_the_run() {
    let other = Api::start(|_| Response::new(500, ""));
    let elsewhere: &str = format!("location: {}\r\n", other.url).leak();
    for (status, headers, body) in [
        (401, "", "{}"),
        (404, "", r#"{"error": "model not found"}"#),
        (307, elsewhere, ""),
        (429, "", r#"{"error": {"code": "insufficient_quota"}}"#),
        (429, "retry-after: 3600\r\n", ""),
        (429, "retry-after: Fri, 01 Jan 2100 00:00:00 GMT\r\n", ""),
        (
            400,
            "",
            r#"{"error": {"details": [{"reason": "API_KEY_INVALID"}]}}"#,
        ),
    ] {
        let mock = Api::start(move |_| Response::new(status, body).headers(headers));
        let client = one_at_a_time(&mock);
        assert_eq!(run(&client, &chats(5))["errors"], 5);
        assert_eq!(mock.received().len(), 1, "{status} {headers}{body}");
        assert!(
            client
                .stopped()
                .unwrap()
                .starts_with(&format!("HTTP {status}"))
        );
    }
}

#[test]
fn a_server_that_stays_down_is_given_up_on() {
    let mock = Api::start(|_| Response::new(503, ""));
    assert_eq!(run(&one_at_a_time(&mock), &chats(50))["errors"], 50);
    assert_eq!(mock.received().len(), 10 * 3);
}

#[test]
fn a_key_that_the_server_echoes_is_not_reported() {
    let mock = Api::start(|request| Response::new(401, &request.headers["authorization"]));
    let report = run(&one_at_a_time(&mock), &chats(1)).to_string();
    assert!(
        report.contains("Bearer [key]") && !report.contains(KEY),
        "{report}"
    );
}

#[test]
fn requests_run_side_by_side_and_results_keep_their_order() {
    // No request is answered until four are in flight.
    let barrier = Barrier::new(4);
    let mock = Api::start(move |request| {
        barrier.wait();
        Response::obeying(request)
    });
    let report = run(&client(&mock), &chats(8));
    for at in 0..8 {
        assert_eq!(report["cases"][at]["text"], format!("hello {at}"));
    }
}

#[test]
fn a_rerun_asks_only_for_what_failed_or_is_new() {
    let folder = tempfile::tempdir().unwrap();
    let cached = || Replies::Cached(folder.path().join("replies"));
    let mock = Api::start(|request| match (request.prompt(), request.attempt) {
        ("hello 1", 0) => Response::new(400, ""),
        _ => Response::obeying(request),
    });
    assert_eq!(run(&caching(&mock, cached()), &chats(3))["errors"], 1);
    let report = run(&caching(&mock, cached()), &chats(4));
    assert_eq!(mock.received().len(), 3 + 2);
    assert_eq!(
        (&report["cached"], &report["errors"]),
        (&json!(2), &json!(0))
    );
    assert_eq!(report["tokens"]["input"], 400);
    assert_eq!(report["tokens_spent"]["input"], 200);
}

#[test]
fn offline_replays_and_sends_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mock = Api::start(Response::obeying);
    run(
        &caching(&mock, Replies::Cached(folder.path().into())),
        &chats(1),
    );
    let mut other_tools = chats(1).remove(0);
    other_tools["among"] = json!(["ping"]);
    let cases = [chats(1).remove(0), other_tools];
    let report = run(
        &caching(&mock, Replies::Offline(folder.path().into())),
        &cases,
    );
    assert_eq!(report["cases"][0]["verdict"], "pass");
    assert_eq!(report["cases"][1]["verdict"], "error");
    assert_eq!(mock.received().len(), 1);
}

#[test]
fn a_damaged_cache_entry_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let mock = Api::start(Response::obeying);
    let rerun = || {
        run(
            &caching(&mock, Replies::Cached(folder.path().into())),
            &chats(1),
        )
    };
    rerun();
    for entry in folder.path().read_dir().unwrap() {
        std::fs::write(entry.unwrap().path(), "{\"choi").unwrap();
    }
    assert_eq!(rerun()["accuracy"], 1.0);
    assert_eq!(rerun()["cached"], 1);
    assert_eq!(mock.received().len(), 2);
}
