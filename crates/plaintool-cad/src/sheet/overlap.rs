//! Removes lines that lie on other lines.
//!
//! A box's far edges fall exactly behind its near ones. Left in, dashes would fill each other's
//! gaps, and a cutter that follows the DXF would go round twice.

use std::collections::{BTreeMap, HashSet};
use std::f64::consts::TAU;

use glam::DVec2;

use super::Curve;

/// The endless line or whole circle that a curve is a stretch of.
#[derive(Clone, Copy)]
enum Carrier {
    Line { foot: DVec2, along: DVec2 },
    Circle { center: DVec2, radius: f64 },
}

/// A stretch of a carrier: its list, and where it starts and ends in mm or radians.
type Stretch = (usize, f64, f64);

/// Joins the curves of each list that continue one another, and takes from each list whatever an
/// earlier one has drawn.
pub(crate) fn remove<const N: usize>(lists: [Vec<Curve>; N], tolerance: f64) -> [Vec<Curve>; N] {
    let mut kept = [const { Vec::new() }; N];
    // An odd offset keeps round numbers away from the boundaries between cells.
    let cell = |value: f64| (value / (tolerance * 8.0) + 0.37).floor() as i64;
    let mut carriers: BTreeMap<[i64; 4], (Carrier, Vec<Stretch>)> = BTreeMap::new();
    let mut paths = HashSet::new();
    for (list, curves) in lists.into_iter().enumerate() {
        for curve in curves {
            let (key, carrier, from, to) = match curve {
                Curve::Line(a, b) if a.distance(b) <= tolerance => continue,
                Curve::Line(a, b) => {
                    let (a, b) = if (b - a).dot(DVec2::new(1.0, 0.137)) < 0.0 {
                        (b, a)
                    } else {
                        (a, b)
                    };
                    let along = (b - a).normalize();
                    let heading = (along.to_angle() * 1e4 + 0.37).floor() as i64;
                    let carrier = Carrier::Line {
                        foot: a.reject_from_normalized(along),
                        along,
                    };
                    ([0, heading, cell(along.perp_dot(a)), 0], carrier, a, b)
                }
                Curve::Arc {
                    center,
                    radius,
                    start,
                    sweep,
                } => {
                    let key = [1, cell(center.x), cell(center.y), cell(radius)];
                    let (_, stretches) = carriers
                        .entry(key)
                        .or_insert((Carrier::Circle { center, radius }, Vec::new()));
                    let start = start.rem_euclid(TAU);
                    stretches.extend([
                        (list, start, (start + sweep).min(TAU)),
                        (list, 0.0, start + sweep - TAU),
                    ]);
                    continue;
                }
                Curve::Path(ref points) => {
                    let mut ends =
                        [points[0], points[points.len() - 1]].map(|at| at.to_array().map(cell));
                    ends.sort_unstable();
                    // Two samplings of one curve differ by more than its ends do.
                    let area = super::Area::around(points.iter().copied());
                    let extent = [area.min, area.max].map(|at| (at / 16.0).to_array().map(cell));
                    if paths.insert((ends, extent)) {
                        kept[list].push(curve);
                    }
                    continue;
                }
            };
            if let (Carrier::Line { along, .. }, stretches) =
                carriers.entry(key).or_insert((carrier, Vec::new()))
            {
                stretches.push((list, from.dot(*along), to.dot(*along)));
            }
        }
    }
    for (carrier, stretches) in carriers.into_values() {
        carrier.draw(&stretches, tolerance, &mut kept);
    }
    kept
}

impl Carrier {
    fn draw(self, stretches: &[Stretch], tolerance: f64, kept: &mut [Vec<Curve>]) {
        let slack = match self {
            Self::Line { .. } => tolerance,
            Self::Circle { radius, .. } => tolerance / radius,
        };
        for (list, curves) in kept.iter_mut().enumerate() {
            let own = joined(stretches.iter().filter(|stretch| stretch.0 == list), slack);
            let drawn = joined(stretches.iter().filter(|stretch| stretch.0 < list), slack);
            let mut left = without(&own, &drawn, slack);
            // An arc across angle zero was cut in two there.
            if let (Self::Circle { .. }, [first, .., last]) = (self, &mut left[..])
                && first.0 + TAU - last.1 <= slack
            {
                first.0 = last.0 - TAU;
                left.pop();
            }
            curves.extend(left.into_iter().map(|(from, to)| match self {
                Self::Line { foot, along } => Curve::Line(foot + along * from, foot + along * to),
                Self::Circle { center, radius } if to - from > TAU - slack => {
                    Curve::circle(center, radius)
                }
                Self::Circle { center, radius } => Curve::Arc {
                    center,
                    radius,
                    start: from,
                    sweep: to - from,
                },
            }));
        }
    }
}

/// The ranges that some stretches cover, in order.
fn joined<'a>(stretches: impl Iterator<Item = &'a Stretch>, slack: f64) -> Vec<(f64, f64)> {
    let mut ranges: Vec<_> = stretches
        .map(|&(_, from, to)| (from, to))
        .filter(|(from, to)| to > from)
        .collect();
    ranges.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranges.dedup_by(|next, last| {
        let continues = next.0 <= last.1 + slack;
        if continues {
            last.1 = last.1.max(next.1);
        }
        continues
    });
    ranges
}

fn without(ranges: &[(f64, f64)], taken: &[(f64, f64)], slack: f64) -> Vec<(f64, f64)> {
    let mut left = Vec::new();
    for &(mut from, to) in ranges {
        let first = taken.partition_point(|range| range.1 <= from);
        for &(start, end) in taken[first..].iter().take_while(|range| range.0 < to) {
            left.push((from, start));
            from = end;
        }
        left.push((from, to));
    }
    left.retain(|(from, to)| to - from > slack);
    left
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn a_hidden_line_keeps_only_what_no_visible_line_covers() {
        let line = |from: f64, to: f64| Curve::Line(DVec2::new(from, 2.0), DVec2::new(to, 2.0));
        let lists = [
            vec![line(2.0, 4.0), line(6.0, 4.0)],
            vec![line(0.0, 9.0), line(9.0, 0.0)],
        ];
        assert_eq!(
            remove(lists, 1e-5),
            [vec![line(2.0, 6.0)], vec![line(0.0, 2.0), line(6.0, 9.0)]]
        );
    }

    #[test]
    fn two_halves_make_one_circle_that_hides_the_one_behind() {
        let half = |start| Curve::Arc {
            center: DVec2::ONE,
            radius: 3.0,
            start,
            sweep: PI,
        };
        let whole = Curve::circle(DVec2::ONE, 3.0);
        let lists = [vec![half(1.0), half(1.0 + PI)], vec![whole.clone()]];
        assert_eq!(remove(lists, 1e-5), [vec![whole], vec![]]);
    }
}
