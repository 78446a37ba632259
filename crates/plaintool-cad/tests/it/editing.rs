//! Changing what has been built, and what stays attached when it changes.

use plaintool::ErrorType;

use crate::support::*;

/// The block with its upright edge at (40, 30) rounded to 4, and a boss on its front.
fn rounded_block() -> Session {
    let cad = Session::block();
    cad.call(
        "add_fillet",
        json!({"radius": 4, "edges": [cad.edges(json!({"near": [40, 30, 5]}))[0]]}),
    );
    cad.boss(&cad.side("front"), [circle(10., 10., 3.)], 5.);
    cad
}

#[test]
fn the_tree_is_listed_in_order_with_types() {
    let cad = Session::block();
    assert_eq!(
        cad.call("list_features", json!({"max_assembly_depth": 3})),
        json!({
            "features": [
                {"name": "Sketch1", "type": "Sketch", "suppressed": false, "depends_on": []},
                {"name": "Boss-Extrude1", "type": "Boss-Extrude", "suppressed": false, "depends_on": ["Sketch1"]},
            ],
            "count": 2,
            "assembly_tree": null,
        })
    );
    assert_eq!(
        Session::new()
            .try_call("list_features", json!({}))
            .unwrap_err()
            .error_type(),
        ErrorType::Precondition
    );
}

#[test]
fn a_very_long_tree_is_listed_in_pieces() {
    let cad = Session::new();
    let planes: Vec<_> = (1..=700).map(|n| format!("Plane{n}")).collect();
    let plane =
        |(name, id)| json!({"id": id, "name": name, "definition": {"plane": {"reference": "Top"}}});
    let features: Vec<_> = planes.iter().zip(1..).map(plane).collect();
    let file = json!({"format": "plaintool-cad", "version": 1, "part": {"features": features}});
    std::fs::write(cad.path("long.part.json"), file.to_string()).unwrap();
    cad.call("open_model", json!({"file_path": "long.part.json"}));
    let mut listed = Vec::new();
    let mut offset = json!(0);
    while !offset.is_null() {
        let piece = cad.call("list_features", json!({"offset": offset}));
        assert!(piece["features"].as_array().unwrap().len() < 700);
        listed.extend(column(&piece["features"], "name"));
        offset = piece["next_offset"].clone();
    }
    assert_eq!(listed, planes);
}

#[test]
fn fillets_sketches_and_ids_stay_put_through_edits() {
    let cad = rounded_block();
    let ids = || {
        let mut ids = cad.edges(json!({"limit": 50}));
        ids.sort();
        ids
    };
    let before = ids();
    cad.set("D1@Sketch1", 25.);
    cad.set("D2@Sketch1", 60.);
    cad.set("D1@Boss-Extrude1", 16.);
    cad.has_volume((1500. - corner_area(4.)) * 16. + disc(3.) * 5.);
    cad.spans([0.; 3], [25., 60., 21.]);
    assert_at(
        &cad.call(
            "list_edges",
            json!({"parallel_to": "Z", "corner": "smooth", "side": "top"}),
        )["items"][0]["center"],
        [21., 60., 8.],
    );
    assert_eq!(ids(), before);
}

#[test]
fn a_fillet_stays_on_its_piece_of_a_split_edge() {
    let cad = Session::block();
    cad.cut(&cad.side("front"), [rectangle(10., -1., 14., 31.)], 3.);
    let right_piece = &cad.edges(json!({"near": [27, 30, 10]}))[0];
    cad.call(
        "add_chamfer",
        json!({"distance": 1, "edges": [right_piece]}),
    );
    // The slot moves, so that the right piece becomes the shorter one.
    cad.set("D3@Sketch2", 30.);
    cad.has_volume(12000. - 4. * 30. * 3. - 0.5 * 6.);
}

#[test]
fn twin_edges_between_the_same_faces_are_told_apart() {
    let cad = Session::part();
    cad.boss(
        "Front",
        [arc([0., 0.], [9., 0.], [-9., 0.]), line(-9., 0., 9., 0.)],
        10.,
    );
    cad.call(
        "add_fillet",
        json!({"radius": 1, "edges": cad.edges(json!({"parallel_to": "Z", "side": "right"}))}),
    );
    cad.set("D1@Sketch1", 15.);
    let sharp = cad.call(
        "list_edges",
        json!({"parallel_to": "Z", "corner": "convex"}),
    );
    assert_eq!(sharp["count"], 1);
    assert_at(&sharp["items"][0]["center"], [-15., 0., 5.]);
}

