//! What can be tested without SolidWorks: that each call fits the vendor's type libraries, and
//! that the adapter does the right thing with the answers that a stand-in gives it.
//!
//! The stand-in knows only what the vendor's help says. It is no evidence about SolidWorks.

mod assemblies;
mod block;
mod connection;
mod drawings;
mod files;
mod materials;
mod parts;
mod stand_in;
mod thing;
mod type_library;

use std::sync::Mutex;

use plaintool::testing::TestClient;
use plaintool::{Error, Options};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::SolidWorks;
use crate::workspace::Workspace;
use stand_in::World;
use thing::Log;

/// A server whose SolidWorks is the stand-in.
struct Rig {
    client: TestClient,
    log: Log,
    folder: TempDir,
}

impl Rig {
    /// `script` changes how the stand-in behaves, each time that it is started.
    fn new(script: impl Fn(&World) + Send + 'static) -> Self {
        Self::with_options(Options::default(), script)
    }

    fn with_options(options: Options, script: impl Fn(&World) + Send + 'static) -> Self {
        let folder = TempDir::new().unwrap();
        let log = Log::new(Mutex::default());
        let workspace = Workspace::new(folder.path()).unwrap();
        let shared = log.clone();
        let adapter = SolidWorks::connecting(workspace.clone(), move || {
            let world = World::start(shared.clone());
            script(&world);
            Ok(world.app.object())
        });
        let client = crate::server(Box::new(adapter.unwrap()), workspace).test_client_with(options);
        Self {
            client,
            log,
            folder,
        }
    }

    /// A server with a block from the origin to (40, 30, 10): Sketch1 and Boss-Extrude1.
    fn block(script: impl Fn(&stand_in::Document) + Clone + Send + 'static) -> Self {
        let rig = Self::new(move |world| world.for_each_document(script.clone()));
        rig.call("create_part", json!({"name": "block"}));
        rig.sketch();
        rig.call(
            "create_extrusion",
            json!({"sketch_name": "Sketch1", "depth": 10}),
        );
        rig
    }

    fn sketch(&self) {
        self.call("create_sketch", json!({"plane": "Front"}));
        self.call(
            "add_rectangle",
            json!({"x1": 0, "y1": 0, "x2": 40, "y2": 30}),
        );
    }

    fn try_call(&self, tool: &str, input: Json) -> plaintool::Result<Json> {
        self.client.call(
            tool,
            if input == json!({}) {
                input
            } else {
                json!({"input_data": input})
            },
        )
    }

    #[track_caller]
    fn call(&self, tool: &str, input: Json) -> Json {
        self.try_call(tool, input).unwrap()
    }

    /// Asserts that a call fails with these words and leaves the document as it was.
    #[track_caller]
    fn refuses(&self, tool: &str, input: Json, words: &str) -> Error {
        let state = || {
            ["list_features", "list_model_dimensions", "list_components"]
                .map(|tool| self.try_call(tool, json!({})).ok())
        };
        let before = state();
        let error = self.try_call(tool, input).unwrap_err();
        assert!(error.message().contains(words), "{error}");
        assert_eq!(state(), before);
        error
    }

    fn features(&self) -> Vec<String> {
        let listed = self.call("list_features", json!({"include_suppressed": true}));
        let features = listed["features"].as_array().unwrap();
        features
            .iter()
            .map(|feature| feature["name"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The arguments, by name, of each call to a member so far.
    fn calls_to(&self, member: &str) -> Vec<Json> {
        let log = self.log.lock().unwrap();
        log.iter()
            .filter(|(own, _)| own == member)
            .map(|(_, arguments)| arguments.clone())
            .collect()
    }

    /// Asserts that the latest call to a member had these arguments, among others.
    #[track_caller]
    fn called(&self, member: &str, expected: Json) {
        let latest = self.calls_to(member).pop().unwrap();
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(&latest[name], value, "{name} of {latest}");
        }
    }

    fn touch(&self, name: &str) {
        std::fs::write(self.folder.path().join(name), "").unwrap();
    }
}
