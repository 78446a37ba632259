//! Triangle meshes, and the files that hold them.

mod perforated;

use std::collections::HashMap;

use glam::Vec3;
pub(crate) use perforated::Perforated;
use serde_json::json;

/// Triangles in millimetres, counter-clockwise from outside.
#[derive(Debug, Clone, Default)]
pub(crate) struct Mesh {
    pub positions: Vec<Vec3>,
    /// The surface's normal at each position, pointing either in or out.
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The number of the face that each triangle belongs to.
    pub faces: Vec<u32>,
}

impl Mesh {
    pub(crate) fn corners(&self, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.positions[index as usize])
    }

    /// A triangle's outward normal, twice as long as its area.
    fn cross(&self, triangle: &[u32; 3]) -> glam::DVec3 {
        let [a, b, c] = self.corners(triangle).map(|corner| corner.as_dvec3());
        (b - a).cross(c - a)
    }

    /// Makes the faces share the points along their edges, and drops triangles that then collapse,
    /// as those at a sphere's pole do.
    pub(crate) fn welded(mut self) -> Self {
        let reach = self
            .positions
            .iter()
            .fold(0f32, |reach, at| reach.max(at.abs().max_element()));
        let tolerance = reach * 2.0 * f32::EPSILON;
        let mut cells: HashMap<[i64; 3], Vec<u32>> = HashMap::new();
        let mut same_as = Vec::with_capacity(self.positions.len());
        for (at, index) in self.positions.iter().zip(0..) {
            // Cells are far wider than the tolerance, so that most points look in only one.
            let cell = |at: Vec3| {
                (at / (64.0 * tolerance))
                    .round()
                    .to_array()
                    .map(|value| value as i64)
            };
            let (low, high) = (cell(*at - tolerance), cell(*at + tolerance));
            let around = (low[0]..=high[0]).flat_map(|x| {
                (low[1]..=high[1]).flat_map(move |y| (low[2]..=high[2]).map(move |z| [x, y, z]))
            });
            let mut near = around
                .filter_map(|cell| cells.get(&cell))
                .flatten()
                .copied();
            let twin =
                near.find(|other| self.positions[*other as usize].distance(*at) <= tolerance);
            if twin.is_none() {
                cells.entry(cell(*at)).or_default().push(index);
            }
            same_as.push(twin.unwrap_or(index));
        }
        let joined = self
            .triangles
            .iter()
            .map(|triangle| triangle.map(|index| same_as[index as usize]));
        (self.triangles, self.faces) = joined
            .zip(self.faces.iter().copied())
            .filter(|([a, b, c], _)| a != b && b != c && c != a)
            .unzip();
        self
    }

    /// Whether every side of a triangle is run the other way by another.
    pub(crate) fn is_closed(&self) -> bool {
        let mut balance: HashMap<(u32, u32), i32> = HashMap::new();
        for &[a, b, c] in &self.triangles {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *balance.entry((from.min(to), from.max(to))).or_default() +=
                    if from < to { 1 } else { -1 };
            }
        }
        !balance.is_empty() && balance.values().all(|balance| *balance == 0)
    }

    /// A binary STL file.
    pub(crate) fn to_stl(&self) -> Vec<u8> {
        let mut bytes = format!("{:80}", "Binary STL, in millimetres").into_bytes();
        bytes.extend((self.triangles.len() as u32).to_le_bytes());
        for triangle in &self.triangles {
            put_vectors(
                &mut bytes,
                &[self.cross(triangle).normalize_or_zero().as_vec3()],
            );
            put_vectors(&mut bytes, &self.corners(triangle));
            bytes.extend([0, 0]);
        }
        bytes
    }

    /// A binary glTF 2.0 file. The kernel's own writer leaves lengths in millimetres, which every
    /// viewer would read as metres.
    pub(crate) fn to_glb(&self, name: &str) -> Vec<u8> {
        let metres: Vec<_> = self.positions.iter().map(|at| *at / 1000.0).collect();
        let mut normals = self.normals.clone();
        for triangle in &self.triangles {
            let outward = self.cross(triangle).as_vec3();
            for index in triangle.map(|index| index as usize) {
                if normals[index].dot(outward) < 0.0 {
                    normals[index] = -normals[index];
                }
            }
        }
        let mut buffer = Vec::new();
        put_vectors(&mut buffer, &metres);
        put_vectors(&mut buffer, &normals);
        buffer.extend(
            self.triangles
                .as_flattened()
                .iter()
                .flat_map(|index| index.to_le_bytes()),
        );

        let (min, max) = metres
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), at| {
                (min.min(*at), max.max(*at))
            });
        let points = metres.len();
        let block = metres.len() * 12;
        let float = 5126;
        let unsigned = 5125;
        let vertices = 34962;
        let indices = 34963;
        let scene = json!({
            "asset": {"version": "2.0", "generator": "plaintool-cad"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": name, "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2, "material": 0}]}],
            "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.65, 0.72, 1], "metallicFactor": 0, "roughnessFactor": 0.6}}],
            "accessors": [
                {"bufferView": 0, "componentType": float, "type": "VEC3", "count": points, "min": min, "max": max},
                {"bufferView": 1, "componentType": float, "type": "VEC3", "count": points},
                {"bufferView": 2, "componentType": unsigned, "type": "SCALAR", "count": self.triangles.len() * 3},
            ],
            "bufferViews": [
                {"buffer": 0, "byteOffset": 0, "byteLength": block, "target": vertices},
                {"buffer": 0, "byteOffset": block, "byteLength": block, "target": vertices},
                {"buffer": 0, "byteOffset": 2 * block, "byteLength": buffer.len() - 2 * block, "target": indices},
            ],
            "buffers": [{"byteLength": buffer.len()}],
        });
        let mut scene = scene.to_string().into_bytes();
        scene.resize(scene.len().next_multiple_of(4), b' ');
        let size = |bytes: usize| (bytes as u32).to_le_bytes();
        let total = size(28 + scene.len() + buffer.len());
        [
            b"glTF",
            &size(2),
            &total,
            &size(scene.len()),
            b"JSON",
            &scene[..],
            &size(buffer.len()),
            b"BIN\0",
            &buffer,
        ]
        .concat()
    }
}

fn put_vectors(bytes: &mut Vec<u8>, vectors: &[Vec3]) {
    bytes.extend(
        vectors
            .iter()
            .flat_map(Vec3::to_array)
            .flat_map(f32::to_le_bytes),
    );
}