#[test]
fn a_fillet_on_a_pattern_instance_survives_a_new_count_until_it_is_gone() {
    let cad = Session::block();
    cad.drill(5., 5., 2.);
    cad.call(
        "pattern_linear",
        json!({"features": ["Hole1"], "direction": "X", "count": 3, "spacing": 6}),
    );
    cad.call(
        "add_fillet",
        json!({"radius": 0.5, "edges": [cad.edges(json!({"near": [17, 5, 10]}))[0]]}),
    );
    cad.set("D1@LPattern1", 5.);
    cad.set("D2@LPattern1", 7.);
    assert_close(
        &cad.call("list_faces", json!({"kind": "torus"}))["items"][0]["center"][0],
        19.,
    );
    let error = cad.refuses(
        "set_dimension",
        json!({"name": "D1@LPattern1", "value": 2}),
        "Fillet1 cannot be built",
    );
    assert_eq!(error.error_code(), "REFERENCE_LOST");
}

#[test]
fn an_edit_rebuilds_only_what_follows_it() {
    let cad = rounded_block();
    for (dimension, rebuilt) in [
        ("D1@Boss-Extrude2", 1),
        ("D1@Fillet1", 3),
        ("D1@Sketch1", 5),
    ] {
        cad.set(dimension, if rebuilt == 5 { 50. } else { 2. });
        cad.call(
            "rename_feature",
            json!({"name": "Boss-Extrude1", "new_name": "Base"}),
        );
        cad.undo();
        assert_eq!(
            cad.call("get_model_info", json!({}))["last_rebuild"]["features"],
            rebuilt
        );
    }
}

#[test]
fn an_edit_that_breaks_a_later_feature_changes_nothing() {
    let cad = rounded_block();
    cad.refuses(
        "set_dimension",
        json!({"name": "D2@Sketch1", "value": 3}),
        "Fillet1 cannot be built",
    );
    cad.refuses(
        "set_dimension",
        json!({"name": "D1@Fillet1", "value": -1}),
        "radius must be from 0.001",
    );
    cad.refuses(
        "set_dimension",
        json!({"name": "D7@Fillet1", "value": 1}),
        "has no dimension D7",
    );
    cad.refuses(
        "set_dimension",
        json!({"name": "depth", "value": 1}),
        "not a dimension's name",
    );
}

#[test]
fn dimensions_are_listed_and_read_by_name() {
    let cad = Session::block();
    let all = cad.call("list_model_dimensions", json!({}));
    assert_eq!(
        column(&all["items"], "meaning")[..2],
        ["width of Rectangle1", "height of Rectangle1"]
    );
    let depth =
        json!({"name": "D1@Boss-Extrude1", "meaning": "depth", "value": 10.0, "unit": "mm"});
    assert_eq!(
        cad.call(
            "list_model_dimensions",
            json!({"feature": "Boss-Extrude1", "limit": 1})
        )["items"],
        json!([depth])
    );
    assert_eq!(
        cad.call("get_dimension", json!({"name": "d1@boss-extrude1"})),
        depth
    );
    assert_eq!(cad.set("D1@Boss-Extrude1", 12.)["previous_value"], 10.);
}

#[test]
fn every_sketch_dimension_takes_the_value_that_it_is_set_to() {
    let cad = Session::part();
    let figures = [
        line(0., 0., 3., 4.),
        rectangle(20., 20., 12., 15.),
        circle(40., 0., 3.),
        arc([60., 0.], [65., 0.], [60., 5.]),
        ("add_polygon", json!({"radius": 4})),
        ("add_ellipse", json!({"major_axis": 8, "minor_axis": 4})),
        spline(&[[80., 0.], [85., 5.], [90., 0.]]),
    ];
    cad.sketch("Front", figures);
    for dimension in cad.call("list_model_dimensions", json!({"limit": 50}))["items"]
        .as_array()
        .unwrap()
    {
        let value = dimension["value"].as_f64().unwrap() + 1.;
        assert_close(&cad.set(&text(&dimension["name"]), value)["value"], value);
    }
}

