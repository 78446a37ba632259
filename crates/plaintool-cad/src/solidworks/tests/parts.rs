use glam::{DAffine3, DVec3};

use super::block::patch;
use super::stand_in::{Document, keep};
use super::thing::Thing;
use super::*;

#[test]
fn a_plate_is_built_in_metres_whatever_the_language() {
    let rig = Rig::new(|_| {});
    rig.call("create_part", json!({"name": "plate"}));
    let sketch = rig.call("create_sketch", json!({"plane": "Top"}));
    assert_eq!(
        json!([sketch["name"], sketch["y_axis"], sketch["normal"]]),
        json!(["Sketch1", [0., 0., -1.], [0., 1., 0.]])
    );
    let drawn = rig.call(
        "add_rectangle",
        json!({"x1": 0, "y1": 0, "x2": 40, "y2": 30}),
    );
    assert_eq!(drawn["id"], "Linie1,Linie2,Linie3,Linie4");
    rig.called("CreateCornerRectangle", json!({"X2": 0.04, "Y2": 0.03}));
    assert_eq!(rig.call("exit_sketch", json!({}))["closed_profiles"], 1);
    let boss = rig.call(
        "create_extrusion",
        json!({"sketch_name": "sketch1", "depth": 10, "end_condition": "mid_plane"}),
    );
    rig.called(
        "FeatureExtrusion3",
        json!({"Sd": true, "Dir": false, "T1": 6, "D1": 0.01, "Dchk1": false, "Merge": true}),
    );
    assert_eq!(
        boss["measured_change"]["after"],
        json!({"volume": 12000., "bodies": 1, "bounding_box": {"min": [0., 0., 0.], "max": [40., 30., 10.]}})
    );
    assert_eq!(rig.features(), ["Sketch1", "Boss-Extrude1"]);
    let mass = rig.call("get_mass_properties", json!({}));
    assert_eq!(
        json!([
            mass["mass"],
            mass["surface_area"],
            mass["center_of_mass"],
            mass["density"]
        ]),
        json!([null, 3800., [20., 15., 5.], null])
    );
}

#[test]
fn the_users_options_are_put_back_after_a_failure() {
    let rig = Rig::block(|_| {});
    rig.refuses(
        "create_cut_extrude",
        json!({"sketch_name": "Sketch1", "depth": 1}),
        "`reverse_direction`",
    );
    let values: Vec<_> = rig
        .calls_to("SetUserPreferenceToggle")
        .into_iter()
        .filter(|call| call["UserPreferenceValue"] == 10)
        .collect();
    assert!(
        values
            .chunks(2)
            .all(|pair| pair[0]["OnFlag"] == false && pair[1]["OnFlag"] == true)
    );
    rig.called("AddToDB", json!({"value": false}));
    rig.called("FinishRecordingUndoObject2", json!({"MakeHidden": true}));
}

#[test]
fn a_feature_that_does_nothing_or_fails_to_build_is_removed() {
    let rig = Rig::block(|part| {
        part.doc
            .on("FeatureCut4", keep!(part => move |_| part.add("ICE")));
        part.doc
            .on("FeatureFillet3", keep!(part => move |_| part.add("Fillet")));
        part.doc.on("InsertFeatureShell", keep!(part => move |_| part.add("Shell").with("volume", -1e-6).with("GetErrorCode2", 1)));
    });
    let edge = rig.call("list_edges", json!({}))["items"][0]["id"].clone();
    let error = rig.refuses(
        "create_cut_extrude",
        json!({"sketch_name": "Sketch1", "depth": 1}),
        "by 0 mm³",
    );
    assert_eq!(error.error_code(), "NO_EFFECT");
    rig.refuses(
        "add_fillet",
        json!({"radius": 50, "edges": [edge]}),
        "smaller",
    );
    rig.called("FeatureFillet3", json!({"R1": 0.05, "Options": 3}));
    rig.refuses(
        "create_shell",
        json!({"thickness": 9, "remove_faces": []}),
        "could not build Shell1",
    );
    rig.refuses(
        "create_shell",
        json!({"thickness": 9, "remove_faces": [edge]}),
        "Give a face's id",
    );
    rig.refuses(
        "add_fillet",
        json!({"radius": 1, "edges": ["E-000000000"]}),
        "No face or edge has the id",
    );
}

