//! Faces and edges: their ids and their geometry.

use std::f64::consts::TAU;
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DAffine3, DVec3};
use plaintool::Result;

use super::api::*;
use super::measure::{Solid, face_center};
use super::session::Model;
use crate::model::geometry::{Axis, Frame, rounded, tidy, triple};
use crate::model::topology::{Corner, EdgeInfo, EdgeKind, FaceInfo, FaceKind, unknown_id};

const ID_DIGITS: usize = 9;
/// Faces that meet at less than this many radians are tangent.
const SMOOTH: f64 = 1e-3;
/// How many intervals a curve with no formula for its length is summed over.
const INTERVALS: u32 = 256;

/// A face or an edge of a part.
#[derive(Clone)]
pub(super) enum Element {
    Face(Face),
    Edge(Edge),
}

/// Whether a word has the form of a face's or an edge's id.
pub(super) fn is_id(word: &str) -> bool {
    word.trim().split_once('-').is_some_and(|(letter, digits)| {
        matches!(letter, "F" | "E" | "f" | "e")
            && digits.len() == ID_DIGITS
            && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    })
}

impl Element {
    pub(super) fn entity(&self) -> Entity {
        match self {
            Self::Face(face) => face.cast(),
            Self::Edge(edge) => edge.cast(),
        }
    }

    /// The plane of a flat face, with its normal pointing out of the body.
    pub(super) fn plane(&self) -> Result<Option<Frame>> {
        let Self::Face(face) = self else {
            return Ok(None);
        };
        let surface = face.GetSurface()?;
        if surface.Identity()? != PLANE_TYPE {
            return Ok(None);
        }
        Ok(Some(Frame::through(
            surface.PlaneParams()?.point(3),
            face.Normal()?.direction(0),
        )))
    }

    /// The line of a straight edge, or the axis of something round, with a circle's or a
    /// cylinder's radius.
    pub(super) fn axis(&self) -> Result<Option<(Axis, Option<f64>)>> {
        fn round<const N: usize>(data: &Numbers<N>) -> Axis {
            Axis::undirected(data.point(0), data.direction(3))
        }
        let with_radius = |data: Numbers<7>| Some((round(&data), Some(data.length(6))));
        Ok(match self {
            Self::Face(face) => {
                let surface = face.GetSurface()?;
                match surface.Identity()? {
                    CYLINDER_TYPE => with_radius(surface.CylinderParams()?),
                    CONE_TYPE => Some((round(&surface.ConeParams2()?), None)),
                    _ => None,
                }
            }
            Self::Edge(edge) => {
                // An edge knows its ends only once it has been asked for its curve.
                let curve = edge.GetCurve()?;
                match curve.Identity()? {
                    CIRCLE_TYPE => with_radius(curve.CircleParams()?),
                    LINE_TYPE => {
                        let ends = edge.GetCurveParams2()?;
                        Some((
                            Axis::undirected(ends.point(0), ends.point(3) - ends.point(0)),
                            None,
                        ))
                    }
                    _ => None,
                }
            }
        })
    }
}

