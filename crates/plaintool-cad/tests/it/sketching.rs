//! Sketch planes, entities and profiles.

use std::f64::consts::{PI, TAU};

use plaintool::ErrorType;

use crate::support::*;

#[test]
fn standard_planes_place_a_sketch_as_solidworks_does() {
    for (plane, min, max) in [
        ("Front", [1., 2., 0.], [5., 8., 3.]),
        ("Top", [1., 0., -8.], [5., 3., -2.]),
        ("Right Plane", [0., 2., -5.], [3., 8., -1.]),
    ] {
        let cad = Session::part();
        cad.boss(plane, [rectangle(1., 2., 5., 8.)], 3.);
        cad.spans(min, max);
    }
}

#[test]
fn a_sketch_on_a_face_says_where_it_is() {
    let cad = Session::block();
    for (side, origin, x, y) in [
        ("top", [0., 30., 0.], [1., 0., 0.], [0., 0., -1.]),
        ("bottom", [0., 0., 0.], [1., 0., 0.], [0., 0., 1.]),
        ("back", [0., 0., 0.], [-1., 0., 0.], [0., 1., 0.]),
        ("left", [0., 0., 0.], [0., 0., 1.], [0., 1., 0.]),
    ] {
        let sketch = cad.call(
            "create_sketch",
            json!({"plane": cad.side(side), "sketch_name": side.repeat(2)}),
        );
        assert_eq!(sketch["name"], side.repeat(2));
        assert_eq!(
            json!([sketch["origin"], sketch["x_axis"], sketch["y_axis"]]),
            json!([origin, x, y])
        );
    }
}

#[test]
fn loops_in_any_order_make_holes_and_islands() {
    let cad = Session::part();
    let figures = [
        circle(10., 10., 2.),
        line(30., 20., 30., 0.),
        line(0., 0., 0., 20.),
        circle(10., 10., 6.),
        line(0., 20., 30., 20.),
        centerline(-5., 10., 50., 10.),
        line(30., 0., 0., 0.),
    ];
    assert_eq!(
        cad.boss("Front", figures, 2.)["measured_change"]["after"]["bodies"],
        2
    );
    cad.has_volume((600. - disc(6.) + disc(2.)) * 2.);
}

#[test]
fn an_arc_runs_counter_clockwise() {
    let cad = Session::part();
    cad.boss(
        "Front",
        [arc([5., 1.], [9., 1.], [1., 1.]), line(1., 1., 9., 1.)],
        1.,
    );
    cad.has_volume(disc(4.) / 2.);
    cad.spans([1., 1., 0.], [9., 5., 1.]);
}

#[test]
fn a_polygon_has_its_sides_place_and_angle() {
    let cad = Session::part();
    cad.boss("Front", [("add_polygon", json!({"radius": 10}))], 1.);
    cad.has_volume(150. * 3f64.sqrt());
    let cad = Session::part();
    let square =
        json!({"center_x": 5, "center_y": 7, "radius": 8f64.sqrt(), "sides": 4, "angle": 45});
    cad.boss("Front", [("add_polygon", square)], 1.);
    cad.spans([3., 5., 0.], [7., 9., 1.]);
}

#[test]
fn a_narrow_ellipse_has_its_volume_length_and_area() {
    let cad = Session::part();
    let ellipse =
        json!({"center_x": 1, "center_y": 2, "major_axis": 60, "minor_axis": 10, "angle": 90});
    cad.boss("Front", [("add_ellipse", ellipse)], 10.);
    cad.has_volume(1500. * PI);
    cad.spans([-4., -28., 0.], [6., 32., 10.]);
    let speeds = (0..1000)
        .map(|step| f64::from(step) * TAU / 1000.)
        .map(|t| (30. * t.sin()).hypot(5. * t.cos()));
    let perimeter = speeds.sum::<f64>() * TAU / 1000.;
    assert_close(
        &cad.call("list_edges", json!({"kind": "ellipse"}))["items"][0]["length"],
        perimeter,
    );
    let area = cad.call("get_mass_properties", json!({}))["surface_area"]
        .as_f64()
        .unwrap();
    assert!(
        (area / (300. * PI + 10. * perimeter) - 1.).abs() < 2e-3,
        "{area}"
    );
}

#[test]
fn a_prism_over_a_wavy_spline_has_its_cap_times_its_depth() {
    let cad = Session::part();
    let points: Vec<_> = (0..=30)
        .map(|n| f64::from(n % 30))
        .map(|n| {
            [(n * TAU / 30.).cos(), (n * TAU / 30.).sin()]
                .map(|unit| unit * (20. + 4. * (n * n).sin()))
        })
        .collect();
    cad.boss("Front", [spline(&points)], 10.);
    let cap = cad.call("list_faces", json!({"facing": "front"}))["items"][0]["area"]
        .as_f64()
        .unwrap();
    assert!((cap / disc(20.) - 1.).abs() < 0.1);
    cad.has_volume(cap * 10.);
}

#[test]
fn an_open_spline_passes_through_its_points() {
    let cad = Session::part();
    cad.boss(
        "Front",
        [
            spline(&[[0., 0.], [10., 4.], [20., 0.]]),
            line(0., 0., 20., 0.),
        ],
        1.,
    );
    cad.spans([0., 0., 0.], [20., 4., 1.]);
    // Each half is y = 4 (3u - u³) / 2.
    cad.has_volume(20. * 4. * 5. / 8.);
}

