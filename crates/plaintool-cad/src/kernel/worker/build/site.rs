//! What a feature sees while it is built: the part so far, and what its references stand for.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec3;

use super::{History, Product};
use crate::kernel::naming::{FeatureId, Selector};
use crate::kernel::part::Link;
use crate::kernel::protocol::{Cause, Failure, Outcome};
use crate::kernel::worker::body::Body;
use crate::kernel::worker::describe::{edge_axis, face_axis, plane_of};
use crate::kernel::worker::occt::{Occt, Shape};
use crate::kernel::worker::solids::Solids;
use crate::kernel::worker::topology::Element;
use crate::model::definition::Role;
use crate::model::geometry::{Axis, Frame, rounded};
use crate::model::sketch::Sketch;
use crate::profile::{self, Chain, Region};

pub(super) struct Site<'a> {
    pub occt: &'a Occt,
    pub id: FeatureId,
    pub links: &'a BTreeMap<String, Link>,
    pub history: &'a History,
    pub solids: &'a Solids,
}

fn misfit(word: &str, expected: &str, role: Role) -> Failure {
    Cause::Geometry.because(format!("{word:?} is not {expected}. {}", role.help()))
}

impl Site<'_> {
    pub(super) fn bodies(&self) -> Outcome<Vec<Rc<Body>>> {
        self.solids.bodies(self.occt)
    }

    /// The id and the product of the feature that a word stands for.
    pub(super) fn feature(&self, word: &str) -> Option<(FeatureId, &Product)> {
        match self.links.get(word)? {
            Link::Feature(id) => Some((*id, self.history.product(*id)?)),
            _ => None,
        }
    }

    /// The pieces that a face or an edge is now in. There is at least one.
    fn pieces(&self, word: &str, selector: &Selector) -> Outcome<Vec<&Element>> {
        let pieces = self
            .solids
            .topology(self.occt)?
            .resolve(self.occt, selector)?;
        if pieces.is_empty() {
            let kind = if selector.faces.len() == 1 {
                "face"
            } else {
                "edge"
            };
            return Err(Cause::Lost.because(format!(
                "The {kind} {word} that it is built on would no longer exist."
            )));
        }
        Ok(pieces)
    }

    /// The faces or the edges, by `role`, that some words stand for, each once.
    pub(super) fn elements(&self, words: &[String], role: Role) -> Outcome<Vec<&Element>> {
        let mut elements: Vec<&Element> = Vec::new();
        for word in words {
            let pieces = match (self.links.get(word), role) {
                (Some(Link::Face(found)), Role::Face) | (Some(Link::Edge(found)), Role::Edge) => {
                    self.pieces(word, found)?
                }
                (_, Role::Face) => return Err(misfit(word, "a face", role)),
                _ => return Err(misfit(word, "an edge", role)),
            };
            for piece in pieces {
                if !elements.iter().any(|known| std::ptr::eq(*known, piece)) {
                    elements.push(piece);
                }
            }
        }
        Ok(elements)
    }

    pub(super) fn plane(&self, word: &str) -> Outcome<Frame> {
        let frame = match (self.links.get(word), self.feature(word)) {
            (_, Some((_, Product::Plane(frame) | Product::Sketch(frame, _)))) => Some(*frame),
            (Some(Link::Face(face)), _) => match self.solids.older_face(self.occt, face)? {
                Some(face) => plane_of(self.occt, &face.shape)?,
                None => plane_of(self.occt, &self.pieces(word, face)?[0].shape)?,
            },
            _ => Frame::standard(word),
        };
        frame.ok_or_else(|| misfit(word, "a plane or a flat face", Role::Plane))
    }

    pub(super) fn axis(&self, word: &str) -> Outcome<Axis> {
        let axis = match (self.links.get(word), self.feature(word)) {
            (_, Some((_, Product::Axis(axis)))) => Some(*axis),
            (Some(Link::Face(face)), _) => {
                face_axis(self.occt, &self.pieces(word, face)?[0].shape)?.map(|found| found.0)
            }
            (Some(Link::Edge(edge)), _) => {
                edge_axis(self.occt, &self.pieces(word, edge)?[0].shape)?
                    .1
                    .map(|found| found.0)
            }
            _ => Axis::standard(word),
        };
        axis.ok_or_else(|| misfit(word, "something with an axis", Role::Axis))
    }

    pub(super) fn sketch(&self, word: &str) -> Outcome<(Frame, &Sketch)> {
        match self.feature(word) {
            Some((_, Product::Sketch(frame, sketch))) => Ok((*frame, sketch)),
            _ => Err(misfit(word, "a sketch", Role::Sketch)),
        }
    }

    /// A sketch's plane and closed regions. `subject` is what an error calls the sketch.
    pub(super) fn profile(&self, word: &str, subject: &str) -> Outcome<(Frame, Vec<Region>)> {
        let (frame, sketch) = self.sketch(word)?;
        let regions = profile::regions(sketch).map_err(|problem| unfit(subject, &problem))?;
        Ok((frame, regions))
    }

    /// A loop's wire, counter-clockwise or not.
    pub(super) fn wire(
        &self,
        frame: &Frame,
        chain: &Chain,
        counter_clockwise: bool,
    ) -> Outcome<Shape> {
        let mut chain = chain.clone();
        if chain.is_counter_clockwise() != counter_clockwise {
            chain.reverse();
        }
        self.occt.wire(frame, &chain)
    }

    /// A region's face, and the centre of its area.
    pub(super) fn face(&self, frame: &Frame, region: &Region) -> Outcome<(Shape, DVec3)> {
        let holes = region
            .holes
            .iter()
            .map(|hole| self.wire(frame, hole, false));
        let face = self.occt.face(
            &self.wire(frame, &region.outer, true)?,
            &holes.collect::<Outcome<Vec<_>>>()?,
        )?;
        let center = self.occt.area_center(&face)?;
        Ok((face, center))
    }

    /// How far the part reaches from a plane, along its normal. Negative if it is all behind.
    pub(super) fn reach(&self, frame: &Frame) -> Outcome<f64> {
        let bounds = self.solids.bounds()?;
        let reach = if frame.normal.abs().max_element() == 1.0 {
            frame.height_of(bounds.min).max(frame.height_of(bounds.max))
        } else {
            let upright = self
                .occt
                .moved(&self.solids.shape(self.occt)?, frame.placement().inverse())?;
            self.occt.bounds(&upright)?.max.z
        };
        // Undo the kernel's padding of curved faces, which would leave a sliver.
        let round = rounded(reach, 4);
        Ok(if (round - reach).abs() < 2e-7 {
            round
        } else {
            reach
        })
    }
}

/// The failure for a sketch that cannot serve as `subject`.
pub(super) fn unfit(subject: &str, problem: &str) -> Failure {
    Cause::Profile.because(format!(
        "{subject} {problem}. Use `edit_sketch` or `set_dimension` to mend it."
    ))
}

/// The name of a loop's cap, such as "end:Circle1", which tells it from those of other loops.
pub(super) fn cap_name(which: &str, chain: &Chain) -> String {
    let first = chain.segments.iter().map(|segment| &segment.name).min();
    format!("{which}:{}", first.map_or("", String::as_str))
}
