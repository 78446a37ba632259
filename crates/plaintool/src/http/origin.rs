//! The Host and Origin checks, which keep other sites' pages from reaching the server through a
//! browser, and the CORS headers that let allowed pages in.

use std::net::IpAddr;

use http::StatusCode;
use http::header::{self, HeaderMap, HeaderValue};
use http::request::Parts;
use http::uri::{Authority, Uri};

use super::HttpOptions;
use super::response::{self, Refusal, Response};
use crate::{Error, Result};

pub(super) struct Sites {
    hosts: Vec<String>,
    origins: Vec<String>,
}

impl Sites {
    pub(super) fn new(options: &HttpOptions, public_host: Option<&str>) -> Result<Self> {
        let mut hosts = vec![
            "127.0.0.1".to_owned(),
            "localhost".to_owned(),
            "[::1]".to_owned(),
        ];
        hosts.extend(public_host.map(str::to_owned));
        hosts.extend(
            options
                .address
                .map(|address| address.ip())
                .filter(|ip| !ip.is_unspecified())
                .map(|ip| match ip {
                    IpAddr::V4(ip) => ip.to_string(),
                    IpAddr::V6(ip) => format!("[{ip}]"),
                }),
        );
        for name in &options.allowed_hosts {
            let authority = name
                .trim()
                .parse::<Authority>()
                .ok()
                .filter(|_| !name.contains(['*', '@']));
            let authority = authority.ok_or_else(|| {
                Error::invalid_input(format!(
                    "--allow-host takes whole host names, such as tools.example, not {name:?}."
                ))
            })?;
            hosts.push(authority.host().to_owned());
        }
        let origins = options.allowed_origins.iter().map(|origin| {
            as_browsers_send(origin).ok_or_else(|| {
                Error::invalid_input(format!("--allow-origin takes a scheme and a whole host name, such as https://app.example, not {origin:?}."))
            })
        });
        Ok(Self {
            hosts,
            origins: origins.collect::<Result<_>>()?,
        })
    }

    /// Returns the request's origin when it is another site that is allowed in.
    pub(super) fn admit(&self, request: &Parts) -> Result<Option<HeaderValue>, Refusal> {
        // HTTP/2 has no Host header.
        let host = match request.headers.get(header::HOST) {
            Some(host) => host.to_str().unwrap_or_default(),
            None => request.uri.authority().map_or("", Authority::as_str),
        };
        let name = match host.rsplit_once(':') {
            Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
            _ => host,
        };
        if !self
            .hosts
            .iter()
            .any(|allowed| allowed.eq_ignore_ascii_case(name))
        {
            let message = format!(
                "The host {name:?} is not allowed. If it is this server's name, list it with --allow-host."
            );
            return Err(Refusal::new(StatusCode::FORBIDDEN, message));
        }

        let Some(origin) = request.headers.get(header::ORIGIN) else {
            return Ok(None);
        };
        let text = origin.to_str().unwrap_or_default();
        if self
            .origins
            .iter()
            .any(|allowed| allowed.eq_ignore_ascii_case(text))
        {
            Ok(Some(origin.clone()))
        } else if text
            .split_once("://")
            .is_some_and(|(_, site)| site.eq_ignore_ascii_case(host))
        {
            Ok(None)
        } else {
            let message = format!(
                "The origin {text:?} is not allowed. If its pages may use this server, list it with --allow-origin."
            );
            Err(Refusal::new(StatusCode::FORBIDDEN, message))
        }
    }
}

/// An origin without a trailing slash or its scheme's default port.
fn as_browsers_send(origin: &str) -> Option<String> {
    let uri: Uri = origin.trim().parse().ok()?;
    if uri.path_and_query()? != "/" || origin.contains(['*', '@']) {
        return None;
    }
    let (scheme, host) = (uri.scheme_str()?, uri.host()?);
    Some(match (scheme, uri.port_u16()) {
        (_, None) | ("http", Some(80)) | ("https", Some(443)) => format!("{scheme}://{host}"),
        (_, Some(port)) => format!("{scheme}://{host}:{port}"),
    })
}

/// The answer to the `OPTIONS` request that a browser sends first, without credentials.
pub(super) fn preflight(request: &HeaderMap) -> Response {
    let mut response = response::no_content();
    let headers = response.headers_mut();
    headers.insert(
        header::ACCESS_CONTROL_ALLOW_METHODS,
        HeaderValue::from_static("GET, POST, DELETE"),
    );
    headers.insert(
        header::ACCESS_CONTROL_MAX_AGE,
        HeaderValue::from_static("3600"),
    );
    if let Some(names) = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
    }
    response
}

/// Lets the pages of `origin` read a response.
pub(super) fn share_with(origin: HeaderValue, response: &mut HeaderMap) {
    let exposed = HeaderValue::from_static("Mcp-Session-Id, Retry-After, WWW-Authenticate");
    response.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    response.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
    response.append(header::VARY, HeaderValue::from_static("Origin"));
}
