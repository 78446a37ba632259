//! The floor: what reading a request and writing a canned reply costs, with no SDK at all.
//!
//! The driver starts every request with its id, so the rest of the request is the key of a cache.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

const OPENING: &str = r#"{"jsonrpc":"2.0","id":"#;

#[derive(Default)]
struct Canned(HashMap<String, String>);

impl Canned {
    /// The id of a request, and all that follows the id in its reply.
    fn reply<'a>(&'a mut self, request: &'a str) -> Option<(&'a str, &'a str)> {
        let (id, rest) = request.strip_prefix(OPENING)?.split_once(',')?;
        if !self.0.contains_key(rest) {
            let result = result_for(&serde_json::from_str(request).ok()?);
            self.0
                .insert(rest.into(), format!(",\"result\":{result}}}\n"));
        }
        Some((id, &self.0[rest]))
    }
}

fn result_for(request: &Value) -> Value {
    if request["method"] == "initialize" {
        return json!({"protocolVersion": request["params"]["protocolVersion"]});
    }
    let arguments = &request["params"]["arguments"];
    let row = |id: u64| json!({"id": id, "name": format!("Customer {id}"), "active": id.is_multiple_of(2)});
    let value = match arguments["count"].as_u64() {
        Some(count) => json!({"rows": (0..count).map(row).collect::<Value>()}),
        None => {
            json!({"city": arguments["city"], "days": arguments["days"], "high_c": 34, "sky": "clear"})
        }
    };
    json!({"content": [{"type": "text", "text": value.to_string()}], "structuredContent": value})
}

fn serve_stdio() -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let (mut canned, mut line) = (Canned::default(), String::new());
    while input.read_line(&mut line)? > 0 {
        if let Some((id, rest)) = canned.reply(&line) {
            write!(output, "{OPENING}{id}{rest}")?;
        }
        if input.buffer().is_empty() {
            output.flush()?;
        }
        line.clear();
    }
    Ok(())
}

fn serve_connection(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let (mut input, mut output) = (BufReader::new(stream), BufWriter::new(stream));
    let (mut canned, mut line, mut length) = (Canned::default(), String::new(), 0);
    while input.read_line(&mut line)? > 0 {
        if let Some(value) = line.strip_prefix("content-length: ") {
            length = value.trim().parse().map_err(io::Error::other)?;
        } else if line == "\r\n" {
            line.clear();
            input.by_ref().take(length).read_to_string(&mut line)?;
            let (id, rest) = canned.reply(&line).ok_or(io::ErrorKind::InvalidData)?;
            let length = OPENING.len() + id.len() + rest.len();
            write!(
                output,
                "HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n\r\n{OPENING}{id}{rest}"
            )?;
            output.flush()?;
        }
        line.clear();
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let Some(address) = std::env::args().nth(2) else {
        return serve_stdio();
    };
    for stream in TcpListener::bind(address)?.incoming() {
        std::thread::spawn(move || serve_connection(&stream?));
    }
    Ok(())
}
