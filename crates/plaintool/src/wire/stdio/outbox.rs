//! Messages on their way out. Whatever has gathered goes in one write.

use std::{fs::File, io::Write, sync::Arc, time::Duration};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::record::Journal;

/// With this much unread by the client, no more requests are read.
const MAX_QUEUED_BYTES: usize = 4 << 20;

/// A buffer that one large reply has grown past this is not kept.
const MAX_KEPT_BYTES: usize = 8 << 20;

/// Writing in pieces shows whether a slow client is still reading.
const WRITE_BYTES: usize = 1 << 20;

pub(super) struct Outbox {
    output: File,
    /// Flushed first, so that no reply leaves before its call is on record.
    journal: Arc<Journal>,
    queue: Mutex<Queue>,
    /// There is something for the writer thread.
    filled: Condvar,
    /// A write has finished.
    drained: Condvar,
}

#[derive(Default)]
struct Queue {
    bytes: Vec<u8>,
    spare: Vec<u8>,
    /// Whether a thread is writing. It goes on until nothing is left.
    writing: bool,
    broken: bool,
}

impl Outbox {
    pub fn new(output: File, journal: Arc<Journal>) -> Self {
        Self {
            output,
            journal,
            queue: Mutex::default(),
            filled: Condvar::new(),
            drained: Condvar::new(),
        }
    }

    /// Queues one message, which the caller will flush. Returns how many bytes are waiting.
    pub fn push(&self, write: impl FnOnce(&mut Vec<u8>)) -> usize {
        let mut queue = self.queue.lock();
        write(&mut queue.bytes);
        queue.bytes.push(b'\n');
        queue.bytes.len()
    }

    /// How many bytes are waiting.
    pub fn queued(&self) -> usize {
        self.queue.lock().bytes.len()
    }

    /// Queues one message for the writer thread. It never waits for the client.
    pub fn send(&self, write: impl FnOnce(&mut Vec<u8>)) {
        self.push(write);
        self.flush_soon();
    }

    /// Sends a reply if `claim` wins the right to. Whoever sees the claim finds the reply queued.
    pub fn send_if<T>(
        &self,
        claim: impl FnOnce() -> Option<T>,
        write: impl FnOnce(T, &mut Vec<u8>),
    ) {
        let mut queue = self.queue.lock();
        if let Some(claimed) = claim() {
            write(claimed, &mut queue.bytes);
            queue.bytes.push(b'\n');
            self.flush_soon();
        }
    }

    /// Has the writer thread write what is queued.
    pub fn flush_soon(&self) {
        self.filled.notify_one();
    }

    /// Writes what is queued, unless another thread is already doing so.
    pub fn flush(&self) {
        self.flush_locked(&mut self.queue.lock());
    }

    fn flush_locked(&self, queue: &mut MutexGuard<Queue>) {
        while !queue.writing && !queue.bytes.is_empty() {
            let spare = std::mem::take(&mut queue.spare);
            let mut batch = std::mem::replace(&mut queue.bytes, spare);
            queue.writing = true;
            let written = MutexGuard::unlocked(queue, || {
                self.journal.flush();
                batch.chunks(WRITE_BYTES).try_for_each(|piece| {
                    (&self.output)
                        .write_all(piece)
                        .map(|()| _ = self.drained.notify_all())
                })
            });
            batch.clear();
            batch.shrink_to(MAX_KEPT_BYTES);
            (queue.spare, queue.writing) = (batch, false);
            queue.broken |= written.is_err();
            self.drained.notify_all();
        }
    }

    /// The body of the writer thread.
    pub fn write_forever(&self) {
        let mut queue = self.queue.lock();
        loop {
            self.flush_locked(&mut queue);
            self.filled.wait(&mut queue);
        }
    }

    /// Waits while the client is too far behind. False once it has closed its end.
    pub fn wait_for_room(&self) -> bool {
        let mut queue = self.queue.lock();
        while queue.writing && queue.bytes.len() > MAX_QUEUED_BYTES {
            self.drained.wait(&mut queue);
        }
        !queue.broken
    }

    /// Waits until all is written, or the client has read nothing for `patience`.
    pub fn drain(&self, patience: Duration) {
        self.flush_soon();
        let mut queue = self.queue.lock();
        while (queue.writing || !queue.bytes.is_empty())
            && !self.drained.wait_for(&mut queue, patience).timed_out()
        {}
    }
}
