//! Opening, saving and switching documents.

use std::fs;

use plaintool::{Context, Error, Result};

use super::SolidWorks;
use super::api::*;
use super::session::{Model, Session, plain, refused};
use crate::adapter::Documents;
use crate::model::drawing::SheetSize;
use crate::model::output::STEP_ENDINGS;
use crate::model::report::{DocumentInfo, DocumentKind, ModelInfo};
use crate::suggest::nearest;
use crate::workspace::FilePath;

const KINDS: [DocumentKind; 3] = [
    DocumentKind::Part,
    DocumentKind::Assembly,
    DocumentKind::Drawing,
];

/// A kind's file endings, its type, and the option that names its template.
fn facts(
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

pub(super) fn paper(size: SheetSize) -> swDwgPaperSizes_e {
    match size {
        SheetSize::A4 => swDwgPaperA4size,
        SheetSize::A3 => swDwgPaperA3size,
        SheetSize::A2 => swDwgPaperA2size,
        SheetSize::A1 => swDwgPaperA1size,
        SheetSize::A0 => swDwgPaperA0size,
        SheetSize::Letter => swDwgPaperAsize,
        SheetSize::Tabloid => swDwgPaperBsize,
    }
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
    /// The documents that have a window. The parts of an open assembly are loaded without one.
    fn models(&self) -> Result<Vec<Model<'_>>> {
        let mut models = Vec::new();
        for doc in self.app.GetDocuments()? {
            if doc.Visible()? {
                models.push(self.model(doc)?);
            }
        }
        Ok(models)
    }

    pub(super) fn create(
        &self,
        kind: DocumentKind,
        name: &str,
        sheet: SheetSize,
    ) -> Result<Model<'_>> {
        let template = self.app.GetUserPreferenceStringValue(facts(kind).2)?;
        let extent = sheet.extent();
        let doc = self.app.NewDocument(&template, paper(sheet), Mm(extent.x), Mm(extent.y))?.ok_or_else(|| {
            Error::precondition(
                "SolidWorks could not use its default template. Ask the user to choose one under System Options, Default Templates.",
            )
        })?;
        // If the name is taken, the document keeps the one that it has, and that is reported.
        doc.SetTitle2(name)?;
        self.model(doc)
    }

    /// Loads a file, or finds it loaded already. Which document is active afterwards varies.
    pub(super) fn load(&self, file: &FilePath) -> Result<Model<'_>> {
        file.require_existing()?;
        let (path, mut errors) = (plain(file.full()), swFileLoadError_e::default());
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
    fn is_active(&self) -> Result<bool> {
        self.session
            .app
            .ActiveDoc()?
            .map_or(Ok(false), |active| self.session.is_same(&active, &self.doc))
    }

    fn file(&self) -> Result<Option<FilePath>> {
        Ok(self.session.in_workspace(&self.doc.GetPathName()?))
    }

    pub(super) fn is_at(&self, file: &FilePath) -> Result<bool> {
        Ok(self.file()?.as_ref() == Some(file))
    }

    /// Its name. Whether a title has the file's ending depends on a setting of Windows.
    pub(super) fn name(&self) -> Result<String> {
        let title = self.doc.GetTitle()?;
        let ending = facts(self.kind).0[0];
        let split = title.split_at_checked(title.len().saturating_sub(ending.len()));
        Ok(split
            .filter(|(_, rest)| rest.eq_ignore_ascii_case(ending))
            .map_or(&*title, |(stem, _)| stem)
            .to_owned())
    }

    /// What SolidWorks finds it by. Only a path tells a part from an assembly of the same name.
    fn address(&self) -> Result<String> {
        let path = self.doc.GetPathName()?;
        if path.is_empty() {
            self.doc.GetTitle()
        } else {
            Ok(path)
        }
    }

    pub(super) fn info(&self) -> Result<DocumentInfo> {
        Ok(DocumentInfo {
            name: self.name()?,
            kind: self.kind,
            file_path: self.file()?.map(|file| file.shown().to_owned()),
            active: self.is_active()?,
            modified: self.doc.GetSaveFlag()?,
        })
    }

    pub(super) fn activate(&self) -> Result<()> {
        self.session
            .app
            .ActivateDoc3(&self.address()?, false, swDontRebuildActiveDoc, &mut 0)?;
        if self.is_active()? {
            Ok(())
        } else {
            Err(refused(format!(
                "SolidWorks did not switch to {:?}.",
                self.name()?
            )))
        }
    }

    pub(super) fn close(&self) -> Result<String> {
        let (name, address) = (self.name()?, self.address()?);
        self.session.app.CloseDoc(&address)?;
        match self.session.active() {
            Ok(active) if active.address()? == address => {
                Err(refused(format!("SolidWorks did not close {name:?}.")))
            }
            _ => Ok(name),
        }
    }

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

    fn save(&self, file: Option<FilePath>) -> Result<DocumentInfo> {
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

impl Documents for SolidWorks {
    fn documents(&self) -> Result<Vec<DocumentInfo>> {
        self.run(None, |session| {
            let mut documents: Vec<_> = session
                .models()?
                .iter()
                .map(Model::info)
                .collect::<Result<_>>()?;
            documents.sort_by_key(|document| !document.active);
            Ok(documents)
        })
    }

    fn model_info(&self, context: &Context) -> Result<ModelInfo> {
        self.on_model(context, |model| {
            Ok(ModelInfo {
                document: model.info()?,
                feature_count: model.tree()?.entries.len(),
                open_sketch: model.open_sketch()?.map(|open| open.name),
                material: model.material()?,
                size: model.size()?,
                last_rebuild: None,
            })
        })
    }

    fn create(&mut self, kind: DocumentKind, name: &str) -> Result<DocumentInfo> {
        let name = name.to_owned();
        self.run(None, move |session| {
            session.create(kind, &name, SheetSize::default())?.info()
        })
    }

    fn open(&mut self, context: &Context, file: &FilePath) -> Result<DocumentInfo> {
        let file = file.clone();
        self.run(context, move |session| {
            let model = session.load(&file)?;
            model.activate()?;
            model.info()
        })
    }

    fn activate(&mut self, name: &str) -> Result<DocumentInfo> {
        let name = name.trim().to_owned();
        self.run(None, move |session| {
            let models = session.models()?;
            let names: Vec<_> = models.iter().map(Model::name).collect::<Result<_>>()?;
            let mut named = models.iter().zip(&names).filter(|(_, own)| own.eq_ignore_ascii_case(&name));
            match (named.next(), named.next()) {
                (Some((model, _)), None) => model.activate().and_then(|()| model.info()),
                (Some(_), Some(_)) => Err(Error::invalid_input(format!(
                    "Several open documents are named {name:?}. Use `open_model` with the path of the one that you mean."
                ))),
                (None, _) => {
                    let hint = nearest(&name, names.iter().map(String::as_str));
                    let message = format!("No open document is named {name:?}.{hint} Use `list_open_documents` to see them.");
                    Err(Error::not_found(message).code("DOCUMENT_NOT_FOUND"))
                }
            }
        })
    }

    fn file_endings(&self) -> Result<&'static [&'static str]> {
        self.on_model(None, |model| Ok(facts(model.kind).0))
    }

    fn save(&mut self, file: Option<&FilePath>) -> Result<DocumentInfo> {
        let file = file.cloned();
        self.on_model(None, |model| model.save(file))
    }

    fn save_would_lose(&self, file: Option<&FilePath>) -> Option<String> {
        // SolidWorks locks the file of an open document, so no other program has changed that.
        let (file, loss) = (file?.clone(), file?.loss()?);
        let is_own = self.on_model(None, move |model| model.is_at(&file));
        (!is_own.unwrap_or(false)).then_some(loss)
    }

    fn close(&mut self) -> Result<String> {
        self.on_model(None, |model| model.close())
    }
}
