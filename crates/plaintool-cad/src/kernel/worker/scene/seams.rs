//! Keeps the seams of round faces out of a view.
//!
//! A seam is where the kernel closes a face on itself, and is no edge of the real part. The kernel
//! leaves most of them out of a view, but not those of faces that it has merged or cut.

use std::collections::HashMap;

use glam::{DVec2, DVec3};

use crate::kernel::protocol::Outcome;
use crate::kernel::worker::describe::face_axis;
use crate::kernel::worker::occt::{Level, Occt, Shape};
use crate::model::geometry::parallel;
use crate::model::topology::FaceKind;
use crate::sheet::{Area, Curve};

/// An edge as it is seen from +Z, and a rectangle a little larger than it.
struct Track(Area, Vec<DVec2>);

pub(super) struct Seams {
    seams: Vec<Track>,
    edges: Vec<Track>,
    tolerance: f64,
}

impl Seams {
    /// Sorts a shape's edges, following each to within `fidelity`.
    pub(super) fn of(occt: &Occt, shape: &Shape, fidelity: f64) -> Outcome<Self> {
        let mut found = Self {
            seams: Vec::new(),
            edges: Vec::new(),
            tolerance: 8.0 * fidelity,
        };
        for solid in occt.parts(shape, Level::Solid)? {
            let mut faces_at: HashMap<_, Vec<Shape>> = HashMap::new();
            for face in occt.parts(&solid, Level::Face)? {
                for key in occt.keys(&face, Level::Edge)? {
                    faces_at.entry(key).or_default().push(face.clone());
                }
            }
            let keys = occt.keys(&solid, Level::Edge)?;
            for (edge, key) in occt.parts(&solid, Level::Edge)?.iter().zip(keys) {
                let points = occt.polyline(edge, fidelity)?;
                let flat: Vec<_> = points.iter().copied().map(DVec3::truncate).collect();
                let Area { min, max } = Area::around(flat.iter().copied());
                if flat.is_empty() || min.distance(max) < fidelity {
                    continue;
                }
                let is_seam = is_seam(occt, edge, faces_at.get(&key).map_or(&[], Vec::as_slice))?;
                let area = Area {
                    min: min - found.tolerance,
                    max: max + found.tolerance,
                };
                if is_seam {
                    &mut found.seams
                } else {
                    &mut found.edges
                }
                .push(Track(area, flat));
            }
        }
        Ok(found)
    }

    /// Whether a curve of the view lies along a seam, and along no real edge.
    pub(super) fn explain(&self, curve: &Curve) -> bool {
        let points = curve.points();
        let probes = [0.1, 0.5, 0.9].map(|share| {
            let place = share * (points.len() - 1) as f64;
            points[place as usize].lerp(points[place as usize + 1], place.fract())
        });
        // One curve can run along several edges that continue each other.
        let carry = |tracks: &[Track]| {
            probes.iter().all(|at| {
                let spot = Area { min: *at, max: *at };
                tracks
                    .iter()
                    .any(|Track(around, track)| around.contains(&spot) && self.is_on(*at, track))
            })
        };
        carry(&self.seams) && !carry(&self.edges)
    }

    fn is_on(&self, at: DVec2, track: &[DVec2]) -> bool {
        track.windows(2).any(|ends| {
            let chord = ends[1] - ends[0];
            let share = ((at - ends[0]).dot(chord) / chord.length_squared()).clamp(0.0, 1.0);
            at.distance(ends[0] + chord * share) < self.tolerance
        })
    }
}

/// Whether an edge has one round surface on both sides, and is not also that surface's silhouette.
fn is_seam(occt: &Occt, edge: &Shape, faces: &[Shape]) -> Outcome<bool> {
    let (Some(first), Some(last)) = (faces.first(), faces.last()) else {
        return Ok(false);
    };
    let kind = occt.face_kind(first)?;
    if kind == FaceKind::Plane || kind != occt.face_kind(last)? {
        return Ok(false);
    }
    let [middle] = occt.edge_points(edge, [0.4])?;
    let normal = occt.normal_at(first, middle)?;
    let is_one_surface = faces.len() == 1
        || parallel(normal, occt.normal_at(last, middle)?)
            && match (face_axis(occt, first)?, face_axis(occt, last)?) {
                (Some((a, _)), Some((b, _))) => {
                    parallel(a.direction, b.direction)
                        && (b.point - a.point).cross(a.direction).length() < 1e-6
                }
                _ => matches!(kind, FaceKind::Sphere | FaceKind::Torus),
            };
    Ok(is_one_surface && normal.z.abs() > 1e-3)
}
