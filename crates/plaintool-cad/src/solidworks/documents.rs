//! Starting, switching and closing documents.

use plaintool::{Context, Error, Result, Stake};

use super::SolidWorks;
use super::api::*;
use super::files::facts;
use super::session::{Model, Session, refused};
use crate::adapter::Documents;
use crate::model::drawing::SheetSize;
use crate::model::report::{DocumentInfo, DocumentKind, ModelInfo};
use crate::suggest::nearest;
use crate::workspace::FilePath;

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
}

impl Model<'_> {
    fn is_active(&self) -> Result<bool> {
        self.session
            .app
            .ActiveDoc()?
            .map_or(Ok(false), |active| self.session.is_same(&active, &self.doc))
    }

    pub(super) fn file(&self) -> Result<Option<FilePath>> {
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
            recovered: false,
            left_out: None,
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
        let name = self.name()?;
        let address = self.address()?;
        self.session.app.CloseDoc(&address)?;
        match self.session.active() {
            Ok(active) if active.address()? == address => {
                Err(refused(format!("SolidWorks did not close {name:?}.")))
            }
            _ => Ok(name),
        }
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

    fn save_would_lose(&self, file: Option<&FilePath>) -> Option<Stake> {
        // SolidWorks locks the file of an open document, so no other program has changed that.
        let (file, loss) = (file?.clone(), file?.loss()?);
        let is_own = self.on_model(None, move |model| model.is_at(&file));
        (!is_own.unwrap_or(false)).then_some(loss)
    }

    fn close(&mut self) -> Result<String> {
        self.on_model(None, |model| model.close())
    }
}
