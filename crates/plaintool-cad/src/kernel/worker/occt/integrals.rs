//! Volumes, areas, lengths and their centres.
//!
//! The kernel integrates an extruded or revolved curve with a fixed, small number of points, and
//! an ellipse likewise. It was 38% out on the volume of a prism over a wavy spline, and 1% out on
//! an ellipse's length. It integrates B-splines span by span, so such faces are converted to those
//! for measuring only.

use std::ops::{Mul, Sub};

use glam::{DAffine3, DVec3};

use super::make::rows;
use super::{Level, Occt, Shape};
use crate::kernel::protocol::Outcome;
use crate::model::topology::EdgeKind;

/// Equal steps from 0 to 1.
fn steps<const POINTS: usize>() -> [f64; POINTS] {
    std::array::from_fn(|step| step as f64 / (POINTS - 1) as f64)
}

/// Chords fall short by the square of their size, which sums over one size and twice it cancel.
fn refined<T: Mul<f64, Output = T> + Sub<Output = T>>(fine: T, coarse: T) -> T {
    (fine * 4.0 - coarse) * (1.0 / 3.0)
}

impl Occt {
    fn is_swept(&self, face: &Shape) -> Outcome<bool> {
        let surface = self.call(|k| k.surface_type(face.handle()))?;
        Ok(matches!(surface.as_str(), "extrusion" | "revolution"))
    }

    /// The shape's faces, in a form that the kernel integrates accurately.
    fn measurable(&self, shape: &Shape) -> Outcome<Shape> {
        let mut faces = self.parts(shape, Level::Face)?;
        let mut converted = false;
        for face in &mut faces {
            if self.is_swept(face)? {
                *face =
                    self.shape(|k| k.general_transform(face.handle(), &rows(DAffine3::IDENTITY)))?;
                converted = true;
            }
        }
        if converted {
            self.compound(&faces)
        } else {
            Ok(shape.clone())
        }
    }

    /// Negative for a solid that is inside out.
    pub(crate) fn volume(&self, shape: &Shape) -> Outcome<f64> {
        let shape = self.measurable(shape)?;
        self.call(|k| k.get_volume(shape.handle()))
    }

    pub(crate) fn volume_center(&self, shape: &Shape) -> Outcome<DVec3> {
        let shape = self.measurable(shape)?;
        self.vector(|k| k.get_center_of_mass(shape.handle()))
    }

    pub(crate) fn area(&self, shape: &Shape) -> Outcome<f64> {
        let area = |face: &Shape| {
            if self.is_elliptic_wall(face)? {
                return self.wall_area(face);
            }
            let face = self.measurable(face)?;
            self.call(|k| k.get_surface_area(face.handle()))
        };
        self.parts(shape, Level::Face)?.iter().map(area).sum()
    }

    /// An ellipse becomes a B-spline of only three spans, which left a narrow one's wall 0.2% out.
    fn is_elliptic_wall(&self, face: &Shape) -> Outcome<bool> {
        if self.call(|k| k.surface_type(face.handle()))? == "extrusion" {
            for edge in self.parts(face, Level::Edge)? {
                if self.edge_kind(&edge)? == EdgeKind::Ellipse {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The area of an extruded curve, as that under its boundary when it is rolled out flat.
    fn wall_area(&self, face: &Shape) -> Outcome<f64> {
        let [foot, top] = [0.0, 1.0].map(|v| self.surface_at(face, 0.5, v));
        let foot = foot?.0;
        let up = (top?.0 - foot).normalize();
        let under =
            |a: DVec3, b: DVec3| (a.midpoint(b) - foot).dot(up) * (b - a).reject_from(up).length();
        let mut area = 0.0;
        for edge in self.parts(face, Level::Edge)? {
            let sense = if self.is_reversed(&edge)? { -1.0 } else { 1.0 };
            let points = self.edge_points(&edge, steps::<257>())?;
            for &[a, middle, b] in points.array_windows().step_by(2) {
                let onward = self.normal_at(face, middle)?.cross(up).dot(b - a).signum();
                area += sense * onward * refined(under(a, middle) + under(middle, b), under(a, b));
            }
        }
        Ok(area.abs())
    }

    pub(crate) fn area_center(&self, face: &Shape) -> Outcome<DVec3> {
        let face = self.measurable(face)?;
        self.vector(|k| k.get_surface_center_of_mass(face.handle()))
    }

    /// An edge's length, and the centre of that length.
    pub(crate) fn length(&self, edge: &Shape) -> Outcome<(f64, DVec3)> {
        if self.edge_kind(edge)? != EdgeKind::Ellipse {
            let length = self.call(|k| k.curve_length(edge.handle()))?;
            return Ok((
                length,
                self.vector(|k| k.get_linear_center_of_mass(edge.handle()))?,
            ));
        }
        let points = self.edge_points(edge, steps::<1025>())?;
        let chords = |stride: usize| {
            let ends = points
                .iter()
                .step_by(stride)
                .zip(points.iter().step_by(stride).skip(1));
            ends.map(|(a, b)| a.midpoint(*b).extend(1.0) * a.distance(*b))
                .sum::<glam::DVec4>()
        };
        let sums = refined(chords(1), chords(2));
        Ok((sums.w, sums.truncate() / sums.w))
    }
}