#[test]
fn a_change_that_cannot_be_taken_back_says_so() {
    let rig = Rig::block(|part| {
        part.doc
            .on("FeatureCut4", keep!(part => move |_| part.add("ICE")))
            .with("DeleteSelection2", true);
    });
    let error = rig
        .try_call(
            "create_cut_extrude",
            json!({"sketch_name": "Sketch1", "depth": 1}),
        )
        .unwrap_err();
    assert_eq!(error.error_code(), "NOT_TAKEN_BACK");
}

#[test]
fn a_draft_narrows_whichever_way_its_flag_points() {
    for narrowing in [true, false] {
        let rig = Rig::block(move |part| {
            part.doc.on("FeatureCut4", keep!(part => move |call| {
                let lean = if call.flag("Ddir1") == narrowing { 1e-7 } else { -1e-7 };
                part.add("ICE").with("volume", -1e-6 + if call.flag("Dchk1") { lean } else { 0.0 })
            }));
        });
        for (angle, removed) in [(5, 900.), (-5, 1100.)] {
            let cut = rig.call(
                "create_cut_extrude",
                json!({"sketch_name": "Sketch1", "depth": 2, "draft_angle": angle}),
            );
            assert_eq!(cut["measured_change"]["volume_change"], -removed);
            rig.called("FeatureCut4", json!({"Dang1": 5f64.to_radians()}));
        }
        assert_eq!(rig.features()[2..], ["Cut-Extrude1", "Cut-Extrude2"]);
    }
}

#[test]
fn a_plane_is_moved_along_its_normal_whichever_way_its_flag_points() {
    for sense in [1.0, -1.0] {
        let rig = Rig::block(move |part| {
            part.doc.on("InsertRefPlane", keep!(part => move |call| {
                let flip = if call.json("FirstConstraint") == 8 + 256 { -sense } else { sense };
                part.add_plane(DAffine3::from_translation(DVec3::Z * flip * call.number("FirstConstraintAngleOrDistance")))
            }));
        });
        let plane = rig.call(
            "create_reference_plane",
            json!({"reference": "Front", "offset": -5}),
        );
        assert_eq!(
            json!([plane["name"], plane["origin"]]),
            json!(["Plane1", [0., 0., -5.]])
        );
        assert_eq!(rig.features().len(), 3);
    }
}

/// Makes the line where the two selected standard planes meet.
fn learn_axes(part: &Document) {
    part.doc.on("InsertAxis2", keep!(part => move |_| {
        let [a, b] = [0, 1].map(|index| stand_in::motion_of(&part.selection.borrow()[index].child("Transform")).matrix3.z_axis);
        part.add("RefAxis").with("GetRefAxisParams", [[0.0; 3], a.cross(b).to_array()].concat())
    }));
}

