//! Kernel operations that read and write other forms of a shape.

use std::collections::HashMap;

use glam::Vec3;

use super::{Level, Occt, Shape};
use crate::kernel::protocol::Outcome;
use crate::mesh::Mesh;
use crate::model::output::Fineness;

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
        // The kernel keeps triangles on a shape, and would reuse finer ones than were asked for.
        let copy = self.shape(|k| k.copy(shape.handle()))?;
        let mesh = self.call(|k| {
            k.tessellate(
                copy.handle(),
                fineness.tolerance,
                fineness.angle.to_radians(),
            )
        })?;
        let keys = self.keys(&copy, Level::Face)?;
        let numbers: HashMap<_, _> = keys.into_iter().zip(0..).collect();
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
