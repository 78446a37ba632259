//! A part's faces and edges, each with an id for callers and a reference that outlasts edits.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::body::{Body, Names};
use super::occt::{Key, Level, Occt, Shape};
use crate::kernel::naming::{LONG_ID, SHORT_ID, Selector, age, digest};
use crate::kernel::protocol::Outcome;
use crate::model::geometry::rounded;

/// A face or an edge.
pub(super) struct Element {
    pub shape: Shape,
    pub key: Key,
    /// The index of its body.
    pub body: usize,
    /// The index of the face itself, or of the edge's two faces.
    pub faces: Vec<usize>,
    /// The faces that share an edge with the face, or that the edge ends on.
    neighbours: BTreeSet<usize>,
    pub selector: Selector,
    pub id: String,
}

/// Every face, then every edge between two faces. The seam of a cylinder is not an edge to a user.
#[derive(Default)]
pub(super) struct Topology {
    elements: Vec<Element>,
    /// The names of each face.
    names: Vec<Names>,
    faces_named: HashMap<Rc<str>, Vec<usize>>,
    edges_between: HashMap<[usize; 2], Vec<usize>>,
    by_id: HashMap<String, usize>,
}

fn element(shape: Shape, key: Key, body: usize, faces: Vec<usize>) -> Element {
    let selector = Selector {
        faces: Vec::new(),
        beside: Vec::new(),
        rank: None,
    };
    Element {
        shape,
        key,
        body,
        faces,
        neighbours: BTreeSet::new(),
        selector,
        id: String::new(),
    }
}

impl Topology {
    pub(super) fn of(occt: &Occt, bodies: &[Rc<Body>]) -> Outcome<Self> {
        let mut topology = Self::default();
        let mut edges = Vec::new();
        for (index, body) in bodies.iter().enumerate() {
            edges.extend(topology.add_faces(occt, index, body)?);
        }
        for edge in edges {
            let pair = [edge.faces[0], edge.faces[1]];
            topology
                .edges_between
                .entry(pair)
                .or_default()
                .push(topology.elements.len());
            topology.elements.push(edge);
        }
        topology.label(occt)?;
        Ok(topology)
    }

    /// Adds a body's faces, and returns its edges.
    fn add_faces(&mut self, occt: &Occt, index: usize, body: &Body) -> Outcome<Vec<Element>> {
        let mut at_edge: HashMap<Key, Vec<usize>> = HashMap::new();
        let mut at_vertex: HashMap<Key, Vec<usize>> = HashMap::new();
        let faces = occt.parts(&body.shape, Level::Face)?;
        for ((shape, key), names) in faces.into_iter().zip(&body.keys).zip(&body.names) {
            let face = self.elements.len();
            for (map, level) in [(&mut at_edge, Level::Edge), (&mut at_vertex, Level::Vertex)] {
                occt.keys(&shape, level)?
                    .into_iter()
                    .for_each(|key| map.entry(key).or_default().push(face));
            }
            names
                .iter()
                .for_each(|name| self.faces_named.entry(name.clone()).or_default().push(face));
            self.names.push(names.clone());
            self.elements.push(element(shape, *key, index, vec![face]));
        }
        let mut edges = Vec::new();
        for (shape, key) in occt
            .parts(&body.shape, Level::Edge)?
            .into_iter()
            .zip(occt.keys(&body.shape, Level::Edge)?)
        {
            let Some(&[a, b, ..]) = at_edge.get(&key).map(Vec::as_slice) else {
                continue;
            };
            self.elements[a].neighbours.insert(b);
            self.elements[b].neighbours.insert(a);
            let ends = occt.keys(&shape, Level::Vertex)?;
            let mut edge = element(shape, key, index, vec![a, b]);
            edge.neighbours
                .extend(ends.iter().filter_map(|end| at_vertex.get(end)).flatten());
            edges.push(edge);
        }
        Ok(edges)
    }

    /// Gives every element its selector and its id.
    fn label(&mut self, occt: &Occt) -> Outcome<()> {
        let mut digests = Vec::new();
        for index in 0..self.elements.len() {
            let (selector, mark) = self.select(occt, index)?;
            let prefix = if index < self.names.len() { "F-" } else { "E-" };
            digests.push(format!(
                "{prefix}{}",
                digest(format!("{}#{mark}", selector.faces.join("|")))
            ));
            self.elements[index].selector = selector;
        }
        let mut uses: HashMap<&str, usize> = HashMap::new();
        digests
            .iter()
            .for_each(|long| *uses.entry(&long[..2 + SHORT_ID]).or_default() += 1);
        for (index, long) in digests.iter().enumerate() {
            let length = if uses[&long[..2 + SHORT_ID]] == 1 {
                SHORT_ID
            } else {
                LONG_ID
            };
            self.elements[index].id = long[..2 + length].to_owned();
            self.by_id.insert(self.elements[index].id.clone(), index);
        }
        Ok(())
    }

