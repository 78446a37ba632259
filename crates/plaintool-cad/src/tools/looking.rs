//! Finding faces and edges.

use plaintool::Tool;
use plaintool::prelude::*;

use super::filters::{EdgeQuery, FaceQuery, is_made_by, is_same_name};
use crate::Cad;
use crate::model::topology::{EdgeInfo, FaceInfo, unknown_id};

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
/// `side` "top". For ids to round or bevel, use [`list_edges`]. Read-only. Returns: `count` and
/// `items`, each with `id`, `kind`, `center`, `area`, `feature`, and a `normal` or a `radius`.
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
/// Read-only. Returns: `count` and `items`, each with `id`, `kind`, `center`, `length`, `corner`,
/// and a `direction` or a `radius`.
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

pub(super) fn all() -> Vec<Tool> {
    tools![list_faces, list_edges]
}
