//! Writing the model for other programs.

use plaintool::prelude::*;
use plaintool::{Stake, Tool};

use crate::Cad;
use crate::model::output::{Export, Fineness, Format, STEP_ENDINGS};
use crate::workspace::FilePath;

const STL_ENDINGS: &[&str] = &[".stl"];
const GLB_ENDINGS: &[&str] = &[".glb"];

#[data]
pub(super) struct Exported {
    /// The file that was written, as a path in the workspace.
    file_path: String,
    /// Its size in bytes.
    bytes: usize,
    /// How many triangles a mesh has.
    #[serde(skip_serializing_if = "Option::is_none")]
    triangles: Option<usize>,
}

pub(super) fn write(file: &FilePath, export: Export) -> Result<Exported> {
    file.write(&export.bytes)?;
    Ok(Exported {
        file_path: file.shown().to_owned(),
        bytes: export.bytes.len(),
        triangles: export.triangles,
    })
}

#[data]
struct StepFile {
    /// Path in the workspace, such as "bracket.step".
    file_path: String,
}

fn replaced_step(cad: &Cad, _: &Context, input_data: &StepFile) -> Result<Option<Stake>> {
    cad.workspace.loss(&input_data.file_path, STEP_ENDINGS)
}

/// Write a part's or an assembly's exact geometry as a STEP (AP214) file, in millimetres.
///
/// Use it to hand the part to another CAD program or a machine shop. It keeps no features: for
/// those, use [`save_as`]. For 3D printing, use [`export_stl`]. Changes: writes or replaces the
/// file. Returns: its `file_path` and `bytes`.
#[tool(overwrites, stable, title = "Export STEP", loses = replaced_step)]
fn export_step(
    cad: &Cad,
    context: &Context,
    /// Where to write. `file_path` is required.
    input_data: StepFile,
) -> Result<Exported> {
    let file = cad.workspace.target(&input_data.file_path, STEP_ENDINGS)?;
    write(&file, cad.adapter.export(context, Format::Step)?)
}

#[data]
struct MeshFile {
    /// Path in the workspace. The extension is added if missing.
    file_path: String,
    /// Largest gap between a triangle and the true surface, in mm.
    #[arg(default = 0.02, range = 0.001..=10.0)]
    tolerance: f64,
    /// Largest turn from one triangle to the next, in degrees.
    #[arg(default = 15.0, range = 1.0..=60.0)]
    angle_tolerance: f64,
}

impl MeshFile {
    fn fineness(&self) -> Fineness {
        Fineness {
            tolerance: self.tolerance,
            angle: self.angle_tolerance,
        }
    }
}

fn replaced_stl(cad: &Cad, _: &Context, input_data: &MeshFile) -> Result<Option<Stake>> {
    cad.workspace.loss(&input_data.file_path, STL_ENDINGS)
}

/// Write the part or assembly as a watertight binary STL mesh, in millimetres.
///
/// Use it for 3D printing and slicers. For exact curves, use [`export_step`]. Changes: writes or
/// replaces the file. Returns: its `file_path`, `bytes` and number of `triangles`.
#[tool(overwrites, stable, title = "Export STL", loses = replaced_stl)]
fn export_stl(
    cad: &Cad,
    context: &Context,
    /// Where to write, and how finely. `file_path` (".stl") is required.
    input_data: MeshFile,
) -> Result<Exported> {
    let file = cad.workspace.target(&input_data.file_path, STL_ENDINGS)?;
    write(
        &file,
        cad.adapter
            .export(context, Format::Stl(input_data.fineness()))?,
    )
}

fn replaced_glb(cad: &Cad, _: &Context, input_data: &MeshFile) -> Result<Option<Stake>> {
    cad.workspace.loss(&input_data.file_path, GLB_ENDINGS)
}

/// Write a smooth-shaded binary glTF scene of the model, at true scale in metres with Y up.
///
/// Use it for web viewers, game engines and augmented reality. To print the part, use
/// [`export_stl`]. Changes: writes or replaces the file. Returns: its `file_path`, `bytes` and
/// number of `triangles`.
#[tool(overwrites, stable, title = "Export GLB", loses = replaced_glb)]
fn export_glb(
    cad: &Cad,
    context: &Context,
    /// Where to write, and how finely. `file_path` (".glb") is required.
    input_data: MeshFile,
) -> Result<Exported> {
    let file = cad.workspace.target(&input_data.file_path, GLB_ENDINGS)?;
    write(
        &file,
        cad.adapter
            .export(context, Format::Glb(input_data.fineness()))?,
    )
}

pub(super) fn all() -> Vec<Tool> {
    tools![export_step, export_stl, export_glb]
}
