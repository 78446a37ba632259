//! Assemblies and drawings, with their links to other files followed.
//!
//! Nothing that is derived from another file is trusted from one call to the next. Each call
//! follows the references again, solves the mates and measures the dimensions, so an edit to a part
//! shows at once wherever the part is used.

mod assemblies;
mod drawings;
mod entries;
mod geometry;
mod layout;
mod library;
mod loader;
mod model;
mod reports;
mod viewport;

pub(super) use library::Library;
use loader::{CYCLE, Loader};
use model::Model;
use plaintool::{Context, Error, ErrorType, Result};

use super::Kernel;
use crate::kernel::composite::{Entry, EntryId, Tree};
use crate::kernel::file::Content;
use crate::kernel::process::is_out_of_time;
use crate::kernel::setback::out_of_time;
use crate::model::report::{DocumentKind, ModelInfo, Size};
use crate::workspace::FilePath;

/// The same error, in other words.
fn explained(error: &Error, message: String) -> Error {
    Error::new(error.error_type(), message).code(error.error_code())
}

/// The entries that cannot be built as they stand, in the order in which that was found.
#[derive(Default)]
struct Problems(Vec<(EntryId, String, Error)>);

impl Problems {
    /// Keeps an entry's failure, unless it says nothing about the entry.
    fn note<T>(&mut self, entry: &Entry, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error)
                if !matches!(
                    error.error_type(),
                    ErrorType::Timeout | ErrorType::Unavailable | ErrorType::Internal
                ) =>
            {
                self.0.push((entry.id, entry.name.clone(), error));
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    fn of(&self, id: EntryId) -> Option<&Error> {
        self.0
            .iter()
            .find(|(owner, ..)| *owner == id)
            .map(|(.., error)| error)
    }

    /// An error for the first problem that `counts`, by its entry's name.
    fn refuse_if(&self, counts: impl Fn(EntryId, &Error) -> bool) -> Result<()> {
        match self.0.iter().find(|(id, _, error)| counts(*id, error)) {
            Some((_, name, error)) => Err(explained(error, format!("{name}: {}", error.message()))),
            None => Ok(()),
        }
    }

    fn refuse(&self) -> Result<()> {
        self.refuse_if(|_, _| true)
    }

    /// As [`refuse`](Self::refuse), for the active document, whose entries the caller can reach.
    fn refuse_until_mended(&self) -> Result<()> {
        self.refuse().map_err(|error| {
            explained(
                &error,
                format!(
                    "{} To go on without it, use `suppress_feature` or `delete_feature`.",
                    error.message()
                ),
            )
        })
    }
}

impl Kernel {
    /// Whether the active document is an assembly or a drawing.
    pub(super) fn is_composite(&self) -> bool {
        self.active()
            .is_ok_and(|document| document.content().tree().is_some())
    }

    fn tree(&self) -> Result<&Tree> {
        let content = self.active()?.content();
        content
            .tree()
            .ok_or_else(|| content.is_not(DocumentKind::Assembly))
    }

    /// The active document's tree, if it is of this kind.
    fn tree_of(&self, kind: DocumentKind) -> Result<&Tree> {
        let missing = |_| {
            let message = format!(
                "No document is open. Use `create_{}` or `open_model` first.",
                kind.noun()
            );
            Error::precondition(message).code("NO_DOCUMENT")
        };
        let content = self.active().map_err(missing)?.content();
        content
            .tree()
            .filter(|_| content.kind() == kind)
            .ok_or_else(|| content.is_not(kind))
    }

    /// Keeps a changed copy of the active tree, unless the caller would never hear that it was kept.
    fn keep(&mut self, context: &Context, tree: Tree) -> Result<()> {
        if is_out_of_time(context) {
            return Err(out_of_time());
        }
        let journals = self.workspace.state_folder();
        self.active_mut()?.commit(&journals, Content::of_tree(tree))
    }

    /// The active document's file, or nothing, and its name.
    fn identity(&self) -> Result<(&str, &str)> {
        let document = self.active()?;
        Ok((
            document
                .origin
                .as_ref()
                .map_or("", |origin| origin.path.shown()),
            &document.name,
        ))
    }

    /// A tree as the active assembly, without the entries that have problems.
    fn assemble(&self, context: &Context, tree: &Tree) -> Result<(Model, Problems)> {
        let (path, name) = self.identity()?;
        Loader::new(self, Some(context)).assembly(path, name, tree, None)
    }

    /// The active assembly, whole.
    fn assembly(&self, context: &Context) -> Result<Model> {
        let (model, problems) = self.assemble(context, self.tree_of(DocumentKind::Assembly)?)?;
        problems.refuse_until_mended().map(|()| model)
    }

    /// The files that the active document is made of, at any depth.
    pub(super) fn files_in_use(&self) -> Vec<FilePath> {
        let mut loader = Loader::new(self, None);
        if let (Ok(tree), Ok((file, _))) = (self.tree(), self.identity()) {
            // What cannot be read is in no result.
            let _ = loader.references(file, tree);
        }
        loader.read
    }

    /// Refuses a document that refers to a missing file, or to itself.
    pub(super) fn check_references(&self, file: &FilePath, tree: &Tree) -> Result<()> {
        let checked = Loader::new(self, None)
            .references(file.shown(), tree)?
            .refuse();
        checked.map_err(|error| {
            explained(
                &error,
                format!("{:?} was not opened. {}", file.shown(), error.message()),
            )
        })
    }

    /// Refuses to save the active document over a file that it is made of.
    pub(super) fn check_destination(&self, file: &FilePath) -> Result<()> {
        let document = self.active()?;
        let Some(tree) = document.content().tree().filter(|_| !document.is_at(file)) else {
            return Ok(());
        };
        Loader::new(self, None)
            .references(file.shown(), tree)?
            .refuse_if(|_, error| error.error_code() == CYCLE)
    }

    pub(super) fn composite_info(&self, context: &Context) -> Result<ModelInfo> {
        let tree = self.tree()?;
        let model = tree
            .sheet
            .is_none()
            .then(|| self.assembly(context))
            .transpose()?;
        Ok(ModelInfo {
            document: self.active()?.info(true),
            feature_count: tree.entries.len(),
            open_sketch: None,
            material: model.as_ref().and_then(Model::material).map(str::to_owned),
            size: model.map_or(Ok(Size::default()), |model| self.size_of(context, &model))?,
            last_rebuild: None,
        })
    }
}