#[test]
fn copies_and_revolves_go_the_way_that_is_asked_for() {
    const SEED: DVec3 = DVec3::new(0.02, 0.0, 0.0);
    for sense in [1.0, -1.0] {
        let rig = Rig::block(move |part| {
            learn_axes(part);
            let add = keep!(part => move |center| part.add("Any").with("volume", 1e-7).with("GetFaces", vec![patch(&part, center, 1.0)]));
            let way = move |flipped| if flipped { -sense } else { sense };
            part.doc
                .on("InsertProtrusionBlend2", keep!(add => move |_| add(SEED)));
            part.doc.on("FeatureLinearPattern5", keep!(add => move |call| add(SEED + DVec3::X * way(call.flag("FlipDir1")) * call.number("Spacing1"))));
            part.doc.on("FeatureCircularPattern5", keep!(add => move |call| add(SEED.rotate_z(way(call.flag("FlipDirection")) * call.number("Spacing")))));
            part.doc.on("FeatureRevolve2", move |call| {
                add(SEED.rotate_y(way(call.flag("ReverseDir")) * call.number("Dir1Angle") / 2.0))
            });
        });
        rig.call("create_loft", json!({"profiles": ["Sketch1", "Sketch1"]}));
        for spacing in [-6, 6] {
            rig.call(
                "pattern_linear",
                json!({"features": ["Loft1"], "direction": "X", "count": 2, "spacing": spacing}),
            );
            rig.called("FeatureLinearPattern5", json!({"Num1": 2, "Spacing1": 0.006, "Num2": 1, "FlipDir1": f64::from(spacing) * sense < 0.0}));
        }
        rig.call(
            "pattern_circular",
            json!({"features": ["Loft1"], "axis": "Z", "count": 2, "angle": 90}),
        );
        rig.called(
            "FeatureCircularPattern5",
            json!({"FlipDirection": sense < 0.0}),
        );
        rig.call(
            "create_revolve",
            json!({"sketch_name": "Sketch1", "axis_entity": "Y", "angle": 90}),
        );
        rig.called("FeatureRevolve2", json!({"ReverseDir": sense < 0.0}));
        assert_eq!(
            rig.features()[3..],
            [
                "X Axis",
                "LPattern1",
                "LPattern2",
                "Z Axis",
                "CirPattern1",
                "Y Axis",
                "Revolve1"
            ]
        );
    }
}

#[test]
fn a_counterbored_hole_is_renamed_and_deleted_as_one() {
    let rig = Rig::block(|part| {
        part.doc.on(
            "FeatureCut4",
            keep!(part => move |_| part.add("ICE").with("volume", -1e-7)),
        );
        part.doc
            .with("AddDiameterDimension2", part.dimension("D1@Bore", 0, 0.004));
    });
    let hole = json!({"plane": "Front", "center_x": 12, "center_y": 9, "diameter": 4, "counterbore_diameter": 8, "counterbore_depth": 3});
    rig.call("create_hole", hole);
    let radii: Vec<_> = rig
        .calls_to("CreateCircleByRadius")
        .iter()
        .map(|call| call["Radius"].clone())
        .collect();
    assert_eq!(radii, [0.002, 0.004]);
    assert_eq!(rig.calls_to("FeatureCut4")[0]["T1"], 1);
    rig.called("FeatureCut4", json!({"T1": 0, "D1": 0.003}));
    rig.call(
        "rename_feature",
        json!({"name": "Hole1", "new_name": "Bolt"}),
    );
    assert_eq!(
        rig.features()[2..],
        ["Sketch2", "Bolt", "Sketch3", "Bolt-Recess"]
    );
    rig.call(
        "delete_feature",
        json!({"name": "Bolt", "delete_dependents": true}),
    );
    assert_eq!(rig.features()[2..], ["Sketch2", "Sketch3"]);
}

#[test]
fn faces_and_edges_are_described_and_pictured() {
    let rig = Rig::block(|_| {});
    let bottom = &rig.call("list_faces", json!({"side": "bottom"}))["items"][0];
    assert_eq!(
        json!([bottom["center"], bottom["area"], bottom["normal"]]),
        json!([[20., 0., 5.], 400., [0., -1., 0.]])
    );
    let edges = rig.call("list_edges", json!({}))["items"]
        .as_array()
        .unwrap()
        .clone();
    assert!(
        edges
            .iter()
            .all(|edge| edge["corner"] == "convex" && edge["kind"] == "line")
    );
    assert_eq!(
        edges
            .iter()
            .map(|edge| edge["length"].as_f64().unwrap())
            .sum::<f64>(),
        4. * 80.
    );
    let picture = rig.call(
        "export_image",
        json!({"view_orientation": "bottom", "labels": "faces"}),
    );
    assert_eq!(picture["labelled"], json!([bottom["id"]]));
}

