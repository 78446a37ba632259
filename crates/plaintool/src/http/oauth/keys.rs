//! The issuer's public keys: found through its metadata, cached, and followed as they rotate.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header};
use parking_lot::RwLock;
use reqwest::{Client, Url};
use serde_json::Value;
use tokio::time::Instant;

use super::Rejection;
use crate::Result;

/// Keys of this age are fetched again in the background.
const REFRESH_AFTER: Duration = Duration::from_secs(5 * 60);
/// Keys of this age are no longer trusted, even while the issuer is down.
const DISTRUST_AFTER: Duration = Duration::from_secs(60 * 60);
/// Tokens that name unknown keys cannot make the server ask the issuer more often than this.
const PAUSE: Duration = Duration::from_secs(5);
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);
const LARGEST_DOCUMENT: usize = 1 << 20;

pub(super) struct Keys {
    client: Client,
    issuer: String,
    metadata_urls: [Url; 3],
    jwks_url: Option<Url>,
    fetched: RwLock<Option<(Vec<Jwk>, Instant)>>,
    /// When the last refresh ended. Locked while one runs.
    last_refresh: tokio::sync::Mutex<Option<Instant>>,
}

impl Keys {
    pub(super) fn new(issuer: String, issuer_url: &Url, jwks_url: Option<Url>) -> Result<Self> {
        crate::http::prepare_tls();
        let client = Client::builder()
            .timeout(FETCH_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none());
        // RFC 8414, then the two places of OpenID Connect Discovery.
        let tenant = issuer_url.path().trim_end_matches('/');
        let metadata_urls = [
            format!("/.well-known/oauth-authorization-server{tenant}"),
            format!("/.well-known/openid-configuration{tenant}"),
            format!("{tenant}/.well-known/openid-configuration"),
        ]
        .map(|path| {
            let mut url = issuer_url.clone();
            url.set_path(&path);
            url
        });
        Ok(Self {
            client: client.build()?,
            issuer,
            metadata_urls,
            jwks_url,
            fetched: RwLock::default(),
            last_refresh: Default::default(),
        })
    }

    /// The key that a token with this header must be signed with.
    pub(super) async fn find(self: &Arc<Self>, header: &Header) -> Result<DecodingKey, Rejection> {
        let Ok((key, age)) = self.cached(header) else {
            // In a task, so that a client that hangs up does not abandon everyone's refresh.
            let _ = tokio::spawn(Arc::clone(self).refresh()).await;
            return self.cached(header).map(|(key, _)| key);
        };
        if age > REFRESH_AFTER && self.last_refresh.try_lock().is_ok() {
            tokio::spawn(Arc::clone(self).refresh());
        }
        Ok(key)
    }

    fn cached(&self, header: &Header) -> Result<(DecodingKey, Duration), Rejection> {
        let fetched = self.fetched.read();
        let trusted = fetched
            .as_ref()
            .filter(|(_, time)| time.elapsed() < DISTRUST_AFTER);
        let (keys, time) = trusted.ok_or(Rejection::NoKeys)?;
        keys.iter()
            .filter(|key| header.kid.is_none() || key.common.key_id == header.kid)
            .filter(|key| {
                key.common
                    .key_algorithm
                    .is_none_or(|algorithm| algorithm == header.alg.into())
            })
            .filter_map(|key| DecodingKey::from_jwk(key).ok())
            .find(|key| key.family() == header.alg.family())
            .map(|key| (key, time.elapsed()))
            .ok_or(Rejection::Invalid(
                "it is signed with a key that the issuer does not publish",
            ))
    }

    async fn refresh(self: Arc<Self>) {
        let mut last_refresh = self.last_refresh.lock().await;
        if last_refresh.is_none_or(|time| time.elapsed() >= PAUSE) {
            if let Err(fault) = self.fetch().await {
                tracing::error!("{fault}");
            }
            *last_refresh = Some(Instant::now());
        }
    }

    pub(super) async fn fetch(&self) -> Result<(), String> {
        let url = match &self.jwks_url {
            Some(url) => url.clone(),
            None => self.discover().await?,
        };
        let document = self
            .get(&url)
            .await
            .map_err(|fault| format!("Cannot fetch the issuer's keys: {fault}."))?;
        // RFC 7517 has readers skip the keys that they do not understand.
        let keys: Vec<Jwk> = (document["keys"].as_array().into_iter().flatten())
            .filter_map(|key| serde_json::from_value::<Jwk>(key.clone()).ok())
            .filter(|key| {
                matches!(
                    key.common.public_key_use,
                    None | Some(PublicKeyUse::Signature)
                )
            })
            .collect();
        let is_empty = keys.is_empty();
        *self.fetched.write() = Some((keys, Instant::now()));
        if is_empty {
            Err(format!("{url} lists no signing keys."))
        } else {
            Ok(())
        }
    }

    async fn discover(&self) -> Result<Url, String> {
        let mut faults = Vec::new();
        for url in &self.metadata_urls {
            match self.get(url).await {
                Ok(metadata) if metadata["issuer"] != *self.issuer => {
                    faults.push(format!("{url} is for the issuer {}", metadata["issuer"]));
                }
                Ok(metadata) => match metadata["jwks_uri"].as_str() {
                    Some(jwks) => return secure_url(jwks),
                    None => faults.push(format!("{url} has no jwks_uri")),
                },
                Err(fault) => faults.push(fault),
            }
        }
        faults.dedup();
        Err(format!(
            "Cannot find the keys of the issuer {:?}: {}. Correct --oauth-issuer, or give --oauth-jwks.",
            self.issuer,
            faults.join("; ")
        ))
    }

    async fn get(&self, url: &Url) -> Result<Value, String> {
        let failed = |error: &(dyn std::error::Error + 'static)| {
            let cause = std::iter::successors(Some(error), |error| error.source()).last();
            format!("{url}: {}", cause.unwrap_or(error))
        };
        let response = self
            .client
            .get(url.clone())
            .send()
            .await
            .map_err(|error| failed(&error))?;
        if !response.status().is_success() {
            return Err(format!("{url} answered {}", response.status()));
        }
        let body = Limited::new(reqwest::Body::from(response), LARGEST_DOCUMENT)
            .collect()
            .await;
        serde_json::from_slice(&body.map_err(|error| failed(&*error))?.to_bytes())
            .map_err(|error| failed(&error))
    }
}

/// A URL whose traffic nobody on the network can alter.
pub(super) fn secure_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).map_err(|error| format!("{text:?} is not a URL: {error}"))?;
    let host = url.host_str().unwrap_or_default();
    let on_loopback = host == "localhost"
        || host
            .trim_matches(['[', ']'])
            .parse()
            .is_ok_and(|ip: IpAddr| ip.is_loopback());
    match url.scheme() {
        "https" => Ok(url),
        "http" if on_loopback => Ok(url),
        _ => Err(format!("{text:?} must use https, unless it is on loopback")),
    }
}
