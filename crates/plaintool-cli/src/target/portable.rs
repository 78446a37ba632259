//! A target as an entry for a client's config file, for `install` and `docs`.

use anyhow::{Result, bail};
use plaintool_catalog::Catalog;
use plaintool_client::hosts::{Connection, Server, Template};
use serde::Deserialize;

use super::resolved::{chosen_server, no_server};
use super::{Kind, Resolved};

/// Where a server's data comes from, as it says in `_meta["plaintool/sources"]`.
#[derive(Deserialize)]
pub struct DataSource {
    pub name: String,
    pub kind: String,
    #[serde(default)]
    pub connection: String,
    #[serde(default)]
    pub variables: Vec<Variable>,
}

/// An environment variable that a data source reads.
#[derive(Deserialize)]
pub struct Variable {
    pub name: String,
    pub required: bool,
    /// Whether the server has its value in a file of its own.
    #[serde(default)]
    pub stored: bool,
}

impl DataSource {
    /// The sources that a server declares.
    pub fn all_in(catalog: &Catalog) -> Vec<Self> {
        let listed = catalog
            .meta
            .as_ref()
            .and_then(|meta| meta["plaintool/sources"].as_array());
        listed
            .into_iter()
            .flatten()
            .filter_map(|source| Self::deserialize(source).ok())
            .collect()
    }

    /// Has the client hand a stdio server each variable that its sources read.
    pub fn pass_variables(sources: &[Self], server: &mut Server) {
        if matches!(server.connection, Connection::Http { .. }) {
            return;
        }
        let variables = || sources.iter().flat_map(|source| &source.variables);
        for Variable { name, .. } in variables() {
            if server.values.iter().all(|(passed, _)| passed != name) {
                let required = variables().any(|other| other.name == *name && other.required);
                server
                    .values
                    .push((name.clone(), Template::variable(name, required)));
            }
        }
    }
}

impl Resolved {
    /// How a client would start or reach the target, with paths as they were typed.
    pub fn server(&self) -> Result<Server> {
        Ok(match &self.kind {
            Kind::Served(served) => Server::stdio(
                Template::literal("plaintool"),
                ["serve", &served.word].map(Template::literal),
            ),
            Kind::Saved { path, .. } => bail!(no_server(path)),
            Kind::Config { file, chosen } => chosen_server(file, chosen.as_deref())?.clone(),
            Kind::Url(server) => Server::clone(server),
            Kind::Command(launch) => {
                let word = |word: &std::ffi::OsString| Template::parse(&word.to_string_lossy());
                Server::stdio(word(&launch.program), launch.args.iter().map(word))
            }
        })
    }
}
