//! Triangles for a flat face with many holes, on which the kernel's mesher is quadratic.

use std::collections::{BTreeSet, HashMap};

use glam::{DVec3, Vec3};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::Mesh;

/// A flat face whose outline and holes were each meshed whole, as a patch of its own.
pub(crate) struct Perforated {
    pub holes: usize,
    pub outward: DVec3,
}

impl Mesh {
    /// Replaces these faces' patches by triangles between their rims. The points stay, so the
    /// neighbours still fit. Gives nothing if the rims of a face touch or cross.
    pub(crate) fn perforate(self, perforated: &HashMap<u32, Perforated>) -> Option<Self> {
        let mut triangles = Vec::new();
        let mut faces = Vec::new();
        let mut rest = &self.triangles[..];
        for run in self.faces.chunk_by(u32::eq) {
            let own = rest.split_off(..run.len())?;
            match perforated.get(&run[0]) {
                Some(face) => triangles.extend(face.triangles(&self.positions, &rims(own))?),
                None => triangles.extend(own),
            }
            faces.resize(triangles.len(), run[0]);
        }
        Some(Self {
            triangles,
            faces,
            ..self
        })
    }
}

/// The sides that belong to only one triangle.
fn rims(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let sides = triangles
        .iter()
        .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let sides: BTreeSet<_> = sides.collect();
    let is_alone = |&[from, to]: &[u32; 2]| !sides.contains(&[to, from]);
    sides.iter().copied().filter(is_alone).collect()
}

impl Perforated {
    /// `rims` are closed loops, and sorted, so each point starts one side and is found by it.
    fn triangles(&self, positions: &[Vec3], rims: &[[u32; 2]]) -> Option<Vec<[u32; 3]>> {
        let across = self.outward.any_orthonormal_vector();
        let up = self.outward.cross(across);
        let points = rims.iter().map(|[from, _]| {
            let at = positions[*from as usize].as_dvec3();
            Point2::new(at.dot(across), at.dot(up))
        });
        let sides = rims.iter().enumerate().map(|(start, [_, to])| {
            Some([start, rims.binary_search_by_key(to, |side| side[0]).ok()?])
        });
        let mut crosses = false;
        let plan = ConstrainedDelaunayTriangulation::<_>::try_bulk_load_cdt(
            points.collect(),
            sides.collect::<Option<_>>()?,
            |_| crosses = true,
        )
        .ok()?;
        if crosses || plan.num_vertices() != rims.len() {
            return None;
        }

        // From outside, each rim that is stepped over leads into the face or out of it.
        let mut waiting: Vec<_> = plan.convex_hull().map(|side| (side, false)).collect();
        let mut seen = vec![false; plan.num_all_faces()];
        let mut triangles = Vec::new();
        while let Some((side, was_inside)) = waiting.pop() {
            let Some(next) = side.rev().face().as_inner() else {
                continue;
            };
            if !std::mem::replace(&mut seen[next.index()], true) {
                let inside = was_inside != side.is_constraint_edge();
                triangles.extend(inside.then(|| next.vertices().map(|at| rims[at.index()][0])));
                waiting.extend(next.adjacent_edges().map(|side| (side, inside)));
            }
        }
        // Euler's formula holds only if the holes lie apart, and inside the outline.
        (triangles.len() + 2 == rims.len() + 2 * self.holes).then_some(triangles)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A square of 10 with a square hole of 2 whose corner is at (x, 4).
    fn plate(x: f32) -> Option<Mesh> {
        let square = |corner: Vec3, size: f32| {
            [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y].map(|at| corner + at * size)
        };
        let patches = Mesh {
            positions: [square(Vec3::ZERO, 10.), square(Vec3::new(x, 4., 0.), 2.)].concat(),
            triangles: vec![[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]],
            faces: vec![0; 4],
            ..Mesh::default()
        };
        let holes = 1;
        let outward = DVec3::NEG_Z;
        patches.perforate(&[(0, Perforated { holes, outward })].into())
    }

    #[test]
    fn the_triangles_cover_the_face_and_look_outwards() {
        let mesh = plate(4.).unwrap();
        let areas = mesh
            .triangles
            .iter()
            .map(|triangle| mesh.cross(triangle) / 2.);
        assert_eq!(areas.sum::<DVec3>(), DVec3::NEG_Z * 96.);
    }

    #[test]
    fn a_hole_that_touches_crosses_or_misses_the_outline_is_left_to_the_kernel() {
        assert!([8., 9., 20.].into_iter().all(|x| plate(x).is_none()));
    }
}
