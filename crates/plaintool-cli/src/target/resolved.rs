//! Turns a target into its tool list or a live connection.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use plaintool_catalog::Catalog;
use plaintool_client::hosts::{ConfigFile, Server};
use plaintool_client::{Client, Endpoint, Era, Error, Launch, Settings};
use plaintool_report::Diagnostic;

use super::project::Project;
use super::{Form, Served};
use crate::failure::Rendered;
use crate::interrupt;

/// What a target turned out to be.
pub enum Kind {
    /// The demo, a config file, a SQLite file or a folder.
    Served(Served),
    /// A saved tool list.
    Saved { path: PathBuf, catalog: Catalog },
    /// A client's config file, and the server in it that `--server` named.
    Config {
        file: ConfigFile,
        chosen: Option<String>,
    },
    /// A URL with its headers.
    Url(Box<Server>),
    /// The command after `--`.
    Command(Launch),
}

/// A target that is understood and not yet started.
pub struct Resolved {
    pub kind: Kind,
    pub(super) settings: Settings,
    pub(super) may_mean_files: bool,
}

impl Resolved {
    /// Lets a project's folder stand for its files, unless the project is itself a server.
    pub fn or_its_files(mut self) -> Self {
        self.may_mean_files = true;
        self
    }

    /// The file, when the target is a saved tool list.
    pub fn saved_path(&self) -> Option<&Path> {
        match &self.kind {
            Kind::Saved { path, .. } => Some(path),
            _ => None,
        }
    }

    /// The file, when the target is a client's config.
    pub fn config(&self) -> Option<&ConfigFile> {
        match &self.kind {
            Kind::Config { file, .. } => Some(file),
            _ => None,
        }
    }

    /// The target's tools. A server that had to be started is stopped again.
    pub fn catalog(self) -> Result<Catalog> {
        match self.kind {
            Kind::Saved { catalog, .. } => Ok(catalog),
            _ => self.fetch_catalog(),
        }
    }

    /// As [`Self::catalog`], for a caller that still needs the target. A saved list is copied.
    pub fn fetch_catalog(&self) -> Result<Catalog> {
        match &self.kind {
            Kind::Saved { catalog, .. } => Ok(catalog.clone()),
            Kind::Served(served) => {
                if served.form == Form::Folder
                    && let Some(project) = Project::in_folder(&served.word)
                    && (project.is_server || !self.may_mean_files)
                {
                    bail!(project.refusal());
                }
                served.catalog()
            }
            _ => Ok(self.connect()?.1),
        }
    }

    /// The tools of one server of a client's config file, as that client would show them.
    pub fn catalog_of(&self, server: &Server) -> Result<Catalog> {
        Ok(self.connect_to(server)?.1)
    }

    /// A live connection, and the tools to call on it.
    pub fn connect(&self) -> Result<(Client, Catalog)> {
        match &self.kind {
            Kind::Served(served) => self.serve(served),
            Kind::Saved { path, .. } => bail!(no_server(path)),
            Kind::Config { file, chosen } => {
                self.connect_to(chosen_server(file, chosen.as_deref())?)
            }
            Kind::Url(server) => self.connect_to(server),
            Kind::Command(launch) => open(&Endpoint::Stdio(launch.clone()), &self.settings),
        }
    }

    fn connect_to(&self, server: &Server) -> Result<(Client, Catalog)> {
        let opened = server
            .endpoint()
            .map_err(Into::into)
            .and_then(|endpoint| open(&endpoint, &self.settings));
        if server.name.is_empty() {
            return opened;
        }
        let (client, mut catalog) = opened.with_context(|| format!("server `{}`", server.name))?;
        catalog
            .tools
            .retain(|tool| server.filter.allows(tool.name()));
        // A client knows a server by its key, and prefixes the tools' names with that.
        catalog.name = Some(server.name.clone());
        Ok((client, catalog))
    }

    fn serve(&self, served: &Served) -> Result<(Client, Catalog)> {
        let program = std::env::current_exe().context("cannot find plaintool's own path")?;
        let launch = Launch::new(program, ["serve", "--", &served.word]);
        let settings = Settings {
            era: self.settings.era.or(Some(Era::Modern)),
            ..self.settings.clone()
        };
        open(&Endpoint::Stdio(launch), &settings).map_err(|error| match error.downcast_ref() {
            Some(Error::Exited { log, .. }) if !log.is_empty() => Rendered(log.clone()).into(),
            _ => error,
        })
    }
}

fn open(endpoint: &Endpoint, settings: &Settings) -> Result<(Client, Catalog)> {
    interrupt::stop_servers_on_signal();
    let mut client = Client::connect(endpoint, settings)?;
    let catalog = client.list_tools()?;
    Ok((client, catalog))
}

/// A config file runs commands, so none of its servers starts unless the user names it.
pub(super) fn chosen_server<'a>(file: &'a ConfigFile, chosen: Option<&str>) -> Result<&'a Server> {
    if let Some(server) = chosen.and_then(|name| file.server(name)) {
        return Ok(server);
    }
    let names: Vec<&str> = file
        .servers
        .iter()
        .map(|server| server.name.as_str())
        .collect();
    let path = file.path.display();
    let host = file.host.title();
    if names.is_empty() {
        bail!("{path} gives {host} no servers");
    }
    bail!(
        Diagnostic::error(format!(
            "{path} is a config file of {host}, and no server was named"
        ))
        .help(format!("add --server with one of: {}", names.join(", ")))
    )
}

pub(super) fn no_server(path: &Path) -> Diagnostic {
    Diagnostic::error(format!(
        "{} is a saved tool list, with no server behind it",
        path.display()
    ))
    .help("name the server itself: its URL, its config file or `-- COMMAND…`")
}
