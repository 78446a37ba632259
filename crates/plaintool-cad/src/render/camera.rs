//! Projects points and triangles onto the samples of a picture.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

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
