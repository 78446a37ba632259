//! The fast lane's share of HTTP: whether a request's headers are plainly right for its body.

use http::{HeaderMap, Method, request::Parts};

use super::response::JSON;
use crate::wire::lane::{Job, Request};
use crate::wire::{Handshake, MODERN};
use crate::{Caller, engine::Engine};

/// The headers that the protocol gives a meaning.
#[derive(Default)]
pub(super) struct Headers<'a> {
    pub(super) session_id: Option<&'a str>,
    pub(super) version: Option<&'a str>,
    accept: Option<&'a str>,
    content_type: Option<&'a str>,
    method: Option<&'a str>,
    name: Option<&'a str>,
    /// Whether it is a POST in which none of these is repeated.
    is_plain: bool,
    all: Option<&'a HeaderMap>,
}

impl<'a> Headers<'a> {
    pub(super) fn of(request: &'a Parts) -> Self {
        let mut headers = Self {
            is_plain: request.method == Method::POST,
            all: Some(&request.headers),
            ..Self::default()
        };
        for (name, value) in &request.headers {
            let slot = match name.as_str() {
                "accept" => &mut headers.accept,
                "content-type" => &mut headers.content_type,
                "mcp-method" => &mut headers.method,
                "mcp-name" => &mut headers.name,
                "mcp-protocol-version" => &mut headers.version,
                "mcp-session-id" => &mut headers.session_id,
                _ => continue,
            };
            headers.is_plain &= slot.replace(value.to_str().unwrap_or_default()).is_none();
        }
        headers
    }
}

/// Takes the request, or leaves it to rmcp.
pub(super) fn take(
    engine: &Engine,
    headers: &Headers,
    body: &[u8],
    session: Option<Handshake>,
    caller: &Caller,
) -> Option<Job> {
    let accepts_both = matches!(
        headers.accept?,
        "application/json, text/event-stream"
            | "application/json,text/event-stream"
            | "text/event-stream, application/json"
    );
    let is_json = matches!(
        headers.content_type?,
        JSON | "application/json; charset=utf-8"
    );
    if !(headers.is_plain && accepts_both && is_json) {
        return None;
    }
    let request = Request::parse(body)?;
    let agree = match (headers.version, request.version()) {
        (Some(MODERN), Some(MODERN)) => {
            headers.method == Some(request.method) && headers.name == request.tool_name()
        }
        (None | Some("2025-03-26" | "2025-06-18" | "2025-11-25"), None) => true,
        _ => false,
    };
    if agree {
        request.take(
            engine,
            session,
            caller,
            Some(&|name| text(headers.all?, name)),
        )
    } else {
        None
    }
}

pub(super) fn text(headers: &HeaderMap, name: &str) -> Option<String> {
    Some(headers.get(name)?.to_str().ok()?.into())
}
