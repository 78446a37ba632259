//! Five whole parts, built through the official Rust SDK's client and the real executable.

use std::f64::consts::{PI, TAU};
use std::path::Path;
use std::process::{Command, Stdio};

use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use tokio::process::Child;
use tokio::runtime::Runtime;

use crate::support::*;

/// A script of `tests/parts`, one of its dimensions with two values, and its volume for either.
struct Sample {
    name: &'static str,
    dimension: &'static str,
    values: [f64; 2],
    volume: fn(f64) -> f64,
}

const BRACKET: Sample = Sample {
    name: "bracket",
    dimension: "D1@Boss-Extrude1",
    values: [30., 45.],
    volume: |width| {
        let sunk_hole = frustum(disc(6.), disc(3.3), 2.7) + disc(3.3) * 3.3;
        (60. * 6. + 34. * 6. + corner_area(5.)) * width - sunk_hole - disc(4.) * 6.
    },
};

const FLANGE: Sample = Sample {
    name: "flange",
    dimension: "D1@CirPattern1",
    values: [6., 8.],
    volume: |bolts| {
        let fillet = corner_area(3.) * TAU * (25. + 3. * (10. - 3. * PI) / (12. - 3. * PI));
        (disc(50.) - bolts * disc(4.5)) * 10. + disc(25.) * 15. - disc(15.) * 25. + fillet
    },
};

const SHAFT: Sample = Sample {
    name: "shaft",
    // The length of Line4, the middle step. The step after it gives way.
    dimension: "D16@Sketch1",
    values: [50., 62.],
    volume: |middle| {
        let keyway = 30. * (3. * 135f64.sqrt() + 144. * 0.25f64.asin() - 6. * 9.);
        disc(8.) * 20. + disc(12.) * middle + disc(10.) * (80. - middle)
            - PI * (10. - 1. / 3.)
            - keyway
    },
};

const ENCLOSURE: Sample = Sample {
    name: "enclosure",
    dimension: "D1@Sketch1",
    values: [80., 105.],
    volume: |width| {
        let cavity = ((width - 4.) * 46. - 4. * corner_area(4.)) * 28.;
        (width * 50. - 4. * corner_area(6.)) * 30. - cavity - 6. * 3. * 14. * 2.
    },
};

const HANDLE: Sample = Sample {
    name: "handle",
    dimension: "D1@Sketch2",
    values: [5., 6.5],
    volume: |radius| disc(radius) * (120. + 15. * PI) + 2. * disc(10.) * 4.,
};

/// The server's process, with a client connected to it.
struct Connection {
    client: RunningService<RoleClient, ()>,
    server: Child,
    runtime: Runtime,
}

impl Connection {
    fn open(workspace: &Path) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let (client, server) = runtime.block_on(async {
            let mut command = tokio::process::Command::new(PROGRAM);
            command
                .arg("--workspace")
                .arg(workspace)
                .arg("--cache")
                .arg(launch().cache)
                .args(["--timeout", "600"]);
            let mut server = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .kill_on_drop(true)
                .spawn()
                .unwrap();
            (
                ().serve((server.stdout.take().unwrap(), server.stdin.take().unwrap()))
                    .await
                    .unwrap(),
                server,
            )
        });
        Self {
            client,
            server,
            runtime,
        }
    }

    fn call(&self, tool: &str, input: Value) -> Value {
        let request =
            serde_json::from_value(json!({"name": tool, "arguments": arguments(input)})).unwrap();
        let result = self
            .runtime
            .block_on(self.client.call_tool(request))
            .unwrap();
        result
            .structured_content
            .unwrap_or_else(|| panic!("{tool}: {:?}", result.content))
    }

    fn volume(&self) -> Value {
        self.call("get_mass_properties", json!({}))["volume"].clone()
    }

    fn kill(mut self) {
        self.runtime.block_on(self.server.kill()).unwrap();
    }
}

fn builds_edits_and_reopens(sample: &Sample) {
    let workspace = tempfile::tempdir().unwrap();
    let [first, second] = sample.values;
    let cad = Connection::open(workspace.path());
    run_script(sample.name, |tool, input| cad.call(tool, input));
    assert_close(&cad.volume(), (sample.volume)(first));
    let edit = cad.call(
        "set_dimension",
        json!({"name": sample.dimension, "value": second}),
    );
    assert_close(
        &edit["measured_change"]["before"]["volume"],
        (sample.volume)(first),
    );
    assert_close(
        &edit["measured_change"]["after"]["volume"],
        (sample.volume)(second),
    );
    cad.call("save_as", json!({"file_path": "saved.part.json"}));
    cad.kill();

    let cad = Connection::open(workspace.path());
    cad.call("open_model", json!({"file_path": "saved.part.json"}));
    assert_close(&cad.volume(), (sample.volume)(second));
    cad.call(
        "set_dimension",
        json!({"name": sample.dimension, "value": first}),
    );
    assert_close(&cad.volume(), (sample.volume)(first));
}

#[test]
fn every_sample_has_its_volume_on_either_adapter() {
    let cad = Session::new();
    for sample in [BRACKET, FLANGE, SHAFT, ENCLOSURE, HANDLE] {
        run_script(sample.name, |tool, input| cad.call(tool, input));
        cad.has_volume((sample.volume)(sample.values[0]));
    }
}

