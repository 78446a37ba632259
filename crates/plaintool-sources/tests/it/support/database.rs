//! A fresh database on either engine.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use plaintool::testing::TestClient;

use super::Project;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Sqlite,
    Postgres,
}

pub struct Database {
    pub engine: Engine,
    pub project: Project,
    /// On PostgreSQL, the name of both the database and the unprivileged role that owns it.
    pub name: String,
}

/// The test server's URL for its superuser, without a database.
pub fn postgres_url() -> String {
    std::env::var("PLAINTOOL_TEST_POSTGRES")
        .expect(".ci/setup/postgres.sh starts a server and sets this")
}

/// Runs each statement through a client that is not ours, and gives what they printed.
pub fn psql(url: &str, statements: &[&str]) -> String {
    let mut command = Command::new("psql");
    command.args([
        url,
        "--no-psqlrc",
        "--quiet",
        "--tuples-only",
        "--no-align",
        "--set=ON_ERROR_STOP=1",
    ]);
    command.args(
        statements
            .iter()
            .map(|statement| format!("--command={statement}")),
    );
    let output = command.output().expect("psql is installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap().trim().into()
}

impl Database {
    pub fn new(engine: Engine, schema: &str) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let name = format!(
            "test_{}_{}",
            std::process::id(),
            NEXT.fetch_add(1, Ordering::Relaxed)
        );
        let mut database = Self {
            engine,
            project: Project::new(),
            name: name.clone(),
        };
        if engine == Engine::Postgres {
            let role = format!("CREATE ROLE {name} LOGIN PASSWORD 'owner-passphrase'");
            psql(
                &postgres_url(),
                &[&role, &format!("CREATE DATABASE {name} OWNER {name}")],
            );
            database.project = Project::new().with("DATABASE_URL", &database.url());
        }
        database.execute(schema);
        database
    }

    /// The PostgreSQL server's host and port.
    pub fn server() -> String {
        postgres_url().rsplit('@').next().unwrap().into()
    }

    pub fn url(&self) -> String {
        format!(
            "postgres://{0}:owner-passphrase@{1}/{0}",
            self.name,
            Self::server()
        )
    }

    pub fn superuser_url(&self) -> String {
        format!("{}/{}", postgres_url(), self.name)
    }

    pub fn execute(&self, sql: &str) {
        match self.engine {
            Engine::Sqlite => self.project.sqlite("test.db", sql),
            Engine::Postgres => drop(psql(&self.url(), &[sql])),
        }
    }

    /// One integer, read without the code under test.
    pub fn number(&self, sql: &str) -> i64 {
        match self.engine {
            Engine::Sqlite => {
                let connection = rusqlite::Connection::open(self.project.path("test.db")).unwrap();
                connection.query_row(sql, [], |row| row.get(0)).unwrap()
            }
            Engine::Postgres => psql(&self.url(), &[sql]).parse().unwrap(),
        }
    }

    /// A config with this database as the explored source `s`.
    pub fn config(&self, tools: &str) -> String {
        let source = match self.engine {
            Engine::Sqlite => "kind = \"sqlite\"\npath = \"test.db\"",
            Engine::Postgres => "kind = \"postgres\"\nurl = \"${DATABASE_URL}\"",
        };
        format!("name = \"test\"\n[sources.s]\n{source}\nexplore = true\n{tools}")
    }

    #[track_caller]
    pub fn client(&self, tools: &str) -> TestClient {
        self.project.client(&self.config(tools))
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if self.engine == Engine::Postgres && !std::thread::panicking() {
            let name = &self.name;
            psql(
                &postgres_url(),
                &[
                    &format!("DROP DATABASE {name} WITH (FORCE)"),
                    &format!("DROP ROLE {name}"),
                ],
            );
        }
    }
}
