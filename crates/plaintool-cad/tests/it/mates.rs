//! Each kind of mate, how mates combine, and what becomes of them after edits.

use crate::bolted::*;
use crate::support::*;

#[test]
fn mates_combine_and_one_that_conflicts_changes_nothing() {
    let cad = Session::assembly_of(&["base"]);
    cad.insert("cover.part.json", [5., 40., 7.]);
    let [under, over] = ["bottom", "top"].map(|side| cad.face_on("cover-1", json!({"side": side})));
    let top = cad.face_on("base-1", json!({"side": "top"}));
    let holes = [-30., 30.].map(|x| cad.hole("cover-1", x));
    for (input, position, freedom) in [
        (mate("coincident", &top, &under), [5., 10., 7.], 3),
        (
            mate("concentric", &cad.hole("base-1", 30.), &holes[0]),
            [60., 10., 0.],
            1,
        ),
        (
            mate("parallel", "base-1/Front", "cover-1/Front"),
            [60., 10., 0.],
            0,
        ),
    ] {
        let cover = &cad.call("add_mate", input)["components"][1];
        assert_at(&cover["position"], position);
        assert_eq!(cover["degrees_of_freedom"], freedom);
    }
    assert_eq!(
        cad.mate("parallel", "cover-1/Top", "base-1/Top")["moved"],
        json!([])
    );
    for input in [
        mate("coincident", &top, &over),
        mate("concentric", "base-1/Y", &holes[1]),
        mate("perpendicular", &top, &under),
    ] {
        let error = cad.refuses(
            "add_mate",
            input,
            "cannot hold together with Coincident1, Concentric1, Parallel1",
        );
        assert_eq!(error.error_code(), "MATE_CONFLICT");
    }
    cad.refuses(
        "move_component",
        json!({"component": "cover-1", "y": 30}),
        "nearest place that they allow is [60.0, 10.0, 0.0]",
    );
}

#[test]
fn a_distance_has_a_side_an_alignment_and_a_dimension() {
    let cad = Session::assembly_of(&["base", "nut"]);
    let faces = mate(
        "distance",
        &cad.face_on("base-1", json!({"side": "top"})),
        &cad.face_on("nut-1", json!({"side": "bottom"})),
    );
    for (options, low, high) in [
        (json!({"distance": 20, "flip": true}), -10., 10.),
        (json!({"distance": 20, "alignment": "aligned"}), 0., 30.),
        (json!({"distance": 20}), 0., 35.),
    ] {
        cad.call("add_mate", with(faces.clone(), options));
        cad.spans([-40., low, -25.], [40., high, 25.]);
        cad.undo();
    }
    assert_eq!(
        cad.call("add_mate", with(faces, json!({"distance": 20})))["alignment"],
        "anti_aligned"
    );
    cad.call(
        "rename_feature",
        json!({"name": "Distance1", "new_name": "Gap"}),
    );
    assert_eq!(
        column(
            &cad.call("list_model_dimensions", json!({}))["items"],
            "name"
        ),
        ["D1@Gap"]
    );
    assert_at(
        &cad.set("D1@Gap", 4.)["measured_change"]["after"]["bounding_box"]["max"],
        [40., 19., 25.],
    );
    cad.refuses(
        "set_dimension",
        json!({"name": "D1@Boss-Extrude1", "value": 4}),
        "To resize a part, open it",
    );
    cad.mate("parallel", "base-1/Front", "nut-1/Front");
    cad.call(
        "add_mate",
        with(
            mate("distance", "base-1/Y", "nut-1/Y"),
            json!({"distance": 12}),
        ),
    );
    cad.mate("coincident", "base-1/Front", "nut-1/Origin");
    assert_close(
        &json!(
            cad.component("nut-1")["position"][0]
                .as_f64()
                .unwrap()
                .abs()
        ),
        12.,
    );
    cad.call(
        "add_mate",
        with(
            mate("distance", "base-1/Top", "nut-1/Top"),
            json!({"distance": 14}),
        ),
    );
    cad.refuses(
        "set_dimension",
        json!({"name": "D1@Gap", "value": 5}),
        "cannot hold together with Gap",
    );
}

#[test]
fn two_circular_edges_seat_a_bolt_and_an_angle_turns_it() {
    let cad = Session::assembly_of(&["base", "bolt"]);
    let rim = &cad.edges(json!({"feature": "base-1", "radius": 3.3, "near": [30, 10, 0]}))[0];
    let neck = &cad.edges(json!({"feature": "bolt-1", "radius": 3, "side": "top"}))[0];
    let seated = json!({"component_a": "base-1", "entity_a": rim, "component_b": "bolt-1", "entity_b": neck});
    assert_at(
        &cad.call("add_mate", seated)["components"][1]["position"],
        [30., 10., 0.],
    );
    cad.call(
        "add_mate",
        with(
            mate("angle", "base-1/Front", "bolt-1/Front"),
            json!({"angle": 30}),
        ),
    );
    for angle in [30., 75.] {
        cad.set("D1@Angle1", angle);
        let bolt = cad.component("bolt-1");
        assert_close(&json!(bolt["rotation"][1].as_f64().unwrap().abs()), angle);
        assert_at(&bolt["position"], [30., 10., 0.]);
    }
}

