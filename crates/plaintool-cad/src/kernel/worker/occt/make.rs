//! Kernel operations that make shapes.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec3};
use occt_wasm::{EvolutionData, OcctKernel, OcctResult};

use super::{KEY_BOUND, Key, Occt, Shape, handles};
use crate::kernel::protocol::Outcome;
use crate::model::geometry::{Axis, Frame};
use crate::profile::{Chain, Curve};

/// Faces that differ by less than this many radians are merged after a boolean.
const MERGE_ANGLE: f64 = 1e-9;
const OFFSET_TOLERANCE: f64 = 1e-6;
/// Offset faces are extended until they meet, so a shell's inside corners stay sharp.
const JOIN_BY_INTERSECTION: i32 = 1;
const SWEEP_WITH_FIXED_BINORMAL: i32 = 2;
const MITRED_CORNERS: i32 = 1;

/// The kernel's codes for boolean operations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Boolean {
    Fuse = 0,
    Cut = 1,
}

/// An operation's result, and what became of its input, as pairs of an old key and a new one.
pub(crate) struct History {
    pub shape: Shape,
    /// Faces that were trimmed, split or merged.
    pub modified: Vec<(Key, Key)>,
    /// Faces made from faces.
    pub from_faces: Vec<(Key, Key)>,
    /// Shapes made from edges.
    pub from_edges: Vec<(Key, Key)>,
}

/// Unpacks runs of `[old, count, new…]`.
fn pairs(mut runs: &[i32]) -> Vec<(Key, Key)> {
    let mut pairs = Vec::new();
    while let [old, count, rest @ ..] = runs {
        let (new, later) = rest.split_at((*count as usize).min(rest.len()));
        pairs.extend(new.iter().map(|new| (*old, *new)));
        runs = later;
    }
    pairs
}

/// The rows of a transform's matrix.
pub(super) fn rows(motion: DAffine3) -> Vec<f64> {
    let columns = motion.to_cols_array_2d();
    (0..3)
        .flat_map(|row| columns.map(|column| column[row]))
        .collect()
}

impl Occt {
    fn traced(
        &self,
        operation: impl FnOnce(&mut OcctKernel) -> OcctResult<EvolutionData>,
    ) -> Outcome<History> {
        let evolution = self.call(operation)?;
        Ok(History {
            shape: self.own(evolution.result()),
            modified: pairs(&evolution.modified),
            from_faces: pairs(&evolution.generated),
            from_edges: pairs(&evolution.edge_generated),
        })
    }

    pub(crate) fn vertex(&self, at: DVec3) -> Outcome<Shape> {
        self.shape(|k| k.make_vertex(at.x, at.y, at.z))
    }

    fn edge(&self, frame: &Frame, curve: &Curve) -> Outcome<Shape> {
        let [a, b, c] = [0.0, 0.5, 1.0].map(|t| frame.at(curve.at(t)));
        self.shape(|k| match *curve {
            Curve::Line(..) => k.make_line_edge(a.x, a.y, a.z, c.x, c.y, c.z),
            Curve::Arc {
                center,
                start,
                sweep,
            } if sweep.abs() == TAU => {
                let (o, n) = (frame.at(center), frame.normal * sweep.signum());
                k.make_circle_edge(o.x, o.y, o.z, n.x, n.y, n.z, center.distance(start))
            }
            Curve::Arc { .. } => k.make_arc_edge(a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z),
            Curve::Ellipse {
                center,
                major,
                minor,
            } => {
                let (o, n) = (
                    frame.at(center),
                    frame.normal * major.perp_dot(minor).signum(),
                );
                let x = a - o;
                let long = major.length();
                let short = minor.length();
                k.make_ellipse_arc_oriented(
                    o.x, o.y, o.z, n.x, n.y, n.z, x.x, x.y, x.z, long, short, 0.0, TAU,
                )
            }
            Curve::Spline(ref spline) => {
                let poles: Vec<_> = spline
                    .poles()
                    .iter()
                    .flat_map(|p| frame.at(*p).to_array())
                    .collect();
                let knots = spline.knots();
                let mut repeats = vec![1; knots.len()];
                (repeats[0], repeats[knots.len() - 1]) = (4, 4);
                k.make_b_spline_edge(&poles, &[], &knots, &repeats, 3, false)
            }
        })
    }

    pub(crate) fn wire(&self, frame: &Frame, chain: &Chain) -> Outcome<Shape> {
        let edges = chain
            .segments
            .iter()
            .map(|segment| self.edge(frame, &segment.curve));
        let edges = edges.collect::<Outcome<Vec<_>>>()?;
        self.shape(|k| k.make_wire(&handles(&edges)))
    }

    pub(crate) fn face(&self, outer: &Shape, holes: &[Shape]) -> Outcome<Shape> {
        let face = self.shape(|k| k.make_face(outer.handle()))?;
        if holes.is_empty() {
            return Ok(face);
        }
        self.shape(|k| k.add_holes_in_face(face.handle(), &handles(holes)))
    }

