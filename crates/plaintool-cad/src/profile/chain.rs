//! Joins a sketch's curves end to end.

use glam::DVec2;

use super::curve::{Curve, Segment};
use crate::model::geometry::spot;
use crate::model::sketch::{Entity, Joints, Sketch};

/// Curves that each start where the one before ends.
#[derive(Debug, Clone)]
pub struct Chain {
    /// The curves, in order. There is at least one.
    pub segments: Vec<Segment>,
    /// Whether the last ends where the first starts.
    pub closed: bool,
}

impl Chain {
    /// The name of the curve at each end, and the point there.
    pub fn ends(&self) -> [(&str, DVec2); 2] {
        let (first, last) = (&self.segments[0], &self.segments[self.segments.len() - 1]);
        [
            (&first.name, first.curve.at(0.0)),
            (&last.name, last.curve.at(1.0)),
        ]
    }

    /// Makes the chain run the other way.
    pub fn reverse(&mut self) {
        self.segments.reverse();
        for segment in &mut self.segments {
            segment.curve = segment.curve.reversed();
        }
    }

    /// Points along it, close enough together to stand for it.
    pub fn outline(&self) -> impl Iterator<Item = DVec2> {
        self.segments
            .iter()
            .flat_map(|Segment { curve, .. }| curve.samples().map(|t| curve.at(t)))
    }

    /// Whether a closed chain runs counter-clockwise.
    pub fn is_counter_clockwise(&self) -> bool {
        let points: Vec<_> = self.outline().collect();
        points
            .windows(2)
            .map(|pair| pair[0].perp_dot(pair[1]))
            .sum::<f64>()
            > 0.0
    }
}

/// Every chain in the sketch. An error completes the sentence "The profile …".
pub(super) fn join(sketch: &Sketch) -> Result<Vec<Chain>, String> {
    let mut chains = Vec::new();
    let mut joints = Joints::default();
    let mut links = Vec::new();
    for entity in sketch.entities.iter().filter(|entity| !entity.construction) {
        let Some(ends) = entity.figure.ends() else {
            chains.push(whole(entity));
            continue;
        };
        let ends = ends.map(|end| joints.at(end));
        let mut figure = entity.figure.clone();
        figure.set_ends(ends.map(|joint| joints.points[joint]));
        let curve = Curve::of(&figure).remove(0);
        links.push((
            Segment {
                name: entity.id.clone(),
                curve,
            },
            ends,
        ));
    }

    let mut meeting = vec![Vec::new(); joints.len()];
    for (link, (_, ends)) in links.iter().enumerate() {
        ends.iter().for_each(|joint| meeting[*joint].push(link));
    }
    if let Some(joint) = meeting.iter().position(|links| links.len() > 2) {
        let names: Vec<_> = meeting[joint]
            .iter()
            .map(|link| &*links[*link].0.name)
            .collect();
        let at = spot(joints.points[joint]);
        return Err(format!("branches: {} all end at {at}", names.join(", ")));
    }

    // An open chain has to be walked from one of its ends; what then remains is closed.
    let loose = (0..meeting.len()).filter(|joint| meeting[*joint].len() == 1);
    let mut used = vec![false; links.len()];
    for start in loose.chain(0..meeting.len()) {
        let mut joint = start;
        let mut segments = Vec::new();
        while let Some(&link) = meeting[joint].iter().find(|link| !used[**link]) {
            used[link] = true;
            let (Segment { name, curve }, [from, to]) = &links[link];
            let forward = *from == joint;
            let curve = if forward {
                curve.clone()
            } else {
                curve.reversed()
            };
            segments.push(Segment {
                name: name.clone(),
                curve,
            });
            joint = if forward { *to } else { *from };
        }
        if !segments.is_empty() {
            chains.push(Chain {
                segments,
                closed: joint == start,
            });
        }
    }
    Ok(chains)
}

/// The loop of a figure that is closed by itself.
fn whole(entity: &Entity) -> Chain {
    let curves = Curve::of(&entity.figure);
    let several = curves.len() > 1;
    let name = |side| {
        if several {
            format!("{}.{side}", entity.id)
        } else {
            entity.id.clone()
        }
    };
    let segments = curves.into_iter().zip(1..).map(|(curve, n)| Segment {
        name: name(n),
        curve,
    });
    Chain {
        segments: segments.collect(),
        closed: true,
    }
}