    /// An element's selector, and the least that tells it from others of its name. An id is made
    /// of only that much, so that it changes as seldom as it can.
    fn select(&self, occt: &Occt, index: usize) -> Outcome<(Selector, String)> {
        let element = &self.elements[index];
        let mut faces: Vec<_> = element
            .faces
            .iter()
            .map(|face| self.names[*face][0].to_string())
            .collect();
        faces.sort();
        let namesakes = self.named(&faces);
        let mut selector = Selector {
            faces,
            beside: Vec::new(),
            rank: None,
        };
        if namesakes.len() == 1 {
            return Ok((selector, String::new()));
        }
        let sharers = |name: &str| {
            namesakes
                .iter()
                .filter(|other| self.is_beside(**other, name))
                .count()
        };
        let mut beside: Vec<_> = element
            .neighbours
            .iter()
            .map(|face| &*self.names[*face][0])
            .collect();
        beside.sort_by_key(|name| age(name));
        beside.dedup();
        beside.retain(|name| sharers(name) < namesakes.len());
        selector.beside = beside.iter().map(|name| (*name).to_owned()).collect();
        let alike = self.closest(occt, &namesakes, &selector.beside)?;
        if alike.len() > 1 {
            selector.rank = alike
                .iter()
                .position(|other| *other == index)
                .map(|rank| (rank, alike.len()));
        }
        let mark = match beside.iter().find(|name| sharers(name) == 1) {
            Some(own) => (*own).to_owned(),
            None => format!("{}#{:?}", beside.join("|"), selector.rank),
        };
        Ok((selector, mark))
    }

    /// The faces with one name, or the edges between faces with two.
    fn named(&self, names: &[String]) -> Vec<usize> {
        let faces = |name: &String| {
            self.faces_named
                .get(name.as_str())
                .map_or(&[][..], Vec::as_slice)
        };
        match names {
            [name] => faces(name).to_vec(),
            [a, b] => {
                let pairs = faces(a)
                    .iter()
                    .flat_map(|a| faces(b).iter().map(move |b| [*a.min(b), *a.max(b)]));
                let edges: BTreeSet<_> = pairs
                    .filter_map(|pair| self.edges_between.get(&pair))
                    .flatten()
                    .collect();
                edges.into_iter().copied().collect()
            }
            _ => Vec::new(),
        }
    }

    fn is_beside(&self, element: usize, name: &str) -> bool {
        let faces = self.faces_named.get(name);
        faces.is_some_and(|faces| {
            faces
                .iter()
                .any(|face| self.elements[element].neighbours.contains(face))
        })
    }

    /// The candidates that lie beside the most of these faces, in order of position.
    fn closest(&self, occt: &Occt, candidates: &[usize], beside: &[String]) -> Outcome<Vec<usize>> {
        let score = |element: usize| {
            beside
                .iter()
                .filter(|name| self.is_beside(element, name))
                .count()
        };
        let best = candidates
            .iter()
            .map(|element| score(*element))
            .max()
            .unwrap_or(0);
        if best == 0 && !beside.is_empty() {
            return Ok(Vec::new());
        }
        let mut placed = Vec::new();
        for &index in candidates.iter().filter(|element| score(**element) == best) {
            let shape = &self.elements[index].shape;
            let center = if index < self.names.len() {
                occt.area_center(shape)?
            } else {
                occt.length(shape)?.1
            };
            placed.push((center.to_array().map(|value| rounded(value, 4)), index));
        }
        placed.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        Ok(placed.into_iter().map(|(_, index)| index).collect())
    }

    /// What a selector stands for now: nothing if it is gone or in doubt, and every piece if an
    /// edit has split it.
    pub(super) fn resolve(&self, occt: &Occt, selector: &Selector) -> Outcome<Vec<&Element>> {
        let found = self.closest(occt, &self.named(&selector.faces), &selector.beside)?;
        let chosen = match selector.rank {
            Some((rank, among)) if among == found.len() => {
                found.get(rank..=rank).unwrap_or_default()
            }
            Some(_) => &[],
            None => &found[..],
        };
        Ok(chosen.iter().map(|index| &self.elements[*index]).collect())
    }

    pub(super) fn has_face(&self, name: &str) -> bool {
        self.faces_named.contains_key(name)
    }

    pub(super) fn with_id(&self, id: &str) -> Option<&Element> {
        self.by_id
            .get(&id.trim().to_ascii_uppercase())
            .map(|index| &self.elements[*index])
    }

    pub(super) fn faces(&self) -> &[Element] {
        &self.elements[..self.names.len()]
    }

    pub(super) fn edges(&self) -> &[Element] {
        &self.elements[self.names.len()..]
    }
}
