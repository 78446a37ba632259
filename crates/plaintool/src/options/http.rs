//! The settings of the HTTP transport.

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::time::Duration;

use super::{replicas::Replicas, tokens::BearerToken};

const HEADING: &str = "HTTP";
const RATE_LIMIT: NonZeroU32 = NonZeroU32::new(1000).unwrap();
const MAX_SESSIONS: NonZeroU32 = NonZeroU32::new(2048).unwrap();
const MAX_CONNECTIONS: NonZeroU32 = NonZeroU32::new(4096).unwrap();
/// Longer than the 60 seconds after which common proxies drop an idle connection themselves, so
/// that none sends a request on a connection that is just being closed.
const IDLE_TIMEOUT: NonZeroU32 = NonZeroU32::new(75).unwrap();
/// Within the 30 seconds that Kubernetes waits before it kills a pod.
const SHUTDOWN_TIMEOUT: u32 = 25;

/// How a server is offered over HTTP. Part of [`Options`](crate::Options).
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct HttpOptions {
    /// Serve streamable HTTP at /mcp on this address or loopback port, instead of stdio
    #[arg(
        id = "http",
        long = "http",
        value_name = "ADDR",
        value_parser = parse_address,
        help_heading = HEADING
    )]
    pub address: Option<SocketAddr>,

    /// Accept these names in the Host header, besides the loopback names
    #[arg(
        long = "allow-host",
        value_name = "NAME",
        value_delimiter = ',',
        requires = "http",
        help_heading = HEADING
    )]
    pub allowed_hosts: Vec<String>,

    /// Accept requests from web pages of these origins, such as `https://app.example`
    #[arg(
        long = "allow-origin",
        value_name = "ORIGIN",
        value_delimiter = ',',
        requires = "http",
        help_heading = HEADING
    )]
    pub allowed_origins: Vec<String>,

    /// Serve beyond loopback without authentication, because something in front does it
    #[arg(long, requires = "http", help_heading = HEADING)]
    pub allow_unauthenticated: bool,

    /// Refuse callers who lack any of these scopes
    #[arg(
        long = "require-scope",
        value_name = "SCOPE",
        value_delimiter = ',',
        requires = "http",
        help_heading = HEADING
    )]
    pub required_scopes: Vec<String>,

    /// Requests a second for each caller, who may save up ten seconds' worth
    #[arg(long, value_name = "N", default_value_t = RATE_LIMIT, help_heading = HEADING)]
    pub rate_limit: NonZeroU32,

    /// Open connections; one more closes one that only waits
    #[arg(long, value_name = "N", default_value_t = MAX_CONNECTIONS, help_heading = HEADING)]
    pub max_connections: NonZeroU32,

    /// Sessions of clients that predate 2026-07-28; one more ends the least used
    #[arg(long, value_name = "N", default_value_t = MAX_SESSIONS, help_heading = HEADING)]
    pub max_sessions: NonZeroU32,

    /// Keep no sessions, so that any replica can answer older clients too
    #[arg(long, requires = "http", help_heading = HEADING)]
    pub stateless: bool,

    /// Close a connection that takes longer to send a request or to accept a reply
    #[arg(long, value_name = "SECONDS", default_value_t = IDLE_TIMEOUT, help_heading = HEADING)]
    pub idle_timeout: NonZeroU32,

    /// How long running calls may go on after SIGTERM or Ctrl-C
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = SHUTDOWN_TIMEOUT,
        help_heading = HEADING
    )]
    pub shutdown_timeout: u32,

    /// Accept the access tokens of an OAuth authorization server.
    #[cfg(feature = "oauth")]
    #[command(flatten)]
    pub oauth: super::oauth::OAuthOptions,

    /// The accepted bearer tokens. When empty, those of [`BearerToken::from_env`].
    #[arg(skip)]
    pub tokens: Vec<BearerToken>,

    /// What this server shares with its replicas. When `None`, [`Replicas::from_env`].
    #[arg(skip)]
    pub replicas: Option<Replicas>,
}

impl Default for HttpOptions {
    fn default() -> Self {
        Self {
            address: None,
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            allow_unauthenticated: false,
            required_scopes: Vec::new(),
            rate_limit: RATE_LIMIT,
            max_connections: MAX_CONNECTIONS,
            max_sessions: MAX_SESSIONS,
            stateless: false,
            idle_timeout: IDLE_TIMEOUT,
            shutdown_timeout: SHUTDOWN_TIMEOUT,
            #[cfg(feature = "oauth")]
            oauth: super::oauth::OAuthOptions::default(),
            tokens: Vec::new(),
            replicas: None,
        }
    }
}

impl HttpOptions {
    pub(crate) fn patience(&self) -> Duration {
        Duration::from_secs(self.idle_timeout.get().into())
    }
}

fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let port = match text.split_once(':') {
        Some((host, port)) if host.eq_ignore_ascii_case("localhost") => port,
        _ => text,
    };
    let on_loopback = port
        .parse()
        .map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback.or_else(|_| text.parse()).map_err(|_| {
        "expected a port, or an IP address and a port, such as 8080 or 0.0.0.0:8080".to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::parse_address;

    #[test]
    fn a_bare_port_means_loopback() {
        for text in ["8080", "localhost:8080", "LocalHost:8080", "127.0.0.1:8080"] {
            assert_eq!(parse_address(text).unwrap().to_string(), "127.0.0.1:8080");
        }
        assert_eq!(parse_address("[::1]:80").unwrap().to_string(), "[::1]:80");
        for text in [":8080", "127.0.0.1", "http://localhost:8080", "70000", ""] {
            assert!(parse_address(text).is_err(), "{text}");
        }
    }
}
