//! The hatching of cut faces.

use std::collections::BTreeMap;

use glam::DVec2;

use super::{Area, Curve};

/// Angles in degrees and spacings in mm, which parts take in turn so that neighbours differ.
const PATTERNS: [(f64, f64); 6] = [
    (45.0, 2.5),
    (135.0, 2.5),
    (45.0, 1.3),
    (135.0, 1.3),
    (60.0, 1.9),
    (120.0, 1.9),
];

/// The lines that fill the region inside a boundary, whose curves may come in any order.
pub(crate) fn lines(boundary: &[Curve], pattern: usize) -> Vec<Curve> {
    let (degrees, spacing) = PATTERNS[pattern % PATTERNS.len()];
    let along = DVec2::from_angle(degrees.to_radians());
    let runs: Vec<_> = boundary.iter().map(Curve::points).collect();
    // A small face still gets a few lines.
    let size = Area::around(runs.iter().flatten().copied())
        .size()
        .max_element();
    let spacing = spacing.min(size / 4.0).max(0.3);
    // The odd offset keeps lines off the corners, where curves may not quite meet.
    let level = |at: DVec2| along.perp_dot(at) / spacing - 0.327;
    let mut crossings: BTreeMap<i64, Vec<DVec2>> = BTreeMap::new();
    for ends in runs.iter().flat_map(|points| points.windows(2)) {
        let (from, to) = (level(ends[0]), level(ends[1]));
        for row in from.min(to).ceil() as i64..from.max(to).ceil() as i64 {
            let at = ends[0].lerp(ends[1], (row as f64 - from) / (to - from));
            crossings.entry(row).or_default().push(at);
        }
    }
    let mut lines = Vec::new();
    for mut row in crossings.into_values().filter(|row| row.len() % 2 == 0) {
        row.sort_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
        lines.extend(row.chunks(2).map(|ends| Curve::Line(ends[0], ends[1])));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_is_hatched_and_its_hole_is_not() {
        let lines = lines(
            &[
                Curve::circle(DVec2::ZERO, 60.0),
                Curve::circle(DVec2::ZERO, 30.0),
            ],
            0,
        );
        let length: f64 = lines
            .iter()
            .map(Curve::points)
            .map(|ends| ends[0].distance(ends[1]))
            .sum();
        let area = std::f64::consts::PI * (60.0 * 60.0 - 30.0 * 30.0);
        assert!(
            (length * PATTERNS[0].1 / area - 1.0).abs() < 0.01,
            "{length}"
        );
    }
}
