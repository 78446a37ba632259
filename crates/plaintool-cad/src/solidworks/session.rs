//! The connection to SolidWorks, and a document seen through it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use plaintool::{Error, Result};
use plaintool_com::Object;

use super::api::*;
use crate::model::report::{DocumentKind, Size};
use crate::workspace::{FilePath, Workspace};

/// How long a SolidWorks that has just been started is given to load its add-ins.
const START_UP: Duration = Duration::from_secs(40);

/// What lasts as long as one run of SolidWorks.
pub(super) struct Session {
    pub app: App,
    pub workspace: Workspace,
    /// The persistent reference behind each id of a face or an edge that has been given out.
    pub references: RefCell<HashMap<String, Box<[u8]>>>,
    /// The part whose sketch was last opened, and its size until then. While a sketch is open,
    /// SolidWorks rolls back the features after it.
    pub size_before_sketch: RefCell<Option<(Doc, Size)>>,
    is_prepared: bool,
}

impl plaintool_com::Session for Session {
    fn probe(&self) -> plaintool_com::Result<()> {
        match self.app.RevisionNumber() {
            Err(error) if error.error_code() == CLOSED => Err(plaintool_com::Error::Disconnected),
            _ => Ok(()),
        }
    }
}

/// One of the user's options, with a value for it.
#[derive(Clone, Copy)]
pub(super) enum Setting {
    Toggle(swUserPreferenceToggle_e, bool),
    Integer(swUserPreferenceIntegerValue_e, i32),
    Double(swUserPreferenceDoubleValue_e, f64),
}

impl Session {
    pub(super) fn new(application: Object, workspace: Workspace) -> Self {
        Self {
            app: App::new(application),
            workspace,
            references: RefCell::default(),
            size_before_sketch: RefCell::default(),
            is_prepared: false,
        }
    }

    /// Hands SolidWorks to the user. One that a program has started is hidden, and closes with its
    /// last document.
    pub(super) fn prepare(&mut self) -> Result<()> {
        if !self.is_prepared {
            self.app.SetUserControl(true)?;
            self.app.SetVisible(true)?;
            let start = Instant::now();
            while !self.app.StartupProcessCompleted()? && start.elapsed() < START_UP {
                thread::sleep(Duration::from_millis(200));
            }
            self.is_prepared = true;
        }
        Ok(())
    }

    pub(super) fn active(&self) -> Result<Model<'_>> {
        self.model(self.app.ActiveDoc()?.ok_or_else(|| {
            Error::precondition("No document is open. Use `create_part` or `open_model` first.")
                .code("NO_DOCUMENT")
        })?)
    }

    pub(super) fn model(&self, doc: Doc) -> Result<Model<'_>> {
        let kind = match doc.GetType()? {
            swDocPART => DocumentKind::Part,
            swDocASSEMBLY => DocumentKind::Assembly,
            swDocDRAWING => DocumentKind::Drawing,
            _ => {
                return Err(Error::not_supported(
                    "The document is not a part, an assembly or a drawing.",
                ));
            }
        };
        Ok(Model {
            session: self,
            doc,
            kind,
        })
    }

    /// SolidWorks may give two objects for one thing, so only it can compare them.
    pub(super) fn is_same(&self, a: &impl Interface, b: &impl Interface) -> Result<bool> {
        Ok(self.app.IsSame(&a.cast(), &b.cast())? == swObjectSame)
    }

    /// Does some work under these settings, and then puts the user's own back.
    pub(super) fn with_settings<T>(
        &self,
        settings: &[Setting],
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let read = |setting: &Setting| {
            Ok(match *setting {
                Setting::Toggle(key, _) => {
                    Setting::Toggle(key, self.app.GetUserPreferenceToggle(key)?)
                }
                Setting::Integer(key, _) => {
                    Setting::Integer(key, self.app.GetUserPreferenceIntegerValue(key)?)
                }
                Setting::Double(key, _) => {
                    Setting::Double(key, self.app.GetUserPreferenceDoubleValue(key)?)
                }
            })
        };
        let write = |setting: &Setting| match *setting {
            Setting::Toggle(key, value) => self.app.SetUserPreferenceToggle(key, value),
            Setting::Integer(key, value) => self.app.SetUserPreferenceIntegerValue(key, value),
            Setting::Double(key, value) => self.app.SetUserPreferenceDoubleValue(key, value),
        };
        let own: Vec<_> = settings.iter().map(read).collect::<Result<_>>()?;
        let outcome = settings.iter().try_for_each(write).and_then(|()| work());
        let restored: Vec<_> = own.iter().rev().map(write).collect();
        outcome.and_then(|value| restored.into_iter().collect::<Result<()>>().map(|()| value))
    }

    /// The file that SolidWorks calls `path`, if it is in the workspace.
    pub(super) fn in_workspace(&self, path: &str) -> Option<FilePath> {
        self.workspace.resolve(path).ok()
    }

    /// A file as results show it. One outside the workspace is shown by its name alone.
    pub(super) fn shown(&self, path: &str) -> String {
        let name = || path.rsplit(['\\', '/']).next().unwrap_or(path).to_owned();
        self.in_workspace(path)
            .map_or_else(name, |file| file.shown().to_owned())
    }
}

/// A path as SolidWorks takes it: without the `\\?\` that Windows puts before a resolved one.
pub(super) fn plain(path: &Path) -> String {
    let path = path.to_string_lossy();
    match path.strip_prefix(r"\\?\UNC\") {
        Some(share) => format!(r"\\{share}"),
        None => path.trim_start_matches(r"\\?\").to_owned(),
    }
}

/// The error for a call that SolidWorks took, and did not carry out.
pub(super) fn refused(message: impl Into<String>) -> Error {
    Error::invalid_input(message).code("SOLIDWORKS_REFUSED")
}

/// An open document.
#[derive(Clone)]
pub(super) struct Model<'a> {
    pub session: &'a Session,
    pub doc: Doc,
    pub kind: DocumentKind,
}

impl Model<'_> {
    /// Refuses a document of any other kind.
    pub(super) fn require(&self, kind: DocumentKind) -> Result<()> {
        let name = |kind| match kind {
            DocumentKind::Part => "a part",
            DocumentKind::Assembly => "an assembly",
            DocumentKind::Drawing => "a drawing",
        };
        if self.kind == kind {
            return Ok(());
        }
        Err(Error::precondition(format!(
            "This needs {}, and the active document is {}. Use `activate_document` to switch.",
            name(kind),
            name(self.kind)
        ))
        .code("WRONG_DOCUMENT_KIND"))
    }

    /// A custom property's text, unless it is empty.
    pub(super) fn property(&self, name: &str) -> Result<Option<String>> {
        let mut raw = String::new();
        let mut resolved = String::new();
        let properties = self.doc.Extension()?.CustomPropertyManager("")?;
        properties.Get6(name, false, &mut raw, &mut resolved, &mut false, &mut false)?;
        Ok(Some(resolved).filter(|text| !text.is_empty()))
    }

    pub(super) fn set_property(&self, name: &str, text: &str) -> Result<()> {
        let properties = self.doc.Extension()?.CustomPropertyManager("")?;
        match properties.Add3(name, swCustomInfoText, text, swCustomPropertyDeleteAndAdd)? {
            swCustomInfoAddResult_AddedOrChanged => Ok(()),
            _ => Err(refused(format!(
                "SolidWorks did not set the custom property {name:?}."
            ))),
        }
    }
}
