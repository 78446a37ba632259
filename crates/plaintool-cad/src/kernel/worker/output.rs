//! Files and pictures of a part's bodies.

use super::occt::Occt;
use super::solids::Solids;
use crate::kernel::protocol::{Cause, Outcome};
use crate::model::output::{Fineness, Format, Labels, Legend, Shot};
use crate::render::{self, Marks};

/// A mesh's number of triangles, and the file.
pub(super) fn export(
    occt: &Occt,
    solids: &Solids,
    format: Format,
    name: &str,
) -> Outcome<(Option<usize>, Vec<u8>)> {
    let shape = solids.shape(occt)?;
    match format {
        Format::Step => Ok((None, occt.write_step(&shape, name)?.into_bytes())),
        Format::Stl(fineness) => {
            let mesh = occt.mesh(&shape, fineness)?.welded();
            if !mesh.is_closed() {
                return Err(Cause::Geometry.because(
                    "The triangles do not close into a watertight surface. Try a smaller `tolerance`, or `export_step`.",
                ));
            }
            Ok((Some(mesh.triangles.len()), mesh.to_stl()))
        }
        Format::Glb(fineness) => {
            let mesh = occt.mesh(&shape, fineness)?;
            Ok((Some(mesh.triangles.len()), mesh.to_glb(name)))
        }
    }
}

/// What was labelled, and the PNG.
pub(super) fn draw(occt: &Occt, solids: &Solids, shot: Shot) -> Outcome<(Legend, Vec<u8>)> {
    let pixel = solids.bounds()?.diagonal() / f64::from(shot.width.min(shot.height));
    let mesh = occt.mesh(
        &solids.shape(occt)?,
        Fineness {
            tolerance: pixel / 4.0,
            angle: 12.0,
        },
    )?;
    let marks = match shot.labels {
        Labels::None => Marks::None,
        Labels::Faces => Marks::Faces(
            solids
                .topology(occt)?
                .faces()
                .iter()
                .map(|face| face.id.clone())
                .collect(),
        ),
        Labels::Edges => {
            let places = [0.5, 0.35, 0.65, 0.2, 0.8, 0.1, 0.9];
            let edges = solids.topology(occt)?.edges().iter().map(|edge| {
                let points = occt.edge_points(&edge.shape, places)?;
                Ok((
                    edge.id.clone(),
                    points.map(|point| point.as_vec3()).to_vec(),
                ))
            });
            Marks::Edges(edges.collect::<Outcome<_>>()?)
        }
    };
    Ok(render::picture(&mesh, shot, &marks))
}
