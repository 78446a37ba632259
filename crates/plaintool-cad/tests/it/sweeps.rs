//! Revolves, sweeps and lofts.

use std::f64::consts::{PI, TAU};

use crate::features::with;
use crate::support::*;

#[test]
fn a_revolve_turns_as_far_and_as_it_is_told() {
    let cad = Session::part();
    let sketch = cad.sketch(
        "Front",
        [rectangle(5., 0., 8., 2.), centerline(0., 0., 0., 9.)],
    );
    let ring = (disc(8.) - disc(5.)) * 2.;
    for (options, volume, min, max) in [
        (json!({}), ring, [-8., 0., -8.], [8., 2., 8.]),
        (json!({"angle": 90}), ring / 4., [0., 0., -8.], [8., 2., 0.]),
        (
            json!({"angle": 90, "reverse_direction": true}),
            ring / 4.,
            [0., 0., 0.],
            [8., 2., 8.],
        ),
        (
            json!({"axis_entity": "X"}),
            disc(2.) * 3.,
            [5., -2., -2.],
            [8., 2., 2.],
        ),
        (
            json!({"axis_entity": "Centerline1", "angle": 180}),
            ring / 2.,
            [-8., 0., -8.],
            [8., 2., 0.],
        ),
    ] {
        cad.call(
            "create_revolve",
            with(json!({"sketch_name": sketch}), &options),
        );
        cad.has_volume(volume);
        cad.spans(min, max);
        cad.undo();
    }
    cad.refuses(
        "create_revolve",
        json!({"sketch_name": sketch, "axis_entity": "Z"}),
        "must lie in the sketch's plane",
    );
}

#[test]
fn a_revolve_needs_an_axis_beside_its_profile() {
    let cad = Session::part();
    let sketch = cad.sketch("Front", [rectangle(-1., 0., 8., 2.)]);
    cad.refuses(
        "create_revolve",
        json!({"sketch_name": sketch}),
        "has 0 centerlines",
    );
    cad.refuses(
        "create_revolve",
        json!({"sketch_name": sketch, "axis_entity": "Y"}),
        "both sides of the axis",
    );
}

#[test]
fn a_ball_takes_a_revolved_cut_and_exports_watertight() {
    let cad = Session::part();
    let half = cad.sketch(
        "Front",
        [arc([0., 0.], [0., -9.], [0., 9.]), line(0., 9., 0., -9.)],
    );
    cad.call(
        "create_revolve",
        json!({"sketch_name": half, "axis_entity": "Line1"}),
    );
    let ring = cad.sketch("Front", [circle(4., 0., 1.)]);
    let cut = cad.call(
        "create_revolve",
        json!({"sketch_name": ring, "axis_entity": "Y", "cut": true}),
    );
    assert_eq!(cut["name"], "Cut-Revolve1");
    cad.has_volume(4. / 3. * PI * 729. - disc(1.) * TAU * 4.);
    cad.call("export_stl", json!({"file_path": "ball"}));
}

fn sweep(cad: &Session, profile: Vec<Step>, path: Vec<Step>) -> Value {
    json!({"sketch_name": cad.sketch("Top", profile), "path": cad.sketch("Front", path)})
}

#[test]
fn a_sweep_has_its_section_times_its_length() {
    let bend = vec![arc([10., 5.], [10., 15.], [0., 5.]), line(0., 5., 0., 0.)];
    for (profile, path, volume) in [
        (
            vec![circle(0., 0., 3.), circle(0., 0., 2.)],
            bend,
            (disc(3.) - disc(2.)) * (5. + 5. * PI),
        ),
        (
            vec![rectangle(-2., -1., 2., 1.)],
            polyline(&[[0., 0.], [0., 20.], [15., 20.]]),
            8. * 35.,
        ),
        (
            vec![rectangle(-2., -1., 2., 1.)],
            polyline(&[[15., 20.], [0., 20.], [0., 0.]]),
            8. * 35.,
        ),
        (
            vec![circle(-12., 0., 2.)],
            vec![circle(0., 0., 12.)],
            disc(2.) * TAU * 12.,
        ),
    ] {
        let cad = Session::part();
        cad.call("create_sweep", sweep(&cad, profile, path));
        cad.has_volume(volume);
    }
}

