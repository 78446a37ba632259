//! Features that repeat other features.

use plaintool::prelude::*;

use super::{Field, Kind, Role, Slot, each, optional, real, require};
use crate::model::dimension::MAX_INSTANCES;
use crate::model::dimension::Quantity::{Angle, Count, Position};

/// Copies in a row or a grid.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct LinearPattern {
    /// Names of the features to repeat. The default, [], repeats the whole part.
    #[arg(default)]
    pub features: Vec<String>,
    /// Direction of the row: "X", "Y", "Z", a reference axis or a straight edge's id.
    pub direction: String,
    /// Instances in the row, counting the original.
    #[arg(range = 2..=1000)]
    pub count: u32,
    /// Distance from one instance to the next in mm. Negative goes the other way.
    pub spacing: f64,
    /// For a grid, the direction in which the row repeats, in the same form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_direction: Option<String>,
    /// Rows in the grid, counting the first.
    #[arg(range = 2..=1000)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_count: Option<u32>,
    /// Distance from one row to the next in mm. Negative goes the other way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_spacing: Option<f64>,
}

impl Kind for LinearPattern {
    fn label(&self) -> &'static str {
        "LPattern"
    }

    fn references(&self) -> Vec<(Role, &String)> {
        each(Role::Feature, &self.features)
            .chain([(Role::Axis, &self.direction)])
            .chain(each(Role::Axis, self.second_direction.as_slice()))
            .collect()
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        vec![
            (1, "count", Count(2), Some(Field::Whole(&mut self.count))),
            (2, "spacing", Position, real(&mut self.spacing)),
            (
                3,
                "second count",
                Count(2),
                self.second_count.as_mut().map(Field::Whole),
            ),
            (
                4,
                "second spacing",
                Position,
                optional(&mut self.second_spacing),
            ),
        ]
    }

    fn check(&self) -> Result<()> {
        let grid = self.second_direction.is_some();
        require(
            self.second_count.is_some() == grid && self.second_spacing.is_some() == grid,
            "A grid needs all of `second_direction`, `second_count` and `second_spacing`.",
        )?;
        require(
            self.spacing != 0.0 && self.second_spacing != Some(0.0),
            "A spacing of 0 puts every instance in one place.",
        )?;
        require(
            self.count * self.second_count.unwrap_or(1) <= MAX_INSTANCES,
            &format!("A pattern may have at most {MAX_INSTANCES} instances in all."),
        )
    }
}

/// Copies about an axis.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct CircularPattern {
    /// Names of the features to repeat. The default, [], repeats the whole part.
    #[arg(default)]
    pub features: Vec<String>,
    /// What to turn about: "X", "Y", "Z", a reference axis, or the id of an edge or a
    /// cylindrical face.
    pub axis: String,
    /// Instances in all, counting the original.
    #[arg(range = 2..=1000)]
    pub count: u32,
    /// Degrees from the first instance to the last, or 360 for a full circle. Positive is
    /// right-handed about the axis.
    #[arg(default = 360.0, range = -360.0..=360.0)]
    pub angle: f64,
    /// Spread the instances over the angle. False makes it the step from one to the next.
    #[arg(default = true)]
    pub equal_spacing: bool,
}

impl CircularPattern {
    /// The degrees from one instance to the next.
    pub fn step(&self) -> f64 {
        if !self.equal_spacing {
            self.angle
        } else if self.angle.abs() == 360.0 {
            self.angle / f64::from(self.count)
        } else {
            self.angle / f64::from(self.count - 1)
        }
    }
}

impl Kind for CircularPattern {
    fn label(&self) -> &'static str {
        "CirPattern"
    }

    fn references(&self) -> Vec<(Role, &String)> {
        each(Role::Feature, &self.features)
            .chain([(Role::Axis, &self.axis)])
            .collect()
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        vec![
            (1, "count", Count(2), Some(Field::Whole(&mut self.count))),
            (2, "angle", Angle(-360.0, 360.0), real(&mut self.angle)),
        ]
    }

    fn check(&self) -> Result<()> {
        require(
            self.angle != 0.0,
            "An `angle` of 0 puts every instance in one place.",
        )?;
        require(
            self.step().abs() * f64::from(self.count - 1) < 360.0,
            "The instances would go past a full turn. Lower `count` or `angle`, or set \
             `equal_spacing` to true.",
        )
    }
}

/// A reflected copy.
#[data]
#[derive(Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Mirror {
    /// Names of the features to reflect. The default, [], reflects the whole part.
    #[arg(default)]
    pub features: Vec<String>,
    /// The mirror: "Front", "Top", "Right", a reference plane or a planar face's id.
    pub mirror_plane: String,
}

impl Kind for Mirror {
    fn label(&self) -> &'static str {
        "Mirror"
    }

    fn references(&self) -> Vec<(Role, &String)> {
        each(Role::Feature, &self.features)
            .chain([(Role::Plane, &self.mirror_plane)])
            .collect()
    }
}
