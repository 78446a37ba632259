//! The geometry of single faces and edges.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::DVec3;

use super::occt::{Key, Level, Occt, Shape};
use super::topology::{Element, Topology};
use crate::kernel::naming::{FeatureId, makers};
use crate::kernel::protocol::Outcome;
use crate::model::geometry::{Axis, Frame, rounded, tidy, triple};
use crate::model::topology::{Corner, EdgeInfo, EdgeKind, FaceInfo, FaceKind};

/// Faces that meet at less than this many radians are tangent.
const SMOOTH: f64 = 1e-3;
/// Three places along a curve that are apart even when it is closed.
const THIRDS: [f64; 3] = [0.0, 0.35, 0.7];

/// The plane of a flat face, with its normal pointing out of the body.
///
/// A loft's flat sides are stored as splines, so those are judged by their shape.
pub(super) fn plane_of(occt: &Occt, face: &Shape) -> Outcome<Option<Frame>> {
    let kind = occt.face_kind(face)?;
    if !matches!(kind, FaceKind::Plane | FaceKind::Freeform) {
        return Ok(None);
    }
    let (point, normal) = occt.surface_at(face, 0.5, 0.5)?;
    if !normal.is_normalized() {
        return Ok(None);
    }
    let frame = Frame::through(point, normal);
    if kind == FaceKind::Freeform {
        let steps = [0.0, 0.13, 0.29, 0.41, 0.62, 0.83, 1.0];
        for (u, v) in steps.iter().flat_map(|u| steps.map(|v| (*u, v))) {
            if frame.height_of(occt.surface_at(face, u, v)?.0).abs() > 1e-8 {
                return Ok(None);
            }
        }
    }
    Ok(Some(frame))
}

/// The shortest distance between two faces or edges.
///
/// The kernel tries each edge of one against each edge of the other, which takes seconds between
/// the two sides of a drilled plate. But parallel flat faces are never nearer than their planes,
/// and mostly have a corner that is just so near.
pub(super) fn distance(occt: &Occt, a: &Shape, b: &Shape) -> Outcome<f64> {
    const CORNERS_TRIED: usize = 8;
    let plane = |shape| match occt.parts(shape, Level::Face)?.as_slice() {
        [face] => plane_of(occt, face),
        _ => Ok(None),
    };
    if let (Some(first), Some(second)) = (plane(a)?, plane(b)?)
        && first.normal.cross(second.normal).length() < 1e-12
    {
        let gap = first.height_of(second.origin).abs();
        for (from, to) in [(a, b), (b, a)] {
            for corner in occt.parts(from, Level::Vertex)?.iter().take(CORNERS_TRIED) {
                if occt.distance(corner, to)? < gap + 1e-10 {
                    return Ok(gap);
                }
            }
        }
    }
    occt.distance(a, b)
}

/// The axis of the circle through three points, and its radius.
fn circle(points: [DVec3; 3]) -> Option<(Axis, f64)> {
    Axis::of_circle(points).map(|axis| (axis, axis.point.distance(points[0])))
}

/// The axis of a cylindrical or conical face, and its radius halfway along.
pub(super) fn face_axis(occt: &Occt, face: &Shape) -> Outcome<Option<(Axis, f64)>> {
    if !matches!(occt.face_kind(face)?, FaceKind::Cylinder | FaceKind::Cone) {
        return Ok(None);
    }
    let [a, b, c] = THIRDS.map(|u| occt.surface_at(face, u, 0.5));
    Ok(circle([a?.0, b?.0, c?.0]))
}

/// An edge's kind, with the line of a straight one, or the axis and radius of a circular one.
pub(super) fn edge_axis(occt: &Occt, edge: &Shape) -> Outcome<(EdgeKind, Option<(Axis, f64)>)> {
    let kind = occt.edge_kind(edge)?;
    if matches!(kind, EdgeKind::Circle | EdgeKind::Arc) {
        return Ok((kind, circle(occt.edge_points(edge, THIRDS)?)));
    }
    // A loft's straight edges are stored as splines too.
    let [start, end] = occt.edge_points(edge, [0.0, 1.0])?;
    if kind == EdgeKind::Line || occt.length(edge)?.0 < start.distance(end) * (1.0 + 1e-12) {
        return Ok((
            EdgeKind::Line,
            Some((Axis::undirected(start, end - start), 0.0)),
        ));
    }
    Ok((kind, None))
}

