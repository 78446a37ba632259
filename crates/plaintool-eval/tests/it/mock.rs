//! A scripted model on loopback. The command line's tests use it too.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Request {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
    /// How many requests with this very body came before.
    pub attempt: usize,
}

impl Request {
    /// The last message, in the chat completions format.
    pub fn prompt(&self) -> &str {
        let last = self.body["messages"].as_array().and_then(|all| all.last());
        last.and_then(|last| last["content"].as_str()).unwrap()
    }
}

/// The bytes to answer with. With none, the server stays silent until the client hangs up.
pub struct Response(pub String);

impl Response {
    /// `headers` is zero or more lines, each with its CRLF.
    pub fn new(status: u16, headers: &str, body: impl ToString) -> Self {
        let body = body.to_string();
        let length = body.len();
        Self(format!(
            "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
        ))
    }

    /// A chat completion with these calls, each a name and the text of its arguments.
    pub fn completion(calls: &[(&str, &str)], text: &str, finish: &str) -> Self {
        let call = |(name, arguments): &(&str, &str)| json!({ "id": "c", "type": "function", "function": { "name": name, "arguments": arguments } });
        let message =
            json!({ "content": text, "tool_calls": Vec::from_iter(calls.iter().map(call)) });
        let usage = json!({ "prompt_tokens": 100, "completion_tokens": 7 });
        let choice = json!({ "message": message, "finish_reason": finish });
        Self::new(200, "", json!({ "choices": [choice], "usage": usage }))
    }

    /// Does as the prompt says: `call NAME ARGUMENTS` is that call, and anything else is none.
    pub fn obeying(request: &Request) -> Self {
        match request.prompt().strip_prefix("call ") {
            Some(call) => {
                let call = call.split_once(' ').unwrap_or((call, "{}"));
                Self::completion(&[call], "", "tool_calls")
            }
            None => Self::completion(&[], request.prompt(), "stop"),
        }
    }
}

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    pub fn start(script: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        let script = Arc::new(script);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let log = Arc::clone(&log);
                let script = Arc::clone(&script);
                thread::spawn(move || answer(stream, &log, &*script));
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn answer(
    mut stream: TcpStream,
    log: &Mutex<Vec<Request>>,
    script: &dyn Fn(&Request) -> Response,
) -> io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let lines = (&mut reader).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let Some((start, headers)) = head.split_first() else {
        return Ok(());
    };
    let headers: HashMap<String, String> = (headers.iter())
        .filter_map(|line| line.split_once(": "))
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let mut body = vec![0; headers["content-length"].parse().unwrap()];
    reader.read_exact(&mut body)?;
    let body: Value = serde_json::from_slice(&body)?;
    let request = {
        let mut log = log.lock().unwrap();
        let request = Request {
            path: start.split(' ').nth(1).unwrap().to_owned(),
            attempt: log.iter().filter(|earlier| earlier.body == body).count(),
            headers,
            body,
        };
        log.push(request.clone());
        request
    };
    match script(&request).0.as_bytes() {
        [] => reader.read_to_end(&mut Vec::new()).map(drop),
        bytes => stream.write_all(bytes),
    }
}
