//! The files and pictures that can be made from a model.

use glam::{DMat3, DVec3};
use plaintool::prelude::*;

/// The endings of a STEP file's name.
pub const STEP_ENDINGS: &[&str] = &[".step", ".stp"];

/// A standard direction to look from.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// From +X, +Y and +Z.
    #[default]
    Isometric,
    /// From the opposite corner: -X, -Y and -Z.
    IsometricBack,
    /// From +Z.
    Front,
    /// From -Z.
    #[schemars(description = "")]
    Back,
    /// From +Y.
    Top,
    /// From -Y.
    #[schemars(description = "")]
    Bottom,
    /// From +X.
    Right,
    /// From -X.
    #[schemars(description = "")]
    Left,
}

impl View {
    /// Turns the part's axes into the viewer's: right, up and towards the eye.
    pub fn axes(self) -> DMat3 {
        let (eye, up) = match self {
            Self::Isometric => (DVec3::ONE, DVec3::Y),
            Self::IsometricBack => (DVec3::NEG_ONE, DVec3::Y),
            Self::Front => (DVec3::Z, DVec3::Y),
            Self::Back => (DVec3::NEG_Z, DVec3::Y),
            Self::Top => (DVec3::Y, DVec3::NEG_Z),
            Self::Bottom => (DVec3::NEG_Y, DVec3::Z),
            Self::Right => (DVec3::X, DVec3::Y),
            Self::Left => (DVec3::NEG_X, DVec3::Y),
        };
        let (eye, right) = (eye.normalize(), up.cross(eye).normalize());
        DMat3::from_cols(right, eye.cross(right), eye).transpose()
    }
}

/// Which ids to write on a picture.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[serde(rename_all = "snake_case")]
pub enum Labels {
    /// No ids.
    #[default]
    #[schemars(description = "")]
    None,
    /// Those of the visible faces.
    #[schemars(description = "")]
    Faces,
    /// Those of the visible edges.
    #[schemars(description = "")]
    Edges,
}

/// A picture to draw.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Shot {
    /// Where to look from.
    pub view: View,
    /// Its width in pixels.
    pub width: u32,
    /// Its height in pixels.
    pub height: u32,
    /// Which ids to write on it.
    pub labels: Labels,
    /// Whether the nearer half is cut away.
    pub section: bool,
}

/// What was written on a picture.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Legend {
    /// The ids that were written.
    pub labelled: Vec<String>,
    /// How many more were visible, but found no room.
    pub crowded_out: usize,
}

/// How closely triangles follow curved faces.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Fineness {
    /// The largest gap between a triangle and the face, in mm.
    pub tolerance: f64,
    /// The largest turn from one triangle to the next, in degrees.
    pub angle: f64,
}

/// A file format that other programs read.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub enum Format {
    /// Exact geometry, in mm.
    Step,
    /// Binary STL, in mm.
    Stl(Fineness),
    /// Binary glTF, in metres as its specification requires.
    Glb(Fineness),
}

/// An exported model.
#[derive(Debug, Clone)]
pub struct Export {
    /// The file's contents.
    pub bytes: Vec<u8>,
    /// How many triangles a mesh has.
    pub triangles: Option<usize>,
}