impl Model<'_> {
    /// The id of one of this part's faces or edges: a digest of its persistent reference.
    fn id_of(&self, letter: char, entity: &Entity) -> Result<String> {
        let reference = self.doc.Extension()?.GetPersistReference3(&entity.cast())?;
        let mut known = self.session.references.borrow_mut();
        let mut digest = DefaultHasher::new();
        loop {
            // Going round again gives another id to a reference whose first is taken.
            reference.hash(&mut digest);
            let id = format!(
                "{letter}-{:0ID_DIGITS$X}",
                digest.finish() >> (64 - 4 * ID_DIGITS)
            );
            if *known.entry(id.clone()).or_insert_with(|| reference.clone()) == reference {
                return Ok(id);
            }
        }
    }

    /// The face or edge of this part that has an id.
    pub(super) fn element(&self, id: &str) -> Result<Element> {
        let key = id.trim().to_ascii_uppercase();
        let is_face = key.starts_with('F');
        let reference = || self.session.references.borrow().get(&key).cloned();
        if is_id(id) && reference().is_none() {
            // The id may have been given out before SolidWorks, or this server, was restarted.
            for solid in self.solids()? {
                solid
                    .body
                    .GetFaces()?
                    .iter()
                    .try_for_each(|face| solid.id_of('F', face).map(drop))?;
                solid
                    .body
                    .GetEdges()?
                    .iter()
                    .try_for_each(|edge| solid.id_of('E', edge).map(drop))?;
            }
        }
        let reference = reference().ok_or_else(|| unknown_id(id))?;
        let mut state = swPersistReferencedObject_Ok;
        let entity = self
            .doc
            .Extension()?
            .GetObjectByPersistReference3(&reference, &mut state)?;
        let entity = entity
            .filter(|_| state == swPersistReferencedObject_Ok)
            .ok_or_else(|| unknown_id(id))?;
        Ok(if is_face {
            Element::Face(entity.cast())
        } else {
            Element::Edge(entity.cast())
        })
    }
}

impl Solid<'_> {
    /// The id of one of its faces (`F`) or edges (`E`), after the path of its component.
    pub(super) fn id_of(&self, letter: char, entity: &impl Interface) -> Result<String> {
        let own = match self.component {
            Some(_) => self
                .part
                .doc
                .Extension()?
                .GetCorrespondingEntity2(&entity.cast())?,
            None => entity.cast(),
        };
        Ok(self.qualified(self.part.id_of(letter, &own)?))
    }

    /// A name in its part, as the model that was asked for it writes that name.
    fn qualified(&self, name: String) -> String {
        match &self.component {
            Some(component) => format!("{component}/{name}"),
            None => name,
        }
    }

    fn turned(&self, axis: Axis) -> [f64; 3] {
        triple(
            Axis::undirected(axis.point, self.placement.transform_vector3(axis.direction))
                .direction,
        )
    }

    pub(super) fn describe_face(&self, face: &Face) -> Result<FaceInfo> {
        let element = Element::Face(face.clone());
        let axis = element.axis()?;
        let maker = face.GetFeature()?.map(|feature| feature.Name());
        Ok(FaceInfo {
            id: self.id_of('F', face)?,
            kind: match face.GetSurface()?.Identity()? {
                PLANE_TYPE => FaceKind::Plane,
                CYLINDER_TYPE => FaceKind::Cylinder,
                CONE_TYPE => FaceKind::Cone,
                SPHERE_TYPE => FaceKind::Sphere,
                TORUS_TYPE => FaceKind::Torus,
                _ => FaceKind::Freeform,
            },
            center: triple(self.placement.transform_point3(face_center(face)?)),
            area: tidy(face.GetArea()?.0),
            normal: element
                .plane()?
                .map(|plane| triple(self.placement.transform_vector3(plane.normal))),
            axis: axis.map(|(axis, _)| self.turned(axis)),
            radius: axis
                .and_then(|(_, radius)| radius)
                .map(|radius| rounded(radius, 9)),
            feature: self.qualified(maker.transpose()?.unwrap_or_default()),
        })
    }

    /// Describes an edge, unless it is a seam with the same face on both sides.
    pub(super) fn describe_edge(&self, edge: &Edge) -> Result<Option<EdgeInfo>> {
        let [first, second] = &edge.GetCoEdges()?[..] else {
            return Ok(None);
        };
        let faces = [first.GetLoop()?.GetFace()?, second.GetLoop()?.GetFace()?];
        let ids = vec![self.id_of('F', &faces[0])?, self.id_of('F', &faces[1])?];
        if ids[0] == ids[1] {
            return Ok(None);
        }
        let track = Track::along(first)?;
        let axis = Element::Edge(edge.clone()).axis()?;
        let (middle, tangent) = track.at(0.5)?;
        let (kind, length, center) = match axis {
            Some((_, None)) => (
                EdgeKind::Line,
                track.at(0.0)?.0.distance(track.at(1.0)?.0),
                middle,
            ),
            // A circle's parameter is its angle.
            Some((axis, Some(radius))) => {
                let turn = (track.to - track.from).abs();
                let kind = if turn > TAU - 1e-9 {
                    EdgeKind::Circle
                } else {
                    EdgeKind::Arc
                };
                (
                    kind,
                    radius * turn,
                    axis.point.lerp(middle, (turn / 2.0).sin() / (turn / 2.0)),
                )
            }
            None => {
                let kind = if edge.GetCurve()?.Identity()? == ELLIPSE_TYPE {
                    EdgeKind::Ellipse
                } else {
                    EdgeKind::Spline
                };
                let (length, center) = track.integrate()?;
                (kind, length, center)
            }
        };
        // A boundary has its face on the left, seen from outside, so at an outside corner the
        // normal turns right-handedly about it.
        let turn = normal_at(&faces[0], middle)?.cross(normal_at(&faces[1], middle)?);
        let corner = match turn.dot(tangent) {
            _ if turn.length() < SMOOTH => Corner::Smooth,
            along if along > 0.0 => Corner::Convex,
            _ => Corner::Concave,
        };
        let direction = axis.map(|(axis, _)| self.turned(axis));
        Ok(Some(EdgeInfo {
            id: self.id_of('E', edge)?,
            kind,
            center: triple(self.placement.transform_point3(center)),
            length: tidy(length),
            direction: direction.filter(|_| kind == EdgeKind::Line),
            axis: direction.filter(|_| kind != EdgeKind::Line),
            radius: axis
                .and_then(|(_, radius)| radius)
                .map(|radius| rounded(radius, 9)),
            corner,
            faces: ids,
        }))
    }
}

