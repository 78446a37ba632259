//! Documents, their files and the workspace.

use std::fs;
use std::time::Duration;

use plaintool::ErrorType;

use crate::support::*;

const VERSION_1: &str = include_str!("../fixtures/version-1.part.json");
/// As the release that wrote the fixture measured it.
const FIXTURE_VOLUME: f64 = 22_438.966_578_6;

#[test]
fn open_documents_keep_their_own_geometry() {
    let cad = Session::block();
    assert_eq!(
        cad.call("create_part", json!({"name": "part"}))["name"],
        "part-2"
    );
    cad.boss("Top", [circle(0., 0., 2.)], 1.);
    cad.has_volume(disc(2.));
    cad.call("activate_document", json!({"name": "part"}));
    cad.has_volume(12000.);
    let first = cad.call("list_open_documents", json!({"limit": 1}));
    assert_eq!(
        first["items"],
        json!([{"name": "part", "kind": "part", "active": true, "modified": true}])
    );
    let rest = cad.call(
        "list_open_documents",
        json!({"cursor": first["next_cursor"]}),
    );
    assert_eq!(column(&rest["items"], "name"), ["part-2"]);
    assert_eq!(
        cad.call("close_model", json!({})),
        json!({"closed": "part", "active": "part-2"})
    );
    cad.refuses(
        "activate_document",
        json!({"name": "part"}),
        "No open document is named",
    );
}

#[test]
fn closing_asks_only_when_work_would_be_lost() {
    let cad = Session::block();
    let wary = cad.client.declining();
    assert_eq!(
        wary.call("close_model", json!({}))
            .unwrap_err()
            .error_type(),
        ErrorType::NotConfirmed
    );
    cad.refuses("save_file", json!({}), "Use `save_as`");
    cad.refuses("close_model", json!({"save": true}), "Use `save_as`");
    assert_eq!(
        cad.call("save_as", json!({"file_path": "a/block"}))["file_path"],
        "a/block.part.json"
    );
    for (save, volume) in [(false, 12000.), (true, 24000.)] {
        cad.set("D1@Boss-Extrude1", 20.);
        let client = if save { &wary } else { &cad.client };
        client
            .call("close_model", arguments(json!({"save": save})))
            .unwrap();
        cad.call("open_model", json!({"file_path": "a/block.part.json"}));
        cad.has_volume(volume);
    }
    wary.call("close_model", json!({})).unwrap();
}

#[test]
fn saving_asks_only_before_replacing_what_is_not_ours() {
    let cad = Session::block();
    let wary = cad.client.declining();
    let destination = arguments(json!({"file_path": "block.part.json"}));
    wary.call("save_as", destination.clone()).unwrap();
    cad.set("D1@Boss-Extrude1", 20.);
    assert_eq!(
        wary.call("save_file", json!({})).unwrap()["modified"],
        false
    );
    wary.call("save_as", destination.clone()).unwrap();

    fs::write(cad.path("block.part.json"), VERSION_1).unwrap();
    assert_eq!(
        wary.call("save_file", json!({})).unwrap_err().error_type(),
        ErrorType::NotConfirmed
    );
    cad.call("open_model", json!({"file_path": "block.part.json"}));
    assert!(
        cad.features().contains(&"Shell1".to_owned()),
        "the changed file is read again"
    );

    cad.call("create_part", json!({"name": "other"}));
    assert_eq!(
        wary.call("save_as", destination).unwrap_err().error_type(),
        ErrorType::NotConfirmed
    );
    cad.refuses(
        "save_as",
        json!({"file_path": "block.part.json"}),
        "is open as",
    );
}

#[test]
fn opening_a_file_again_keeps_its_unsaved_changes() {
    let cad = Session::block();
    cad.call("save_as", json!({"file_path": "block"}));
    cad.set("D1@Boss-Extrude1", 20.);
    assert_eq!(
        cad.call("open_model", json!({"file_path": "./block.part.json"}))["modified"],
        true
    );
    cad.has_volume(24000.);
}

#[test]
fn a_second_server_leaves_the_first_ones_work_alone() {
    let first = Session::block();
    let second = Session::start(first.folder.clone(), launch(), Duration::from_secs(600));
    assert_eq!(
        second.call("list_open_documents", json!({}))["items"],
        json!([])
    );
    first.call("save_as", json!({"file_path": "block"}));
    let left: Vec<_> = fs::read_dir(first.path(".plaintool-cad"))
        .unwrap()
        .flatten()
        .map(|entry| entry.file_name())
        .collect();
    assert_eq!(left, [".gitignore"]);
}

