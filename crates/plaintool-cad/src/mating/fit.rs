//! Moves some bodies the least that meets their joints, by damped Gauss-Newton steps.
//!
//! Each body has six unknowns: a shift, and a turn about the middle of its joints. Turns and their
//! misfits are scaled by a lever arm, so that everything is in millimetres.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};

use super::joint::Joint;

/// A joint is met when it is out by less than this many mm.
const MET: f64 = 1e-6;
/// Steps go on well past that, so that touching faces touch within the kernel's tolerance.
const EXACT: f64 = 1e-13;
const MAX_STEPS: usize = 100;
/// The nudge, in mm, by which slopes are measured.
const NUDGE: f64 = 1e-4;
/// The shortest lever arm, in mm.
const MIN_LEVER: f64 = 10.0;

/// The misfit of one joint, or its slope in one unknown.
type Rows = [f64; 6];

/// The slopes that are not zero, each with its joint and its unknown.
type Slopes = Vec<(usize, usize, Rows)>;

/// Which unknowns a pass may change.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Turns only, for the directions only.
    Turn,
    Shift,
    Both,
}

/// The joints to meet, and the bodies that may move for it.
pub(super) struct Fit {
    joints: Vec<Joint>,
    /// Each with the point that it turns about, in its own coordinates.
    free: Vec<(usize, DVec3)>,
    slots: HashMap<usize, usize>,
    lever: f64,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], values: &[f64], factor: f64) {
    sum.iter_mut()
        .zip(values)
        .for_each(|(sum, value)| *sum += value * factor);
}

impl Fit {
    pub(super) fn new(free: &[usize], joints: &[Joint], places: &[DAffine3]) -> Self {
        let slots: HashMap<_, _> = free.iter().copied().zip(0..).collect();
        let mut points = vec![Vec::new(); free.len()];
        for (body, point) in joints
            .iter()
            .flat_map(|joint| joint.bodies.into_iter().zip(joint.points))
        {
            if let Some(slot) = slots.get(&body) {
                points[*slot].push(point);
            }
        }
        let middle =
            |points: &Vec<DVec3>| points.iter().sum::<DVec3>() / points.len().max(1) as f64;
        let pivots: Vec<_> = points.iter().map(middle).collect();
        let arms = points
            .iter()
            .zip(&pivots)
            .flat_map(|(on, pivot)| on.iter().map(|at| at.distance(*pivot)));
        let lever = arms.fold(MIN_LEVER, f64::max);
        let decide = |joint: &Joint| joint.decided(joint.bodies.map(|body| places[body]));
        let joints = joints.iter().map(decide).collect();
        let free = free.iter().copied().zip(pivots).collect();
        Self {
            joints,
            free,
            slots,
            lever,
        }
    }

    pub(super) fn is_met(&self, places: &[DAffine3]) -> bool {
        self.misfits(Pass::Both, places)
            .iter()
            .all(|misfit| misfit.abs() < MET)
    }

    /// Whether the joints could be met from where the bodies are. They are left at the best found.
    ///
    /// Turning and then shifting settles most joints without the stray spin or slide that doing
    /// both at once would leave.
    pub(super) fn run(&self, places: &mut [DAffine3]) -> bool {
        [Pass::Turn, Pass::Shift, Pass::Both]
            .into_iter()
            .any(|pass| {
                self.descend(pass, places);
                self.is_met(places)
            })
    }

    /// How many of the free bodies' unknowns the joints leave open.
    pub(super) fn freedom(&self, places: &[DAffine3]) -> usize {
        let mut columns = vec![vec![0.0; self.joints.len() * 6]; self.free.len() * 6];
        for (joint, unknown, rows) in self.slopes(Pass::Both, places) {
            columns[unknown][joint * 6..][..6].copy_from_slice(&rows);
        }
        let mut open = 0;
        while let Some(column) = columns.pop() {
            let square = dot(&column, &column);
            if square < 1e-10 {
                open += 1;
                continue;
            }
            for other in &mut columns {
                let share = dot(other, &column) / square;
                add_scaled(other, &column, -share);
            }
        }
        open
    }

