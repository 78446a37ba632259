//! Opening, saving and switching documents.

use plaintool::{Context, Error, Result, Stake};

use super::Kernel;
use crate::adapter::Documents;
use crate::kernel::document::{Document, Origin, UNDO_LIMIT};
use crate::kernel::file::{self, Content, ENDINGS};
use crate::kernel::journal::Journal;
use crate::kernel::naming::digest;
use crate::kernel::part::Part;
use crate::kernel::protocol::DocumentKey;
use crate::kernel::step_text;
use crate::model::output::STEP_ENDINGS;
use crate::model::report::{DocumentInfo, DocumentKind, ModelInfo};
use crate::suggest::nearest;
use crate::workspace::FilePath;

impl Kernel {
    /// Reopens the unsaved work of servers that have ended, behind the documents that are open.
    pub(super) fn recover(&mut self) {
        for orphan in Journal::adopt_all(&self.workspace.state_folder(), UNDO_LIMIT + 1)
            .into_iter()
            .rev()
        {
            let mut document = Document::recovered(self.new_key(), &self.workspace, orphan);
            document.name = self.free_name(&document.name);
            self.documents.insert(0, document);
        }
    }

    fn new_key(&mut self) -> DocumentKey {
        self.last_key += 1;
        self.last_key
    }

    fn named(&self, name: &str) -> Option<usize> {
        self.documents
            .iter()
            .position(|document| document.name.eq_ignore_ascii_case(name))
    }

    /// The name, with a number after it if an open document has it.
    fn free_name(&self, name: &str) -> String {
        let mut candidates = [name.to_owned()]
            .into_iter()
            .chain((2..).map(|number: u32| format!("{name}-{number}")));
        candidates
            .find(|candidate| self.named(candidate).is_none())
            .unwrap_or_default()
    }

    fn make_active(&mut self, document: Document) -> DocumentInfo {
        let info = document.info(true);
        self.documents.push(document);
        info
    }

    /// Adds a document that has no file, and makes it active.
    pub(super) fn start_document(&mut self, name: &str, content: Content) -> DocumentInfo {
        let document = Document::new(self.new_key(), self.free_name(name), None, content);
        self.make_active(document)
    }

    /// Builds the document's geometry, so that one that cannot be built is never opened.
    fn admit(&self, context: &Context, document: Document, file: &FilePath) -> Result<Document> {
        if let Some(tree) = document.content().tree() {
            return self.check_references(file, tree).map(|()| document);
        }
        let part = document.content().part()?;
        let built = self
            .engine()
            .attempt(context, document.key, &Part::default(), part);
        built.map_err(|setback| {
            let error = setback.explain(part, None);
            let message = format!("{:?} was not opened. {}", file.shown(), error.message());
            Error::new(error.error_type(), message).code(error.error_code())
        })?;
        Ok(document)
    }

    fn load(&mut self, context: &Context, file: &FilePath, name: &str) -> Result<Document> {
        let bytes = file.read()?;
        let content = file::decode(file.shown(), &bytes)?;
        let origin = Origin {
            path: file.clone(),
            digest: digest(bytes),
        };
        let document = Document::new(self.new_key(), self.free_name(name), Some(origin), content);
        self.admit(context, document, file)
    }

    /// Makes a STEP file's solids the active document.
    fn import(&mut self, context: &Context, file: &FilePath, name: &str) -> Result<DocumentInfo> {
        let text = step_text::read(file)?;
        let content = Content::imported(text.clone())?;
        let document = Document::new(self.new_key(), self.free_name(name), None, content);
        let document = self.admit(context, document, file)?;
        Ok(DocumentInfo {
            left_out: step_text::open_surfaces(&text),
            ..self.make_active(document)
        })
    }
}

impl Documents for Kernel {
    fn documents(&self) -> Result<Vec<DocumentInfo>> {
        let latest_first = self.documents.iter().rev().enumerate();
        Ok(latest_first
            .map(|(index, document)| document.info(index == 0))
            .collect())
    }

    fn serial(&self) -> Option<u64> {
        Some(self.documents.last()?.key)
    }

    fn revision(&self) -> Option<u64> {
        Some(self.documents.last()?.revision)
    }

    fn recovered_in_use(&self) -> Vec<String> {
        if !self.documents.iter().any(|document| document.is_recovered) {
            return Vec::new();
        }
        let used = self.files_in_use();
        let is_in_use = |document: &Document| {
            Some(document.key) == self.serial() || used.iter().any(|file| document.is_at(file))
        };
        let latest_first = self.documents.iter().rev();
        latest_first
            .filter(|document| document.is_recovered && is_in_use(document))
            .map(|document| document.name.clone())
            .collect()
    }

