//! An HTTP server on loopback that records what it is sent.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    /// The path and query, exactly as sent.
    pub target: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
    /// The body, exactly as sent.
    pub text: String,
    /// How many requests came before it.
    pub number: usize,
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

pub struct Response {
    status: u16,
    headers: String,
    body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self::bytes(status, body.to_string().as_bytes())
    }

    pub fn bytes(status: u16, body: &[u8]) -> Self {
        Self {
            status,
            headers: String::new(),
            body: body.to_vec(),
        }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

pub struct Api {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Api {
    /// `answer` may give the status 0, to hang up without a reply.
    pub fn start(answer: impl Fn(&Received) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&received);
        std::thread::spawn(move || {
            for (number, mut stream) in listener.incoming().flatten().enumerate() {
                let request = read_request(&stream, number);
                log.lock().unwrap().push(request.clone());
                let Response {
                    status,
                    headers,
                    body,
                } = answer(&request);
                if status != 0 {
                    let length = body.len();
                    // The client hangs up on a reply that is too long.
                    let reply = format!(
                        "HTTP/1.1 {status} X\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n"
                    );
                    let _ = stream.write_all(&[reply.as_bytes(), &body].concat());
                }
            }
        });
        Self { url, received }
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

fn read_request(stream: &TcpStream, number: usize) -> Received {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader
        .by_ref()
        .lines()
        .map(Result::unwrap)
        .take_while(|line| !line.is_empty())
        .collect();
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, String> = headers
        .map(|(name, value)| (name.to_lowercase(), value.into()))
        .collect();
    let mut body = vec![
        0;
        headers
            .get("content-length")
            .map_or(0, |length| length.parse().unwrap())
    ];
    reader.read_exact(&mut body).unwrap();
    let mut words = head[0].split(' ').map(String::from);
    Received {
        method: words.next().unwrap(),
        target: words.next().unwrap(),
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
        text: String::from_utf8(body).unwrap(),
        number,
    }
}
