//! The OAuth resource server: checks JWT access tokens, and says where to get one (RFC 9728).

mod keys;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Validation};
use parking_lot::Mutex;
use reqwest::Url;
use serde::Deserialize;
use serde_json::json;

use super::response::{self, JSON, Response};
use super::tokens::{Fingerprint, fingerprint};
use crate::{Caller, Error, Result, engine::Engine};
use keys::Keys;

const HEADING: &str = "OAuth";
const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// How far this machine's clock and the issuer's may differ.
const LEEWAY_SECONDS: u64 = 30;
/// How long a token is trusted without checking its signature again.
const REMEMBER_FOR: Duration = Duration::from_secs(60);
const MOST_REMEMBERED: usize = 4096;

/// Which OAuth access tokens a server accepts. Part of [`HttpOptions`](super::HttpOptions).
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct OAuthOptions {
    /// Accept JWT access tokens from this authorization server, written exactly as in their `iss`
    #[arg(
        id = "oauth_issuer",
        long = "oauth-issuer",
        value_name = "URL",
        requires = "http",
        help_heading = HEADING
    )]
    pub issuer: Option<String>,

    /// This server's public URL, such as `https://tools.example/mcp`, which tokens must be meant for
    #[arg(
        id = "oauth_resource",
        long = "oauth-resource",
        value_name = "URL",
        requires = "oauth_issuer",
        help_heading = HEADING
    )]
    pub resource: Option<String>,

    /// The `aud` that tokens must have, if it is not the public URL
    #[arg(
        id = "oauth_audience",
        long = "oauth-audience",
        value_name = "TEXT",
        requires = "oauth_issuer",
        help_heading = HEADING
    )]
    pub audience: Option<String>,

    /// Where the issuer's keys are, if its metadata does not say
    #[arg(
        id = "oauth_jwks",
        long = "oauth-jwks",
        value_name = "URL",
        requires = "oauth_issuer",
        help_heading = HEADING
    )]
    pub jwks: Option<String>,
}

#[derive(Debug)]
pub(super) enum Rejection {
    Invalid(&'static str),
    NoKeys,
}

pub(super) struct OAuth {
    issuer: String,
    resource: String,
    metadata_url: Url,
    validation: Validation,
    keys: Arc<Keys>,
    verified: Mutex<HashMap<Fingerprint, (Caller, Instant)>>,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    exp: f64,
    scope: Option<Scopes>,
    /// Where Microsoft Entra ID and Okta put the scopes.
    scp: Option<Scopes>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Scopes {
    Spaced(String),
    Listed(Vec<String>),
}

impl OAuth {
    pub(super) fn new(options: &OAuthOptions) -> Result<Option<Self>> {
        let (issuer, resource) = match (&options.issuer, &options.resource) {
            (None, None) => return Ok(None),
            (Some(issuer), Some(resource)) => (issuer.clone(), resource.clone()),
            _ => {
                return Err(Error::invalid_input(
                    "OAuth needs both --oauth-issuer and --oauth-resource, this server's public URL.",
                ));
            }
        };
        let url = |flag: &str, text: &str| {
            keys::secure_url(text)
                .map_err(|fault| Error::invalid_input(format!("{flag}: {fault}.")))
        };
        let mut metadata_url = url("--oauth-resource", &resource)?;
        metadata_url.set_path(&format!(
            "{METADATA_PATH}{}",
            metadata_url.path().trim_end_matches('/')
        ));
        let jwks = options
            .jwks
            .as_deref()
            .map(|jwks| url("--oauth-jwks", jwks))
            .transpose()?;
        let keys = Keys::new(issuer.clone(), &url("--oauth-issuer", &issuer)?, jwks)?;

        // An application that has chosen its own provider keeps it.
        let _ = jsonwebtoken::crypto::rust_crypto::DEFAULT_PROVIDER.install_default();
        let mut validation = Validation::default();
        validation.set_required_spec_claims(&["aud", "exp", "iss", "sub"]);
        validation.set_issuer(&[&issuer]);
        validation.set_audience(&[options.audience.as_ref().unwrap_or(&resource)]);
        validation.validate_nbf = true;
        validation.leeway = LEEWAY_SECONDS;
        Ok(Some(Self {
            issuer,
            resource,
            metadata_url,
            validation,
            keys: Arc::new(keys),
            verified: Mutex::default(),
        }))
    }

    pub(super) async fn fetch_keys(&self) -> Result<()> {
        self.keys.fetch().await.map_err(Error::unavailable)
    }

    pub(super) fn public_host(&self) -> Option<&str> {
        self.metadata_url.host_str()
    }

    pub(super) fn metadata_url(&self) -> &Url {
        &self.metadata_url
    }

    pub(super) fn metadata_at(&self, path: &str, engine: &Engine) -> Option<Response> {
        // Clients try the path that RFC 9728 derives from the resource, and then the bare one.
        if path != self.metadata_url.path() && path != METADATA_PATH {
            return None;
        }
        let scopes: BTreeSet<_> = engine
            .tools
            .iter()
            .flat_map(|tool| &tool.spec.scopes)
            .collect();
        let mut metadata = json!({
            "resource": self.resource,
            "authorization_servers": [self.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !scopes.is_empty() {
            metadata["scopes_supported"] = json!(scopes);
        }
        Some(response::ok(JSON, metadata.to_string()))
    }

    pub(super) async fn verify(&self, token: &str) -> Result<Caller, Rejection> {
        let fingerprint = fingerprint(token);
        if let Some((caller, until)) = self.verified.lock().get(&fingerprint)
            && Instant::now() < *until
        {
            return Ok(caller.clone());
        }

        let Claims {
            sub,
            exp,
            scope,
            scp,
        } = Box::pin(self.decode(token)).await?;
        let caller = match scope.or(scp) {
            Some(Scopes::Spaced(scopes)) => Caller::new(sub, scopes.split_whitespace()),
            Some(Scopes::Listed(scopes)) => Caller::new(sub, scopes),
            None => Caller::new(sub, [""; 0]),
        };
        let seconds_left = (exp as u64).saturating_sub(jsonwebtoken::get_current_timestamp());
        let until = Instant::now() + REMEMBER_FOR.min(Duration::from_secs(seconds_left));
        let mut verified = self.verified.lock();
        if verified.len() >= MOST_REMEMBERED {
            verified.clear();
        }
        verified.insert(fingerprint, (caller.clone(), until));
        Ok(caller)
    }

    async fn decode(&self, token: &str) -> Result<Claims, Rejection> {
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| Rejection::Invalid("it is not a signed JWT"))?;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(Rejection::Invalid(
                "it is not signed with a public-key algorithm",
            ));
        }
        let key = self.keys.find(&header).await?;
        let validation = Validation {
            algorithms: vec![header.alg],
            ..self.validation.clone()
        };
        let decoded = jsonwebtoken::decode(token, &key, &validation).map_err(|error| {
            Rejection::Invalid(match error.kind() {
                ErrorKind::ExpiredSignature => "it has expired",
                ErrorKind::ImmatureSignature => "it is not valid yet",
                ErrorKind::InvalidIssuer => "it comes from another issuer",
                ErrorKind::InvalidAudience => "it is meant for another audience",
                ErrorKind::MissingRequiredClaim(_)
                | ErrorKind::InvalidClaimFormat(_)
                | ErrorKind::Json(_) => "it needs well-formed aud, exp, iss and sub claims",
                _ => "its signature is wrong",
            })
        })?;
        Ok(decoded.claims)
    }
}
