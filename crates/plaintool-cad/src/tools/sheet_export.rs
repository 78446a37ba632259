//! Writing a drawing for other programs.

use plaintool::prelude::*;
use plaintool::{Stake, Tool};

use super::export::{Exported, write};
use crate::Cad;
use crate::model::drawing::SheetFormat;
use crate::model::output::Export;

#[data]
struct SheetFile {
    /// Path in the workspace. The extension is added if missing.
    file_path: String,
}

impl SheetFile {
    fn export(&self, cad: &Cad, context: &Context, format: SheetFormat) -> Result<Exported> {
        let file = cad.workspace.target(&self.file_path, format.endings())?;
        let bytes = cad.adapter.export_sheet(context, format)?;
        write(
            &file,
            Export {
                bytes,
                triangles: None,
            },
        )
    }
}

fn replaced_pdf(cad: &Cad, _: &Context, input_data: &SheetFile) -> Result<Option<Stake>> {
    cad.workspace
        .loss(&input_data.file_path, SheetFormat::Pdf.endings())
}

/// Write the drawing as a one-page PDF that prints to scale.
///
/// Use it for people to read, print or approve. For a sheet that CAD programs can edit, use
/// [`export_dxf`]. Needs: an open drawing. Changes: writes or replaces the file. Returns: its
/// `file_path` and `bytes`.
#[tool(overwrites, stable, family = "drawings", title = "Export PDF", loses = replaced_pdf)]
fn export_pdf(
    cad: &Cad,
    context: &Context,
    /// Where to write. `file_path` (".pdf") is required.
    input_data: SheetFile,
) -> Result<Exported> {
    input_data.export(cad, context, SheetFormat::Pdf)
}

fn replaced_svg(cad: &Cad, _: &Context, input_data: &SheetFile) -> Result<Option<Stake>> {
    cad.workspace
        .loss(&input_data.file_path, SheetFormat::Svg.endings())
}

/// Turn the drawing's sheet into an SVG vector graphic, whose text stays text in any script.
///
/// Use it for web pages and illustration software. For paper, use [`export_pdf`]. Needs: an open
/// drawing. Changes: writes or replaces the file. Returns: its `file_path` and `bytes`.
#[tool(overwrites, stable, family = "drawings", title = "Export SVG", loses = replaced_svg)]
fn export_svg(
    cad: &Cad,
    context: &Context,
    /// Where to write. `file_path` (".svg") is required.
    input_data: SheetFile,
) -> Result<Exported> {
    input_data.export(cad, context, SheetFormat::Svg)
}

fn replaced_dxf(cad: &Cad, _: &Context, input_data: &SheetFile) -> Result<Option<Stake>> {
    cad.workspace
        .loss(&input_data.file_path, SheetFormat::Dxf.endings())
}

/// Save the drawing's lines, arcs and text as a layered 2D DXF (release 12), in millimetres.
///
/// Use it for AutoCAD or a laser cutter; the sheet is scaled so that its first view is true size.
/// For a 3D model, use [`export_step`]. Needs: an open drawing. Changes: writes or replaces the
/// file. Returns: its `file_path` and `bytes`.
#[tool(overwrites, stable, family = "drawings", title = "Export DXF", loses = replaced_dxf)]
fn export_dxf(
    cad: &Cad,
    context: &Context,
    /// Where to write. `file_path` (".dxf") is required.
    input_data: SheetFile,
) -> Result<Exported> {
    input_data.export(cad, context, SheetFormat::Dxf)
}

pub(super) fn all() -> Vec<Tool> {
    tools![export_pdf, export_svg, export_dxf]
}
