//! Extrusions, holes, fillets, chamfers, shells and reference geometry.

use std::f64::consts::PI;

use crate::support::*;

/// The fields of both objects.
pub fn with(mut base: Value, more: &Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    base
}

#[test]
fn an_extrusion_reports_its_name_parameters_and_change() {
    let made = Session::part().boss("Front", [rectangle(0., 0., 4., 3.)], 2.);
    assert_eq!(
        made,
        json!({
            "name": "Boss-Extrude1",
            "parameters": {
                "sketch_name": "Sketch1", "depth": 2.0, "reverse_direction": false, "both_directions": false,
                "end_condition": "blind", "draft_angle": 0.0, "merge_result": true,
            },
            "measured_change": {
                "before": {"volume": 0.0, "bodies": 0},
                "after": {"volume": 24.0, "bounding_box": {"min": [0.0, 0.0, 0.0], "max": [4.0, 3.0, 2.0]}, "bodies": 1},
                "volume_change": 24.0,
            },
        })
    );
}

#[test]
fn a_boss_goes_where_its_options_say() {
    let cad = Session::block();
    let sketch = cad.sketch(&cad.plane("Front", 4.), [rectangle(40., 0., 50., 10.)]);
    for (options, from, to) in [
        (json!({}), 4., 24.),
        (json!({"reverse_direction": true}), -16., 4.),
        (json!({"both_directions": true}), -16., 24.),
        (json!({"end_condition": "mid_plane"}), -6., 14.),
        (json!({"end_condition": "through_all"}), 4., 10.),
        (
            json!({"end_condition": "through_all", "both_directions": true}),
            0.,
            10.,
        ),
    ] {
        cad.call(
            "create_extrusion",
            with(json!({"sketch_name": sketch, "depth": 20}), &options),
        );
        cad.has_volume(12000. + 100. * (to - from));
        cad.spans([0., 0., f64::min(from, 0.)], [50., 30., f64::max(to, 10.)]);
        cad.undo();
    }
}

#[test]
fn a_cut_goes_where_its_options_say() {
    let cad = Session::block();
    let sketch = cad.sketch(&cad.plane("Front", 4.), [rectangle(5., 5., 15., 15.)]);
    let narrow = (10. - 4. * 10f64.to_radians().tan()).powi(2);
    let wide = (10. + 8. * 5f64.to_radians().tan()).powi(2);
    for (options, removed) in [
        (json!({"depth": 5}), 400.),
        (json!({"depth": 5, "reverse_direction": true}), 500.),
        (json!({"depth": 5, "both_directions": true}), 900.),
        (json!({"depth": 5, "end_condition": "mid_plane"}), 500.),
        (
            json!({"end_condition": "through_all", "reverse_direction": true}),
            600.,
        ),
        (
            json!({"end_condition": "through_all", "both_directions": true}),
            1000.,
        ),
        (
            json!({"depth": 2, "draft_angle": 10}),
            frustum(100., narrow, 2.),
        ),
        (
            json!({"end_condition": "through_all", "draft_angle": -5}),
            frustum(100., wide, 4.),
        ),
    ] {
        let cut = cad.call(
            "create_cut_extrude",
            with(json!({"sketch_name": sketch}), &options),
        );
        assert_eq!(cut["name"], "Cut-Extrude1");
        assert_close(&cut["measured_change"]["volume_change"], -removed);
        cad.undo();
    }
    cad.refuses(
        "create_cut_extrude",
        json!({"sketch_name": sketch}),
        "Give the cut a `depth`",
    );
}

#[test]
fn a_draft_narrows_the_material_on_each_side() {
    let cad = Session::part();
    let sketch = cad.sketch("Top", [rectangle(-10., -10., 10., 10.), circle(0., 0., 3.)]);
    cad.call(
        "create_extrusion",
        json!({"sketch_name": sketch, "depth": 8, "draft_angle": 5, "both_directions": true}),
    );
    let lean = 8. * 5f64.to_radians().tan();
    cad.has_volume(
        2. * (frustum(400., (20. - 2. * lean).powi(2), 8.)
            - frustum(disc(3.), disc(3. + lean), 8.)),
    );
}

#[test]
fn a_draft_past_its_apex_is_refused() {
    for figure in [rectangle(0., 0., 10., 10.), circle(0., 0., 5.)] {
        let cad = Session::part();
        let sketch = cad.sketch("Front", [figure]);
        cad.refuses(
            "create_extrusion",
            json!({"sketch_name": sketch, "depth": 20, "draft_angle": 30}),
            "smaller `draft_angle`",
        );
    }
}

