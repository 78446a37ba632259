//! A client that writes its own requests, so that it can also write wrong ones.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";

#[derive(Clone)]
pub struct Client {
    address: SocketAddr,
    headers: BTreeMap<&'static str, String>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Client {
    /// A client of 2026-07-28.
    pub fn new(address: SocketAddr) -> Self {
        Self {
            address,
            headers: BTreeMap::new(),
        }
        .with("host", address)
        .with("content-type", "application/json")
        .with("accept", "application/json, text/event-stream")
        .with("mcp-protocol-version", MODERN)
    }

    pub fn with(&self, name: &'static str, value: impl ToString) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.to_string());
        client
    }

    pub fn bearer(&self, token: &str) -> Self {
        self.with("authorization", format!("Bearer {token}"))
    }

    /// A client of 2025-11-25, after its handshake.
    pub fn legacy(&self, capabilities: Value) -> Self {
        self.legacy_as("test", capabilities)
    }

    pub fn legacy_as(&self, name: &str, capabilities: Value) -> Self {
        let mut client = self.with("mcp-protocol-version", LEGACY);
        let info = json!({"name": name, "version": "1"});
        let params =
            json!({"protocolVersion": LEGACY, "capabilities": capabilities, "clientInfo": info});
        let reply = Reply::read(client.send("initialize", params));
        assert_eq!(reply.result()["protocolVersion"], LEGACY);
        if let Some(session) = reply.header("mcp-session-id") {
            client = client.with("mcp-session-id", session);
        }
        assert_eq!(
            client
                .post(json!({"method": "notifications/initialized"}))
                .status,
            202
        );
        client
    }

    /// Sends a request's head. HTTP/1.0 keeps the reply free of chunks.
    pub fn open(&self, method: &str, path: &str, length: usize) -> TcpStream {
        let mut head = format!("{method} {path} HTTP/1.0\r\ncontent-length: {length}\r\n");
        head.extend(
            self.headers
                .iter()
                .map(|(name, value)| format!("{name}: {value}\r\n")),
        );
        let mut stream = self.connect();
        stream.write_all((head + "\r\n").as_bytes()).unwrap();
        stream
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        stream
    }

    pub fn request(&self, method: &str, path: &str) -> Reply {
        Reply::read(self.open(method, path, 0))
    }

    pub fn send_bytes(&self, body: &[u8]) -> TcpStream {
        let mut stream = self.open("POST", "/mcp", body.len());
        // A server that refuses the head need not read the body.
        let _ = stream.write_all(body);
        stream
    }

    pub fn post(&self, mut message: Value) -> Reply {
        message["jsonrpc"] = json!("2.0");
        Reply::read(self.send_bytes(message.to_string().as_bytes()))
    }

    /// Sends a request with the id 7, and all that the client's revision demands.
    pub fn send(&self, method: &str, mut params: Value) -> TcpStream {
        let mut client = self.clone();
        if self.headers["mcp-protocol-version"] == MODERN {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!(MODERN);
            let capabilities = &mut params["_meta"]["io.modelcontextprotocol/clientCapabilities"];
            if capabilities.is_null() {
                *capabilities = json!({});
            }
            client = client.with("mcp-method", method);
            if let Some(name) = params["name"].as_str().or(params["taskId"].as_str()) {
                client = client.with("mcp-name", name);
            }
        }
        let message = json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params});
        client.send_bytes(message.to_string().as_bytes())
    }

    pub fn start(&self, tool: &str, arguments: Value) -> TcpStream {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Reply {
        Reply::read(self.start(tool, arguments))
    }

    pub fn account(&self) -> Reply {
        self.call("get_account", json!({}))
    }
}

impl Reply {
    pub fn read(mut stream: TcpStream) -> Self {
        // A reset may follow a refusal, since the request was not read to its end.
        let mut bytes = Vec::new();
        let ended = stream.read_to_end(&mut bytes);
        let text = String::from_utf8(bytes).unwrap();
        let (head, body) = text
            .split_once("\r\n\r\n")
            .unwrap_or_else(|| panic!("no reply: {ended:?}"));
        Self {
            status: head[9..12].parse().unwrap(),
            head: head.into(),
            body: body.into(),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers
            .find(|(sent, _)| sent.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }

    /// The body, or the last event of a stream.
    pub fn json(&self) -> Value {
        let event = self
            .body
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("data:"));
        serde_json::from_str(event.unwrap_or(&self.body)).unwrap_or_else(|_| panic!("{self:?}"))
    }

    pub fn result(&self) -> Value {
        let result = self.json()["result"].take();
        assert!(self.status == 200 && result.is_object(), "{self:?}");
        result
    }

    /// What the tool answered: its value or its error.
    pub fn answer(&self) -> Value {
        serde_json::from_str(self.result()["content"][0]["text"].as_str().unwrap()).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, words: &str) {
        assert!(
            self.status == status && self.body.contains(words),
            "{self:?}"
        );
    }
}

/// The messages of an event stream, as they come.
pub struct Events(Lines<BufReader<TcpStream>>);

impl Events {
    /// Waits for the stream to open.
    pub fn new(stream: TcpStream) -> Self {
        let mut lines = BufReader::new(stream).lines();
        let status = lines.next().unwrap().unwrap();
        assert!(status.contains(" 200 "), "{status}");
        Self(lines)
    }
}

impl Iterator for Events {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        // Keep-alive comments would put off the socket's own limit for ever.
        let deadline = Instant::now() + Duration::from_secs(60);
        self.0.find_map(|line| {
            assert!(Instant::now() < deadline, "gave up waiting for an event");
            serde_json::from_str(line.unwrap().strip_prefix("data:")?).ok()
        })
    }
}
