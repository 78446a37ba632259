//! An open document: its content, its past, and where it is kept.

use std::collections::VecDeque;
use std::path::Path;

use plaintool::{Error, Result};

use super::delta::Delta;
use super::file::{self, Content, VERSION};
use super::journal::{Journal, Opening, Orphan};
use super::naming::digest;
use super::protocol::DocumentKey;
use crate::model::report::DocumentInfo;
use crate::workspace::{FilePath, Workspace};

/// How many changes can be taken back.
pub(super) const UNDO_LIMIT: usize = 200;

/// A document's file, and what was in it when it was last read or written.
#[derive(Debug, Clone)]
pub(super) struct Origin {
    pub path: FilePath,
    pub digest: String,
}

pub(super) struct Document {
    pub key: DocumentKey,
    pub name: String,
    pub origin: Option<Origin>,
    content: Content,
    /// The content that there is no need to save: its file's, or none at all.
    baseline: Content,
    past: VecDeque<Content>,
    journal: Option<Journal>,
    /// Counts its changes.
    pub revision: u64,
    /// Whether its unsaved changes began in a server that has ended.
    pub is_recovered: bool,
}

impl Document {
    pub(super) fn new(
        key: DocumentKey,
        name: String,
        origin: Option<Origin>,
        content: Content,
    ) -> Self {
        Self {
            key,
            name,
            origin,
            baseline: content.clone(),
            content,
            past: VecDeque::new(),
            journal: None,
            revision: 0,
            is_recovered: false,
        }
    }

    /// The document that a journal describes. Its name may need making unique.
    pub(super) fn recovered(key: DocumentKey, workspace: &Workspace, orphan: Orphan) -> Self {
        let Orphan {
            journal,
            opening,
            mut states,
        } = orphan;
        let origin = opening.file.and_then(|(path, digest)| {
            Some(Origin {
                path: workspace.resolve(&path).ok()?,
                digest,
            })
        });
        let content = states.pop().unwrap_or_else(|| opening.content.clone());
        Self {
            content,
            past: states.into(),
            journal: Some(journal),
            is_recovered: true,
            ..Self::new(key, opening.name, origin, opening.content)
        }
    }

    pub(super) fn content(&self) -> &Content {
        &self.content
    }

    pub(super) fn is_modified(&self) -> bool {
        Delta::between(&self.baseline, &self.content).is_some()
    }

    pub(super) fn is_at(&self, path: &FilePath) -> bool {
        self.origin
            .as_ref()
            .is_some_and(|origin| origin.path == *path)
    }

    pub(super) fn info(&self, active: bool) -> DocumentInfo {
        DocumentInfo {
            name: self.name.clone(),
            kind: self.content.kind(),
            file_path: self
                .origin
                .as_ref()
                .map(|origin| origin.path.shown().to_owned()),
            active,
            modified: self.is_modified(),
            recovered: self.is_recovered,
            left_out: None,
        }
    }

    /// Makes a change that can be undone. One that changes nothing is not counted.
    pub(super) fn commit(&mut self, journals: &Path, content: Content) -> Result<()> {
        if let Some(old) = self.replace(journals, content)? {
            self.past.push_back(old);
            self.past
                .drain(..self.past.len().saturating_sub(UNDO_LIMIT));
        }
        Ok(())
    }

    /// The content as it was `count` changes ago.
    pub(super) fn earlier(&self, count: usize) -> Result<&Content> {
        let index = self.past.len().checked_sub(count);
        index.and_then(|index| self.past.get(index)).ok_or_else(|| {
            Error::precondition(format!(
                "{} changes can be undone, not {count}.",
                self.past.len()
            ))
            .code("NOTHING_TO_UNDO")
        })
    }

    pub(super) fn undo(&mut self, journals: &Path, count: usize) -> Result<()> {
        self.replace(journals, self.earlier(count)?.clone())?;
        self.past.truncate(self.past.len() - count);
        Ok(())
    }

    /// Writes a change to the journal and only then makes it. Returns the old content.
    fn replace(&mut self, journals: &Path, content: Content) -> Result<Option<Content>> {
        let Some(delta) = Delta::between(&self.content, &content) else {
            return Ok(None);
        };
        if Delta::between(&self.baseline, &content).is_none() {
            self.discard_journal();
        } else {
            self.record(journals, &delta).map_err(|error| {
                Error::unavailable(format!(
                    "The change was not made, because it could not be kept in the workspace: {}. Ask the \
                     user to free some space, or to start the server with `--workspace` naming a writable folder.",
                    error.kind()
                ))
            })?;
        }
        self.revision += 1;
        Ok(Some(std::mem::replace(&mut self.content, content)))
    }

    fn record(&mut self, journals: &Path, delta: &Delta) -> std::io::Result<()> {
        let journal = match &mut self.journal {
            Some(journal) => journal,
            none => {
                let file = self
                    .origin
                    .as_ref()
                    .map(|origin| (origin.path.shown().to_owned(), origin.digest.clone()));
                let opening = Opening {
                    version: VERSION,
                    name: self.name.clone(),
                    file,
                    content: self.content.clone(),
                };
                none.insert(Journal::start(journals, &opening)?)
            }
        };
        journal.append(delta)
    }

    pub(super) fn save(&mut self, path: FilePath) -> Result<()> {
        let bytes = file::encode(path.shown(), &self.content)?;
        path.write(&bytes)?;
        self.origin = Some(Origin {
            path,
            digest: digest(bytes),
        });
        self.baseline = self.content.clone();
        self.discard_journal();
        Ok(())
    }

    /// Whether another program has changed the document's file since it was read or written.
    pub(super) fn file_has_changed(&self) -> bool {
        self.origin.as_ref().is_some_and(
            |Origin {
                 path,
                 digest: known,
             }| {
                path.full().exists() && !path.read().is_ok_and(|bytes| digest(bytes) == *known)
            },
        )
    }

    pub(super) fn discard_journal(&mut self) {
        self.is_recovered = false;
        if let Some(journal) = self.journal.take() {
            journal.discard();
        }
    }
}
