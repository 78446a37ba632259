//! A checked solid whose faces have names, and how the names pass through operations.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DVec3};

use super::occt::{History, Key, Level, Occt, Shape};
use crate::kernel::naming::{FeatureId, age, digest};
use crate::kernel::protocol::{Cause, Outcome};
use crate::model::geometry::Bounds;
use crate::model::topology::FaceKind;

/// A face's names, oldest first. A face that was merged from several answers to all of theirs.
pub(super) type Names = Rc<[Rc<str>]>;

/// One valid solid with a volume.
pub(super) struct Body {
    pub shape: Shape,
    /// The key of each face, in the kernel's order.
    pub keys: Vec<Key>,
    /// The names of each face, in the same order.
    pub names: Vec<Names>,
    pub volume: f64,
    pub bounds: Bounds,
}

/// What is known of where a new solid's faces should be, by which they get their names.
#[derive(Default)]
pub(super) struct Landmarks {
    /// The centres of its flat ends.
    pub caps: Vec<(DVec3, String)>,
    /// A point on each other face.
    pub sides: Vec<(DVec3, String)>,
}

pub(super) fn one_name(name: String) -> Names {
    Rc::new([Rc::from(name)])
}

impl Body {
    /// Checks a solid, and names its faces. Those given no name are named for their neighbours.
    pub(super) fn new(
        occt: &Occt,
        feature: FeatureId,
        shape: Shape,
        name: impl Fn(usize, Key) -> Option<Names>,
    ) -> Outcome<Self> {
        let volume = occt.volume(&shape)?;
        if volume.is_nan() || volume <= 0.0 || !occt.is_valid(&shape)? {
            return Err(Cause::Kernel.because("the result is not a valid solid"));
        }
        let keys = occt.keys(&shape, Level::Face)?;
        let known: Vec<_> = keys
            .iter()
            .enumerate()
            .map(|(index, key)| name(index, *key))
            .collect();
        let names = name_the_rest(occt, feature, &shape, known)?;
        Ok(Self {
            bounds: occt.bounds(&shape)?,
            shape,
            keys,
            names,
            volume,
        })
    }

    /// A solid fresh from a sketch. The kernel does not say which curve made which face.
    pub(super) fn from_sketch(
        occt: &Occt,
        feature: FeatureId,
        shape: &Shape,
        landmarks: &Landmarks,
    ) -> Outcome<Self> {
        let shape = only_solid(occt, shape)?;
        let faces = occt.parts(&shape, Level::Face)?;
        let mut names = vec![None; faces.len()];
        let mut flat = Vec::new();
        for (index, face) in faces.iter().enumerate() {
            if occt.face_kind(face)? == FaceKind::Plane {
                flat.push((index, occt.area_center(face)?));
            }
        }
        for (center, name) in &landmarks.caps {
            let nearest = flat
                .iter()
                .min_by(|a, b| a.1.distance(*center).total_cmp(&b.1.distance(*center)));
            if let Some((index, _)) = nearest {
                names[*index] = Some(name);
            }
        }
        for (face, name) in faces
            .iter()
            .zip(&mut names)
            .filter(|(_, name)| name.is_none())
        {
            *name = landmark_on(occt, face, &landmarks.sides)?;
        }
        Self::new(occt, feature, shape, |index, _| {
            names[index].map(|name| one_name(format!("{feature}/{name}")))
        })
    }

    /// A moved or reflected copy, whose names gain a prefix.
    pub(super) fn copy(&self, occt: &Occt, motion: DAffine3, prefix: &str) -> Outcome<Self> {
        let shape = occt.moved(&self.shape, motion)?;
        let rename = |names: &Names| {
            names
                .iter()
                .map(|name| Rc::from(format!("{prefix}/{name}")))
                .collect()
        };
        Ok(Self {
            keys: occt.keys(&shape, Level::Face)?,
            names: self.names.iter().map(rename).collect(),
            volume: self.volume,
            bounds: occt.bounds(&shape)?,
            shape,
        })
    }

    /// The oldest name of the face with each key.
    pub(super) fn names_by_key(&self) -> HashMap<Key, &str> {
        self.keys
            .iter()
            .copied()
            .zip(self.names.iter().map(|names| &*names[0]))
            .collect()
    }
}