/// The fixture holds every kind of feature and entity. It must never be edited.
#[test]
fn a_version_1_file_opens_however_it_was_saved() {
    let cad = Session::new();
    fs::write(cad.path("old.part.json"), VERSION_1).unwrap();
    fs::write(
        cad.path("OLD2.PART.JSON"),
        format!("\u{feff}{}\r\n", VERSION_1.replace('\n', "\r\n")),
    )
    .unwrap();
    for file in ["old.part.json", "OLD2.PART.JSON"] {
        cad.call("open_model", json!({"file_path": file}));
        cad.has_volume(FIXTURE_VOLUME);
        assert_eq!(cad.call("get_model_info", json!({}))["material"], "ABS");
    }
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_its_cause() {
    let cad = Session::block();
    for (from, to, words) in [
        ("\"version\": 1", "\"version\": 99", "Update plaintool-cad"),
        ("\"plaintool-cad\"", "\"other\"", "its format is \"other\""),
        (
            "\"thickness\": 2.0",
            "\"thickness\": -2.0",
            "Shell1: The thickness must be",
        ),
        (
            "\"thickness\": 2.0",
            "\"thickness\": 90.0",
            "Shell1 cannot be built",
        ),
        (
            "\"thickness\": 2.0",
            "\"thicknes\": 2.0",
            "unknown field `thicknes`",
        ),
        (
            "\"feature\": 1\n",
            "\"feature\": 77\n",
            "does not come before it",
        ),
        ("\"version\": 1,", "\"version\": 1", "line 4"),
    ] {
        assert!(VERSION_1.contains(from), "{from}");
        fs::write(cad.path("bad.part.json"), VERSION_1.replacen(from, to, 1)).unwrap();
        cad.refuses("open_model", json!({"file_path": "bad.part.json"}), words);
    }
    cad.refuses(
        "open_model",
        json!({"file_path": "none.part.json"}),
        "has no file",
    );
    cad.refuses(
        "open_model",
        json!({"file_path": "part.sldprt"}),
        "not a file that this adapter opens",
    );
}

#[test]
fn no_path_leaves_the_workspace() {
    let cad = Session::block();
    let outside = tempfile::tempdir().unwrap();
    let sibling = format!(
        "new/../../{}/a.step",
        outside.path().file_name().unwrap().display()
    );
    let mut paths = vec![
        outside.path().join("a.step").display().to_string(),
        sibling,
        ".plaintool-cad/a.step".to_owned(),
    ];
    #[cfg(unix)]
    for (link, target, path) in [
        ("door", "", "door/a.step"),
        ("dangling.step", "a.step", "dangling.step"),
    ] {
        std::os::unix::fs::symlink(outside.path().join(target), cad.path(link)).unwrap();
        paths.push(path.to_owned());
    }
    for (path, tool) in paths
        .iter()
        .flat_map(|path| [(path, "export_step"), (path, "open_model")])
    {
        assert_eq!(
            cad.try_call(tool, json!({"file_path": path}))
                .unwrap_err()
                .error_type(),
            ErrorType::Forbidden,
            "{path}"
        );
    }
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
    cad.refuses(
        "export_step",
        json!({"file_path": "notes.txt"}),
        "must end in .step or .stp",
    );
    cad.call("export_step", json!({"file_path": cad.path("inside.step")}));
}

#[test]
fn a_failed_save_keeps_the_old_file_and_the_changes() {
    let cad = Session::block();
    cad.call("save_as", json!({"file_path": "block"}));
    let path = cad.path("block.part.json");
    let before = fs::read(cad.path("block.part.json")).unwrap();
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    cad.set("D1@Boss-Extrude1", 20.);
    cad.refuses("save_file", json!({}), "could not be written");
    assert_eq!(fs::read(&path).unwrap(), before);
    assert_eq!(cad.call("get_model_info", json!({}))["modified"], true);
    assert_eq!(
        fs::read_dir(cad.folder.path()).unwrap().count(),
        2,
        "no temporary file is left"
    );
}

#[test]
fn a_name_may_hold_accents_spaces_and_dots_and_a_near_miss_is_told() {
    let cad = Session::block();
    let saved = cad.call("save_as", json!({"file_path": "pièces usinées/Écrou v1.2"}));
    assert_eq!(saved["file_path"], "pièces usinées/Écrou v1.2.part.json");
    cad.call("save_as", json!({"file_path": "block"}));
    cad.call("close_model", json!({}));
    cad.call("open_model", json!({"file_path": saved["file_path"]}));
    cad.has_volume(12000.);
    for (path, hint) in [
        ("block", "Did you mean \"block.part.json\""),
        ("pieces usinees/a.step", "Did you mean \"pièces usinées\""),
    ] {
        cad.refuses("open_model", json!({"file_path": path}), hint);
    }
}

#[test]
fn a_fault_in_an_edited_file_is_shown_on_its_line() {
    let cad = Session::new();
    for (text, words) in [
        (String::new(), "it is empty"),
        (VERSION_1[..500].to_owned(), "cut short"),
        (
            format!("// mine\n{VERSION_1}"),
            "not plain JSON: expected value at line 1 column 1, which reads \"// mine\"",
        ),
        (
            VERSION_1.replacen("\"id\": 1,", "\"id\": null,", 1),
            "which reads \"\\\"id\\\": null,\"",
        ),
    ] {
        std::fs::write(cad.path("a.part.json"), text).unwrap();
        cad.refuses("open_model", json!({"file_path": "a.part.json"}), words);
    }
}

/// Has a call held back, runs `meanwhile`, and expects the token to lead only to a new question.
#[track_caller]
fn asks_again(cad: &Session, tool: &str, input: Value, meanwhile: impl FnOnce()) -> String {
    let client = cad.client.without_asking();
    let mut call = arguments(input);
    let held = client.call(tool, call.clone()).unwrap_err();
    call["confirmation"] = held.confirmation().unwrap().into();
    meanwhile();
    let again = client.call(tool, call).unwrap_err();
    assert!(again.confirmation().is_some(), "{again}");
    again.message().to_owned()
}

#[test]
fn a_confirmation_is_for_one_document_as_it_was() {
    let cad = Session::block();
    let another_block = |name: &str| {
        cad.call("create_part", json!({"name": name}));
        cad.boss("Front", [rectangle(0., 0., 40., 30.)], 10.);
    };
    another_block("housing");
    let activate = |name| drop(cad.call("activate_document", json!({"name": name})));
    for (tool, input) in [
        ("close_model", json!({})),
        ("undo", json!({})),
        ("delete_feature", json!({"name": "Boss-Extrude1"})),
    ] {
        activate("part");
        let question = asks_again(&cad, tool, input, || activate("housing"));
        assert!(question.contains("the part \"housing\""), "{question}");
        cad.has_volume(12000.);
    }
    asks_again(&cad, "close_model", json!({}), || {
        drop(cad.set("D1@Boss-Extrude1", 20.))
    });
    cad.has_volume(24000.);
    // A document with nothing to lose is still not the one that was meant.
    asks_again(&cad, "close_model", json!({}), || {
        drop(cad.call("create_part", json!({"name": "empty"})))
    });

    another_block("twin");
    asks_again(&cad, "close_model", json!({}), || {
        cad.call("close_model", json!({}));
        another_block("twin");
    });

    let write = |text| fs::write(cad.path("out.step"), text).unwrap();
    write("old");
    let export = json!({"file_path": "out.step"});
    asks_again(&cad, "export_step", export.clone(), || activate("part"));
    asks_again(&cad, "export_step", export, || write("newer"));
    assert_eq!(fs::read_to_string(cad.path("out.step")).unwrap(), "newer");
}

#[test]
fn a_result_that_rests_on_recovered_work_says_so() {
    let first = Session::block();
    first.call("save_as", json!({"file_path": "block"}));
    for (name, file) in [
        ("inner", "block.part.json"),
        ("outer", "inner.assembly.json"),
    ] {
        first.call("create_assembly", json!({"name": name}));
        first.call("insert_component", json!({"file_path": file}));
        first.call("save_as", json!({"file_path": name}));
    }
    first.call("activate_document", json!({"name": "part"}));
    assert_eq!(first.set("D1@Boss-Extrude1", 20.).get("warning"), None);
    let folder = first.folder.clone();
    drop(first);

    let cad = Session::start(folder, launch(), Duration::from_secs(600));
    let warns = |tool, input| {
        let result = cad.call(tool, input);
        result["warning"]
            .as_str()
            .is_some_and(|text| text.starts_with("Recovered") && text.ends_with("part."))
    };
    assert!(warns("list_features", json!({})));
    assert!(warns(
        "open_model",
        json!({"file_path": "outer.assembly.json"})
    ));
    assert!(warns("get_mass_properties", json!({})));
    assert!(warns("export_step", json!({"file_path": "outer"})));
    assert!(!warns("create_assembly", json!({"name": "new"})));
    assert!(warns(
        "insert_component",
        json!({"file_path": "block.part.json"})
    ));
    assert!(warns("activate_document", json!({"name": "part"})));
    assert_eq!(cad.call("save_file", json!({}))["recovered"], true);
    assert!(!warns("activate_document", json!({"name": "outer"})));
}
