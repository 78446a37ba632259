//! The geometry of one sketch entity, and the measures that drive it.

use std::f64::consts::TAU;

use glam::DVec2;
use plaintool::{Error, Result};
use serde::{Deserialize, Serialize};

use super::JOIN_TOLERANCE;
use crate::model::MIN_LENGTH;
use crate::model::dimension::Quantity::{self, Angle, Count, Length, Position};
use crate::model::geometry::{rounded, spot};

/// How much an arc's two radii may differ, which allows for ends rounded to two decimals.
const RADIUS_TOLERANCE: f64 = 0.02;
const MAX_SPLINE_POINTS: usize = 500;

/// The geometry of a sketch entity, in the sketch's coordinates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Figure {
    /// A straight line.
    Line {
        /// Where it starts.
        start: DVec2,
        /// Where it ends.
        end: DVec2,
    },
    /// A rectangle along the sketch's axes.
    Rectangle {
        /// The corner that stays when its size changes.
        corner: DVec2,
        /// From that corner to the opposite one.
        size: DVec2,
    },
    /// A full circle.
    Circle {
        /// Its centre.
        center: DVec2,
        /// Its radius.
        radius: f64,
    },
    /// A circular arc, counter-clockwise from its start.
    Arc {
        /// Its centre.
        center: DVec2,
        /// Where it starts.
        start: DVec2,
        /// Where it ends.
        end: DVec2,
    },
    /// A regular polygon.
    Polygon {
        /// Its centre.
        center: DVec2,
        /// From the centre to a corner.
        radius: f64,
        /// How many sides it has.
        sides: u32,
        /// From the sketch's x to the first corner.
        angle: f64,
    },
    /// A full ellipse.
    Ellipse {
        /// Its centre.
        center: DVec2,
        /// The whole length of the axis at `angle`.
        major_axis: f64,
        /// The whole length of the other axis.
        minor_axis: f64,
        /// From the sketch's x to the major axis.
        angle: f64,
    },
    /// A cubic spline, which closes smoothly if it ends where it starts.
    Spline {
        /// The points that it passes through.
        points: Vec<DVec2>,
    },
}

/// What a measure is called, what it measures and its value.
pub(super) type Measure = (String, Quantity, f64);

