//! Keeps unsaved work on disk, so that it outlasts the server.
//!
//! A journal's first line is the document before its first unsaved change, and each later line is
//! one change. The server that has the document open holds a lock on the file, so a journal that
//! can be locked has lost its server.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use serde::{Deserialize, Serialize};

use super::delta::Delta;
use super::file::{Content, VERSION};

const EXTENSION: &str = "journal";

/// A journal's first line.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Opening {
    pub version: u32,
    pub name: String,
    /// The document's file, and the digest that it had when it was last read or written.
    pub file: Option<(String, String)>,
    pub content: Content,
}

#[derive(Debug)]
pub(super) struct Journal {
    file: File,
    path: PathBuf,
    /// The bytes of its whole lines. A line cut short by a crash or a full disk is written over.
    length: u64,
    /// Asks for the file to be forced to disk, which no call waits for.
    flush: SyncSender<()>,
}

/// Unsaved work whose server has gone.
pub(super) struct Orphan {
    pub journal: Journal,
    pub opening: Opening,
    /// The document after each change.
    pub states: Vec<Content>,
}

impl Journal {
    fn new(file: File, path: PathBuf, length: u64) -> io::Result<Self> {
        // A clone of `file` would share its lock, and hold it after the journal has been dropped.
        let flushed = File::options().write(true).open(&path)?;
        let (flush, requests) = mpsc::sync_channel(1);
        thread::Builder::new()
            .spawn(move || requests.iter().try_for_each(|()| flushed.sync_data()))?;
        Ok(Self {
            file,
            path,
            length,
            flush,
        })
    }

    pub(super) fn start(folder: &Path, opening: &Opening) -> io::Result<Self> {
        if !folder.is_dir() {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(".gitignore"), "*\n")?;
        }
        let named = tempfile::Builder::new()
            .prefix("")
            .suffix(&format!(".{EXTENSION}"))
            .tempfile_in(folder)?;
        named.as_file().lock()?;
        let (file, path) = named.keep()?;
        let mut journal = Self::new(file, path, 0)?;
        journal.append(opening)?;
        Ok(journal)
    }

    /// Adds a line, and starts to force it to disk.
    pub(super) fn append(&mut self, line: &impl Serialize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        self.file.seek(SeekFrom::Start(self.length))?;
        self.file.write_all(&bytes)?;
        self.length += bytes.len() as u64;
        // If a request is waiting already, that one covers this line too.
        let _ = self.flush.try_send(());
        Ok(())
    }

    /// Deletes the journal, when its work has been saved or given up.
    pub(super) fn discard(self) {
        // If it stays, the work comes back as an extra document after a restart, which harms nothing.
        let _ = fs::remove_file(&self.path);
    }

    /// Takes over every journal in the folder that no server holds, least recently changed first.
    pub(super) fn adopt_all(folder: &Path, keep_states: usize) -> Vec<Orphan> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let journals = entries.filter(|entry| {
            entry.file_type().is_ok_and(|kind| kind.is_file())
                && entry.path().extension().is_some_and(|end| end == EXTENSION)
        });
        let mut dated: Vec<_> = journals
            .map(|entry| {
                (
                    entry.metadata().and_then(|facts| facts.modified()).ok(),
                    entry.path(),
                )
            })
            .collect();
        dated.sort();
        dated
            .into_iter()
            .filter_map(|(_, path)| Self::adopt(path, keep_states))
            .collect()
    }

    /// A journal that cannot be understood is left as it is, for the release that wrote it.
    fn adopt(path: PathBuf, keep_states: usize) -> Option<Orphan> {
        let mut file = File::options().read(true).write(true).open(&path).ok()?;
        file.try_lock().ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let length = bytes.iter().rposition(|byte| *byte == b'\n')?;
        let mut lines = bytes[..length].split(|byte| *byte == b'\n');
        let opening: Opening = serde_json::from_slice(lines.next()?)
            .ok()
            .filter(|first: &Opening| first.version <= VERSION)?;
        let mut states = std::collections::VecDeque::from([opening.content.clone()]);
        for line in lines {
            let next = serde_json::from_slice::<Delta>(line)
                .ok()?
                .apply(states.back()?)?;
            states.push_back(next);
            states.drain(..states.len().saturating_sub(keep_states));
        }
        states.back()?.check().ok()?;
        Some(Orphan {
            journal: Self::new(file, path, length as u64 + 1).ok()?,
            opening,
            states: states.into(),
        })
    }
}
