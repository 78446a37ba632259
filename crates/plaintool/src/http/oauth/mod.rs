//! The OAuth resource server: checks JWT access tokens, and says where to get one (RFC 9728).

mod claims;
mod issuer;
mod keys;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::{StatusCode, header::RETRY_AFTER};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Validation};
use parking_lot::Mutex;
use plaintool_http::Url;
use serde_json::{Value, json};

use super::response::{self, JSON, Refusal, Response};
use crate::options::oauth::OAuthOptions;
use crate::options::tokens::{Fingerprint, fingerprint};
use crate::{Caller, Error, Result};
use claims::{Fault, MALFORMED, Rules};
use issuer::Issuer;
use keys::{Keys, Lease, NoKey};

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// How far this machine's clock and the issuer's may differ.
const LEEWAY_SECONDS: u64 = 30;
const MOST_REMEMBERED: usize = 4096;

#[derive(Debug)]
pub(super) enum Rejection {
    Invalid(Fault),
    IssuerDown,
}

fn invalid(fault: impl Into<Fault>) -> Rejection {
    Rejection::Invalid(fault.into())
}

pub(super) struct OAuth {
    resource: String,
    metadata_url: Url,
    rules: Rules,
    keys: Arc<Keys>,
    /// The tokens whose signatures need no second check yet.
    verified: Mutex<HashMap<Fingerprint, (Caller, Lease)>>,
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
            issuer::secure_url(text)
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
        let keys = Keys::new(Issuer::new(
            issuer.clone(),
            &url("--oauth-issuer", &issuer)?,
            jwks,
        ));

        // An application that has chosen its own provider keeps it.
        let _ = jsonwebtoken::crypto::rust_crypto::DEFAULT_PROVIDER.install_default();
        Ok(Some(Self {
            rules: Rules::new(&issuer, &resource, options),
            resource,
            metadata_url,
            keys: Arc::new(keys),
            verified: Mutex::default(),
        }))
    }

    pub(super) async fn fetch_keys(&self) -> Result<()> {
        match self.keys.fetch().await.map_err(Error::unavailable)? {
            0 => Err(Error::unavailable("The issuer lists no signing keys.")),
            _ => Ok(()),
        }
    }

    pub(super) async fn has_keys(&self) -> bool {
        self.keys.are_usable().await
    }

    /// The answer to a token that may be good, while the issuer is down.
    pub(super) fn cannot_check() -> Refusal {
        let message = "The token cannot be checked, since the authorization server's keys cannot \
            be fetched. The cause is in this server's log. Try again later.";
        Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message)
            .with_header(RETRY_AFTER, keys::PAUSE.as_secs())
    }

    pub(super) fn names_at_issuer<'a>(
        &self,
        scopes: impl IntoIterator<Item = &'a String>,
    ) -> Vec<String> {
        let name = |scope: &String| self.rules.name_at_issuer(scope);
        scopes.into_iter().map(name).collect()
    }

    pub(super) fn public_host(&self) -> Option<&str> {
        self.metadata_url.host_str()
    }

    pub(super) fn metadata_url(&self) -> &Url {
        &self.metadata_url
    }

    pub(super) fn metadata_at(&self, path: &str, scopes: &BTreeSet<String>) -> Option<Response> {
        // Clients try the path that RFC 9728 derives from the resource, and then the bare one.
        if path != self.metadata_url.path() && path != METADATA_PATH {
            return None;
        }
        let mut metadata = json!({
            "resource": self.resource,
            "authorization_servers": [self.rules.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !scopes.is_empty() {
            metadata["scopes_supported"] = json!(self.names_at_issuer(scopes));
        }
        Some(response::ok(JSON, metadata.to_string()))
    }

    pub(super) async fn verify(&self, token: &str) -> Result<Caller, Rejection> {
        let fingerprint = fingerprint(token);
        let now = Instant::now();
        if let Some((caller, lease)) = self.verified.lock().get(&fingerprint)
            && lease.holds(now)
            && caller.expires().is_none_or(|expiry| now < expiry)
        {
            return Ok(caller.clone());
        }

        let (claims, lease) = Box::pin(self.decode(token)).await?;
        let caller = self.caller(&claims);
        let mut verified = self.verified.lock();
        if verified.len() >= MOST_REMEMBERED {
            verified.clear();
        }
        verified.insert(fingerprint, (caller.clone(), lease));
        Ok(caller)
    }

    /// Whom a token's checked claims name.
    fn caller(&self, claims: &Value) -> Caller {
        let expiry = claims["exp"].as_f64().unwrap_or_default() as u64;
        // A token is good through the whole of its last second.
        let seconds_left = expiry
            .saturating_add(LEEWAY_SECONDS + 1)
            .saturating_sub(jsonwebtoken::get_current_timestamp());
        Caller::of_token(
            claims.clone(),
            self.rules.scopes(claims),
            Instant::now().checked_add(Duration::from_secs(seconds_left.min(u32::MAX.into()))),
            self.rules.can_step_up(claims),
        )
    }

    /// The claims of a token that passes every check.
    async fn decode(&self, token: &str) -> Result<(Value, Lease), Rejection> {
        let unchecked = jsonwebtoken::dangerous::insecure_decode::<Value>(token)
            .map_err(|_| invalid("it is not a signed JWT"))?;
        let header = unchecked.header;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(invalid("it is not signed with a public-key algorithm"));
        }
        // Before the signature, or another issuer's token would be blamed on its key.
        self.rules.admit(&unchecked.claims).map_err(invalid)?;
        let (key, lease) = self.keys.find(&header).await.map_err(|why| match why {
            NoKey::NotPublished => {
                invalid("it is signed with a key that the issuer does not publish")
            }
            NoKey::IssuerDown => Rejection::IssuerDown,
        })?;
        let mut validation = Validation::new(header.alg);
        validation.validate_aud = false;
        validation.validate_nbf = true;
        validation.leeway = LEEWAY_SECONDS;
        let checked = jsonwebtoken::decode(token, &key, &validation).map_err(|error| {
            invalid(match error.kind() {
                ErrorKind::ExpiredSignature => "it has expired",
                ErrorKind::ImmatureSignature => "it is not valid yet",
                ErrorKind::MissingRequiredClaim(_)
                | ErrorKind::InvalidClaimFormat(_)
                | ErrorKind::Json(_) => MALFORMED,
                _ => "its signature is wrong",
            })
        })?;
        Ok((checked.claims, lease))
    }
}
