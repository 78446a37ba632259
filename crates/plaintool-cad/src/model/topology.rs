//! The faces and edges of a model, as callers see them.

use plaintool::prelude::*;

/// The surface that a face lies on.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum FaceKind {
    /// Flat.
    #[schemars(description = "")]
    Plane,
    /// Part of a circular cylinder.
    #[schemars(description = "")]
    Cylinder,
    /// Part of a cone.
    #[schemars(description = "")]
    Cone,
    /// Part of a sphere.
    #[schemars(description = "")]
    Sphere,
    /// Part of a torus.
    #[schemars(description = "")]
    Torus,
    /// Any other surface.
    #[schemars(description = "")]
    Freeform,
}

/// One face of a body.
#[data]
#[derive(Debug, Clone)]
pub struct FaceInfo {
    /// Its id, which stays the same through edits.
    pub id: String,
    /// The surface that it lies on.
    pub kind: FaceKind,
    /// Centre of its area as [x, y, z] in mm.
    pub center: [f64; 3],
    /// Area in mm².
    pub area: f64,
    /// A plane's outward direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normal: Option<[f64; 3]>,
    /// A cylinder's or cone's axis direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axis: Option<[f64; 3]>,
    /// A cylinder's radius in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f64>,
    /// Name of the feature that made it.
    pub feature: String,
}

/// The curve that an edge lies on.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    /// Straight.
    #[schemars(description = "")]
    Line,
    /// A full circle.
    Circle,
    /// Part of a circle.
    #[schemars(description = "")]
    Arc,
    /// All or part of an ellipse.
    #[schemars(description = "")]
    Ellipse,
    /// Any other curve.
    Spline,
}

/// How two faces meet at an edge.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Corner {
    /// An outside corner.
    Convex,
    /// An inside corner.
    Concave,
    /// No corner: the faces are tangent.
    Smooth,
}

/// One edge of a body.
#[data]
#[derive(Debug, Clone)]
pub struct EdgeInfo {
    /// Its id, which stays the same through edits.
    pub id: String,
    /// The curve that it lies on.
    pub kind: EdgeKind,
    /// Centre of its length as [x, y, z] in mm.
    pub center: [f64; 3],
    /// Length in mm.
    pub length: f64,
    /// A line's direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<[f64; 3]>,
    /// A circle's or arc's axis direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axis: Option<[f64; 3]>,
    /// A circle's or arc's radius in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f64>,
    /// How its faces meet, at its middle.
    pub corner: Corner,
    /// Ids of the faces that meet at it.
    pub faces: Vec<String>,
}

/// The error for an id that no face or edge of the model has.
pub fn unknown_id(id: &str) -> Error {
    Error::not_found(format!(
        "No face or edge has the id {id:?}. A later feature may have removed or split it. Use \
         `list_faces` or `list_edges` for the present ids."
    ))
    .code("ENTITY_NOT_FOUND")
}
