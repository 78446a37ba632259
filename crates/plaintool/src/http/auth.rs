//! Who is calling, and the challenges that answer a request without the right credentials.

use std::collections::HashMap;

use http::StatusCode;
use http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use http::request::Parts;

#[cfg(feature = "oauth")]
use super::oauth::{OAuth, Rejection};
use super::rate::RateLimit;
use super::response::{Refusal, Response};
use super::scopes::Scopes;
use super::{BearerToken, HttpOptions};
use crate::options::tokens::{self, Fingerprint};
use crate::{Caller, Error, Result, engine::Engine};

pub(super) struct Auth {
    method: Method,
    scopes: Scopes,
    /// Keeps strangers from filling the log. Each reason has an allowance of its own.
    log_limit: RateLimit,
}

enum Method {
    /// Everyone is let in, as this one caller unless the application has named another.
    Open(Caller),
    /// The application that mounts the service must name the caller of each request.
    Application,
    Tokens(HashMap<Fingerprint, Caller>),
    #[cfg(feature = "oauth")]
    Jwt(Box<OAuth>),
}

impl Method {
    fn new(options: &HttpOptions, on_loopback: bool) -> Result<Self> {
        let tokens = if options.tokens.is_empty() {
            BearerToken::from_env()?
        } else {
            options.tokens.clone()
        };
        #[cfg(feature = "oauth")]
        if let Some(oauth) = OAuth::new(&options.oauth)? {
            // With both, a subject of the authorization server could share a caller's name.
            if !tokens.is_empty() {
                return Err(Error::invalid_input(
                    "Use either bearer tokens (PLAINTOOL_TOKEN) or --oauth-issuer, not both.",
                ));
            }
            return Ok(Self::Jwt(Box::new(oauth)));
        }
        Ok(if !tokens.is_empty() {
            Self::Tokens(tokens::index(tokens)?)
        } else if on_loopback && options.allowed_hosts.is_empty() && !options.allow_unauthenticated
        {
            Self::Open(Caller::default())
        } else if on_loopback || options.allow_unauthenticated {
            // Something forwards strangers' requests, so they do not get the local user's scopes.
            Self::Open(Caller::new("anonymous", [""; 0]))
        } else {
            Self::Application
        })
    }
}

impl Auth {
    /// `on_loopback` says that only this machine can connect.
    pub(super) fn new(options: &HttpOptions, engine: &Engine, on_loopback: bool) -> Result<Self> {
        let method = Method::new(options, on_loopback)?;
        if on_loopback && matches!(method, Method::Open(_)) && !options.required_scopes.is_empty() {
            return Err(Error::invalid_input(
                "--require-scope needs bearer tokens (PLAINTOOL_TOKEN) or OAuth.",
            ));
        }
        Ok(Self {
            method,
            scopes: Scopes::new(options, engine),
            log_limit: RateLimit::new(std::num::NonZeroU32::MIN),
        })
    }

    pub(super) fn is_left_to_the_application(&self) -> bool {
        matches!(self.method, Method::Application)
    }

    #[cfg(feature = "oauth")]
    pub(super) fn oauth(&self) -> Option<&OAuth> {
        match &self.method {
            Method::Jwt(oauth) => Some(oauth),
            _ => None,
        }
    }

    /// Who sends the request, if that is someone who may use the server.
    pub(super) async fn identify(&self, request: &Parts) -> Result<Caller, Refusal> {
        let caller = match &self.method {
            Method::Open(anyone) => request.extensions.get().unwrap_or(anyone).clone(),
            Method::Application => request.extensions.get().cloned().ok_or_else(|| {
                self.unauthorized(
                    "This server has no authentication set up. Give it bearer tokens or OAuth, put \
                     a `Caller` in each request's extensions, or set `allow_unauthenticated`.",
                    None,
                )
            })?,
            Method::Tokens(callers) => callers
                .get(&tokens::fingerprint(self.bearer_token(request)?))
                .ok_or_else(|| self.invalid_token("it is not one of this server's", ""))?
                .clone(),
            #[cfg(feature = "oauth")]
            Method::Jwt(oauth) => match oauth.verify(self.bearer_token(request)?).await {
                Ok(caller) => caller,
                Err(Rejection::Invalid(fault)) => {
                    return Err(self.invalid_token(fault.reason, &fault.detail));
                }
                Err(Rejection::IssuerDown) => return Err(OAuth::cannot_check()),
            },
        };
        self.demand("This server", &caller, &self.scopes.required)?;
        Ok(caller)
    }

