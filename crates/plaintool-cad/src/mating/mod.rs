//! Finds where an assembly's components go, so that all its mates hold.
//!
//! Bodies are placed one at a time, outwards from the fixed ones, each against those already
//! placed. Only when that fails, as it does for the link that closes a linkage, do earlier bodies
//! move as well. So a body moves no more than it must, and the work grows with the number of mates.

mod fit;
mod joint;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::{FRAC_PI_2, PI};

use fit::Fit;
use glam::DAffine3;
pub(crate) use joint::{Joint, Relation};

use crate::model::geometry::Axis;

/// How many of a body's neighbours are tried turned over, before its mates are said to conflict.
const NEIGHBOURS_TRIED: usize = 4;

/// A component, to the solver.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Body {
    /// Where it was when its mates last held.
    pub place: DAffine3,
    /// Where it must be, if it may not move.
    pub pin: Option<DAffine3>,
}

#[derive(Debug)]
pub(crate) struct Solution {
    pub places: Vec<DAffine3>,
    /// For each body, the ways that it can move while those placed before it stay still.
    pub freedom: Vec<u8>,
}

/// Joints that cannot all hold, by their indices.
#[derive(Debug, PartialEq)]
pub(crate) struct Conflict(pub Vec<usize>);

pub(crate) fn solve(bodies: &[Body], joints: &[Joint]) -> Result<Solution, Conflict> {
    let mut joints_at = vec![Vec::new(); bodies.len()];
    for (index, joint) in joints.iter().enumerate() {
        joint
            .bodies
            .iter()
            .for_each(|body| joints_at[*body].push(index));
    }
    let places = bodies
        .iter()
        .map(|body| body.pin.unwrap_or(body.place))
        .collect();
    let mut solver = Solver {
        bodies,
        joints,
        joints_at,
        places,
        placed: vec![false; bodies.len()],
    };
    let mut mounts = vec![Vec::new(); bodies.len()];
    for body in solver.order() {
        let holding: Vec<_> = solver.holding(body).collect();
        solver.placed[body] = true;
        mounts[body] = holding.iter().map(|index| joints[*index]).collect();
        if !solver.place(body, &mounts[body]) {
            return Err(Conflict(holding));
        }
    }
    let places = solver.places;
    let freedom = mounts
        .iter()
        .enumerate()
        .map(|(body, mounts)| match bodies[body].pin {
            Some(_) => 0,
            None => Fit::new(&[body], mounts, &places).freedom(&places) as u8,
        });
    Ok(Solution {
        freedom: freedom.collect(),
        places,
    })
}

struct Solver<'a> {
    bodies: &'a [Body],
    joints: &'a [Joint],
    joints_at: Vec<Vec<usize>>,
    places: Vec<DAffine3>,
    placed: Vec<bool>,
}

