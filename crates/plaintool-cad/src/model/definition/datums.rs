//! Reference geometry: features that add no material.

use plaintool::prelude::*;

use super::{Kind, Role, Slot, each, real};
use crate::model::dimension::Quantity;

/// A plane to build on.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct ReferencePlane {
    /// The plane to start from: "Front", "Top", "Right", a reference plane or a planar face's id.
    pub reference: String,
    /// Distance to move along its normal in mm, after any turn. Negative goes the other way.
    #[arg(default = 0.0)]
    pub offset: f64,
    /// Degrees to turn, right-handed about the axis.
    #[arg(default = 0.0, range = -360.0..=360.0)]
    pub angle: f64,
    /// What to turn about: "X", "Y", "Z", a reference axis or an edge's id. Leave it out to turn
    /// about the starting plane's own x axis.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axis: Option<String>,
    /// Move and turn the opposite way.
    #[arg(default)]
    pub flip: bool,
}

impl Kind for ReferencePlane {
    fn label(&self) -> &'static str {
        "Plane"
    }

    fn references(&self) -> Vec<(Role, &String)> {
        let axis = each(Role::Axis, self.axis.as_slice());
        [(Role::Plane, &self.reference)]
            .into_iter()
            .chain(axis)
            .collect()
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        vec![
            (1, "offset", Quantity::Position, real(&mut self.offset)),
            (
                2,
                "angle",
                Quantity::Angle(-360.0, 360.0),
                real(&mut self.angle),
            ),
        ]
    }
}

/// An axis to build about.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct ReferenceAxis {
    /// "X", "Y", "Z", or the id of a straight edge, a circular edge or a cylindrical face. For
    /// the line where two planes meet, the first plane.
    pub reference: String,
    /// The other plane of the two: "Front", "Top", "Right", a reference plane or a face's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_plane: Option<String>,
}

impl Kind for ReferenceAxis {
    fn label(&self) -> &'static str {
        "Axis"
    }

    fn references(&self) -> Vec<(Role, &String)> {
        match &self.second_plane {
            Some(second) => vec![(Role::Plane, &self.reference), (Role::Plane, second)],
            None => vec![(Role::Axis, &self.reference)],
        }
    }
}
