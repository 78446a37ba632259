//! What adapters report about documents and changes.

use plaintool::prelude::*;

use super::geometry::{Axis, Bounds, Frame, rounded, tidy, triple};

/// The kinds of document.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum DocumentKind {
    /// A tree of features that makes solid bodies.
    Part,
    /// Instances of parts and other assemblies, held together by mates.
    Assembly,
    /// A sheet with views of parts or assemblies.
    Drawing,
}

impl DocumentKind {
    /// What messages and tools' names call it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Part => "part",
            Self::Assembly => "assembly",
            Self::Drawing => "drawing",
        }
    }
}

/// An open document.
#[data]
#[derive(Debug, Clone)]
pub struct DocumentInfo {
    /// Its name among the open documents.
    pub name: String,
    /// What kind of document it is.
    pub kind: DocumentKind,
    /// Its file in the workspace; absent until it is saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_path: Option<String>,
    /// Whether tools now act on it.
    pub active: bool,
    /// Whether it has changes that are not in its file.
    pub modified: bool,
    /// True if it has work that an earlier run of the server left unsaved.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recovered: bool,
    /// What an import did not bring in, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
}

/// The active document's state.
#[data]
#[derive(Debug, Clone)]
pub struct ModelInfo {
    /// Which document it is.
    #[serde(flatten)]
    pub document: DocumentInfo,
    /// Features in its tree, with suppressed ones.
    pub feature_count: usize,
    /// The sketch being drawn in, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_sketch: Option<String>,
    /// Its material's name, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<String>,
    /// Its present size.
    #[serde(flatten)]
    pub size: Size,
    /// The most recent rebuild, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_rebuild: Option<Rebuild>,
}

/// What a rebuild cost.
#[data]
#[derive(Debug, Clone, Copy)]
pub struct Rebuild {
    /// How many features were built again.
    pub features: usize,
    /// Milliseconds spent in the geometry kernel.
    pub kernel_ms: f64,
}

/// A box with sides along the axes, in mm.
#[data]
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BoundingBox {
    /// Smallest [x, y, z].
    pub min: [f64; 3],
    /// Largest [x, y, z].
    pub max: [f64; 3],
}

impl From<Bounds> for BoundingBox {
    fn from(bounds: Bounds) -> Self {
        // The kernel pads the box of a curved face by 1e-7.
        let corner = |point: glam::DVec3| point.to_array().map(|value| rounded(value, 6));
        Self {
            min: corner(bounds.min),
            max: corner(bounds.max),
        }
    }
}

/// How much material a model has, and where.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Size {
    /// Volume in mm³.
    pub volume: f64,
    /// Extent in mm; absent with no body.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "BoundingBox")]
    pub bounding_box: Option<BoundingBox>,
    /// Separate solid bodies.
    pub bodies: usize,
}

/// What a change did to the model, as measured.
#[data]
#[derive(Debug, Clone, Copy)]
pub struct MeasuredChange {
    /// The model before.
    pub before: Size,
    /// The model after.
    pub after: Size,
    /// Volume added in mm³; negative if removed.
    pub volume_change: f64,
}

impl MeasuredChange {
    /// The change from one size to another.
    pub fn new(before: Size, after: Size) -> Self {
        Self {
            before,
            after,
            volume_change: rounded(tidy(after.volume - before.volume), 9),
        }
    }
}

/// An entry of the feature tree.
#[data]
#[derive(Debug, Clone)]
pub struct FeatureInfo {
    /// Its exact name.
    pub name: String,
    /// Its type, such as "Sketch" or "Boss-Extrude".
    #[serde(rename = "type")]
    pub kind: String,
    /// Whether it is left out of the model.
    pub suppressed: bool,
    /// Names of the features that it is built on.
    pub depends_on: Vec<String>,
}

/// An entry of an assembly's tree.
#[data]
#[derive(Debug, Clone)]
pub struct ComponentInfo {
    /// The component's name.
    pub name: String,
    /// The file that it is an instance of.
    pub file_path: String,
    /// Its level, from 1 for the assembly's own components.
    pub depth: u32,
}

/// A plane's place in the part.
#[data]
#[derive(Debug, Clone, Copy)]
pub struct PlaneInfo {
    /// Where sketch (0, 0) lies, as [x, y, z] in mm.
    pub origin: [f64; 3],
    /// Direction of sketch x.
    pub x_axis: [f64; 3],
    /// Direction of sketch y.
    pub y_axis: [f64; 3],
    /// Direction in which a boss goes.
    pub normal: [f64; 3],
}

impl From<Frame> for PlaneInfo {
    fn from(frame: Frame) -> Self {
        Self {
            origin: triple(frame.origin),
            x_axis: triple(frame.x),
            y_axis: triple(frame.y()),
            normal: triple(frame.normal),
        }
    }
}

/// An axis's place in the part.
#[data]
#[derive(Debug, Clone, Copy)]
pub struct AxisInfo {
    /// A point on it, as [x, y, z] in mm.
    pub point: [f64; 3],
    /// Its unit direction.
    pub direction: [f64; 3],
}

impl From<Axis> for AxisInfo {
    fn from(axis: Axis) -> Self {
        Self {
            point: triple(axis.point),
            direction: triple(axis.direction),
        }
    }
}

/// A model's measured properties.
#[data]
#[derive(Debug, Clone)]
pub struct MassProperties {
    /// Volume in mm³.
    pub volume: f64,
    /// Area of all faces in mm².
    pub surface_area: f64,
    /// Mass in kg; absent while any part has no material.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mass: Option<f64>,
    /// Centre of mass as [x, y, z] in mm; without `mass`, the centre of the volume.
    pub center_of_mass: [f64; 3],
    /// Extent in mm.
    pub bounding_box: BoundingBox,
    /// Separate solid bodies.
    pub bodies: usize,
    /// The material's name; absent if none is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<String>,
    /// The density used, in kg/m³.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub density: Option<f64>,
}