impl Solver<'_> {
    fn is_free(&self, body: usize) -> bool {
        self.bodies[body].pin.is_none()
    }

    /// The pinned bodies, then always the oldest one that is joined to an earlier one.
    fn order(&self) -> Vec<usize> {
        const PINNED: u8 = 0;
        const JOINED: u8 = 1;
        const LOOSE: u8 = 2;
        let rank = |body| (if self.is_free(body) { LOOSE } else { PINNED }, body);
        let mut waiting: BTreeSet<_> = (0..self.bodies.len()).map(rank).collect();
        let mut order = Vec::new();
        while let Some((_, body)) = waiting.pop_first() {
            order.push(body);
            for other in self.joints_at[body]
                .iter()
                .map(|index| self.joints[*index].across(body))
            {
                if waiting.remove(&(LOOSE, other)) {
                    waiting.insert((JOINED, other));
                }
            }
        }
        order
    }

    /// The indices of the joints between a body and those that are placed.
    fn holding(&self, body: usize) -> impl Iterator<Item = usize> {
        let is_placed = move |index: &usize| self.placed[self.joints[*index].across(body)];
        self.joints_at[body].iter().copied().filter(is_placed)
    }

    fn neighbours(&self, body: usize) -> BTreeSet<usize> {
        self.holding(body)
            .map(|index| self.joints[index].across(body))
            .collect()
    }

    fn place(&mut self, body: usize, mounts: &[Joint]) -> bool {
        if Fit::new(&[body], mounts, &self.places).is_met(&self.places) {
            return true;
        }
        if !self.is_free(body) {
            return false;
        }
        // Going along with its mount keeps whatever the mates leave open, such as a bolt's spin.
        let mount = mounts[0].across(body);
        self.carry(body, mount, self.bodies[mount].place);
        self.search(body, &[body], mounts) || self.rearrange(body)
    }

    /// Moves a body as its host has moved from `was`.
    fn carry(&mut self, body: usize, host: usize, was: DAffine3) {
        self.places[body] = self.places[host] * was.inverse() * self.places[body];
    }

    /// Tries to meet the joints from where the bodies are, and then with `turned` facing other
    /// ways, since small steps cannot turn a body over. A failure moves nothing.
    fn search(&mut self, turned: usize, free: &[usize], joints: &[Joint]) -> bool {
        let Some(first) = joints.iter().find(|joint| joint.bodies.contains(&turned)) else {
            return false;
        };
        let end = usize::from(first.bodies[1] == turned);
        let place = self.places[turned];
        let point = first.points[end];
        let along = first.directions[end];
        let (across, up) = along.any_orthonormal_pair();
        let turns = [PI, FRAC_PI_2, -FRAC_PI_2].into_iter().flat_map(|angle| {
            [along, across, up]
                .map(|direction| Axis { point, direction }.rotation(angle.to_degrees()))
        });
        // A body that must swing round an axis can also be stuck exactly side on to it.
        let nudge = DAffine3::from_translation(across * 0.6 + up * 0.8);
        let before: Vec<_> = free.iter().map(|body| self.places[*body]).collect();
        for turn in [DAffine3::IDENTITY].into_iter().chain(turns).chain([nudge]) {
            self.places[turned] = place * turn;
            if Fit::new(free, joints, &self.places).run(&mut self.places) {
                return true;
            }
            free.iter()
                .zip(&before)
                .for_each(|(body, place)| self.places[*body] = *place);
        }
        false
    }

    /// Places a body by moving the free bodies that it is joined to as well.
    fn rearrange(&mut self, body: usize) -> bool {
        let mut group = BTreeMap::new();
        let mut reached = vec![body];
        while let Some(next) = reached.pop() {
            if self.is_free(next) && !group.contains_key(&next) {
                group.insert(next, self.neighbours(next));
                reached.extend(&group[&next]);
            }
        }
        let riders = take_riders(&mut group, body);
        let free: Vec<_> = group.keys().copied().collect();
        let is_inside = |body: &usize| group.contains_key(body) || !self.is_free(*body);
        let indices: BTreeSet<_> = free.iter().flat_map(|body| self.holding(*body)).collect();
        let joints = indices.into_iter().map(|index| self.joints[index]);
        let joints: Vec<_> = joints
            .filter(|joint| joint.bodies.iter().all(is_inside))
            .collect();

        let before = self.places.clone();
        let neighbours = group[&body]
            .iter()
            .filter(|other| group.contains_key(other));
        let mut turned = neighbours.take(NEIGHBOURS_TRIED).chain([&body]);
        if free.len() == 1 || !turned.any(|turned| self.search(*turned, &free, &joints)) {
            return false;
        }
        riders
            .into_iter()
            .rev()
            .for_each(|(rider, host)| self.carry(rider, host, before[host]));
        true
    }
}

/// Takes out the bodies that hang on one other alone, such as the bolts in a cover, since they
/// hold nothing back. Returns each with its host, outermost first.
fn take_riders(group: &mut BTreeMap<usize, BTreeSet<usize>>, keep: usize) -> Vec<(usize, usize)> {
    let mut riders = Vec::new();
    let mut candidates = group.keys().copied().collect::<Vec<_>>();
    while let Some(rider) = candidates.pop() {
        let hosts = group
            .get(&rider)
            .filter(|hosts| hosts.len() == 1 && rider != keep);
        let Some(&host) = hosts.and_then(BTreeSet::first) else {
            continue;
        };
        group.remove(&rider);
        group
            .entry(host)
            .and_modify(|around| _ = around.remove(&rider));
        riders.push((rider, host));
        candidates.push(host);
    }
    riders
}
