//! A server to model with, and short ways to say common things to it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use plaintool::testing::TestClient;
use plaintool::{Error, Options, Result};
use plaintool_cad::kernel::{self, Kernel, Launch};
use plaintool_cad::workspace::Workspace;
pub use serde_json::{Value, json};
use tempfile::TempDir;

/// Whether the tests drive SolidWorks, whose errors have other words, and not the kernel.
pub static ON_SOLIDWORKS: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("PLAINTOOL_TEST_SOLIDWORKS").is_some());

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_plaintool-cad");

/// The compiled kernel, which all tests share with the user's own server.
pub static KERNEL: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::var_os("PLAINTOOL_CAD_CACHE").map(PathBuf::from);
    kernel::prepare(&folder.or_else(kernel::default_cache).unwrap()).unwrap()
});

pub fn launch() -> Launch {
    Launch {
        program: PROGRAM.into(),
        cache: KERNEL.parent().unwrap().to_owned(),
    }
}

pub struct Session {
    pub client: TestClient,
    pub folder: Arc<TempDir>,
}

impl Session {
    /// A server with an empty workspace.
    pub fn new() -> Self {
        if *ON_SOLIDWORKS {
            return Self::on_solidworks();
        }
        Self::start(
            Arc::new(TempDir::new().unwrap()),
            launch(),
            Duration::from_secs(600),
        )
    }

    pub fn start(folder: Arc<TempDir>, launch: Launch, timeout: Duration) -> Self {
        let workspace = Workspace::new(folder.path()).unwrap();
        let server = plaintool_cad::server(
            Box::new(Kernel::start(workspace.clone(), launch)),
            workspace,
        );
        let mut options = Options::default();
        options.timeout = Some(timeout);
        Self {
            client: server.test_client_with(options).live(),
            folder,
        }
    }

    /// A server with an empty part.
    pub fn part() -> Self {
        let cad = Self::new();
        cad.call("create_part", json!({"name": "part"}));
        cad
    }

    /// A server with a block from the origin to (40, 30, 10): Sketch1 and Boss-Extrude1.
    pub fn block() -> Self {
        let cad = Self::part();
        cad.boss("Front", [rectangle(0., 0., 40., 30.)], 10.);
        cad
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn try_call(&self, tool: &str, input: Value) -> Result<Value> {
        self.client.call(tool, arguments(input))
    }

    #[track_caller]
    pub fn call(&self, tool: &str, input: Value) -> Value {
        match self.try_call(tool, input.clone()) {
            Ok(result) => result,
            Err(error) => panic!("{tool} {input}: {error}"),
        }
    }

    /// Asserts that a call fails with these words and leaves the document as it was.
    #[track_caller]
    pub fn refuses(&self, tool: &str, input: Value, words: &str) -> Error {
        let state = || {
            let size = self.try_call("get_mass_properties", json!({})).ok();
            let lists = ["list_features", "list_model_dimensions"]
                .map(|tool| self.try_call(tool, json!({})).ok());
            (size, lists)
        };
        let before = state();
        let error = match self.try_call(tool, input.clone()) {
            Ok(result) => panic!("{tool} {input} gave {result}"),
            Err(error) => error,
        };
        assert!(
            *ON_SOLIDWORKS || error.message().contains(words),
            "{tool} {input}: {error}"
        );
        assert_eq!(state(), before);
        error
    }

    /// Draws and closes a sketch, and returns its name.
    #[track_caller]
    pub fn sketch(&self, plane: &str, figures: impl IntoIterator<Item = Step>) -> String {
        self.call("create_sketch", json!({"plane": plane}));
        for (tool, input) in figures {
            self.call(tool, input);
        }
        text(&self.call("exit_sketch", json!({}))["name"])
    }

    #[track_caller]
    pub fn boss(&self, plane: &str, figures: impl IntoIterator<Item = Step>, depth: f64) -> Value {
        self.call(
            "create_extrusion",
            json!({"sketch_name": self.sketch(plane, figures), "depth": depth}),
        )
    }

    #[track_caller]
    pub fn cut(&self, plane: &str, figures: impl IntoIterator<Item = Step>, depth: f64) -> Value {
        self.call(
            "create_cut_extrude",
            json!({"sketch_name": self.sketch(plane, figures), "depth": depth}),
        )
    }

    /// Drills through the block from its Front plane.
    #[track_caller]
    pub fn drill(&self, x: f64, y: f64, diameter: f64) -> Value {
        let hole = json!({"plane": "Front", "center_x": x, "center_y": y, "diameter": diameter, "reverse_direction": true});
        self.call("create_hole", hole)
    }

    #[track_caller]
    pub fn plane(&self, reference: &str, offset: f64) -> String {
        text(
            &self.call(
                "create_reference_plane",
                json!({"reference": reference, "offset": offset}),
            )["name"],
        )
    }

    #[track_caller]
    pub fn set(&self, name: &str, value: f64) -> Value {
        self.call("set_dimension", json!({"name": name, "value": value}))
    }

    #[track_caller]
    pub fn edges(&self, filter: Value) -> Vec<String> {
        column(&self.call("list_edges", filter)["items"], "id")
    }

    /// The id of the one face that passes a filter.
    #[track_caller]
    pub fn face(&self, filter: Value) -> String {
        let found = self.call("list_faces", filter);
        assert_eq!(found["count"], 1, "{found}");
        text(&found["items"][0]["id"])
    }

    #[track_caller]
    pub fn side(&self, side: &str) -> String {
        self.face(json!({"side": side}))
    }

    pub fn features(&self) -> Vec<String> {
        column(&self.call("list_features", json!({}))["features"], "name")
    }

    #[track_caller]
    pub fn has_volume(&self, expected: f64) {
        assert_close(
            &self.call("get_mass_properties", json!({}))["volume"],
            expected,
        );
    }

    #[track_caller]
    pub fn spans(&self, min: [f64; 3], max: [f64; 3]) {
        let bounds = &self.call("get_model_info", json!({}))["bounding_box"];
        assert_at(&bounds["min"], min);
        assert_at(&bounds["max"], max);
    }

    /// What a Python script in `tests` makes of the workspace's files.
    pub fn read_by(&self, script: &str) -> Value {
        let output = Command::new("python3")
            .arg(
                Path::new(env!("CARGO_MANIFEST_DIR"))
                    .join("tests")
                    .join(script),
            )
            .arg(self.folder.path())
            .stderr(Stdio::inherit())
            .output();
        serde_json::from_slice(&output.unwrap().stdout).unwrap()
    }

    /// Takes back the last change.
    pub fn undo(&self) {
        self.call("undo", json!({}));
    }
}

/// A call's arguments, with `input_data` left out if it is empty.
pub fn arguments(input: Value) -> Value {
    if input == json!({}) {
        input
    } else {
        json!({"input_data": input})
    }
}

/// Runs a script of `tests/parts`, in which "$all" and "$first" are the ids of the latest list.
pub fn run_script(name: &str, mut call: impl FnMut(&str, Value) -> Value) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/parts/{name}.json"));
    let steps: Vec<(String, Value)> =
        serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let mut found = Vec::new();
    for (tool, mut input) in steps {
        for value in input.as_object_mut().unwrap().values_mut() {
            match value.as_str() {
                Some("$all") => *value = json!(found),
                Some("$first") => *value = json!(found[0]),
                _ => {}
            }
        }
        if let Some(items) = call(&tool, input).get("items") {
            found = column(items, "id");
        }
    }
}

