//! Keeps a sketch joined up when one of its dimensions changes.
//!
//! Three relations are inferred from the geometry, as a CAD program adds them while one draws:
//! joined ends stay joined, level and upright lines stay so, and arcs keep their shape where they
//! can. Each of them says that two points move equally along one axis, so a change simply spreads.

use std::sync::Arc;

use glam::DVec2;

use super::{Entity, Figure, JOIN_TOLERANCE, Joints};

/// The entities after one measure of `entities[owner]` has been set, unless the relations forbid it.
pub(super) fn set_measure(
    entities: &[Arc<Entity>],
    owner: usize,
    measure: usize,
    value: f64,
) -> Option<Vec<Arc<Entity>>> {
    let mut figure = entities[owner].figure.clone();
    figure.set_measure(measure, value);
    let mut result = entities.to_vec();
    let (Some(before), Some(mut after)) = (entities[owner].figure.ends(), figure.ends()) else {
        Arc::make_mut(&mut result[owner]).figure = figure;
        return Some(result);
    };

    // Moving one end of a level or upright line sideways moves the whole line, and moving one end
    // of a closed spline moves both.
    let closed = before[0].distance(before[1]) <= JOIN_TOLERANCE;
    for axis in 0..2 {
        if closed || is_tied(&entities[owner].figure, axis, false) {
            let shift = (after[0][axis] - before[0][axis]) + (after[1][axis] - before[1][axis]);
            (after[0][axis], after[1][axis]) = (before[0][axis] + shift, before[1][axis] + shift);
        }
    }
    if !matches!(figure, Figure::Arc { .. }) {
        figure.set_ends(after);
    }

    let mut joints = Joints::default();
    let ends: Vec<_> = entities
        .iter()
        .map(|e| e.figure.ends().map(|ends| ends.map(|at| joints.at(at))))
        .collect();
    let own = ends[owner]?;
    let pinned = [
        (own[0], after[0] - before[0]),
        (own[1], after[1] - before[1]),
    ];
    let spread_along = |axis: usize| {
        [true, false].into_iter().find_map(|rigid_arcs| {
            let ties = entities
                .iter()
                .zip(&ends)
                .enumerate()
                .filter_map(|(index, (e, ends))| {
                    ends.filter(|_| index != owner && is_tied(&e.figure, axis, rigid_arcs))
                });
            spread(
                joints.len(),
                ties,
                pinned.map(|(joint, shift)| (joint, shift[axis])),
            )
        })
    };
    let (along_x, along_y) = (spread_along(0)?, spread_along(1)?);

    for (entity, ends) in result.iter_mut().zip(&ends) {
        let (Some(joints), Some([start, end])) = (ends, entity.figure.ends()) else {
            continue;
        };
        let shifts = joints.map(|joint| DVec2::new(along_x[joint], along_y[joint]));
        if shifts != [DVec2::ZERO; 2] {
            Arc::make_mut(entity)
                .figure
                .set_ends([start + shifts[0], end + shifts[1]]);
        }
    }
    Arc::make_mut(&mut result[owner]).figure = figure;
    Some(result)
}

/// Whether the figure's two ends must move equally along this axis.
fn is_tied(figure: &Figure, axis: usize, rigid_arcs: bool) -> bool {
    match figure {
        Figure::Line { start, end } => (start[axis] - end[axis]).abs() < 1e-9,
        Figure::Arc { .. } => rigid_arcs,
        _ => false,
    }
}

/// How far each joint moves along one axis, unless two pinned joints that are tied disagree.
fn spread(
    joints: usize,
    ties: impl Iterator<Item = [usize; 2]>,
    pinned: [(usize, f64); 2],
) -> Option<Vec<f64>> {
    let mut tied = vec![Vec::new(); joints];
    for [a, b] in ties {
        tied[a].push(b);
        tied[b].push(a);
    }
    let mut shifts: Vec<Option<f64>> = vec![None; joints];
    let mut pending = pinned.to_vec();
    while let Some((joint, shift)) = pending.pop() {
        match shifts[joint].replace(shift) {
            Some(known) if (known - shift).abs() > 1e-9 => return None,
            Some(_) => {}
            None => pending.extend(tied[joint].iter().map(|next| (*next, shift))),
        }
    }
    Some(shifts.into_iter().map(Option::unwrap_or_default).collect())
}
