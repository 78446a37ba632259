use std::cell::RefCell;
use std::rc::Rc;

use glam::{DAffine3, DVec3};

use super::stand_in::{Document, keep};
use super::thing::Thing;
use super::*;
use crate::solidworks::mates::{Shape, holds};

/// An assembly with two blocks. Its mates put the second at the height that `solve` gives.
fn two_blocks(solve: fn(bool, f64) -> f64) -> Rig {
    let rig = Rig::new(move |world| {
        world.for_each_document(move |assembly| {
            if assembly.kind == 2 {
                learn_components(assembly, solve);
            }
        });
    });
    rig.touch("block.sldprt");
    rig.call("create_assembly", json!({"name": "stack"}));
    rig.call("insert_component", json!({"file_path": "block.sldprt"}));
    rig.call(
        "insert_component",
        json!({"file_path": "block.sldprt", "x": 100}),
    );
    rig
}

fn learn_components(assembly: &Document, solve: fn(bool, f64) -> f64) {
    let doc = &assembly.doc;
    let components = Rc::new(RefCell::new(Vec::<Thing>::new()));
    doc.on(
        "GetComponents",
        keep!(components => move |_| components.borrow().iter().rev().cloned().collect::<Vec<_>>()),
    );
    doc.on("AddComponent5", keep!(assembly, components => move |call| {
let part = assembly.world.find(&call.text("CompName")).unwrap().doc;
let name = format!("block-{}", components.borrow().len() + 1);
        let component = assembly.add("Reference").with("Name", &*name).with("Name2", name).with("GetModelDoc2", part.clone());
        component.with("GetPathName", part.get("GetPathName")).with("GetBodies3", part.get("GetBodies2"));
        component.with("GetSuppression2", 2).with("IsFixed", false).with("ExcludeFromBOM", false);
        component.with("Transform2", assembly.transform(DAffine3::from_translation(DVec3::splat(0.003))));
        component.on("GetCorresponding", |call| call.value("InputObject")).on("GetCorrespondingEntity", |call| call.value("Entity"));
        components.borrow_mut().push(component.clone());
        component.on("SetTransformAndSolve2", keep!(component => move |call| component.with("Transform2", call.value("XformIn"))))
    }));
    for (member, fixed) in [("FixComponent", true), ("UnfixComponent", false)] {
        doc.on(
            member,
            keep!(assembly => move |_| assembly.selection.borrow()[0].with("IsFixed", fixed)),
        );
    }
    doc.on("GetMassProperties2", keep!(components => move |_| {
        let density = |component: &Thing| component.child("GetModelDoc2").json("GetUserPreferenceDouble").as_f64().unwrap();
let count = components.borrow().len() as f64;
let densities = components.borrow().iter().map(density).sum::<f64>();
        [&[0., 0., 0., count * block::VOLUME, 0., densities * block::VOLUME][..], &[0.; 6]].concat()
    }));
    doc.on("AddMate5", keep!(assembly, components => move |call| {
        let height = solve(call.flag("Flip"), call.number("Distance"));
        components.borrow()[1].with("Transform2", assembly.transform(DAffine3::from_translation(DVec3::Z * height)));
        call.output("ErrorStatus", 1);
        assembly.add("MateDistanceDim")
    }));
    doc.with("InterferenceDetectionManager", doc.clone()).on("GetInterferences", keep!(doc => move |_| {
        [1e-7, 2e-7].map(|volume| doc.sibling().with("Volume", volume).with("Components", components.borrow().clone())).to_vec()
    }));
}

fn gap_of_five(rig: &Rig) -> Json {
    let faces = rig.call("list_faces", json!({}));
    let id = |normal: Json| {
        faces["items"]
            .as_array()
            .unwrap()
            .iter()
            .find(|face| face["normal"] == normal)
            .unwrap()["id"]
            .clone()
    };
    let front = id(json!([0., 0., 1.]));
    let back = id(json!([0., 0., -1.]));
    json!({"mate_type": "distance", "distance": 5, "component_a": "block-1", "entity_a": front, "component_b": "block-2", "entity_b": back})
}

#[test]
fn components_are_placed_exactly_and_only_the_first_is_fixed() {
    let rig = two_blocks(|_, _| 0.0);
    let moved = rig.call(
        "move_component",
        json!({"component": "block-2", "rotation": [0, 0, 90]}),
    );
    assert_eq!(
        json!([moved["position"], moved["rotation"], moved["fixed"]]),
        json!([[100., 0., 0.], [0., 0., 90.], false])
    );
    assert_eq!(
        moved["measured_change"]["after"]["bounding_box"]["max"],
        json!([100., 40., 10.])
    );
    let data = &rig.calls_to("CreateTransform").pop().unwrap()["ArrayDataIn"];
    assert_eq!(
        json!([data[1], data[3], data[9], data[12]]),
        json!([1., -1., 0.1, 1.])
    );
    let first = &rig.call("list_components", json!({}))["items"][0];
    assert_eq!(
        json!([first["name"], first["file_path"], first["fixed"]]),
        json!(["block-1", "block.sldprt", true])
    );
    let line = &rig.call("get_bill_of_materials", json!({}))["items"][0];
    assert_eq!(
        json!([line["name"], line["quantity"], line["total_mass"]]),
        json!(["block", 2, null])
    );
}

