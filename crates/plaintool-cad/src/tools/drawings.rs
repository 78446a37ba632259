//! Making a dimensioned sheet from a part or an assembly.

use plaintool::Tool;
use plaintool::prelude::*;

use super::Listing;
use super::documents::document_name;
use crate::Cad;
use crate::model::drawing::{
    DrawnDimension, NewDimension, NewDrawing, NewNote, NewSection, NewView, TitleBlock, ViewChange,
    ViewInfo,
};
use crate::model::report::DocumentInfo;
use crate::workspace::FilePath;

fn model_file(cad: &Cad, path: Option<&str>) -> Result<Option<FilePath>> {
    path.map(|path| cad.workspace.resolve(path)).transpose()
}

#[data]
struct StartedDrawing {
    #[serde(flatten)]
    document: DocumentInfo,
    /// The sheet's width and height in mm.
    sheet_size: [f64; 2],
    /// The views that were laid out.
    views: Vec<ViewInfo>,
}

/// Start a technical drawing: one sheet with a border and a title block.
///
/// Use it to document a saved part or assembly; `standard_views` lays out four views at once.
/// Places on the sheet are mm from its lower left corner, and the title block fills the lower right
/// 190 by 46 mm. Changes: adds the active document, with no file until [`save_as`]. Returns: its
/// `name`, `sheet_size` and `views`.
#[tool(adds, stable)]
fn create_drawing(
    cad: &mut Cad,
    context: &Context,
    /// The drawing to start. `name` is required, and `model_path` for standard views.
    input_data: NewDrawing,
) -> Result<StartedDrawing> {
    document_name(&input_data.name)?;
    let model = model_file(cad, input_data.model_path.as_deref())?;
    if input_data.standard_views && model.is_none() {
        return Err(Error::invalid_input("`standard_views` needs `model_path`."));
    }
    let document = cad
        .adapter
        .create_drawing(context, model.as_ref(), &input_data)?;
    Ok(StartedDrawing {
        document,
        sheet_size: input_data.sheet_format.extent().into(),
        views: cad.adapter.views(context)?,
    })
}

/// Project a saved part or assembly onto the sheet from a standard direction, with hidden lines.
///
/// Use it for a front, top, side or isometric view, which then follows edits to the model. To show
/// the inside, use [`create_section_view`]. Needs: an open drawing. Changes: adds a view.
/// Returns: its `name`, `scale`, the `outline` that it covers, and where the model's `origin` falls.
#[tool(adds, stable)]
fn create_drawing_view(
    cad: &mut Cad,
    context: &Context,
    /// The view to add. `position_x` and `position_y` (mm) are required.
    input_data: NewView,
) -> Result<ViewInfo> {
    let model = model_file(cad, input_data.model_path.as_deref())?;
    cad.adapter.add_view(context, model.as_ref(), &input_data)
}

/// Cut the model along a straight line drawn on a view, and show the cut faces hatched.
///
/// Use it to reveal bores, walls or how components fit. A line through the parent's position cuts
/// the model's middle. For an uncut view, use [`create_drawing_view`]. Needs: a drawing with a
/// front, top or side view. Changes: adds the view, and a lettered cutting line on its parent.
/// Returns: its `name`, `outline` and `section_area` (mm²).
#[tool(adds, stable)]
fn create_section_view(
    cad: &mut Cad,
    context: &Context,
    /// The cut to make. `parent_view`, `section_line_start`, `section_line_end`, `view_position_x`
    /// and `view_position_y` are required.
    input_data: NewSection,
) -> Result<ViewInfo> {
    cad.adapter.add_section(context, &input_data)
}

/// Move or rescale a view that is on the sheet, or switch its hidden lines.
///
/// Use it to make room, or when a model has outgrown its place. To remove a view, use
/// [`delete_feature`]. Changes: the view, whose dimensions and notes go with it. Returns: its
/// `position`, `scale` and `outline`.
#[tool(sets, stable)]
fn update_drawing_view(
    cad: &mut Cad,
    context: &Context,
    /// The change to make. `view` is required; whatever is left out stays as it is.
    input_data: ViewChange,
) -> Result<ViewInfo> {
    cad.adapter.change_view(context, &input_data)
}

/// Annotate a view with a length, diameter, radius or angle that is measured from the model.
///
/// Use it to state sizes on the sheet; the value cannot be typed, and follows the model. With the
/// drawing active, [`list_edges`] and [`list_faces`] give the ids of its latest view's model. To
/// change a size, use [`set_dimension`] on the part. Needs: a drawing with a view. Changes: adds
/// a dimension to it. Returns: its `name`, measured `value` and `text`.
#[tool(adds, stable)]
fn add_dimension(
    cad: &mut Cad,
    context: &Context,
    /// What to measure. `view` and `dimension_type` are required, and `entity1` unless it is the
    /// overall width or height.
    input_data: NewDimension,
) -> Result<DrawnDimension> {
    cad.adapter.add_dimension(context, &input_data)
}

#[data]
struct AddedNote {
    /// Its name in the drawing's tree.
    name: String,
}

/// Write free text on the sheet, optionally with an arrow to a face or an edge.
///
/// Use it for finishes, tolerances and instructions. For a size, use [`add_dimension`]; for the
/// title or the author, use [`update_title_block`]. Needs: an open drawing. Changes: adds a note.
/// Returns: its `name`.
#[tool(adds, stable)]
fn add_note(
    cad: &mut Cad,
    context: &Context,
    /// The note to write. `text`, `position_x` and `position_y` (mm) are required.
    input_data: NewNote,
) -> Result<AddedNote> {
    Ok(AddedNote {
        name: cad.adapter.add_note(context, &input_data)?,
    })
}

/// Fill in the drawing's title, number, revision, owner, signatures or date.
///
/// Use it before exporting; scale, material and sheet size fill themselves in. For text elsewhere
/// on the sheet, use [`add_note`]. Needs: an open drawing. Changes: the fields that are given.
/// Returns: every field that is set, such as `title` and `revision`.
#[tool(sets, stable)]
fn update_title_block(
    cad: &mut Cad,
    context: &Context,
    /// The fields to change. Nothing is required: one that is left out stays, and "" clears it.
    input_data: TitleBlock,
) -> Result<TitleBlock> {
    cad.adapter.update_title_block(context, input_data)
}

/// Show what is on the sheet: each view's place and scale, and what its dimensions now measure.
///
/// Use it to find a view's name or free space, or to see what an edit to the model has changed or
/// broken. To look at the sheet, use [`export_image`]. Needs: an open drawing. Read-only.
/// Returns: `items`, each with `name`, `position`, `outline`, `dimensions` and any `problem`.
#[tool(reads, stable)]
fn list_drawing_views(
    cad: &Cad,
    context: &Context,
    /// Which page to show. Nothing is required.
    input_data: Listing,
) -> Result<Page<ViewInfo>> {
    input_data.paging.page(cad.adapter.views(context)?)
}

pub(super) fn all() -> Vec<Tool> {
    tools![
        create_drawing,
        create_drawing_view,
        create_section_view,
        update_drawing_view,
        add_dimension,
        add_note,
        update_title_block,
        list_drawing_views,
    ]
}
