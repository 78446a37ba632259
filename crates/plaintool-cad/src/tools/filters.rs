//! Picks faces and edges by what a person would say of them.

use glam::DVec3;
use plaintool::prelude::*;

use crate::model::geometry::parallel;
use crate::model::topology::{Corner, EdgeInfo, EdgeKind, FaceInfo, FaceKind};

/// Positions and radii within this many millimetres are the same.
const SAME: f64 = 1e-3;

#[data]
#[derive(Clone, Copy)]
#[serde(rename_all = "snake_case")]
enum Side {
    Top,
    Bottom,
    Front,
    Back,
    Right,
    Left,
}

impl Side {
    fn direction(self) -> DVec3 {
        match self {
            Self::Top => DVec3::Y,
            Self::Bottom => DVec3::NEG_Y,
            Self::Front => DVec3::Z,
            Self::Back => DVec3::NEG_Z,
            Self::Right => DVec3::X,
            Self::Left => DVec3::NEG_X,
        }
    }
}

#[data]
#[derive(Clone, Copy)]
enum Direction {
    X,
    Y,
    Z,
}

impl Direction {
    fn is_along(self, vector: Option<[f64; 3]>) -> bool {
        vector.is_some_and(|vector| parallel(vector.into(), DVec3::AXES[self as usize]))
    }
}

#[data]
pub(super) struct FaceQuery {
    /// Of the faces that match, keep those furthest to this side: top is +Y, bottom -Y, front +Z,
    /// back -Z, right +X, left -X.
    side: Option<Side>,
    /// Keep flat faces that look this way, at any height. The names are as for side.
    facing: Option<Side>,
    /// Keep faces on this kind of surface.
    kind: Option<FaceKind>,
    /// Keep cylinders of this radius, in mm.
    radius: Option<f64>,
    /// Keep faces made by this feature, such as "Hole1", or on this component.
    pub feature: Option<String>,
    /// Sort by the distance of each centre from this [x, y, z] in mm, nearest first.
    near: Option<[f64; 3]>,
    #[arg(flatten)]
    pub paging: Paging,
}

impl FaceQuery {
    pub(super) fn select(&self, mut faces: Vec<FaceInfo>) -> Vec<FaceInfo> {
        faces.retain(|face| {
            let looks = |side: Side| {
                face.normal
                    .is_some_and(|normal| side.direction().distance(normal.into()) < 1e-6)
            };
            self.facing.is_none_or(looks)
                && self.kind.is_none_or(|kind| face.kind == kind)
                && has_radius(face.radius, self.radius)
                && is_made_by(face, self.feature.as_deref())
        });
        arrange(faces, |face| face.center.into(), self.side, self.near)
    }
}

#[data]
pub(super) struct EdgeQuery {
    /// Keep straight edges along this axis.
    parallel_to: Option<Direction>,
    /// Of the edges that match, keep those furthest to this side: top is +Y, bottom -Y, front +Z,
    /// back -Z, right +X, left -X.
    side: Option<Side>,
    /// Keep edges on this kind of curve.
    kind: Option<EdgeKind>,
    /// Keep edges where the faces meet like this.
    corner: Option<Corner>,
    /// Keep circles and arcs of this radius, in mm.
    radius: Option<f64>,
    /// Keep the edges around the face with this id.
    pub face: Option<String>,
    /// Keep the edges of the faces made by this feature, such as "Hole1", or on this component.
    pub feature: Option<String>,
    /// Sort by the distance of each centre from this [x, y, z] in mm, nearest first.
    near: Option<[f64; 3]>,
    #[arg(flatten)]
    pub paging: Paging,
}

impl EdgeQuery {
    /// `faces` need hold nothing unless the query has a `face` or a `feature`.
    pub(super) fn select(&self, mut edges: Vec<EdgeInfo>, faces: &[FaceInfo]) -> Vec<EdgeInfo> {
        let made = faces
            .iter()
            .filter(|face| is_made_by(face, self.feature.as_deref()));
        let made: std::collections::HashSet<_> = made.map(|face| &face.id).collect();
        edges.retain(|edge| {
            self.parallel_to
                .is_none_or(|axis| axis.is_along(edge.direction))
                && self.kind.is_none_or(|kind| edge.kind == kind)
                && self.corner.is_none_or(|corner| edge.corner == corner)
                && has_radius(edge.radius, self.radius)
                && self
                    .face
                    .as_ref()
                    .is_none_or(|face| edge.faces.iter().any(|id| is_same_name(id, face)))
                && (self.feature.is_none() || edge.faces.iter().any(|id| made.contains(id)))
        });
        arrange(edges, |edge| edge.center.into(), self.side, self.near)
    }
}

/// Whether a name or an id is the one that a caller wrote.
pub(super) fn is_same_name(name: &str, written: &str) -> bool {
    name.eq_ignore_ascii_case(written.trim())
}

pub(super) fn is_made_by(face: &FaceInfo, feature: Option<&str>) -> bool {
    // In an assembly the feature comes after its component's path, and any start of that will do.
    let ends = face
        .feature
        .match_indices('/')
        .map(|(end, _)| end)
        .chain([face.feature.len()]);
    feature.is_none_or(|feature| {
        ends.into_iter()
            .any(|end| is_same_name(&face.feature[..end], feature))
    })
}

fn has_radius(actual: Option<f64>, wanted: Option<f64>) -> bool {
    wanted.is_none_or(|wanted| actual.is_some_and(|actual| (actual - wanted).abs() <= SAME))
}

fn arrange<T>(
    mut items: Vec<T>,
    center: impl Fn(&T) -> DVec3,
    side: Option<Side>,
    near: Option<[f64; 3]>,
) -> Vec<T> {
    if let Some(side) = side {
        let height = |item: &T| center(item).dot(side.direction());
        let furthest = items.iter().map(height).fold(f64::MIN, f64::max);
        items.retain(|item| height(item) >= furthest - SAME);
    }
    if let Some(point) = near.map(DVec3::from) {
        items.sort_by(|a, b| {
            center(a)
                .distance(point)
                .total_cmp(&center(b).distance(point))
        });
    }
    items
}
