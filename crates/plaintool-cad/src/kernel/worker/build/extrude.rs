//! Bosses and cuts straight out of a sketch.

use std::rc::Rc;

use super::Made;
use super::site::{Site, cap_name};
use super::tool::{Action, Tool};
use crate::kernel::protocol::{Cause, Outcome};
use crate::kernel::worker::body::{Body, Landmarks};
use crate::kernel::worker::occt::{Level, Occt, Shape};
use crate::model::definition::{CutExtrusion, EndCondition, Extrusion};
use crate::model::geometry::Frame;
use crate::profile::Region;

/// What a boss and a cut have in common.
struct Prism<'a> {
    sketch: &'a str,
    depth: f64,
    /// 1 along the sketch's normal, and -1 against it.
    sense: f64,
    both_directions: bool,
    end: EndCondition,
    draft: f64,
    action: Action,
}

pub(super) fn boss(site: &Site, boss: &Extrusion) -> Outcome<Made> {
    let prism = Prism {
        sketch: &boss.sketch_name,
        depth: boss.depth,
        sense: if boss.reverse_direction { -1.0 } else { 1.0 },
        both_directions: boss.both_directions,
        end: boss.end_condition,
        draft: boss.draft_angle,
        action: if boss.merge_result {
            Action::Add
        } else {
            Action::AddApart
        },
    };
    let advice = "It lies inside the part. Try the other `reverse_direction` or a greater `depth`; \
                  to remove material, use `create_cut_extrude`.";
    prism.tool(site)?.into_feature(site, advice)
}

pub(super) fn cut(site: &Site, cut: &CutExtrusion) -> Outcome<Made> {
    let prism = Prism {
        sketch: &cut.sketch_name,
        depth: cut.depth.unwrap_or_default(),
        sense: if cut.reverse_direction { 1.0 } else { -1.0 },
        both_directions: cut.both_directions,
        end: cut.end_condition,
        draft: cut.draft_angle,
        action: Action::Remove,
    };
    let advice = format!(
        "A cut goes against the sketch's normal unless it is reversed. Try `reverse_direction` {}, \
         a greater `depth`, or a profile that lies over the part.",
        !cut.reverse_direction
    );
    prism.tool(site)?.into_feature(site, &advice)
}

/// The plane with its normal along `sense`. Only its origin and normal are of use.
pub(super) fn facing(frame: &Frame, sense: f64) -> Frame {
    Frame {
        normal: frame.normal * sense,
        ..*frame
    }
}

/// A length from `frame` that passes through the whole part, and would still do so wherever on
/// the part a pattern put it.
pub(super) fn beyond(site: &Site, frame: &Frame) -> Outcome<f64> {
    let bounds = site.solids.bounds()?;
    Ok(frame.height_of(bounds.min.midpoint(bounds.max)).abs() + bounds.diagonal())
}

impl Prism<'_> {
    /// How far it goes from the sketch in one direction.
    fn length(&self, site: &Site, toward: &Frame) -> Outcome<f64> {
        Ok(match self.end {
            EndCondition::Blind => self.depth,
            EndCondition::MidPlane => self.depth / 2.0,
            EndCondition::ThroughAll if self.action == Action::Remove && self.draft == 0.0 => {
                beyond(site, toward)?
            }
            EndCondition::ThroughAll => site.reach(toward)?.max(0.0),
        })
    }

    fn tool(&self, site: &Site) -> Outcome<Tool> {
        let (frame, regions) = site.profile(self.sketch, "The profile")?;
        let two_sided = self.both_directions || self.end == EndCondition::MidPlane;
        let ahead = self.sense * self.length(site, &facing(&frame, self.sense))?;
        let behind = if two_sided {
            -self.sense * self.length(site, &facing(&frame, -self.sense))?
        } else {
            0.0
        };
        // A taper narrows away from the sketch on both sides, so each side is a solid of its own.
        let spans = if self.draft == 0.0 {
            vec![(behind, ahead, ["start", "end", ""])]
        } else {
            vec![
                (0.0, ahead, ["start", "end", ""]),
                (0.0, behind, ["end", "start", "back:"]),
            ]
        };
        let mut solids = Vec::new();
        for (from, to, names) in spans
            .into_iter()
            .filter(|(from, to, _)| (to - from).abs() > 1e-6)
        {
            for region in &regions {
                let straight = straight(site, &frame.offset(from), region, to - from, names)?;
                solids.push(Rc::new(self.tapered(
                    site,
                    straight,
                    &facing(&frame, to.signum()),
                )?));
            }
        }
        if solids.is_empty() {
            return Err(Cause::NoEffect.because(
                "No material lies that way from the sketch to go through. Try the other `reverse_direction`.",
            ));
        }
        Ok(Tool {
            action: self.action,
            solids,
        })
    }

    fn tapered(&self, site: &Site, body: Body, base: &Frame) -> Outcome<Body> {
        if self.draft == 0.0 {
            return Ok(body);
        }
        let occt = site.occt;
        let is_cap = |name: &str| name.contains("/start:") || name.contains("/end:");
        let faces = occt
            .parts(&body.shape, Level::Face)?
            .into_iter()
            .zip(&body.names);
        let sides: Vec<_> = faces
            .filter(|(_, names)| !is_cap(&names[0]))
            .map(|(face, _)| face)
            .collect();
        let tapered = occt
            .draft(&body.shape, &sides, self.draft, base)
            .and_then(|shape| {
                if turned_over(occt, &body.shape, &shape)? {
                    return Err(Cause::Kernel.because("the sides cross"));
                }
                Body::new(occt, site.id, shape, |index, _| {
                    body.names.get(index).cloned()
                })
            });
        tapered.map_err(|failure| match failure.cause {
            Cause::Kernel => Cause::Geometry.because(
                "The sides cannot be tapered this far without running into each other. Try a smaller \
                 `draft_angle` or `depth`. Only lines, arcs and circles can be tapered; for other \
                 curves, use `create_loft`.",
            ),
            _ => failure,
        })
    }
}

fn straight(
    site: &Site,
    frame: &Frame,
    region: &Region,
    length: f64,
    [near, far, side]: [&str; 3],
) -> Outcome<Body> {
    let (face, center) = site.face(frame, region)?;
    let by = frame.normal * length;
    let sides = region.segments().map(|s| {
        (
            frame.at(s.curve.at(0.5)) + by / 2.0,
            format!("{side}{}", s.name),
        )
    });
    let landmarks = Landmarks {
        caps: vec![
            (center, cap_name(near, &region.outer)),
            (center + by, cap_name(far, &region.outer)),
        ],
        sides: sides.collect(),
    };
    Body::from_sketch(site.occt, site.id, &site.occt.prism(&face, by)?, &landmarks)
}

/// Whether a taper went past the point where its sides meet, which the kernel can find valid.
fn turned_over(occt: &Occt, straight: &Shape, tapered: &Shape) -> Outcome<bool> {
    let (before, after) = (
        occt.parts(straight, Level::Edge)?,
        occt.parts(tapered, Level::Edge)?,
    );
    for (before, after) in before.iter().zip(&after) {
        let ([a, b], [c, d]) = (
            occt.edge_points(before, [0.25, 0.75])?,
            occt.edge_points(after, [0.25, 0.75])?,
        );
        if (b - a).dot(d - c) <= 0.0 {
            return Ok(true);
        }
    }
    Ok(false)
}
