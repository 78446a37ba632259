//! Volumes, areas, lengths and their centres.
//!
//! The kernel integrates an extruded or revolved curve with a fixed, small number of points, and
//! an ellipse likewise. It was 38% out on the volume of a prism over a wavy spline, and 1% out on
//! an ellipse's length. It integrates B-splines span by span, so such faces are converted to those
//! for measuring only.

use glam::{DAffine3, DVec3};

use super::make::rows;
use super::{Level, Occt, Shape};
use crate::kernel::protocol::Outcome;
use crate::model::topology::EdgeKind;

const ELLIPSE_STEPS: usize = 1024;

impl Occt {
    fn is_swept(&self, face: &Shape) -> Outcome<bool> {
        let surface = self.call(|k| k.surface_type(face.handle()))?;
        Ok(matches!(surface.as_str(), "extrusion" | "revolution"))
    }

    /// The shape's faces, in a form that the kernel integrates accurately.
    fn measurable(&self, shape: &Shape) -> Outcome<Shape> {
        let (mut faces, mut converted) = (self.parts(shape, Level::Face)?, false);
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

    /// An ellipse becomes only three spans, so a narrow one's wall can be 0.2% out.
    pub(crate) fn area(&self, shape: &Shape) -> Outcome<f64> {
        let shape = self.measurable(shape)?;
        self.call(|k| k.get_surface_area(shape.handle()))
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
        let steps: [f64; ELLIPSE_STEPS + 1] =
            std::array::from_fn(|step| step as f64 / ELLIPSE_STEPS as f64);
        let points = self.edge_points(edge, steps)?;
        let chords = |stride: usize| {
            let ends = points
                .iter()
                .step_by(stride)
                .zip(points.iter().step_by(stride).skip(1));
            ends.map(|(a, b)| a.midpoint(*b).extend(1.0) * a.distance(*b))
                .sum::<glam::DVec4>()
        };
        // Chords fall short by the square of their size, which two sizes cancel.
        let sums = (chords(1) * 4.0 - chords(2)) / 3.0;
        Ok((sums.w, sums.truncate() / sums.w))
    }
}