#[test]
fn a_sweep_along_a_spline_keeps_its_section() {
    let cad = Session::part();
    let path = vec![spline(&[[0., 0.], [4., 20.], [-3., 40.], [5., 60.]])];
    cad.call("create_sweep", sweep(&cad, vec![circle(0., 0., 2.)], path));
    let ends = cad.call("list_faces", json!({"kind": "plane"}));
    assert_eq!(ends["count"], 2);
    assert_at(&ends["items"][1]["center"], [5., 60., 0.]);
    assert_close(&ends["items"][1]["area"], disc(2.));
}

#[test]
fn a_swept_cut_makes_a_channel() {
    let cad = Session::block();
    let channel = sweep(&cad, vec![circle(0., -5., 2.)], vec![line(0., 0., 0., 20.)]);
    cad.call("create_sweep", with(channel, &json!({"cut": true})));
    cad.has_volume(12000. - disc(2.) * 10.);
}

#[test]
fn a_sweep_that_would_pass_through_itself_is_refused() {
    for (path, words) in [
        (
            vec![line(0., 0., 0., 5.), arc([2., 5.], [2., 7.], [0., 5.])],
            "bends too tightly",
        ),
        (
            polyline(&[[0., 0.], [0., 40.], [30., 40.], [30., 15.], [2., 15.]]),
            "would overlap",
        ),
        (
            vec![line(0., 5., 0., 9.)],
            "no curve that ends on the profile's plane",
        ),
        (
            vec![line(0., 0., 9., 0.)],
            "sets off along the profile's plane",
        ),
        (
            vec![line(0., 0., 0., 5.), line(0., 6., 0., 9.)],
            "is in 2 pieces",
        ),
    ] {
        let cad = Session::part();
        cad.refuses(
            "create_sweep",
            sweep(&cad, vec![circle(0., 0., 3.)], path),
            words,
        );
    }
}

fn sections(cad: &Session, sections: Vec<(f64, Vec<Step>)>) -> Vec<String> {
    sections
        .into_iter()
        .map(|(height, figures)| cad.sketch(&cad.plane("Front", height), figures))
        .collect()
}

#[test]
fn a_loft_is_smooth_unless_it_is_ruled() {
    let cad = Session::part();
    let square = |half: f64| vec![rectangle(-half, -half, half, half)];
    let profiles = sections(
        &cad,
        vec![(0., square(5.)), (10., square(8.)), (20., square(5.))],
    );
    cad.call("create_loft", json!({"profiles": profiles, "ruled": true}));
    cad.has_volume(2. * frustum(100., 256., 10.));
    assert_eq!(
        cad.call("list_faces", json!({"kind": "plane"}))["count"],
        10
    );
    cad.undo();
    cad.call("create_loft", json!({"profiles": profiles}));
    // The half width is the parabola 8 - 3u², for u from -1 to 1.
    cad.has_volume(80. * (64. - 16. + 9. / 5.));
    let shuffled = [&profiles[0], &profiles[2], &profiles[1]];
    cad.refuses(
        "create_loft",
        json!({"profiles": shuffled}),
        "Profile 3 turns back",
    );
    cad.refuses(
        "create_loft",
        json!({"profiles": [profiles[0], profiles[0]]}),
        "Profile 2 lies on or across",
    );
}

#[test]
fn a_loft_can_be_a_tube_or_a_cut() {
    let cad = Session::part();
    let ring = |radius: f64| vec![circle(20., 15., radius), circle(20., 15., radius - 1.)];
    let profiles = sections(&cad, vec![(0., ring(9.)), (10., ring(4.))]);
    let funnel = frustum(disc(9.), disc(4.), 10.) - frustum(disc(8.), disc(3.), 10.);
    cad.call("create_loft", json!({"profiles": profiles}));
    cad.has_volume(funnel);
    cad.undo();
    cad.boss("Front", [rectangle(0., 0., 40., 30.)], 10.);
    cad.call("create_loft", json!({"profiles": profiles, "cut": true}));
    cad.has_volume(12000. - funnel);
}

#[test]
fn a_loft_joins_unlike_profiles() {
    let cad = Session::part();
    let profiles = sections(
        &cad,
        vec![
            (0., vec![rectangle(-9., -9., 9., 9.)]),
            (20., vec![circle(0., 0., 5.)]),
        ],
    );
    cad.call("create_loft", json!({"profiles": profiles}));
    cad.spans([-9., -9., 0.], [9., 9., 20.]);
    assert_close(
        &cad.call("list_faces", json!({"facing": "front"}))["items"][0]["area"],
        disc(5.),
    );
    cad.call("export_stl", json!({"file_path": "duct"}));
}
