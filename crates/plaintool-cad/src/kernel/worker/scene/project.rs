//! A view's lines, from the kernel's exact hidden-line removal. The eye is always on +Z.

use glam::DVec3;

use super::Scene;
use super::seams::Seams;
use crate::kernel::protocol::Outcome;
use crate::kernel::protocol::query::{Instance, Projected};
use crate::kernel::worker::describe::{face_axis, plane_of};
use crate::kernel::worker::occt::{Level, Shape};
use crate::model::geometry::{Axis, Bounds, parallel, rounded};
use crate::model::topology::EdgeKind;
use crate::sheet::{Area, Curve, overlap};

/// How closely lines follow a free curve, as a share of the model's size.
const FIDELITY: f64 = 2e-5;
/// What is within this many mm of the cutting plane lies on it.
const ON_PLANE: f64 = 1e-5;

impl Scene<'_> {
    pub(super) fn project(
        &self,
        instances: &[Instance],
        is_section: bool,
        hidden_lines: bool,
    ) -> Outcome<Projected> {
        let occt = self.occt;
        let whole = instances
            .iter()
            .map(|instance| self.shape(instance))
            .collect::<Outcome<Vec<_>>>()?;
        let size = occt.loose_bounds(&occt.compound(&whole)?)?.diagonal();
        let fidelity = size * FIDELITY;
        let tolerance = size * FIDELITY / 10.0;
        let mut shown = Vec::new();
        let mut axes = Vec::new();
        let mut cuts = Vec::new();
        let mut cut_area = 0.0;
        for shape in whole {
            let Some(rest) = (if is_section {
                self.behind_plane(&shape)?
            } else {
                Some(shape.clone())
            }) else {
                continue;
            };
            if is_section {
                let faces = self.cut_faces(&rest)?;
                cut_area += faces
                    .iter()
                    .map(|face| occt.area(face))
                    .sum::<Outcome<f64>>()?;
                cuts.extend(
                    (!faces.is_empty())
                        .then(|| self.curves(&faces, fidelity))
                        .transpose()?,
                );
            }
            // An axis is drawn where the hole that it belongs to can be seen.
            let is_shown = |[start, _]: &[DVec3; 2]| {
                if is_section {
                    start.z.abs() < ON_PLANE
                } else {
                    hidden_lines
                }
            };
            let found = self.axes(&shape)?.into_iter().filter(is_shown);
            axes.extend(found.map(|[start, end]| Curve::Line(start.truncate(), end.truncate())));
            shown.push(rest);
        }
        let mut lines = [const { Vec::new() }; 3];
        let mut outline = None;
        if !shown.is_empty() {
            let shown = occt.compound(&shown)?;
            let seen = occt.outlines(&shown)?;
            let bounds = occt.bounds(&shown)?;
            let seams = Seams::of(occt, &shown, fidelity)?;
            lines[1] = self.curves(&seen.tangent, fidelity)?;
            lines[1].retain(|curve| !seams.explain(curve));
            for (list, side) in [(0, 0), (2, 1)]
                .into_iter()
                .take(if hidden_lines { 2 } else { 1 })
            {
                lines[list] = self.curves(&seen.sharp[side], fidelity)?;
                lines[list].retain(|curve| !seams.explain(curve));
                lines[list].extend(self.curves(&seen.silhouettes[side], fidelity)?);
            }
            // The kernel pads the box of a curved face by 1e-7.
            outline = Some(Area::around(
                [bounds.min, bounds.max].map(|at| at.truncate().map(|value| rounded(value, 6))),
            ));
        }
        let [visible, tangent, hidden] = overlap::remove(lines, tolerance);
        Ok(Projected {
            visible,
            tangent,
            hidden,
            axes,
            cuts,
            cut_area,
            outline,
        })
    }

    /// What lies at or below Z = 0, if anything does.
    fn behind_plane(&self, shape: &Shape) -> Outcome<Option<Shape>> {
        let Bounds { min, max } = self.occt.bounds(shape)?;
        if min.z > -ON_PLANE || max.z < ON_PLANE {
            return Ok((min.z <= -ON_PLANE).then(|| shape.clone()));
        }
        let behind = self.occt.block(Bounds {
            min: min - 1.0,
            max: (max + 1.0).with_z(0.0),
        })?;
        self.occt.common(shape, &behind).map(Some)
    }

    fn cut_faces(&self, shape: &Shape) -> Outcome<Vec<Shape>> {
        let mut faces = Vec::new();
        for face in self.occt.parts(shape, Level::Face)? {
            let plane = plane_of(self.occt, &face)?;
            if plane.is_some_and(|plane| {
                parallel(plane.normal, DVec3::Z) && plane.origin.z.abs() < ON_PLANE
            }) {
                faces.push(face);
            }
        }
        Ok(faces)
    }

    /// The axes of the holes and shafts that lie along the sheet. Files from other programs often
    /// have those in two halves; a fillet is less than a half.
    fn axes(&self, shape: &Shape) -> Outcome<Vec<[DVec3; 2]>> {
        let mut axes = Vec::new();
        for face in self.occt.parts(shape, Level::Face)? {
            let Some((axis, radius)) = face_axis(self.occt, &face)? else {
                continue;
            };
            let at = |u, v| self.occt.surface_at(&face, u, v).map(|(point, _)| point);
            if axis.direction.z.abs() < 1e-6
                && at(0.0, 0.5)?.distance(at(0.5, 0.5)?) > radius * 1.41
            {
                axes.push(
                    [at(0.0, 0.0)?, at(0.0, 1.0)?]
                        .map(|end| axis.point + (end - axis.point).project_onto(axis.direction)),
                );
            }
        }
        Ok(axes)
    }

    /// The edges of some shapes that lie on Z = 0.
    fn curves(&self, shapes: &[Shape], fidelity: f64) -> Outcome<Vec<Curve>> {
        let mut curves = Vec::new();
        for shape in shapes {
            for edge in self.occt.parts(shape, Level::Edge)? {
                let points = self.occt.edge_points(&edge, [0.0, 0.35, 0.7, 1.0])?;
                let [start, via, _, end] = points.map(DVec3::truncate);
                let center = Axis::of_circle([points[0], points[1], points[2]])
                    .map(|axis| axis.point.truncate());
                curves.extend(match (self.occt.edge_kind(&edge)?, center) {
                    (EdgeKind::Line, _) => Some(Curve::Line(start, end)),
                    (EdgeKind::Circle | EdgeKind::Arc, Some(center)) => {
                        Some(Curve::arc(center, [start, via, end]))
                    }
                    _ => {
                        let points = self.occt.polyline(&edge, fidelity)?;
                        Curve::through(
                            points.into_iter().map(DVec3::truncate).collect(),
                            fidelity / 10.0,
                        )
                    }
                });
            }
        }
        Ok(curves)
    }
}
