//! Planes, axes and boxes in space.

use glam::{DAffine3, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// A plane with its own coordinates, as a sketch sees it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Where the sketch's (0, 0) lies.
    pub origin: DVec3,
    /// The unit direction of the sketch's x.
    pub x: DVec3,
    /// The unit normal, which a boss follows.
    pub normal: DVec3,
}

impl Frame {
    /// The plane through `point`, with the axes of the standard plane that faces the same way.
    ///
    /// Its origin is the foot of the part's origin, so sketch coordinates on a face do not move
    /// when the face changes size.
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        let x = if parallel(normal, DVec3::Y) {
            DVec3::X
        } else {
            DVec3::Y.cross(normal)
        };
        Self {
            origin: normal * point.dot(normal),
            x: x.reject_from(normal).normalize(),
            normal,
        }
    }

    /// The standard plane with this name: Front, Top or Right, with or without "Plane".
    pub fn standard(name: &str) -> Option<Self> {
        let name = name.trim().to_ascii_lowercase();
        let normal = match name.strip_suffix("plane").unwrap_or(&name).trim_end() {
            "front" => DVec3::Z,
            "top" => DVec3::Y,
            "right" => DVec3::X,
            _ => return None,
        };
        Some(Self::through(DVec3::ZERO, normal))
    }

    /// The unit direction of the sketch's y.
    pub fn y(&self) -> DVec3 {
        self.normal.cross(self.x)
    }

    /// The point in space at these sketch coordinates.
    pub fn at(&self, point: DVec2) -> DVec3 {
        self.origin + self.x * point.x + self.y() * point.y
    }

    /// How far `point` is from the plane, along its normal.
    pub fn height_of(&self, point: DVec3) -> f64 {
        (point - self.origin).dot(self.normal)
    }

    /// The transform from sketch coordinates to space.
    pub fn placement(&self) -> DAffine3 {
        DAffine3::from_cols(self.x, self.y(), self.normal, self.origin)
    }

    /// This plane after a rigid motion.
    pub fn moved(&self, motion: DAffine3) -> Self {
        Self {
            origin: motion.transform_point3(self.origin),
            x: motion.transform_vector3(self.x),
            normal: motion.transform_vector3(self.normal),
        }
    }

    /// This plane, moved along its normal.
    pub fn offset(&self, distance: f64) -> Self {
        Self {
            origin: self.origin + self.normal * distance,
            ..*self
        }
    }

    /// The reflection in this plane.
    pub fn reflection(&self) -> DAffine3 {
        let placement = self.placement();
        placement * DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0)) * placement.inverse()
    }
}

/// A directed line in space.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// A point on the line.
    pub point: DVec3,
    /// Its unit direction.
    pub direction: DVec3,
}

impl Axis {
    /// The line through `point`, directed so that its largest component is positive.
    ///
    /// The kernel's own direction for an edge can flip in a rebuild; this one cannot.
    pub fn undirected(point: DVec3, direction: DVec3) -> Self {
        let direction = direction.normalize();
        let largest = direction.abs().max_element();
        let lead = direction
            .to_array()
            .into_iter()
            .find(|part| part.abs() > largest - 1e-9);
        Self {
            point,
            direction: direction * lead.map_or(1.0, f64::signum),
        }
    }

    /// The standard axis with this name: X, Y or Z.
    pub fn standard(name: &str) -> Option<Self> {
        let direction = match name.trim() {
            "X" | "x" => DVec3::X,
            "Y" | "y" => DVec3::Y,
            "Z" | "z" => DVec3::Z,
            _ => return None,
        };
        Some(Self {
            point: DVec3::ZERO,
            direction,
        })
    }

    /// The line where two planes meet, unless they are parallel.
    pub fn between(a: &Frame, b: &Frame) -> Option<Self> {
        if parallel(a.normal, b.normal) {
            return None;
        }
        let direction = a.normal.cross(b.normal);
        let across = direction.cross(a.normal);
        let point = a.origin - across * (b.height_of(a.origin) / across.dot(b.normal));
        Some(Self::undirected(point, direction))
    }

    /// The axis of the circle through three points, placed at its centre, unless they are in line.
    pub fn of_circle([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let (u, v) = (b - a, c - a);
        let normal = u.cross(v);
        let to_center = (v * u.length_squared() - u * v.length_squared()).cross(normal)
            / (2.0 * normal.length_squared());
        to_center
            .is_finite()
            .then(|| Self::undirected(a + to_center, normal))
    }

    /// The right-handed turn about this axis.
    pub fn rotation(&self, degrees: f64) -> DAffine3 {
        DAffine3::from_translation(self.point)
            * DAffine3::from_axis_angle(self.direction, degrees.to_radians())
            * DAffine3::from_translation(-self.point)
    }
}

/// A box with sides along the axes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The corner with the smallest coordinates.
    pub min: DVec3,
    /// The corner with the largest coordinates.
    pub max: DVec3,
}

impl Bounds {
    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// Whether the boxes overlap, or come within `margin` of it.
    pub fn meets(&self, other: &Self, margin: f64) -> bool {
        self.min.cmple(other.max + margin).all() && other.min.cmple(self.max + margin).all()
    }

    /// The length of the box's diagonal.
    pub fn diagonal(&self) -> f64 {
        self.min.distance(self.max)
    }
}

/// Whether two unit directions lie along one line.
pub fn parallel(a: DVec3, b: DVec3) -> bool {
    a.cross(b).length() < 1e-6
}

/// Drops the arithmetic's noise from a measurement, by keeping 12 digits.
pub fn tidy(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value)
}

/// Rounds to a number of decimal places, without leaving a negative zero.
pub fn rounded(value: f64, places: i32) -> f64 {
    let scale = 10f64.powi(places);
    (value * scale).round() / scale + 0.0
}

/// A point or direction as results show it.
pub fn triple(vector: DVec3) -> [f64; 3] {
    vector.to_array().map(|value| rounded(value, 9))
}

/// A sketch point as messages show it.
pub fn spot(point: DVec2) -> String {
    format!("({}, {})", rounded(point.x, 4), rounded(point.y, 4))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn standard_planes_have_the_axes_of_solidworks() {
        let axes = |name| Frame::standard(name).map(|frame| (frame.x, frame.y()));
        assert_eq!(axes("Front"), Some((DVec3::X, DVec3::Y)));
        assert_eq!(axes("top plane"), Some((DVec3::X, DVec3::NEG_Z)));
        assert_eq!(axes("RIGHT"), Some((DVec3::NEG_Z, DVec3::Y)));
    }

    #[test]
    fn three_points_give_their_circles_centre_and_axis() {
        let center = DVec3::new(1.0, 2.0, 3.0);
        let axis = Axis::of_circle([DVec3::X, DVec3::Z, DVec3::NEG_X].map(|d| center + d * 5.0));
        assert_eq!(
            axis,
            Some(Axis {
                point: center,
                direction: DVec3::Y
            })
        );
        assert_eq!(
            Axis::of_circle([DVec3::ZERO, DVec3::X, DVec3::X * 2.0]),
            None
        );
    }

    #[test]
    fn two_planes_meet_in_a_line_on_both() {
        let a = Frame::through(DVec3::splat(4.0), DVec3::X);
        let b = Frame::through(DVec3::splat(7.0), DVec3::new(0.6, 0.8, 0.0));
        let axis = Axis::between(&a, &b).unwrap();
        assert!(a.height_of(axis.point).abs() + b.height_of(axis.point).abs() < 1e-12);
        assert_eq!(axis.direction, DVec3::Z);
    }
}