#[test]
fn a_slot_stays_a_slot_when_its_length_or_radius_changes() {
    let cad = Session::part();
    let ends = [
        arc([0., 0.], [0., 5.], [0., -5.]),
        arc([20., 0.], [20., -5.], [20., 5.]),
    ];
    cad.boss(
        "Front",
        [line(0., 5., 20., 5.), line(0., -5., 20., -5.)]
            .into_iter()
            .chain(ends),
        1.,
    );
    cad.set("D1@Sketch1", 32.);
    cad.has_volume(320. + disc(5.));
    assert_eq!(cad.set("D11@Sketch1", 3.)["meaning"], "radius of Arc1");
    cad.has_volume(192. + disc(3.));
}

#[test]
fn a_renamed_feature_keeps_its_dependents() {
    let cad = Session::block();
    cad.call(
        "rename_feature",
        json!({"name": "Sketch1", "new_name": "Outline"}),
    );
    cad.set("D1@Outline", 20.);
    cad.has_volume(6000.);
    assert_eq!(
        cad.call("list_features", json!({}))["features"][1]["depends_on"],
        json!(["Outline"])
    );
    for (name, words) in [
        ("boss-extrude1", "already has"),
        ("Top", "standard plane"),
        ("a@b", "no @"),
    ] {
        cad.refuses(
            "rename_feature",
            json!({"name": "Outline", "new_name": name}),
            words,
        );
    }
}

#[test]
fn suppressing_takes_dependents_along_and_brings_them_back() {
    let cad = rounded_block();
    let volume = cad.call("get_mass_properties", json!({}))["volume"]
        .as_f64()
        .unwrap();
    assert_eq!(
        cad.call("suppress_feature", json!({"name": "Sketch2"}))["features"],
        json!(["Sketch2", "Boss-Extrude2"])
    );
    cad.call("suppress_feature", json!({"name": "Fillet1"}));
    cad.has_volume(12000.);
    assert_eq!(cad.features(), ["Sketch1", "Boss-Extrude1"]);
    assert_eq!(
        cad.call("list_features", json!({"include_suppressed": true}))["count"],
        5
    );
    cad.refuses(
        "suppress_feature",
        json!({"name": "Boss-Extrude2", "suppress": false}),
        "Sketch2 is suppressed",
    );
    for name in ["Fillet1", "Sketch2"] {
        cad.call("suppress_feature", json!({"name": name, "suppress": false}));
    }
    cad.has_volume(volume);
}

#[test]
fn deleting_asks_first_and_takes_dependents_only_when_told() {
    let cad = rounded_block();
    let declined = cad
        .client
        .declining()
        .call("delete_feature", arguments(json!({"name": "Fillet1"})));
    assert_eq!(declined.unwrap_err().error_type(), ErrorType::NotConfirmed);
    cad.refuses(
        "delete_feature",
        json!({"name": "Sketch2"}),
        "built on Sketch2: Boss-Extrude2",
    );
    cad.call("delete_feature", json!({"name": "Fillet1"}));
    cad.has_volume(12000. + disc(3.) * 5.);
    cad.call(
        "delete_feature",
        json!({"name": "Sketch2", "delete_dependents": true}),
    );
    assert_eq!(cad.features(), ["Sketch1", "Boss-Extrude1"]);
}

#[test]
fn undo_goes_back_by_whole_changes_and_asks_only_for_a_feature() {
    let cad = Session::block();
    let wary = cad.client.declining();
    for depth in [20., 20., 30.] {
        cad.set("D1@Boss-Extrude1", depth);
    }
    wary.call("undo", arguments(json!({"count": 2}))).unwrap();
    cad.has_volume(12000.);
    assert_eq!(
        wary.call("undo", json!({})).unwrap_err().error_type(),
        ErrorType::NotConfirmed
    );
    cad.refuses("undo", json!({"count": 5}), "4 changes can be undone");
    assert_eq!(
        cad.call("undo", json!({"count": 4}))["features"],
        json!(["Sketch1", "Boss-Extrude1"])
    );
    assert_eq!(cad.call("get_model_info", json!({}))["modified"], false);
}
