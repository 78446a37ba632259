//! The geometry of one face, edge or datum, as mates and drawing dimensions need it.

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use crate::model::geometry::{Axis, Frame};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Form {
    Point,
    Plane,
    Line,
    /// A circle or an arc.
    Circle,
    Cylinder,
    Cone,
    /// Anything with neither a plane nor an axis.
    Freeform,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Locus {
    pub form: Form,
    /// A point of the plane or the axis. For a circle, its centre; for an edge, its middle.
    pub point: DVec3,
    /// The unit normal or axis.
    pub direction: DVec3,
    pub radius: f64,
    /// Points that lie on a face's boundary, or along an edge from its start to its end.
    pub samples: Vec<DVec3>,
}

impl Locus {
    pub(crate) fn new(form: Form, point: DVec3, direction: DVec3) -> Self {
        Self {
            form,
            point,
            direction,
            radius: 0.0,
            samples: Vec::new(),
        }
    }

    pub(crate) fn of_plane(plane: Frame) -> Self {
        Self::new(Form::Plane, plane.origin, plane.normal)
    }

    pub(crate) fn of_axis(axis: Axis) -> Self {
        Self::new(Form::Line, axis.point, axis.direction)
    }

    /// The plane, axis or origin that every part and assembly has under this name.
    pub(crate) fn standard(name: &str) -> Option<Self> {
        if name.trim().eq_ignore_ascii_case("origin") {
            return Some(Self::new(Form::Point, DVec3::ZERO, DVec3::Z));
        }
        Frame::standard(name)
            .map(Self::of_plane)
            .or(Axis::standard(name).map(Self::of_axis))
    }

    pub(crate) fn moved(&self, motion: DAffine3) -> Self {
        Self {
            point: motion.transform_point3(self.point),
            direction: motion.transform_vector3(self.direction),
            samples: self
                .samples
                .iter()
                .map(|at| motion.transform_point3(*at))
                .collect(),
            ..*self
        }
    }
}

impl Form {
    /// What a message calls it.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Point => "a point",
            Self::Plane => "a plane",
            Self::Line => "a straight line",
            Self::Circle => "a circular edge",
            Self::Cylinder => "a cylinder",
            Self::Cone => "a cone",
            Self::Freeform => "a shape with no plane or axis",
        }
    }
}
