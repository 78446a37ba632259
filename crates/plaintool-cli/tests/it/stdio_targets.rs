//! What real stdio servers do while they start, list and stop.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::scripted::Scripted;
use crate::support::Folder;

const LIST: &[&str] = &["list", "--format", "json"];

#[track_caller]
fn assert_lists(server: &Scripted, name: &str) {
    let list = server.run(LIST).exits(0).json();
    assert_eq!(list["serverInfo"]["name"], name);
    assert_eq!(list["tools"][0]["name"], "act");
}

#[test]
fn a_server_that_refuses_discovery_is_initialized() {
    for code in ["-32601", "-32602"] {
        assert_lists(
            &Scripted::new().on("server/discover", &format!("refuse {code}")),
            "old",
        );
    }
    assert_lists(
        &Scripted::new().on("server/discover", "id=null; refuse -32600"),
        "old",
    );
}

#[test]
fn a_server_that_ignores_discovery_is_initialized() {
    assert_lists(&Scripted::new().on("server/discover", ":"), "old");
}

#[test]
fn a_server_that_dies_of_discovery_is_started_again() {
    assert_lists(&Scripted::new().on("server/discover", "exit 1"), "old");
}

#[test]
fn a_modern_server_gets_the_version_with_every_request() {
    let server = Scripted::modern();
    assert_lists(&server, "new");
    let list = server.received().pop().unwrap();
    assert_eq!(
        list["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"],
        "2026-07-28"
    );
}

#[test]
fn a_modern_server_that_starts_slowly_is_still_spoken_to_as_modern() {
    // It answers the probe only after the fallback has arrived, and answers that first.
    let server = Scripted::new()
        .on("server/discover", ":")
        .on("initialize", "refuse -32601; id=1; discovered");
    assert_lists(&server, "new");
}

#[test]
fn banners_notifications_and_requests_do_not_disturb_a_listing() {
    let server = Scripted::new().at_start(
        r#"printf 'Welcome \377\r\n\n{"level":30,"id":1,"error":{}}\n[info] up\n'
           echo '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}'
           echo '{"jsonrpc":"2.0","id":"r","method":"roots/list"}'"#,
    );
    assert_lists(&server, "old");
    let answer = server
        .received()
        .into_iter()
        .find(|message| message["id"] == "r")
        .unwrap();
    assert_eq!(answer["error"]["code"], -32601);
}

#[test]
fn a_stray_print_in_front_of_a_reply_is_skipped() {
    let server = Scripted::new().on("initialize", "printf 'Starting... '; greet");
    assert_lists(&server, "old");
}

#[test]
fn a_refused_notification_is_not_taken_for_the_next_answer() {
    let server = Scripted::new().on("notifications/initialized", "id=null; refuse -32601");
    assert_lists(&server, "old");
}

#[test]
fn a_reply_that_is_not_json_is_reported_without_waiting() {
    let server = Scripted::new().on("tools/list", r#"reply '{"tools":[{"default":NaN}]}'"#);
    server.run(LIST).exits(2).says("invalid JSON");
}

#[test]
fn every_page_is_listed_and_invalid_tools_are_kept() {
    let server = Scripted::new()
        .on(
            "second",
            r#"reply '{"tools":[{"inputSchema":7}],"nextCursor":""}'"#,
        )
        .on(
            "tools/list",
            r#"reply '{"tools":[{"name":"a"}],"nextCursor":"second"}'"#,
        );
    assert_eq!(
        server.run(LIST).exits(0).json()["tools"],
        json!([{"name": "a"}, {"inputSchema": 7}])
    );
}

#[test]
fn a_list_that_never_ends_is_refused() {
    let server = Scripted::new().on("tools/list", r#"reply '{"tools":[],"nextCursor":"again"}'"#);
    server.run(LIST).exits(2).says("never ends");
}

#[test]
fn a_long_reply_and_a_flood_on_stderr_are_read() {
    let server = Scripted::new()
        .with_tool_field("description", "long ".repeat(100_000).into())
        .at_start("yes chatter | head -n 50000 >&2");
    assert_eq!(
        server.run(LIST).exits(0).json()["tools"][0]["description"]
            .as_str()
            .unwrap()
            .len(),
        500_000
    );
}

#[test]
fn a_server_that_cannot_start_is_reported_with_the_end_of_its_stderr() {
    let server = Scripted::new()
        .at_start(r"seq 1000 1099 >&2; printf '\033[31mAPI_KEY is not set' >&2; exit 3");
    let run = server
        .run(LIST)
        .exits(2)
        .says("exited with status 3")
        .says("1099")
        .says("API_KEY is not set");
    assert!(
        !run.stderr.contains("1000") && !run.stderr.contains('\x1b'),
        "{}",
        run.stderr
    );
}

#[test]
fn a_missing_program_is_named() {
    Folder::new()
        .run(["list", "--", "no-such-program"])
        .exits(2)
        .says("cannot start `no-such-program`");
}

#[test]
fn a_silent_server_times_out() {
    Folder::new()
        .run(["list", "--timeout", "0.2", "--", "sleep", "600"])
        .exits(2)
        .says("did not answer");
}

/// Starts a grandchild that ignores `SIGTERM`, and notes both process ids.
const STUBBORN: &str = "trap '' TERM; sleep 600 & echo $$ $! >pids.new; mv pids.new pids";

fn eventually(what: &str, condition: impl Fn() -> bool) {
    let holds = (0..3000).any(|_| {
        condition() || {
            sleep(Duration::from_millis(20));
            false
        }
    });
    assert!(holds, "never happened: {what}");
}

fn assert_family_is_gone(server: &Scripted) {
    for pid in server.folder.read("pids").split_whitespace() {
        eventually("the process ends", || {
            let state = Command::new("ps")
                .args(["-o", "stat=", "-p", pid])
                .output()
                .unwrap()
                .stdout;
            matches!(state.trim_ascii().first(), None | Some(b'Z'))
        });
    }
}

#[test]
fn a_server_that_outlives_its_input_is_ended_with_its_children() {
    let server = Scripted::new().at_start(STUBBORN).at_end_of_input("wait");
    assert_lists(&server, "old");
    assert_family_is_gone(&server);
}

#[test]
fn a_crash_is_noticed_though_a_grandchild_holds_the_pipes() {
    let server = Scripted::new()
        .at_start(STUBBORN)
        .on("tools/list", "exit 4");
    server.run(LIST).exits(2).says("exited with status 4");
    assert_family_is_gone(&server);
}

#[test]
fn an_interrupt_ends_the_server_and_its_children() {
    for signal in ["INT", "TERM"] {
        let server = Scripted::new().on("tools/call", &format!("{STUBBORN}; wait"));
        let child = server
            .command(&["call", "act"])
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        eventually("the tool runs", || server.folder.path("pids").exists());
        Command::new("sh")
            .arg("-c")
            .arg(format!("kill -{signal} {}", child.id()))
            .status()
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(130), Vec::new())
        );
        assert_family_is_gone(&server);
    }
}
