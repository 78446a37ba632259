//! Writes the ids of visible faces or edges where they do not cover each other.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

use super::camera::Camera;
use super::canvas::{Canvas, Color, GLYPH};
use super::raster::Raster;
use super::{Marks, SAMPLES};
use crate::model::output::Legend;

const POINTER: Color = [205, 60, 20];
const TAG: Color = [255, 248, 214];
const TEXT: Color = [0, 0, 0];
const PADDING: f32 = 2.0;
/// More labels than this cannot be read, whatever the picture's size.
const MAX_LABELS: usize = 200;

/// An id, and the pixel that it points to.
type Anchor<'a> = (&'a str, Vec2);

pub(super) fn write(
    canvas: &mut Canvas,
    raster: &Raster,
    camera: &Camera,
    marks: &Marks,
) -> Legend {
    let anchors = match marks {
        Marks::None => Vec::new(),
        Marks::Faces(ids) => face_anchors(raster, ids),
        Marks::Edges(edges) => edge_anchors(raster, camera, edges),
    };
    let pointed = &anchors[..anchors.len().min(MAX_LABELS)];
    let mut taken: Vec<_> = pointed
        .iter()
        .map(|(_, at)| (*at - 2.0, *at + 2.0))
        .collect();
    let mut placed = Vec::new();
    for (id, at) in pointed {
        let size = vec2(id.len() as f32 * GLYPH, GLYPH) + 2.0 * PADDING;
        if let Some(corner) = find_room(*at, size, canvas.size(), &taken) {
            taken.push((corner - 1.0, corner + size + 1.0));
            placed.push((*id, *at, corner, size));
        }
    }
    for (_, at, corner, size) in &placed {
        canvas.line(*at, at.clamp(*corner, *corner + *size), POINTER);
        canvas.rectangle(*at - 2.0, Vec2::splat(4.0), POINTER);
    }
    for (id, _, corner, size) in &placed {
        canvas.rectangle(*corner - 1.0, *size + 2.0, POINTER);
        canvas.rectangle(*corner, *size, TAG);
        canvas.text(*corner + PADDING, id, TEXT);
    }
    Legend {
        labelled: placed.iter().map(|label| label.0.to_owned()).collect(),
        crowded_out: anchors.len() - placed.len(),
    }
}

/// The corner of the nearest free place for a label, trying first the side away from the model.
fn find_room(anchor: Vec2, size: Vec2, picture: Vec2, taken: &[(Vec2, Vec2)]) -> Option<Vec2> {
    let outward = (anchor - picture / 2.0).normalize_or(Vec2::X);
    let turns = [0.0, 0.8, -0.8, 1.6, -1.6, 2.4, -2.4, 3.1]
        .map(|turn| Vec2::from_angle(turn).rotate(outward));
    let mut corners = [8.0, 20.0, 36.0, 56.0].into_iter().flat_map(|gap| {
        turns.map(|way| {
            (anchor + way * gap + (way / way.abs().max_element() - 1.0) * size / 2.0).round()
        })
    });
    corners.find(|corner| {
        let far = *corner + size;
        let apart = |(min, max): &(Vec2, Vec2)| corner.cmpgt(*max).any() || far.cmplt(*min).any();
        corner.cmpge(Vec2::ONE).all() && far.cmplt(picture).all() && taken.iter().all(apart)
    })
}

/// The sample deepest inside each visible face, roomiest faces first.
fn face_anchors<'a>(raster: &Raster, ids: &'a [String]) -> Vec<Anchor<'a>> {
    let width = raster.width;
    let face = |index: usize| raster.hits[index].map(|hit| hit.face);
    // The steps from each sample to another face, in one pass down the picture and one back up.
    let mut clearance = vec![0u32; raster.hits.len()];
    let inner = width..raster.hits.len() - width;
    let via = |clearance: &[u32], here, next: usize| {
        if face(next) == face(here) {
            clearance[next] + 1
        } else {
            1
        }
    };
    for here in inner.clone().filter(|here| face(*here).is_some()) {
        clearance[here] = via(&clearance, here, here - 1).min(via(&clearance, here, here - width));
    }
    let mut deepest = BTreeMap::new();
    for (here, number) in inner.rev().filter_map(|here| Some((here, face(here)?))) {
        let back = via(&clearance, here, here + 1).min(via(&clearance, here, here + width));
        clearance[here] = clearance[here].min(back);
        let best = deepest.entry(number).or_insert((0, 0));
        *best = (clearance[here], here).max(*best);
    }
    let mut found: Vec<_> = deepest
        .into_iter()
        .filter(|(_, (clearance, _))| *clearance > 1)
        .collect();
    found.sort_by_key(|(_, (clearance, _))| std::cmp::Reverse(*clearance));
    let pixel =
        |index: usize| vec2((index % width) as f32, (index / width) as f32) / SAMPLES as f32;
    found
        .into_iter()
        .filter_map(|(face, (_, index))| Some((ids.get(face as usize)?.as_str(), pixel(index))))
        .collect()
}

/// A visible point on each edge that has one.
fn edge_anchors<'a>(
    raster: &Raster,
    camera: &Camera,
    edges: &'a [(String, Vec<Vec3>)],
) -> Vec<Anchor<'a>> {
    // An edge is seen where a sample next to it shows a surface at its depth. One that lies
    // straight behind an outline has only nearer surfaces, or none, next to it.
    let is_seen = |at: &Vec3| {
        let around = (-1..=1).flat_map(|dy| {
            (-1..=1)
                .map(move |dx| (at.y as isize + dy) * raster.width as isize + at.x as isize + dx)
        });
        around
            .filter_map(|index| *raster.hits.get(index as usize)?)
            .any(|hit| (hit.depth - at.z).abs() < 4.0)
    };
    let anchor = |(id, points): &'a (String, Vec<Vec3>)| {
        let seen = points
            .iter()
            .map(|point| camera.project(*point))
            .find(is_seen)?;
        Some((id.as_str(), seen.xy() / SAMPLES as f32))
    };
    edges.iter().filter_map(anchor).collect()
}
