//! One server of a config file, in a form that belongs to no host.

use std::path::{Path, PathBuf};

use plaintool_variables::EnvFile;

use super::{ConfigError, Extras, Reference, Template};
use crate::{Endpoint, Launch, Remote};

/// A server as a config file describes it, its variables not yet looked up.
#[derive(Clone)]
pub struct Server {
    /// Its key in the file.
    pub name: String,
    /// How to reach it.
    pub connection: Connection,
    /// The variables of a stdio server, or the headers of a remote one.
    pub values: Vec<(String, Template)>,
    /// Which of its tools the host shows to the model.
    pub filter: ToolFilter,
    /// The rest of its entry.
    pub extras: Extras,
    /// The folder that relative paths start from.
    pub project: PathBuf,
    /// Whether the host would start it from the current folder.
    pub is_enabled: bool,
    /// Why it cannot be started, when its entry is faulty.
    pub fault: Option<ConfigError>,
}

/// How to reach a [`Server`].
#[derive(Clone)]
pub enum Connection {
    /// A program to start.
    Stdio {
        /// The program.
        command: Template,
        /// Its arguments.
        args: Vec<Template>,
        /// The folder to start in, if not the project's.
        cwd: Option<Template>,
        /// A file of further variables.
        env_file: Option<Template>,
    },
    /// A server that is already running.
    Http {
        /// Its address.
        url: Template,
        /// Whether the entry asks for the older transport, HTTP with server-sent events.
        is_sse: bool,
    },
}

/// The tools that a host keeps from its model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolFilter {
    /// When present, only these are shown.
    pub include: Option<Vec<String>>,
    /// These are never shown.
    pub exclude: Vec<String>,
}

impl ToolFilter {
    /// Whether the model sees this tool.
    pub fn allows(&self, tool: &str) -> bool {
        let lists = |names: &[String]| names.iter().any(|name| name == tool);
        self.include.as_deref().is_none_or(lists) && !lists(&self.exclude)
    }
}

impl Server {
    /// An unnamed server in the current folder.
    pub fn new(connection: Connection) -> Self {
        Self {
            name: String::new(),
            connection,
            values: Vec::new(),
            filter: ToolFilter::default(),
            extras: Extras::default(),
            project: PathBuf::from("."),
            is_enabled: true,
            fault: None,
        }
    }

    /// An unnamed server that this command starts.
    pub fn stdio(command: Template, args: impl IntoIterator<Item = Template>) -> Self {
        Self::new(Connection::Stdio {
            command,
            args: args.into_iter().collect(),
            cwd: None,
            env_file: None,
        })
    }

    /// Every reference to a variable, in order, repeats included.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        let in_extras = self
            .extras
            .texts
            .iter()
            .flat_map(|(_, own)| own.references());
        self.references_to_connect().chain(in_extras)
    }

    fn references_to_connect(&self) -> impl Iterator<Item = &Reference> {
        let templates: Vec<&Template> = match &self.connection {
            Connection::Stdio {
                command,
                args,
                cwd,
                env_file,
            } => [command]
                .into_iter()
                .chain(args)
                .chain(cwd)
                .chain(env_file)
                .collect(),
            Connection::Http { url, .. } => vec![url],
        };
        let values = self.values.iter().map(|(_, value)| value);
        templates
            .into_iter()
            .chain(values)
            .flat_map(Template::references)
    }

    /// Looks the variables up in the environment. The error names all that are missing.
    pub fn endpoint(&self) -> Result<Endpoint, ConfigError> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        let mut unset: Vec<String> = self
            .references_to_connect()
            .filter(|reference| look_up(reference).is_none())
            .map(|reference| reference.name.clone())
            .collect();
        unset.sort();
        unset.dedup();
        if !unset.is_empty() {
            return Err(ConfigError::Unset(unset));
        }

        let expand =
            |template: &Template| template.fill(|reference| look_up(reference).unwrap_or_default());
        let values = self
            .values
            .iter()
            .map(|(name, value)| (name.clone(), expand(value)));
        Ok(match &self.connection {
            Connection::Http { url, .. } => Endpoint::Http(Remote {
                url: expand(url),
                headers: values.collect(),
            }),
            Connection::Stdio {
                command,
                args,
                cwd,
                env_file,
            } => {
                let cwd = self
                    .project
                    .join(cwd.as_ref().map(expand).unwrap_or_default());
                let mut env = match env_file {
                    Some(path) => read_env_file(&self.project.join(expand(path)))?,
                    None => Vec::new(),
                };
                env.extend(values);
                let program = locate(&expand(command), &cwd);
                Endpoint::Stdio(Launch {
                    env,
                    cwd: Some(cwd),
                    ..Launch::new(program, args.iter().map(expand))
                })
            }
        })
    }
}

fn look_up(reference: &Reference) -> Option<String> {
    let value = std::env::var(&reference.name).ok();
    match &reference.default {
        Some(default) => Some(
            value
                .filter(|value| !value.is_empty())
                .unwrap_or_else(|| default.clone()),
        ),
        None => value,
    }
}

/// Systems disagree on whether a program's relative path starts from the old folder or the new.
fn locate(program: &str, cwd: &Path) -> PathBuf {
    if !program.contains(std::path::is_separator) {
        return program.into();
    }
    let path = cwd.join(program);
    std::path::absolute(&path).unwrap_or(path)
}

fn read_env_file(path: &Path) -> Result<Vec<(String, String)>, ConfigError> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        ConfigError::Invalid(format!(
            "cannot read the envFile {}: {cause}",
            path.display()
        ))
    };
    let text = std::fs::read_to_string(path).map_err(|error| unreadable(&error))?;
    let file = EnvFile::parse(&text);
    if file.has_unread_lines {
        return Err(unreadable(
            &"a line is not NAME=value; put a value with spaces in quotes",
        ));
    }
    Ok(file.values)
}
