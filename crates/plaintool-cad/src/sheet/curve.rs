//! Curves and rectangles in a plane.

use std::f64::consts::TAU;

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// The steps in which a full circle is drawn where there are no arcs.
const CIRCLE_STEPS: f64 = 180.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Curve {
    Line(DVec2, DVec2),
    /// Counter-clockwise, in radians. A circle sweeps a full turn.
    Arc {
        center: DVec2,
        radius: f64,
        start: f64,
        sweep: f64,
    },
    /// Any other curve, as points close together.
    Path(Vec<DVec2>),
}

impl Curve {
    pub(crate) fn circle(center: DVec2, radius: f64) -> Self {
        Self::Arc {
            center,
            radius,
            start: 0.0,
            sweep: TAU,
        }
    }

    /// The arc about `center` between two points, by way of a third. It is a circle if they meet.
    pub(crate) fn arc(center: DVec2, [from, via, to]: [DVec2; 3]) -> Self {
        let radius = center.distance(via);
        if from.distance(to) < radius * 1e-7 && from.distance(via) > radius {
            return Self::circle(center, radius);
        }
        let (from, to) = if (via - from).perp_dot(to - via) > 0.0 {
            (from, to)
        } else {
            (to, from)
        };
        let start = (from - center).to_angle();
        Self::Arc {
            center,
            radius,
            start,
            sweep: ((to - center).to_angle() - start).rem_euclid(TAU),
        }
    }

    /// The curve through some points, which is a line if none strays from one by `tolerance`, as
    /// for a circle that is seen edge on. Nothing, if they are all one point.
    pub(crate) fn through(points: Vec<DVec2>, tolerance: f64) -> Option<Self> {
        let farthest = |from: DVec2| {
            points
                .iter()
                .copied()
                .max_by(|a, b| a.distance(from).total_cmp(&b.distance(from)))
        };
        let start = farthest(*points.first()?)?;
        let end = farthest(start).filter(|end| end.distance(start) > tolerance)?;
        let along = (end - start).normalize();
        let is_straight = points
            .iter()
            .all(|at| along.perp_dot(*at - start).abs() <= tolerance);
        Some(if is_straight {
            Self::Line(start, end)
        } else {
            Self::Path(points)
        })
    }

    pub(crate) fn is_circle(&self) -> bool {
        matches!(self, Self::Arc { sweep, .. } if *sweep > TAU - 1e-6)
    }

    /// Points along it, close enough to be joined by lines.
    pub(crate) fn points(&self) -> Vec<DVec2> {
        match *self {
            Self::Line(from, to) => vec![from, to],
            Self::Arc {
                center,
                radius,
                start,
                sweep,
            } => {
                let steps = (sweep / TAU * CIRCLE_STEPS).ceil().max(1.0);
                let angles = (0..=steps as u32).map(|step| start + sweep * f64::from(step) / steps);
                angles
                    .map(|angle| center + DVec2::from_angle(angle) * radius)
                    .collect()
            }
            Self::Path(ref points) => points.clone(),
        }
    }

    /// This curve scaled about the origin, and then shifted.
    pub(crate) fn placed(&self, scale: f64, shift: DVec2) -> Self {
        let place = |at: DVec2| at * scale + shift;
        match *self {
            Self::Line(from, to) => Self::Line(place(from), place(to)),
            Self::Arc {
                center,
                radius,
                start,
                sweep,
            } => Self::Arc {
                center: place(center),
                radius: radius * scale,
                start,
                sweep,
            },
            Self::Path(ref points) => Self::Path(points.iter().copied().map(place).collect()),
        }
    }
}

/// An upright rectangle.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    /// The smallest that holds the points. With none, every area contains it.
    pub(crate) fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        let nothing = Self {
            min: DVec2::MAX,
            max: DVec2::MIN,
        };
        points.into_iter().fold(nothing, |area, at| Self {
            min: area.min.min(at),
            max: area.max.max(at),
        })
    }

    pub(crate) fn size(&self) -> DVec2 {
        self.max - self.min
    }

    pub(crate) fn center(&self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    pub(crate) fn corners(&self) -> [DVec2; 4] {
        [
            self.min,
            self.min.with_x(self.max.x),
            self.max,
            self.min.with_y(self.max.y),
        ]
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }

    /// The least and the most that it reaches along a direction.
    pub(crate) fn span(&self, along: DVec2) -> (f64, f64) {
        let reaches = self.corners().map(|corner| corner.dot(along));
        reaches
            .into_iter()
            .fold((f64::MAX, f64::MIN), |(low, high), at| {
                (low.min(at), high.max(at))
            })
    }
}
