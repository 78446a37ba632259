//! Files and pictures of an assembly. Each part is meshed once, however often it is used.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::DAffine3;

use super::Scene;
use crate::kernel::protocol::query::{Instance, Product, motion_of};
use crate::kernel::protocol::{Cause, Outcome};
use crate::kernel::worker::occt::{Named, Shape};
use crate::kernel::worker::output::{marks, picture_fineness, watertight_mesh};
use crate::mesh::Mesh;
use crate::model::geometry::Bounds;
use crate::model::output::{Fineness, Labels, Legend, Shot};
use crate::render::{self, Marks};

/// The most triangles in an assembly's mesh, which is 1 GB of STL.
const MAX_TRIANGLES: usize = 20_000_000;

impl Scene<'_> {
    /// The instances as one mesh, with their faces numbered on from one to the next.
    fn mesh<'a>(
        &self,
        instances: impl IntoIterator<Item = &'a Instance>,
        mesh_of: impl Fn(&Shape) -> Outcome<Mesh>,
    ) -> Outcome<Mesh> {
        let mut whole = Mesh::default();
        let mut meshes = HashMap::new();
        let mut faces = 0;
        for instance in instances {
            let solids = self.solids(instance.part);
            let motion = motion_of(instance.place);
            let mesh = match meshes.entry(instance.part) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(mesh_of(&solids.shape(self.occt)?)?),
            };
            if whole.triangles.len() + mesh.triangles.len() > MAX_TRIANGLES {
                return Err(Cause::Geometry.because(format!(
                    "The mesh would have over {MAX_TRIANGLES} triangles. Try a larger `tolerance`, or suppress some components."
                )));
            }
            let first = whole.positions.len() as u32;
            whole.positions.extend(
                mesh.positions
                    .iter()
                    .map(|at| motion.transform_point3(at.as_dvec3()).as_vec3()),
            );
            whole.normals.extend(
                mesh.normals
                    .iter()
                    .map(|way| motion.transform_vector3(way.as_dvec3()).as_vec3()),
            );
            whole.triangles.extend(
                mesh.triangles
                    .iter()
                    .map(|corners| corners.map(|corner| corner + first)),
            );
            whole
                .faces
                .extend(mesh.faces.iter().map(|face| face + faces));
            faces += solids
                .bodies(self.occt)?
                .iter()
                .map(|body| body.keys.len() as u32)
                .sum::<u32>();
        }
        Ok(whole)
    }

    pub(super) fn stl(
        &self,
        instances: &[Instance],
        fineness: Fineness,
    ) -> Outcome<(usize, Vec<u8>)> {
        let mesh = self.mesh(instances, |shape| {
            watertight_mesh(self.occt, shape, fineness)
        })?;
        Ok((mesh.triangles.len(), mesh.to_stl()))
    }

    pub(super) fn glb(
        &self,
        instances: &[Instance],
        fineness: Fineness,
        name: &str,
    ) -> Outcome<(usize, Vec<u8>)> {
        let mesh = self.mesh(instances, |shape| self.occt.mesh(shape, fineness))?;
        Ok((mesh.triangles.len(), mesh.to_glb(name)))
    }

    pub(super) fn draw(
        &self,
        instances: &[(Instance, String)],
        shot: Shot,
    ) -> Outcome<(Legend, Vec<u8>)> {
        let mut faces = Vec::new();
        let mut edges = Vec::new();
        let mut boxes = Vec::new();
        for (instance, prefix) in instances {
            let motion = motion_of(instance.place);
            boxes.push(self.occt.loose_bounds(&self.shape(instance)?)?);
            match marks(self.occt, &self.solids(instance.part), shot.labels)? {
                Marks::None => {}
                Marks::Faces(ids) => faces.extend(ids.iter().map(|id| format!("{prefix}{id}"))),
                Marks::Edges(found) => edges.extend(found.iter().map(|(id, points)| {
                    let placed = points
                        .iter()
                        .map(|at| motion.transform_point3(at.as_dvec3()).as_vec3());
                    (format!("{prefix}{id}"), placed.collect())
                })),
            }
        }
        let bounds = boxes
            .into_iter()
            .reduce(Bounds::union)
            .ok_or_else(|| Cause::Empty.because("There is nothing to draw."))?;
        let fineness = picture_fineness(bounds, shot);
        let mesh = self.mesh(instances.iter().map(|(instance, _)| instance), |shape| {
            self.occt.mesh(shape, fineness)
        })?;
        let marks = if shot.labels == Labels::Faces {
            Marks::Faces(faces)
        } else {
            Marks::Edges(edges)
        };
        Ok(render::picture(&mesh, shot, &marks))
    }

    pub(super) fn step(&self, products: &[Product]) -> Outcome<Vec<u8>> {
        let mut named: Vec<Named> = Vec::new();
        for Product {
            name,
            part,
            components,
        } in products
        {
            let shape = match part {
                // A copy has no location of its own, which would make the kernel take it for a component.
                Some(part) => self
                    .occt
                    .moved(&self.solids(*part).shape(self.occt)?, DAffine3::IDENTITY)?,
                None => {
                    let placed = components.iter().map(|(_, product, place)| {
                        self.occt.located(&named[*product].shape, motion_of(*place))
                    });
                    self.occt.compound(&placed.collect::<Outcome<Vec<_>>>()?)?
                }
            };
            named.push(Named {
                name,
                shape,
                components: components.iter().map(|(name, ..)| name.as_str()).collect(),
            });
        }
        Ok(self.occt.write_structured_step(&named)?.into_bytes())
    }
}