#[test]
fn a_flush_boss_merges_its_faces_unless_it_is_kept_apart() {
    let cad = Session::block();
    let boss =
        json!({"sketch_name": cad.sketch("Front", [rectangle(30., 0., 60., 30.)]), "depth": 10});
    cad.call("create_extrusion", boss.clone());
    assert_eq!(cad.call("list_faces", json!({}))["count"], 6);
    cad.undo();
    let apart = cad.call(
        "create_extrusion",
        with(boss, &json!({"merge_result": false})),
    );
    assert_eq!(apart["measured_change"]["after"]["bodies"], 2);
    cad.has_volume(21000.);
}

#[test]
fn a_feature_that_does_nothing_says_what_to_try() {
    let cad = Session::block();
    let inside = json!({"sketch_name": cad.sketch("Front", [circle(9., 9., 3.)]), "depth": 5});
    let error = cad.refuses(
        "create_cut_extrude",
        inside.clone(),
        "Try `reverse_direction` true",
    );
    assert_eq!(error.error_code(), "NO_EFFECT");
    cad.refuses("create_extrusion", inside, "adds no material");
    let all = json!({"sketch_name": "Sketch1", "depth": 10, "reverse_direction": true});
    cad.refuses("create_cut_extrude", all, "remove the whole part");
    cad.refuses(
        "create_extrusion",
        json!({"sketch_name": "Skech1", "depth": 1}),
        "Did you mean \"Sketch1\"",
    );
    cad.refuses(
        "create_extrusion",
        json!({"sketch_name": "Boss-Extrude1", "depth": 1}),
        "is not a sketch",
    );
}

#[test]
fn a_hole_has_the_shape_that_it_is_given() {
    let cad = Session::block();
    let hole = json!({"plane": cad.side("front"), "center_x": 12, "center_y": 9, "diameter": 4});
    let cone = |depth: f64| frustum(disc(4.), disc(2.), depth) + disc(2.) * (10. - depth);
    for (options, removed) in [
        (json!({}), disc(2.) * 10.),
        (json!({"depth": 6}), disc(2.) * 6.),
        (
            json!({"counterbore_diameter": 8, "counterbore_depth": 3}),
            disc(4.) * 3. + disc(2.) * 7.,
        ),
        (json!({"countersink_diameter": 8}), cone(2.)),
        (
            json!({"countersink_diameter": 8, "countersink_angle": 60}),
            cone(12f64.sqrt()),
        ),
    ] {
        cad.call("create_hole", with(hole.clone(), &options));
        cad.has_volume(12000. - removed);
        let bore = &cad.call("list_faces", json!({"radius": 2}))["items"][0]["center"];
        assert_eq!(json!([bore[0], bore[1]]), json!([12., 9.]));
        cad.undo();
    }
    cad.refuses(
        "create_hole",
        with(hole.clone(), &json!({"reverse_direction": true})),
        "heads along [0.0, 0.0, 1.0]",
    );
    cad.refuses(
        "create_hole",
        with(hole, &json!({"counterbore_diameter": 8})),
        "`counterbore_depth`",
    );
}

#[test]
fn every_edge_of_a_block_can_be_rounded() {
    let cad = Session::block();
    cad.call(
        "add_fillet",
        json!({"radius": 2, "edges": cad.edges(json!({}))}),
    );
    let (x, y, z) = (36., 26., 6.);
    cad.has_volume(
        x * y * z + 4. * (x * y + y * z + x * z) + disc(2.) * (x + y + z) + 4. / 3. * PI * 8.,
    );
    let mut ids = column(&cad.call("list_faces", json!({"limit": 50}))["items"], "id");
    ids.sort();
    ids.dedup();
    assert_eq!(ids.len(), 26);
    cad.refuses(
        "add_fillet",
        json!({"radius": 1, "edges": [cad.edges(json!({}))[0]]}),
        "already meet smoothly",
    );
    cad.call("export_stl", json!({"file_path": "rounded"}));
}

#[test]
fn a_blend_that_does_not_fit_is_refused_and_harms_nothing() {
    let cad = Session::block();
    let edges = cad.edges(json!({"parallel_to": "Y"}));
    for size in [5.5, 12., 100.] {
        cad.refuses(
            "add_fillet",
            json!({"radius": size, "edges": edges}),
            "cannot be rounded",
        );
        cad.refuses(
            "add_chamfer",
            json!({"distance": size, "edges": edges}),
            "cannot be bevelled",
        );
    }
    cad.refuses(
        "add_fillet",
        json!({"radius": 1, "edges": [cad.side("top")]}),
        "is not an edge",
    );
    cad.refuses(
        "add_fillet",
        json!({"radius": 1, "edges": ["E-00000"]}),
        "No face or edge has the id",
    );
    cad.call("add_chamfer", json!({"distance": 3, "edges": edges}));
    cad.has_volume(12000. - 4. * 4.5 * 30.);
}

