//! Running the user's own macros.

use plaintool::Tool;
use plaintool::prelude::*;

use crate::Cad;
use crate::adapter::MacroRun;

/// No tool writes a file with this ending, so a model cannot run code of its own.
const MACRO_ENDINGS: &[&str] = &[".swp"];

#[data]
struct Macro {
    /// The macro's file in the workspace, such as "macros/rename.swp".
    file_path: String,
    /// Name of the procedure, after its module and a dot if need be. By default, the only one,
    /// or main.
    procedure: Option<String>,
}

/// Run a SolidWorks VBA macro from a file in the workspace.
///
/// Use it only when the user asks for one of their macros: it can do anything that they can, and
/// nothing is taken back if it fails. Needs: a .swp file. Changes: whatever the macro changes.
/// Returns: the `procedure` that ran, and `measured_change`.
#[tool(discards, experimental = "It has never been run on SolidWorks.")]
fn execute_macro(
    cad: &mut Cad,
    context: &Context,
    /// The macro to run. `file_path` is required.
    input_data: Macro,
) -> Result<MacroRun> {
    let file = cad.workspace.target(&input_data.file_path, MACRO_ENDINGS)?;
    file.require_existing()?;
    cad.adapter
        .run_macro(context, &file, input_data.procedure.as_deref())
}

pub(super) fn all() -> Vec<Tool> {
    tools![execute_macro]
}
