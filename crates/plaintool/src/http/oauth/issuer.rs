//! Fetches the issuer's public keys, from where its metadata says that they are.

use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use parking_lot::Mutex;
use plaintool_http::{Client, Request, Url, is_loopback};
use serde::Deserialize;
use serde_json::Value;

const FETCH_TIMEOUT: Duration = Duration::from_secs(10);
const LARGEST_DOCUMENT: usize = 1 << 20;

pub(super) struct Issuer {
    client: Client,
    name: String,
    metadata_urls: [Url; 3],
    given_jwks: Option<Url>,
    /// Where the metadata last said that the keys are.
    found_jwks: Mutex<Option<Url>>,
}

impl Issuer {
    pub(super) fn new(name: String, url: &Url, given_jwks: Option<Url>) -> Self {
        // RFC 8414, then the two places of OpenID Connect Discovery.
        let tenant = url.path().trim_end_matches('/');
        let metadata_urls = [
            format!("/.well-known/oauth-authorization-server{tenant}"),
            format!("/.well-known/openid-configuration{tenant}"),
            format!("{tenant}/.well-known/openid-configuration"),
        ]
        .map(|path| {
            let mut url = url.clone();
            url.set_path(&path);
            url
        });
        Self {
            client: Client::new(),
            name,
            metadata_urls,
            given_jwks,
            found_jwks: Mutex::default(),
        }
    }

    /// The signing keys that it publishes now. An answer that is not a list of keys is an error.
    pub(super) async fn keys(&self) -> Result<Vec<Jwk>, String> {
        let url = match &self.given_jwks {
            Some(url) => url.clone(),
            None => match self.discover().await {
                Ok(url) => self.found_jwks.lock().insert(url).clone(),
                Err(fault) => self.found_jwks.lock().clone().ok_or(fault)?,
            },
        };
        let cannot_fetch = |fault| format!("Cannot fetch the issuer's keys: {fault}.");
        let document = self.get(&url).await.map_err(cannot_fetch)?;
        let listed = document["keys"]
            .as_array()
            .ok_or_else(|| cannot_fetch(format!("{url} answered without a list of `keys`")))?;
        // RFC 7517 has readers skip the keys that they do not understand.
        let keys = listed.iter().filter_map(|key| Jwk::deserialize(key).ok());
        let signs = |key: &Jwk| {
            matches!(
                key.common.public_key_use,
                None | Some(PublicKeyUse::Signature)
            )
        };
        Ok(keys.filter(signs).collect())
    }

    async fn discover(&self) -> Result<Url, String> {
        let mut faults = Vec::new();
        for url in &self.metadata_urls {
            match self.get(url).await {
                Ok(metadata) if metadata["issuer"] != *self.name => {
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
            self.name,
            faults.join("; ")
        ))
    }

    async fn get(&self, url: &Url) -> Result<Value, String> {
        let failed = |failure| format!("{url}: {failure}");
        let request = Request::get(url.clone()).timeout(FETCH_TIMEOUT);
        let response = self.client.send(request).await.map_err(failed)?;
        if !response.status().is_success() {
            return Err(format!("{url} answered {}", response.status()));
        }
        let body = response.read(LARGEST_DOCUMENT).await.map_err(failed)?;
        serde_json::from_str(&body.text()).map_err(|error| format!("{url} is not JSON: {error}"))
    }
}

/// A URL whose traffic nobody on the network can alter.
pub(super) fn secure_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).map_err(|error| format!("{text:?} is not a URL: {error}"))?;
    match url.scheme() {
        "https" => Ok(url),
        "http" if is_loopback(&url) => Ok(url),
        _ => Err(format!("{text:?} must use https, unless it is on loopback")),
    }
}
