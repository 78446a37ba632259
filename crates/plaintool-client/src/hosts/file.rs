//! A whole config file: its syntax, its host, and which of its servers are in force.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use plaintool_schema::surrogates;
use serde_json::Value;

use super::{ConfigError, Host, Server, read};

/// A host's config file.
pub struct ConfigFile {
    /// Where it is, as it was given.
    pub path: PathBuf,
    /// Whose format it is in.
    pub host: Host,
    /// Its servers, faulty and disabled ones included.
    pub servers: Vec<Server>,
    text: String,
}

impl ConfigFile {
    /// Reads a file's text, which is TOML if `path` says so and otherwise JSON with comments.
    /// Gives `None` for a well-formed file that is no host's.
    pub fn parse(path: &Path, text: &str) -> Result<Option<Self>, ConfigError> {
        let text = text.trim_start_matches('\u{feff}');
        let document: Value = if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        {
            toml::from_str(text).map_err(|error| toml_error(text, error.message(), error.span()))?
        } else {
            parse_json(&surrogates::mend(text))?
                .to_serde_value()
                .unwrap_or_default()
        };
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let Some(host) = Host::of_path(&absolute).or_else(|| guess_host(&document, text)) else {
            return Ok(None);
        };

        let here = std::env::current_dir().unwrap_or_default();
        let mut servers = Vec::new();
        // Claude Code keeps each project's own servers in the user's file, and they take precedence.
        for (project, section) in document["projects"].as_object().into_iter().flatten() {
            let project = Path::new(project);
            let found = servers_in(host, section, Some(project))?.into_iter();
            servers.extend(found.map(|server| Server {
                is_enabled: project == here,
                ..server
            }));
        }
        let inputs: Arc<[Value]> = document["inputs"]
            .as_array()
            .map_or(&[][..], Vec::as_slice)
            .into();
        for mut server in servers_in(host, &document, project_of(&absolute))? {
            let is_shadowed = servers
                .iter()
                .any(|other| other.is_enabled && other.name == server.name);
            server.is_enabled &= !is_shadowed && is_allowed(&document["mcp"], &server.name);
            server.extras.inputs = Arc::clone(&inputs);
            if server.extras.keys.get("sandboxEnabled") == Some(&Value::Bool(true)) {
                server.extras.sandbox = Some(document["sandbox"].clone());
            }
            servers.push(server);
        }
        Ok(Some(Self {
            path: path.to_owned(),
            host,
            servers,
            text: text.to_owned(),
        }))
    }

    /// The server of this name that is in force, or failing that any of this name.
    pub fn server(&self, name: &str) -> Option<&Server> {
        let named = self.servers.iter().filter(|server| server.name == name);
        named.min_by_key(|server| !server.is_enabled)
    }

    /// The line, counted from 1, on which `needle` first stands in a server's entry.
    pub(super) fn line_of(&self, server: &Server, needle: &str) -> Option<usize> {
        let keys = [format!("\"{}\"", server.name), format!(".{}]", server.name)];
        let entry = keys.iter().find_map(|key| self.text.find(key)).unwrap_or(0);
        let offset = self.text[entry..].find(needle)?;
        Some(line_at(&self.text, entry + offset))
    }
}

/// Parses JSON with comments and trailing commas, keeping every byte.
pub(super) fn parse_json(text: &str) -> Result<CstRootNode, ConfigError> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options).map_err(|error| ConfigError::Syntax {
        line: error.line_display(),
        message: error.kind().to_string(),
    })
}

/// The parser's own rendering would quote the line, which may hold a secret.
pub(super) fn toml_error(
    text: &str,
    message: &str,
    span: Option<std::ops::Range<usize>>,
) -> ConfigError {
    ConfigError::Syntax {
        line: line_at(text, span.map_or(0, |span| span.start)),
        message: message.to_owned(),
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
        + 1
}

fn servers_in(
    host: Host,
    section: &Value,
    project: Option<&Path>,
) -> Result<Vec<Server>, ConfigError> {
    let key = host.servers_key();
    match &section[key] {
        Value::Object(entries) => Ok(entries
            .iter()
            .map(|(name, entry)| read::server(host, name, entry, project))
            .collect()),
        Value::Null => match Host::ALL
            .into_iter()
            .find(|other| section[other.servers_key()].is_object())
        {
            Some(other) => Err(ConfigError::Invalid(format!(
                "{} reads its servers from `{key}`, and ignores `{}`",
                host.title(),
                other.servers_key()
            ))),
            None => Ok(Vec::new()),
        },
        _ => Err(ConfigError::Invalid(format!(
            "`{key}` must map each server's name to its entry"
        ))),
    }
}

/// The host of a file with an unusual name, by the keys and references that only it has.
fn guess_host(document: &Value, text: &str) -> Option<Host> {
    let host = Host::ALL
        .into_iter()
        .find(|host| document[host.servers_key()].is_object())?;
    if host != Host::ClaudeCode {
        return Some(host);
    }
    let mentions = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    let mut entries = document["mcpServers"].as_object()?.values();
    Some(
        if mentions(&["${env:", "${workspaceFolder", "${userHome}", "\"envFile\""]) {
            Host::Cursor
        } else if mentions(&["\"httpUrl\"", "\"includeTools\"", "\"excludeTools\""])
            || entries.any(|entry| entry["url"].is_string() && entry["type"].is_null())
        {
            Host::GeminiCli
        } else {
            Host::ClaudeCode
        },
    )
}

/// The folder that a project's file belongs to; `None` for a user's file, which serves any folder.
fn project_of(path: &Path) -> Option<&Path> {
    let folder = path.parent()?;
    let project = match (folder.file_name()?.to_str()?, path.file_name()?.to_str()?) {
        (".cursor" | ".vscode" | ".codex" | ".gemini", _) => folder.parent()?,
        ("User", _) | (_, ".claude.json" | "claude_desktop_config.json") => return None,
        _ => folder,
    };
    (Some(project) != std::env::home_dir().as_deref()).then_some(project)
}

/// Applies Gemini CLI's `mcp.allowed` and `mcp.excluded`.
fn is_allowed(settings: &Value, name: &str) -> bool {
    let lists = |key: &str| {
        settings[key]
            .as_array()
            .map(|names| names.iter().any(|listed| listed == name))
    };
    lists("allowed") != Some(false) && lists("excluded") != Some(true)
}