#[test]
fn a_shell_opens_the_faces_that_it_is_given() {
    let cad = Session::block();
    for (sides, cavity) in [
        (&["front"][..], 36. * 26. * 8.),
        (&["front", "top"], 36. * 28. * 8.),
        (&[], 36. * 26. * 6.),
    ] {
        let faces: Vec<_> = sides.iter().map(|side| cad.side(side)).collect();
        cad.call(
            "create_shell",
            json!({"thickness": 2, "remove_faces": faces}),
        );
        cad.has_volume(12000. - cavity);
        cad.spans([0.; 3], [40., 30., 10.]);
        cad.undo();
    }
}

#[test]
fn an_over_thick_shell_is_refused() {
    let cad = Session::block();
    for faces in [vec![cad.side("top")], vec![]] {
        for thickness in [5., 6., 9., 12., 16., 18., 25., 50.] {
            cad.refuses(
                "create_shell",
                json!({"thickness": thickness, "remove_faces": faces}),
                "cannot be hollowed",
            );
        }
    }
}

#[test]
fn a_reference_plane_is_turned_and_then_moved() {
    let cad = Session::block();
    for (options, origin, normal) in [
        (
            json!({"reference": cad.side("top"), "offset": 5}),
            [0., 35., 0.],
            [0., 1., 0.],
        ),
        (
            json!({"reference": "Front", "offset": 5, "flip": true}),
            [0., 0., -5.],
            [0., 0., 1.],
        ),
        (
            json!({"reference": "Front", "angle": 90}),
            [0., 0., 0.],
            [0., -1., 0.],
        ),
        (
            json!({"reference": "Front", "angle": 90, "axis": "Y", "offset": 2}),
            [2., 0., 0.],
            [1., 0., 0.],
        ),
    ] {
        let plane = cad.call("create_reference_plane", options);
        assert_at(&plane["origin"], origin);
        assert_at(&plane["normal"], normal);
    }
}

#[test]
fn an_axis_comes_from_an_edge_a_round_face_or_two_planes() {
    let cad = Session::block();
    cad.drill(12., 9., 4.);
    for (options, [x, y]) in [
        (
            json!({"reference": cad.face(json!({"kind": "cylinder"}))}),
            [12., 9.],
        ),
        (
            json!({"reference": cad.edges(json!({"kind": "circle"}))[0]}),
            [12., 9.],
        ),
        (
            json!({"reference": cad.edges(json!({"near": [40, 30, 5]}))[0]}),
            [40., 30.],
        ),
        (
            json!({"reference": "Right", "second_plane": cad.side("top")}),
            [0., 30.],
        ),
    ] {
        let axis = cad.call("create_axis", options);
        assert_eq!(
            json!([axis["point"][0], axis["point"][1], axis["direction"]]),
            json!([x, y, [0., 0., 1.]])
        );
    }
    cad.refuses(
        "create_axis",
        json!({"reference": "Top", "second_plane": cad.side("top")}),
        "parallel",
    );
}

#[test]
fn a_rib_must_overlap_a_round_wall_and_not_just_touch_it() {
    let cad = Session::part();
    cad.boss("Top", [circle(0., 0., 60.)], 10.);
    cad.boss("Top", [circle(0., 0., 30.)], 40.);
    let rib = |plane: &str, x: f64| {
        let sketch = cad.sketch(plane, polyline(&[[x, 10.], [55., 10.], [x, 30.], [x, 10.]]));
        json!({"sketch_name": sketch, "depth": 6, "end_condition": "mid_plane"})
    };
    // The hub's seam lies in one of these planes.
    for plane in ["Front", "Right"] {
        cad.refuses("create_extrusion", rib(plane, 30.), "touch along a line");
    }
    cad.call("create_extrusion", rib("Front", 29.));
}

#[test]
fn a_hole_may_not_leave_a_wall_of_no_thickness() {
    let hole = json!({"plane": "Front", "center_x": 20, "center_y": 5, "diameter": 10, "reverse_direction": true});
    Session::block().refuses(
        "create_hole",
        hole,
        "touch along a line, at [20.0, 0.0, 5.0]",
    );
}

#[test]
fn a_counterbore_must_leave_a_shoulder() {
    let cad = Session::block();
    let hole = |plane: &str, depth: f64| json!({"plane": plane, "center_x": 20, "center_y": 15, "diameter": 6, "counterbore_diameter": 11, "counterbore_depth": depth});
    cad.refuses("create_hole", hole(&cad.side("front"), 12.), "no shoulder");
    cad.refuses(
        "create_hole",
        hole(&cad.plane("Front", 20.), 6.),
        "no shoulder",
    );
}

#[test]
fn a_measured_change_promises_the_fields_of_both_sizes() {
    let tools = Session::new().client.tools();
    let tool = tools.iter().find(|tool| tool["name"] == "create_extrusion");
    let schema = tool.unwrap()["outputSchema"].to_string();
    assert_eq!(schema.matches("Smallest [x, y, z]").count(), 2);
    assert!(!schema.contains("null"), "{schema}");
}
