use std::process::Command;

use serde_json::json;

use crate::process::*;

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        the_audit_file_closes_every_call_once,
        both_eras_hear_that_the_tools_have_changed,
        running_calls_are_answered_after_the_input_ends,
        a_call_that_never_ends_does_not_keep_the_server_alive,
        a_signal_lets_running_calls_finish,
        a_write_that_is_cut_off_says_what_became_of_it,
        a_probe_does_not_settle_the_era,
        a_request_in_no_era_is_refused,
        a_cancelled_call_is_stopped_and_never_answered,
        progress_comes_before_the_result,
        a_bad_flag_is_named,
        a_server_runs_at_the_end_of_a_tokio_main,
        a_runtime_that_the_server_would_stall_is_refused,
    ]
}

fn running_calls_are_answered_after_the_input_ends() {
    let mut server = Process::legacy();
    for tool in ["sleep", "block"].repeat(3) {
        server.begin_call(tool, json!({"ms": 200}));
    }
    let replies = server.finish();
    assert_eq!(
        replies
            .iter()
            .filter(|reply| reply["result"]["isError"] == false)
            .count(),
        6,
        "{replies:?}"
    );
}

fn a_call_that_never_ends_does_not_keep_the_server_alive() {
    let mut server = Process::legacy();
    for tool in ["sleep", "block"] {
        server.begin_call(tool, json!({"ms": 600_000}));
    }
    let replies = server.finish();
    assert_eq!(
        replies
            .iter()
            .map(|reply| &reply["error"]["code"])
            .collect::<Vec<_>>(),
        [-32603, -32603]
    );
}