fn normal_at(face: &Face, point: DVec3) -> Result<DVec3> {
    let normal = face
        .GetSurface()?
        .EvaluateAtPoint(Mm(point.x), Mm(point.y), Mm(point.z))?
        .direction(0);
    // Despite its name, this is true when the face and its surface point opposite ways.
    Ok(if face.FaceInSurfaceSense()? {
        -normal
    } else {
        normal
    })
}

/// An edge as one face's boundary runs along it.
pub(super) struct Track<'a> {
    coedge: &'a CoEdge,
    from: f64,
    to: f64,
}

impl<'a> Track<'a> {
    pub(super) fn along(coedge: &'a CoEdge) -> Result<Self> {
        let range = coedge.GetCurveParams()?;
        Ok(Self {
            coedge,
            from: range.plain(6),
            to: range.plain(7),
        })
    }

    /// The point at a fraction of the way, and the velocity there by that fraction.
    fn at(&self, fraction: f64) -> Result<(DVec3, DVec3)> {
        let span = self.to - self.from;
        let found = self.coedge.Evaluate2(self.from + span * fraction, 1)?;
        Ok((found.point(0), found.point(3) * span.abs()))
    }

    pub(super) fn placed_point(&self, fraction: f64, placement: DAffine3) -> Result<DVec3> {
        Ok(placement.transform_point3(self.at(fraction)?.0))
    }

    /// The length and its centre, by Simpson's rule.
    fn integrate(&self) -> Result<(f64, DVec3)> {
        let mut length = 0.0;
        let mut moment = DVec3::ZERO;
        for index in 0..=INTERVALS {
            let weight = if index % INTERVALS == 0 {
                1.0
            } else {
                f64::from(2 + 2 * (index % 2))
            };
            let (point, velocity) = self.at(f64::from(index) / f64::from(INTERVALS))?;
            let piece = velocity.length() * weight / f64::from(3 * INTERVALS);
            length += piece;
            moment += point * piece;
        }
        Ok((length, moment / length))
    }
}
