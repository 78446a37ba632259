//! The reading thread: takes each line to its lane.

use std::{
    fs::File,
    io,
    sync::Arc,
    task::{self, Poll, Waker},
    thread,
};

use rmcp::ErrorData;

use super::{
    Connection,
    forward::Forwarder,
    lines::{Lines, Next},
};
use crate::{
    Caller, Context, Error,
    engine::{STACK_BYTES, ServedTool, allow_blocking_in_place},
    wire::{
        lane::{Job, Request, ToolCall},
        reply::Envelope,
        running::{Entry, Ticket},
    },
};

/// Replies are written once this much has gathered, so that the client can work on them, and send
/// more, while the rest are made.
const FLUSH_BYTES: usize = 4 << 10;

/// All that a thread needs to go on reading.
pub(super) struct Reader {
    lines: Lines<File>,
    forwarder: Forwarder,
    limit: usize,
    /// Bytes queued since this last flushed.
    unflushed: usize,
}

/// What the reading thread leaves with the relay while it does something that may block.
pub(super) struct Loan {
    reader: Box<Reader>,
    call: Option<Started>,
}

/// A call that has started on the reading thread.
struct Started {
    ticket: Ticket,
    envelope: Envelope,
    context: Context,
    tool: Arc<ServedTool>,
    request_bytes: usize,
}

impl Reader {
    pub fn new(input: File, limit: usize) -> Box<Self> {
        Box::new(Self {
            lines: Lines::new(input, limit),
            forwarder: Forwarder::default(),
            limit,
            unflushed: 0,
        })
    }

    /// Reads on, in a new thread.
    pub fn start(self: Box<Self>, connection: &Arc<Connection>) -> io::Result<()> {
        let connection = connection.clone();
        let read = move || {
            let mut reader = Some(self);
            while let Some(current) = reader {
                reader = current.step(&connection);
            }
        };
        let thread = thread::Builder::new().name("stdin".into());
        thread.stack_size(STACK_BYTES).spawn(read).map(drop)
    }

    /// Deals with one line. `None` means that this thread is no longer the reader.
    fn step(mut self: Box<Self>, connection: &Arc<Connection>) -> Option<Box<Self>> {
        match self.lines.next() {
            Next::Line([]) => {}
            Next::Line(line) => {
                let (session, request_bytes) = (self.forwarder.session(), line.len());
                match Request::parse(line).and_then(|request| {
                    request.take(&connection.engine, session, &Caller::default(), None)
                }) {
                    Some(Job::List(envelope, with_schemas)) => {
                        self.unflushed = connection.outbox.push(|out| {
                            envelope.write_list(
                                &connection.engine,
                                &Caller::default(),
                                with_schemas,
                                out,
                            )
                        })
                    }
                    Some(Job::Call(envelope, call)) => {
                        self = self.call(connection, envelope, call, request_bytes)?
                    }
                    None => {
                        self.forwarder.forward(connection, line);
                        // A handshake has been answered by now.
                        self.unflushed = connection.outbox.queued();
                    }
                }
            }
            Next::TooLong(message) => {
                let reason = format!(
                    "The request is over this server's limit of {} bytes (--max-request-bytes).",
                    self.limit
                );
                connection.refuse(message, &ErrorData::invalid_request(reason, None));
            }
            Next::NeedsInput => {
                self = self.flush(connection)?;
                self.lines.fill();
            }
            Next::End => {
                connection.outbox.flush_soon();
                connection.relay.end();
                return None;
            }
        }
        if self.unflushed > FLUSH_BYTES {
            self.flush(connection)
        } else {
            Some(self)
        }
    }

    fn flush(mut self: Box<Self>, connection: &Connection) -> Option<Box<Self>> {
        if std::mem::take(&mut self.unflushed) > 0 {
            // A client that is not reading may still be writing, so reading must go on.
            self = connection
                .relay
                .lend(
                    Loan {
                        reader: self,
                        call: None,
                    },
                    || connection.outbox.flush(),
                )
                .1?
                .reader;
        }
        if !connection.outbox.wait_for_room() {
            connection.relay.end();
            return None;
        }
        Some(self)
    }

    fn call(
        mut self: Box<Self>,
        connection: &Arc<Connection>,
        envelope: Envelope,
        call: ToolCall,
        request_bytes: usize,
    ) -> Option<Box<Self>> {
        connection.pending.take_in_hand();
        if let Err(reason) = connection.admit() {
            let error = Error::unavailable(reason);
            call.context.record_failure(&error);
            self.unflushed = connection
                .outbox
                .push(|out| envelope.write_call(&Err(error), out));
            connection.pending.let_go();
            return Some(self);
        }
        let runtime = &connection.runtime;
        let _entered = runtime.enter();
        allow_blocking_in_place();
        let ticket = connection.pending.ticket();
        let started = Started {
            ticket,
            envelope,
            context: call.context.clone(),
            tool: call.tool.clone(),
            request_bytes,
        };
        if let Some(record) = call.context.record() {
            record.hold();
        }
        let mut running = Box::pin(call.run(connection.engine.clone()));
        // No waker is needed yet: a call that has to wait is polled again as a task.
        let first_poll = || {
            running
                .as_mut()
                .poll(&mut task::Context::from_waker(Waker::noop()))
        };
        let (progress, loan) = connection.relay.lend(
            Loan {
                reader: self,
                call: Some(started),
            },
            first_poll,
        );

        let (mut reader, started) =
            loan.map_or((None, None), |loan| (Some(loan.reader), loan.call));
        match (progress, started, &mut reader) {
            (Poll::Ready(outcome), Some(started), Some(reader)) => {
                reader.unflushed = connection
                    .outbox
                    .push(|out| started.envelope.write_call(&outcome, out));
                connection.pending.let_go();
            }
            (Poll::Ready(outcome), ..) => connection.answer(ticket, &outcome),
            (Poll::Pending, started, _) => {
                if let Some(started) = started {
                    started.register(connection);
                }
                let shared = connection.clone();
                runtime.spawn(async move { shared.answer(ticket, &running.await) });
            }
        }
        reader
    }
}

impl Started {
    /// Makes the call known as one that can be cancelled, and is owed a reply.
    fn register(&self, connection: &Connection) {
        if let Some(record) = self.context.record() {
            record.release();
        }
        let entry = Entry::Call(self.envelope.clone(), self.context.clone());
        connection
            .pending
            .insert(self.ticket, entry, self.request_bytes);
        connection.pending.let_go();
    }
}

impl Loan {
    /// Leaves the blocked thread to its work, and reads on in another.
    pub fn take_over(self, connection: &Arc<Connection>) -> io::Result<()> {
        if let Some(started) = self.call {
            let shared = connection.clone();
            started.register(connection);
            // The call's own timer is on the blocked thread.
            connection.runtime.spawn(async move {
                let Started {
                    ticket, context, ..
                } = started;
                let runner = &started.tool.runner;
                runner.expiry(&context).await;
                if shared.pending.contains(ticket) {
                    runner.interrupt(&context).await;
                    let error = runner.cut_off(&context);
                    context.record_failure(&error);
                    shared.answer(ticket, &Err(error));
                }
            });
        }
        connection.outbox.flush_soon();
        self.reader.start(connection)
    }
}
