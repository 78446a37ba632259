//! A server that runs as our child and speaks one JSON message a line.

mod family;
mod process;

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use self::process::Process;
pub use self::process::stop_all_servers;
use crate::endpoint::Secrets;
use crate::message::{Event, Events, MAX_MESSAGE_BYTES, Message, Transport, too_large};
use crate::{Error, Launch};

/// How long a server has to exit by itself once its input ends. One that was only listed has
/// nothing to save; one that ran a tool may.
const GRACE_AFTER_LISTING: Duration = Duration::from_millis(50);
const GRACE_AFTER_CALLING: Duration = Duration::from_secs(2);
/// A longer line of a log is taken in pieces.
const LOG_LINE_BYTES: usize = 64 << 10;
/// A program that prints this much before its first message is no server.
const MOST_BANNER_LINES: usize = 1_000_000;

pub(crate) struct Stdio {
    /// Lines for the thread that writes, so that a server which never reads cannot block us.
    input: Option<Sender<String>>,
    process: Arc<Process>,
    grace: Duration,
}

impl Stdio {
    pub(crate) fn start(
        launch: &Launch,
        on_log: Option<fn(&str)>,
        events: Events,
    ) -> Result<Self, Error> {
        let (process, mut child) = Process::start(launch, Secrets::new(&launch.env), on_log)?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped");
        };

        let (input, lines) = mpsc::channel::<String>();
        thread::spawn(move || {
            lines
                .iter()
                .try_for_each(|line| stdin.write_all(line.as_bytes()))
        });
        thread::spawn({
            let process = Arc::clone(&process);
            let events = events.clone();
            move || {
                read_messages(stdout, &process, &events);
                process.output_closed();
                let _ = events.send(Event::Broken(process.explain_exit()));
            }
        });
        thread::spawn({
            let process = Arc::clone(&process);
            move || {
                read_lines(stderr, LOG_LINE_BYTES, |line| process.record(line));
                process.output_closed();
            }
        });
        thread::spawn({
            let process = Arc::clone(&process);
            move || {
                process.exited(child.wait().ok());
                // A descendant may hold the pipes open, and then no reader would notice the exit.
                process.stop(Duration::ZERO);
                let _ = events.send(Event::Broken(process.explain_exit()));
            }
        });
        Ok(Self {
            input: Some(input),
            process,
            grace: GRACE_AFTER_LISTING,
        })
    }
}

impl Transport for Stdio {
    fn send(&mut self, message: &Value, _: &Value) {
        // A server that is gone is reported by the threads that watch it.
        if let Some(input) = &self.input {
            let _ = input.send(format!("{message}\n"));
        }
    }

    fn expect_call(&mut self) {
        self.grace = GRACE_AFTER_CALLING;
    }

    fn log(&self) -> String {
        self.process.log()
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.input = None;
        self.process.stop(self.grace);
    }
}

/// Reads to the end even when nobody listens, so that the server never blocks on a full pipe.
fn read_messages(stdout: impl Read, process: &Process, events: &Events) {
    let mut has_spoken = false;
    let mut lines = 0;
    read_lines(stdout, MAX_MESSAGE_BYTES, |line| {
        if line.len() == MAX_MESSAGE_BYTES {
            let _ = events.send(Event::Broken(too_large()));
            return;
        }
        let messages = Message::parse(line).unwrap_or_else(|error| {
            let _ = events.send(Event::Broken(error));
            Vec::new()
        });
        has_spoken |= !messages.is_empty();
        lines += 1;
        if lines == MOST_BANNER_LINES && !has_spoken {
            let message = "the program keeps printing lines that are not MCP messages";
            let _ = events.send(Event::Broken(Error::Protocol(message.into())));
        }
        if messages.is_empty() && !line.trim_ascii().is_empty() {
            let start = &line.trim_ascii_end()[..line.trim_ascii_end().len().min(LOG_LINE_BYTES)];
            process.record(&[b"(on stdout) ", start, b"\n"].concat());
        }
        for message in messages {
            let _ = events.send(Event::Message(Box::new(message)));
        }
    });
}

fn read_lines(stream: impl Read, limit: usize, mut on_line: impl FnMut(&[u8])) {
    let mut reader = BufReader::with_capacity(64 << 10, stream);
    let mut line = Vec::new();
    while let Ok(1..) = reader
        .by_ref()
        .take(limit as u64)
        .read_until(b'\n', &mut line)
    {
        on_line(&line);
        line.clear();
        line.shrink_to(1 << 20);
    }
}
