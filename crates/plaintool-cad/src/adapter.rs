//! What the tools need from a CAD system.
//!
//! Methods that only look take `&self`, and a `reads` tool is given nothing more, so it cannot
//! change a model. A method that fails leaves its document as it was. Features, faces and edges
//! are referred to in the caller's own words, which the adapter resolves. Unless a method says
//! otherwise, it acts on the active document.
//!
//! There is one trait for each family of tools; a new family adds a trait to [`Adapter`].

mod assemblies;
mod drawings;
mod optional;

pub use assemblies::Assemblies;
pub use drawings::Drawings;
pub use optional::{Constraints, MacroRun, Macros};
use plaintool::{Context, Result, Stake, Tool};

use crate::model::definition::Definition;
use crate::model::dimension::DimensionInfo;
use crate::model::material::Material;
use crate::model::output::{Export, Format, Legend, Shot};
use crate::model::report::{
    AxisInfo, ComponentInfo, DocumentInfo, DocumentKind, FeatureInfo, MassProperties,
    MeasuredChange, ModelInfo, PlaneInfo,
};
use crate::model::sketch::{Figure, Sketch};
use crate::model::topology::{EdgeInfo, FaceInfo};
use crate::workspace::FilePath;

/// A CAD system that the tools can drive.
pub trait Adapter:
    Documents
    + Sketching
    + Constraints
    + Features
    + Geometry
    + Assemblies
    + Drawings
    + Macros
    + Send
    + Sync
{
    /// A tool as this adapter offers it: at a lower level, if it cannot run it or was never
    /// tested with it.
    fn offer(&self, tool: Tool) -> Tool;
}

/// Opening, saving and switching documents.
pub trait Documents {
    /// Every open document.
    fn documents(&self) -> Result<Vec<DocumentInfo>>;

    /// Tells the active document from an earlier one that had its name, where the system can.
    fn serial(&self) -> Option<u64> {
        None
    }

    /// Grows with each change to the active document, where the system counts those.
    fn revision(&self) -> Option<u64> {
        None
    }

    /// The names of the documents with recovered, unsaved work that the active one is or uses.
    fn recovered_in_use(&self) -> Vec<String> {
        Vec::new()
    }

    /// The active document's state.
    fn model_info(&self, context: &Context) -> Result<ModelInfo>;

    /// Starts an empty document, and makes it active.
    fn create(&mut self, kind: DocumentKind, name: &str) -> Result<DocumentInfo>;

    /// Opens a file, or finds it open already, and makes it active.
    fn open(&mut self, context: &Context, file: &FilePath) -> Result<DocumentInfo>;

    /// Makes the named document active.
    fn activate(&mut self, name: &str) -> Result<DocumentInfo>;

    /// The endings that the active document's file may have, the usual one first.
    fn file_endings(&self) -> Result<&'static [&'static str]>;

    /// Saves to `file`, which becomes the document's own, or else to the file that it has.
    fn save(&mut self, file: Option<&FilePath>) -> Result<DocumentInfo>;

    /// What [`save`](Self::save) would destroy, if anything.
    fn save_would_lose(&self, file: Option<&FilePath>) -> Option<Stake>;

    /// Closes the document, dropping unsaved changes, and returns its name.
    fn close(&mut self) -> Result<String>;
}

/// Drawing in sketches. One is open at a time, and a change to the feature tree closes it.
pub trait Sketching {
    /// Adds an empty sketch, and opens it.
    fn create_sketch(
        &mut self,
        context: &Context,
        plane: &str,
        name: Option<&str>,
    ) -> Result<OpenSketch>;

    /// Opens a sketch again.
    fn edit_sketch(&mut self, context: &Context, name: &str) -> Result<OpenSketch>;

    /// Draws in the open sketch, as one change, and returns the id of each figure.
    fn draw(
        &mut self,
        context: &Context,
        figures: Vec<Figure>,
        construction: bool,
    ) -> Result<Vec<String>>;

