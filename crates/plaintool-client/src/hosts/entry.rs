//! Spells one server for a host's config file.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::extras::is_idle;
use super::{
    ConfigError, Connection, Extras, Host, Origin, Prompt, Reference, Server, Template, ToolFilter,
};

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
    /// What VS Code is to ask for.
    pub prompts: Vec<Prompt>,
    /// The host whose file it is copied from.
    source: Option<Host>,
    /// The rules that VS Code's file must set for its sandboxed servers, `null` for none.
    pub(super) sandbox: Option<Value>,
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
            prompts: Vec::new(),
            source: server.extras.host,
            sandbox: server.extras.sandbox.clone(),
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
        entry.extras(&server.extras)?;
        for reference in server.references() {
            let prompt = match &reference.origin {
                _ if !entry.asks_for(reference) => continue,
                Origin::Input(id) => Prompt::written(id, &server.name, &server.extras.inputs),
                _ => Prompt::made(&reference.name, &server.name),
            };
            if entry.prompts.iter().all(|other| other.id != prompt.id) {
                entry.prompts.push(prompt);
            }
        }
        Ok(entry)
    }

    /// Whether the host asks the user for this value, rather than reading its environment.
    pub fn asks_for(&self, reference: &Reference) -> bool {
        self.host == Host::VsCode
            && reference.default.is_none()
            && reference.origin != Origin::Environment
    }

    fn extras(&mut self, extras: &Extras) -> Result<(), ConfigError> {
        let mut lost = Vec::new();
        for (key, value) in &extras.keys {
            if extras.carries_over(key, self.host) {
                self.value[key] = value.clone();
            } else if !is_idle(key, value) {
                lost.push(format!("`{key}`"));
            }
        }
        if !lost.is_empty() {
            return Err(self.cannot(&format!(
                "be given this entry's {}, without which it would mean something else; \
                 name the server's command or URL instead",
                lost.join(", ")
            )));
        }
        for (pointer, text) in &extras.texts {
            if self.value.pointer(pointer).is_some() {
                let spelt = self.spell(text)?;
                *self.value.pointer_mut(pointer).expect("it was just found") = spelt;
            }
        }
        Ok(())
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
            (Host::Codex, ..) if value.references().iter().any(has_default) => {
                self.value["http_headers"][name] = self.spell(value)?
            }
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

    fn spell(&self, template: &Template) -> Result<Value, ConfigError> {
        // No host has a way to escape its syntax.
        let plain = template.fill(|_| " ".to_owned());
        if Template::parse_for(self.host, &plain, Path::new("")).as_literal() != Some(&plain) {
            return Err(self.cannot("take a `$` in this server's entry as plain text"));
        }
        if let Some(editor @ (Host::VsCode | Host::Cursor)) = self.source
            && editor != self.host
            && plain.contains("${")
        {
            return Err(self.cannot(&format!(
                "fill in a `${{…}}` that only {} knows",
                editor.title()
            )));
        }
        let spelt: Vec<String> = template
            .references()
            .iter()
            .map(|reference| self.refer(reference))
            .collect::<Result<_, _>>()?;
        let mut spelt = spelt.into_iter();
        Ok(template.fill(|_| spelt.next().unwrap_or_default()).into())
    }

    fn refer(&self, reference: &Reference) -> Result<String, ConfigError> {
        let name = &reference.name;
        match (self.host, &reference.default) {
            (Host::VsCode | Host::Cursor, _) if reference.origin == Origin::Editor => {
                Ok(format!("${{{name}}}"))
            }
            (_, Some(value)) if reference.origin == Origin::Editor => Ok(value.clone()),
            (Host::ClaudeCode | Host::GeminiCli, None) => Ok(format!("${{{name}}}")),
            (Host::ClaudeCode | Host::GeminiCli, Some(default)) => {
                Ok(format!("${{{name}:-{default}}}"))
            }
            _ if has_default(reference) => Err(self.cannot(&format!(
                "give {name} a default; write either the variable or the value"
            ))),
            _ if self.asks_for(reference) => Ok(match &reference.origin {
                Origin::Input(id) => format!("${{input:{id}}}"),
                _ => format!("${{input:{name}}}"),
            }),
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
