//! Writing the model for other programs.

use plaintool::Tool;
use plaintool::prelude::*;

use crate::Cad;
use crate::model::output::{Fineness, Format, STEP_ENDINGS};

const STL_ENDINGS: &[&str] = &[".stl"];
const GLB_ENDINGS: &[&str] = &[".glb"];

#[data]
struct Exported {
    /// The file that was written, as a path in the workspace.
    file_path: String,
    /// Its size in bytes.
    bytes: usize,
    /// How many triangles a mesh has.
    #[serde(skip_serializing_if = "Option::is_none")]
    triangles: Option<usize>,
}

fn export(
    cad: &Cad,
    context: &Context,
    path: &str,
    endings: &[&str],
    format: Format,
) -> Result<Exported> {
    let file = cad.workspace.target(path, endings)?;
    let export = cad.adapter.export(context, format)?;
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

fn replaced_step(cad: &Cad, _: &Context, input_data: &StepFile) -> Result<Option<String>> {
    Ok(cad
        .workspace
        .target(&input_data.file_path, STEP_ENDINGS)?
        .loss())
}

/// Write a part's or an assembly's exact geometry as a STEP (AP214) file, in millimetres.
///
/// Use it to hand the part to another CAD program or a machine shop. It keeps no features: for
/// those, use [`save_as`]. For 3D printing, use [`export_stl`]. Needs: a model with a body.
/// Changes: writes the file, replacing any that is there. Returns: its `file_path` and `bytes`.
#[tool(overwrites, stable, title = "Export STEP", loses = replaced_step)]
fn export_step(
    cad: &Cad,
    context: &Context,
    /// Where to write. `file_path` is required.
    input_data: StepFile,
) -> Result<Exported> {
    export(
        cad,
        context,
        &input_data.file_path,
        STEP_ENDINGS,
        Format::Step,
    )
}

#[data]
struct MeshFile {
    /// Path in the workspace. A name with no extension gets the format's own.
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

fn replaced_stl(cad: &Cad, _: &Context, input_data: &MeshFile) -> Result<Option<String>> {
    Ok(cad
        .workspace
        .target(&input_data.file_path, STL_ENDINGS)?
        .loss())
}

/// Write the part or assembly as a watertight binary STL mesh, in millimetres.
///
/// Use it for 3D printing and slicers. For exact curves, use [`export_step`]. Needs: a model with a
/// body. Changes: writes the file, replacing any that is there. Returns: its `file_path`, `bytes`
/// and number of `triangles`.
#[tool(overwrites, stable, title = "Export STL", loses = replaced_stl)]
fn export_stl(
    cad: &Cad,
    context: &Context,
    /// Where to write, and how finely. `file_path` (".stl") is required.
    input_data: MeshFile,
) -> Result<Exported> {
    export(
        cad,
        context,
        &input_data.file_path,
        STL_ENDINGS,
        Format::Stl(input_data.fineness()),
    )
}

fn replaced_glb(cad: &Cad, _: &Context, input_data: &MeshFile) -> Result<Option<String>> {
    Ok(cad
        .workspace
        .target(&input_data.file_path, GLB_ENDINGS)?
        .loss())
}

/// Write a smooth-shaded binary glTF scene of the model, at true scale in metres with Y up.
///
/// Use it for web viewers, game engines and augmented reality. To print the part, use
/// [`export_stl`]. Needs: a model with a body. Changes: writes the file, replacing any that is
/// there. Returns: its `file_path`, `bytes` and number of `triangles`.
#[tool(overwrites, stable, title = "Export GLB", loses = replaced_glb)]
fn export_glb(
    cad: &Cad,
    context: &Context,
    /// Where to write, and how finely. `file_path` (".glb") is required.
    input_data: MeshFile,
) -> Result<Exported> {
    export(
        cad,
        context,
        &input_data.file_path,
        GLB_ENDINGS,
        Format::Glb(input_data.fineness()),
    )
}

pub(super) fn all() -> Vec<Tool> {
    tools![export_step, export_stl, export_glb]
}
