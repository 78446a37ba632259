//! A client speaks to real server processes through the system's pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    requests: u64,
}

impl Client {
    fn start(program: &str) -> Self {
        let mut server = Command::new(program)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self {
            server,
            replies,
            requests: 0,
        };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        });
        assert_eq!(
            client.request("initialize", hello)["protocolVersion"],
            "2025-06-18"
        );
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    /// Ends the line as a Windows program does.
    fn send(&mut self, message: &Value) {
        let input = self.server.stdin.as_mut().unwrap();
        input
            .write_all(format!("{message}\r\n").as_bytes())
            .unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let mut reply: Value = serde_json::from_str(&line).expect(&line);
        assert_eq!(reply["id"], id);
        reply["result"].take()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let params = json!({"name": tool, "arguments": arguments});
        self.request("tools/call", params)["structuredContent"]["result"].take()
    }

    /// Ends the input, checks that the server leaves with nothing more to say, and returns its log.
    fn finish(self) -> String {
        let output = self.server.wait_with_output().unwrap();
        assert!(output.status.success());
        assert_eq!(self.replies.lines().count(), 0);
        String::from_utf8(output.stderr).unwrap()
    }
}

#[test]
fn the_greeter_lists_its_tools_and_answers_calls() {
    let mut client = Client::start(env!("CARGO_BIN_EXE_example-greeter"));
    let listed = client.request("tools/list", json!({}));
    assert_eq!(listed["tools"].as_array().unwrap().len(), 2);
    // The long name is more than a pipe holds.
    for name in ["Zoë 前视".to_owned(), "a".repeat(20_000)] {
        assert_eq!(
            client.call("greet", json!({"name": name})),
            format!("Hello, {name}!")
        );
    }
    client.finish();
}

#[test]
fn a_stray_print_or_a_child_process_does_not_touch_the_stream() {
    let mut client = Client::start(env!("CARGO_BIN_EXE_noisy-server"));
    for _ in 0..2 {
        assert_eq!(client.call("make_noise", json!({})), 0);
    }
    let log = client.finish();
    assert_eq!(log.matches("noise from the tool").count(), 2, "{log}");
    assert_eq!(log.matches("noise from the child").count(), 2, "{log}");
}
