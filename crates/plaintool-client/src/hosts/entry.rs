//! Spells one server for a host's config file.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{ConfigError, Connection, Host, Reference, Server, Template, ToolFilter};

/// Names that Claude Code keeps for its own servers.
const RESERVED_BY_CLAUDE_CODE: [&str; 3] = ["workspace", "claude-in-chrome", "computer-use"];

/// A server in one host's spelling.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Whose spelling it is.
    pub host: Host,
    /// The server's key.
    pub name: String,
    /// The entry. For Codex it is written as TOML.
    pub value: Value,
    /// The variables that VS Code is to prompt for.
    pub inputs: Vec<String>,
    /// Required variables that were left out, because the host cannot refer to any.
    pub left_out: Vec<String>,
}

impl Entry {
    /// Spells the server for `host`. Secrets are the caller's to remove first.
    pub fn new(host: Host, server: &Server) -> Result<Self, ConfigError> {
        if let Some(fault) = &server.fault {
            return Err(fault.clone());
        }
        let mut entry = Self {
            host,
            name: server.name.clone(),
            value: Value::Object(Map::new()),
            inputs: Vec::new(),
            left_out: Vec::new(),
        };
        if host == Host::ClaudeCode && RESERVED_BY_CLAUDE_CODE.contains(&server.name.as_str()) {
            return Err(entry.cannot(&format!("have a server named `{}`", server.name)));
        }
        match &server.connection {
            Connection::Stdio {
                command,
                args,
                cwd,
                env_file,
            } => {
                entry.command(command, args)?;
                entry.setting(
                    "cwd",
                    cwd.as_ref(),
                    &[Host::VsCode, Host::Codex, Host::GeminiCli],
                )?;
                entry.setting("envFile", env_file.as_ref(), &[Host::VsCode, Host::Cursor])?;
                server
                    .values
                    .iter()
                    .try_for_each(|(name, value)| entry.variable(name, value))?;
            }
            Connection::Http { url, is_sse } => {
                entry.url(url, *is_sse)?;
                server
                    .values
                    .iter()
                    .try_for_each(|(name, value)| entry.header(name, value))?;
            }
        }
        entry.filter(&server.filter)?;
        Ok(entry)
    }

    fn command(&mut self, command: &Template, args: &[Template]) -> Result<(), ConfigError> {
        if matches!(self.host, Host::VsCode | Host::Cursor) {
            self.value["type"] = "stdio".into();
        }
        self.value["command"] = self.spell(command)?;
        self.value["args"] = args
            .iter()
            .map(|arg| self.spell(arg))
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    fn setting(
        &mut self,
        key: &str,
        value: Option<&Template>,
        hosts: &[Host],
    ) -> Result<(), ConfigError> {
        match value {
            Some(value) if hosts.contains(&self.host) => self.value[key] = self.spell(value)?,
            Some(_) => return Err(self.cannot(&format!("give a server `{key}`"))),
            None => {}
        }
        Ok(())
    }

    fn variable(&mut self, name: &str, value: &Template) -> Result<(), ConfigError> {
        let passed_on = value
            .reference_after("")
            .filter(|reference| reference.name == name && !has_default(reference));
        match (self.host, passed_on) {
            (Host::Codex, Some(_)) => match &mut self.value["env_vars"] {
                Value::Array(names) => names.push(name.into()),
                absent => *absent = json!([name]),
            },
            (Host::ClaudeDesktop, Some(reference)) => {
                self.left_out
                    .extend(reference.default.is_none().then(|| name.to_owned()));
            }
            _ => self.value["env"][name] = self.spell(value)?,
        }
        Ok(())
    }

    fn url(&mut self, url: &Template, is_sse: bool) -> Result<(), ConfigError> {
        match self.host {
            Host::ClaudeDesktop => {
                return Err(self
                    .cannot("take a URL from its config file; add it under Settings, Connectors"));
            }
            Host::Codex if is_sse => return Err(self.cannot("use the SSE transport")),
            Host::Codex | Host::Cursor => {}
            _ => self.value["type"] = if is_sse { "sse" } else { "http" }.into(),
        }
        self.value["url"] = self.spell(url)?;
        Ok(())
    }

    fn header(&mut self, name: &str, value: &Template) -> Result<(), ConfigError> {
        let token = value
            .reference_after("Bearer ")
            .filter(|_| name.eq_ignore_ascii_case("authorization"));
        match (self.host, token, value.reference_after("")) {
            (Host::Codex, Some(token), _) => self.value["bearer_token_env_var"] = json!(token.name),
            (Host::Codex, _, Some(whole)) => {
                self.value["env_http_headers"][name] = json!(whole.name)
            }
            (Host::Codex, ..) => self.value["http_headers"][name] = self.spell(value)?,
            _ => self.value["headers"][name] = self.spell(value)?,
        }
        Ok(())
    }

    fn filter(&mut self, filter: &ToolFilter) -> Result<(), ConfigError> {
        let (include, exclude) = match self.host {
            _ if *filter == ToolFilter::default() => return Ok(()),
            Host::Codex => ("enabled_tools", "disabled_tools"),
            Host::GeminiCli => ("includeTools", "excludeTools"),
            _ => {
                return Err(
                    self.cannot("hide tools in its config file, as this server's entry does")
                );
            }
        };
        if let Some(names) = &filter.include {
            self.value[include] = json!(names);
        }
        if !filter.exclude.is_empty() {
            self.value[exclude] = json!(filter.exclude);
        }
        Ok(())
    }

    fn spell(&mut self, template: &Template) -> Result<Value, ConfigError> {
        // No host has a way to escape its syntax.
        let plain = template.fill(|_| " ".to_owned());
        if Template::parse_for(self.host, &plain, Path::new("")).as_literal() != Some(&plain) {
            return Err(self.cannot("take a `$` in this server's entry as plain text"));
        }
        let spelt: Vec<String> = template
            .references()
            .iter()
            .map(|reference| self.refer(reference))
            .collect::<Result<_, _>>()?;
        let mut spelt = spelt.into_iter();
        Ok(template.fill(|_| spelt.next().unwrap_or_default()).into())
    }

    fn refer(&mut self, reference: &Reference) -> Result<String, ConfigError> {
        let name = &reference.name;
        match (self.host, &reference.default) {
            (Host::ClaudeCode | Host::GeminiCli, None) => Ok(format!("${{{name}}}")),
            (Host::ClaudeCode | Host::GeminiCli, Some(default)) => {
                Ok(format!("${{{name}:-{default}}}"))
            }
            // The others have no syntax for a default, so the default is all that they get.
            (_, Some(default)) if !default.is_empty() => Ok(default.clone()),
            (Host::VsCode, None) => {
                if !self.inputs.contains(name) {
                    self.inputs.push(name.clone());
                }
                Ok(format!("${{input:{name}}}"))
            }
            (Host::VsCode | Host::Cursor, _) => Ok(format!("${{env:{name}}}")),
            (Host::Codex | Host::ClaudeDesktop, _) => Err(self.cannot(&format!(
                "refer to {name} where this server needs it, and its value is never written"
            ))),
        }
    }

    fn cannot(&self, what: &str) -> ConfigError {
        ConfigError::Inexpressible(format!("{} cannot {what}", self.host.title()))
    }
}

fn has_default(reference: &Reference) -> bool {
    reference
        .default
        .as_ref()
        .is_some_and(|default| !default.is_empty())
}
