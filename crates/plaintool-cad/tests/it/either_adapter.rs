//! Runs the tests on SolidWorks when asked to, and covers the tools whose other tests rely on the
//! kernel's files and names.

use std::sync::OnceLock;
use std::time::Duration;

use plaintool::{ErrorType, Options};
use plaintool_cad::solidworks::SolidWorks;
use plaintool_cad::workspace::Workspace;
use tempfile::TempDir;

use crate::support::*;

impl Session {
    /// A server for the one SolidWorks, with the documents of earlier tests closed.
    pub fn on_solidworks() -> Self {
        static STARTED_EMPTY: OnceLock<bool> = OnceLock::new();
        let folder = TempDir::new().unwrap();
        let workspace = Workspace::new(folder.path()).unwrap();
        let adapter = SolidWorks::start(workspace.clone()).unwrap();
        let mut options = Options::default();
        options.timeout = Some(Duration::from_secs(600));
        let server = plaintool_cad::server(Box::new(adapter), workspace);
        let cad = Self {
            client: server.test_client_with(options).live(),
            folder: folder.into(),
        };
        let is_empty = || cad.call("list_open_documents", json!({}))["items"] == json!([]);
        assert!(
            *STARTED_EMPTY.get_or_init(is_empty),
            "Close your documents in SolidWorks first: the tests would drop their changes."
        );
        while !is_empty() {
            cad.call("close_model", json!({}));
        }
        cad
    }
}

/// A server whose block has been saved, and the block's file.
fn saved_block() -> (Session, Value) {
    let cad = Session::block();
    let file = cad.call("save_as", json!({"file_path": "block"}))["file_path"].clone();
    (cad, file)
}

#[test]
fn a_saved_part_is_reopened_edited_and_exported() {
    let (cad, file) = saved_block();
    cad.call("close_model", json!({}));
    cad.call("open_model", json!({"file_path": file}));
    cad.set("D1@Boss-Extrude1", 20.);
    cad.call(
        "rename_feature",
        json!({"name": "Boss-Extrude1", "new_name": "Base"}),
    );
    assert_close(
        &cad.call("get_dimension", json!({"name": "D1@Base"}))["value"],
        20.,
    );
    cad.call("save_file", json!({}));
    cad.call("export_step", json!({"file_path": "copy.step"}));
    cad.call("open_model", json!({"file_path": "copy.step"}));
    cad.has_volume(24000.);
}

#[test]
fn two_blocks_overlap_until_they_are_mated_apart() {
    let (cad, file) = saved_block();
    let front = cad.side("front");
    let back = cad.side("back");
    cad.call("create_assembly", json!({"name": "stack"}));
    cad.call("insert_component", json!({"file_path": file}));
    cad.call("insert_component", json!({"file_path": file, "z": 50}));
    cad.call(
        "move_component",
        json!({"component": "block-2", "x": 10, "z": 6}),
    );
    let overlaps = || cad.call("check_interference", json!({}))["interferences"].clone();
    assert_close(&overlaps()[0]["volume"], 30. * 30. * 4.);
    let mate = |kind: &str, a: &str, b: &str, distance: f64| json!({"mate_type": kind, "component_a": "block-1", "entity_a": a, "component_b": "block-2", "entity_b": b, "distance": distance});
    cad.call("add_mate", mate("distance", &front, &back, 5.));
    cad.call("add_mate", mate("coincident", "Right", "Right", 0.));
    cad.refuses("add_mate", mate("coincident", &front, &back, 0.), "");
    assert_at(
        &cad.call("list_components", json!({}))["items"][1]["position"],
        [0., 0., 15.],
    );
    assert_eq!(overlaps(), json!([]));
    assert_eq!(
        cad.call("get_bill_of_materials", json!({}))["items"][0]["quantity"],
        2
    );
}

#[test]
fn a_drawing_measures_its_model_and_is_exported() {
    let (cad, file) = saved_block();
    let edge = cad.edges(json!({"near": [20, 30, 10]})).remove(0);
    cad.call(
        "create_drawing",
        json!({"name": "sheet", "model_path": file}),
    );
    let view = cad.call(
        "create_drawing_view",
        json!({"position_x": 100, "position_y": 150, "scale": 2}),
    )["name"]
        .clone();
    let width = cad.call(
        "add_dimension",
        json!({"view": view, "dimension_type": "linear", "entity1": edge}),
    );
    assert_close(&width["value"], 40.);
    let section = json!({
        "parent_view": view, "section_line_start": [100, 100], "section_line_end": [100, 200],
        "view_position_x": 250, "view_position_y": 150,
    });
    assert_eq!(
        cad.call("create_section_view", section)["parent_view"],
        view
    );
    cad.call(
        "add_note",
        json!({"text": "Break all edges.", "position_x": 30, "position_y": 40}),
    );
    assert_eq!(
        cad.call("update_title_block", json!({"revision": "B"}))["revision"],
        "B"
    );
    for (tool, name, mark) in [
        ("export_pdf", "a.pdf", "%PDF"),
        ("export_dxf", "a.dxf", "ENTITIES"),
    ] {
        cad.call(tool, json!({"file_path": name}));
        assert!(String::from_utf8_lossy(&std::fs::read(cad.path(name)).unwrap()).contains(mark));
    }
}

#[test]
fn a_circle_is_fully_defined_where_there_is_a_solver() {
    let cad = Session::part();
    cad.call("create_sketch", json!({"plane": "Front"}));
    let (tool, input) = circle(7., 3., 4.);
    let id = text(&cad.call(tool, input)["id"]);
    let pin = json!({"entity1": format!("{id}.center"), "entity2": "Origin", "relation_type": "coincident"});
    let pinned = cad.try_call("add_sketch_constraint", pin);
    if !*ON_SOLIDWORKS {
        return assert_eq!(pinned.unwrap_err().error_type(), ErrorType::NotSupported);
    }
    assert_eq!(pinned.unwrap()["status"], "under_defined");
    cad.call(
        "add_sketch_dimension",
        json!({"entity1": id, "dimension_type": "diameter", "value": 10}),
    );
    assert_eq!(
        cad.call("check_sketch_fully_defined", json!({}))["fully_defined"],
        true
    );
    cad.call(
        "create_extrusion",
        json!({"sketch_name": "Sketch1", "depth": 2}),
    );
    cad.spans([-5., -5., 0.], [5., 5., 2.]);
}
