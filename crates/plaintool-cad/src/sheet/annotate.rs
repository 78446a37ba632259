//! Draws dimensions, notes, centre lines and cutting lines, in the manner of ISO 129 and 128.

use glam::{DVec2, dvec2};

use super::measure::Figure;
use super::{Area, Curve, Ink, Layer, Text};

const TEXT: f64 = 3.0;
const LABEL: f64 = 4.5;
const ARROW: f64 = 3.0;
/// The gap between a line and its text, or the model and an extension line.
const GAP: f64 = 1.0;
/// How far an extension line or a centre line runs past its end.
const OVERRUN: f64 = 2.0;
/// The length of the arrow at each end of a cutting line.
const POINTER: f64 = 8.0;
const LINE_SPACING: f64 = 1.7;

/// A direction or its opposite, whichever text can be read along from the bottom or the right.
pub(super) fn readable(along: DVec2) -> DVec2 {
    if along.dot(dvec2(1.0, 1e-3)) < 0.0 {
        -along
    } else {
        along
    }
}

fn nearest(points: &[DVec2], to: DVec2) -> DVec2 {
    points
        .iter()
        .copied()
        .min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)))
        .unwrap_or(to)
}

/// A dimension whose text is at `at`.
pub(crate) fn dimension(figure: &Figure, text: &str, at: DVec2) -> Ink {
    let mut ink = Ink::default();
    match figure {
        Figure::Span { along, ends } => span(&mut ink, readable(*along), ends, text, at),
        Figure::Round { center, radius, .. } => {
            let way = (at - *center).normalize_or(DVec2::X);
            let tip = *center + way * *radius;
            ink.line(Layer::Dimensions, tip, at);
            ink.arrowhead(Layer::Dimensions, tip, (tip - at).normalize_or(-way), ARROW);
            let label = Text::new(text, at, TEXT);
            let shelf = at + DVec2::X * (label.width() + 2.0 * GAP) * way.x.signum();
            ink.line(Layer::Dimensions, at, shelf);
            ink.text(
                Layer::Dimensions,
                Text {
                    at: at.min(shelf) + GAP,
                    ..label
                },
            );
        }
        Figure::Corner { vertex, arms } => corner(&mut ink, *vertex, *arms, text, at),
    }
    ink
}

fn extension(ink: &mut Ink, from: DVec2, to: DVec2) {
    if from.distance(to) > GAP {
        let way = (to - from).normalize();
        ink.line(Layer::Dimensions, from + way * GAP, to + way * OVERRUN);
    }
}

fn span(ink: &mut Ink, along: DVec2, ends: &[Vec<DVec2>; 2], text: &str, at: DVec2) {
    let tips = ends
        .each_ref()
        .map(|points| at + along * (points[0] - at).dot(along));
    let outward = (tips[1] - tips[0]).normalize_or(along);
    let is_cramped = tips[0].distance(tips[1]) < 3.0 * ARROW;
    let label = Text {
        along,
        ..Text::new(text, at + along.perp() * GAP, TEXT)
    };
    let mut reach = vec![-label.width() / 2.0, label.width() / 2.0];
    for ((points, tip), outward) in ends.iter().zip(tips).zip([-outward, outward]) {
        extension(ink, nearest(points, tip), tip);
        ink.arrowhead(
            Layer::Dimensions,
            tip,
            if is_cramped { -outward } else { outward },
            ARROW,
        );
        let end = if is_cramped {
            tip + outward * 2.0 * ARROW
        } else {
            tip
        };
        reach.push((end - at).dot(along));
    }
    reach.sort_by(f64::total_cmp);
    ink.line(
        Layer::Dimensions,
        at + along * reach[0],
        at + along * reach[3],
    );
    ink.text(Layer::Dimensions, label.centered());
}

