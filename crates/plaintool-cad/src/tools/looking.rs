//! Finding, measuring and picturing what has been modelled.

use glam::DVec3;
use plaintool::Tool;
use plaintool::prelude::*;

use super::filters::{EdgeQuery, FaceQuery, is_made_by, is_same_name};
use crate::Cad;
use crate::model::geometry::{rounded, triple};
use crate::model::material::Material;
use crate::model::output::{Labels, Shot, View};
use crate::model::report::MassProperties;
use crate::model::topology::{EdgeInfo, FaceInfo, unknown_id};
use crate::workspace::FilePath;

/// A misspelt filter must be an error, not an empty list.
fn check_feature(cad: &Cad, faces: &[FaceInfo], feature: Option<&str>) -> Result<()> {
    let unmatched = feature.filter(|_| !faces.iter().any(|face| is_made_by(face, feature)));
    unmatched.map_or(Ok(()), |name| cad.adapter.with_dependents(name).map(drop))
}

#[data]
struct Faces {
    /// How many faces match, on all pages.
    count: usize,
    #[serde(flatten)]
    page: Page<FaceInfo>,
}

/// Find faces of the model by side, direction, surface or feature, and get their ids.
///
/// Use it to get a face for [`create_sketch`], [`create_hole`] or [`create_shell`]: the top face is
/// `side` "top". For ids to round or bevel, use [`list_edges`]. Needs: an open document. Read-only.
/// Returns: `count` and `items`, each with `id`, `kind`, `center`, `area`, `feature`, and a
/// `normal` or a `radius`.
#[tool(reads, stable)]
fn list_faces(
    cad: &Cad,
    context: &Context,
    /// Filters, which must all hold. Nothing is required.
    input_data: FaceQuery,
) -> Result<Faces> {
    let faces = cad.adapter.faces(context)?;
    check_feature(cad, &faces, input_data.feature.as_deref())?;
    let faces = input_data.select(faces);
    Ok(Faces {
        count: faces.len(),
        page: input_data.paging.page(faces)?,
    })
}

#[data]
struct Edges {
    /// How many edges match, on all pages.
    count: usize,
    #[serde(flatten)]
    page: Page<EdgeInfo>,
}

