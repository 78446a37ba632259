//! Kernel operations that examine shapes.

use glam::DVec3;
use occt_wasm::{BoundingBox, OcctKernel, OcctResult};

use super::{KEY_BOUND, Key, Occt, Shape};
use crate::kernel::protocol::Outcome;
use crate::model::geometry::Bounds;
use crate::model::topology::{EdgeKind, FaceKind};

/// A level of a shape's structure.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Level {
    Solid,
    Shell,
    Face,
    Wire,
    Edge,
    Vertex,
}

impl Level {
    fn name(self) -> &'static str {
        match self {
            Self::Solid => "solid",
            Self::Shell => "shell",
            Self::Face => "face",
            Self::Wire => "wire",
            Self::Edge => "edge",
            Self::Vertex => "vertex",
        }
    }
}

fn bounds(BoundingBox { min, max }: BoundingBox) -> Bounds {
    Bounds {
        min: DVec3::new(min.x, min.y, min.z),
        max: DVec3::new(max.x, max.y, max.z),
    }
}

impl Occt {
    pub(super) fn vector(
        &self,
        query: impl FnOnce(&mut OcctKernel) -> OcctResult<Vec<f64>>,
    ) -> Outcome<DVec3> {
        self.call(query).map(|values| DVec3::from_slice(&values))
    }

    /// Each distinct part of a shape at one level.
    pub(crate) fn parts(&self, shape: &Shape, level: Level) -> Outcome<Vec<Shape>> {
        let handles = self.call(|k| k.get_sub_shapes(shape.handle(), level.name()))?;
        Ok(handles.into_iter().map(|handle| self.own(handle)).collect())
    }

    /// The keys of [`parts`](Self::parts), in the same order.
    pub(crate) fn keys(&self, shape: &Shape, level: Level) -> Outcome<Vec<Key>> {
        // The kernel reads the modulus as unsigned.
        let bound = if matches!(level, Level::Face) {
            KEY_BOUND
        } else {
            -1
        };
        self.call(|k| k.sub_shape_hashes(shape.handle(), level.name(), bound))
    }

    pub(crate) fn is_valid(&self, shape: &Shape) -> Outcome<bool> {
        self.call(|k| k.is_valid(shape.handle()))
    }

    /// Whether a face's boundary runs against an edge's own direction, for an edge of that face.
    pub(crate) fn is_reversed(&self, edge: &Shape) -> Outcome<bool> {
        Ok(self.call(|k| k.shape_orientation(edge.handle()))? == "reversed")
    }

    /// Whether a face lies on both sides of one of its edges.
    pub(crate) fn is_inside_face(&self, edge: &Shape) -> Outcome<bool> {
        Ok(self.call(|k| k.shape_orientation(edge.handle()))? == "internal")
    }

    pub(crate) fn bounds(&self, shape: &Shape) -> Outcome<Bounds> {
        self.call(|k| k.get_bounding_box(shape.handle(), false))
            .map(bounds)
    }

    /// A box that holds the shape, found quickly and perhaps too large.
    pub(crate) fn loose_bounds(&self, shape: &Shape) -> Outcome<Bounds> {
        self.call(|k| k.get_bounding_box_loose(shape.handle(), false))
            .map(bounds)
    }

    pub(crate) fn distance(&self, a: &Shape, b: &Shape) -> Outcome<f64> {
        self.call(|k| k.distance_between(a.handle(), b.handle()))
    }

    pub(crate) fn face_kind(&self, face: &Shape) -> Outcome<FaceKind> {
        Ok(
            match self.call(|k| k.surface_type(face.handle()))?.as_str() {
                "plane" => FaceKind::Plane,
                "cylinder" => FaceKind::Cylinder,
                "cone" => FaceKind::Cone,
                "sphere" => FaceKind::Sphere,
                "torus" => FaceKind::Torus,
                _ => FaceKind::Freeform,
            },
        )
    }

    pub(crate) fn edge_kind(&self, edge: &Shape) -> Outcome<EdgeKind> {
        Ok(match self.call(|k| k.curve_type(edge.handle()))?.as_str() {
            "line" => EdgeKind::Line,
            "circle" if self.call(|k| k.curve_is_closed(edge.handle()))? => EdgeKind::Circle,
            "circle" => EdgeKind::Arc,
            "ellipse" => EdgeKind::Ellipse,
            _ => EdgeKind::Spline,
        })
    }

    /// Points on an edge, at fractions of its parameter's range.
    pub(crate) fn edge_points<const N: usize>(
        &self,
        edge: &Shape,
        at: [f64; N],
    ) -> Outcome<[DVec3; N]> {
        let range = self.call(|k| k.curve_parameters(edge.handle()))?;
        let mut points = [DVec3::ZERO; N];
        for (point, t) in points.iter_mut().zip(at) {
            *point = self.vector(|k| k.curve_point_at_param(edge.handle(), between(&range, t)))?;
        }
        Ok(points)
    }

    /// The direction of an edge's curve at its middle.
    pub(crate) fn edge_tangent(&self, edge: &Shape) -> Outcome<DVec3> {
        let range = self.call(|k| k.curve_parameters(edge.handle()))?;
        self.vector(|k| k.curve_tangent(edge.handle(), between(&range, 0.5)))
    }

    /// The point and outward normal of a face's surface, at fractions of its parameters' ranges.
    pub(crate) fn surface_at(&self, face: &Shape, u: f64, v: f64) -> Outcome<(DVec3, DVec3)> {
        let range = self.call(|k| k.uv_bounds(face.handle()))?;
        let (u, v) = (between(&range[..2], u), between(&range[2..], v));
        Ok((
            self.vector(|k| k.point_on_surface(face.handle(), u, v))?,
            self.vector(|k| k.surface_normal(face.handle(), u, v))?,
        ))
    }

    /// A face's outward normal at a point on it.
    pub(crate) fn normal_at(&self, face: &Shape, at: DVec3) -> Outcome<DVec3> {
        let uv = self.call(|k| k.uv_from_point(face.handle(), at.x, at.y, at.z))?;
        self.vector(|k| k.surface_normal(face.handle(), uv[0], uv[1]))
    }
}

fn between(range: &[f64], fraction: f64) -> f64 {
    range[0] + (range[1] - range[0]) * fraction
}
