//! Loading and saving SolidWorks' own files.

use std::fs;

use plaintool::{Error, Result};

use super::api::*;
use super::session::{Model, Session, plain, refused};
use crate::model::output::STEP_ENDINGS;
use crate::model::report::{DocumentInfo, DocumentKind};
use crate::workspace::FilePath;

const KINDS: [DocumentKind; 3] = [
    DocumentKind::Part,
    DocumentKind::Assembly,
    DocumentKind::Drawing,
];

/// A kind's file endings, its type, and the option that names its template.
pub(super) fn facts(
    kind: DocumentKind,
) -> (
    &'static [&'static str],
    swDocumentTypes_e,
    swUserPreferenceStringValue_e,
) {
    match kind {
        DocumentKind::Part => (&[".sldprt"], swDocPART, swDefaultTemplatePart),
        DocumentKind::Assembly => (&[".sldasm"], swDocASSEMBLY, swDefaultTemplateAssembly),
        DocumentKind::Drawing => (&[".slddrw"], swDocDRAWING, swDefaultTemplateDrawing),
    }
}

/// The kind of document that a file holds, if it is one of SolidWorks' own.
pub(super) fn kind_of(file: &FilePath) -> Option<DocumentKind> {
    KINDS
        .into_iter()
        .find(|kind| file.stem(facts(*kind).0).is_some())
}

/// What the flags of a failure say, in words.
fn causes<T: Into<i32> + Copy>(flags: T, known: &[(T, &str)]) -> String {
    let set = known
        .iter()
        .filter(|(flag, _)| flags.into() & (*flag).into() != 0);
    let words: Vec<_> = set.map(|(_, words)| *words).collect();
    if words.is_empty() {
        format!("it gave error {}", flags.into())
    } else {
        words.join(", and ")
    }
}

impl Session {
    /// Loads a file, or finds it loaded already. Which document is active afterwards varies.
    pub(super) fn load(&self, file: &FilePath) -> Result<Model<'_>> {
        file.require_existing()?;
        let path = plain(file.full());
        let mut errors = swFileLoadError_e::default();
        let doc = if let Some(kind) = kind_of(file) {
            self.app.OpenDoc6(
                &path,
                facts(kind).1,
                swOpenDocOptions_Silent,
                "",
                &mut errors,
                &mut 0,
            )?
        } else if file.stem(STEP_ENDINGS).is_some() {
            self.app.LoadFile4(
                &path,
                "",
                self.app.GetImportFileData(&path)?.as_ref(),
                &mut errors,
            )?
        } else {
            let endings = [&KINDS.map(|kind| facts(kind).0).concat(), STEP_ENDINGS]
                .concat()
                .join(", ");
            let message = format!(
                "{:?} is not a file that this adapter opens. Give one that ends in {endings}.",
                file.shown()
            );
            return Err(Error::not_supported(message));
        };
        let known = [
            (
                swFileNotFoundError,
                "it or a file that it refers to is missing",
            ),
            (swInvalidFileTypeError, "it is not what its ending says"),
            (swFutureVersion, "a later release saved it"),
            (
                swFileWithSameTitleAlreadyOpen,
                "another document of the same name is open",
            ),
        ];
        self.model(doc.ok_or_else(|| {
            refused(format!(
                "SolidWorks did not open {:?}: {}.",
                file.shown(),
                causes(errors, &known)
            ))
        })?)
    }
}

impl Model<'_> {
    /// Writes the document under a path whose ending chooses the format.
    pub(super) fn save_as(&self, path: &str, options: swSaveAsOptions_e) -> Result<()> {
        let mut errors = swFileSaveError_e::default();
        let options = options | swSaveAsOptions_Silent;
        let saved = self.doc.Extension()?.SaveAs3(
            path,
            swSaveAsCurrentVersion,
            options,
            None,
            None,
            &mut errors,
            &mut 0,
        )?;
        check_saved(saved, errors)
    }

    pub(super) fn save(&self, file: Option<FilePath>) -> Result<DocumentInfo> {
        match (file, self.file()?) {
            (Some(file), own) if own.as_ref() != Some(&file) => {
                let folder = file.full().parent().map_or(Ok(()), fs::create_dir_all);
                folder.map_err(|error| {
                    Error::unavailable(format!(
                        "{:?} could not be written: {}.",
                        file.shown(),
                        error.kind()
                    ))
                })?;
                self.save_as(&plain(file.full()), swSaveAsOptions_Silent)?;
                check_saved(self.is_at(&file)?, swFileSaveError_e::default())?;
            }
            (_, Some(_)) => {
                let mut errors = swFileSaveError_e::default();
                let saved = self
                    .doc
                    .Save3(swSaveAsOptions_Silent, &mut errors, &mut 0)?;
                check_saved(saved, errors)?;
            }
            _ if self.doc.GetPathName()?.is_empty() => {
                let message = format!(
                    "{:?} has no file yet. Use `save_as` to give it one.",
                    self.name()?
                );
                return Err(Error::precondition(message).code("NO_FILE"));
            }
            _ => {
                let message = format!(
                    "The file of {:?} is outside the workspace. Use `save_as` to save it inside.",
                    self.name()?
                );
                return Err(Error::forbidden(message).code("OUTSIDE_WORKSPACE"));
            }
        }
        self.info()
    }
}

fn check_saved(saved: bool, errors: swFileSaveError_e) -> Result<()> {
    let known = [
        (swReadOnlySaveError, "the file is read-only"),
        (swFileLockError, "the file is locked"),
        (swFileNameContainsAtSign, "a name may not hold @"),
        (swFileSaveAsNameExceedsMaxPathLength, "the path is too long"),
        (
            swFileSaveRequiresSavingReferences,
            "the documents that it refers to must be saved first",
        ),
    ];
    if saved {
        Ok(())
    } else {
        Err(refused(format!(
            "SolidWorks did not write the file: {}.",
            causes(errors, &known)
        )))
    }
}
