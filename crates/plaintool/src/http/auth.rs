//! Who is calling, and the challenges that answer a request without the right credentials.

use std::collections::HashMap;

use http::StatusCode;
use http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use http::request::Parts;

#[cfg(feature = "oauth")]
use super::oauth::{OAuth, Rejection};
use super::response::{Refusal, Response};
use super::tokens::{self, Fingerprint};
use super::{BearerToken, HttpOptions};
use crate::{Caller, Result, engine::Engine};

pub(super) enum Auth {
    /// Everyone is let in, as this one caller unless the application has named another.
    Open(Caller),
    /// The application that mounts the service must name the caller of each request.
    Application,
    Tokens(HashMap<Fingerprint, Caller>),
    #[cfg(feature = "oauth")]
    Jwt(Box<OAuth>),
}

impl Auth {
    /// `on_loopback` says that only this machine can connect.
    pub(super) fn new(options: &HttpOptions, on_loopback: bool) -> Result<Self> {
        let tokens = if options.tokens.is_empty() {
            BearerToken::from_env()?
        } else {
            options.tokens.clone()
        };
        #[cfg(feature = "oauth")]
        if let Some(oauth) = OAuth::new(&options.oauth)? {
            // With both, a subject of the authorization server could share a caller's name.
            if !tokens.is_empty() {
                return Err(crate::Error::invalid_input(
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

    pub(super) async fn identify(&self, request: &Parts) -> Result<Caller, Refusal> {
        match self {
            Self::Open(anyone) => Ok(request.extensions.get().unwrap_or(anyone).clone()),
            Self::Application => request.extensions.get().cloned().ok_or_else(|| {
                self.unauthorized(
                    "This server has no authentication set up. Give it bearer tokens or OAuth, put \
                     a `Caller` in each request's extensions, or set `allow_unauthenticated`.",
                    None,
                )
            }),
            Self::Tokens(callers) => {
                let caller = callers.get(&tokens::fingerprint(self.bearer_token(request)?));
                caller
                    .cloned()
                    .ok_or_else(|| self.invalid_token("it is not one of this server's"))
            }
            #[cfg(feature = "oauth")]
            Self::Jwt(oauth) => {
                oauth
                    .verify(self.bearer_token(request)?)
                    .await
                    .map_err(|rejection| match rejection {
                        Rejection::Invalid(reason) => self.invalid_token(reason),
                        Rejection::NoKeys => Refusal::new(
                            StatusCode::SERVICE_UNAVAILABLE,
                            "The authorization server's keys cannot be fetched. Try again later.",
                        ),
                    })
            }
        }
    }

    /// Refuses a caller who lacks any of a tool's scopes. The challenge names them all, since a
    /// client asks for exactly those next.
    pub(super) fn require_scopes(&self, caller: &Caller, scopes: &[String]) -> Result<(), Refusal> {
        if scopes.iter().all(|scope| caller.has_scope(scope)) {
            return Ok(());
        }
        let scopes = scopes.join(" ");
        let challenge = self.challenge(Some(&format!(
            "error=\"insufficient_scope\", scope={scopes:?}"
        )));
        let message = format!("This tool needs a token with these scopes: {scopes}.");
        Err(Refusal::new(StatusCode::FORBIDDEN, message).with_header(WWW_AUTHENTICATE, challenge))
    }

    /// The host name under which clients know the server, where the settings give one.
    pub(super) fn public_host(&self) -> Option<&str> {
        match self {
            #[cfg(feature = "oauth")]
            Self::Jwt(oauth) => oauth.public_host(),
            _ => None,
        }
    }

    /// The document that tells clients where to get a token, if this is its path.
    #[cfg_attr(not(feature = "oauth"), allow(unused_variables))]
    pub(super) fn metadata_at(&self, path: &str, engine: &Engine) -> Option<Response> {
        match self {
            #[cfg(feature = "oauth")]
            Self::Jwt(oauth) => oauth.metadata_at(path, engine),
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

    fn invalid_token(&self, reason: &str) -> Refusal {
        self.unauthorized(
            &format!("The token was refused: {reason}."),
            Some("error=\"invalid_token\""),
        )
    }

    fn unauthorized(&self, message: &str, error: Option<&str>) -> Refusal {
        Refusal::new(StatusCode::UNAUTHORIZED, message)
            .with_header(WWW_AUTHENTICATE, self.challenge(error))
    }

    fn challenge(&self, error: Option<&str>) -> String {
        let place = match self {
            #[cfg(feature = "oauth")]
            Self::Jwt(oauth) => format!("resource_metadata=\"{}\"", oauth.metadata_url()),
            _ => "realm=\"mcp\"".to_owned(),
        };
        match error {
            Some(error) => format!("Bearer {error}, {place}"),
            None => format!("Bearer {place}"),
        }
    }
}
