//! A profile carried along a path that lies in one plane.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Made;
use super::site::{Site, cap_name, unfit};
use super::tool::{Action, Tool, hollowed};
use crate::kernel::protocol::{Cause, Outcome};
use crate::kernel::worker::body::{Body, Landmarks};
use crate::model::definition::Sweep;
use crate::model::geometry::{Frame, spot};
use crate::model::sketch::JOIN_TOLERANCE;
use crate::profile::{self, Chain, Curve, Region, Segment, polylines_cross};

/// A path that starts on its profile's plane.
struct Path {
    frame: Frame,
    chain: Chain,
}

pub(super) fn sweep(site: &Site, sweep: &Sweep) -> Outcome<Made> {
    let (frame, regions) = site.profile(&sweep.sketch_name, "The profile")?;
    let (path_frame, sketch) = site.sketch(&sweep.path)?;
    let chain = profile::path(sketch).map_err(|problem| unfit("The path", &problem))?;
    let path = Path::starting_on(path_frame, chain, &frame, site.face(&frame, &regions[0])?.1)?;
    let spine = site.occt.wire(&path.frame, &path.chain)?;
    let swept = |chain: &Chain| {
        let (_, center) = site.face(
            &frame,
            &Region {
                outer: chain.clone(),
                holes: Vec::new(),
            },
        )?;
        let shape = site
            .occt
            .sweep(&site.wire(&frame, chain, true)?, &spine, path.frame.normal)?;
        Body::from_sketch(
            site.occt,
            site.id,
            &shape,
            &path.landmarks(&frame, chain, center),
        )
    };
    let mut solids = Vec::new();
    for region in &regions {
        path.check_room(region.outer.outline().map(|point| frame.at(point)))?;
        let holes = region.holes.iter().map(swept).collect::<Outcome<_>>()?;
        solids.extend(hollowed(site, swept(&region.outer)?, holes)?);
    }
    Tool {
        action: Action::remove_if(sweep.cut),
        solids,
    }
    .into_feature(site, "Check the path's place, and `cut`.")
}

impl Path {
    /// Makes the chain start on the profile's plane, at the place nearest to `center`.
    fn starting_on(
        frame: Frame,
        mut chain: Chain,
        profile: &Frame,
        center: DVec3,
    ) -> Outcome<Self> {
        let target = frame.placement().inverse().transform_point3(center).xy();
        if let [
            Segment {
                name,
                curve:
                    Curve::Arc {
                        center,
                        start,
                        sweep,
                    },
            },
        ] = chain.segments.as_slice()
            && *sweep == TAU
        {
            let spoke = (target - *center).normalize_or(DVec2::X) * center.distance(*start);
            let half = |spoke| Segment {
                name: name.clone(),
                curve: Curve::Arc {
                    center: *center,
                    start: *center + spoke,
                    sweep: TAU / 2.0,
                },
            };
            chain.segments = vec![half(spoke), half(-spoke)];
        }
        let starts: Vec<_> = if chain.closed {
            chain
                .segments
                .iter()
                .map(|segment| segment.curve.at(0.0))
                .collect()
        } else {
            chain.ends().map(|(_, point)| point).to_vec()
        };
        let on_plane =
            |index: &usize| profile.height_of(frame.at(starts[*index])).abs() <= JOIN_TOLERANCE;
        let nearer = |a: &usize, b: &usize| {
            starts[*a]
                .distance(target)
                .total_cmp(&starts[*b].distance(target))
        };
        match (0..starts.len()).filter(on_plane).min_by(nearer) {
            Some(index) if chain.closed => chain.segments.rotate_left(index),
            Some(0) => {}
            Some(_) => chain.reverse(),
            None => {
                let problem = format!(
                    "has no curve that ends on the profile's plane; it starts at {}",
                    spot(starts[0])
                );
                return Err(unfit("The path", &problem));
            }
        }
        let heading = frame.at(chain.segments[0].curve.tangent(0.0)) - frame.origin;
        if heading.dot(profile.normal).abs() < 0.01 {
            return Err(Cause::Geometry.because(
                "The path sets off along the profile's plane. Draw the profile on a plane that faces the path's start.",
            ));
        }
        Ok(Self { frame, chain })
    }

    /// A point of the profile as the path's start sees it: ahead, to the left and above.
    fn relative(&self, point: DVec3) -> DVec3 {
        let start = &self.chain.segments[0].curve;
        let local = self.frame.placement().inverse().transform_point3(point);
        let offset = local.xy() - start.at(0.0);
        let heading = start.tangent(0.0);
        DVec3::new(offset.dot(heading), heading.perp_dot(offset), local.z)
    }

