//! An MCP server for parametric CAD, with real geometry.
//!
//! The [tools](server) speak the vocabulary of [`model`] to an [`Adapter`].
//! [`kernel`] is the adapter that embeds OpenCASCADE, and [`solidworks`] drives SolidWorks.

pub mod adapter;
pub mod kernel;
mod locus;
mod mating;
mod mesh;
pub mod model;
mod profile;
mod render;
mod sheet;
pub mod solidworks;
mod suggest;
mod tools;
pub mod workspace;

use std::time::Duration;

use adapter::Adapter;
use model::report::DocumentInfo;
use plaintool::{Confirm, Result, Server};
use workspace::Workspace;

/// Just under the minute after which many clients stop waiting.
const TIME_LIMIT: Duration = Duration::from_secs(55);

const INSTRUCTIONS: &str = "Parametric CAD with exact geometry, in millimetres and degrees. \
    Start with `create_part` or `open_model`. Then repeat: `create_sketch`, draw, and make a \
    feature such as `create_extrusion`, which closes the sketch. Y is up. Front is the XY plane (normal +Z), Top \
    is XZ (normal +Y, sketch y = -Z) and Right is YZ (normal +X, sketch x = -Z). A boss goes along \
    its sketch's normal and a cut against it. Get ids for fillets, shells and sketches on faces \
    from `list_faces` and `list_edges`. Check `measured_change` after each feature, and look with \
    `export_image`. A call that fails changes nothing. To resize, use `set_dimension` instead of \
    building again. Saved parts go into assemblies and drawings, which follow edits \
    to them. File paths are relative to the server's workspace.";

/// The state that every tool is given.
struct Cad {
    adapter: Box<dyn Adapter>,
    workspace: Workspace,
}

impl Cad {
    fn active(&self) -> Result<Option<DocumentInfo>> {
        let documents = self.adapter.documents()?;
        Ok(documents.into_iter().find(|document| document.active))
    }
}

/// The CAD server, driving one adapter.
///
/// It asks the user only before something would really be lost, since a modeller who is asked at
/// every step turns the asking off.
pub fn server(adapter: Box<dyn Adapter>, workspace: Workspace) -> Server {
    let tools: Vec<_> = tools::all()
        .into_iter()
        .map(|tool| adapter.offer(tool))
        .collect();
    Server::new("plaintool-cad")
        .version(env!("CARGO_PKG_VERSION"))
        .instructions(INSTRUCTIONS)
        .confirm(Confirm::Destructive)
        .timeout(TIME_LIMIT)
        .state(Cad { adapter, workspace })
        .tools(tools)
}
