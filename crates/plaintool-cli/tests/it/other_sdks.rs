//! `call` on live servers that other SDKs built.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::support::{Run, plaintool, workspace};

pub fn script(name: &str) -> String {
    workspace("crates/plaintool-cli/tests/servers")
        .join(name)
        .display()
        .to_string()
}

/// Has `call` type nested arguments and answer the question that `asking_tool` puts.
fn assert_callable(call: impl Fn(&[&str]) -> Run, asking_tool: &str) {
    let echoed = call(&["echo", "zip=01234", "box.count=2"]).exits(0).json();
    assert_eq!(echoed, json!({"zip": "01234", "box": {"count": 2}}));
    assert_eq!(
        call(&[asking_tool, "--yes"]).exits(0).json(),
        json!({"cleared": true})
    );
    assert_eq!(
        call(&[asking_tool]).says("Clear the shelf?").json(),
        json!({"cleared": false})
    );
}

#[test]
#[ignore = "needs Node 22 and the packages of .ci/package.json"]
fn a_typescript_server_is_called_in_both_eras() {
    for era in ["legacy", "modern"] {
        let call = |args: &[&str]| {
            Run::of(plaintool(["call", "--protocol", era]).args(args).args([
                "--",
                "node",
                &script("stock.mts"),
            ]))
        };
        assert_callable(call, "clear");
    }
}

#[test]
#[ignore = "needs the packages of .ci/requirements.txt"]
fn a_fastmcp_server_is_called_over_stdio() {
    let run = Run::of(&mut plaintool([
        "call",
        "echo",
        "zip=1",
        "--",
        "python",
        &script("stock.py"),
    ]));
    assert_eq!(run.exits(0).json()["zip"], "1");
}

struct Stopped(Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs the packages of .ci/requirements.txt"]
fn a_fastmcp_server_is_called_over_http_in_both_eras() {
    let child = Command::new("python")
        .args([&script("stock.py"), "--http"])
        .stdout(Stdio::piped())
        .spawn();
    let mut server = Stopped(child.unwrap());
    let port = BufReader::new(server.0.stdout.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let url = format!("http://127.0.0.1:{port}/mcp");
    for (era, asking_tool) in [("legacy", "clear_legacy"), ("auto", "clear_modern")] {
        assert_callable(
            |args| Run::of(plaintool(["call", "--protocol", era, &url]).args(args)),
            asking_tool,
        );
    }
}
