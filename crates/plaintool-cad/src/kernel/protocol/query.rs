//! What the worker is asked about parts that are placed together, and what it answers.

use glam::{DAffine3, DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::kernel::part::Link;
use crate::kernel::protocol::DocumentKey;
use crate::model::geometry::{Frame, rounded};
use crate::model::output::{Fineness, Shot};
use crate::sheet::{Area, Curve};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Query {
    /// The geometry of a part's face, edge or datum, unless it is gone: `Option<Locus>`.
    Locus(DocumentKey, Link),
    /// `Bounds`.
    Bounds(Instance),
    /// The volume that two parts share and its centre, if there is any: `Option<(f64, DVec3)>`.
    Overlap([Instance; 2]),
    /// The shortest distance between two faces or edges, by their ids: `f64`.
    Distance([(Instance, String); 2]),
    /// A `Legend`, with the PNG attached. Each instance has the prefix of its ids.
    Draw(Vec<(Instance, String)>, Shot),
    /// The number of triangles, with the file attached: `usize`.
    Stl(Vec<Instance>, Fineness),
    /// The same, for a scene with this name.
    Glb(Vec<Instance>, Fineness, String),
    /// Nothing, with the file attached. Each product comes after those that it is made of.
    Step(Vec<Product>),
    /// The parts seen from +Z, in a section with everything above Z = 0 cut away: [`Projected`].
    Project {
        instances: Vec<Instance>,
        is_section: bool,
        hidden_lines: bool,
    },
}

/// A part that the worker has built, at some place.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Instance {
    pub part: DocumentKey,
    pub place: Frame,
}

/// A part or an assembly, as STEP knows it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Product {
    pub name: String,
    pub part: Option<DocumentKey>,
    /// Each component's name, its product's place in the list, and its placement.
    pub components: Vec<(String, usize, Frame)>,
}

/// A view's lines, at the model's own size.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Projected {
    pub visible: Vec<Curve>,
    /// Where faces blend into each other.
    pub tangent: Vec<Curve>,
    pub hidden: Vec<Curve>,
    /// The axes of holes and shafts that are seen from the side.
    pub axes: Vec<Curve>,
    /// For each part that is cut, the boundary of its cut faces.
    pub cuts: Vec<Vec<Curve>>,
    pub cut_area: f64,
    /// Around what is drawn; absent if a section leaves nothing.
    pub outline: Option<Area>,
}

/// A rigid motion as files and messages hold it, without the noise of its arithmetic.
pub(crate) fn frame_of(motion: DAffine3) -> Frame {
    let tidy = |vector: DVec3, places| vector.map(|value| rounded(value, places));
    let DMat3 { x_axis, z_axis, .. } = motion.matrix3;
    Frame {
        origin: tidy(motion.translation, 10),
        x: tidy(x_axis, 13),
        normal: tidy(z_axis, 13),
    }
}

/// The motion that a frame stands for, made exactly rigid, as the kernel requires.
pub(crate) fn motion_of(frame: Frame) -> DAffine3 {
    let normal = frame.normal.normalize();
    Frame {
        x: frame.x.reject_from_normalized(normal).normalize(),
        normal,
        ..frame
    }
    .placement()
}