    /// Where a point of the profile is when it has been carried to `t` on one of the path's curves.
    fn carried(&self, point: DVec3, curve: &Curve, t: f64) -> DVec3 {
        let relative = self.relative(point);
        self.frame
            .offset(relative.z)
            .at(curve.at(t) + curve.tangent(t).rotate(relative.xy()))
    }

    fn landmarks(&self, frame: &Frame, outline: &Chain, center: DVec3) -> Landmarks {
        let mut landmarks = Landmarks::default();
        for leg in &self.chain.segments {
            landmarks.sides.extend(outline.segments.iter().map(|side| {
                (
                    self.carried(frame.at(side.curve.at(0.5)), &leg.curve, 0.5),
                    format!("{}:{}", side.name, leg.name),
                )
            }));
        }
        if let (false, Some(last)) = (self.chain.closed, self.chain.segments.last()) {
            let end = self.carried(center, &last.curve, 1.0);
            landmarks.caps = vec![
                (center, cap_name("start", outline)),
                (end, cap_name("end", outline)),
            ];
        }
        landmarks
    }

    /// Refuses a sweep that would pass through itself, which the kernel finds valid.
    fn check_room(&self, outline: impl Iterator<Item = DVec3>) -> Outcome<()> {
        let (right, left) = outline
            .map(|point| self.relative(point).y)
            .fold((f64::MAX, f64::MIN), |(right, left), side| {
                (right.min(side), left.max(side))
            });
        let (left, mut right) = (self.rails(left)?, self.rails(right)?);
        if !self.chain.closed {
            let start = |rails: &[Vec<DVec2>]| rails[0][0];
            let end = |rails: &[Vec<DVec2>]| {
                rails
                    .iter()
                    .flatten()
                    .copied()
                    .next_back()
                    .unwrap_or_default()
            };
            right.extend([
                vec![start(&left), start(&right)],
                vec![end(&left), end(&right)],
            ]);
        }
        match polylines_cross(&[left, right].concat()) {
            Some(at) => Err(unfit(
                "The path",
                &format!(
                    "comes so near itself that the sweep would overlap at {}",
                    spot(at)
                ),
            )),
            None => Ok(()),
        }
    }

    /// For each curve, the track of a point carried `side` to its left, mitred at corners.
    fn rails(&self, side: f64) -> Outcome<Vec<Vec<DVec2>>> {
        let legs = &self.chain.segments;
        let mut rails = Vec::new();
        for (index, Segment { name, curve }) in legs.iter().enumerate() {
            let before = (self.chain.closed || index > 0)
                .then(|| &legs[(index + legs.len() - 1) % legs.len()]);
            let after = (self.chain.closed || index + 1 < legs.len())
                .then(|| &legs[(index + 1) % legs.len()]);
            // Where a mitre ends this leg's rail, and how much of the leg that takes.
            let mitre = |t: f64, other: Option<DVec2>| {
                let own = curve.tangent(t);
                let other = other.unwrap_or(curve.tangent(t));
                let offset = (own + other).perp() * side / (1.0 + own.dot(other)).max(1e-9);
                (curve.at(t) + offset, offset.dot(own).abs())
            };
            let (first, head) = mitre(0.0, before.map(|leg| leg.curve.tangent(1.0)));
            let (last, tail) = mitre(1.0, after.map(|leg| leg.curve.tangent(0.0)));
            let clear = |t: &f64| {
                let at = curve.at(*t);
                let margin = |mitre: f64| 2.0 * mitre + 1e-9;
                at.distance(curve.at(0.0)) > margin(head)
                    && at.distance(curve.at(1.0)) > margin(tail)
            };
            let inner = curve
                .samples()
                .filter(clear)
                .map(|t| (t, curve.at(t) + curve.tangent(t).perp() * side));
            let rail: Vec<_> = [(0.0, first)]
                .into_iter()
                .chain(inner)
                .chain([(1.0, last)])
                .collect();
            let backwards = rail.windows(2).find(|step| {
                (step[1].1 - step[0].1).dot(curve.at(step[1].0) - curve.at(step[0].0)) <= 1e-12
            });
            if let Some(step) = backwards {
                let problem = format!(
                    "bends too tightly for the profile's width, on {name} at {}",
                    spot(curve.at(step[0].0))
                );
                return Err(unfit("The path", &problem));
            }
            rails.push(rail.into_iter().map(|(_, point)| point).collect());
        }
        Ok(rails)
    }
}
