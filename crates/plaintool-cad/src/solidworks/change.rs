//! The one way in which a document is changed: measured, and taken back if it goes wrong.

use std::collections::HashSet;

use plaintool::{Error, Result};

use super::api::*;
use super::references::Pick;
use super::session::{Model, Setting, refused};
use super::tree::{Entry, Tree};
use crate::model::report::{MeasuredChange, Size};

/// The options that would open a dialog, which blocks every later call.
const NO_DIALOGS: [Setting; 3] = [
    Setting::Toggle(swInputDimValOnCreate, false),
    Setting::Toggle(swShowErrorsEveryRebuild, false),
    Setting::Toggle(swSketchOverdefiningDimsPromptToSetState, false),
];

/// A change that is under way, and how things stood before it.
pub(super) struct Change<'a> {
    pub model: &'a Model<'a>,
    pub tree: Tree,
    size: Size,
    broken: HashSet<i32>,
}

impl Change<'_> {
    /// Rebuilds and measures. It fails if a feature that was sound, or is new, cannot be built.
    pub(super) fn measure(&self) -> Result<MeasuredChange> {
        self.model.doc.EditRebuild3()?;
        self.model.check_unbroken(&self.broken)?;
        Ok(MeasuredChange::new(self.size, self.model.size()?))
    }
}

impl Model<'_> {
    /// Does some work with dialogs turned off, as one entry of SolidWorks' undo list.
    pub(super) fn step<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.session.with_settings(&NO_DIALOGS, || {
            let extension = self.doc.Extension()?;
            extension.StartRecordingUndoObject()?;
            let outcome = work();
            // A failure has been taken back, so it is no step that the user could want to undo.
            let finished = extension.FinishRecordingUndoObject2("plaintool", outcome.is_err());
            let cleared = self.doc.ClearSelection2(true);
            outcome.and_then(|value| finished.and(cleared).map(|()| value))
        })
    }

    /// Closes any sketch and does some work. If that fails, the features that it added are removed.
    pub(super) fn change<T>(&self, work: impl FnOnce(&Change) -> Result<T>) -> Result<T> {
        self.step(|| {
            self.close_sketch()?;
            let tree = self.tree()?;
            let change = Change {
                model: self,
                broken: tree.ids_where(Entry::is_broken)?,
                size: self.size()?,
                tree,
            };
            work(&change).map_err(|error| taking_back(error, self.remove_added(&change.tree)))
        })
    }

    /// Fails if a feature other than these cannot be built.
    pub(super) fn check_unbroken(&self, broken_before: &HashSet<i32>) -> Result<()> {
        let tree = self.tree()?;
        let names = tree.names(&(&tree.ids_where(Entry::is_broken)? - broken_before));
        if names.is_empty() {
            return Ok(());
        }
        Err(refused(format!(
            "SolidWorks could not build {} with these values.",
            names.join(", ")
        )))
    }

    /// Makes a call that should add a feature, and returns the feature if it did.
    pub(super) fn added_by(&self, call: impl FnOnce() -> Result<()>) -> Result<Option<Entry>> {
        let before = self.tree()?;
        call()?;
        Ok(self.tree()?.without(&before).pop())
    }

    /// Tries each way of making something, and keeps the first that `attempt` accepts.
    ///
    /// SolidWorks does not say which way its flags for direction point, so they are found by trial.
    pub(super) fn first_that_works<V, T>(
        &self,
        ways: impl IntoIterator<Item = V>,
        mut attempt: impl FnMut(V) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let before = self.tree()?;
        for way in ways {
            if let Some(accepted) = attempt(way)? {
                return Ok(Some(accepted));
            }
            self.remove_added(&before)?;
        }
        Ok(None)
    }

    fn remove_added(&self, before: &Tree) -> Result<()> {
        self.close_sketch()?;
        self.delete(&self.tree()?.without(before))
    }

    /// Deletes features, but not the sketches that they were made from.
    pub(super) fn delete(&self, doomed: &[Entry]) -> Result<()> {
        if doomed.is_empty() {
            return Ok(());
        }
        self.select(
            doomed
                .iter()
                .map(|entry| (Pick::Feature(entry.feature.clone()), 0)),
        )?;
        self.doc.Extension()?.DeleteSelection2(swDelete_Children)?;
        let doomed: HashSet<_> = doomed.iter().map(|entry| entry.id).collect();
        let left = self.tree()?.names(&doomed);
        if left.is_empty() {
            Ok(())
        } else {
            Err(refused(format!(
                "SolidWorks did not delete {}.",
                left.join(", ")
            )))
        }
    }
}

/// An error, which also says so if what had been done by then could not be taken back.
pub(super) fn taking_back(error: Error, taken_back: Result<()>) -> Error {
    match taken_back {
        Err(second) if error.error_code() != CLOSED => {
            let message = format!(
                "{} The change could not be taken back, so look at the model. {}",
                error.message(),
                second.message()
            );
            Error::new(error.error_type(), message).code("NOT_TAKEN_BACK")
        }
        _ => error,
    }
}
