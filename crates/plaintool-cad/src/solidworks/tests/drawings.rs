use glam::{DAffine3, DMat3};
use plaintool_com::Value;

use super::stand_in::{Document, keep};
use super::thing::Thing;
use super::*;
use crate::model::output::View;

const NAMES: [&str; 6] = [
    "*Normal auf",
    "*Vorderseite",
    "*Rückseite",
    "*Links",
    "*Rechts",
    "*Oben",
];

fn add_view(drawing: &Document, kind: i32, axes: DMat3, path: Value) -> Thing {
    let name = format!("Zeichenansicht{}", drawing.features.borrow().len());
    let view = drawing
        .add("AbsoluteView")
        .with("GetName2", name)
        .with("Type", kind)
        .with("ScaleDecimal", 1.0);
    view.with(
        "ModelToViewTransform",
        drawing.transform(DAffine3::from_mat3(axes)),
    )
    .with("GetReferencedModelName", path);
    view.with("GetOutline", vec![0.08, 0.085, 0.12, 0.115])
        .with("GetBaseView", ())
        .with("GetDisplayDimensions", ());
    view.with("GetSketch", view.clone())
        .with("GetSection", view.clone())
        .with("GetSketchSegments", ())
        .with("SelectEntity", true);
    view.with(
        "ModelToSketchTransform",
        drawing.transform(DAffine3::IDENTITY),
    );
    view.with("GetNextSubFeature", view.get("GetNextFeature"))
}

fn learn_views(drawing: &Document) {
    let doc = &drawing.doc;
    let views = keep!(drawing => move || {
        drawing.features.borrow().iter().filter(|feature| feature.json("GetTypeName2") == "AbsoluteView").cloned().collect::<Vec<_>>()
    });
    drawing.add("DrSheet").on(
        "GetFirstSubFeature",
        keep!(views => move |_| views().first().cloned()),
    );
    doc.with("GetCurrentSheet", doc.clone())
        .with("GetName", "Blatt1")
        .with("GetProperties2", vec![8., 12., 1., 1., 0., 0.42, 0.297, 1.]);
    doc.on("GetViews", keep!(views => move |_| views()));
    doc.on("ActivateView", keep!(doc, views => move |_| doc.with("ActiveSketch", views()[0].clone()).json("Visible") == true));
    doc.on("CreateDrawViewFromModelView3", keep!(drawing => move |call| {
        // Its top view has been redefined.
        let seen_from = if call.text("ViewName") == "*Rechts" { View::Right } else { View::Front };
        let model = drawing.world.find(&call.text("ModelName")).unwrap().doc;
        add_view(&drawing, 7, seen_from.axes(), call.value("ModelName")).with("ReferencedDocument", model)
    }));
    doc.on("CreateSectionViewAt5", keep!(drawing => move |call| {
        let section = add_view(&drawing, 2, View::Left.axes(), views()[0].get("GetReferencedModelName"));
        section.with("GetLabel", call.value("SectionLabel")).with("GetReversedCutDirection", false).with("GetBaseView", views()[0].clone())
    }));
    doc.with(
        "AddDimension2",
        drawing.dimension("RD1@Zeichenansicht1", 0, 0.04),
    );
    let note = drawing
        .thing()
        .with("SetPosition2", true)
        .with("GetName", "DetailItem1");
    doc.with("InsertNote", note.with("GetAnnotation", note.clone()));
}

/// A drawing of the block with a front view, and that view's name.
fn sheet() -> (Rig, Json) {
    let rig = Rig::new(|world| {
        world.for_each_document(|document| {
            document.doc.with(
                "GetModelViewNames",
                Value::List(NAMES.map(|name| Value::Text(name.into())).to_vec()),
            );
            if document.kind == 3 {
                learn_views(document);
            }
        });
    });
    rig.touch("block.sldprt");
    rig.call(
        "create_drawing",
        json!({"name": "sheet", "model_path": "block.sldprt"}),
    );
    let view = rig.call(
        "create_drawing_view",
        json!({"position_x": 100, "position_y": 100}),
    )["name"]
        .clone();
    (rig, view)
}

#[test]
fn a_view_is_asked_for_by_its_local_name_and_checked_by_its_direction() {
    let (rig, _) = sheet();
    rig.refuses(
        "create_drawing_view",
        json!({"orientation": "top", "position_x": 1, "position_y": 1}),
        "redefined",
    );
    let view = rig.call(
        "create_drawing_view",
        json!({"orientation": "right", "position_x": 200, "position_y": 100, "scale": 2}),
    );
    rig.called(
        "CreateDrawViewFromModelView3",
        json!({"ViewName": "*Rechts", "LocX": 0.2}),
    );
    rig.called("SetDisplayMode3", json!({"Mode": 1}));
    assert_eq!(
        json!([
            view["orientation"],
            view["position"],
            view["scale"],
            view["model_path"]
        ]),
        json!(["right", [200., 100.], 2., "block.sldprt"])
    );
}

#[test]
fn a_section_cuts_the_whole_view_and_looks_left_of_its_line() {
    for (end, reversals) in [(101, 1), (99, 0)] {
        let (rig, view) = sheet();
        let section = json!({"parent_view": view, "section_line_start": [90, 100], "section_line_end": [90, end], "view_position_x": 200, "view_position_y": 100});
        assert_eq!(
            rig.call("create_section_view", section)["parent_view"],
            view
        );
        let ends = if end > 100 {
            [0.085, 0.115]
        } else {
            [0.115, 0.085]
        };
        rig.called(
            "CreateLine",
            json!({"X1": 0.09, "Y1": ends[0], "Y2": ends[1]}),
        );
        rig.called("CreateSectionViewAt5", json!({"SectionLabel": "A"}));
        assert_eq!(rig.calls_to("SetReversedCutDirection").len(), reversals);
    }
}

#[test]
fn a_dimension_is_measured_and_text_stays_text() {
    let (rig, view) = sheet();
    let edge = rig.call("list_edges", json!({"parallel_to": "X"}))["items"][0]["id"].clone();
    assert_eq!(
        rig.call(
            "add_dimension",
            json!({"view": view, "dimension_type": "linear", "entity1": edge})
        )["value"],
        40.
    );
    rig.call(
        "add_note",
        json!({"text": "Burrs < 0.1, flatness > 2", "position_x": 10, "position_y": 20}),
    );
    for text in [
        "$PRP:\"SW-Folder Name\"",
        "<FONT color=0xffffff>",
        "\"D1@Sketch1\"",
    ] {
        rig.refuses(
            "add_note",
            json!({"text": text, "position_x": 10, "position_y": 20}),
            "link or a tag",
        );
        rig.refuses(
            "update_title_block",
            json!({"title": text}),
            "link or a tag",
        );
    }
    let block = rig.call("update_title_block", json!({"drawn_by": "Ada"}));
    assert_eq!(
        json!([block["title"], block["drawn_by"], block["revision"]]),
        json!(["sheet", "Ada", null])
    );
}

#[test]
fn a_drawing_that_cannot_be_set_up_is_closed_again() {
    let (rig, _) = sheet();
    let error = rig
        .try_call(
            "create_drawing",
            json!({"name": "large", "sheet_format": "A0"}),
        )
        .unwrap_err();
    assert!(error.message().contains("paper size"), "{error}");
    rig.called("CloseDoc", json!({"Name": "large"}));
}
