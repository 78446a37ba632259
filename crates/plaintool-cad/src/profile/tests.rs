use glam::dvec2;

use super::*;
use crate::model::sketch::Figure;

fn line(x1: f64, y1: f64, x2: f64, y2: f64) -> Figure {
    Figure::Line {
        start: dvec2(x1, y1),
        end: dvec2(x2, y2),
    }
}

fn circle(x: f64, radius: f64) -> Figure {
    Figure::Circle {
        center: dvec2(x, 0.0),
        radius,
    }
}

fn sketch(figures: impl IntoIterator<Item = Figure>) -> Sketch {
    let mut sketch = Sketch {
        plane: "Front".to_owned(),
        entities: Vec::new(),
    };
    for figure in figures {
        sketch.add(figure, false).unwrap();
    }
    sketch
}

fn holes(figures: impl IntoIterator<Item = Figure>) -> Vec<usize> {
    regions(&sketch(figures))
        .unwrap()
        .iter()
        .map(|region| region.holes.len())
        .collect()
}

fn problem(figures: impl IntoIterator<Item = Figure>) -> String {
    regions(&sketch(figures)).unwrap_err()
}

#[test]
fn lines_close_in_any_order_and_direction() {
    let sides = [
        line(0., 0., 4., 0.),
        line(4., 3., 4., 0.),
        line(4., 3., 0., 3.),
        line(0., 0., 0., 3.),
    ];
    for order in [[0, 1, 2, 3], [2, 0, 3, 1], [3, 1, 0, 2]] {
        assert_eq!(holes(order.map(|side| sides[side].clone())), [0]);
    }
}

#[test]
fn a_loop_in_a_hole_is_an_island() {
    assert_eq!(
        holes([
            circle(0., 2.),
            circle(0., 9.),
            circle(0., 5.),
            circle(30., 1.)
        ]),
        [0, 1, 0]
    );
}

#[test]
fn a_very_thin_ring_is_not_mistaken_for_a_crossing() {
    assert_eq!(holes([circle(0., 500.), circle(0.001, 499.99)]), [1]);
}

#[test]
fn tangent_arcs_and_rounded_ends_still_join() {
    let arc = |x: f64, y: f64| Figure::Arc {
        center: dvec2(x, 0.),
        start: dvec2(x, y),
        end: dvec2(x, -y),
    };
    let slot = [
        line(0., 5., 20.0004, 5.),
        arc(0., 5.),
        arc(20., -5.),
        line(0., -5.0003, 20., -5.),
    ];
    assert_eq!(holes(slot), [0]);
}

#[test]
fn an_open_profile_names_its_gap() {
    assert_eq!(
        problem([
            line(0., 0., 9., 0.),
            line(9., 0., 0., 9.),
            line(0., 9., 0., 0.5)
        ]),
        "is open: there is a gap of 0.5 mm between Line1 at (0, 0) and Line3 at (0, 0.5)"
    );
}

#[test]
fn a_bow_tie_names_its_crossing() {
    let tie = [
        line(0., 0., 4., 4.),
        line(4., 4., 4., 0.),
        line(4., 0., 0., 4.),
        line(0., 4., 0., 0.),
    ];
    assert_eq!(problem(tie), "crosses itself: Line1 meets Line3 at (2, 2)");
}

#[test]
fn loops_that_touch_or_coincide_are_refused() {
    assert_eq!(
        problem([circle(0., 5.), circle(3., 2.)]),
        "crosses itself: Circle1 meets Circle2 at (5, 0)"
    );
    assert!(problem([circle(0., 5.), circle(0., 5.)]).starts_with("crosses itself"));
    assert!(problem([line(0., 0., 4., 0.), line(4., 0., 0., 0.)]).ends_with("at (2, 0)"));
}

#[test]
fn a_branch_names_its_curves() {
    let fork = [
        line(0., 0., 1., 0.),
        line(0., 0., 0., 1.),
        line(0., 0., 1., 1.),
    ];
    assert_eq!(
        problem(fork),
        "branches: Line1, Line2, Line3 all end at (0, 0)"
    );
}

#[test]
fn a_closed_spline_is_smooth_and_passes_through_its_points() {
    let points = vec![
        dvec2(0., 0.),
        dvec2(9., 1.),
        dvec2(7., 8.),
        dvec2(-2., 5.),
        dvec2(0., 0.),
    ];
    let curve = Curve::of(&Figure::Spline {
        points: points.clone(),
    })
    .remove(0);
    for (index, point) in points.iter().enumerate() {
        assert!(curve.at(index as f64 / 4.0).distance(*point) < 1e-12);
    }
    assert!(curve.tangent(0.0).distance(curve.tangent(1.0)) < 1e-12);
}

#[test]
fn a_spline_that_loops_is_refused() {
    let points = [(0., 0.), (9., 9.), (9., 0.), (0., 8.), (0., 0.)]
        .map(|(x, y)| dvec2(x, y))
        .to_vec();
    assert!(problem([Figure::Spline { points }]).starts_with("crosses itself: Spline1 at"));
}
