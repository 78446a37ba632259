//! The log: `tracing` events on stderr, with secrets removed.

use std::{
    backtrace::{Backtrace, BacktraceStatus},
    env,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use tracing::Level;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::scrub;

/// Whether the log is ours, and so has the filter that the operator chose for this server.
static STARTED: AtomicBool = AtomicBool::new(false);

/// Logs a line that an error refers to. In a program whose log would drop it, it goes to stderr.
pub(crate) fn cited(line: &str) {
    let line = scrub(line);
    if STARTED.load(Ordering::Relaxed) || tracing::event_enabled!(Level::ERROR) {
        tracing::error!("{line}");
    } else {
        // Unlike a write to the stream, this shows with the output of the test that failed.
        eprintln!("ERROR plaintool: {line}");
    }
}

/// Sends the log, and panics, to stderr, unless the program has set up a log of its own.
pub(crate) fn start() {
    // rmcp logs every error that it answers, which the client has already been told.
    let usual = || {
        Targets::new()
            .with_default(Level::INFO)
            .with_target("rmcp", Level::ERROR)
            .with_target(crate::record::span::TARGET, Level::WARN)
    };
    let filter = env::var("PLAINTOOL_LOG")
        .ok()
        .and_then(|filter| filter.parse().ok())
        .unwrap_or_else(usual);
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(Level::TRACE)
        .with_writer(|| Scrubbed)
        .finish()
        .with(filter);
    if subscriber.try_init().is_ok() {
        STARTED.store(true, Ordering::Relaxed);
        // The standard hook would print a panic's message as it is.
        std::panic::set_hook(Box::new(|panic| match Backtrace::capture() {
            trace if trace.status() == BacktraceStatus::Captured => {
                tracing::error!("{panic}\n{trace}")
            }
            _ => tracing::error!("{panic}"),
        }));
    }
}

/// Stderr. The subscriber writes each event in one piece, so no secret is split between writes.
struct Scrubbed;

impl Write for Scrubbed {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        // With stderr closed there is nowhere left to report that.
        let _ = io::stderr().write_all(scrub(&String::from_utf8_lossy(event)).as_bytes());
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
