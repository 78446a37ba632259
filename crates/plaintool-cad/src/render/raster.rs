//! Finds the face, depth and normal that each sample of a picture sees.

use glam::{Mat3, Vec3, vec2, vec3};

use super::camera::{Camera, Triangle};
use super::canvas::{Color, PAPER};
use super::section::Section;
use crate::mesh::Mesh;

const INK: Color = [25, 32, 44];
const METAL: Vec3 = vec3(178.0, 198.0, 224.0);
const CUT: Vec3 = vec3(245.0, 165.0, 90.0);
/// The number of the face that a section makes.
const CUT_FACE: u32 = u32::MAX;
/// Triangles overlap by this many samples, so that rounding leaves no hole between two faces.
const OVERLAP: f32 = 0.001;

/// The nearest surface at one sample.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub face: u32,
    pub depth: f32,
    /// In the viewer's axes, turned towards the eye.
    normal: Vec3,
}

pub(super) struct Raster {
    pub width: usize,
    pub hits: Vec<Option<Hit>>,
}

impl Raster {
    pub(super) fn of(mesh: &Mesh, camera: &Camera, section: Option<&Section>) -> Self {
        let mut hits: Vec<Option<Hit>> = vec![None; camera.width * camera.height];
        for (corners, &face) in mesh.triangles.iter().zip(&mesh.faces) {
            let triangle = Triangle::seen_by(camera, mesh.corners(corners));
            if !triangle.faces_the_eye() {
                continue;
            }
            let [a, b, c] = corners.map(|index| camera.orientation * mesh.normals[index as usize]);
            triangle.scan(camera, OVERLAP, |index, sample, weights| {
                let depth = triangle.depth(weights);
                if hits[index].is_none_or(|hit| hit.depth < depth)
                    && section.is_none_or(|section| section.keeps(sample, depth))
                {
                    let normal = (Mat3::from_cols(a, b, c) * weights).normalize_or(Vec3::Z);
                    let normal = normal * normal.z.signum();
                    hits[index] = Some(Hit {
                        face,
                        depth,
                        normal,
                    });
                }
            });
        }
        let width = camera.width;
        if let Some(section) = section {
            let samples = section.in_material(mesh, camera).into_iter().enumerate();
            for (index, _) in samples.filter(|(_, is_cut)| *is_cut) {
                let sample = vec2((index % width) as f32, (index / width) as f32) + 0.5;
                hits[index] = Some(Hit {
                    face: CUT_FACE,
                    depth: section.depth_at(sample),
                    normal: section.normal,
                });
            }
        }
        Self { width, hits }
    }

    /// Every sample's colour. Outlines are found in the picture itself, so they include the
    /// silhouettes of curved faces and are never hidden by the faces that they lie on.
    pub(super) fn colors(&self) -> Vec<Color> {
        let key = vec3(-0.35, 0.65, 0.68).normalize();
        let shade = |hit: Hit| {
            let light = 0.38 + 0.5 * hit.normal.dot(key).max(0.0) + 0.2 * hit.normal.z;
            let color = if hit.face == CUT_FACE { CUT } else { METAL };
            (color * light).to_array().map(|channel| channel as u8)
        };
        let mut colors: Vec<_> = self
            .hits
            .iter()
            .map(|hit| hit.map_or(PAPER, shade))
            .collect();
        for here in 0..self.hits.len() - self.width {
            for next in [here + 1, here + self.width] {
                if is_outline(self.hits[here], self.hits[next]) {
                    (colors[here], colors[next]) = (INK, INK);
                }
            }
        }
        colors
    }
}

fn is_outline(a: Option<Hit>, b: Option<Hit>) -> bool {
    match (a, b) {
        (None, None) => false,
        // One face can pass in front of itself: a step in depth that its slope does not explain.
        (Some(a), Some(b)) if a.face == b.face => {
            (a.depth - b.depth).abs() > 4.0 / a.normal.z.min(b.normal.z).max(0.1)
        }
        _ => true,
    }
}