fn a_signal_lets_running_calls_finish() {
    for signal in ["TERM", "INT"].into_iter().filter(|_| cfg!(unix)) {
        let mut server = Process::legacy();
        for tool in ["sleep", "block"] {
            server.begin_call(tool, json!({"ms": 2000}));
        }
        server.call("echo", json!({}));
        let kill = format!("kill -{signal} {}", server.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        for _ in 0..2 {
            assert_eq!(server.next().unwrap()["result"]["isError"], false);
        }
        assert!(server.child.wait().unwrap().success());
    }
}

fn a_write_that_is_cut_off_says_what_became_of_it() {
    let mut server = Process::connect(LEGACY, json!({}), &["--confirm", "host"]);
    // The first blocks the reading thread, and the second a worker.
    for tool in [
        "write_until_cancelled",
        "write_until_cancelled",
        "write_for_ever",
    ] {
        server.begin_call(tool, json!({}));
    }
    while server.call("blocked", json!({}))["result"] != 3 {}
    let mut replies = server.finish();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!(
        replies
            .iter()
            .map(|reply| text_of(reply)["error"].take())
            .collect::<Vec<_>>(),
        [
            "Rolled back.",
            "Rolled back.",
            "The server shut down before `write_for_ever` finished. The change may have been made: check before repeating it."
        ]
    );
}

fn a_probe_does_not_settle_the_era() {
    let mut server = Process::spawn(&[]);
    let modern = json!({"_meta": modern_meta(json!({}))});
    assert_eq!(
        server.request("server/discover", json!({}))["error"]["code"],
        -32602
    );
    assert!(
        server.request("server/discover", modern.clone())["result"]["supportedVersions"]
            .as_array()
            .unwrap()
            .contains(&json!(MODERN))
    );
    assert_eq!(
        server.request("prompts/list", modern.clone())["result"]["resultType"],
        "complete"
    );

    assert_eq!(
        server.initialize("1999-01-01", json!({}))["result"]["protocolVersion"],
        LEGACY
    );
    for method in ["tools/list", "prompts/list"] {
        let legacy = server.request(method, json!({}))["result"].take();
        assert!(legacy.is_object() && legacy.get("resultType").is_none());
        assert_eq!(
            server.request(method, modern.clone())["result"]["resultType"],
            "complete"
        );
    }
}

fn a_request_in_no_era_is_refused() {
    let mut server = Process::spawn(&[]);
    assert_eq!(
        server.request("tools/list", json!({}))["error"]["code"],
        -32602
    );
    assert_eq!(
        server.request("tools/list", json!({"_meta": modern_meta(json!(7))}))["error"]["code"],
        -32602
    );
    let mut future = modern_meta(json!({}));
    future["io.modelcontextprotocol/protocolVersion"] = "2099-01-01".into();
    assert_eq!(
        server.request("tools/list", json!({"_meta": future}))["error"]["code"],
        -32022
    );
}

fn a_cancelled_call_is_stopped_and_never_answered() {
    for version in [LEGACY, MODERN] {
        let mut server = Process::connect(version, json!({}), &[]);
        let id = server.begin_call("sleep", json!({"ms": 600_000}));
        server.cancel(&id);
        server.cancel(&id);
        server.cancel(&json!("unknown"));

        // The first blocks the reading thread, and the second a worker.
        let ids = [1, 2].map(|count| {
            let id = server.begin_call("block_until_cancelled", json!({}));
            while server.call("blocked", json!({}))["result"] != count {}
            id
        });
        ids.iter().for_each(|id| server.cancel(id));
        assert_eq!(server.call("cancelled", json!({}))["result"], 2);
        server.call("sleep", json!({"ms": 100}));
        assert_eq!(server.finish().len(), 0);
    }
}

fn progress_comes_before_the_result() {
    for version in [LEGACY, MODERN] {
        let mut server = Process::connect(version, json!({}), &["--confirm", "host"]);
        let id = server.begin(
            "tools/call",
            json!({"name": "delete", "arguments": {"id": 1}, "_meta": {"progressToken": "p"}}),
        );
        for (done, message) in [(1.0, "found"), (2.0, "removed")] {
            assert_eq!(
                server.next().unwrap()["params"],
                json!({"progressToken": "p", "progress": done, "total": 2.0, "message": message})
            );
        }
        assert_eq!(text_of(&server.reply(&id)), json!({"result": 1}));
        assert_eq!(
            server.call("delete", json!({"id": 1})),
            json!({"result": 2})
        );
    }
}

fn a_bad_flag_is_named() {
    for flags in [
        ["--timeout", "soon"],
        ["--only", "nothing"],
        ["--min-level", "good"],
    ] {
        let mut server = Process::spawn(&flags);
        assert_eq!(server.child.wait().unwrap().code(), Some(2));
        assert!(server.log().contains(flags[1]));
    }
}

fn a_server_runs_at_the_end_of_a_tokio_main() {
    let mut server = Process::spawn_inside("multi-thread", &[]);
    server.initialize(LEGACY, json!({}));
    assert_eq!(
        server.call("sleep", json!({"ms": 1})),
        json!({"result": null})
    );
    assert!(server.finish().is_empty());

    if cfg!(feature = "http") {
        let mut server = Process::spawn_inside("multi-thread", &["--http", "0"]);
        while !server.log().contains("Serving on") {
            assert_eq!(server.child.try_wait().unwrap(), None, "{}", server.log());
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
}

fn a_runtime_that_the_server_would_stall_is_refused() {
    let mut server = Process::spawn_inside("current-thread", &[]);
    assert_eq!(server.child.wait().unwrap().code(), Some(2));
    assert!(server.log().contains("#[tokio::main]"));
}

fn both_eras_hear_that_the_tools_have_changed() {
    for modern in [false, true] {
        let mut server = Process::spawn_inside("changing", &[]);
        let mut params = json!({});
        if modern {
            params["_meta"] = modern_meta(json!({}));
            let mut listen = params.clone();
            listen["notifications"] = json!({"toolsListChanged": true});
            server.begin("subscriptions/listen", listen);
            server.next().unwrap();
        } else {
            let opened = server.initialize(LEGACY, json!({}));
            assert_eq!(
                opened["result"]["capabilities"]["tools"]["listChanged"],
                true
            );
            server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        }
        params["name"] = "grow".into();
        server.begin("tools/call", params.clone());
        let methods = [(); 2].map(|()| server.next().unwrap()["method"].take());
        assert!(
            methods.contains(&"notifications/tools/list_changed".into()),
            "{methods:?}"
        );
        params["name"] = "grown".into();
        assert_eq!(text_of(&server.request("tools/call", params))["result"], 1);
    }
}

fn the_audit_file_closes_every_call_once() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let flags = [
        "--audit",
        file.path().to_str().unwrap(),
        "--confirm",
        "host",
    ];
    let lines = || {
        let summary = |line: &str| {
            let line: serde_json::Value = line.parse().unwrap();
            format!("{} {}", line["tool"], line["outcome"]).replace('"', "")
        };
        let mut lines =
            Vec::from_iter(std::fs::read_to_string(&file).unwrap().lines().map(summary));
        lines.sort();
        lines
    };
    let mut server = Process::connect(LEGACY, json!({}), &flags);
    server.call("echo", json!({}));
    assert_eq!(lines(), ["echo ok"]);
    server.call("panic", json!({}));
    server.call("delete", json!({"id": 1}));
    server.request("tools/call", json!({"name": "ecko"}));
    let sleeping = server.begin_call("sleep", json!({"ms": 600_000}));
    server.cancel(&sleeping);
    server.begin_call("block", json!({"ms": 600_000}));
    server.finish();
    assert_eq!(
        lines(),
        [
            "block unavailable",
            "delete ok",
            "delete started",
            "echo ok",
            "ecko not_found",
            "panic internal",
            "sleep timeout"
        ]
    );
}
