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

/// Starts processes that note their ids in the folder, under their command's name, and run as usual.
fn noting(folder: &TempDir, launch: Launch) -> Launch {
    let program = folder.path().join("cad.sh");
    let script = format!("#!/bin/sh\necho $$ > \"$0.$1\"\nexec '{PROGRAM}' \"$@\"\n");
    // A file that this process had open for writing could be busy while another test forks.
    let write = Command::new("sh")
        .args(["-c", "printf %s \"$1\" > \"$0\" && chmod +x \"$0\""])
        .arg(&program)
        .arg(script)
        .status();
    assert!(write.unwrap().success());
    Launch { program, ..launch }
}

/// A server with a block, whose workers can be signalled.
fn watched(timeout: Duration) -> Session {
    let folder = TempDir::new().unwrap();
    let launch = noting(&folder, launch());
    let cad = Session::start(Arc::new(folder), launch, timeout);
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

/// Whether the process, or with a minus the group, was there to be signalled.
fn kill(signal: &str, id: &str) -> bool {
    let mut command = Command::new("sh");
    command.args(["-c", "kill \"$0\" \"$1\"", signal, id.trim()]);
    command.output().unwrap().status.success()
}

fn signal_worker(cad: &Session, signal: &str) {
    let id = fs::read_to_string(cad.path("cad.sh.worker")).unwrap();
    assert!(kill(signal, &id));
}

#[track_caller]
fn eventually<T>(look: impl Fn() -> Option<T>) -> T {
    for _ in 0..6000 {
        if let Some(found) = look() {
            return found;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("it did not happen in five minutes");
}

fn first_progress(call: &Pending) -> String {
    eventually(|| call.seen().progress.pop()).2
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

/// Takes one of the cache's locks, as another process would.
fn hold(cache: &TempDir, extension: &str) -> File {
    let name = KERNEL.with_extension(extension);
    let lock = File::create(cache.path().join(name.file_name().unwrap())).unwrap();
    lock.lock().unwrap();
    lock
}

fn finish_filling(cache: &TempDir, lock: File) {
    std::os::unix::fs::symlink(&*KERNEL, cache.path().join(KERNEL.file_name().unwrap())).unwrap();
    lock.unlock().unwrap();
}

/// An empty cache, whose lock is held as if another server were compiling into it.
fn cache_being_filled() -> (TempDir, Launch, File) {
    let cache = TempDir::new().unwrap();
    let lock = hold(&cache, "lock");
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
    let hasty = start(2);
    let patient = start(600);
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
    finish_filling(&cache, lock);
    assert_eq!(call.wait().unwrap()["name"], "Sketch1");
}

#[test]
fn once_a_call_has_waited_the_compile_outlasts_the_server_until_the_cache_is_full() {
    let (cache, launch, lock) = cache_being_filled();
    let folder = Arc::new(TempDir::new().unwrap());
    let launch = noting(&folder, launch);
    let cad = Session::start(folder.clone(), launch, Duration::from_secs(600));
    let noted = |name: &str| {
        let id = fs::read_to_string(folder.path().join("cad.sh").with_added_extension(name));
        id.ok().filter(|id| id.ends_with('\n'))
    };
    cad.call("create_part", json!({"name": "part"}));
    let worker = eventually(|| noted("worker"));
    assert_eq!(noted("standby"), None);

    let call = cad
        .client
        .start("create_sketch", arguments(json!({"plane": "Front"})));
    let own_group = format!("-{}", eventually(|| noted("standby")));
    call.cancel();
    call.wait().unwrap_err();
    drop((call, cad));
    eventually(|| (!kill("-0", &worker)).then_some(()));
    assert!(kill("-0", &own_group));
    finish_filling(&cache, lock);
    eventually(|| (!kill("-0", &own_group)).then_some(()));
}

#[test]
fn a_second_standby_exits_at_once() {
    let (cache, _, _lock) = cache_being_filled();
    let _first = hold(&cache, "standby");
    let mut second = Command::new(PROGRAM);
    second.arg("standby").arg("--cache").arg(cache.path());
    assert!(second.status().unwrap().success());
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