    /// Removes entities from the open sketch, and returns what is left.
    fn erase(&mut self, context: &Context, ids: &[String]) -> Result<Sketch>;

    /// Closes the open sketch, and rebuilds what is made from it.
    fn exit_sketch(&mut self, context: &Context) -> Result<(OpenSketch, MeasuredChange)>;
}

/// A sketch that is, or has just been, open.
#[derive(Debug, Clone)]
pub struct OpenSketch {
    /// Its name.
    pub name: String,
    /// Where it lies.
    pub plane: PlaneInfo,
    /// What is drawn in it.
    pub sketch: Sketch,
}

/// Reading and changing the feature tree.
pub trait Features {
    /// The tree in order, with suppressed features.
    fn features(&self) -> Result<Vec<FeatureInfo>>;

    /// An assembly's components down to a depth; nothing for another kind of document.
    fn components(&self, max_depth: u32) -> Result<Option<Vec<ComponentInfo>>>;

    /// Adds a feature at the end of the tree.
    fn add_feature(&mut self, context: &Context, definition: Definition) -> Result<AddedFeature>;

    /// Renames a feature, and returns the name as it was taken.
    fn rename_feature(&mut self, context: &Context, name: &str, new_name: &str) -> Result<String>;

    /// Leaves a feature and its dependents out of the model, or puts them back.
    fn suppress_feature(&mut self, context: &Context, name: &str, suppress: bool) -> Result<Edit>;

    /// The feature's exact name, then those of the features that cannot exist without it.
    fn with_dependents(&self, name: &str) -> Result<Vec<String>>;

    /// Removes a feature and its dependents.
    fn delete_feature(&mut self, context: &Context, name: &str) -> Result<Edit>;

    /// The dimensions of one feature, or of all.
    fn dimensions(&self, feature: Option<&str>) -> Result<Vec<DimensionInfo>>;

    /// The dimension with this name.
    fn dimension(&self, name: &str) -> Result<DimensionInfo>;

    /// Changes a dimension, and rebuilds what follows it.
    fn set_dimension(
        &mut self,
        context: &Context,
        name: &str,
        value: f64,
    ) -> Result<MeasuredChange>;

    /// Takes back the latest changes.
    fn undo(&mut self, context: &Context, count: usize) -> Result<Edit>;

    /// The names of the features that [`undo`](Self::undo) would remove.
    fn undo_would_remove(&self, count: usize) -> Result<Vec<String>>;
}

/// A feature that has just been added.
#[derive(Debug, Clone)]
pub struct AddedFeature {
    /// Its name.
    pub name: String,
    /// What it did to the model.
    pub change: MeasuredChange,
    /// Where it is, if it is a reference plane.
    pub plane: Option<PlaneInfo>,
    /// Where it is, if it is a reference axis.
    pub axis: Option<AxisInfo>,
}

/// A change to features that were already there.
#[derive(Debug, Clone)]
pub struct Edit {
    /// The names of the features that were removed, left out or put back.
    pub features: Vec<String>,
    /// What it did to the model.
    pub change: MeasuredChange,
}

/// Measuring, picturing and exporting the model.
pub trait Geometry {
    /// Every face.
    fn faces(&self, context: &Context) -> Result<Vec<FaceInfo>>;

    /// Every edge between two faces.
    fn edges(&self, context: &Context) -> Result<Vec<EdgeInfo>>;

    /// The shortest distance between two faces or edges, by their ids.
    fn distance(&self, context: &Context, a: &str, b: &str) -> Result<f64>;

    /// The volume, the mass and their like.
    fn mass_properties(&self, context: &Context) -> Result<MassProperties>;

    /// Says what the part is made of.
    fn set_material(&mut self, context: &Context, material: Material) -> Result<()>;

    /// A PNG of the model, and what was written on it.
    fn picture(&self, context: &Context, shot: Shot) -> Result<(Legend, Vec<u8>)>;

    /// The model as a file's contents.
    fn export(&self, context: &Context, format: Format) -> Result<Export>;
}