fn corner(ink: &mut Ink, vertex: DVec2, mut arms: [DVec2; 2], text: &str, at: DVec2) {
    if (arms[0] - vertex).perp_dot(arms[1] - vertex) < 0.0 {
        arms.reverse();
    }
    let radius = at.distance(vertex).max(ARROW);
    let ways = arms.map(|arm| (arm - vertex).normalize());
    let start = ways[0].to_angle();
    let sweep = ways[0].angle_to(ways[1]);
    ink.stroke(
        Layer::Dimensions,
        Curve::Arc {
            center: vertex,
            radius,
            start,
            sweep,
        },
    );
    for ((arm, way), turn) in arms.into_iter().zip(ways).zip([-1.0, 1.0]) {
        let tip = vertex + way * radius;
        if radius > arm.distance(vertex) {
            extension(ink, arm, tip);
        }
        ink.arrowhead(Layer::Dimensions, tip, way.perp() * turn, ARROW);
    }
    let label = Text::new(text, at, TEXT);
    let way = (at - vertex).normalize_or(DVec2::Y);
    let middle = at + way * (dvec2(label.width(), TEXT) / 2.0 + 1.5 * GAP);
    ink.text(
        Layer::Dimensions,
        Text {
            at: middle - DVec2::Y * TEXT / 2.0,
            ..label
        }
        .centered(),
    );
}

/// Lines of text from `at` downwards, with an arrow to the nearest of `targets` if there are any.
pub(crate) fn note(text: &str, at: DVec2, height: f64, targets: &[DVec2]) -> Ink {
    let mut ink = Ink::default();
    for (line, row) in text
        .lines()
        .zip(0..)
        .filter(|(line, _)| !line.trim().is_empty())
    {
        let foot = at - DVec2::Y * height * LINE_SPACING * f64::from(row);
        ink.text(Layer::Notes, Text::new(line, foot, height));
    }
    if !targets.is_empty() {
        let block = ink.area();
        let level = at.y + height / 2.0;
        let tip = nearest(targets, block.center());
        let (edge, side) = if tip.x < block.center().x {
            (block.min.x, -1.0)
        } else {
            (block.max.x, 1.0)
        };
        let [start, elbow] = [GAP, GAP + ARROW].map(|out| dvec2(edge + out * side, level));
        ink.stroke(Layer::Notes, Curve::Path(vec![start, elbow, tip]));
        ink.arrowhead(
            Layer::Notes,
            tip,
            (tip - elbow).normalize_or(DVec2::X),
            ARROW,
        );
    }
    ink
}

/// A centre line that runs a little past both points.
pub(crate) fn center_line(from: DVec2, to: DVec2) -> Curve {
    let overrun = (to - from).normalize_or_zero() * OVERRUN.min(from.distance(to) / 2.0);
    Curve::Line(from - overrun, to + overrun)
}

/// The line of a cut through `point`, right across a view, with arrows the way that it looks.
pub(crate) fn cutting_line(view: Area, point: DVec2, looking: DVec2, label: &str) -> Ink {
    let mut ink = Ink::default();
    let along = looking.perp();
    let (low, high) = view.span(along);
    let ends = [low - 5.0, high + 5.0].map(|reach| point + along * (reach - point.dot(along)));
    ink.line(Layer::Cutting, ends[0], ends[1]);
    for (end, outward) in ends.into_iter().zip([-along, along]) {
        let tip = end + looking * POINTER;
        ink.line(Layer::Notes, end, tip);
        ink.arrowhead(Layer::Notes, tip, looking, 1.4 * ARROW);
        let middle = end + looking * POINTER * 0.6 + outward * LABEL;
        ink.text(
            Layer::Notes,
            Text::new(label, middle - DVec2::Y * LABEL / 2.0, LABEL).centered(),
        );
    }
    ink
}

/// Lines of text, centred under everything that a view has drawn.
pub(crate) fn caption(ink: &mut Ink, view: Area, lines: &[String]) {
    let top = ink.area().min.y - 2.0 * LABEL;
    for (line, row) in lines.iter().zip(0..) {
        let at = dvec2(view.center().x, top - f64::from(row) * 3.5 * LINE_SPACING);
        ink.text(Layer::Notes, Text::new(line, at, 3.5).centered());
    }
}
