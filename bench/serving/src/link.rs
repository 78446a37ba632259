//! A connection to a running server, and one timed sample over it.
//!
//! While the clock runs, replies are only stored and counted; they are verified afterwards.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{ChildStdin, ChildStdout};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::contender::{Contender, Load, Process};
use crate::work::Work;

const OPENING: &str = r#"{"jsonrpc":"2.0","id":"#;
const INITIALIZE: &str = r#"0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}"#;
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

pub struct Sample {
    pub calls: usize,
    pub wall: Duration,
    pub cpu: Duration,
}

pub struct Link {
    pub process: Process,
    channel: Channel,
    next_id: usize,
}

enum Channel {
    Stdio(ChildStdin, BufReader<ChildStdout>),
    Http(SocketAddr),
}

impl Link {
    /// Starts a server on stdio and completes the 2025-11-25 handshake.
    pub fn stdio(contender: Contender, load: Option<Load>) -> Result<Self> {
        let mut process = contender.start(None, load)?;
        let mut input = process.child.stdin.take().context("no stdin")?;
        let mut output =
            BufReader::with_capacity(1 << 16, process.child.stdout.take().context("no stdout")?);
        input.write_all(format!("{OPENING}{INITIALIZE}\n").as_bytes())?;
        let mut reply = String::new();
        output.read_line(&mut reply)?;
        ensure!(
            reply.contains("2025-11-25"),
            "the handshake failed: {reply}"
        );
        input.write_all(format!("{INITIALIZED}\n").as_bytes())?;
        Ok(Self {
            process,
            channel: Channel::Stdio(input, output),
            next_id: 1,
        })
    }

    /// Starts a server on a free loopback port and waits until it listens.
    pub fn http(contender: Contender, load: Load) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let process = contender.start(Some(address), Some(load))?;
        let deadline = Instant::now() + Duration::from_secs(60);
        while TcpStream::connect(address).is_err() {
            ensure!(
                Instant::now() < deadline,
                "{} does not listen",
                contender.name()
            );
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(Self {
            process,
            channel: Channel::Http(address),
            next_id: 1,
        })
    }

    pub fn verify_audit(&self) -> Result<()> {
        self.process.verify_audit(self.next_id - 1)
    }

    /// Keeps `in_flight` requests going for `length`, waits for the last replies and verifies all.
    pub fn sample(
        &mut self,
        work: Work,
        in_flight: usize,
        length: Duration,
        replies: &mut Vec<u8>,
    ) -> Result<Sample> {
        replies.clear();
        let mut connections = Vec::new();
        if let Channel::Http(address) = self.channel {
            for _ in 0..in_flight {
                let stream = TcpStream::connect(address)?;
                stream.set_nodelay(true)?;
                connections.push(BufReader::new(stream));
            }
        }
        let variants = work.requests(!connections.is_empty());
        let (cpu, start) = (self.process.cpu()?, Instant::now());
        let mut source = Source {
            variants,
            next_id: self.next_id,
            end: start + length,
        };
        match &mut self.channel {
            Channel::Stdio(input, output) => {
                drive_stdio(input, output, &mut source, in_flight, replies)?
            }
            Channel::Http(address) => drive_http(
                *address,
                work.tool(),
                &mut connections,
                &mut source,
                replies,
            )?,
        }
        let (wall, cpu) = (start.elapsed(), self.process.cpu()? - cpu);
        let ids = self.next_id..source.next_id;
        self.next_id = ids.end;
        work.verify(ids.clone(), replies)?;
        Ok(Sample {
            calls: ids.len(),
            wall,
            cpu,
        })
    }
}

struct Source {
    variants: Vec<String>,
    next_id: usize,
    end: Instant,
}

impl Source {
    fn write_next(&mut self, buffer: &mut Vec<u8>) -> Result<()> {
        let id = self.next_id;
        self.next_id += 1;
        Ok(writeln!(
            buffer,
            "{OPENING}{id}{}",
            self.variants[id % self.variants.len()]
        )?)
    }

    fn is_open(&self) -> bool {
        Instant::now() < self.end
    }
}

fn drive_stdio(
    input: &mut ChildStdin,
    output: &mut impl BufRead,
    source: &mut Source,
    in_flight: usize,
    replies: &mut Vec<u8>,
) -> Result<()> {
    let (mut batch, mut waiting, mut open) = (Vec::new(), 0, true);
    while open || waiting > 0 {
        if open && waiting < in_flight {
            batch.clear();
            (waiting..in_flight).try_for_each(|_| source.write_next(&mut batch))?;
            input.write_all(&batch)?;
            waiting = in_flight;
        }
        let bytes = output.fill_buf()?;
        let length = bytes.len();
        ensure!(length > 0, "the server closed its output");
        waiting -= memchr::memchr_iter(b'\n', bytes).count();
        replies.extend_from_slice(bytes);
        output.consume(length);
        open = source.is_open();
    }
    Ok(())
}

fn drive_http(
    address: SocketAddr,
    tool: &str,
    connections: &mut [BufReader<TcpStream>],
    source: &mut Source,
    replies: &mut Vec<u8>,
) -> Result<()> {
    let head = format!(
        "POST /mcp HTTP/1.1\r\nhost: {address}\r\ncontent-type: application/json\r\n\
         accept: application/json, text/event-stream\r\nmcp-protocol-version: 2026-07-28\r\n\
         mcp-method: tools/call\r\nmcp-name: {tool}\r\ncontent-length: "
    );
    let (mut body, mut request, mut line) = (Vec::new(), Vec::new(), String::new());
    let (mut waiting, mut open) = (false, true);
    while open || waiting {
        for connection in connections.iter_mut() {
            if waiting {
                read_response(connection, &mut line, replies)?;
            }
            if open {
                body.clear();
                request.clear();
                source.write_next(&mut body)?;
                write!(request, "{head}{}\r\n\r\n", body.len())?;
                request.extend_from_slice(&body);
                connection.get_mut().write_all(&request)?;
            }
        }
        (waiting, open) = (open, open && source.is_open());
    }
    Ok(())
}

/// Appends the body of one response, sized or chunked, to `replies` as a line.
fn read_response(
    connection: &mut impl BufRead,
    line: &mut String,
    replies: &mut Vec<u8>,
) -> Result<()> {
    fn next_line<'a>(connection: &mut impl BufRead, line: &'a mut String) -> Result<&'a str> {
        line.clear();
        ensure!(
            connection.read_line(line)? > 0,
            "the server closed the connection"
        );
        Ok(line.trim_end())
    }

    let status = next_line(connection, line)?;
    ensure!(
        status.starts_with("HTTP/1.1 200"),
        "the server answered {status}"
    );
    let mut length = None;
    while let Some((name, value)) = next_line(connection, line)?.split_once(':') {
        if name.eq_ignore_ascii_case("content-length") {
            length = Some(value.trim().parse()?);
        }
    }
    if let Some(length) = length {
        connection.take(length).read_to_end(replies)?;
    } else {
        loop {
            let length = u64::from_str_radix(next_line(connection, line)?, 16)?;
            connection.take(length).read_to_end(replies)?;
            next_line(connection, line)?;
            if length == 0 {
                break;
            }
        }
    }
    replies.push(b'\n');
    Ok(())
}
