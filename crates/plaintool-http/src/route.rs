//! The way to one origin: its proxy, its certificates and its open connections.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use reqwest::Url;

use crate::failure::{Cause, Failure, root_cause};
use crate::proxy::Proxy;
use crate::tls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Route {
    pub http: reqwest::Client,
    pub proxy: Option<Proxy>,
    /// Whether the last answer left its connection open, so that the next request may use it.
    pub is_kept_alive: AtomicBool,
    /// The origin, and the proxy if there is one, as a message names them.
    name: String,
}

impl Route {
    pub fn new(url: &Url) -> Result<Self, Failure> {
        let setup = |message| Failure::new(Cause::Setup, message);
        if !matches!(url.scheme(), "http" | "https") {
            return Err(setup(
                "the URL does not start with https:// or http://".into(),
            ));
        }
        let provider = tls::provider();
        // hyper still sends a request on another connection if it had written none of it.
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("plaintool/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_proxy();
        let mut name = url.origin().ascii_serialization();
        let mut needs_tls = url.scheme() == "https";
        let proxy = Proxy::for_url(url)?;
        if let Some(proxy) = &proxy {
            let all = reqwest::Proxy::all(proxy.url.clone());
            builder = builder.proxy(all.map_err(|_| setup(format!("{proxy} is not valid")))?);
            name += &format!(" through {proxy}");
            needs_tls |= proxy.url.scheme() == "https";
        }
        if !needs_tls {
            // Reading the system's certificates is slow, and fails where there are none.
            builder = builder.tls_certs_only([]);
        } else if let Some(config) = tls::config(provider).map_err(setup)? {
            builder = builder.tls_backend_preconfigured(config);
        }
        let http = builder
            .build()
            .map_err(|error| setup(format!("cannot connect to {name}: {}", root_cause(error))))?;
        Ok(Self {
            http,
            proxy,
            is_kept_alive: AtomicBool::new(false),
            name,
        })
    }

    pub fn explain(&self, error: reqwest::Error) -> Failure {
        let name = &self.name;
        if error.is_connect() || error.is_builder() {
            let (cause, reason) = why_not_connected(error);
            Failure::new(cause, format!("cannot connect to {name}: {reason}"))
        } else if error.is_timeout() {
            Failure::new(Cause::Timeout, format!("{name} did not answer in time"))
        } else {
            let message = format!("the connection to {name} broke off: {}", root_cause(error));
            Failure::new(Cause::Broken, message)
        }
    }
}

/// hyper does not export the type of a tunnel's errors, so they are known by their text.
fn why_not_connected(error: reqwest::Error) -> (Cause, String) {
    let is_at_proxy = error.proxy_url().is_some();
    let reason = root_cause(error);
    match reason.as_str() {
        "tunnel error: unsuccessful" => (
            Cause::Connect,
            "the proxy refused to open a tunnel. Have it allow this host, or list the host in NO_PROXY".into(),
        ),
        "tunnel error: proxy authorization required" => (
            Cause::Setup,
            "the proxy answered 407, so its URL needs the right user and password".into(),
        ),
        "invalid peer certificate: UnknownIssuer" => (
            Cause::Setup,
            "its certificate is signed by no trusted authority. Name the authority's certificate in SSL_CERT_FILE".into(),
        ),
        _ if reason.starts_with("invalid peer certificate") => (Cause::Setup, reason),
        _ if is_at_proxy => (Cause::Connect, format!("the proxy failed: {reason}")),
        _ => (Cause::Connect, reason),
    }
}
