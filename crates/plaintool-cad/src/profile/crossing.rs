//! Finds where curves meet: exactly for lines and arcs, and by short lines for other curves.

use std::f64::consts::TAU;

use glam::DVec2;

use super::chain::Chain;
use super::curve::Curve;
use crate::model::sketch::JOIN_TOLERANCE;

/// Curves this close together touch.
const TOUCH: f64 = 1e-6;

/// A line or an arc, with the box around it.
struct Piece {
    curve: Curve,
    min: DVec2,
    max: DVec2,
}

impl Piece {
    fn new(curve: Curve) -> Self {
        let mut extremes = vec![curve.at(0.0), curve.at(1.0)];
        if let Some((center, radius)) = circle(&curve) {
            let compass = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
            extremes.extend(
                compass
                    .map(|d| center + d * radius)
                    .iter()
                    .filter(|at| holds(&curve, **at)),
            );
        }
        let min = extremes.iter().copied().fold(DVec2::INFINITY, DVec2::min) - TOUCH;
        let max = extremes
            .iter()
            .copied()
            .fold(DVec2::NEG_INFINITY, DVec2::max)
            + TOUCH;
        Self { curve, min, max }
    }

    fn all_of(curve: &Curve) -> Vec<Self> {
        match curve {
            Curve::Line(..) | Curve::Arc { .. } => vec![Self::new(curve.clone())],
            _ => Self::polyline(&curve.samples().map(|t| curve.at(t)).collect::<Vec<_>>()),
        }
    }

    fn polyline(points: &[DVec2]) -> Vec<Self> {
        points
            .windows(2)
            .map(|pair| Self::new(Curve::Line(pair[0], pair[1])))
            .collect()
    }
}

fn circle(curve: &Curve) -> Option<(DVec2, f64)> {
    match curve {
        Curve::Arc { center, start, .. } => Some((*center, center.distance(*start))),
        _ => None,
    }
}

/// Whether the point lies on the line or arc.
fn holds(curve: &Curve, point: DVec2) -> bool {
    match *curve {
        Curve::Line(start, end) => {
            let t = (point - start).dot(end - start) / start.distance_squared(end);
            start.lerp(end, t.clamp(0.0, 1.0)).distance(point) <= TOUCH
        }
        Curve::Arc {
            center,
            start,
            sweep,
        } => {
            let radius = center.distance(start);
            let turn = (point - center).to_angle() - (start - center).to_angle();
            let slack = TOUCH / radius;
            (center.distance(point) - radius).abs() <= TOUCH
                && (turn * sweep.signum() + slack).rem_euclid(TAU) <= sweep.abs() + 2.0 * slack
        }
        _ => false,
    }
}

/// The points that two lines or arcs may share, were they endless.
fn candidates(a: &Curve, b: &Curve) -> Vec<DVec2> {
    // A tangent's two roots are far apart for a tiny overlap, so it gets one.
    let chord = |foot: DVec2, along: DVec2, (center, radius): (DVec2, f64)| {
        let height = center.distance(foot);
        if height > radius - 1e-9 {
            return vec![foot];
        }
        let half = along * (radius * radius - height * height).sqrt();
        vec![foot - half, foot + half]
    };
    match (a, b, circle(a), circle(b)) {
        (&Curve::Line(p, q), &Curve::Line(r, s), ..) => {
            vec![p.lerp(q, (r - p).perp_dot(s - r) / (q - p).perp_dot(s - r))]
        }
        (&Curve::Line(p, q), _, _, Some(round)) | (_, &Curve::Line(p, q), Some(round), _) => chord(
            p + (round.0 - p).project_onto(q - p),
            (q - p).normalize(),
            round,
        ),
        (.., Some((c, r)), Some((d, s))) => {
            let apart = c.distance(d);
            let along = (d - c).normalize_or_zero();
            let foot = c + along * (apart * apart + r * r - s * s) / (2.0 * apart);
            chord(foot, along.perp(), (c, r))
        }
        _ => Vec::new(),
    }
}

fn meetings(a: &Curve, b: &Curve, more: &[DVec2]) -> Vec<DVec2> {
    let mut points = candidates(a, b);
    points.extend(more);
    points.retain(|point| point.is_finite() && holds(a, *point) && holds(b, *point));
    points
}

