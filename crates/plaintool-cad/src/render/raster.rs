//! Finds the face, depth and normal that each sample of a picture sees.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::canvas::{Color, PAPER};
use crate::mesh::Mesh;

const INK: Color = [25, 32, 44];
const METAL: Vec3 = vec3(178.0, 198.0, 224.0);
/// The share of the picture's width or height that the model fills.
const FILL: f32 = 0.8;

/// A parallel projection to samples, with y down and z towards the eye.
pub(super) struct Camera {
    pub orientation: Mat3,
    center: Vec3,
    scale: f32,
    width: usize,
    height: usize,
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
    pub(super) fn of(mesh: &Mesh, camera: &Camera) -> Self {
        let mut raster = Self {
            width: camera.width,
            hits: vec![None; camera.width * camera.height],
        };
        for (triangle, face) in mesh.triangles.iter().zip(&mesh.faces) {
            let normals = triangle.map(|index| camera.orientation * mesh.normals[index as usize]);
            raster.fill(
                mesh.corners(triangle).map(|corner| camera.project(corner)),
                normals,
                *face,
            );
        }
        raster
    }

    fn fill(&mut self, corners: [Vec3; 3], normals: [Vec3; 3], face: u32) {
        let [a, b, c] = corners.map(|corner| corner.xy());
        let area = (b - a).perp_dot(c - a);
        // With y down, a triangle that faces the eye runs clockwise.
        if area > -1e-6 {
            return;
        }
        let (depths, normals) = (
            Vec3::from_array(corners.map(|at| at.z)),
            Mat3::from_cols(normals[0], normals[1], normals[2]),
        );
        let weights = |at: Vec2| {
            vec3(
                (b - at).perp_dot(c - at),
                (c - at).perp_dot(a - at),
                (a - at).perp_dot(b - at),
            ) / area
        };
        let rows = self.hits.len() / self.width;
        for y in a.y.min(b.y).min(c.y) as usize..(a.y.max(b.y).max(c.y) as usize + 1).min(rows) {
            // A long thin triangle covers little of its box, so only its span in this row is tried.
            let level = y as f32 + 0.5;
            let sides = [(a, b), (b, c), (c, a)]
                .into_iter()
                .filter(|(p, q)| (p.y <= level) != (q.y <= level));
            let crossings = sides.map(|(p, q)| p.x + (q.x - p.x) * (level - p.y) / (q.y - p.y));
            let (left, right) = crossings.fold((f32::MAX, f32::MIN), |(left, right), x| {
                (left.min(x), right.max(x))
            });
            for x in (left - 0.501).ceil() as usize..((right + 0.501) as usize).min(self.width) {
                let weights = weights(vec2(x as f32 + 0.5, level)).clamp(Vec3::ZERO, Vec3::ONE);
                let depth = depths.dot(weights) / weights.element_sum();
                let hit = &mut self.hits[y * self.width + x];
                if hit.is_none_or(|hit| hit.depth < depth) {
                    let normal = (normals * weights).normalize_or(Vec3::Z);
                    *hit = Some(Hit {
                        face,
                        depth,
                        normal: normal * normal.z.signum(),
                    });
                }
            }
        }
    }

    /// Every sample's colour. Outlines are found in the picture itself, so they include the
    /// silhouettes of curved faces and are never hidden by the faces that they lie on.
    pub(super) fn colors(&self) -> Vec<Color> {
        let key = vec3(-0.35, 0.65, 0.68).normalize();
        let shade = |hit: Hit| {
            let light = 0.38 + 0.5 * hit.normal.dot(key).max(0.0) + 0.2 * hit.normal.z;
            (METAL * light).to_array().map(|channel| channel as u8)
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
