//! The curves that a profile is made of.

use std::f64::consts::TAU;

use glam::DVec2;

use super::spline::Spline;
use crate::model::sketch::{Figure, arc_sweep};

/// One smooth curve, which becomes one edge.
#[derive(Debug, Clone)]
pub enum Curve {
    /// A straight line from the first point to the second.
    Line(DVec2, DVec2),
    /// An arc, or a full circle.
    Arc {
        /// Its centre.
        center: DVec2,
        /// Where it starts.
        start: DVec2,
        /// The radians that it turns through, positive when counter-clockwise.
        sweep: f64,
    },
    /// A full ellipse.
    Ellipse {
        /// Its centre.
        center: DVec2,
        /// From the centre to the far end of the longer axis.
        major: DVec2,
        /// From the centre to the end of the shorter axis.
        minor: DVec2,
    },
    /// A cubic spline.
    Spline(Spline),
}

/// A curve with the name of the entity that it came from.
#[derive(Debug, Clone)]
pub struct Segment {
    /// Such as "Line1", or "Rectangle1.3" for one side of a figure.
    pub name: String,
    /// Its geometry.
    pub curve: Curve,
}

impl Curve {
    /// The curves of a figure, in order.
    pub(super) fn of(figure: &Figure) -> Vec<Self> {
        let circle = |center, radius| Self::Arc {
            center,
            start: center + DVec2::X * radius,
            sweep: TAU,
        };
        match *figure {
            Figure::Line { start, end } => vec![Self::Line(start, end)],
            Figure::Rectangle { corner, size } => {
                sides(&[DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|at| corner + size * at))
            }
            Figure::Circle { center, radius } => vec![circle(center, radius)],
            Figure::Arc { center, start, end } => {
                vec![Self::Arc {
                    center,
                    start,
                    sweep: arc_sweep(center, start, end),
                }]
            }
            Figure::Polygon {
                center,
                radius,
                sides: count,
                angle,
            } => {
                let turn = |corner| angle.to_radians() + TAU * f64::from(corner) / f64::from(count);
                let corners = (0..count).map(|n| center + DVec2::from_angle(turn(n)) * radius);
                sides(&corners.collect::<Vec<_>>())
            }
            Figure::Ellipse {
                center,
                major_axis,
                minor_axis,
                ..
            } if major_axis == minor_axis => {
                vec![circle(center, major_axis / 2.0)]
            }
            Figure::Ellipse {
                center,
                major_axis,
                minor_axis,
                angle,
            } => {
                let along = DVec2::from_angle(angle.to_radians()) / 2.0;
                let (a, b) = (along * major_axis, along.perp() * minor_axis);
                let (major, minor) = if major_axis > minor_axis {
                    (a, b)
                } else {
                    (b, -a)
                };
                vec![Self::Ellipse {
                    center,
                    major,
                    minor,
                }]
            }
            Figure::Spline { ref points } => vec![Self::Spline(Spline::through(points))],
        }
    }

    /// The point at `t`, which runs from 0 to 1.
    pub fn at(&self, t: f64) -> DVec2 {
        match self {
            Self::Line(start, end) => start.lerp(*end, t),
            Self::Arc {
                center,
                start,
                sweep,
            } => *center + DVec2::from_angle(sweep * t).rotate(*start - *center),
            Self::Ellipse {
                center,
                major,
                minor,
            } => *center + *major * (TAU * t).cos() + *minor * (TAU * t).sin(),
            Self::Spline(spline) => spline.at(t),
        }
    }

    /// The unit direction of travel at `t`.
    pub fn tangent(&self, t: f64) -> DVec2 {
        let velocity = match self {
            Self::Line(start, end) => *end - *start,
            Self::Arc { center, sweep, .. } => (self.at(t) - *center).perp() * *sweep,
            Self::Ellipse { major, minor, .. } => {
                *minor * (TAU * t).cos() - *major * (TAU * t).sin()
            }
            Self::Spline(spline) => spline.velocity(t),
        };
        velocity.normalize_or(DVec2::X)
    }

    /// Values of `t` so close that straight lines between them stand for the curve.
    pub fn samples(&self) -> impl Iterator<Item = f64> + use<> {
        let steps = match self {
            Self::Line(..) => 1,
            Self::Arc { .. } => 64,
            Self::Ellipse { .. } => 512,
            Self::Spline(spline) => 32 * spline.spans(),
        };
        (0..=steps).map(move |step| step as f64 / steps as f64)
    }

    /// The same curve, travelled the other way.
    pub(super) fn reversed(&self) -> Self {
        match *self {
            Self::Line(start, end) => Self::Line(end, start),
            Self::Arc { center, sweep, .. } => Self::Arc {
                center,
                start: self.at(1.0),
                sweep: -sweep,
            },
            Self::Ellipse {
                center,
                major,
                minor,
            } => Self::Ellipse {
                center,
                major,
                minor: -minor,
            },
            Self::Spline(ref spline) => Self::Spline(spline.reversed()),
        }
    }
}

fn sides(corners: &[DVec2]) -> Vec<Curve> {
    let next = corners.iter().cycle().skip(1);
    corners
        .iter()
        .zip(next)
        .map(|(start, end)| Curve::Line(*start, *end))
        .collect()
}
