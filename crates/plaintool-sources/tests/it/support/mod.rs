//! Config files in temporary folders, and what their tools are tested against.

mod api;
mod database;

use std::path::PathBuf;

pub use api::{Api, Received, Response};
pub use database::{Database, Engine, postgres_url, psql};
use plaintool::testing::TestClient;
use plaintool::{Error, ErrorType, Result};
use plaintool_sources::{Config, Faults, Loaded, Mode};
use serde_json::Value;

/// A folder that holds a config's files, and the variables that the config sees.
pub struct Project {
    folder: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

impl Project {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            variables: Vec::new(),
        }
    }

    pub fn with(mut self, variable: &str, value: &str) -> Self {
        self.variables.insert(0, (variable.into(), value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn sqlite(&self, name: &str, sql: &str) {
        rusqlite::Connection::open(self.path(name))
            .unwrap()
            .execute_batch(sql)
            .unwrap();
    }

    pub fn load(&self, config: &str, mode: Mode) -> Result<Loaded, Faults> {
        let variables = self.variables.clone();
        let lookup = move |name: &str| {
            variables
                .iter()
                .find(|(known, _)| known == name)
                .map(|(_, value)| value.clone())
        };
        Config::new(config, self.folder.path())
            .with_variables(lookup)
            .load(mode)
    }

    #[track_caller]
    pub fn client(&self, config: &str) -> TestClient {
        match self.load(config, Mode::Serve) {
            Ok(loaded) => loaded.server.test_client(),
            Err(faults) => panic!("{faults}\n{config}"),
        }
    }

    #[track_caller]
    pub fn faults(&self, config: &str) -> Faults {
        self.load(config, Mode::Serve)
            .err()
            .expect("the config has faults")
    }
}

/// A `[tools.NAME]` table of the source `s`, whose description meets the standard.
pub fn tool(name: &str, effect: &str, keys: &str) -> String {
    let changes = if effect == "reads" {
        "Read-only."
    } else {
        "Changes: whatever the test has set up."
    };
    format!(
        "\n[tools.{name}]\nsource = \"s\"\neffect = \"{effect}\"\nlevel = \"stable\"\n\
         description = \"Exercise one behaviour of a source. Use it when the test that defines it asks for that. \
         {changes} Returns: what the source gave.\"\n{keys}\n"
    )
}

/// A `params.NAME` line.
pub fn param(name: &str, kind: &str, keys: &str) -> String {
    format!(
        "params.{name} = {{ type = \"{kind}\", description = \"Chosen by the test.\", {keys} }}\n"
    )
}

/// Asserts that a call failed with this type of error, and with a message that holds `words`.
#[track_caller]
pub fn fails(result: Result<Value>, error_type: ErrorType, words: &str) -> Error {
    let error = result.expect_err("the call fails");
    assert_eq!(error.error_type(), error_type, "{error}");
    assert!(error.message().contains(words), "no {words:?} in: {error}");
    error
}

/// Every page of a list.
pub fn pages(client: &TestClient, tool: &str, arguments: Value) -> Vec<Value> {
    try_pages(client, tool, arguments).unwrap()
}

/// Every page of a list, or the error that ended them.
pub fn try_pages(client: &TestClient, tool: &str, mut arguments: Value) -> Result<Vec<Value>> {
    let mut pages = Vec::new();
    loop {
        let page = client.call(tool, arguments.clone())?;
        arguments["cursor"] = page["next_cursor"].clone();
        pages.push(page);
        if arguments["cursor"].is_null() {
            return Ok(pages);
        }
        assert!(pages.len() < 1000, "the list does not end");
    }
}

/// One field of every item of every page.
pub fn column(pages: &[Value], field: &str) -> Vec<Value> {
    let items = pages
        .iter()
        .flat_map(|page| page["items"].as_array().unwrap());
    items.map(|item| item[field].clone()).collect()
}

/// The definition of one tool, as a client lists it.
pub fn listed(client: &TestClient, name: &str) -> Value {
    client
        .tools()
        .into_iter()
        .find(|tool| tool["name"] == name)
        .expect("the tool is listed")
}

/// Waits for something that another thread or process is about to do.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    while !holds() {
        assert!(std::time::Instant::now() < deadline, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}
