//! What is kept of a call: its span, and its lines in the audit file or the log.
//!
//! The transport opens a record as soon as it sees a call, so that a refusal has one too. Whoever
//! first knows how the call ended closes it.

mod arguments;
mod file;
pub(crate) mod span;

use std::{
    collections::BTreeMap,
    fmt::Write,
    path::Path,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Instant,
};

use parking_lot::Mutex;
use serde::Serialize;
use tracing::Span;
use tracing_subscriber::fmt::{
    format::Writer,
    time::{FormatTime, SystemTime},
};

use crate::{Caller, Error, Result, scrubber::scrub_json};
pub(crate) use arguments::Arguments;
use file::AuditFile;

/// A server's records.
pub(crate) struct Journal {
    file: Option<AuditFile>,
    /// Those that are not closed, by their addresses.
    open: Mutex<BTreeMap<usize, Weak<Record>>>,
}

/// What a record says of its call.
pub(crate) struct Subject<'a> {
    pub caller: &'a Caller,
    pub tool: &'a str,
    pub arguments: Arguments<'a>,
    pub writes: bool,
}

pub(crate) struct Record {
    journal: Arc<Journal>,
    /// The members `caller`, `tool` and, for the audit file, `arguments`, as JSON.
    members: String,
    writes: bool,
    began: Instant,
    /// Taken when the record closes.
    span: Mutex<Option<Span>>,
    started: AtomicBool,
    confirmed: AtomicBool,
    /// Whether the transport will flush the journal before it sends the reply.
    held: AtomicBool,
}

impl Journal {
    pub fn new(audit: Option<&Path>) -> Result<Arc<Self>> {
        let open = |path: &Path| {
            AuditFile::open(path).map_err(|error| {
                Error::invalid_input(format!("--audit: cannot open {}: {error}", path.display()))
            })
        };
        Ok(Arc::new(Self {
            file: audit.map(open).transpose()?,
            open: Mutex::default(),
        }))
    }

    /// A call's record, unless there is nothing to keep.
    pub fn open(self: &Arc<Self>, subject: Subject, span: Span) -> Option<Arc<Record>> {
        #[derive(Serialize)]
        struct Members<'a> {
            caller: Option<&'a str>,
            tool: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            arguments: Option<Arguments<'a>>,
        }

        if self.file.is_none() && !subject.writes && span.is_disabled() {
            return None;
        }
        let members = Members {
            caller: subject.caller.id(),
            tool: subject.tool,
            arguments: self.file.as_ref().map(|_| subject.arguments),
        };
        let record = Arc::new(Record {
            journal: self.clone(),
            members: scrub_json(serde_json::to_string(&members).expect("they are JSON")),
            writes: subject.writes,
            began: Instant::now(),
            span: Mutex::new(Some(span)),
            started: AtomicBool::new(false),
            confirmed: AtomicBool::new(false),
            held: AtomicBool::new(false),
        });
        self.open
            .lock()
            .insert(record.key(), Arc::downgrade(&record));
        Some(record)
    }

    pub fn flush(&self) {
        if let Some(file) = &self.file {
            file.flush();
        }
    }

    /// Closes the records of the calls that a shutdown has not waited for.
    pub fn finish(&self) {
        let open = std::mem::take(&mut *self.open.lock());
        for record in open.values().filter_map(Weak::upgrade) {
            record.close(Some(&Error::unavailable("The server shut down.")));
        }
        if let Some(file) = &self.file {
            file.finish();
        }
    }
}

impl Record {
    fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn span(&self) -> Span {
        self.span.lock().clone().unwrap_or_else(Span::none)
    }

    pub fn confirm(&self) {
        self.confirmed.store(true, SeqCst);
    }

    /// Leaves the closing line to the transport's next flush, so that many lines take one write.
    pub fn hold(&self) {
        self.held.store(true, SeqCst);
    }

    /// Undoes [`Record::hold`].
    pub fn release(&self) {
        self.held.store(false, SeqCst);
        self.journal.flush();
    }

    /// Stores the line that comes before a write, once.
    pub async fn start_write(self: &Arc<Self>) -> Result<()> {
        if self.journal.file.is_none() || self.started.swap(true, SeqCst) {
            return Ok(());
        }
        let record = self.clone();
        let store = move || {
            let Some(file) = &record.journal.file else {
                return true;
            };
            // Under the lock, so that it never follows the closing line.
            let queued = record
                .span
                .lock()
                .as_ref()
                .is_some_and(|_| file.push(&record.line("started")));
            queued && file.store()
        };
        if tokio::task::spawn_blocking(store).await.unwrap_or(false) {
            return Ok(());
        }
        let message = "Nothing was changed: the server cannot write its audit file. Its operator finds the cause in the log.";
        Err(Error::unavailable(message).unchanged())
    }

    /// Says how the call ended, unless that has been said.
    pub fn close(&self, failure: Option<&Error>) {
        let mut open = self.span.lock();
        let Some(span) = open.take() else { return };
        let outcome = failure.map_or("ok", |error| error.error_type().name());
        match &self.journal.file {
            Some(file) => {
                file.push(&self.line(outcome));
            }
            None if self.writes => tracing::info!("write: {}", self.line(outcome).trim_end()),
            None => {}
        }
        drop(open);
        self.journal.open.lock().remove(&self.key());
        if !self.held.load(SeqCst) {
            self.journal.flush();
        }
        if let Some(error) = failure {
            span::fail(&span, error);
        }
    }

    fn line(&self, outcome: &str) -> String {
        let mut line = String::with_capacity(self.members.len() + 100);
        line += r#"{"time":""#;
        let _ = SystemTime.format_time(&mut Writer::new(&mut line));
        let members = &self.members[1..self.members.len() - 1];
        let confirmed = self.confirmed.load(SeqCst);
        let ms = self.began.elapsed().as_millis();
        let _ = writeln!(
            line,
            r#"",{members},"outcome":"{outcome}","confirmed":{confirmed},"ms":{ms}}}"#
        );
        line
    }
}

/// A call that reached no tool and got no other verdict was refused as malformed.
impl Drop for Record {
    fn drop(&mut self) {
        if self.span.get_mut().is_some() {
            self.close(Some(&Error::invalid_input("The request is malformed.")));
        }
    }
}
