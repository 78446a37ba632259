//! The faces and edges of a block from the origin to (40, 30, 10) mm, as SolidWorks gives them.

use glam::DVec3;
use plaintool_com::Value;

use super::stand_in::{Document, keep};
use super::thing::Thing;

const SIZE: DVec3 = DVec3::new(0.04, 0.03, 0.01);
pub const VOLUME: f64 = SIZE.x * SIZE.y * SIZE.z;

fn numbers<const N: usize>(vectors: [DVec3; N]) -> Vec<f64> {
    vectors.iter().flat_map(DVec3::to_array).collect()
}

/// The point of the block that is furthest along each axis of a direction, or midway.
fn toward(direction: DVec3) -> DVec3 {
    SIZE * (direction + 1.0) / 2.0
}

/// A face of which only the centre is known.
pub fn patch(document: &Document, center: DVec3, area: f64) -> Thing {
    let sheet = document
        .thing()
        .with("GetMassProperties", numbers([center, DVec3::ZERO]));
    document
        .thing()
        .with("GetArea", area)
        .with("CreateSheetBody", sheet)
}

fn face(document: &Document, normal: DVec3) -> Thing {
    // The surfaces all point along the axes, so half of the faces point against theirs.
    let center = toward(normal);
    let along = normal.abs();
    let surface = document
        .thing()
        .with("Identity", 4001)
        .with("PlaneParams", numbers([along, center]))
        .with("EvaluateAtPoint", numbers([along]));
    let (u, v) = (
        DVec3::new(along.z, along.x, along.y),
        DVec3::new(along.y, along.z, along.x),
    );
    let corners =
        [u + v, v - u, -u - v, -u - v, u - v, u + v].map(|corner| toward(normal + corner));
    let face = patch(document, center, VOLUME / SIZE.dot(along))
        .with("GetSurface", surface)
        .with("GetFeature", ());
    face.with("GetTessTriangles", numbers(corners))
        .with("GetTessNorms", numbers([normal; 6]));
    face.with("Normal", numbers([normal]))
        .with("FaceInSurfaceSense", normal != along)
        .with("GetFace", face.clone())
}

/// An edge as the boundary of the first face runs along it, with the face on its left.
fn coedge(document: &Document, (own, face): &(DVec3, Thing), other: DVec3) -> Thing {
    let direction = own.cross(other);
    let start = toward(own + other - direction);
    let length = SIZE.dot(direction.abs());
    let range = [
        numbers([start, start + direction * length]),
        vec![0.0, length],
    ]
    .concat();
    let coedge = document
        .thing()
        .with("GetLoop", face.clone())
        .with("GetCurveParams", range);
    coedge.on("Evaluate2", move |call| {
        numbers([start + direction * call.number("Param"), direction])
    })
}

pub fn body(document: &Document) -> Thing {
    let normals = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let sides: Vec<_> = normals
        .map(|normal| (normal, face(document, normal)))
        .collect();
    let mut edges = Vec::new();
    for (index, a) in sides.iter().enumerate() {
        for b in sides[..index].iter().filter(|b| a.0.dot(b.0) == 0.0) {
            let coedges = vec![coedge(document, a, b.0), coedge(document, b, a.0)];
            let edge = document
                .thing()
                .with("GetCurve", document.thing().with("Identity", 3001));
            edges.push(
                edge.with("GetCurveParams2", coedges[0].get("GetCurveParams"))
                    .with("GetCoEdges", coedges),
            );
        }
    }
    let faces: Vec<_> = sides.into_iter().map(|(_, face)| face).collect();
    let all = [&faces[..], &edges].concat();
    document
        .doc
        .on("GetCorrespondingEntity2", |call| call.value("Entity"));
    document.doc.on("GetPersistReference3", keep!(all => move |call| {
        Value::Bytes(vec![all.iter().position(|own| own.is(&Thing::from(&call.value("DispObj")))).unwrap() as u8])
    }));
    document
        .doc
        .on("GetObjectByPersistReference3", move |call| {
            let Value::Bytes(reference) = call.value("PersistId") else {
                panic!("not bytes")
            };
            all[usize::from(reference[0])].clone()
        });
    document
        .thing()
        .with("GetFaces", faces)
        .with("GetEdges", edges)
        .on("GetExtremePoint", |call| {
            let direction = DVec3::from_array(["X", "Y", "Z"].map(|name| call.number(name)));
            for (name, value) in ["Outx", "Outy", "Outz"]
                .into_iter()
                .zip(toward(direction.signum()).to_array())
            {
                call.output(name, value);
            }
            true
        })
}
