//! Kernel operations that read and write other forms of a shape.

use std::collections::HashMap;

use glam::Vec3;

use super::{Level, Occt, Shape};
use crate::kernel::protocol::{Cause, Outcome};
use crate::mesh::{Mesh, Perforated};
use crate::model::output::Fineness;
use crate::model::topology::FaceKind;

/// Up to this many loops, a flat face is left to the kernel's mesher.
const FEW_LOOPS: usize = 16;

/// Text in ISO 10303-21's escapes. The kernel would write UTF-8, which the edition that it declares
/// does not allow.
pub(super) fn step_text(text: &str) -> String {
    let escape = |character: char| match u32::from(character) {
        ..0x80 => character.to_string(),
        code @ ..0x1_0000 => format!(r"\X2\{code:04X}\X0\"),
        code => format!(r"\X4\{code:08X}\X0\"),
    };
    text.chars().map(escape).collect()
}

impl Occt {
    /// The contents of a STEP file, in millimetres whatever its unit.
    pub(crate) fn read_step(&self, text: &str) -> Outcome<Shape> {
        self.shape(|k| k.import_step(text))
    }

    /// The shape with the small faults that files from other programs often have mended.
    pub(crate) fn healed(&self, shape: &Shape) -> Outcome<Shape> {
        self.shape(|k| k.fix_shape(shape.handle()))
    }

    /// A STEP file with one product of this name.
    pub(crate) fn write_step(&self, shape: &Shape, name: &str) -> Outcome<String> {
        self.call(|k| {
            let document = k.xcaf_new_document()?;
            let label = k.xcaf_add_shape(document, shape.handle())?;
            k.xcaf_set_name(document, label, &step_text(name))?;
            let text = k.xcaf_export_step(document);
            k.xcaf_close(document)?;
            text
        })
    }

    /// The shape's triangles, with faces numbered as in [`parts`](Self::parts).
    pub(crate) fn mesh(&self, shape: &Shape, fineness: Fineness) -> Outcome<Mesh> {
        match self.mesh_in_patches(shape, fineness) {
            Ok(Some(mesh)) => Ok(mesh),
            Err(failure) if failure.cause == Cause::Crash => Err(failure),
            // Where rims cross, as on the two sides of a thin wall, the kernel refines them.
            _ => self.triangles(
                self.fresh_faces(shape)?.into_iter().zip(0..).collect(),
                fineness,
            ),
        }
    }

    /// The kernel keeps triangles on a shape, and would reuse finer ones than were asked for.
    fn fresh_faces(&self, shape: &Shape) -> Outcome<Vec<Shape>> {
        self.parts(&self.shape(|k| k.copy(shape.handle()))?, Level::Face)
    }

    /// Gives the kernel a patch for each loop of a flat face with many holes, instead of the face.
    fn mesh_in_patches(&self, shape: &Shape, fineness: Fineness) -> Outcome<Option<Mesh>> {
        let mut patches = Vec::new();
        let mut perforated = HashMap::new();
        for (face, number) in self.fresh_faces(shape)?.into_iter().zip(0..) {
            let loops = self.parts(&face, Level::Wire)?;
            if loops.len() <= FEW_LOOPS || self.face_kind(&face)? != FaceKind::Plane {
                patches.push((face, number));
                continue;
            }
            for wire in &loops {
                let patch = self.shape(|k| k.make_face_on_surface(face.handle(), wire.handle()))?;
                patches.push((patch, number));
            }
            let holes = loops.len() - 1;
            let outward = self.surface_at(&face, 0.5, 0.5)?.1;
            perforated.insert(number, Perforated { holes, outward });
        }
        Ok(self.triangles(patches, fineness)?.perforate(&perforated))
    }

    /// The triangles of numbered faces, which share their points where they share an edge.
    fn triangles(&self, faces: Vec<(Shape, u32)>, fineness: Fineness) -> Outcome<Mesh> {
        let all = self.compound(faces.iter().map(|(face, _)| face))?;
        let mesh = self.call(|k| {
            k.tessellate(
                all.handle(),
                fineness.tolerance,
                fineness.angle.to_radians(),
            )
        })?;
        let keys = self.keys(&all, Level::Face)?;
        let numbers = faces.iter().map(|(_, number)| *number);
        let numbers: HashMap<_, _> = keys.into_iter().zip(numbers).collect();
        let vectors = |values: &[f32]| values.chunks_exact(3).map(Vec3::from_slice).collect();
        let mut faces = Vec::with_capacity(mesh.indices.len() / 3);
        for [_, indices, key] in mesh.face_groups.as_chunks().0 {
            let number = numbers.get(key).copied().unwrap_or(0);
            faces.extend(std::iter::repeat_n(number, *indices as usize / 3));
        }
        Ok(Mesh {
            positions: vectors(&mesh.positions),
            normals: vectors(&mesh.normals),
            triangles: mesh.indices.as_chunks().0.to_vec(),
            faces,
        })
    }
}
