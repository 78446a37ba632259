//! The stdio transport.
//!
//! One thread reads with plain blocking calls, which work on pipes, files and terminals alike. It
//! runs each fast-lane call as far as that goes without waiting, and writes the replies itself
//! before it next waits for input. A quick call so costs one read and one write.

mod descriptors;
mod forward;
mod lines;
mod outbox;

mod reader;
mod salvage;

use std::{
    io::{self, IsTerminal},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use rmcp::ErrorData;
use serde_json::json;
use tokio::runtime::Handle;

use super::{
    parcels::Parcels,
    relay::Relay,
    running::{Entry, Running, Ticket},
};
use crate::{
    Result,
    define::Output,
    engine::{self, Engine},
    signals::Signals,
};
use outbox::Outbox;

use reader::{Loan, Reader};
use salvage::Salvage;

/// How long running calls have to finish once the input has ended.
const DRAIN: Duration = Duration::from_secs(5);

/// The same after a signal: under the 30 seconds that Kubernetes waits before it kills.
const DRAIN_AFTER_SIGNAL: Duration = Duration::from_secs(25);

/// How long cancelled calls then have to let go of the server's state.
const UNWIND: Duration = Duration::from_millis(100);

const BUSY: &str =
    "The server has too many calls under way, and did not start this one. Try again shortly.";

const STOPPING: &str = "The server is shutting down, and did not start this request.";

/// What the threads of the transport share.
struct Connection {
    engine: Arc<Engine>,
    runtime: Handle,
    outbox: Outbox,
    pending: Running,
    parcels: Parcels,
    relay: Relay<Loan>,
    /// How often the process has been told to stop.
    signals: AtomicUsize,
}

/// Serves until the input ends or a signal comes. The calling thread becomes the relay's watcher.
pub(crate) fn serve(engine: Arc<Engine>) -> io::Result<()> {
    if io::stdin().is_terminal() {
        eprintln!(
            "`{}` is waiting for an MCP client on stdin. To try it, put `plaintool list --` in front of this command. Ctrl-C stops it.",
            engine.server.name
        );
    }
    let (input, output) = descriptors::take()?;
    let runtime = engine::runtime()?;
    let connection = Arc::new(Connection {
        outbox: Outbox::new(output, engine.journal.clone()),
        engine,
        runtime: runtime.handle().clone(),
        pending: Running::default(),
        parcels: Parcels::default(),
        relay: Relay::new(),
        signals: AtomicUsize::new(0),
    });
    let signals = {
        let _entered = runtime.enter();
        Signals::new()?
    };
    runtime.spawn(connection.clone().heed(signals));
    Reader::new(input, connection.engine.options.request_cap()).start(&connection)?;
    let writer = connection.clone();
    thread::Builder::new()
        .name("stdout".into())
        .spawn(move || writer.outbox.write_forever())?;
    let served = connection.relay.watch(|loan| loan.take_over(&connection));

    connection.finish();
    connection.engine.shut_down(runtime);
    served
}

impl Connection {
    /// Lets another request start, or says why not.
    fn admit(&self) -> Result<(), &'static str> {
        let has_room = self.pending.admit(|| self.outbox.flush_soon());
        if self.pending.is_closed() {
            return Err(STOPPING);
        }
        has_room.then_some(()).ok_or(BUSY)
    }

    async fn heed(self: Arc<Self>, mut signals: Signals) {
        loop {
            signals.next().await;
            self.signals.fetch_add(1, Ordering::SeqCst);
            self.relay.end();
        }
    }

    /// Takes no more requests, and sees that each one under way is answered.
    fn finish(&self) {
        self.pending.close();
        self.engine.closing.send_replace(true);
        let signals = || self.signals.load(Ordering::SeqCst);
        let patience = if signals() > 0 {
            DRAIN_AFTER_SIGNAL
        } else {
            DRAIN
        };
        let deadline = Instant::now() + patience;
        self.pending.wait(patience, || signals() < 2);
        let tasks = &self.engine.tasks;
        while !tasks.is_idle() && Instant::now() < deadline && signals() < 2 {
            thread::sleep(UNWIND);
        }
        self.runtime.block_on(tasks.stop());

        let mut reason = String::from("The server stopped before this request finished.");
        if let Some(patience) = self.engine.stop_writes() {
            self.pending.wait(patience, || true);
            reason += " If it changes anything, the change may have been made.";
        }
        let error = ErrorData::internal_error(reason, None);
        self.engine.journal.finish();
        let unfinished = self.pending.drain();
        let _entered = self.runtime.enter();
        for entry in &unfinished {
            self.send_error(entry.id(), &error);
            entry.cancel();
        }
        if !unfinished.is_empty() {
            thread::sleep(UNWIND);
        }
        self.outbox.drain(DRAIN);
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
