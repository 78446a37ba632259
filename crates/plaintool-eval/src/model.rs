//! Which model to ask, where it is served, and the requests that it is sent.

use std::fmt;
use std::str::FromStr;

use plaintool_catalog::Tool;
use plaintool_http::Url;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use crate::provider::{Conversation, Dialect, Recipient, Settings, overlay};
use crate::{Case, Provider, Toolset};

/// A model's name with its provider, written `PROVIDER/NAME`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelId {
    /// The API format.
    pub provider: Provider,
    /// The name that the server knows the model by. It may hold further slashes.
    pub name: String,
}

/// Why a model cannot be asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The text is not `PROVIDER/NAME`.
    #[error(
        "write `openai/NAME`, `anthropic/NAME` or `gemini/NAME`; \
         for Ollama, llama.cpp and the like, `openai/NAME` with `--base-url`"
    )]
    Id,
    /// The base URL cannot be used.
    #[error("the base URL {0}")]
    BaseUrl(&'static str),
    /// The provider needs a key.
    #[error("{0} is not set; set it, or name a server of your own with `--base-url`")]
    NoKey(String),
    /// The key cannot be put in a header.
    #[error("the API key holds a character that no key has; check the variable")]
    BadKey,
    /// The provider would refuse every request with these tools.
    #[error("{0}")]
    Refused(String),
    /// The HTTP client or the cache could not be set up.
    #[error("{0}")]
    Setup(String),
}

impl FromStr for ModelId {
    type Err = ModelError;

    fn from_str(text: &str) -> Result<Self, ModelError> {
        let (prefix, name) = text.split_once('/').ok_or(ModelError::Id)?;
        let is_named = |provider: &Provider| provider.facts().prefix.eq_ignore_ascii_case(prefix);
        match Provider::ALL.into_iter().find(is_named) {
            Some(provider) if !name.is_empty() => Ok(Self {
                provider,
                name: name.to_owned(),
            }),
            _ => Err(ModelError::Id),
        }
    }
}

impl fmt::Display for ModelId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.provider.facts().prefix, self.name)
    }
}

/// A model at an address. It has no `Debug`, because it holds a key.
pub struct Model {
    id: ModelId,
    endpoint: Url,
    key: Option<String>,
    settings: Settings,
}

impl Model {
    /// Finds the endpoint and the key, reading the provider's usual variables through `variable`.
    pub fn new(
        id: ModelId,
        base_url: Option<&str>,
        settings: Settings,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, ModelError> {
        let facts = id.provider.facts();
        let variable = |name: &str| {
            let value = variable(name)?.trim().to_owned();
            (!value.is_empty()).then_some(value)
        };
        let base = (base_url.map(str::to_owned)).or_else(|| variable(facts.base_url_variable));
        let mut endpoint = Url::parse(base.as_deref().unwrap_or(facts.base_url))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(ModelError::BaseUrl("must start with http:// or https://"))?;
        if !endpoint.username().is_empty() || endpoint.password().is_some() {
            return Err(ModelError::BaseUrl(
                "may not hold a password; put the key in the provider's variable",
            ));
        }
        let base_path = endpoint.path().trim_end_matches('/');
        let path = id.provider.dialect().path(base_path, &id.name);
        endpoint.set_path(&path);
        Ok(Self {
            key: facts.key_variables.iter().find_map(|name| variable(name)),
            id,
            endpoint,
            settings,
        })
    }

    /// The provider and the name.
    pub fn id(&self) -> &ModelId {
        &self.id
    }

    /// Where requests go.
    pub fn endpoint(&self) -> &Url {
        &self.endpoint
    }

    /// What every request says.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether the server is on this machine.
    pub fn is_local(&self) -> bool {
        plaintool_http::is_loopback(&self.endpoint)
    }

    /// Whether the server is the provider's own, whose limits are known.
    pub(crate) fn is_hosted(&self) -> bool {
        let own = Url::parse(self.id.provider.facts().base_url);
        own.is_ok_and(|own| own.host() == self.endpoint.host())
    }

    /// The key, unless it would cross a network unencrypted.
    pub(crate) fn key(&self) -> Option<&str> {
        let is_private = self.endpoint.scheme() == "https" || self.is_local();
        self.key.as_deref().filter(|_| is_private)
    }

    /// The variables that a key is read from, for messages.
    pub(crate) fn key_variables(&self) -> String {
        self.id.provider.facts().key_variables.join(" or ")
    }

    pub(crate) fn dialect(&self) -> &'static dyn Dialect {
        self.id.provider.dialect()
    }

    /// Fails if the provider documents that it would refuse the tools offered in some case.
    pub fn check_limits(&self, tools: &Toolset, cases: &[Case]) -> Result<(), ModelError> {
        if !self.is_hosted() {
            return Ok(());
        }
        let facts = self.id.provider.facts();
        for case in cases {
            let offered = tools.offered(case.among.as_deref());
            if let Some(most) = facts.most_tools.filter(|&most| offered.len() > most) {
                return Err(ModelError::Refused(format!(
                    "{} takes at most {most} tools, and the case on line {} offers {}; \
                     narrow them with `among`",
                    facts.prefix,
                    case.line,
                    offered.len()
                )));
            }
            let sent = offered.iter().flat_map(|&at| &tools.entries()[at].sent);
            if let Some(name) = sent.map(Tool::name).find(|name| !(facts.allows_name)(name)) {
                return Err(ModelError::Refused(format!(
                    "{} refuses the tool name `{name}`: a name is {}; \
                     rename the tool, or use `--as` with a client that renames it",
                    facts.prefix, facts.name_rule
                )));
            }
        }
        Ok(())
    }

    /// A tool's declaration, serialised once for all the requests that offer it.
    pub(crate) fn declare(&self, tool: &Tool) -> Box<RawValue> {
        to_raw_value(&self.dialect().declare(tool)).expect("a declaration is JSON")
    }

    /// The bytes of one request.
    pub(crate) fn request(&self, conversation: &Conversation, tools: &[&RawValue]) -> Vec<u8> {
        #[derive(Serialize)]
        struct Request {
            #[serde(flatten)]
            members: Map<String, Value>,
            #[serde(skip_serializing_if = "Option::is_none")]
            tools: Option<Box<RawValue>>,
        }

        let dialect = self.dialect();
        let recipient = Recipient {
            name: &self.id.name,
            host: self.endpoint.host_str().unwrap_or_default(),
            settings: &self.settings,
        };
        let Value::Object(mut members) = dialect.request(&recipient, conversation) else {
            unreachable!("every request is an object");
        };
        overlay(&mut members, &self.settings.extra);
        // Providers refuse an empty list.
        let tools = (!tools.is_empty())
            .then(|| dialect.tools(to_raw_value(tools).expect("declarations are JSON")));
        serde_json::to_vec(&Request { members, tools }).expect("a request is JSON")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_kept_off_plain_http_to_another_machine() {
        for (url, is_sent) in [
            ("https://models.example", true),
            ("http://localhost:11434/v1", true),
            ("http://[::1]:11434/v1", true),
            ("http://models.example", false),
            ("http://localhost.example", false),
        ] {
            let id = "openai/m".parse().unwrap();
            let key = |_: &str| Some("k".to_owned());
            let model = Model::new(id, Some(url), Settings::default(), key).unwrap();
            assert_eq!(model.key().is_some(), is_sent, "{url}");
        }
    }
}