/// Find edges of the model by direction, side, curve or corner, and get their ids.
///
/// Use it to choose what [`add_fillet`] or [`add_chamfer`] works on: the vertical edges are
/// `parallel_to` "Y", and inside corners are `corner` "concave". For surfaces, use [`list_faces`].
/// Needs: an open document. Read-only. Returns: `count` and `items`, each with `id`, `kind`,
/// `center`, `length`, `corner`, and a `direction` or a `radius`.
#[tool(reads, stable)]
fn list_edges(
    cad: &Cad,
    context: &Context,
    /// Filters, which must all hold. Nothing is required.
    input_data: EdgeQuery,
) -> Result<Edges> {
    let by_face = input_data.face.is_some() || input_data.feature.is_some();
    let faces = if by_face {
        cad.adapter.faces(context)?
    } else {
        Vec::new()
    };
    check_feature(cad, &faces, input_data.feature.as_deref())?;
    if let Some(id) = input_data
        .face
        .as_ref()
        .filter(|id| !faces.iter().any(|face| is_same_name(&face.id, id)))
    {
        return Err(unknown_id(id));
    }
    let edges = input_data.select(cad.adapter.edges(context)?, &faces);
    Ok(Edges {
        count: edges.len(),
        page: input_data.paging.page(edges)?,
    })
}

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
/// [`list_edges`]. For the whole part, use [`get_mass_properties`]. Needs: a part or assembly with
/// a body. Read-only. Returns: the `faces` and `edges` with their sizes and, for two, the shortest
/// `distance`, `center_distance`, `center_offset` and `angle`.
#[tool(reads, stable)]
fn measure_entities(
    cad: &Cad,
    context: &Context,
    /// What to measure. `entities` is required.
    input_data: Selection,
) -> Result<Measurement> {
    let (faces, edges) = (cad.adapter.faces(context)?, cad.adapter.edges(context)?);
    let (mut measurement, mut placed) = (Measurement::default(), Vec::new());
    for id in &input_data.entities {
        if let Some(face) = faces.iter().find(|face| is_same_name(&face.id, id)) {
            let (heading, is_plane) = (face.normal.or(face.axis), face.normal.is_some());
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
/// Use it to verify a finished model. Until [`set_material`] is called, the density is water's.
/// For single faces or edges, use [`measure_entities`]. Needs: a model with a body. Read-only.
/// Returns: `volume` (mm³), `surface_area` (mm²), `mass` (kg), `center_of_mass` and
/// `bounding_box` (mm), and the `density` used.
#[tool(reads, stable)]
fn get_mass_properties(cad: &Cad, context: &Context) -> Result<MassProperties> {
    cad.adapter.mass_properties(context)
}

#[data]
struct Substance {
    /// Any name. These have a known density: steel, stainless steel, cast iron, aluminum, titanium,
    /// brass, copper, ABS, PLA, PETG, nylon, polycarbonate, acrylic.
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
#[tool(sets, stable)]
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

#[data]
struct Snapshot {
    /// Where to look from. Isometric shows the top, front and right; isometric_back the others.
    #[arg(default)]
    view_orientation: View,
    /// Write the ids of the visible faces or edges on the picture.
    #[arg(default)]
    labels: Labels,
    /// Width in pixels.
    #[arg(default = 512, range = 128..=2048)]
    width: u32,
    /// Height in pixels.
    #[arg(default = 384, range = 128..=2048)]
    height: u32,
    /// Path in the workspace of a ".png" file to keep it in as well.
    file_path: Option<String>,
}

impl Snapshot {
    fn file(&self, cad: &Cad) -> Result<Option<FilePath>> {
        self.file_path
            .as_ref()
            .map(|path| cad.workspace.target(path, &[".png"]))
            .transpose()
    }
}

#[data]
struct Picture {
    /// The view that is shown.
    view_orientation: View,
    /// The ids written on the picture.
    labelled: Vec<String>,
    /// How many more were visible but found no room; a larger picture fits more.
    crowded_out: usize,
    /// The file that was written, if one was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    file_path: Option<String>,
}

fn replaced_picture(cad: &Cad, _: &Context, input_data: &Snapshot) -> Result<Option<String>> {
    Ok(input_data.file(cad)?.and_then(|file| file.loss()))
}

/// Look at the model in a small shaded picture from a standard view, or at a drawing's sheet.
///
/// Use it to see whether the shape is right, or with `labels` to tell which id is which face or
/// edge. For exact sizes, use [`measure_entities`]. Needs: a model with a body, or a drawing.
/// Changes: nothing, unless `file_path` is given, when it writes or replaces that file. Returns: a
/// PNG image, and the ids `labelled` on it.
#[tool(overwrites, stable, loses = replaced_picture)]
fn export_image(
    cad: &Cad,
    context: &Context,
    /// How to look. Nothing is required: the default is an isometric view with no labels.
    input_data: Snapshot,
) -> Result<WithContent<Picture>> {
    let file = input_data.file(cad)?;
    let Snapshot {
        view_orientation,
        labels,
        width,
        height,
        ..
    } = input_data;
    let (legend, png) = cad.adapter.picture(
        context,
        Shot {
            view: view_orientation,
            width,
            height,
            labels,
        },
    )?;
    if let Some(file) = &file {
        file.write(&png)?;
    }
    let file_path = file.map(|file| file.shown().to_owned());
    let picture = Picture {
        view_orientation,
        labelled: legend.labelled,
        crowded_out: legend.crowded_out,
        file_path,
    };
    Ok(WithContent::new(picture).with(Content::image(png, "image/png")))
}

pub(super) fn all() -> Vec<Tool> {
    tools![
        list_faces,
        list_edges,
        measure_entities,
        get_mass_properties,
        set_material,
        export_image
    ]
}