    /// Refuses a caller who lacks any of a tool's scopes.
    pub(super) fn require_scopes(&self, caller: &Caller, scopes: &[String]) -> Result<(), Refusal> {
        self.demand("This tool", caller, scopes)
    }

    fn demand(&self, who: &str, caller: &Caller, scopes: &[String]) -> Result<(), Refusal> {
        if scopes.iter().all(|scope| caller.has_scope(scope)) {
            return Ok(());
        }
        let next = self.scope_parameter(&self.scopes.step_up(caller, scopes));
        let challenge = self.challenge(Some("error=\"insufficient_scope\""), Some(next));
        let message = format!(
            "{who} needs a token with these scopes: {}.",
            scopes.join(" ")
        );
        Err(Refusal::new(StatusCode::FORBIDDEN, message).with_header(WWW_AUTHENTICATE, challenge))
    }

    /// The host name under which clients know the server, where the settings give one.
    pub(super) fn public_host(&self) -> Option<&str> {
        match &self.method {
            #[cfg(feature = "oauth")]
            Method::Jwt(oauth) => oauth.public_host(),
            _ => None,
        }
    }

    /// The document that tells clients where to get a token, if this is its path.
    #[cfg_attr(not(feature = "oauth"), allow(unused_variables))]
    pub(super) fn metadata_at(&self, path: &str) -> Option<Response> {
        match &self.method {
            #[cfg(feature = "oauth")]
            Method::Jwt(oauth) => oauth.metadata_at(path, &self.scopes.first),
            _ => None,
        }
    }

    fn bearer_token<'a>(&self, request: &'a Parts) -> Result<&'a str, Refusal> {
        let header = request
            .headers
            .get(AUTHORIZATION)
            .and_then(|value| value.to_str().ok());
        match header.and_then(|value| value.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
            _ => Err(self.unauthorized(
                "Send a token in the header `Authorization: Bearer TOKEN`.",
                None,
            )),
        }
    }

    fn invalid_token(&self, reason: &str, detail: &str) -> Refusal {
        let message = format!("The token was refused: {reason}.{detail}");
        if self
            .log_limit
            .admit(reason, std::time::Instant::now())
            .is_ok()
        {
            tracing::warn!("{message}");
        }
        self.unauthorized(&message, Some("error=\"invalid_token\""))
    }

    fn unauthorized(&self, message: &str, error: Option<&str>) -> Refusal {
        let scope = match &self.method {
            #[cfg(feature = "oauth")]
            Method::Jwt(_) if !self.scopes.first.is_empty() => {
                Some(self.scope_parameter(&self.scopes.first))
            }
            _ => None,
        };
        Refusal::new(StatusCode::UNAUTHORIZED, message)
            .with_header(WWW_AUTHENTICATE, self.challenge(error, scope))
    }

    fn scope_parameter<'a>(&self, scopes: impl IntoIterator<Item = &'a String>) -> String {
        let names: Vec<String> = match &self.method {
            #[cfg(feature = "oauth")]
            Method::Jwt(oauth) => oauth.names_at_issuer(scopes),
            _ => scopes.into_iter().cloned().collect(),
        };
        format!("scope={:?}", names.join(" "))
    }

    fn challenge(&self, error: Option<&str>, scope: Option<String>) -> String {
        let place = match &self.method {
            #[cfg(feature = "oauth")]
            Method::Jwt(oauth) => format!("resource_metadata=\"{}\"", oauth.metadata_url()),
            _ => "realm=\"mcp\"".to_owned(),
        };
        let parameters = [error, scope.as_deref(), Some(&place)];
        let parameters: Vec<&str> = parameters.into_iter().flatten().collect();
        format!("Bearer {}", parameters.join(", "))
    }
}
