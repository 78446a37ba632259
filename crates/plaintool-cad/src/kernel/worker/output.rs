//! Files and pictures of a part's bodies.

use super::occt::{Occt, Shape};
use super::solids::Solids;
use crate::kernel::protocol::{Cause, Outcome};
use crate::mesh::Mesh;
use crate::model::geometry::Bounds;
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
            let mesh = watertight_mesh(occt, &shape, fineness)?;
            Ok((Some(mesh.triangles.len()), mesh.to_stl()))
        }
        Format::Glb(fineness) => {
            let mesh = occt.mesh(&shape, fineness)?;
            Ok((Some(mesh.triangles.len()), mesh.to_glb(name)))
        }
    }
}

pub(super) fn watertight_mesh(occt: &Occt, shape: &Shape, fineness: Fineness) -> Outcome<Mesh> {
    let mesh = occt.mesh(shape, fineness)?.welded();
    if !mesh.is_closed() {
        return Err(Cause::Geometry.because(
                    "The triangles do not close into a watertight surface. Try a smaller `tolerance`, or `export_step`.",
                ));
    }
    Ok(mesh)
}

/// What was labelled, and the PNG.
pub(super) fn draw(occt: &Occt, solids: &Solids, shot: Shot) -> Outcome<(Legend, Vec<u8>)> {
    let fineness = picture_fineness(solids.bounds()?, shot);
    let mesh = occt.mesh(&solids.shape(occt)?, fineness)?;
    Ok(render::picture(
        &mesh,
        shot,
        &marks(occt, solids, shot.labels)?,
    ))
}

/// Triangles that are too fine to be seen in a picture of this much.
pub(super) fn picture_fineness(bounds: Bounds, shot: Shot) -> Fineness {
    let pixel = bounds.diagonal() / f64::from(shot.width.min(shot.height));
    Fineness {
        tolerance: pixel / 4.0,
        // The tolerance keeps outlines round. A finer angle would only add points to small holes.
        angle: 30.0,
    }
}

pub(super) fn marks(occt: &Occt, solids: &Solids, labels: Labels) -> Outcome<Marks> {
    Ok(match labels {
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
    })
}
