//! Which proxy the environment names for a URL.

use std::fmt;

use hyper_util::client::proxy::matcher::Matcher;
use url::{Host, Url};

use crate::failure::{Cause, Failure};

const SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];

#[derive(Clone)]
pub(crate) struct Proxy {
    pub url: Url,
    variable: &'static str,
}

impl Proxy {
    pub fn for_url(target: &Url) -> Result<Option<Self>, Failure> {
        let names = match target.scheme() {
            "https" => ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
            _ => ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
        };
        let Some((variable, value)) = first_set(&names) else {
            return Ok(None);
        };
        if is_loopback(target) || is_exempt(target) {
            return Ok(None);
        }
        // The value may hold a password, so it is not quoted.
        let url = parse(&value).map_err(|fault| {
            let message = format!(
                "{variable} is not a proxy's URL, such as http://proxy.example:3128: {fault}"
            );
            Failure::new(Cause::Setup, message)
        })?;
        Ok(Some(Self { url, variable }))
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = &self.url[url::Position::BeforeHost..url::Position::AfterPort];
        let scheme = self.url.scheme();
        write!(f, "the proxy {scheme}://{address} ({})", self.variable)
    }
}

/// Whether a URL is on this machine. Such a URL is never proxied: a proxy's loopback is not ours.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
        }
        None => false,
    }
}

/// An empty variable counts as not set.
fn first_set(names: &[&'static str]) -> Option<(&'static str, String)> {
    names.iter().find_map(|&name| {
        let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
        (!value.is_empty()).then_some((name, value))
    })
}

fn is_exempt(target: &Url) -> bool {
    let Some((_, hosts)) = first_set(&["no_proxy", "NO_PROXY"]) else {
        return false;
    };
    // The matcher is asked only whether it would use a proxy, so any address does for one.
    let matcher = Matcher::builder()
        .all("proxy.invalid")
        .no(hosts.replace(' ', ","))
        .build_lossy();
    let origin = target.origin().ascii_serialization().parse();
    origin.is_ok_and(|origin| matcher.intercept(&origin).is_none())
}

fn parse(value: &str) -> Result<Url, String> {
    let parsed = if value.contains("://") {
        Url::parse(value)
    } else {
        Url::parse(&format!("http://{value}"))
    };
    let url = parsed.map_err(|error| error.to_string())?;
    if !SCHEMES.contains(&url.scheme()) {
        return Err(format!("its scheme is none of {}", SCHEMES.join(", ")));
    }
    if !url.has_host() {
        return Err("it has no host".into());
    }
    Ok(url)
}
