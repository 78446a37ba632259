//! Finds the face, depth and normal that each sample of a picture sees.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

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
/// The share of the picture's width or height that the model fills.
const FILL: f32 = 0.8;

/// A parallel projection to samples, with y down and z towards the eye.
pub(super) struct Camera {
    pub orientation: Mat3,
    center: Vec3,
    scale: f32,
    pub width: usize,
    pub height: usize,
}

impl Camera {
    pub(super) fn fitting(orientation: Mat3, points: &[Vec3], width: usize, height: usize) -> Self {
        let seen = points.iter().map(|point| orientation * *point);
        let (min, max) = seen.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| {
            (min.min(at), max.max(at))
        });
        let scale = (vec2(width as f32, height as f32) / (max - min).xy()).min_element() * FILL;
        Self {
            orientation,
            center: min.midpoint(max),
            scale,
            width,
            height,
        }
    }

    pub(super) fn project(&self, point: Vec3) -> Vec3 {
        let seen = (self.orientation * point - self.center) * self.scale;
        vec3(
            self.width as f32 / 2.0 + seen.x,
            self.height as f32 / 2.0 - seen.y,
            seen.z,
        )
    }
}

/// A triangle in the camera's coordinates.
pub(super) struct Triangle {
    corners: [Vec2; 3],
    depths: Vec3,
    /// Twice its area, with the sign of its turn.
    area: f32,
}

impl Triangle {
    pub(super) fn seen_by(camera: &Camera, corners: [Vec3; 3]) -> Self {
        let seen = corners.map(|corner| camera.project(corner));
        let corners @ [a, b, c] = seen.map(|corner| corner.xy());
        Self {
            corners,
            depths: Vec3::from_array(seen.map(|corner| corner.z)),
            area: (b - a).perp_dot(c - a),
        }
    }

    /// With y down, a triangle that faces the eye runs clockwise.
    pub(super) fn faces_the_eye(&self) -> bool {
        self.area < 0.0
    }

    pub(super) fn depth(&self, weights: Vec3) -> f32 {
        self.depths.dot(weights) / weights.element_sum()
    }

    /// Visits each sample that it covers, with its index, its place and the corners' weights there.
    /// With no `overlap`, a sample on a side that two triangles share goes to just one of them.
    pub(super) fn scan(
        &self,
        camera: &Camera,
        overlap: f32,
        mut visit: impl FnMut(usize, Vec2, Vec3),
    ) {
        if self.area.abs() < 1e-6 {
            return;
        }
        let [a, b, c] = self.corners;
        let sides = [(a, b), (b, c), (c, a)].map(|(p, q)| if p.y < q.y { (p, q) } else { (q, p) });
        let (top, bottom) = (a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y));
        for y in top as usize..(bottom as usize + 1).min(camera.height) {
            // A long thin triangle covers little of its box, so only its span in this row is tried.
            let level = y as f32 + 0.5;
            let crossed = sides.iter().filter(|(p, q)| (p.y..q.y).contains(&level));
            let crossings = crossed.map(|(p, q)| p.x + (q.x - p.x) * (level - p.y) / (q.y - p.y));
            let (left, right) = crossings.fold((f32::MAX, f32::MIN), |(left, right), x| {
                (left.min(x), right.max(x))
            });
            let [first, end] = [left - overlap, right + overlap].map(|x| (x - 0.5).ceil() as usize);
            for x in first..end.min(camera.width) {
                let at = vec2(x as f32 + 0.5, level);
                let shares = vec3(
                    (b - at).perp_dot(c - at),
                    (c - at).perp_dot(a - at),
                    (a - at).perp_dot(b - at),
                );
                let weights = (shares / self.area).clamp(Vec3::ZERO, Vec3::ONE);
                visit(y * camera.width + x, at, weights);
            }
        }
    }
}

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