#[test]
fn an_assembly_has_no_mass_while_a_part_has_no_material() {
    let rig = two_blocks(|_, _| 0.0);
    rig.touch("bare.sldprt");
    rig.call("open_model", json!({"file_path": "block.sldprt"}));
    rig.call("set_material", json!({"material": "steel"}));
    rig.call("activate_document", json!({"name": "stack"}));
    let measured = || rig.call("get_mass_properties", json!({}));
    assert_eq!(measured()["material"], "steel");
    assert_eq!(measured()["mass"], 0.1884);

    rig.call(
        "insert_component",
        json!({"file_path": "bare.sldprt", "x": 200}),
    );
    let measured = measured();
    assert_eq!(
        ["mass", "density", "material"].map(|key| measured.get(key)),
        [None; 3]
    );
    assert_eq!(measured["center_of_mass"], json!([120., 15., 5.]));
    let items = &rig.call("get_bill_of_materials", json!({}))["items"];
    assert_eq!(items[0]["total_mass"], 0.1884);
    assert_eq!(items[1].get("total_mass"), None);
}

#[test]
fn a_distance_mate_ends_up_on_the_side_that_is_asked_for() {
    let rig = two_blocks(|flip, distance| {
        if flip {
            0.01 + distance
        } else {
            0.01 - distance
        }
    });
    let mate = rig.call("add_mate", gap_of_five(&rig));
    assert_eq!(
        json!([mate["name"], mate["alignment"], mate["moved"]]),
        json!(["Distance1", "anti_aligned", ["block-2"]])
    );
    assert_eq!(mate["components"][1]["position"], json!([0., 0., 15.]));
    assert_eq!(rig.features(), ["block-1", "block-2", "Distance1"]);
}

#[test]
fn a_mate_that_reports_success_and_does_not_hold_changes_nothing() {
    let rig = two_blocks(|_, _| 0.07);
    assert_eq!(
        rig.refuses("add_mate", gap_of_five(&rig), "conflicts")
            .error_code(),
        "MATE_CONFLICT"
    );
    let on_axis = json!({"component_a": "block-1", "entity_a": "Z", "component_b": "block-2", "entity_b": "Front"});
    rig.refuses("add_mate", on_axis, "no standard axes");
}

#[test]
fn the_lumps_of_an_overlap_are_added_up() {
    let rig = two_blocks(|_, _| 0.0);
    let found = rig.call("check_interference", json!({}));
    assert_eq!(
        found["interferences"],
        json!([{"components": ["block-1", "block-2"], "volume": 300.}])
    );
    assert_eq!(rig.calls_to("Done").len(), 1);
}

#[test]
fn each_type_of_mate_is_judged_by_its_geometry() {
    let floor = Shape::Plane(DVec3::ZERO, DVec3::Z);
    let upright = Shape::Line(DVec3::ZERO, DVec3::Z);
    let above = DVec3::new(0.0, 0.0, 5.0);
    for (fields, a, b, expected) in [
        (json!({}), floor, Shape::Plane(DVec3::X, DVec3::NEG_Z), true),
        (
            json!({"alignment": "aligned"}),
            floor,
            Shape::Plane(DVec3::X, DVec3::NEG_Z),
            false,
        ),
        (json!({}), floor, Shape::Plane(DVec3::ZERO, DVec3::X), false),
        (json!({}), floor, Shape::Point(above), false),
        (
            json!({"mate_type": "concentric"}),
            upright,
            Shape::Line(above, DVec3::NEG_Z),
            true,
        ),
        (
            json!({"mate_type": "concentric"}),
            upright,
            Shape::Line(DVec3::X, DVec3::Z),
            false,
        ),
        (
            json!({"mate_type": "concentric"}),
            upright,
            Shape::Line(DVec3::ZERO, DVec3::X),
            false,
        ),
        (
            json!({"mate_type": "distance", "distance": 5}),
            floor,
            Shape::Line(above, DVec3::X),
            true,
        ),
        (
            json!({"mate_type": "distance", "distance": 5, "flip": true}),
            floor,
            Shape::Point(above),
            false,
        ),
        (json!({"mate_type": "parallel"}), floor, upright, false),
        (json!({"mate_type": "perpendicular"}), floor, upright, true),
        (
            json!({"mate_type": "angle", "angle": 45}),
            floor,
            Shape::Plane(above, DVec3::new(1.0, 0.0, 1.0).normalize()),
            true,
        ),
    ] {
        let mut mate = json!({"mate_type": "coincident", "flip": false, "component_a": "", "entity_a": "", "component_b": "", "entity_b": ""});
        mate.as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        assert_eq!(
            holds(&serde_json::from_value(mate).unwrap(), a, b),
            expected,
            "{fields} {a:?} {b:?}"
        );
    }
}
