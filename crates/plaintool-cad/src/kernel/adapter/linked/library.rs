//! Reads the files that assemblies and drawings refer to, and remembers what the worker said of them.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::SystemTime;

use plaintool::{Context, Result};
use serde::de::DeserializeOwned;

use crate::kernel::Kernel;
use crate::kernel::file::{self, Content};
use crate::kernel::part::Part;
use crate::kernel::protocol::query::Query;
use crate::kernel::protocol::{DocumentKey, Request};
use crate::kernel::step_text;
use crate::model::output::STEP_ENDINGS;
use crate::workspace::FilePath;

/// How many small answers are remembered before all are forgotten.
const MEMORY: usize = 100_000;
/// A view's lines count as this many.
const VIEW_WEIGHT: usize = 500;

/// A part that is referred to, as it is now.
pub(super) struct Source {
    pub key: DocumentKey,
    /// Differs between any two states of any parts that may differ in shape.
    serial: u64,
    pub part: Part,
}

/// A file that is not open, as it was last read.
struct Shelved {
    stamp: Option<(u64, SystemTime)>,
    key: DocumentKey,
    content: Content,
}

#[derive(Default)]
pub(in crate::kernel::adapter) struct Library {
    files: HashMap<String, Shelved>,
    /// Each part when it was last used, and its serial then.
    versions: HashMap<DocumentKey, (Part, u64)>,
    last_serial: u64,
    answers: HashMap<String, Arc<dyn Any + Send + Sync>>,
    weight: usize,
}

impl Kernel {
    fn library(&self) -> MutexGuard<'_, Library> {
        self.library.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What a reference to a file stands for: its document, with any unsaved changes, if it is open.
    pub(super) fn referred(&self, file: &FilePath) -> Result<(DocumentKey, Content)> {
        let open = self.documents.iter().rfind(|document| document.is_at(file));
        if let Some(document) = open {
            return Ok((document.key, document.content().clone()));
        }
        let stamp = file
            .full()
            .metadata()
            .and_then(|facts| Ok((facts.len(), facts.modified()?)))
            .ok();
        let mut library = self.library();
        let known = library.files.get(file.shown());
        if let Some(known) = known.filter(|known| stamp.is_some() && known.stamp == stamp) {
            return Ok((known.key, known.content.clone()));
        }
        // Open documents count their keys up from 1, and these down.
        let key = known.map_or(DocumentKey::MAX - library.files.len() as u64, |known| {
            known.key
        });
        let content = match file.stem(STEP_ENDINGS) {
            Some(_) => Content::imported(step_text::read(file)?)?,
            None => file::decode(file.shown(), &file.read()?)?,
        };
        library.files.insert(
            file.shown().to_owned(),
            Shelved {
                stamp,
                key,
                content: content.clone(),
            },
        );
        Ok((key, content))
    }

    pub(super) fn source(&self, key: DocumentKey, part: Part) -> Source {
        let mut library = self.library();
        let is_alike = |(known, _): &&(Part, u64)| {
            known.features.len() == part.features.len()
                && known
                    .features
                    .iter()
                    .zip(&part.features)
                    .all(|(a, b)| a.builds_like(b))
        };
        let serial = library
            .versions
            .get(&key)
            .filter(is_alike)
            .map(|(_, serial)| *serial)
            .unwrap_or_else(|| {
                library.last_serial += 1;
                let serial = library.last_serial;
                library.versions.insert(key, (part.clone(), serial));
                serial
            });
        Source { key, serial, part }
    }

    /// Asks the worker about some parts. A request that is not a [`Query`] is about the first.
    pub(super) fn ask_about<'a, T: DeserializeOwned>(
        &self,
        context: &Context,
        sources: impl IntoIterator<Item = &'a Source>,
        request: &Request,
    ) -> Result<(T, Vec<u8>)> {
        let parts: Vec<_> = sources
            .into_iter()
            .map(|source| (source.key, &source.part))
            .collect();
        self.engine()
            .ask_about(context, &parts, request)
            .map_err(|setback| setback.explain(&Part::default(), None))
    }

    /// As [`ask_about`](Self::ask_about), but only once while the parts stay as they are. So an
    /// assembly is solved afresh for every call at little cost, and a call that ran out of time
    /// leaves its progress to the next.
    pub(super) fn recall<T: DeserializeOwned + Send + Sync + 'static>(
        &self,
        context: &Context,
        sources: &[&Source],
        request: &Request,
    ) -> Result<Arc<T>> {
        let serials: Vec<_> = sources.iter().map(|source| source.serial).collect();
        let question = serde_json::to_string(&(serials, request))?;
        let known = self.library().answers.get(&question).cloned();
        if let Some(answer) = known.and_then(|answer| answer.downcast().ok()) {
            return Ok(answer);
        }
        let answer = Arc::new(
            self.ask_about::<T>(context, sources.iter().copied(), request)?
                .0,
        );
        let mut library = self.library();
        if library.weight > MEMORY {
            (library.answers, library.weight) = (HashMap::new(), 0);
        }
        let is_large = matches!(
            request,
            Request::Faces | Request::Edges | Request::Scene(Query::Project { .. })
        );
        library.weight += if is_large { VIEW_WEIGHT } else { 1 };
        library.answers.insert(question, answer.clone());
        Ok(answer)
    }
}
