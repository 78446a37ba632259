use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use plaintool::ErrorType;
use plaintool_com::{Error as ComError, Value};

use super::stand_in::keep;
use super::thing::Answer;
use super::*;

fn without_solidworks() -> TestClient {
    let workspace = Workspace::new(&std::env::temp_dir()).unwrap();
    let adapter = SolidWorks::connecting(workspace.clone(), || {
        Err(ComError::NotInstalled("SldWorks.Application".into()))
    });
    let server = crate::server(Box::new(adapter.unwrap()), workspace);
    assert_eq!(server.faults().len(), 0, "{:#?}", server.faults());
    server.test_client()
}

#[test]
fn every_tool_is_listed_and_says_that_it_is_untried_or_not_available() {
    let client = without_solidworks();
    let tools = client.tools();
    assert_eq!(tools.len(), crate::tools::all().len());
    for tool in tools {
        let description = tool["description"].as_str().unwrap();
        if tool["name"] == "export_svg" {
            assert!(
                description.contains("Not available yet: SolidWorks writes no SVG"),
                "{description}"
            );
        } else {
            assert!(
                description.starts_with("Experimental: It has never been run on SolidWorks"),
                "{description}"
            );
        }
    }
    let error = client
        .call("export_svg", json!({"input_data": {"file_path": "a.svg"}}))
        .unwrap_err();
    assert_eq!(error.error_type(), ErrorType::NotSupported);
}

#[test]
fn a_description_says_where_solidworks_differs_from_the_kernel() {
    let tools = without_solidworks().tools();
    let picture = tools.iter().find(|tool| tool["name"] == "export_image");
    let description = picture.unwrap()["description"].as_str().unwrap();
    assert!(description.contains("where it cannot show a drawing."));
}

#[test]
fn a_call_says_that_solidworks_is_missing() {
    let error = without_solidworks()
        .call("list_open_documents", json!({}))
        .unwrap_err();
    assert_eq!(error.error_type(), ErrorType::Unavailable);
    assert!(error.message().contains("is not installed"), "{error}");
}

#[test]
fn a_dialog_ends_the_call_in_a_timeout_and_later_calls_work() {
    let (close_dialog, dialog) = mpsc::channel::<()>();
    let dialog = Arc::new(Mutex::new(dialog));
    let mut options = Options::default();
    options.timeout = Some(Duration::from_millis(300));
    let rig = Rig::with_options(options, move |world| {
        let dialog = dialog.clone();
        world.app.on("ActiveDoc", move |_| {
            dialog.lock().unwrap().recv().unwrap_or_default()
        });
    });
    assert_eq!(
        rig.try_call("get_model_info", json!({}))
            .unwrap_err()
            .error_type(),
        ErrorType::Timeout
    );
    drop(close_dialog);
    let mut outcomes =
        std::iter::repeat_with(|| rig.try_call("get_model_info", json!({})).unwrap_err());
    assert_eq!(
        outcomes
            .find(|error| error.error_type() != ErrorType::Timeout)
            .unwrap()
            .error_code(),
        "NO_DOCUMENT"
    );
}

#[test]
fn a_restart_is_followed_and_ids_still_work_after_it() {
    let has_closed = Arc::new(AtomicBool::new(false));
    let rig = Rig::new(keep!(has_closed => move |world| {
        has_closed.store(false, SeqCst);
        world.app.on_try("RevisionNumber", keep!(has_closed => move |_| {
            if has_closed.load(SeqCst) { Err(ComError::Disconnected) } else { Ok(Value::Text("34".into())) }
        }));
    }));
    rig.touch("block.sldprt");
    rig.call("open_model", json!({"file_path": "block.sldprt"}));
    let face = rig.call("list_faces", json!({"side": "top"}))["items"][0]["id"].clone();
    has_closed.store(true, SeqCst);
    assert_eq!(
        rig.try_call("get_model_info", json!({}))
            .unwrap_err()
            .error_code(),
        "NO_DOCUMENT"
    );
    rig.call("open_model", json!({"file_path": "block.sldprt"}));
    rig.refuses(
        "create_shell",
        json!({"thickness": 1, "remove_faces": [face]}),
        "did not make Shell1",
    );
    rig.called(
        "InsertFeatureShell",
        json!({"Thickness": 0.001, "Outward": false}),
    );
    assert_eq!(
        rig.calls_to("UserControl"),
        [json!({"value": true}), json!({"value": true})]
    );
}

#[test]
fn unsaved_work_is_not_dropped_because_solidworks_was_too_busy_to_show_it() {
    let rig = Rig::block(|part| {
        let doc = part.doc.clone();
        let is_first = std::cell::Cell::new(true);
        part.world.app.on_try("GetDocuments", move |_| {
            if is_first.replace(false) {
                Err(ComError::Unfinished)
            } else {
                Ok(vec![doc.clone()].value())
            }
        });
    });
    for _ in 0..2 {
        rig.client
            .declining()
            .call("close_model", json!({}))
            .unwrap_err();
    }
    assert!(rig.calls_to("CloseDoc").is_empty());
    rig.call("close_model", json!({}));
}
