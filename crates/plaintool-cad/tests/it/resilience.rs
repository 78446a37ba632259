//! A worker that dies, hangs or is not ready yet.

use std::fs::{self, File};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use plaintool::ErrorType;
use plaintool::testing::Pending;
use plaintool_cad::kernel::Launch;
use tempfile::TempDir;

use crate::support::*;

/// A server whose workers note their process ids in the workspace, and run as usual.
fn watched(timeout: Duration) -> Session {
    let folder = TempDir::new().unwrap();
    let program = folder.path().join("worker.sh");
    let script = format!("#!/bin/sh\necho $$ > \"$0.pid\"\nexec '{PROGRAM}' \"$@\"\n");
    // A file that this process had open for writing could be busy while another test forks.
    let write = Command::new("sh")
        .args(["-c", "printf %s \"$1\" > \"$0\" && chmod +x \"$0\""])
        .arg(&program)
        .arg(script)
        .status();
    assert!(write.unwrap().success());
    let cad = Session::start(
        Arc::new(folder),
        Launch {
            program,
            ..launch()
        },
        timeout,
    );
    let steps = [
        ("create_part", json!({"name": "part"})),
        ("create_sketch", json!({"plane": "Front"})),
        rectangle(0., 0., 40., 30.),
        (
            "create_extrusion",
            json!({"sketch_name": "Sketch1", "depth": 10}),
        ),
    ];
    for (tool, input) in steps {
        patiently(&cad, tool, &input);
    }
    cad
}

/// Repeats a call for as long as a short time limit stops it, as it may on a busy machine.
fn patiently(cad: &Session, tool: &str, input: &Value) -> Value {
    let attempts = (0..100).map(|_| cad.try_call(tool, input.clone()));
    let mut settled = attempts.filter(|result| {
        !result.as_ref().is_err_and(|error| {
            matches!(
                error.error_type(),
                ErrorType::Timeout | ErrorType::Unavailable
            )
        })
    });
    settled.next().unwrap().unwrap()
}

fn signal_worker(cad: &Session, signal: &str) {
    let id = fs::read_to_string(cad.path("worker.sh.pid")).unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", "kill \"$0\" \"$1\"", signal, id.trim()])
            .status()
            .unwrap()
            .success()
    );
}

fn first_progress(call: &Pending) -> String {
    for _ in 0..6000 {
        if let Some((.., message)) = call.seen().progress.pop() {
            return message;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("the call reported no progress");
}

fn deeper() -> Value {
    json!({"name": "D1@Boss-Extrude1", "value": 20})
}

#[test]
fn a_dead_worker_is_replaced_without_the_caller_noticing() {
    let cad = watched(Duration::from_secs(600));
    let edges = cad.edges(json!({"parallel_to": "Z"}));
    signal_worker(&cad, "-KILL");
    cad.call("add_fillet", json!({"radius": 2, "edges": edges}));
    signal_worker(&cad, "-KILL");
    cad.call("set_dimension", deeper());
    cad.has_volume((1200. - 4. * corner_area(2.)) * 20.);
}

#[test]
fn a_hung_change_times_out_and_loses_nothing() {
    let cad = watched(Duration::from_secs(2));
    signal_worker(&cad, "-STOP");
    assert_eq!(
        cad.try_call("set_dimension", deeper())
            .unwrap_err()
            .error_type(),
        ErrorType::Timeout
    );
    assert_close(
        &patiently(&cad, "get_mass_properties", &json!({}))["volume"],
        12000.,
    );
}

#[test]
fn a_cancelled_change_is_not_made() {
    let cad = watched(Duration::from_secs(600));
    signal_worker(&cad, "-STOP");
    let call = cad.client.start("set_dimension", arguments(deeper()));
    assert_eq!(first_progress(&call), "Rebuilding the model");
    call.cancel();
    call.wait().unwrap_err();
    cad.has_volume(12000.);
}

/// An empty cache, whose lock is held as if another server were compiling into it.
fn cache_being_filled() -> (TempDir, Launch, File) {
    let cache = TempDir::new().unwrap();
    let lock = File::create(
        cache
            .path()
            .join(KERNEL.with_extension("lock").file_name().unwrap()),
    )
    .unwrap();
    lock.lock().unwrap();
    let launch = Launch {
        cache: cache.path().to_owned(),
        ..launch()
    };
    (cache, launch, lock)
}

#[test]
fn before_the_kernel_is_compiled_a_call_waits_or_says_when_to_retry() {
    let (cache, launch, lock) = cache_being_filled();
    let start = |seconds| {
        Session::start(
            Arc::new(TempDir::new().unwrap()),
            launch.clone(),
            Duration::from_secs(seconds),
        )
    };
    let (hasty, patient) = (start(2), start(600));
    assert!(hasty.client.tools().len() > 50);
    patiently(&hasty, "create_part", &json!({"name": "part"}));
    let mut errors = (0..20).map(|_| {
        hasty
            .try_call("create_sketch", json!({"plane": "Front"}))
            .unwrap_err()
    });
    let error = errors
        .find(|error| error.error_code() == "KERNEL_COMPILING")
        .unwrap();
    assert!(error.message().contains("Repeat the call in about"));

    patient.call("create_part", json!({"name": "part"}));
    let call = patient
        .client
        .start("create_sketch", arguments(json!({"plane": "Front"})));
    assert!(first_progress(&call).starts_with("Compiling the geometry kernel"));
    std::os::unix::fs::symlink(&*KERNEL, cache.path().join(KERNEL.file_name().unwrap())).unwrap();
    lock.unlock().unwrap();
    assert_eq!(call.wait().unwrap()["name"], "Sketch1");
}

#[test]
fn a_cache_that_cannot_be_made_says_what_to_do() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    let launch = Launch {
        cache: folder.path().join("file/cache"),
        ..launch()
    };
    let cad = Session::start(Arc::new(folder), launch, Duration::from_secs(600));
    cad.call("create_part", json!({"name": "part"}));
    cad.refuses(
        "create_sketch",
        json!({"plane": "Front"}),
        "`plaintool-cad prepare`",
    );
}

#[test]
fn prepare_says_where_the_kernel_is() {
    let output = Command::new(PROGRAM)
        .arg("prepare")
        .arg("--cache")
        .arg(launch().cache)
        .output()
        .unwrap();
    assert!(output.status.success());
    assert!(
        String::from_utf8(output.stdout)
            .unwrap()
            .contains(KERNEL.to_str().unwrap())
    );
}