#[test]
fn an_open_profile_says_where_and_can_be_mended() {
    let cad = Session::part();
    cad.sketch(
        "Front",
        polyline(&[[0., 0.], [9., 0.], [0., 6.], [0., 0.5]]),
    );
    let extrusion = json!({"sketch_name": "Sketch1", "depth": 2});
    let error = cad.refuses(
        "create_extrusion",
        extrusion.clone(),
        "gap of 0.5 mm between Line1 at (0, 0) and Line3 at (0, 0.5)",
    );
    assert_eq!(error.error_code(), "INVALID_PROFILE");

    assert_eq!(
        cad.call("edit_sketch", json!({"sketch_name": "Sketch1"}))["entity_count"],
        3
    );
    let left = cad.call("delete_sketch_entities", json!({"ids": ["Line3"]}));
    assert!(text(&left["problem"]).contains("gap of 6 mm"));
    cad.call("add_line", line(0., 6., 0., 0.).1);
    assert_eq!(cad.call("exit_sketch", json!({}))["closed_profiles"], 1);
    cad.call("create_extrusion", extrusion);
    cad.has_volume(54.);
}

#[test]
fn a_crossing_profile_says_where() {
    let cad = Session::part();
    let sketch = cad.sketch(
        "Front",
        polyline(&[[0., 0.], [4., 4.], [4., 0.], [0., 4.], [0., 0.]]),
    );
    cad.refuses(
        "create_extrusion",
        json!({"sketch_name": sketch, "depth": 2}),
        "Line1 meets Line3 at (2, 2)",
    );
}

#[test]
fn features_follow_an_edited_sketch_only_when_it_closes() {
    let cad = Session::block();
    cad.call("edit_sketch", json!({"sketch_name": "Sketch1"}));
    cad.call("add_line", line(1., 1., 2., 2.).1);
    cad.has_volume(12000.);
    cad.refuses(
        "exit_sketch",
        json!({}),
        "Boss-Extrude1 cannot be built. The profile is open",
    );
    cad.undo();
    cad.call("add_circle", circle(9., 9., 3.).1);
    assert_close(
        &cad.call("exit_sketch", json!({}))["measured_change"]["volume_change"],
        -disc(3.) * 10.,
    );
}

#[test]
fn bad_entities_are_refused_with_their_cause() {
    let cad = Session::part();
    cad.refuses("add_line", line(0., 0., 1., 1.).1, "No sketch is open");
    cad.refuses(
        "create_sketch",
        json!({"plane": "Side"}),
        "Give Front, Top, Right",
    );
    cad.call("create_sketch", json!({"plane": "Front"}));
    for ((tool, input), words) in [
        (line(1., 1., 1., 1.), "length of Line1 must be from 0.001"),
        (circle(0., 0., -2.), "radius of Circle1"),
        (circle(1e300, 0., 2.), "center x of Circle1"),
        (rectangle(0., 0., 5., 0.), "height of Rectangle1"),
        (arc([0., 0.], [5., 0.], [0., 6.]), "by ending at (0, 5)"),
        (
            spline(&[[0., 0.], [1., 1.], [1., 1.]]),
            "(1, 1) twice in a row",
        ),
    ] {
        cad.refuses(tool, input, words);
    }
}

#[test]
fn only_what_the_kernel_cannot_run_is_below_stable() {
    let cad = Session::part();
    let is_stable = |tool: &Value| {
        tool["_meta"]["plaintool/tags"]
            .as_array()
            .unwrap()
            .contains(&json!("level:stable"))
    };
    let others: Vec<_> = cad
        .client
        .tools()
        .into_iter()
        .filter(|tool| !is_stable(tool))
        .collect();
    assert_eq!(
        column(&json!(others), "name"),
        [
            "add_sketch_constraint",
            "add_sketch_dimension",
            "check_sketch_fully_defined",
            "execute_macro"
        ]
    );
    let error = cad
        .try_call("check_sketch_fully_defined", json!({}))
        .unwrap_err();
    assert_eq!(error.error_type(), ErrorType::NotSupported);
}

#[test]
fn a_polyline_closes_itself_and_is_one_step() {
    let cad = Session::part();
    let corners = [[0., 0.], [30., 0.], [0., 20.], [0., 0.]];
    let outline = |count: usize| ("add_polyline", spline(&corners[..count]).1);
    cad.call("create_sketch", json!({"plane": "Front"}));
    cad.refuses("add_polyline", outline(2).1, "three different");
    let doubled = spline(&[[0., 0.], [9., 0.], [9., 0.], [0., 9.]]).1;
    cad.refuses("add_polyline", doubled, "length");
    let repeating_the_first = cad.call("add_polyline", outline(4).1);
    assert_eq!(repeating_the_first["ids"].as_array().unwrap().len(), 3);
    cad.undo();
    assert_eq!(cad.call("exit_sketch", json!({}))["entity_count"], 0);
    cad.boss("Front", [outline(3)], 5.);
    cad.has_volume(1500.);
}

#[test]
fn a_slot_at_any_angle_has_round_ends() {
    let cad = Session::part();
    let slot = |x2: f64, y2: f64| json!({"x1": 0, "y1": 0, "x2": x2, "y2": y2, "width": 6});
    cad.boss("Front", [("add_slot", slot(-30., 40.))], 2.);
    cad.has_volume((50. * 6. + disc(3.)) * 2.);
    cad.spans([-33., -3., 0.], [3., 43., 2.]);
    cad.call("create_sketch", json!({"plane": "Front"}));
    cad.refuses("add_slot", slot(0., 0.), "between the slot's centres");
}