#[test]
fn what_is_mated_to_a_component_goes_with_it() {
    let cad = Session::bolted("bolted.assembly.json");
    let moved = cad.call(
        "move_component",
        json!({"component": "base-1", "z": 100, "rotation": [0, 0, 90]}),
    );
    assert_eq!(
        moved["also_moved"],
        json!(["cover-1", "bolt-1", "nut-1", "bolt-2", "nut-2"])
    );
    assert_at(&cad.component("bolt-2")["position"], [-16., 30., 100.]);
    cad.undo();
    assert_at(
        &cad.call(
            "move_component",
            json!({"component": "nut-1", "rotation": [0, 20, 0]}),
        )["rotation"],
        [0., 20., 0.],
    );
    cad.refuses(
        "move_component",
        json!({"component": "bolt-1", "x": 0}),
        "Its mates do not let it go there",
    );
    assert_eq!(
        cad.call(
            "move_component",
            json!({"component": "base-1", "fixed": false})
        )["degrees_of_freedom"],
        6
    );
    cad.call("move_component", json!({"component": "bolt-1", "x": 0}));
    assert_at(&cad.component("base-1")["position"], [30., 0., 0.]);
}

#[test]
fn a_fixed_component_is_never_moved_by_a_mate() {
    let cad = Session::assembly_of(&["base"]);
    cad.call(
        "insert_component",
        json!({"file_path": "nut.part.json", "y": 40, "fixed": true}),
    );
    let planes = mate("coincident", "base-1/Top", "nut-1/Top");
    cad.refuses("add_mate", planes.clone(), "free a fixed component");
    cad.call(
        "move_component",
        json!({"component": "base-1", "fixed": false}),
    );
    assert_eq!(cad.call("add_mate", planes)["moved"], json!(["base-1"]));
    assert_at(&cad.component("base-1")["position"], [0., 40., 0.]);
}

#[test]
fn a_mate_that_makes_no_sense_says_what_would() {
    let cad = Session::assembly_of(&["base", "bolt"]);
    let hole = cad.hole("base-1", 30.);
    let shank = cad.face_on("bolt-1", json!({"radius": 3}));
    let planes = |kind: &str, more: Value| with(mate(kind, "base-1/Top", "bolt-1/Top"), more);
    for (input, words) in [
        (mate("coincident", &hole, &shank), "Use a concentric mate"),
        (
            mate("concentric", "base-1/Top", &shank),
            "No concentric mate joins a plane to a cylinder",
        ),
        (
            mate("parallel", "base-1/Origin", &shank),
            "A point has no direction",
        ),
        (
            mate("parallel", "base-1/Top", "base-1/Front"),
            "two different components",
        ),
        (
            mate("parallel", "base-1/F-00000", &shank),
            "No face or edge has the id",
        ),
        (
            mate("parallel", "base-1/Side", &shank),
            "has nothing called \"Side\"",
        ),
        (
            mate("parallel", "bse-1/Top", &shank),
            "Did you mean \"base-1\"",
        ),
        (
            planes("parallel", json!({"entity_a": shank})),
            "is not on the component",
        ),
        (planes("distance", json!({})), "needs `distance`"),
        (
            planes("coincident", json!({"distance": 5})),
            "need `mate_type` \"distance\"",
        ),
    ] {
        cad.refuses("add_mate", input, words);
    }
}

#[test]
fn an_edit_that_breaks_a_mate_is_reported_until_it_is_mended() {
    let cad = Session::bolted("bolted.assembly.json");
    cad.edit_part("bolt", "suppress_feature", json!({"name": "Boss-Extrude2"}));
    assert_eq!(
        cad.refuses("list_components", json!({}), "Concentric2: The face")
            .error_code(),
        "REFERENCE_LOST"
    );
    cad.edit_part("bolt", "undo", json!({}));
    assert_at(&cad.component("bolt-1")["position"], [-30., 16., 0.]);

    cad.open("cover.part.json");
    let dimensions = cad.call(
        "list_model_dimensions",
        json!({"feature": "Sketch1", "limit": 100}),
    );
    let hole_x = dimensions["items"]
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["value"] == 30.)
        .unwrap();
    cad.set(&text(&hole_x["name"]), 31.);
    cad.open("bolted.assembly.json");
    let error = cad.refuses(
        "export_step",
        json!({"file_path": "bolted"}),
        "Concentric4: It cannot hold together with",
    );
    assert_eq!(error.error_code(), "MATE_CONFLICT");
    cad.call("suppress_feature", json!({"name": "Concentric4"}));
    assert_at(&cad.component("nut-2")["position"], [31., -5., 0.]);
    cad.refuses(
        "suppress_feature",
        json!({"name": "Concentric4", "suppress": false}),
        "cannot hold",
    );
    cad.refuses(
        "delete_feature",
        json!({"name": "nut-2"}),
        "built on nut-2: Concentric6, Coincident5",
    );
}
