//! The audit file.

use std::{
    fs::{File, OpenOptions},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

/// While the file takes nothing, this much waits for it. Further lines go to the log.
const MAX_WAITING_BYTES: usize = 16 << 20;
/// How long lines may go to a file that has been moved or deleted. A write looks every time.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

pub(super) struct AuditFile {
    path: PathBuf,
    /// A pipe or a terminal has no disk to wait for.
    is_on_disk: bool,
    waiting: Mutex<Waiting>,
}

struct Waiting {
    file: Arc<File>,
    /// When the path was last opened.
    opened: Instant,
    bytes: Vec<u8>,
    is_failing: bool,
}

fn append_to(path: &Path) -> io::Result<Arc<File>> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path).map(Arc::new)
}

impl AuditFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = append_to(path)?;
        Ok(Self {
            path: std::path::absolute(path)?,
            is_on_disk: file.metadata()?.is_file(),
            waiting: Mutex::new(Waiting {
                file,
                opened: Instant::now(),
                bytes: Vec::new(),
                is_failing: false,
            }),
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
        self.write(LOOK_AGAIN).is_some()
    }

    /// Writes what is queued, and waits until it is on the disk.
    pub fn store(&self) -> bool {
        let sync = |file: &File| {
            file.sync_data()
                .inspect_err(|error| tracing::error!("cannot store the audit file: {error}"))
        };
        self.write(Duration::ZERO)
            .is_some_and(|file| !self.is_on_disk || sync(&file).is_ok())
    }

    /// The file that took all of the queue. One that was opened `age` ago is opened anew.
    fn write(&self, age: Duration) -> Option<Arc<File>> {
        let mut waiting = self.waiting.lock();
        let is_stale = self.is_on_disk && waiting.opened.elapsed() >= age;
        let written = waiting.drain(is_stale.then_some(&self.path));
        if let Err(error) = &written
            && !waiting.is_failing
        {
            tracing::error!("cannot write the audit file, so writes are refused: {error}");
        }
        waiting.is_failing = written.is_err();
        written.ok().map(|()| waiting.file.clone())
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

impl Waiting {
    fn drain(&mut self, reopen: Option<&Path>) -> io::Result<()> {
        if let Some(path) = reopen {
            self.file = append_to(path)?;
            self.opened = Instant::now();
        }
        while !self.bytes.is_empty() {
            match (&*self.file).write(&self.bytes) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(count) => drop(self.bytes.drain(..count)),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
