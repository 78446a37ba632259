//! The geometry that a lasting reference stands for now.

use glam::DVec3;

use super::Scene;
use crate::kernel::part::Link;
use crate::kernel::protocol::{DocumentKey, Outcome};
use crate::kernel::worker::describe::{edge_axis, face_axis, plane_of};
use crate::kernel::worker::occt::{Level, Shape};
use crate::locus::{Form, Locus};
use crate::model::topology::{EdgeKind, FaceKind};

const EIGHTHS: [f64; 9] = [0.0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0];
/// The edges of a face that are sampled. Its outer loop comes first.
const SAMPLED_EDGES: usize = 64;

impl Scene<'_> {
    pub(super) fn locus(&self, part: DocumentKey, link: &Link) -> Outcome<Option<Locus>> {
        let selector = match link {
            Link::Face(selector) | Link::Edge(selector) => selector,
            Link::Feature(id) => {
                let datum = self
                    .parts
                    .get(&part)
                    .map(|history| history.locate(*id))
                    .unwrap_or_default();
                return Ok(datum
                    .plane
                    .map(Locus::of_plane)
                    .or(datum.axis.map(Locus::of_axis)));
            }
        };
        let solids = self.solids(part);
        let mut whole: Option<Locus> = None;
        // An edit may have split it. The pieces then count as one.
        for piece in solids.topology(self.occt)?.resolve(self.occt, selector)? {
            let piece = if piece.faces.len() == 1 {
                self.face(&piece.shape)?
            } else {
                self.edge(&piece.shape)?
            };
            match &mut whole {
                Some(whole) => whole.samples.extend(piece.samples),
                None => whole = Some(piece),
            }
        }
        if let Some(Locus {
            form: Form::Line,
            direction,
            samples,
            ..
        }) = &mut whole
        {
            samples.sort_by(|a, b| a.dot(*direction).total_cmp(&b.dot(*direction)));
        }
        Ok(whole)
    }

    fn face(&self, face: &Shape) -> Outcome<Locus> {
        let occt = self.occt;
        let mut locus = match (plane_of(occt, face)?, face_axis(occt, face)?) {
            (Some(plane), _) => Locus::new(Form::Plane, occt.area_center(face)?, plane.normal),
            (_, Some((axis, radius))) => {
                let form = if occt.face_kind(face)? == FaceKind::Cone {
                    Form::Cone
                } else {
                    Form::Cylinder
                };
                Locus {
                    form,
                    radius,
                    ..Locus::of_axis(axis)
                }
            }
            _ => Locus::new(Form::Freeform, DVec3::ZERO, DVec3::Z),
        };
        for edge in occt.parts(face, Level::Edge)?.iter().take(SAMPLED_EDGES) {
            locus
                .samples
                .extend(occt.edge_points(edge, [0.0, 0.25, 0.5, 0.75, 1.0])?);
        }
        Ok(locus)
    }

    fn edge(&self, edge: &Shape) -> Outcome<Locus> {
        let samples = self.occt.edge_points(edge, EIGHTHS)?.to_vec();
        let locus = match edge_axis(self.occt, edge)? {
            (EdgeKind::Line, Some((axis, _))) => Locus::new(Form::Line, samples[4], axis.direction),
            (_, Some((axis, radius))) => Locus {
                form: Form::Circle,
                radius,
                ..Locus::of_axis(axis)
            },
            _ => Locus::new(Form::Freeform, DVec3::ZERO, DVec3::Z),
        };
        Ok(Locus { samples, ..locus })
    }
}
