//! Sends requests to one API: redirects, retries and the cap on replies.

use std::sync::OnceLock;
use std::time::{Duration, Instant, SystemTime};

use plaintool::{Context, Error, Result};
use reqwest::header::{ACCEPT, HeaderMap, HeaderValue, LOCATION, RETRY_AFTER};
use reqwest::{Client, Method, Response, StatusCode, redirect};
use url::{Host, Url};

use super::reply::Reply;
use super::request::{Fixed, Request};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;
const MAX_RETRIES: usize = 2;
/// A retry is only worth waiting for if this much of the call's time is left after it.
const TIME_FOR_A_RETRY: Duration = Duration::from_millis(500);

pub(super) struct Api {
    /// `None` when the file has a fault, or is only being listed.
    base: Option<Url>,
    pub fixed: Fixed,
    max_reply_bytes: usize,
    /// Built at the first call, since that reads the system's certificates.
    client: OnceLock<Result<Client, String>>,
}

impl Api {
    pub fn new(base: Option<Url>, fixed: Fixed, max_reply_bytes: usize) -> Self {
        Self {
            base,
            fixed,
            max_reply_bytes,
            client: OnceLock::new(),
        }
    }

    /// Gives the reply if its status is a success, and otherwise the error for that status.
    pub async fn send(
        &self,
        request: &Request,
        idempotent: bool,
        context: &Context,
    ) -> Result<Reply> {
        let mut retries = 0;
        loop {
            let response = self.follow(request, idempotent).await?;
            let status = response.status();
            let is_busy = matches!(
                status,
                StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE
            );
            let wait = retry_after(response.headers()).filter(|_| is_busy);
            let time_left = context.deadline().saturating_duration_since(Instant::now());
            match wait {
                Some(wait)
                    if idempotent
                        && retries < MAX_RETRIES
                        && wait.saturating_add(TIME_FOR_A_RETRY) < time_left =>
                {
                    retries += 1;
                    drop(response);
                    tokio::time::sleep(wait).await;
                }
                _ => return self.read(response, request, wait, idempotent).await,
            }
        }
    }

    async fn read(
        &self,
        mut response: Response,
        request: &Request,
        wait: Option<Duration>,
        idempotent: bool,
    ) -> Result<Reply> {
        let mut body = Vec::new();
        while body.len() <= self.max_reply_bytes
            && let Some(chunk) = response
                .chunk()
                .await
                .map_err(|error| failed(error, idempotent))?
        {
            body.extend_from_slice(&chunk);
        }
        let reply = Reply {
            status: response.status(),
            headers: std::mem::take(response.headers_mut()),
            body,
        };
        if !reply.status.is_success() {
            return Err(reply.into_error(wait));
        }
        if reply.body.len() > self.max_reply_bytes {
            let outcome = if request.method == Method::GET {
                ""
            } else {
                "The request succeeded, but its reply is lost. "
            };
            return Err(Error::too_large(format!(
                "{outcome}The API's reply is larger than {} bytes. Ask for less, with narrower arguments.",
                self.max_reply_bytes
            )));
        }
        Ok(reply)
    }

    /// Follows redirects within the API's origin only, so that no credential leaves it.
    async fn follow(&self, request: &Request, idempotent: bool) -> Result<Response> {
        let base = self
            .base
            .as_ref()
            .ok_or_else(|| Error::unavailable("The source has no URL."))?;
        let client = self
            .client
            .get_or_init(|| build_client(base).map_err(|error| root_cause(&error)));
        let client = client
            .as_ref()
            .map_err(|cause| Error::internal(cause.clone()))?;
        let mut url = join(base, request);
        let (mut method, mut body) = (request.method.clone(), request.body.as_ref());
        for _ in 0..=MAX_REDIRECTS {
            let mut builder = client.request(method.clone(), url.clone());
            if let Some(body) = body {
                builder = builder.json(body);
            }
            let sent = builder.headers(request.values.headers.clone()).send().await;
            let response = sent.map_err(|error| failed(error, idempotent))?;
            let location = response
                .headers()
                .get(LOCATION)
                .filter(|_| response.status().is_redirection());
            let Some(target) = location.and_then(|location| url.join(location.to_str().ok()?).ok())
            else {
                return Ok(response);
            };
            if target.origin() != base.origin() {
                return Err(Error::forbidden(format!(
                    "The API answered {} with a redirect to another origin, {}. It was not followed, so that credentials stay with the API.",
                    response.status().as_u16(),
                    target.origin().ascii_serialization()
                ))
                .code("REDIRECT_REFUSED"));
            }
            match response.status() {
                StatusCode::SEE_OTHER => (method, body) = (Method::GET, None),
                // This may mean "done" or "repeat it there", and either guess can lose or double a write.
                StatusCode::FOUND if !idempotent => return Ok(response),
                _ => {}
            }
            url = target;
        }
        Err(Error::unavailable("The API redirected too many times."))
    }
}

fn build_client(base: &Url) -> reqwest::Result<Client> {
    // It fails only if the program has chosen a provider already.
    let _ = crate::source::crypto_provider().install_default();
    let builder = Client::builder()
        .user_agent(concat!("plaintool/", env!("CARGO_PKG_VERSION")))
        .default_headers(HeaderMap::from_iter([(
            ACCEPT,
            HeaderValue::from_static("application/json, */*;q=0.5"),
        )]))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::none());
    let is_local = match base.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        other => other == Some(Host::Domain("localhost")),
    };
    // A proxy's loopback is not ours, and plain HTTP needs no certificates to be installed.
    let builder = if is_local {
        builder.no_proxy()
    } else {
        builder
    };
    let builder = if is_local && base.scheme() == "http" {
        builder.tls_certs_only([])
    } else {
        builder
    };
    builder.build()
}

fn join(base: &Url, request: &Request) -> Url {
    let mut url = base.clone();
    if !request.path.is_empty() {
        let path = request.path.strip_prefix('/').unwrap_or(&request.path);
        url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    }
    let pairs: Vec<_> = request
        .values
        .query
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    url.set_query((!pairs.is_empty()).then(|| pairs.join("&")).as_deref());
    url
}

/// The header holds seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    value.parse().map(Duration::from_secs).ok().or_else(|| {
        let date = httpdate::parse_http_date(value).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

fn failed(error: reqwest::Error, idempotent: bool) -> Error {
    let advice = if idempotent || error.is_connect() {
        "Try again later."
    } else {
        "The change may have been made: check before repeating it."
    };
    // The URL may hold a key.
    Error::unavailable(format!(
        "The API did not answer ({}). {advice}",
        root_cause(&error.without_url())
    ))
}

/// The innermost cause, which is the one that says what happened.
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.last().unwrap_or(error).to_string()
}
