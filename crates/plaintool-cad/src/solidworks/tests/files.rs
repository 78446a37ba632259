use std::fs;
use std::path::Path;

use plaintool::ErrorType;
use plaintool_com::Value;

use super::stand_in::keep;
use super::*;
use crate::solidworks::session::plain;

/// A part whose `SaveAs3` writes these bytes, and says that it succeeded.
fn writing(bytes: Vec<u8>) -> Rig {
    Rig::block(move |part| {
        let doc = part.doc.clone();
        let bytes = bytes.clone();
        part.doc.with("Save3", true).on("SaveAs3", move |call| {
            fs::write(call.text("Name"), &bytes).unwrap();
            let is_copy = call.json("Options") == 3;
            if !is_copy {
                doc.with("GetPathName", call.value("Name"))
                    .with("GetTitle", "saved.SLDPRT");
            }
            true
        });
    })
}

#[test]
fn a_part_is_saved_under_solidworks_own_ending() {
    let rig = writing(vec![1]);
    rig.refuses("save_file", json!({}), "has no file yet");
    let saved = rig.call("save_as", json!({"file_path": "parts/saved"}));
    assert_eq!(
        json!([saved["name"], saved["file_path"]]),
        json!(["saved", "parts/saved.sldprt"])
    );
    // Its own file is nothing to ask about.
    rig.client
        .declining()
        .call(
            "save_as",
            json!({"input_data": {"file_path": "parts/saved"}}),
        )
        .unwrap();
    assert_eq!(rig.calls_to("Save3").len(), 1);
    rig.call("close_model", json!({}));
    assert_eq!(
        rig.try_call("get_model_info", json!({}))
            .unwrap_err()
            .error_code(),
        "NO_DOCUMENT"
    );
}

#[test]
fn a_document_from_outside_the_workspace_is_not_saved_there() {
    let rig = Rig::new(|world| {
        drop(
            world.open(
                1,
                &std::env::temp_dir()
                    .join("private.sldprt")
                    .to_string_lossy(),
            ),
        )
    });
    assert_eq!(
        rig.call("get_model_info", json!({}))["file_path"],
        Json::Null
    );
    assert_eq!(
        rig.refuses("save_file", json!({}), "outside the workspace")
            .error_type(),
        ErrorType::Forbidden
    );
    assert!(rig.calls_to("Save3").is_empty());
}

#[test]
fn a_file_that_does_not_open_says_why() {
    let rig = Rig::new(|world| drop(world.app.on("OpenDoc6", |call| call.output("Errors", 8192))));
    rig.touch("new.SLDPRT");
    rig.touch("kernel.part.json");
    rig.refuses(
        "open_model",
        json!({"file_path": "new.SLDPRT"}),
        "a later release saved it",
    );
    rig.refuses(
        "open_model",
        json!({"file_path": "kernel.part.json"}),
        ".sldprt",
    );
    rig.refuses(
        "open_model",
        json!({"file_path": "absent.sldprt"}),
        "has no file",
    );
}

#[test]
fn a_mesh_is_asked_for_in_millimetres_and_a_broken_one_replaces_nothing() {
    let triangle = [0f32, 0., 1., 0., 0., 0., 1., 0., 0., 0., 1., 0.]
        .map(f32::to_le_bytes)
        .concat();
    let stl = [&[0; 80][..], &1u32.to_le_bytes(), &triangle, &[0, 0]].concat();
    let rig = writing(stl.clone());
    assert_eq!(
        rig.call("export_stl", json!({"file_path": "a", "tolerance": 0.1}))["triangles"],
        1
    );
    assert_eq!(fs::read(rig.folder.path().join("a.stl")).unwrap(), stl);
    let units: Vec<_> = rig
        .calls_to("SetUserPreferenceIntegerValue")
        .into_iter()
        .filter(|call| call["UserPreferenceValue"] == 211)
        .collect();
    assert_eq!(json!([units[0]["Value"], units[1]["Value"]]), json!([0, 7]));
    assert_eq!(
        rig.calls_to("SetUserPreferenceDoubleValue")[0]["Value"],
        0.0001
    );
    rig.call("export_glb", json!({"file_path": "a"}));
    assert!(
        fs::read(rig.folder.path().join("a.glb"))
            .unwrap()
            .starts_with(b"glTF")
    );

    let rig = writing(stl[..100].to_vec());
    fs::write(rig.folder.path().join("a.stl"), "earlier").unwrap();
    rig.refuses("export_stl", json!({"file_path": "a"}), "whole binary STL");
    assert_eq!(
        fs::read(rig.folder.path().join("a.stl")).unwrap(),
        b"earlier"
    );
    writing(Vec::new()).refuses("export_step", json!({"file_path": "a"}), "wrote no file");
}

#[test]
fn only_a_macro_inside_the_workspace_runs_and_only_if_the_user_agrees() {
    let rig = Rig::block(|part| {
        let names = ["Tools1.main", "Tools1.fail"].map(|name| Value::Text(name.into()));
        part.world
            .app
            .with("GetMacroMethods", Value::List(names.to_vec()))
            .on(
                "RunMacro2",
                keep!(part => move |call| {
                    call.output("Error", 12);
                    part.add("ICE").with("volume", 1e-7);
                    call.text("ProcedureName") == "main"
                }),
            );
    });
    rig.touch("tools.swp");
    rig.touch("tools.dll");
    rig.refuses(
        "execute_macro",
        json!({"file_path": "../tools.swp"}),
        "outside the workspace",
    );
    rig.refuses("execute_macro", json!({"file_path": "tools.dll"}), ".swp");
    rig.refuses(
        "execute_macro",
        json!({"file_path": "other.swp"}),
        "has no file",
    );
    rig.refuses(
        "execute_macro",
        json!({"file_path": "tools.swp", "procedure": "mian"}),
        "Tools1.main, Tools1.fail",
    );
    rig.client
        .declining()
        .call(
            "execute_macro",
            json!({"input_data": {"file_path": "tools.swp"}}),
        )
        .unwrap_err();
    assert!(rig.calls_to("RunMacro2").is_empty());
    let run = rig.call("execute_macro", json!({"file_path": "tools.swp"}));
    assert_eq!(
        json!([run["procedure"], run["measured_change"]["volume_change"]]),
        json!(["Tools1.main", 100.])
    );
    let error = rig
        .try_call(
            "execute_macro",
            json!({"file_path": "tools.swp", "procedure": "FAIL"}),
        )
        .unwrap_err();
    assert!(error.message().contains("it raised an error"), "{error}");
}

#[test]
fn paths_lose_the_prefix_that_windows_adds() {
    assert_eq!(
        plain(Path::new(r"\\?\C:\work\a.sldprt")),
        r"C:\work\a.sldprt"
    );
    assert_eq!(
        plain(Path::new(r"\\?\UNC\server\share\a.sldprt")),
        r"\\server\share\a.sldprt"
    );
}
