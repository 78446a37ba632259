//! Loads the servers to check: the target itself, or those of a client's config file.

use anyhow::{Result, bail};
use plaintool_catalog::Catalog;
use plaintool_check::{ConfigSecret, Input};
use plaintool_client::hosts::{ConfigFile, Server};
use plaintool_report::{Diagnostic, count};

use crate::target::{Kind, Resolved};
use crate::{failure, output};

/// Servers spend most of their start waiting, so several start together.
const STARTED_AT_ONCE: usize = 8;

#[derive(Default)]
pub struct Loaded {
    pub servers: Vec<Input>,
    pub secrets: Vec<ConfigSecret>,
    /// How many servers failed to list their tools. Each has been reported.
    pub failures: usize,
}

pub fn load(target: Resolved, all: bool) -> Result<Loaded> {
    let Kind::Config { file, chosen } = &target.kind else {
        if all {
            bail!(
                Diagnostic::error("--all needs a client's config file")
                    .help("name one, such as .mcp.json, or leave --all out")
            );
        }
        return Ok(Loaded {
            servers: vec![target.catalog()?.into()],
            ..Loaded::default()
        });
    };
    let mut loaded = Loaded {
        secrets: secrets(file, chosen.as_deref()),
        ..Loaded::default()
    };
    if chosen.is_some() {
        loaded.servers.push(Input {
            key: chosen.clone(),
            catalog: target.fetch_catalog()?,
        });
    } else if all {
        let enabled: Vec<&Server> = file
            .servers
            .iter()
            .filter(|server| server.is_enabled)
            .collect();
        for batch in enabled.chunks(STARTED_AT_ONCE) {
            for (server, listed) in batch.iter().zip(list_together(&target, batch)) {
                match listed {
                    Ok(catalog) => loaded.servers.push(Input {
                        key: Some(server.name.clone()),
                        catalog,
                    }),
                    Err(error) => {
                        failure::report(&error);
                        loaded.failures += 1;
                    }
                }
            }
        }
    } else {
        let names: Vec<&str> = file
            .servers
            .iter()
            .map(|server| server.name.as_str())
            .collect();
        output::remark(&format!(
            "Checked only the file. To start its {} and check their tools, add --all, or --server with one of: {}",
            count(names.len(), "server"),
            names.join(", ")
        ));
    }
    Ok(loaded)
}

fn secrets(file: &ConfigFile, chosen: Option<&str>) -> Vec<ConfigSecret> {
    let written = file.secrets().into_iter();
    let written = written.filter(|secret| chosen.is_none_or(|name| name == secret.server));
    written
        .map(|secret| ConfigSecret {
            server: secret.server,
            place: secret.place,
            line: secret.line,
            variable: secret.variable,
        })
        .collect()
}

fn list_together(target: &Resolved, servers: &[&Server]) -> Vec<Result<Catalog>> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = servers
            .iter()
            .map(|server| scope.spawn(|| target.catalog_of(server)))
            .collect();
        threads
            .into_iter()
            .map(|thread| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    })
}
