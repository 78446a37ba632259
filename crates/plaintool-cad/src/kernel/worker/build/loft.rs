//! A solid through a series of profiles.

use super::Made;
use super::site::{Site, cap_name, unfit};
use super::tool::{Action, Tool, hollowed};
use crate::kernel::protocol::{Cause, Outcome};
use crate::kernel::worker::body::{Body, Landmarks};
use crate::model::definition::Loft;
use crate::model::geometry::Frame;
use crate::profile::{Chain, Region};

pub(super) fn loft(site: &Site, loft: &Loft) -> Outcome<Made> {
    let mut outlines = Vec::new();
    let mut holes = Vec::new();
    for (word, number) in loft.profiles.iter().zip(1..) {
        let subject = format!("Profile {number}");
        let (frame, mut regions) = site.profile(word, &subject)?;
        let (Some(region), []) = (regions.pop(), regions.as_slice()) else {
            return Err(unfit(
                &subject,
                "has several separate loops, and a loft takes one from each sketch",
            ));
        };
        holes.extend(region.holes.into_iter().map(|hole| (frame, hole)));
        outlines.push((frame, region.outer));
        if !holes.is_empty() && (holes.len() != number || holes[number - 1].0 != frame) {
            return Err(unfit(
                &subject,
                "does not match the others: each must have one hole, or none may",
            ));
        }
    }
    check_order(&outlines)?;
    let hole = if holes.is_empty() {
        Vec::new()
    } else {
        vec![skin(site, &holes, loft.ruled)?]
    };
    let solids = hollowed(site, skin(site, &outlines, loft.ruled)?, hole)?;
    Tool {
        action: Action::remove_if(loft.cut),
        solids,
    }
    .into_feature(site, "Check the profiles' places, and `cut`.")
}

/// Refuses a loft that is flat or that doubles back, which the kernel can find valid.
fn check_order(sections: &[(Frame, Chain)]) -> Outcome<()> {
    // The side of one section's plane that another lies on, unless it reaches across.
    let side = |base: usize, other: usize| {
        let (plane, (frame, chain)) = (&sections[base].0, &sections[other]);
        let heights: Vec<_> = chain
            .outline()
            .map(|point| plane.height_of(frame.at(point)))
            .collect();
        [1, -1].into_iter().find(|sign| {
            heights
                .iter()
                .all(|height| height * f64::from(*sign) > 1e-6)
        })
    };
    for index in 1..sections.len() {
        let problem = if side(index - 1, index).is_none() && side(index, index - 1).is_none() {
            "lies on or across the plane of the one before. Sketch each on a plane of its own, made with `create_reference_plane`"
        } else if index >= 2
            && side(index - 1, index).is_some_and(|ahead| side(index - 1, index - 2) == Some(ahead))
        {
            "turns back on the ones before. List the `profiles` in order along the loft"
        } else {
            continue;
        };
        return Err(Cause::Geometry.because(format!("Profile {} {problem}.", index + 1)));
    }
    Ok(())
}

fn skin(site: &Site, sections: &[(Frame, Chain)], ruled: bool) -> Outcome<Body> {
    let (first, last) = (&sections[0], &sections[sections.len() - 1]);
    let mut landmarks = Landmarks::default();
    for (which, (frame, chain)) in [("start", first), ("end", last)] {
        let (_, center) = site.face(
            frame,
            &Region {
                outer: chain.clone(),
                holes: Vec::new(),
            },
        )?;
        landmarks.caps.push((center, cap_name(which, &first.1)));
    }
    // A smooth skin has one band of faces; a ruled one has a band after each section.
    let bands = if ruled { sections.len() - 1 } else { 1 };
    for (band, (frame, chain)) in sections[..bands].iter().enumerate() {
        landmarks.sides.extend(chain.segments.iter().map(|side| {
            (
                frame.at(side.curve.at(0.45)),
                format!("band{band}:{}", side.name),
            )
        }));
    }
    let wires = sections
        .iter()
        .map(|(frame, chain)| site.wire(frame, chain, true));
    let shape = site
        .occt
        .loft(&wires.collect::<Outcome<Vec<_>>>()?, ruled)?;
    Body::from_sketch(site.occt, site.id, &shape, &landmarks)
}
