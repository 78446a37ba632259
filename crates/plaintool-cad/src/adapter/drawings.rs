//! What the drawing tools need.

use plaintool::{Context, Result};

use crate::model::drawing::{
    DrawnDimension, NewDimension, NewDrawing, NewNote, NewSection, NewView, SheetFormat,
    TitleBlock, ViewChange, ViewInfo,
};
use crate::model::report::DocumentInfo;
use crate::workspace::FilePath;

/// Laying out and annotating a sheet. A `model` is the input's `model_path`, resolved.
///
/// A drawing also answers to [`Features`](super::Features), whose entries are then its views,
/// dimensions and notes. Its faces and edges are those of its latest view's model.
pub trait Drawings {
    /// Starts a drawing, and makes it active. With `standard_views`, there is a `model`.
    fn create_drawing(
        &mut self,
        context: &Context,
        model: Option<&FilePath>,
        drawing: &NewDrawing,
    ) -> Result<DocumentInfo>;

    /// Every view that is not suppressed, in order.
    fn views(&self, context: &Context) -> Result<Vec<ViewInfo>>;

    /// Adds a view from a standard direction.
    fn add_view(
        &mut self,
        context: &Context,
        model: Option<&FilePath>,
        view: &NewView,
    ) -> Result<ViewInfo>;

    /// Adds a view of a cut through another view.
    fn add_section(&mut self, context: &Context, section: &NewSection) -> Result<ViewInfo>;

    /// Moves or rescales a view, with what is attached to it.
    fn change_view(&mut self, context: &Context, change: &ViewChange) -> Result<ViewInfo>;

    /// Adds a dimension, and measures it.
    fn add_dimension(&mut self, context: &Context, new: &NewDimension) -> Result<DrawnDimension>;

    /// Adds a note, and returns its name.
    fn add_note(&mut self, context: &Context, note: &NewNote) -> Result<String>;

    /// Changes the fields that are given, and returns all of them.
    fn update_title_block(&mut self, context: &Context, change: TitleBlock) -> Result<TitleBlock>;

    /// The sheet as a file's contents.
    fn export_sheet(&self, context: &Context, format: SheetFormat) -> Result<Vec<u8>>;
}