/// A drawing tool and its input.
pub type Step = (&'static str, Value);

pub fn line(x1: f64, y1: f64, x2: f64, y2: f64) -> Step {
    ("add_line", json!({"x1": x1, "y1": y1, "x2": x2, "y2": y2}))
}

pub fn centerline(x1: f64, y1: f64, x2: f64, y2: f64) -> Step {
    ("add_centerline", line(x1, y1, x2, y2).1)
}

pub fn rectangle(x1: f64, y1: f64, x2: f64, y2: f64) -> Step {
    ("add_rectangle", line(x1, y1, x2, y2).1)
}

pub fn circle(x: f64, y: f64, radius: f64) -> Step {
    (
        "add_circle",
        json!({"center_x": x, "center_y": y, "radius": radius}),
    )
}

pub fn arc([cx, cy]: [f64; 2], [sx, sy]: [f64; 2], [ex, ey]: [f64; 2]) -> Step {
    (
        "add_arc",
        json!({"center_x": cx, "center_y": cy, "start_x": sx, "start_y": sy, "end_x": ex, "end_y": ey}),
    )
}

pub fn spline(points: &[[f64; 2]]) -> Step {
    (
        "add_spline",
        json!({"points": points.iter().map(|[x, y]| json!({"x": x, "y": y})).collect::<Vec<_>>()}),
    )
}

/// Lines from each point to the next.
pub fn polyline(points: &[[f64; 2]]) -> Vec<Step> {
    points
        .windows(2)
        .map(|pair| line(pair[0][0], pair[0][1], pair[1][0], pair[1][1]))
        .collect()
}

pub fn text(value: &Value) -> String {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not a string"))
        .to_owned()
}

/// One text field of each item.
pub fn column(items: &Value, field: &str) -> Vec<String> {
    items
        .as_array()
        .unwrap()
        .iter()
        .map(|item| text(&item[field]))
        .collect()
}

/// Asserts agreement to one part in a million.
#[track_caller]
pub fn assert_close(actual: &Value, expected: f64) {
    let actual = actual
        .as_f64()
        .unwrap_or_else(|| panic!("{actual} is not a number"));
    assert!(
        (actual - expected).abs() <= 1e-6 * expected.abs().max(1e-3),
        "{actual} is not {expected}"
    );
}

#[track_caller]
pub fn assert_at(actual: &Value, expected: [f64; 3]) {
    let near = (0..3).all(|axis| {
        actual[axis]
            .as_f64()
            .is_some_and(|value| (value - expected[axis]).abs() < 1e-5)
    });
    assert!(near, "{actual} is not {expected:?}");
}

/// The area between a square corner and the arc that rounds it.
pub fn corner_area(radius: f64) -> f64 {
    (1.0 - std::f64::consts::FRAC_PI_4) * radius * radius
}

/// The volume of a cone or pyramid with its tip cut off, from the areas of its ends.
pub fn frustum(base: f64, top: f64, height: f64) -> f64 {
    height / 3.0 * (base + top + (base * top).sqrt())
}

pub fn disc(radius: f64) -> f64 {
    std::f64::consts::PI * radius * radius
}