    fn model_info(&self, context: &Context) -> Result<ModelInfo> {
        if self.is_composite() {
            return self.composite_info(context);
        }
        let document = self.active()?;
        let part = self.part()?;
        let size = self.size(context)?;
        Ok(ModelInfo {
            document: document.info(true),
            feature_count: part.features.len(),
            open_sketch: part
                .open_sketch
                .as_ref()
                .and_then(|draft| part.name_of(draft.feature))
                .map(str::to_owned),
            material: part.material.as_ref().map(|material| material.name.clone()),
            size,
            last_rebuild: self.engine().last_rebuild(document.key),
        })
    }

    fn create(&mut self, kind: DocumentKind, name: &str) -> Result<DocumentInfo> {
        Ok(self.start_document(name, Content::empty(kind)?))
    }

    fn open(&mut self, context: &Context, file: &FilePath) -> Result<DocumentInfo> {
        self.recover();
        let open = self
            .documents
            .iter()
            .rposition(|document| document.is_at(file));
        let is_stale = |index: &usize| {
            !self.documents[*index].is_modified() && self.documents[*index].file_has_changed()
        };
        let stale = open.filter(is_stale);
        let mut document = match (open, file.stem(ENDINGS), file.stem(STEP_ENDINGS)) {
            (Some(index), ..) if stale.is_none() => self.documents.remove(index),
            (_, Some(name), _) => self.load(context, file, name)?,
            (.., Some(name)) => return self.import(context, file, name),
            _ => {
                if file.full().extension().is_none() {
                    file.require_existing()?;
                }
                return Err(Error::not_supported(format!(
                    "{:?} is not a file that this adapter opens. Give one that ends in {}.",
                    file.shown(),
                    [ENDINGS, STEP_ENDINGS].concat().join(" or ")
                )));
            }
        };
        if let Some(index) = stale {
            let replaced = self.documents.remove(index);
            self.engine().forget(replaced.key);
            document.name = replaced.name;
        }
        Ok(self.make_active(document))
    }

    fn activate(&mut self, name: &str) -> Result<DocumentInfo> {
        self.recover();
        let Some(index) = self.named(name.trim()) else {
            let hint = nearest(name, self.documents.iter().map(|document| &*document.name));
            let message = format!(
                "No open document is named {name:?}.{hint} Use `list_open_documents` to see them."
            );
            return Err(Error::not_found(message).code("DOCUMENT_NOT_FOUND"));
        };
        let document = self.documents.remove(index);
        Ok(self.make_active(document))
    }

    fn file_endings(&self) -> Result<&'static [&'static str]> {
        Ok(self.active()?.content().file_endings())
    }

    fn save(&mut self, file: Option<&FilePath>) -> Result<DocumentInfo> {
        let active = self.active()?;
        let path = match (file, &active.origin) {
            (Some(file), _) => file.clone(),
            // A folder on the way may have become a link since the file was opened.
            (None, Some(origin)) => self.workspace.resolve(origin.path.shown())?,
            (None, None) => {
                let message = format!(
                    "{:?} has no file yet. Use `save_as` to give it one.",
                    active.name
                );
                return Err(Error::precondition(message).code("NO_FILE"));
            }
        };
        if let Some(other) = self
            .documents
            .iter()
            .find(|other| other.is_at(&path) && !active.is_at(&path))
        {
            let message = format!(
                "{:?} is open as {:?}. Close that first, or choose another path.",
                path.shown(),
                other.name
            );
            return Err(Error::precondition(message));
        }
        self.check_destination(&path)?;
        let active = self.active_mut()?;
        let recovered = active.is_recovered;
        active.save(path)?;
        Ok(DocumentInfo {
            recovered,
            ..active.info(true)
        })
    }

    fn save_would_lose(&self, file: Option<&FilePath>) -> Option<Stake> {
        let active = self.active().ok()?;
        match file {
            Some(file) if !active.is_at(file) => file.loss(),
            _ => {
                let origin = active
                    .origin
                    .as_ref()
                    .filter(|_| active.file_has_changed())?;
                origin.path.loss_of(format!(
                    "the changes that another program has made to {}",
                    origin.path.shown()
                ))
            }
        }
    }

    fn close(&mut self) -> Result<String> {
        let mut document = self.documents.pop().ok_or_else(super::no_document)?;
        document.discard_journal();
        self.engine().forget(document.key);
        Ok(document.name)
    }
}
