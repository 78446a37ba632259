//! A client that writes and reads raw lines.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
};

use serde_json::{Value, json};

pub const MODERN: &str = "2026-07-28";
pub const LEGACY: &str = "2025-11-25";

pub struct Process {
    pub child: Child,
    pub input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    log: tempfile::NamedTempFile,
    /// What each request carries under 2026-07-28.
    meta: Option<Value>,
    last_id: u64,
}

impl Process {
    /// Starts the server, and says nothing to it yet.
    pub fn spawn(flags: &[&str]) -> Self {
        Self::spawn_inside("no-runtime", flags)
    }

    /// The same, from inside a tokio runtime of this flavour.
    pub fn spawn_inside(runtime: &str, flags: &[&str]) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(flags)
            .env("FIXTURE_SERVER", runtime)
            .env_remove("PLAINTOOL_LOG")
            .env_remove("RUST_BACKTRACE");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.as_file().try_clone().unwrap())
            .spawn()
            .unwrap();
        Self {
            input: child.stdin.take(),
            output: BufReader::new(child.stdout.take().unwrap()),
            child,
            log,
            meta: None,
            last_id: 0,
        }
    }

    pub fn connect(version: &str, capabilities: Value, flags: &[&str]) -> Self {
        let mut server = Self::spawn(flags);
        if version == MODERN {
            server.meta = Some(modern_meta(capabilities));
        } else {
            assert_eq!(
                server.initialize(version, capabilities)["result"]["protocolVersion"],
                version
            );
            server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        }
        server
    }

    pub fn legacy() -> Self {
        Self::connect(LEGACY, json!({}), &[])
    }

    pub fn initialize(&mut self, version: &str, capabilities: Value) -> Value {
        self.request("initialize", json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}}))
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, message: &Value) {
        self.write(format!("{message}\n").as_bytes());
    }

    /// A request with a new id.
    pub fn message(&mut self, method: &str, mut params: Value) -> Value {
        for (key, value) in self.meta.iter().flat_map(|meta| meta.as_object().unwrap()) {
            params["_meta"][key] = value.clone();
        }
        self.last_id += 1;
        json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
    }

    /// Sends a request, and gives its id.
    pub fn begin(&mut self, method: &str, params: Value) -> Value {
        let mut message = self.message(method, params);
        self.send(&message);
        message["id"].take()
    }

    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> Value {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn cancel(&mut self, id: &Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}));
    }

    /// The next message, or `None` at the end of the output.
    pub fn next(&mut self) -> Option<Value> {
        let mut line = String::new();
        (self.output.read_line(&mut line).unwrap() > 0)
            .then(|| serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}")))
    }

    /// The next message, which must answer this id.
    #[track_caller]
    pub fn reply(&mut self, id: &Value) -> Value {
        let reply = self.next().expect("the server is still there");
        assert_eq!(&reply["id"], id, "{reply}");
        reply
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.reply(&id)
    }

    /// The JSON in the text block of a call's result.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.begin_call(tool, arguments);
        text_of(&self.reply(&id))
    }

    pub fn deletions(&mut self) -> Value {
        self.request("resources/read", json!({"uri": "records://deleted"}))["result"]["contents"][0]
            ["text"]
            .take()
    }

    /// Closes the input, and gives the remaining messages once the server has exited with 0.
    pub fn finish(&mut self) -> Vec<Value> {
        self.input = None;
        let rest = std::iter::from_fn(|| self.next()).collect();
        assert!(self.child.wait().unwrap().success());
        rest
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// A figure of the server's memory in MB, such as `VmHWM`, where the system tells.
    pub fn megabytes(&self, figure: &str) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let line = status.lines().find(|line| line.starts_with(figure))?;
        Some(line.split_whitespace().nth(1)?.parse::<u64>().ok()? / 1000)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub fn modern_meta(capabilities: Value) -> Value {
    json!({"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": capabilities})
}

#[track_caller]
pub fn text_of(reply: &Value) -> Value {
    serde_json::from_str(
        reply["result"]["content"][0]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("no text in {reply}")),
    )
    .unwrap()
}
