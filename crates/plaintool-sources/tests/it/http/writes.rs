//! A write is sent once, and its error says whether it may have been done.

use plaintool::ErrorType::{Timeout, Unavailable};
use serde_json::json;

use super::{client, config, plain_tools};
use crate::support::{Api, Project, Response, fails, tool};

const MAYBE: &str = "may have been made";

#[test]
fn only_307_and_308_repeat_a_write() {
    for (effect, method) in [
        ("adds", "POST"),
        ("sets", "PUT"),
        ("sets", "DELETE"),
        ("overwrites", "PATCH"),
        ("sets", "GET"),
    ] {
        for status in [300, 301, 302, 305, 307, 308] {
            let api = Api::start(move |request| match request.number {
                0 => Response::new(status, "").header("Location", "/v1/orders"),
                _ => Response::new(200, "1"),
            });
            let keys = format!("method = '{method}'\npath = '/orders/7'");
            let outcome = client(&api, &tool("write", effect, &keys)).call("write", json!({}));
            if status >= 307 {
                assert_eq!(outcome.unwrap()["result"], 1);
                assert_eq!(api.received()[1].method, method);
            } else {
                fails(outcome, Unavailable, MAYBE);
                assert_eq!(api.received().len(), 1);
            }
        }
    }
}

#[test]
fn a_write_that_is_redirected_to_itself_is_sent_once() {
    for (status, words) in [(301, MAYBE), (302, MAYBE), (307, "Nothing was changed")] {
        let api = Api::start(move |request| {
            Response::new(status, "").header("Location", &request.target)
        });
        fails(
            client(&api, &plain_tools()).call("post", json!({})),
            Unavailable,
            words,
        );
        assert_eq!(api.received().len(), 1);
    }
}

#[test]
fn a_status_that_leaves_the_outcome_open_says_so_for_a_write() {
    let api = Api::start(|request| Response::new(request.target[4..7].parse().unwrap(), ""));
    let client = client(&api, &plain_tools());
    for (statuses, may_be_done) in [
        (["500", "502", "503", "504", "524", "000"], true),
        (["400", "404", "408", "409", "429", "501"], false),
    ] {
        for status in statuses {
            let error = client.call("post", json!({ "to": status })).unwrap_err();
            assert_eq!(error.message().contains(MAYBE), may_be_done, "{error}");
            let error = client.call("get", json!({ "to": status })).unwrap_err();
            assert!(!error.message().contains(MAYBE), "{error}");
        }
    }
}

#[test]
fn a_failure_after_a_303_never_repeats_the_write() {
    for status in [404, 401, 429, 503, 200, 0] {
        let api = Api::start(move |request| match request.number {
            0 => Response::new(303, "").header("Location", "/done"),
            _ => Response::new(status, "<html>Sign in</html>").header("Retry-After", "0"),
        });
        let client = client(
            &api,
            &tool(
                "put",
                "sets",
                "method = 'PUT'\npath = '/x'\nbody = { a = 1 }",
            ),
        );
        fails(client.call("put", json!({})), Unavailable, MAYBE);
        assert!(
            api.received()[1..]
                .iter()
                .all(|request| request.method == "GET" && request.text.is_empty())
        );
    }
}

#[test]
fn a_write_that_was_never_sent_says_so() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let project = Project::new()
        .with("API", &format!("http://{closed}"))
        .with("ACCESS", super::KEY);
    let client = project.client(&config(&plain_tools())).without_asking();
    let held = client.call("post", json!({})).unwrap_err();
    for _ in 0..2 {
        let outcome = client.call("post", json!({"confirmation": held.confirmation()}));
        fails(outcome, Unavailable, "Nothing was changed");
    }
}

#[test]
fn a_write_whose_reply_is_not_as_expected_succeeds_with_a_note() {
    let api = Api::start(|_| Response::new(201, json!({"name": "a"})));
    for (keys, words) in [
        ("select = '/data'", "no value at /data"),
        ("fields = ['nmae']", "It has `name`"),
    ] {
        let client = client(
            &api,
            &tool(
                "post",
                "adds",
                &format!("method = 'POST'\npath = '/x'\n{keys}"),
            ),
        );
        let result = client.call("post", json!({})).unwrap();
        assert!(result["note"].as_str().unwrap().contains(words), "{result}");
    }
}

#[test]
fn a_write_that_runs_out_of_time_may_have_been_made() {
    let (_release, held) = std::sync::mpsc::channel::<()>();
    let held = std::sync::Mutex::new(held);
    let api = Api::start(move |_| {
        let _ = held.lock().unwrap().recv();
        Response::new(200, "")
    });
    let slow = tool("post", "adds", "method = 'POST'\npath = '/x'\ntimeout = 1");
    fails(
        client(&api, &slow).call("post", json!({})),
        Timeout,
        "have been made",
    );
}

#[test]
fn a_confirmation_outlives_only_a_write_that_was_turned_away() {
    for (status, is_kept) in [(429, true), (401, true), (422, false), (502, false)] {
        let api = Api::start(move |request| match request.number {
            0 => Response::new(status, ""),
            _ => Response::new(200, "1"),
        });
        let client = client(&api, &plain_tools()).without_asking();
        let held = client.call("post", json!({})).unwrap_err();
        let confirmed = json!({"confirmation": held.confirmation()});
        client.call("post", confirmed.clone()).unwrap_err();
        assert_eq!(client.call("post", confirmed).is_ok(), is_kept, "{status}");
        assert_eq!(api.received().len(), 1 + usize::from(is_kept));
    }
}