    pub(crate) fn compound<'a>(
        &self,
        shapes: impl IntoIterator<Item = &'a Shape>,
    ) -> Outcome<Shape> {
        self.shape(|k| k.make_compound(&handles(shapes)))
    }

    pub(crate) fn prism(&self, face: &Shape, by: DVec3) -> Outcome<Shape> {
        self.shape(|k| k.extrude(face.handle(), by.x, by.y, by.z))
    }

    /// Tilts faces about their lines on `base`, inwards along its normal for a positive angle.
    pub(crate) fn draft(
        &self,
        solid: &Shape,
        faces: &[Shape],
        degrees: f64,
        base: &Frame,
    ) -> Outcome<Shape> {
        let o = base.origin;
        let n = base.normal;
        let angles = vec![degrees.to_radians(); faces.len()];
        self.shape(|k| {
            k.draft_faces(
                solid.handle(),
                &handles(faces),
                &angles,
                n.x,
                n.y,
                n.z,
                o.x,
                o.y,
                o.z,
                n.x,
                n.y,
                n.z,
            )
        })
    }

    pub(crate) fn revolve(&self, face: &Shape, axis: &Axis, degrees: f64) -> Outcome<Shape> {
        let (p, d) = (axis.point, axis.direction);
        self.shape(|k| {
            k.revolve(
                face.handle(),
                p.x,
                p.y,
                p.z,
                d.x,
                d.y,
                d.z,
                degrees.to_radians(),
            )
        })
    }

    /// Sweeps a closed wire along a path that lies in a plane with the normal `up`.
    pub(crate) fn sweep(&self, profile: &Shape, path: &Shape, up: DVec3) -> Outcome<Shape> {
        let profile = profile.handle();
        let path = path.handle();
        let tolerance = 1e-6;
        self.shape(|k| {
            let mode = SWEEP_WITH_FIXED_BINORMAL;
            let corners = MITRED_CORNERS;
            k.sweep_advanced(
                profile, path, mode, up.x, up.y, up.z, path, false, 0, corners, false, false,
                tolerance, tolerance, 0.0,
            )
        })
    }

    pub(crate) fn loft(&self, wires: &[Shape], ruled: bool) -> Outcome<Shape> {
        self.shape(|k| k.loft(&handles(wires), true, ruled))
    }

    /// A moved or reflected copy, whose faces come in the same order.
    pub(crate) fn moved(&self, shape: &Shape, motion: DAffine3) -> Outcome<Shape> {
        self.shape(|k| k.transform(shape.handle(), &rows(motion)))
    }

    pub(crate) fn inside_out(&self, shape: &Shape) -> Outcome<Shape> {
        self.shape(|k| k.reverse_shape(shape.handle()))
    }

    /// Fuses or cuts, then merges the faces that lie on one surface.
    pub(crate) fn boolean(
        &self,
        operation: Boolean,
        targets: &[&Shape],
        tools: &[&Shape],
        faces: &[Key],
    ) -> Outcome<History> {
        let targets = handles(targets.iter().copied());
        let tools = handles(tools.iter().copied());
        self.traced(|k| {
            k.boolean_op(
                operation as i32,
                &targets,
                &tools,
                0,
                0.0,
                MERGE_ANGLE,
                faces,
                KEY_BOUND,
            )
        })
    }

    pub(crate) fn fillet(
        &self,
        solid: &Shape,
        edges: &[Shape],
        radius: f64,
        faces: &[Key],
    ) -> Outcome<History> {
        self.traced(|k| {
            k.fillet_with_history(solid.handle(), &handles(edges), radius, faces, KEY_BOUND)
        })
    }

    pub(crate) fn chamfer(
        &self,
        solid: &Shape,
        edges: &[Shape],
        distance: f64,
        faces: &[Key],
    ) -> Outcome<History> {
        self.traced(|k| {
            k.chamfer_with_history(solid.handle(), &handles(edges), distance, faces, KEY_BOUND)
        })
    }

    pub(crate) fn shell(
        &self,
        solid: &Shape,
        open: &[Shape],
        thickness: f64,
        faces: &[Key],
    ) -> Outcome<History> {
        self.traced(|k| {
            k.shell_with_history_and_join(
                solid.handle(),
                &handles(open),
                thickness,
                OFFSET_TOLERANCE,
                faces,
                KEY_BOUND,
                JOIN_BY_INTERSECTION,
            )
        })
    }

    /// The solid with every face moved inwards.
    pub(crate) fn shrink(&self, solid: &Shape, by: f64, faces: &[Key]) -> Outcome<History> {
        self.traced(|k| {
            k.offset_with_history_and_join(
                solid.handle(),
                -by,
                OFFSET_TOLERANCE,
                faces,
                KEY_BOUND,
                JOIN_BY_INTERSECTION,
            )
        })
    }

    pub(crate) fn solid_of(&self, shell: &Shape) -> Outcome<Shape> {
        self.shape(|k| k.solid_from_shell(shell.handle()))
    }
}