    fn descend(&self, pass: Pass, places: &mut [DAffine3]) {
        let mut misfits = self.misfits(pass, places);
        let mut damping = 1e-10;
        for _ in 0..MAX_STEPS {
            let cost = dot(&misfits, &misfits);
            if cost < EXACT * EXACT {
                return;
            }
            let slopes = self.slopes(pass, places);
            let before: Vec<_> = self.free.iter().map(|(body, _)| places[*body]).collect();
            loop {
                let step = least_squares(&slopes, &misfits, self.free.len() * 6, damping);
                for (slot, change) in step.chunks(6).enumerate() {
                    places[self.free[slot].0] = self.stepped(slot, before[slot], change);
                }
                let after = self.misfits(pass, places);
                if dot(&after, &after) < cost {
                    misfits = after;
                    break;
                }
                damping = (damping * 10.0).max(1e-4);
                if damping > 1e4 || cost < MET.powi(3) {
                    self.free
                        .iter()
                        .zip(before)
                        .for_each(|((body, _), place)| places[*body] = place);
                    return;
                }
            }
            damping = (damping / 10.0).max(1e-10);
            if dot(&misfits, &misfits) > cost * (1.0 - 1e-5) {
                return;
            }
        }
    }

    fn stepped(&self, slot: usize, place: DAffine3, change: &[f64]) -> DAffine3 {
        let pivot = self.free[slot].1;
        let turn = glam::DQuat::from_scaled_axis(DVec3::from_slice(&change[3..]) / self.lever);
        let matrix = glam::DMat3::from_quat(turn) * place.matrix3;
        let shift = DVec3::from_slice(change) + (place.matrix3 * pivot - matrix * pivot);
        DAffine3::from_mat3_translation(matrix, place.translation + shift)
    }

    fn rows(&self, pass: Pass, joint: &Joint, ends: [DAffine3; 2]) -> Rows {
        let misfit = joint.misfit(ends);
        let turn = misfit.turn * self.lever;
        let gap = if pass == Pass::Turn {
            DVec3::ZERO
        } else {
            misfit.gap
        };
        [turn.x, turn.y, turn.z, gap.x, gap.y, gap.z]
    }

    fn misfits(&self, pass: Pass, places: &[DAffine3]) -> Vec<f64> {
        let rows = |joint: &Joint| self.rows(pass, joint, joint.bodies.map(|body| places[body]));
        self.joints.iter().flat_map(rows).collect()
    }

    fn slopes(&self, pass: Pass, places: &[DAffine3]) -> Slopes {
        let unknowns = match pass {
            Pass::Turn => 3..6,
            Pass::Shift => 0..3,
            Pass::Both => 0..6,
        };
        let mut slopes = Vec::new();
        for (index, joint) in self.joints.iter().enumerate() {
            for end in 0..2 {
                let Some(&slot) = self.slots.get(&joint.bodies[end]) else {
                    continue;
                };
                for unknown in unknowns.clone() {
                    let [ahead, behind] = [NUDGE, -NUDGE].map(|nudge| {
                        let mut change = [0.0; 6];
                        let mut ends = joint.bodies.map(|body| places[body]);
                        change[unknown] = nudge;
                        ends[end] = self.stepped(slot, ends[end], &change);
                        self.rows(pass, joint, ends)
                    });
                    let slope = |row: usize| (ahead[row] - behind[row]) / (2.0 * NUDGE);
                    // Rounding noise would let a body drift along a freedom that it has.
                    let rows = std::array::from_fn(|row| {
                        if slope(row).abs() < 1e-8 {
                            0.0
                        } else {
                            slope(row)
                        }
                    });
                    slopes.push((index, slot * 6 + unknown, rows));
                }
            }
        }
        slopes
    }
}

/// The shortest step that best cancels the misfits, by conjugate gradients, whose cost follows the
/// number of joints and not the square of the number of bodies.
fn least_squares(slopes: &Slopes, misfits: &[f64], unknowns: usize, damping: f64) -> Vec<f64> {
    let forward = |step: &[f64]| {
        let mut change = vec![0.0; misfits.len()];
        for (joint, unknown, rows) in slopes {
            add_scaled(&mut change[joint * 6..][..6], rows, step[*unknown]);
        }
        change
    };
    let backward = |change: &[f64]| {
        let mut pull = vec![0.0; unknowns];
        for (joint, unknown, rows) in slopes {
            pull[*unknown] += dot(rows, &change[joint * 6..][..6]);
        }
        pull
    };
    let mut step = vec![0.0; unknowns];
    let mut pull: Vec<_> = backward(misfits).iter().map(|value| -value).collect();
    let mut direction = pull.clone();
    let mut strength = dot(&pull, &pull);
    let enough = strength * 1e-18;
    for _ in 0..2 * unknowns {
        if strength <= enough {
            break;
        }
        let mut response = backward(&forward(&direction));
        add_scaled(&mut response, &direction, damping);
        let length = strength / dot(&direction, &response);
        add_scaled(&mut step, &direction, length);
        add_scaled(&mut pull, &response, -length);
        let last = std::mem::replace(&mut strength, dot(&pull, &pull));
        direction
            .iter_mut()
            .zip(&pull)
            .for_each(|(way, pull)| *way = pull + *way * strength / last);
    }
    step
}