/// The first two pieces that meet other than where `joint` says that they are joined, and where.
fn sweep(
    pieces: &[Piece],
    joint: impl Fn(usize, usize, DVec2) -> bool,
) -> Option<(usize, usize, DVec2)> {
    let mut order: Vec<_> = (0..pieces.len()).collect();
    order.sort_by(|a, b| pieces[*a].min.x.total_cmp(&pieces[*b].min.x));
    order.iter().enumerate().find_map(|(rank, &i)| {
        let a = &pieces[i];
        let later = order[rank + 1..]
            .iter()
            .take_while(|j| pieces[**j].min.x <= a.max.x);
        later
            .filter(|j| pieces[**j].min.y <= a.max.y && a.min.y <= pieces[**j].max.y)
            .find_map(|&j| {
                let b = &pieces[j].curve;
                // Curves that run along each other have no single root, but share one of these.
                let overlaps = [0.0, 0.5, 1.0].map(|t| [a.curve.at(t), b.at(t)]);
                let points = meetings(&a.curve, b, overlaps.as_flattened());
                let at = points.into_iter().find(|at| !joint(i, j, *at))?;
                Some((i.min(j), i.max(j), at))
            })
    })
}

/// The names of two curves that cross or touch, and where.
pub(super) fn first(chains: &[Chain]) -> Option<(&str, &str, DVec2)> {
    let mut pieces = Vec::new();
    let mut names = Vec::new();
    let mut next = Vec::new();
    for chain in chains {
        let start = pieces.len();
        for segment in &chain.segments {
            pieces.extend(Piece::all_of(&segment.curve));
            names.resize(pieces.len(), segment.name.as_str());
        }
        next.extend((start + 1..pieces.len()).map(Some));
        next.push(chain.closed.then_some(start));
    }
    let leads = |from: usize, to, at: DVec2| {
        next[from] == Some(to) && pieces[from].curve.at(1.0).distance(at) <= JOIN_TOLERANCE
    };
    let (a, b, at) = sweep(&pieces, |a, b, at| leads(a, b, at) || leads(b, a, at))?;
    Some((names[a], names[b], at))
}

/// A point where any of these polylines cross each other or themselves.
pub fn polylines_cross(lines: &[Vec<DVec2>]) -> Option<DVec2> {
    let pieces: Vec<_> = lines
        .iter()
        .flat_map(|points| Piece::polyline(points))
        .collect();
    let ends_at = |piece: usize, at: DVec2| {
        [0.0, 1.0]
            .iter()
            .any(|t| pieces[piece].curve.at(*t).distance(at) <= JOIN_TOLERANCE)
    };
    sweep(&pieces, |a, b, at| ends_at(a, at) && ends_at(b, at)).map(|(.., at)| at)
}

/// For each of these loops, which never meet, the indices of the loops around it.
pub(super) fn enclosing(loops: &[Chain]) -> Vec<Vec<usize>> {
    let outlines: Vec<_> = loops
        .iter()
        .map(|chain| {
            let pieces: Vec<_> = chain
                .segments
                .iter()
                .flat_map(|s| Piece::all_of(&s.curve))
                .collect();
            let min = pieces
                .iter()
                .fold(DVec2::INFINITY, |min, piece| min.min(piece.min));
            let max = pieces
                .iter()
                .fold(DVec2::NEG_INFINITY, |max, piece| max.max(piece.max));
            (pieces, min, max)
        })
        .collect();
    let encloses = |outer: usize, point: DVec2| {
        let (pieces, min, max) = &outlines[outer];
        if point.cmplt(*min).any() || point.cmpgt(*max).any() {
            return false;
        }
        // A ray that grazes a corner miscounts, so three rays at unrelated angles vote.
        let odd = [0.731, 2.519, 4.637].into_iter().filter(|angle| {
            let ray = Curve::Line(
                point,
                point + DVec2::from_angle(*angle) * min.distance(*max),
            );
            pieces
                .iter()
                .map(|piece| meetings(&ray, &piece.curve, &[]).len())
                .sum::<usize>()
                % 2
                == 1
        });
        odd.count() >= 2
    };
    let around = |(inner, chain): (usize, &Chain)| {
        let point = chain.segments[0].curve.at(0.0);
        (0..loops.len())
            .filter(|outer| *outer != inner && encloses(*outer, point))
            .collect()
    };
    loops.iter().enumerate().map(around).collect()
}
