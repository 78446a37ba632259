//! Measuring and picturing the model.

use glam::DVec3;
use plaintool::{Context, Error, Result};

use super::SolidWorks;
use super::api::*;
use super::material::have_densities;
use super::measure::center_of_volume;
use super::session::{Model, refused};
use super::topology::Track;
use crate::adapter::Geometry;
use crate::mesh::Mesh;
use crate::model::geometry::{rounded, tidy, triple};
use crate::model::material::Material;
use crate::model::output::{Export, Format, Labels, Legend, Shot};
use crate::model::report::{DocumentKind, MassProperties};
use crate::model::topology::{EdgeInfo, FaceInfo};
use crate::render::{self, Marks};

impl<'a> Model<'a> {
    /// The model whose geometry is meant: this one or, for a drawing, that of its latest view.
    fn subject(&self) -> Result<Model<'a>> {
        if self.kind == DocumentKind::Drawing {
            self.latest_view_model()
        } else {
            Ok(self.clone())
        }
    }

    fn mass_properties(&self) -> Result<MassProperties> {
        let solids = self.some_solids()?;
        let size = self.size()?;
        let weighed = self.weigh()?;
        let mass = have_densities(&solids)?.then(|| weighed.plain(5));
        Ok(MassProperties {
            volume: tidy(weighed.volume(3)),
            surface_area: tidy(weighed.area(4)),
            mass: mass.map(tidy),
            center_of_mass: triple(match mass {
                Some(_) => weighed.point(0),
                None => center_of_volume(&solids)?,
            }),
            bounding_box: size
                .bounding_box
                .ok_or_else(|| Error::internal("a model with bodies has no box"))?,
            bodies: size.bodies,
            material: self.material()?,
            density: mass.map(|mass| rounded(mass / weighed.plain(3), 6)),
        })
    }

    /// The triangles that SolidWorks shows on its screen, and what to write on them.
    fn scene(&self, labels: Labels) -> Result<(Mesh, Marks)> {
        let mut mesh = Mesh::default();
        let mut face_ids = Vec::new();
        let mut edges = Vec::new();
        let mut face_count = 0;
        for solid in self.some_solids()? {
            for face in solid.body.GetFaces()? {
                let corners = face.GetTessTriangles(true)?;
                let normals = face.GetTessNorms()?;
                let points = corners
                    .points()
                    .map(|point| solid.placement.transform_point3(point));
                let normals = normals
                    .directions()
                    .map(|normal| solid.placement.transform_vector3(normal));
                for triangle in points.zip(normals).collect::<Vec<_>>().as_chunks().0 {
                    add_triangle(&mut mesh, *triangle, face_count);
                }
                face_count += 1;
                if labels == Labels::Faces {
                    face_ids.push(solid.id_of('F', &face)?);
                }
            }
            for edge in if labels == Labels::Edges {
                solid.body.GetEdges()?
            } else {
                Vec::new()
            } {
                if let Some(coedge) = edge.GetCoEdges()?.first() {
                    let track = Track::along(coedge)?;
                    let places = [0.5, 0.3, 0.7].map(|fraction| {
                        Ok(track.placed_point(fraction, solid.placement)?.as_vec3())
                    });
                    edges.push((
                        solid.id_of('E', &edge)?,
                        places.into_iter().collect::<Result<_>>()?,
                    ));
                }
            }
        }
        let marks = match labels {
            Labels::None => Marks::None,
            Labels::Faces => Marks::Faces(face_ids),
            Labels::Edges => Marks::Edges(edges),
        };
        Ok((mesh, marks))
    }
}

/// Adds three corners, each with its outward normal, in counter-clockwise order.
pub(super) fn add_triangle(mesh: &mut Mesh, mut corners: [(DVec3, DVec3); 3], face: u32) {
    let [(a, outward), (b, _), (c, _)] = corners;
    if (b - a).cross(c - a).dot(outward) < 0.0 {
        corners.reverse();
    }
    let first = mesh.positions.len() as u32;
    mesh.positions
        .extend(corners.map(|(point, _)| point.as_vec3()));
    mesh.normals
        .extend(corners.map(|(_, normal)| normal.as_vec3()));
    mesh.triangles.push([first, first + 1, first + 2]);
    mesh.faces.push(face);
}

impl Geometry for SolidWorks {
    fn faces(&self, context: &Context) -> Result<Vec<FaceInfo>> {
        self.on_model(context, |model| {
            let mut faces = Vec::new();
            for solid in model.subject()?.some_solids()? {
                for face in solid.body.GetFaces()? {
                    faces.push(solid.describe_face(&face)?);
                }
            }
            Ok(faces)
        })
    }

    fn edges(&self, context: &Context) -> Result<Vec<EdgeInfo>> {
        self.on_model(context, |model| {
            let mut edges = Vec::new();
            for solid in model.subject()?.some_solids()? {
                for edge in solid.body.GetEdges()? {
                    edges.extend(solid.describe_edge(&edge)?);
                }
            }
            Ok(edges)
        })
    }

    fn distance(&self, context: &Context, a: &str, b: &str) -> Result<f64> {
        let (a, b) = (a.to_owned(), b.to_owned());
        self.on_model(context, move |model| {
            let model = model.subject()?;
            match model.doc.ClosestDistance(
                &model.entity(&a)?.cast(),
                &model.entity(&b)?.cast(),
                &mut Unused,
                &mut Unused,
            )? {
                Mm(distance) if distance >= 0.0 => Ok(rounded(distance, 9)),
                _ => Err(refused("SolidWorks found no distance between those two.")),
            }
        })
    }

    fn mass_properties(&self, context: &Context) -> Result<MassProperties> {
        self.on_model(context, |model| model.subject()?.mass_properties())
    }

    fn set_material(&mut self, context: &Context, material: Material) -> Result<()> {
        self.on_model(context, move |model| {
            model.require(DocumentKind::Part)?;
            model.step(|| model.set_material(&material))
        })
    }

    fn picture(&self, context: &Context, shot: Shot) -> Result<(Legend, Vec<u8>)> {
        // Drawn here, so that the user's window is left as it is and ids can be written on it.
        let (mesh, marks) = self.on_model(context, move |model| {
            if model.kind == DocumentKind::Drawing {
                return Err(Error::not_supported(
                    "This adapter cannot picture a sheet. Use `export_pdf`.",
                ));
            }
            model.scene(shot.labels)
        })?;
        Ok(render::picture(&mesh, shot, &marks))
    }

    fn export(&self, context: &Context, format: Format) -> Result<Export> {
        self.on_model(context, move |model| model.export(format))
    }
}
