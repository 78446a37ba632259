//! Measuring and weighing what has been modelled.

use glam::DVec3;
use plaintool::Tool;
use plaintool::prelude::*;

use super::filters::is_same_name;
use crate::Cad;
use crate::model::geometry::{rounded, triple};
use crate::model::material::Material;
use crate::model::report::MassProperties;
use crate::model::topology::{EdgeInfo, FaceInfo, unknown_id};

#[data]
struct Selection {
    /// One or two ids of faces or edges.
    #[arg(length = 1..=2)]
    entities: Vec<String>,
}

#[data]
#[derive(Default)]
struct Measurement {
    /// The chosen faces.
    faces: Vec<FaceInfo>,
    /// The chosen edges.
    edges: Vec<EdgeInfo>,
    /// Shortest distance between the two, in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<f64>,
    /// Distance between their centres, in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    center_distance: Option<f64>,
    /// From the first's centre to the second's, as [x, y, z] in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    center_offset: Option<[f64; 3]>,
    /// Degrees between their planes, lines or axes, from 0 to 90.
    #[serde(skip_serializing_if = "Option::is_none")]
    angle: Option<f64>,
}

/// What a face or an edge is compared by.
struct Placement {
    id: String,
    center: DVec3,
    /// A plane's normal, or the direction of a line or an axis.
    heading: Option<[f64; 3]>,
    is_plane: bool,
}

impl Placement {
    fn angle_to(&self, other: &Self) -> Option<f64> {
        let (a, b) = (DVec3::from(self.heading?), DVec3::from(other.heading?));
        let between = a.cross(b).length().atan2(a.dot(b).abs()).to_degrees();
        Some(rounded(
            if self.is_plane == other.is_plane {
                between
            } else {
                90.0 - between
            },
            6,
        ))
    }
}

/// Measure one face or edge, or the distance and angle between two.
///
/// Use it to check a wall's thickness or the spacing of holes, with ids from [`list_faces`] or
/// [`list_edges`]. For the whole part, use [`get_mass_properties`]. Read-only. Returns: the `faces`
/// and `edges` with their sizes and, for two, the shortest `distance`, `center_distance`,
/// `center_offset` and `angle`.
#[tool(reads, stable, family = "looking")]
fn measure_entities(
    cad: &Cad,
    context: &Context,
    /// What to measure. `entities` is required.
    input_data: Selection,
) -> Result<Measurement> {
    let faces = cad.adapter.faces(context)?;
    let edges = cad.adapter.edges(context)?;
    let mut measurement = Measurement::default();
    let mut placed = Vec::new();
    for id in &input_data.entities {
        if let Some(face) = faces.iter().find(|face| is_same_name(&face.id, id)) {
            let heading = face.normal.or(face.axis);
            let is_plane = face.normal.is_some();
            placed.push(Placement {
                id: face.id.clone(),
                center: face.center.into(),
                heading,
                is_plane,
            });
            measurement.faces.push(face.clone());
        } else {
            let edge = edges
                .iter()
                .find(|edge| is_same_name(&edge.id, id))
                .ok_or_else(|| unknown_id(id))?;
            let heading = edge.direction.or(edge.axis);
            placed.push(Placement {
                id: edge.id.clone(),
                center: edge.center.into(),
                heading,
                is_plane: false,
            });
            measurement.edges.push(edge.clone());
        }
    }
    if let [a, b] = placed.as_slice() {
        measurement.distance = Some(cad.adapter.distance(context, &a.id, &b.id)?);
        measurement.center_distance = Some(rounded(a.center.distance(b.center), 9));
        measurement.center_offset = Some(triple(b.center - a.center));
        measurement.angle = a.angle_to(b);
    }
    Ok(measurement)
}

/// Calculate how big and how heavy the whole part or assembly is, from its exact geometry.
///
/// Use it to verify a finished model. There is no mass until [`set_material`] is called for each
/// part. For one face or edge, use [`measure_entities`]. Read-only. Returns: `volume` (mm³),
/// `surface_area` (mm²), `mass` (kg), `center_of_mass` and `bounding_box` (mm), and the `density`
/// used.
#[tool(reads, stable, family = "looking")]
fn get_mass_properties(cad: &Cad, context: &Context) -> Result<MassProperties> {
    cad.adapter.mass_properties(context)
}

#[data]
struct Substance {
    /// Any name. These have a typical density: steel, stainless steel, cast iron, aluminum,
    /// titanium, brass and copper, also with a grade such as 6061, and ABS, PLA, PETG, nylon,
    /// polycarbonate, acrylic.
    #[arg(length = 1..=80)]
    material: String,
    /// Density in kg/m³, such as 7850, for another material or a particular grade.
    density: Option<f64>,
}

#[data]
struct Assigned {
    /// The material's name.
    material: String,
    /// Its density in kg/m³.
    density: f64,
}

/// Say what the part is made of, which decides its mass.
///
/// Use it before [`get_mass_properties`] when the weight matters. Needs: an open part.
/// Changes: the part's material; its shape stays the same. Returns: the `material` and its
/// `density` (kg/m³).
#[tool(sets, stable, family = "looking")]
fn set_material(
    cad: &mut Cad,
    context: &Context,
    /// What the part is made of. `material` is required, and `density` unless it is a known one.
    input_data: Substance,
) -> Result<Assigned> {
    let material = Material::new(&input_data.material, input_data.density)?;
    cad.adapter.set_material(context, material.clone())?;
    Ok(Assigned {
        material: material.name,
        density: material.density,
    })
}

pub(super) fn all() -> Vec<Tool> {
    tools![measure_entities, get_mass_properties, set_material]
}
