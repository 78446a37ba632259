//! Turns a sketch's entities, drawn in any order, into closed regions or a path.
//!
//! The kernel builds something from almost any input, and it is often wrong. So everything that
//! can be decided in the plane is decided here, where an error can say which curve and where.

mod chain;
mod crossing;
mod curve;
mod spline;

pub use chain::Chain;
pub use crossing::polylines_cross;
pub use curve::{Curve, Segment};

use crate::model::geometry::{rounded, spot};
use crate::model::sketch::Sketch;

/// An area of a sketch: a loop, less the loops directly inside it.
#[derive(Debug, Clone)]
pub struct Region {
    /// Its outline.
    pub outer: Chain,
    /// The outlines of its holes.
    pub holes: Vec<Chain>,
}

impl Region {
    /// The segments of all its loops.
    pub fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.holes
            .iter()
            .chain([&self.outer])
            .flat_map(|chain| &chain.segments)
    }
}

/// The sketch's curves joined end to end, if none of them branch, cross or touch.
fn chains(sketch: &Sketch) -> Result<Vec<Chain>, String> {
    let chains = chain::join(sketch)?;
    if chains.is_empty() {
        return Err("is empty, or has only centerlines".to_owned());
    }
    Ok(chains)
}

fn check_crossings(chains: &[Chain]) -> Result<(), String> {
    match crossing::first(chains) {
        Some((a, b, at)) if a == b => Err(format!("crosses itself: {a} at {}", spot(at))),
        Some((a, b, at)) => Err(format!("crosses itself: {a} meets {b} at {}", spot(at))),
        None => Ok(()),
    }
}

/// The areas that a sketch encloses. A loop inside another is a hole, and one in a hole an island.
///
/// An error completes the sentence "The profile …".
pub fn regions(sketch: &Sketch) -> Result<Vec<Region>, String> {
    let loops = chains(sketch)?;
    check_closed(&loops)?;
    check_crossings(&loops)?;
    let around = crossing::enclosing(&loops);
    let mut regions: Vec<_> = loops
        .iter()
        .zip(&around)
        .map(|(outer, around)| {
            (around.len() % 2 == 0).then(|| Region {
                outer: outer.clone(),
                holes: Vec::new(),
            })
        })
        .collect();
    for (hole, outside) in loops.into_iter().zip(&around) {
        let parent = outside.iter().max_by_key(|index| around[**index].len());
        if let Some(region) = parent.and_then(|parent| regions[*parent].as_mut()) {
            region.holes.push(hole);
        }
    }
    Ok(regions.into_iter().flatten().collect())
}

/// The one chain of curves in a sketch, open or closed.
///
/// An error completes the sentence "The path …".
pub fn path(sketch: &Sketch) -> Result<Chain, String> {
    let mut chains = chains(sketch)?;
    if let [first, second, ..] = chains.as_slice() {
        return Err(format!(
            "is in {} pieces: {} is not joined to {}",
            chains.len(),
            first.segments[0].name,
            second.segments[0].name
        ));
    }
    check_crossings(&chains)?;
    Ok(chains.remove(0))
}

/// Names the narrowest gap, which is most likely the slip.
fn check_closed(chains: &[Chain]) -> Result<(), String> {
    let open = chains.iter().filter(|chain| !chain.closed);
    let loose: Vec<_> = open.flat_map(|chain| chain.ends()).collect();
    let pairs = loose
        .iter()
        .enumerate()
        .flat_map(|(i, a)| loose[..i].iter().map(move |b| (b, a)));
    let narrowest = pairs.min_by(|(a, b), (c, d)| a.1.distance(b.1).total_cmp(&c.1.distance(d.1)));
    match narrowest {
        Some(((a, from), (b, to))) => Err(format!(
            "is open: there is a gap of {} mm between {a} at {} and {b} at {}",
            rounded(from.distance(*to), 4),
            spot(*from),
            spot(*to)
        )),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests;
