//! Turns a target into its tool list or a live connection.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use plaintool_catalog::Catalog;
use plaintool_client::{Client, Endpoint, Era, Error, Launch, Remote, Settings};
use plaintool_report::Diagnostic;

use crate::failure::Rendered;
use crate::interrupt;

/// What a target turned out to be.
pub enum Kind {
    /// The demo, a config file, a SQLite file or a folder: the argument for `plaintool serve`.
    Served(String),
    /// A saved tool list.
    Saved { path: PathBuf, catalog: Catalog },
    /// A URL, with its headers as they were typed.
    Url(Remote),
    /// The command after `--`.
    Command(Launch),
}

/// A target that is understood and not yet started.
pub struct Resolved {
    pub kind: Kind,
    pub(super) settings: Settings,
}

impl Resolved {
    /// The file, when the target is a saved tool list.
    pub fn saved_path(&self) -> Option<&Path> {
        match &self.kind {
            Kind::Saved { path, .. } => Some(path),
            _ => None,
        }
    }

    /// The target's tools. A server that had to be started is stopped again.
    pub fn catalog(self) -> Result<Catalog> {
        match self.kind {
            Kind::Saved { catalog, .. } => Ok(catalog),
            _ => Ok(self.connect()?.1),
        }
    }

    /// A live connection that can answer the server's questions, and the tools to call on it.
    pub fn connect(&self) -> Result<(Client, Catalog)> {
        let mut settings = Settings {
            elicitation: true,
            ..self.settings.clone()
        };
        let endpoint = match &self.kind {
            Kind::Saved { path, .. } => bail!(
                Diagnostic::error(format!(
                    "{} is a saved tool list, with no server to call",
                    path.display()
                ))
                .help("name the server itself: its URL, its config file or `-- COMMAND…`")
            ),
            Kind::Served(word) => {
                settings.era.get_or_insert(Era::Modern);
                let program =
                    std::env::current_exe().context("cannot find plaintool's own path")?;
                Endpoint::Stdio(Launch::new(program, ["serve", "--", word]))
            }
            Kind::Url(remote) => Endpoint::Http(remote.clone()),
            Kind::Command(launch) => Endpoint::Stdio(launch.clone()),
        };

        interrupt::stop_servers_on_signal();
        let mut client = Client::connect(&endpoint, &settings).map_err(|error| match error {
            Error::Exited { log, .. }
                if matches!(self.kind, Kind::Served(_)) && !log.is_empty() =>
            {
                Rendered(log).into()
            }
            error => anyhow::Error::from(error),
        })?;
        let catalog = client.list_tools()?;
        Ok((client, catalog))
    }
}
