//! An HTTP server on loopback that records what it is sent. The tests of `plaintool-eval` and of
//! the command line use it too.

#![allow(dead_code, reason = "each crate's tests use a part of it")]

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    /// The path and query, exactly as sent.
    pub target: String,
    pub headers: HashMap<String, String>,
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
    /// The body, exactly as sent.
    pub text: String,
    /// How many requests came before it.
    pub number: usize,
    /// How many of those had this very body.
    pub attempt: usize,
}

impl Received {
    pub fn query(&self, name: &str) -> Option<&str> {
        let mut pairs = self
            .target
            .split(['?', '&'])
            .filter_map(|pair| pair.split_once('='));
        pairs.find(|(key, _)| *key == name).map(|(_, value)| value)
    }
}

/// The bytes to answer with. With none, or with the status 0, the server just hangs up.
#[derive(Default)]
pub struct Response(pub Vec<u8>);

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self::bytes(status, body.to_string().as_bytes())
    }

    pub fn bytes(status: u16, body: &[u8]) -> Self {
        if status == 0 {
            return Self::default();
        }
        let length = body.len();
        let head =
            format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");
        Self([head.as_bytes(), body].concat())
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        self.headers(&format!("{name}: {value}\r\n"))
    }

    /// Adds zero or more lines, each with its CRLF.
    pub fn headers(mut self, lines: &str) -> Self {
        if let Some(end) = self.0.windows(4).position(|bytes| bytes == b"\r\n\r\n") {
            self.0.splice(end + 2..end + 2, lines.bytes());
        }
        self
    }
}

pub struct Api {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Api {
    pub fn start(answer: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        Self::with_stream(move |request, _| answer(request))
    }

    /// For an `answer` that holds on to the connection.
    pub fn with_stream(
        answer: impl Fn(&Received, &mut TcpStream) -> Response + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&received);
        thread::spawn(move || {
            thread::scope(|scope| {
                for mut stream in listener.incoming().flatten() {
                    let request = record(&stream, &log);
                    let answer = &answer;
                    scope.spawn(move || {
                        let response = answer(&request, &mut stream);
                        // The client hangs up on a reply that is too long.
                        let _ = stream.write_all(&response.0);
                    });
                }
            });
        });
        Self { url, received }
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

/// Reads a request into the log. A connection that sends none counts too.
fn record(stream: &TcpStream, log: &Mutex<Vec<Received>>) -> Received {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, String> = headers
        .map(|(name, value)| (name.to_lowercase(), value.into()))
        .collect();
    let length = headers.get("content-length");
    let length = length.map_or(0, |length| length.parse().unwrap());
    let mut text = String::new();
    reader.take(length).read_to_string(&mut text).unwrap();
    let head = head.join("\n");
    let mut words = head.split(' ').map(String::from);
    let mut log = log.lock().unwrap();
    let request = Received {
        method: words.next().unwrap_or_default(),
        target: words.next().unwrap_or_default(),
        headers,
        head: head.to_lowercase(),
        body: serde_json::from_str(&text).unwrap_or_default(),
        number: log.len(),
        attempt: log.iter().filter(|earlier| earlier.text == text).count(),
        text,
    };
    log.push(request.clone());
    request
}
