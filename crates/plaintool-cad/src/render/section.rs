//! Cuts away the half of a model that is nearer to the eye.

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::camera::{Camera, Triangle};
use crate::mesh::Mesh;

/// A face whose depth is within this many samples of the plane's lies on it.
const ON_PLANE: f32 = 0.02;

/// The cutting plane, in the camera's coordinates.
pub(super) struct Section {
    point: Vec3,
    /// In the viewer's axes, towards the eye.
    pub normal: Vec3,
}

impl Section {
    /// The standard plane that faces the eye most squarely, Front if several do, moved to the
    /// model's middle.
    pub(super) fn through_middle(mesh: &Mesh, camera: &Camera) -> Self {
        let corner = |pick| mesh.positions.iter().copied().reduce(pick);
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| corner(pick).unwrap_or_default());
        let normals = [Vec3::Z, Vec3::X, Vec3::Y].map(|axis| camera.orientation * axis);
        let normal = normals.into_iter().find(|normal| normal.z.abs() > 0.5);
        Self {
            point: camera.project(min.midpoint(max)),
            normal: normal.map_or(Vec3::Z, |normal| normal * normal.z.signum()),
        }
    }

    pub(super) fn depth_at(&self, sample: Vec2) -> f32 {
        let slope = (self.normal * vec3(1.0, -1.0, 1.0)).xy() / self.normal.z;
        self.point.z - slope.dot(sample - self.point.xy())
    }

    /// Whether a point of a face that looks at the eye is left.
    pub(super) fn keeps(&self, sample: Vec2, depth: f32) -> bool {
        depth <= self.depth_at(sample) + ON_PLANE
    }

    /// For each sample, whether the plane is in material there: a ray from it leaves bodies more
    /// often than it enters them.
    pub(super) fn in_material(&self, mesh: &Mesh, camera: &Camera) -> Vec<bool> {
        let mut exits = vec![0i32; camera.width * camera.height];
        for corners in &mesh.triangles {
            let triangle = Triangle::seen_by(camera, mesh.corners(corners));
            triangle.scan(camera, 0.0, |index, sample, weights| {
                let depth = triangle.depth(weights);
                if triangle.faces_the_eye() {
                    exits[index] -= i32::from(self.keeps(sample, depth));
                } else {
                    exits[index] += i32::from(depth < self.depth_at(sample) - ON_PLANE);
                }
            });
        }
        exits.into_iter().map(|exits| exits > 0).collect()
    }
}
