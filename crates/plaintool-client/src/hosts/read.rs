//! Reads one server's entry, in any host's spelling.

use std::path::Path;

use serde_json::Value;

use super::{ConfigError, Connection, Extras, Host, Server, Template, ToolFilter};

/// A faulty entry still gives a server, so that it holds up no other and its secrets are found.
/// A user's file has no `project`.
pub(super) fn server(host: Host, name: &str, entry: &Value, project: Option<&Path>) -> Server {
    let here = std::env::current_dir().unwrap_or_default();
    let is_for_any_project = project.is_none();
    let project = project.unwrap_or(&here);
    let mut reader = Reader {
        host,
        entry,
        project,
        is_for_any_project,
        faults: Vec::new(),
        understood: vec!["type"],
    };
    let url = reader
        .template("httpUrl")
        .or_else(|| reader.template("url"));
    let (connection, values) = match (reader.template("command"), url) {
        (None, Some(url)) => reader.remote(url),
        (command, url) => {
            if command.is_none() {
                reader.fault("the entry has neither `command` nor `url`");
            } else if url.is_some() {
                reader.fault("the entry has both `command` and `url`");
            }
            reader.stdio(command.unwrap_or_default())
        }
    };
    let filter = match host {
        Host::Codex => reader.filter("enabled_tools", "disabled_tools"),
        Host::GeminiCli => reader.filter("includeTools", "excludeTools"),
        _ => ToolFilter::default(),
    };
    let mut rest = entry.as_object().cloned().unwrap_or_default();
    rest.retain(|key, _| !reader.understood.contains(&key.as_str()));
    Server {
        name: name.to_owned(),
        connection,
        values,
        filter,
        extras: Extras::new(host, rest, project),
        project: project.to_owned(),
        is_enabled: entry["enabled"] != false && entry["disabled"] != true,
        fault: (!reader.faults.is_empty()).then(|| ConfigError::Invalid(reader.faults.join("; "))),
    }
}

type Values = Vec<(String, Template)>;

struct Reader<'a> {
    host: Host,
    entry: &'a Value,
    project: &'a Path,
    is_for_any_project: bool,
    faults: Vec<String>,
    /// The keys that have been read.
    understood: Vec<&'static str>,
}

impl<'a> Reader<'a> {
    fn stdio(&mut self, command: Template) -> (Connection, Values) {
        let args = self
            .strings("args")
            .unwrap_or_default()
            .iter()
            .map(|arg| self.parse(arg))
            .collect();
        self.understood.push("env_vars");
        let passed_on = self.entry["env_vars"].as_array().into_iter().flatten();
        let mut env: Values = passed_on
            .filter_map(|item| item.as_str().or(item["name"].as_str()))
            .map(|name| (name.to_owned(), Template::variable(name, false)))
            .collect();
        env.extend(self.table("env"));
        let cwd = self.template("cwd");
        let env_file = self.template("envFile");
        (
            Connection::Stdio {
                command,
                args,
                cwd,
                env_file,
            },
            env,
        )
    }

    fn remote(&mut self, url: Template) -> (Connection, Values) {
        let kind = self.entry["type"].as_str();
        match (self.host, kind) {
            (Host::ClaudeCode, None) => {
                self.fault("Claude Code needs `\"type\": \"http\"` beside `url`")
            }
            (_, Some("ws")) => self.fault("plaintool does not speak WebSocket"),
            _ => {}
        }
        if !self.entry["headersHelper"].is_null() {
            self.fault(
                "plaintool does not run `headersHelper`; name the URL itself, with --header",
            );
        }
        let mut headers = self.table("headers");
        headers.extend(self.table("http_headers"));
        for (header, variable) in self.table("env_http_headers") {
            headers.push((header, Template::variable(&variable.text, true)));
        }
        if let Some(variable) = self.template("bearer_token_env_var") {
            let value = Template::parse(&format!("Bearer ${{{}}}", variable.text));
            headers.push(("Authorization".to_owned(), value));
        }
        if let Some(token) = self.template("bearer_token") {
            self.fault("Codex refuses `bearer_token`; name a variable in `bearer_token_env_var`");
            headers.push(("bearer_token".to_owned(), token));
        }
        (
            Connection::Http {
                url,
                is_sse: kind == Some("sse"),
            },
            headers,
        )
    }

    fn filter(&mut self, include: &'static str, exclude: &'static str) -> ToolFilter {
        ToolFilter {
            include: self.strings(include),
            exclude: self.strings(exclude).unwrap_or_default(),
        }
    }

    fn template(&mut self, key: &'static str) -> Option<Template> {
        let text = self.typed(key, "a string", Value::as_str)?;
        (!text.is_empty()).then(|| self.parse(text))
    }

    fn strings(&mut self, key: &'static str) -> Option<Vec<String>> {
        self.typed(key, "a list of strings", |value| {
            value.as_array()?.iter().map(scalar).collect()
        })
    }

    fn table(&mut self, key: &'static str) -> Values {
        let pairs: Option<Vec<(&String, String)>> =
            self.typed(key, "a table of strings", |value| {
                let present = value
                    .as_object()?
                    .iter()
                    .filter(|(_, value)| !value.is_null());
                present
                    .map(|(name, value)| Some((name, scalar(value)?)))
                    .collect()
            });
        pairs
            .into_iter()
            .flatten()
            .map(|(name, text)| (name.clone(), self.parse(&text)))
            .collect()
    }

    /// A key's value; `None` when it is absent or, with a fault noted, of another type.
    fn typed<T>(
        &mut self,
        key: &'static str,
        expected: &str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Option<T> {
        self.understood.push(key);
        let value = self.entry.get(key).filter(|value| !value.is_null())?;
        let typed = read(value);
        if typed.is_none() {
            self.fault(&format!("`{key}` must be {expected}"));
        }
        typed
    }

    fn parse(&self, text: &str) -> Template {
        if self.is_for_any_project {
            Template::parse_for_any_project(self.host, text, self.project)
        } else {
            Template::parse_for(self.host, text, self.project)
        }
    }

    fn fault(&mut self, message: &str) {
        self.faults.push(message.to_owned());
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