#[test]
fn a_dimension_that_breaks_the_part_is_put_back() {
    let rig =
        Rig::block(|part| {
            part.dimension("D2@Boss-Extrude1", 1, 5f64.to_radians());
            let depth = part.dimension("D1@Boss-Extrude1", 0, 0.01);
            part.doc.on("EditRebuild3", keep!(part => move |_| {
            let is_too_deep = depth.json("GetSystemValue3")[0].as_f64() > Some(0.05);
            part.features.borrow().last().unwrap().with("GetErrorCode2", i32::from(is_too_deep))
        }));
        });
    let angle = rig.call("get_dimension", json!({"name": "D2@Boss-Extrude1"}));
    assert_eq!(
        json!([angle["name"], angle["value"], angle["unit"]]),
        json!(["D2@Boss-Extrude1", 5., "deg"])
    );
    rig.call(
        "set_dimension",
        json!({"name": "D1@Boss-Extrude1", "value": 20}),
    );
    rig.refuses(
        "set_dimension",
        json!({"name": "D1@Boss-Extrude1", "value": 60}),
        "could not build Boss-Extrude1",
    );
    rig.called("SetSystemValue3", json!({"NewValue": 0.02}));
    rig.refuses(
        "set_dimension",
        json!({"name": "D7@Boss-Extrude1", "value": 1}),
        "No dimension",
    );
}

#[test]
fn a_suppression_that_did_not_happen_is_an_error() {
    Rig::block(|_| {}).refuses(
        "suppress_feature",
        json!({"name": "Boss-Extrude1"}),
        "left Boss-Extrude1 as it was",
    );
}

#[test]
fn a_relation_that_over_defines_the_sketch_is_removed() {
    let rig = Rig::block(|part| {
        let relations = part.thing();
        relations.on(
            "AddRelation",
            keep!(part => move |call| {
                let status = if call.json("RelationType") == 5 { 4 } else { 3 };
                part.doc.child("ActiveSketch").with("GetConstrainedStatus", status)
            }),
        );
        relations.on("DeleteRelation", |call| {
            Thing::from(&call.value("ThisRelation")).with("GetConstrainedStatus", 3)
        });
        part.doc.on("EditSketch", keep!(part => move |_| {
            part.doc.with("ActiveSketch", part.selection.borrow()[0].with("RelationManager", relations.clone()))
        }));
        part.doc
            .with("AddDimension2", part.dimension("D1@Sketch1", 0, 0.04));
    });
    rig.call("edit_sketch", json!({"sketch_name": "Sketch1"}));
    let pinned = rig.call(
        "add_sketch_constraint",
        json!({"entity1": "Linie1.start", "entity2": "Origin", "relation_type": "coincident"}),
    );
    assert_eq!(pinned["status"], "fully_defined");
    rig.called("AddRelation", json!({"Entities": 2, "RelationType": 9}));
    rig.refuses(
        "add_sketch_constraint",
        json!({"entity1": "Linie1", "relation_type": "vertical"}),
        "contradicts",
    );
    rig.refuses(
        "add_sketch_constraint",
        json!({"entity1": "Linie1", "relation_type": "equal"}),
        "`entity2`",
    );
    rig.refuses(
        "add_sketch_constraint",
        json!({"entity1": "Linie1.center", "relation_type": "fixed"}),
        "no point",
    );
    rig.refuses(
        "add_sketch_dimension",
        json!({"entity1": "Linie1", "dimension_type": "angular", "value": 5}),
        "cannot put",
    );
    assert_eq!(
        rig.call(
            "add_sketch_dimension",
            json!({"entity1": "Linie1", "value": 45})
        )["value"],
        45.
    );
    let state = rig.call("check_sketch_fully_defined", json!({}));
    assert_eq!(state["fully_defined"], true);
    assert_eq!(
        state["entities"][0],
        "Linie1: length 40, start x 0, start y 0, end x 40, end y 0"
    );
}