#[test]
fn a_bracket_has_its_analytic_volume() {
    builds_edits_and_reopens(&BRACKET);
}

#[test]
fn a_flange_with_a_bolt_circle_has_its_analytic_volume() {
    builds_edits_and_reopens(&FLANGE);
}

#[test]
fn a_stepped_shaft_has_its_analytic_volume() {
    builds_edits_and_reopens(&SHAFT);
}

#[test]
fn a_shelled_enclosure_has_its_analytic_volume() {
    builds_edits_and_reopens(&ENCLOSURE);
}

#[test]
fn a_swept_handle_has_its_analytic_volume() {
    builds_edits_and_reopens(&HANDLE);
}

#[test]
fn unsaved_work_survives_the_server_being_killed() {
    let workspace = tempfile::tempdir().unwrap();
    let cad = Connection::open(workspace.path());
    run_script(BRACKET.name, |tool, input| cad.call(tool, input));
    cad.call("create_sketch", json!({"plane": "Front"}));
    cad.call("add_circle", circle(100., 0., 5.).1);
    cad.kill();

    // A crash can also cut the last line short.
    let journals = std::fs::read_dir(workspace.path().join(".plaintool-cad"))
        .unwrap()
        .flatten();
    let journal = journals
        .map(|entry| entry.path())
        .find(|path| path.extension().is_some())
        .unwrap();
    let torn = [
        std::fs::read(&journal).unwrap(),
        br#"{"part":{"feat"#.to_vec(),
    ]
    .concat();
    std::fs::write(&journal, torn).unwrap();

    let cad = Connection::open(workspace.path());
    let info = cad.call("get_model_info", json!({}));
    assert_eq!(
        json!([info["name"], info["modified"], info["open_sketch"]]),
        json!(["bracket", true, "Sketch2"])
    );
    cad.call(
        "create_extrusion",
        json!({"sketch_name": "Sketch2", "depth": 2}),
    );
    cad.kill();

    let cad = Connection::open(workspace.path());
    assert_close(&cad.volume(), (BRACKET.volume)(30.) + disc(5.) * 2.);
    assert_eq!(
        cad.call("get_dimension", json!({"name": "D1@Sketch2"}))["value"],
        5.
    );
}

#[test]
#[ignore = "needs Python with cadquery-ocp-novtk and trimesh"]
fn other_programs_read_the_same_parts_from_the_exports() {
    let samples = [BRACKET, FLANGE, SHAFT, ENCLOSURE, HANDLE];
    let cad = Session::new();
    for sample in &samples {
        run_script(sample.name, |tool, input| cad.call(tool, input));
        for tool in ["export_step", "export_stl", "export_glb"] {
            cad.call(tool, json!({"file_path": sample.name}));
        }
    }
    let read = cad.read_by("read_exports.py");
    for sample in &samples {
        let read = &read[sample.name];
        let volume = (sample.volume)(sample.values[0]);
        assert_close(&read["step_volume"], volume);
        assert_eq!(
            json!([read["step_valid"], read["stl_watertight"]]),
            json!([true, true]),
            "{}",
            sample.name
        );
        for (mesh, to_mm3) in [("stl_volume", 1.), ("glb_volume", 1e9)] {
            assert!(
                (read[mesh].as_f64().unwrap() * to_mm3 / volume - 1.).abs() < 0.005,
                "{}: {read}",
                sample.name
            );
        }
    }
}

/// The manual's pictures are these parts. Set `UPDATE_PICTURES` to draw them again.
#[test]
fn the_manual_shows_each_part() {
    let images = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/cad/images");
    let cad = Session::new();
    for (name, picture, labels) in [
        ("bracket", "bracket", "none"),
        ("flange", "flange", "none"),
        ("shaft", "shaft", "none"),
        ("enclosure", "enclosure", "none"),
        ("handle", "handle", "none"),
        ("bracket", "face-labels", "faces"),
        ("bracket", "edge-labels", "edges"),
    ] {
        run_script(name, |tool, input| cad.call(tool, input));
        let file = text(
            &cad.call(
                "export_image",
                json!({"labels": labels, "file_path": picture}),
            )["file_path"],
        );
        if std::env::var_os("UPDATE_PICTURES").is_some() {
            std::fs::copy(cad.path(&file), images.join(&file)).unwrap();
        }
        let drawn = crate::looking::pixels(&cad.path(&file));
        let shown = crate::looking::pixels(&images.join(&file));
        let different = drawn
            .iter()
            .zip(&shown)
            .filter(|(a, b)| a[0].abs_diff(b[0]) > 16)
            .count();
        assert!(
            different < drawn.len() / 200,
            "{file} differs in {different} pixels"
        );
    }
}

#[test]
fn the_executable_carries_the_licences_of_what_it_embeds() {
    let printed = Command::new(PROGRAM).arg("licenses").output().unwrap();
    let printed = String::from_utf8(printed.stdout).unwrap();
    for words in [
        "Version 2.1, February 1999",
        "Open CASCADE exception (version 1.0)",
        "Bitstream Vera Fonts Copyright",
    ] {
        assert!(printed.contains(words), "{words}");
    }
}