/// The one solid in an operation's result, with its material on the inside.
fn only_solid(occt: &Occt, shape: &Shape) -> Outcome<Shape> {
    match occt.parts(shape, Level::Solid)?.as_slice() {
        [solid] if occt.volume(solid)? < 0.0 => occt.inside_out(solid),
        [solid] => Ok(solid.clone()),
        _ => Err(Cause::Kernel.because("the result is not one solid")),
    }
}

fn landmark_on<'a>(
    occt: &Occt,
    face: &Shape,
    sides: &'a [(DVec3, String)],
) -> Outcome<Option<&'a String>> {
    let bounds = occt.loose_bounds(face)?;
    let near: Vec<_> = sides
        .iter()
        .filter(|(at, _)| bounds.meets(&Bounds { min: *at, max: *at }, 1e-4))
        .collect();
    if let [(_, name)] = near.as_slice() {
        return Ok(Some(name));
    }
    for (at, name) in near {
        if occt.distance(&occt.vertex(*at)?, face)? < 1e-4 {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// Names the faces that no history accounts for, such as the corner where three fillets meet.
fn name_the_rest(
    occt: &Occt,
    feature: FeatureId,
    solid: &Shape,
    known: Vec<Option<Names>>,
) -> Outcome<Vec<Names>> {
    if known.iter().all(Option::is_some) {
        return Ok(known.into_iter().flatten().collect());
    }
    let faces = occt.parts(solid, Level::Face)?;
    let edges = faces
        .iter()
        .map(|face| occt.keys(face, Level::Edge))
        .collect::<Outcome<Vec<_>>>()?;
    let mut named_at: HashMap<Key, &str> = HashMap::new();
    for (names, edges) in known.iter().zip(&edges) {
        named_at.extend(
            names
                .iter()
                .flat_map(|names| edges.iter().map(|edge| (*edge, &*names[0]))),
        );
    }
    let by_neighbours = |edges: &[Key]| {
        let mut around: Vec<_> = edges
            .iter()
            .filter_map(|edge| named_at.get(edge).copied())
            .collect();
        around.sort_unstable();
        around.dedup();
        one_name(format!("{feature}/between:{}", digest(around.join("|"))))
    };
    Ok(known
        .iter()
        .zip(&edges)
        .map(|(names, edges)| names.clone().unwrap_or_else(|| by_neighbours(edges)))
        .collect())
}

/// The solids that an operation made of `inputs`, with their names carried over.
///
/// `born` names the faces that the operation made itself.
pub(super) fn descend(
    occt: &Occt,
    feature: FeatureId,
    inputs: &[&Rc<Body>],
    history: &History,
    born: impl IntoIterator<Item = (Key, String)>,
) -> Outcome<Vec<Rc<Body>>> {
    let before: HashMap<Key, &Names> = inputs
        .iter()
        .flat_map(|body| body.keys.iter().copied().zip(&body.names))
        .collect();
    let inherited = history
        .modified
        .iter()
        .filter_map(|(old, new)| Some((*new, Names::clone(before.get(old)?))));
    let mut after: HashMap<Key, Vec<Names>> = HashMap::new();
    for (key, names) in inherited.chain(born.into_iter().map(|(key, name)| (key, one_name(name)))) {
        after.entry(key).or_default().push(names);
    }
    let name = |_, key| {
        let kept = before.get(&key).copied();
        let gained = after.get(&key);
        match kept
            .into_iter()
            .chain(gained.into_iter().flatten())
            .collect::<Vec<_>>()
            .as_slice()
        {
            [] => None,
            [only] => Some(Names::clone(only)),
            several => {
                let mut merged: Vec<_> = several
                    .iter()
                    .flat_map(|names| names.iter().cloned())
                    .collect();
                merged.sort_by(|a, b| age(a).cmp(&age(b)));
                merged.dedup();
                Some(merged.into())
            }
        }
    };
    let solids = occt.parts(&history.shape, Level::Solid)?;
    solids
        .into_iter()
        .map(|solid| Body::new(occt, feature, solid, name).map(Rc::new))
        .collect()
}

pub(super) fn volume<'a>(bodies: impl IntoIterator<Item = &'a Rc<Body>>) -> f64 {
    bodies.into_iter().fold(0.0, |sum, body| sum + body.volume)
}
