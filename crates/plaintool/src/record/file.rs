//! The audit file.

use std::{
    fs::{File, OpenOptions},
    io::{self, ErrorKind, Write},
    path::Path,
};

use parking_lot::Mutex;

/// While the file takes nothing, this much waits for it. Further lines go to the log.
const MAX_WAITING_BYTES: usize = 16 << 20;

pub(super) struct AuditFile {
    file: File,
    /// A pipe or a terminal has no disk to wait for.
    is_on_disk: bool,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    bytes: Vec<u8>,
    is_failing: bool,
}

impl AuditFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.create(true).append(true).open(path)?;
        Ok(Self {
            is_on_disk: file.metadata()?.is_file(),
            file,
            waiting: Mutex::default(),
        })
    }

    /// Queues a line for the next flush. False if there is no room.
    pub fn push(&self, line: &str) -> bool {
        let mut waiting = self.waiting.lock();
        let has_room = !waiting.is_failing || waiting.bytes.len() < MAX_WAITING_BYTES;
        if has_room {
            waiting.bytes.extend_from_slice(line.as_bytes());
        } else {
            tracing::error!("not in the audit file: {}", line.trim_end());
        }
        has_room
    }

    /// Writes what is queued. What the file does not take stays queued, so no line is torn.
    pub fn flush(&self) -> bool {
        let mut waiting = self.waiting.lock();
        while !waiting.bytes.is_empty() {
            let error = match (&self.file).write(&waiting.bytes) {
                Ok(0) => ErrorKind::WriteZero.into(),
                Ok(count) => {
                    waiting.bytes.drain(..count);
                    continue;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => error,
            };
            if !std::mem::replace(&mut waiting.is_failing, true) {
                tracing::error!("cannot write the audit file, so writes are refused: {error}");
            }
            return false;
        }
        waiting.is_failing = false;
        true
    }

    /// Writes what is queued, and waits until it is on the disk.
    pub fn store(&self) -> bool {
        let sync = || {
            self.file
                .sync_data()
                .inspect_err(|error| tracing::error!("cannot store the audit file: {error}"))
        };
        self.flush() && (!self.is_on_disk || sync().is_ok())
    }

    /// Writes what is queued, or else logs it.
    pub fn finish(&self) {
        if !self.flush() {
            let bytes = std::mem::take(&mut self.waiting.lock().bytes);
            let lines = String::from_utf8_lossy(&bytes);
            tracing::error!("not in the audit file: {lines}");
        }
    }
}
