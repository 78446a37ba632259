//! Features that make a solid from sketches, and add it or cut it away.

use plaintool::prelude::*;

use super::{Kind, Role, Slot, each, real, require};
use crate::model::dimension::Quantity;

const DRAFT: Quantity = Quantity::Angle(-89.0, 89.0);

/// Where an extrusion ends.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[serde(rename_all = "snake_case")]
pub enum EndCondition {
    /// At the depth.
    #[default]
    Blind,
    /// At the far side of the part.
    ThroughAll,
    /// At half the depth on each side of the sketch.
    MidPlane,
}

/// A boss and a cut are the same to the tree. They are two types so that each describes its own
/// fields, and only a cut's `depth` is optional.
macro_rules! prism_kind {
    ($prism:ty, $label:literal) => {
        impl Kind for $prism {
            fn label(&self) -> &'static str {
                $label
            }

            fn references(&self) -> Vec<(Role, &String)> {
                vec![(Role::Sketch, &self.sketch_name)]
            }

            /// One that goes through all has no depth to set.
            fn slots(&mut self) -> Vec<Slot<'_>> {
                let depth = Option::<&mut f64>::from(&mut self.depth)
                    .filter(|_| self.end_condition != EndCondition::ThroughAll);
                vec![
                    (1, "depth", Quantity::Length, depth.and_then(real)),
                    (2, "draft angle", DRAFT, real(&mut self.draft_angle)),
                ]
            }

            fn check(&self) -> Result<()> {
                require(
                    Option::<&f64>::from(&self.depth).is_some()
                        || self.end_condition == EndCondition::ThroughAll,
                    "Give the cut a `depth`, or set `end_condition` to `through_all`.",
                )?;
                require(
                    self.end_condition != EndCondition::MidPlane || !self.both_directions,
                    "`mid_plane` already goes both ways, by half of `depth`. Leave out \
                     `both_directions`, or use it with `blind` to go the whole `depth` each way.",
                )
            }
        }
    };
}

/// A boss, straight out of a sketch.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Extrusion {
    /// Name of the sketch that holds the closed profile, such as "Sketch1".
    pub sketch_name: String,
    /// Length of the boss in mm. With through_all, the part decides the length instead.
    pub depth: f64,
    /// Go against the sketch's normal instead of along it.
    #[arg(default)]
    pub reverse_direction: bool,
    /// Go the whole depth on each side of the sketch, so twice it in all.
    #[arg(default)]
    pub both_directions: bool,
    /// Where it ends.
    #[arg(default)]
    pub end_condition: EndCondition,
    /// Taper in degrees. Positive narrows away from the sketch.
    #[arg(default = 0.0, range = -89.0..=89.0)]
    pub draft_angle: f64,
    /// Join the boss to the bodies that it touches. False keeps it a separate body.
    #[arg(default = true)]
    pub merge_result: bool,
}

prism_kind!(Extrusion, "Boss-Extrude");

/// A cut, straight out of a sketch.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct CutExtrusion {
    /// Name of the sketch that holds the closed profile, such as "Sketch2".
    pub sketch_name: String,
    /// Depth of the cut in mm. Give it unless the cut is through_all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<f64>,
    /// Cut along the sketch's normal instead of against it.
    #[arg(default)]
    pub reverse_direction: bool,
    /// Cut the whole depth on each side of the sketch.
    #[arg(default)]
    pub both_directions: bool,
    /// Where it ends.
    #[arg(default)]
    pub end_condition: EndCondition,
    /// Taper in degrees. Positive narrows away from the sketch.
    #[arg(default = 0.0, range = -89.0..=89.0)]
    pub draft_angle: f64,
}

prism_kind!(CutExtrusion, "Cut-Extrude");

/// A profile turned about an axis.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Revolve {
    /// Name of the sketch that holds the closed profile, all on one side of the axis.
    pub sketch_name: String,
    /// How far to turn, in degrees.
    #[arg(default = 360.0, range = 0.01..=360.0)]
    pub angle: f64,
    /// The axis, in the sketch's plane: the id of one of its lines, "X", "Y", "Z", a reference
    /// axis or an edge's id. Leave it out to use the sketch's only centerline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axis_entity: Option<String>,
    /// Turn the other way. A turn is otherwise right-handed about the axis's direction.
    #[arg(default)]
    pub reverse_direction: bool,
    /// Remove the revolved shape from the part instead of adding it.
    #[arg(default)]
    pub cut: bool,
}

impl Kind for Revolve {
    fn label(&self) -> &'static str {
        if self.cut { "Cut-Revolve" } else { "Revolve" }
    }

    fn references(&self) -> Vec<(Role, &String)> {
        let axis = each(Role::SketchAxis, self.axis_entity.as_slice());
        [(Role::Sketch, &self.sketch_name)]
            .into_iter()
            .chain(axis)
            .collect()
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        vec![(
            1,
            "angle",
            Quantity::Angle(0.01, 360.0),
            real(&mut self.angle),
        )]
    }
}

/// A profile moved along a path.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Sweep {
    /// Name of the sketch that holds the closed profile.
    pub sketch_name: String,
    /// Name of the sketch that holds the path: one chain of curves, which starts on the
    /// profile's plane and leaves it.
    pub path: String,
    /// Remove the swept shape from the part instead of adding it.
    #[arg(default)]
    pub cut: bool,
}

impl Kind for Sweep {
    fn label(&self) -> &'static str {
        if self.cut { "Cut-Sweep" } else { "Sweep" }
    }

    fn references(&self) -> Vec<(Role, &String)> {
        vec![
            (Role::Sketch, &self.sketch_name),
            (Role::Sketch, &self.path),
        ]
    }
}

/// A solid through several profiles.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Loft {
    /// Names of the sketches to pass through, in order, each with one closed profile on a plane
    /// of its own.
    #[arg(length = 2..=50)]
    pub profiles: Vec<String>,
    /// Join each profile to the next with straight sides instead of one smooth skin.
    #[arg(default)]
    pub ruled: bool,
    /// Remove the lofted shape from the part instead of adding it.
    #[arg(default)]
    pub cut: bool,
}

impl Kind for Loft {
    fn label(&self) -> &'static str {
        if self.cut { "Cut-Loft" } else { "Loft" }
    }

    fn references(&self) -> Vec<(Role, &String)> {
        each(Role::Sketch, &self.profiles).collect()
    }

    fn check(&self) -> Result<()> {
        require(
            self.profiles.len() >= 2,
            "A loft needs at least two `profiles`.",
        )
    }
}
