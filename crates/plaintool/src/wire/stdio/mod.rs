//! The stdio transport.
//!
//! One thread reads with plain blocking calls, which work on pipes, files and terminals alike. It
//! runs each fast-lane call as far as that goes without waiting, and writes the replies itself
//! before it next waits for input. A quick call so costs one read and one write.

mod descriptors;
mod forward;
mod lines;
mod outbox;
mod pending;
mod reader;
mod relay;
mod salvage;

use std::{
    io::{self, IsTerminal},
    sync::{Arc, OnceLock},
    thread,
    time::{Duration, Instant},
};

use rmcp::ErrorData;
use serde_json::json;
use tokio::runtime::Handle;

use crate::{Result, define::Output, engine::Engine, server};
use outbox::Outbox;
use pending::{Entry, Pending, Ticket};
use reader::{Loan, Reader};
use relay::Relay;
use salvage::Salvage;

/// How long running calls have to finish once the input has ended.
const DRAIN: Duration = Duration::from_secs(5);

/// How long cancelled calls then have to let go of the server's state.
const UNWIND: Duration = Duration::from_millis(100);

const BUSY: &str =
    "The server has too many calls under way, and did not start this one. Try again shortly.";

/// What the threads of the transport share.
struct Connection {
    engine: Arc<Engine>,
    /// Built while the first message is being read.
    runtime: OnceLock<Handle>,
    outbox: Outbox,
    pending: Pending,
    relay: Relay<Loan>,
}

/// Serves until the input ends. The calling thread becomes the relay's watcher.
pub(crate) fn serve(engine: Engine, max_request_bytes: usize) -> io::Result<()> {
    if io::stdin().is_terminal() {
        eprintln!(
            "`{}` is waiting for an MCP client on stdin. To try it, put `plaintool list --` in front of this command. Ctrl-C stops it.",
            engine.name
        );
    }
    let (input, output) = descriptors::take()?;
    let connection = Arc::new(Connection {
        engine: Arc::new(engine),
        runtime: OnceLock::new(),
        outbox: Outbox::new(output),
        pending: Pending::default(),
        relay: Relay::new(),
    });
    Reader::new(input, max_request_bytes).start(&connection)?;
    let runtime = server::runtime()?;
    connection.runtime.get_or_init(|| runtime.handle().clone());
    let writer = connection.clone();
    thread::Builder::new()
        .name("stdout".into())
        .spawn(move || writer.outbox.write_forever())?;
    let served = connection.relay.watch(|loan| loan.take_over(&connection));

    connection.engine.closing.send_replace(true);
    let unfinished = connection.pending.drain(Instant::now() + DRAIN);
    for entry in &unfinished {
        connection.send_error(
            entry.id(),
            &ErrorData::internal_error(
                "The input ended, and the server stopped before this request finished.",
                None,
            ),
        );
        if let Entry::Call(_, context) = entry {
            context.cancel();
        }
    }
    if !unfinished.is_empty() {
        thread::sleep(UNWIND);
    }
    connection.outbox.drain(DRAIN);
    server::shut_down(&connection.engine, runtime);
    served
}

impl Connection {
    fn runtime(&self) -> &Handle {
        self.runtime.wait()
    }

    /// Whether there is room for another request.
    fn admit(&self) -> bool {
        self.pending.admit(|| self.outbox.flush_soon())
    }

    /// Answers a fast-lane call that had to wait, unless it was cancelled or answered since.
    fn answer(&self, ticket: Ticket, outcome: &Result<Output>) {
        let claim = || match self.pending.remove(ticket)? {
            Entry::Call(envelope, _) => Some(envelope),
            Entry::Forwarded(_) => None,
        };
        self.outbox
            .send_if(claim, |envelope, out| envelope.write_call(outcome, out));
    }

    /// Answers a message that could not be read, if it is a request.
    fn refuse(&self, message: Salvage, error: &ErrorData) {
        match message.request_id() {
            Some(id) => self.send_error(&id.to_string(), error),
            // An error without an id makes some clients close the connection.
            None => tracing::debug!("ignored a line of input: {}", error.message),
        }
    }

    /// `id` is JSON.
    fn send_error(&self, id: &str, error: &ErrorData) {
        let message = format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{}}}"#, json!(error));
        self.outbox
            .send(|out| out.extend_from_slice(message.as_bytes()));
    }
}
