//! Features that work on a body's faces and edges.

use plaintool::prelude::*;

use super::{Kind, Role, Slot, each, optional, real, require};
use crate::model::dimension::Quantity::{Angle, Length, Position};

/// A drilled hole with a flat bottom.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Hole {
    /// The surface that is drilled into: a planar face's id, "Front", "Top", "Right" or a reference
    /// plane.
    pub plane: String,
    /// Its centre's x on that plane, in mm.
    pub center_x: f64,
    /// Its centre's y, in mm.
    pub center_y: f64,
    /// Diameter of the bore in mm.
    pub diameter: f64,
    /// Depth below the plane in mm. Leave it out to drill through the whole part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<f64>,
    /// Drill along the plane's normal, as from the plane that a boss grew out of.
    #[arg(default)]
    pub reverse_direction: bool,
    /// Diameter in mm of a wider, flat-bottomed recess at the mouth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterbore_diameter: Option<f64>,
    /// Depth of that recess in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterbore_depth: Option<f64>,
    /// Diameter in mm, at the plane, of a conical recess at the mouth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub countersink_diameter: Option<f64>,
    /// Included angle of that cone, in degrees.
    #[arg(default = 90.0, range = 1.0..=179.0)]
    pub countersink_angle: f64,
}

impl Hole {
    /// How far below the plane the recess ends; zero for a plain hole.
    pub fn recess_depth(&self) -> f64 {
        let slope = (self.countersink_angle / 2.0).to_radians().tan();
        let cone = self
            .countersink_diameter
            .map(|wide| (wide - self.diameter) / 2.0 / slope);
        self.counterbore_depth.or(cone).unwrap_or(0.0)
    }
}

impl Kind for Hole {
    fn label(&self) -> &'static str {
        "Hole"
    }

    fn references(&self) -> Vec<(Role, &String)> {
        vec![(Role::Plane, &self.plane)]
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        let sunk = self.countersink_diameter.is_some();
        let cone = real(&mut self.countersink_angle).filter(|_| sunk);
        vec![
            (1, "diameter", Length, real(&mut self.diameter)),
            (2, "depth", Length, optional(&mut self.depth)),
            (3, "center x", Position, real(&mut self.center_x)),
            (4, "center y", Position, real(&mut self.center_y)),
            (
                5,
                "counterbore diameter",
                Length,
                optional(&mut self.counterbore_diameter),
            ),
            (
                6,
                "counterbore depth",
                Length,
                optional(&mut self.counterbore_depth),
            ),
            (
                7,
                "countersink diameter",
                Length,
                optional(&mut self.countersink_diameter),
            ),
            (8, "countersink angle", Angle(1.0, 179.0), cone),
        ]
    }

    fn check(&self) -> Result<()> {
        require(
            self.counterbore_diameter.is_some() == self.counterbore_depth.is_some(),
            "A counterbore needs both `counterbore_diameter` and `counterbore_depth`.",
        )?;
        require(
            self.counterbore_diameter.is_none() || self.countersink_diameter.is_none(),
            "Give a counterbore or a countersink, not both. For a bevel on a counterbore, use \
             `add_chamfer`.",
        )?;
        let recess = self.counterbore_diameter.or(self.countersink_diameter);
        require(
            recess.is_none_or(|wide| wide > self.diameter),
            "A counterbore or countersink must be wider than the hole's `diameter`.",
        )?;
        require(
            self.depth.is_none_or(|depth| depth > self.recess_depth()),
            "The hole's `depth` must reach below its counterbore or countersink.",
        )
    }
}

/// Rounded edges.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Fillet {
    /// Radius of the rounding in mm.
    pub radius: f64,
    /// Ids of the edges to round. Edges that continue one smoothly are rounded with it.
    #[arg(length = 1..=1000)]
    pub edges: Vec<String>,
}

impl Kind for Fillet {
    fn label(&self) -> &'static str {
        "Fillet"
    }

    fn references(&self) -> Vec<(Role, &String)> {
        each(Role::Edge, &self.edges).collect()
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        vec![(1, "radius", Length, real(&mut self.radius))]
    }
}

/// Bevelled edges.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Chamfer {
    /// How far the bevel reaches from the edge on each face, in mm.
    pub distance: f64,
    /// Ids of the edges to bevel. Edges that continue one smoothly are bevelled with it.
    #[arg(length = 1..=1000)]
    pub edges: Vec<String>,
}

impl Kind for Chamfer {
    fn label(&self) -> &'static str {
        "Chamfer"
    }

    fn references(&self) -> Vec<(Role, &String)> {
        each(Role::Edge, &self.edges).collect()
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        vec![(1, "distance", Length, real(&mut self.distance))]
    }
}

/// A hollowed body.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Shell {
    /// Thickness of the walls in mm, measured inwards from the present faces.
    pub thickness: f64,
    /// Ids of the faces to leave open. An empty list makes a closed cavity.
    #[arg(length = 0..=1000)]
    pub remove_faces: Vec<String>,
}

impl Kind for Shell {
    fn label(&self) -> &'static str {
        "Shell"
    }

    fn references(&self) -> Vec<(Role, &String)> {
        each(Role::Face, &self.remove_faces).collect()
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        vec![(1, "thickness", Length, real(&mut self.thickness))]
    }
}
