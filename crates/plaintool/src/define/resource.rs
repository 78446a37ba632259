//! A resource: a document that a client can read by its URI.

use percent_encoding::percent_decode_str;
use plaintool_standard::{Fault, Place, rules::signature};
use regex_lite::Regex;
use serde_json::{Map, Value};

use super::{Body, Builder, Call, Routine};
use crate::{Contents, Error, Result};

/// A host, not a model, decides what to do with a resource, so it may be far larger than a result.
const MAX_BYTES: usize = 16 << 20;

/// A document that a client can read by its URI. [`resources!`](crate::resources) makes them from
/// functions, and [`Resource::builder`] at run time.
#[derive(Clone)]
#[must_use]
pub struct Resource {
    pub(crate) routine: Routine<Contents>,
    pub(crate) spec: ResourceSpec,
}

/// What a [`Builder`] knows only of resources.
#[derive(Clone)]
pub struct ResourceSpec {
    pub(crate) uri: String,
    pub(crate) mime_type: Option<String>,
    /// The names in the URI's braces, in order.
    pub(crate) variables: Vec<String>,
    matcher: Option<Regex>,
}

impl Resource {
    /// Starts a resource. In the URI, `{name}` stands for one segment and `{+name}` for any
    /// text; each is a parameter.
    pub fn builder(
        uri: impl Into<String>,
        name: impl Into<String>,
        description: impl Into<String>,
    ) -> Builder<ResourceSpec> {
        let uri = uri.into();
        let (mut pattern, mut variables, mut rest) = (String::from("^"), Vec::new(), uri.as_str());
        while let Some((literal, (variable, after))) = rest
            .split_once('{')
            .and_then(|(literal, open)| Some((literal, open.split_once('}')?)))
        {
            pattern += &regex_lite::escape(literal);
            pattern += if variable.starts_with('+') {
                "(.+)"
            } else {
                "([^/?#]+)"
            };
            variables.push(variable.trim_start_matches('+').to_owned());
            rest = after;
        }
        let is_well_formed = uri.contains(':') && !rest.contains(['{', '}']);
        let matcher = Regex::new(&format!("{pattern}{}$", regex_lite::escape(rest)))
            .ok()
            .filter(|_| is_well_formed);
        Builder::new(
            name.into(),
            description.into(),
            ResourceSpec {
                uri,
                mime_type: None,
                variables,
                matcher,
            },
        )
    }

    pub(crate) fn faults(&self) -> Vec<Fault> {
        let name = &self.routine.name;
        let ResourceSpec { uri, variables, .. } = &self.spec;
        let signature = &self.routine.signature;
        let parameters: Vec<&String> = signature.properties().map(|(name, _)| name).collect();
        let fault =
            |message: String, help: &str| signature::RULE.fault(name, Place::Name, message, help);
        let mut faults = signature.faults.clone();
        if self.spec.matcher.is_none() {
            faults.push(fault(
                format!("`{uri}` is not a URI or a URI template"),
                "write one such as `tickets://{id}`",
            ));
        }
        for variable in variables
            .iter()
            .filter(|variable| !parameters.contains(variable))
        {
            faults.push(fault(
                format!("the URI has `{{{variable}}}`, and there is no such parameter"),
                "add the parameter, or correct the name",
            ));
        }
        for parameter in parameters
            .iter()
            .filter(|parameter| !variables.contains(parameter))
        {
            faults.push(fault(
                format!("the parameter `{parameter}` is not in the URI"),
                "add it to the URI, in braces",
            ));
        }
        faults
    }
}

impl ResourceSpec {
    /// The arguments that this URI gives, if it is one of this resource's.
    pub(crate) fn arguments_in(&self, uri: &str) -> Option<Map<String, Value>> {
        let found = self.matcher.as_ref()?.captures(uri)?;
        let values = found
            .iter()
            .skip(1)
            .map(|value| percent_decode_str(value?.as_str()).decode_utf8().ok());
        self.variables
            .iter()
            .zip(values)
            .map(|(name, value)| Some((name.clone(), value?.into())))
            .collect()
    }
}

impl Builder<ResourceSpec> {
    /// Its media type. Otherwise text is `text/plain`, and bytes are `application/octet-stream`.
    pub fn mime_type(mut self, mime_type: impl Into<String>) -> Self {
        self.spec.mime_type = Some(mime_type.into());
        self
    }

    /// Finishes the resource with a body that runs on the async runtime, and gives text or bytes.
    pub fn run<C: Into<Contents>, F>(
        self,
        body: impl Fn(Call) -> F + Send + Sync + 'static,
    ) -> Resource
    where
        F: Future<Output = Result<C>> + Send + 'static,
    {
        let (routine, spec) = self.finish(Body::asynchronous(body, |read, _| within_limit(read)));
        Resource { routine, spec }
    }

    /// Finishes the resource with a body that may block.
    pub fn run_blocking<C: Into<Contents>>(
        self,
        body: impl Fn(Call) -> Result<C> + Send + Sync + 'static,
    ) -> Resource {
        let (routine, spec) = self.finish(Body::blocking(body, |read, _| within_limit(read)));
        Resource { routine, spec }
    }
}

fn within_limit(contents: impl Into<Contents>) -> Result<Contents> {
    let contents = contents.into();
    match contents.size() {
        (text, binary) if text + binary > MAX_BYTES => Err(Error::too_large(format!(
            "The resource is over the limit of {MAX_BYTES} bytes."
        ))),
        _ => Ok(contents),
    }
}