impl Figure {
    pub(super) fn label(&self) -> &'static str {
        match self {
            Self::Line { .. } => "Line",
            Self::Rectangle { .. } => "Rectangle",
            Self::Circle { .. } => "Circle",
            Self::Arc { .. } => "Arc",
            Self::Polygon { .. } => "Polygon",
            Self::Ellipse { .. } => "Ellipse",
            Self::Spline { .. } => "Spline",
        }
    }

    /// The figure's sizes, then the x and y of each of its points.
    pub(super) fn measures(&self) -> Vec<Measure> {
        let turn = Angle(-360.0, 360.0);
        let (sizes, points) = match *self {
            Self::Line { start, end } => (
                vec![("length", Length, start.distance(end))],
                vec![("start", start), ("end", end)],
            ),
            Self::Rectangle { corner, size } => (
                vec![
                    ("width", Length, size.x.abs()),
                    ("height", Length, size.y.abs()),
                ],
                vec![("first corner", corner)],
            ),
            Self::Circle { center, radius } => {
                (vec![("radius", Length, radius)], vec![("center", center)])
            }
            Self::Arc { center, start, .. } => (
                vec![("radius", Length, center.distance(start))],
                vec![("center", center)],
            ),
            Self::Polygon {
                center,
                radius,
                sides,
                angle,
            } => (
                vec![
                    ("radius", Length, radius),
                    ("sides", Count(3), sides.into()),
                    ("angle", turn, angle),
                ],
                vec![("center", center)],
            ),
            Self::Ellipse {
                center,
                major_axis,
                minor_axis,
                angle,
            } => (
                vec![
                    ("major axis", Length, major_axis),
                    ("minor axis", Length, minor_axis),
                    ("angle", turn, angle),
                ],
                vec![("center", center)],
            ),
            Self::Spline { ref points } => {
                let named = points.iter().zip(1..);
                return named
                    .flat_map(|(at, n)| coordinates(&format!("point {n}"), *at))
                    .collect();
            }
        };
        let sizes = sizes
            .into_iter()
            .map(|(name, kind, value)| (name.to_owned(), kind, value));
        sizes
            .chain(
                points
                    .into_iter()
                    .flat_map(|(name, at)| coordinates(name, at)),
            )
            .collect()
    }

    /// Sets the measure at this index of [`measures`](Self::measures).
    pub(super) fn set_measure(&mut self, index: usize, value: f64) {
        match (self, index) {
            (Self::Line { start, end }, 0) => *end = *start + (*end - *start).normalize() * value,
            (Self::Line { start, .. }, 1 | 2) => start[index - 1] = value,
            (Self::Line { end, .. }, _) => end[index - 3] = value,
            (Self::Rectangle { size, .. }, 0 | 1) => size[index] = value.copysign(size[index]),
            (Self::Rectangle { corner, .. }, _) => corner[index - 2] = value,
            (Self::Circle { radius, .. } | Self::Polygon { radius, .. }, 0) => *radius = value,
            (Self::Circle { center, .. }, _) => center[index - 1] = value,
            (Self::Arc { center, start, end }, 0) => {
                for point in [start, end] {
                    *point = *center + (*point - *center).normalize() * value;
                }
            }
            (Self::Arc { center, start, end }, _) => {
                let shift = value - center[index - 1];
                for point in [center, start, end] {
                    point[index - 1] += shift;
                }
            }
            (Self::Polygon { sides, .. }, 1) => *sides = value as u32,
            (Self::Ellipse { major_axis, .. }, 0) => *major_axis = value,
            (Self::Ellipse { minor_axis, .. }, 1) => *minor_axis = value,
            (Self::Polygon { angle, .. } | Self::Ellipse { angle, .. }, 2) => *angle = value,
            (Self::Polygon { center, .. } | Self::Ellipse { center, .. }, _) => {
                center[index - 3] = value;
            }
            (Self::Spline { points }, _) => points[index / 2][index % 2] = value,
        }
    }

    /// The two ends that other curves can join, if it has any.
    pub fn ends(&self) -> Option<[DVec2; 2]> {
        match self {
            Self::Line { start, end } | Self::Arc { start, end, .. } => Some([*start, *end]),
            Self::Spline { points } => Some([*points.first()?, *points.last()?]),
            _ => None,
        }
    }

    /// Moves its two [`ends`](Self::ends). An arc keeps the angle that it turns through.
    pub fn set_ends(&mut self, [from, to]: [DVec2; 2]) {
        match self {
            Self::Line { start, end } => (*start, *end) = (from, to),
            Self::Arc { center, start, end } => {
                *center = arc_center(from, to, arc_sweep(*center, *start, *end));
                (*start, *end) = (from, to);
            }
            Self::Spline { points } => {
                if let [first, .., last] = points.as_mut_slice() {
                    (*first, *last) = (from, to);
                }
            }
            _ => {}
        }
    }

    /// Refuses geometry that its measures alone do not rule out.
    pub(super) fn check(&self) -> Result<()> {
        let problem = match self {
            Self::Arc { start, end, .. } if start.distance(*end) < MIN_LENGTH => {
                "The arc ends where it starts. For a full circle, use `add_circle`.".to_owned()
            }
            Self::Arc { center, start, end } => {
                let (from, to) = (center.distance(*start), center.distance(*end));
                if (from - to).abs() <= RADIUS_TOLERANCE {
                    return Ok(());
                }
                format!(
                    "The arc's start is {} mm from its center and its end is {} mm. Make them \
                     equal, for instance by ending at {}.",
                    rounded(from, 4),
                    rounded(to, 4),
                    spot(*center + (*end - *center).normalize_or(DVec2::X) * from)
                )
            }
            Self::Spline { points } if !(2..=MAX_SPLINE_POINTS).contains(&points.len()) => {
                format!("A spline needs from 2 to {MAX_SPLINE_POINTS} points.")
            }
            Self::Spline { points } => {
                let closed = points[0].distance(points[points.len() - 1]) <= JOIN_TOLERANCE;
                match points
                    .windows(2)
                    .find(|pair| pair[0].distance(pair[1]) < MIN_LENGTH)
                {
                    Some(pair) => format!("The spline has {} twice in a row.", spot(pair[0])),
                    None if closed && points.len() < 4 => {
                        "A closed spline needs at least three different points.".to_owned()
                    }
                    None => return Ok(()),
                }
            }
            _ => return Ok(()),
        };
        Err(Error::invalid_input(problem))
    }
}

fn coordinates(name: &str, point: DVec2) -> [Measure; 2] {
    [
        (format!("{name} x"), Position, point.x),
        (format!("{name} y"), Position, point.y),
    ]
}

/// The radians that a counter-clockwise arc turns through.
pub fn arc_sweep(center: DVec2, start: DVec2, end: DVec2) -> f64 {
    ((end - center).to_angle() - (start - center).to_angle()).rem_euclid(TAU)
}

/// The centre of the counter-clockwise arc that turns through `sweep` radians between two points.
pub fn arc_center(start: DVec2, end: DVec2, sweep: f64) -> DVec2 {
    start.midpoint(end) + (end - start).perp() / (2.0 * (sweep / 2.0).tan())
}