pub(super) fn faces(occt: &Occt, topology: &Topology) -> Outcome<Vec<(FeatureId, FaceInfo)>> {
    let describe = |face: &Element| {
        let plane = plane_of(occt, &face.shape)?;
        let round = face_axis(occt, &face.shape)?;
        let kind = if plane.is_some() {
            FaceKind::Plane
        } else {
            occt.face_kind(&face.shape)?
        };
        let info = FaceInfo {
            id: face.id.clone(),
            kind,
            center: triple(occt.area_center(&face.shape)?),
            area: tidy(occt.area(&face.shape)?),
            normal: plane.map(|plane| triple(plane.normal)),
            axis: round.map(|(axis, _)| triple(axis.direction)),
            radius: round
                .filter(|_| kind == FaceKind::Cylinder)
                .map(|(_, radius)| rounded(radius, 9)),
            feature: String::new(),
        };
        Ok((makers(&face.selector.faces[0]).next().unwrap_or(0), info))
    };
    topology.faces().iter().map(describe).collect()
}

pub(super) fn edges(occt: &Occt, topology: &Topology) -> Outcome<Vec<EdgeInfo>> {
    let mut corners = Corners::new(occt, topology);
    let describe = |edge: &Element| {
        let (kind, axis) = edge_axis(occt, &edge.shape)?;
        let line = axis.filter(|_| kind == EdgeKind::Line);
        let round = axis.filter(|_| kind != EdgeKind::Line);
        let (length, center) = occt.length(&edge.shape)?;
        Ok(EdgeInfo {
            id: edge.id.clone(),
            kind,
            center: triple(center),
            length: tidy(length),
            direction: line.map(|(axis, _)| triple(axis.direction)),
            axis: round.map(|(axis, _)| triple(axis.direction)),
            radius: round.map(|(_, radius)| rounded(radius, 9)),
            corner: corners.at(edge)?,
            faces: edge
                .faces
                .iter()
                .map(|face| topology.faces()[*face].id.clone())
                .collect(),
        })
    };
    topology.edges().iter().map(describe).collect()
}

/// Tells outside corners from inside ones.
pub(super) struct Corners<'a> {
    occt: &'a Occt,
    topology: &'a Topology,
    /// For each face met so far, its edges as its boundary runs along them.
    boundaries: HashMap<usize, HashMap<Key, Shape>>,
}

impl<'a> Corners<'a> {
    pub(super) fn new(occt: &'a Occt, topology: &'a Topology) -> Self {
        Self {
            occt,
            topology,
            boundaries: HashMap::new(),
        }
    }

    pub(super) fn at(&mut self, edge: &Element) -> Outcome<Corner> {
        let occt = self.occt;
        let [first, second] = [0, 1].map(|side| &self.topology.faces()[edge.faces[side]].shape);
        let [middle] = occt.edge_points(&edge.shape, [0.5])?;
        let turn = occt
            .normal_at(first, middle)?
            .cross(occt.normal_at(second, middle)?);
        if turn.length() < SMOOTH {
            return Ok(Corner::Smooth);
        }
        if let Entry::Vacant(slot) = self.boundaries.entry(edge.faces[0]) {
            let boundary = occt
                .keys(first, Level::Edge)?
                .into_iter()
                .zip(occt.parts(first, Level::Edge)?);
            slot.insert(boundary.collect());
        }
        // A boundary has its face on the left, seen from outside, so at an outside corner the
        // normal turns right-handedly about it.
        let reversed = occt.is_reversed(&self.boundaries[&edge.faces[0]][&edge.key])?;
        let convex = (turn.dot(occt.edge_tangent(&edge.shape)?) > 0.0) != reversed;
        Ok(if convex {
            Corner::Convex
        } else {
            Corner::Concave
        })
    }
}
