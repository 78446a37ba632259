//! Creating, opening, saving and switching documents.

use plaintool::prelude::*;
use plaintool::{Stake, Tool};

use super::Listing;
use crate::Cad;
use crate::model::report::{DocumentInfo, DocumentKind, ModelInfo};
use crate::workspace::FilePath;

#[data]
struct NewPart {
    /// What to call the part, such as "bracket". A number is added if the name is taken.
    #[arg(length = 1..=80)]
    name: String,
}

/// Start a new, empty part and make it the active document.
///
/// Use it to begin a model from nothing. For one that is in a file, use [`open_model`].
/// Changes: adds an open document; no file is written until [`save_as`].
/// Returns: the document's `name` and `kind`.
#[tool(adds, stable)]
fn create_part(
    cad: &mut Cad,
    /// The part to start. `name` is required.
    input_data: NewPart,
) -> Result<DocumentInfo> {
    cad.adapter
        .create(DocumentKind::Part, document_name(&input_data.name)?)
}

/// A new document's name, trimmed.
pub(super) fn document_name(name: &str) -> Result<&str> {
    let name = name.trim();
    if name.is_empty() || name.contains(char::is_control) {
        return Err(Error::invalid_input(
            "A document's `name` may not be blank, or hold a control character.",
        ));
    }
    Ok(name)
}

#[data]
struct Source {
    /// Path in the workspace of a saved document, with its extension, or of a STEP file.
    file_path: String,
}

/// Load a saved part, assembly or drawing, or import a STEP file as a solid body, and make it the
/// active document.
///
/// Use it to continue work that is in a file. An imported body has no history, but takes new
/// features. For a document that is open already, use [`activate_document`].
/// Changes: adds an open document; the file is not touched.
/// Returns: the document's `name`, `file_path` and whether it is `modified`.
#[tool(adds, stable)]
fn open_model(
    cad: &mut Cad,
    context: &Context,
    /// The file to load. `file_path` is required.
    input_data: Source,
) -> Result<DocumentInfo> {
    let file = cad.workspace.resolve(&input_data.file_path)?;
    cad.adapter.open(context, &file)
}

fn changes_by_others(cad: &Cad) -> Result<Option<Stake>> {
    Ok(cad.adapter.save_would_lose(None))
}

/// Write the active document back to the file that it already has.
///
/// Use it to keep changes to a document that was opened or saved before. For a first save or a
/// copy, use [`save_as`]. Needs: an open document with a file. Changes: replaces that file.
/// Returns: the document's `name` and `file_path`.
#[tool(overwrites, stable, loses = changes_by_others)]
fn save_file(cad: &mut Cad) -> Result<DocumentInfo> {
    cad.adapter.save(None)
}

#[data]
struct Destination {
    /// Path in the workspace, such as "parts/bracket". The extension is added.
    file_path: String,
}

impl Destination {
    fn file(&self, cad: &Cad) -> Result<FilePath> {
        cad.workspace
            .target(&self.file_path, cad.adapter.file_endings()?)
    }
}

fn replaced_file(cad: &Cad, input_data: &Destination) -> Result<Option<Stake>> {
    Ok(cad.adapter.save_would_lose(Some(&input_data.file(cad)?)))
}

/// Write the active document, with its editable feature tree, to a new path.
///
/// Use it for a first save or a copy; later, [`save_file`] writes to the same path. For other CAD
/// programs, use [`export_step`]. Changes: writes the file, replacing any that is there, and makes
/// it the document's own. Returns: the document's `name` and `file_path`.
#[tool(overwrites, stable, loses = replaced_file)]
fn save_as(
    cad: &mut Cad,
    /// Where to save. `file_path` is required.
    input_data: Destination,
) -> Result<DocumentInfo> {
    let file = input_data.file(cad)?;
    cad.adapter.save(Some(&file))
}

#[data]
struct Closing {
    /// Write unsaved changes to the document's file first, instead of dropping them.
    #[arg(default)]
    save: bool,
}

#[data]
struct Closed {
    /// Name of the document that was closed.
    closed: String,
    /// Name of the document that is active now; absent if none is open.
    #[serde(skip_serializing_if = "Option::is_none")]
    active: Option<String>,
}

fn unsaved_work(cad: &Cad, input_data: &Closing) -> Result<Option<Stake>> {
    if input_data.save {
        return changes_by_others(cad);
    }
    Ok(cad
        .active()?
        .filter(|document| document.modified)
        .map(|document| Stake::new(format!("the unsaved changes to {}", document.name))))
}

/// Take the active document out of the session, saving it first or dropping its changes.
///
/// Use it when a document is finished with, or to give up its unsaved work. To switch without
/// closing, use [`activate_document`]. Changes: closes it, and loses unsaved changes unless `save`
/// is true. Returns: the name that was `closed`, and the one now `active`.
#[tool(discards, stable, loses = unsaved_work)]
fn close_model(
    cad: &mut Cad,
    /// How to close. Nothing is required.
    input_data: Closing,
) -> Result<Closed> {
    if input_data.save {
        cad.adapter.save(None)?;
    }
    let closed = cad.adapter.close()?;
    Ok(Closed {
        closed,
        // The document is closed, so a failure to name the next is no failure of the call.
        active: cad
            .active()
            .unwrap_or_default()
            .map(|document| document.name),
    })
}

/// Show which documents are in the session, the active one first.
///
/// Use it to find a name for [`activate_document`], or to see what is unsaved. Read-only. Returns:
/// `items`, each with `name`, `file_path`, `active` and `modified`.
#[tool(reads, stable)]
fn list_open_documents(
    cad: &Cad,
    /// Which page to show. Nothing is required.
    input_data: Listing,
) -> Result<Page<DocumentInfo>> {
    input_data.paging.page(cad.adapter.documents()?)
}

#[data]
struct Switch {
    /// Name of an open document, as list_open_documents gives it.
    name: String,
}

/// Switch to another open document, so that later tools act on it.
///
/// Use it to move between models that are open at once. For one that is only in a file, use
/// [`open_model`]. Changes: which document is active; no model is altered.
/// Returns: the document's `name`, `file_path` and whether it is `modified`.
#[tool(sets, stable)]
fn activate_document(
    cad: &mut Cad,
    /// The document to switch to. `name` is required.
    input_data: Switch,
) -> Result<DocumentInfo> {
    cad.adapter.activate(&input_data.name)
}

/// Summarise the active document: its file, its state and its overall size.
///
/// Use it to get your bearings before editing. For the tree, use [`list_features`]; for mass and
/// area, use [`get_mass_properties`]. Read-only. Returns: `name`, `file_path`, `modified`,
/// `feature_count`, `open_sketch`, `volume`, `bounding_box` and `bodies`.
#[tool(reads, stable)]
fn get_model_info(cad: &Cad, context: &Context) -> Result<ModelInfo> {
    cad.adapter.model_info(context)
}

pub(super) fn all() -> Vec<Tool> {
    tools![
        create_part,
        open_model,
        save_file,
        save_as,
        close_model,
        list_open_documents,
        activate_document,
        get_model_info
    ]
}
