//! A call's span, by OpenTelemetry's semantic conventions for MCP.

use std::{collections::HashMap, sync::Arc};

use tracing::{Span, field::Empty};

use crate::{Error, ErrorType};

pub(crate) const TARGET: &str = "plaintool::call";

/// Makes a span part of the trace that these W3C fields name.
pub(crate) type Continuer = Arc<dyn Fn(&Span, &HashMap<String, String>) + Send + Sync>;

pub(crate) type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The request that a call came in. It is looked at only if someone listens.
#[derive(Default)]
pub(crate) struct Origin<'a> {
    /// As JSON.
    pub id: Option<&'a str>,
    pub version: Option<&'a str>,
    pub meta: Option<Lookup<'a>>,
    /// Over HTTP.
    pub headers: Option<Lookup<'a>>,
}

/// `tool` is the name of a tool that exists: any other would give spans names without end.
pub(crate) fn open(tool: Option<&str>, origin: &Origin, continuer: Option<&Continuer>) -> Span {
    let span = tracing::info_span!(
        target: TARGET,
        "tools/call",
        otel.name = tool.map(|tool| format!("tools/call {tool}")),
        otel.kind = "server",
        otel.status_code = Empty,
        mcp.method.name = "tools/call",
        mcp.protocol.version = origin.version,
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = tool,
        jsonrpc.request.id = origin.id.map(unquoted),
        network.transport = origin.id.map(|_| if origin.headers.is_some() { "tcp" } else { "pipe" }),
        network.protocol.name = origin.headers.map(|_| "http"),
        rpc.response.status_code = Empty,
        "error.type" = Empty,
        traceparent = Empty,
    );
    if span.is_disabled() {
        return span;
    }
    // One HTTP request can carry the calls of several traces, so `_meta` comes first.
    let mut carriers = [origin.meta, origin.headers].into_iter().flatten();
    if let Some(carrier) = carriers.find(|carrier| carrier("traceparent").is_some()) {
        let field = |name: &str| Some((name.to_owned(), carrier(name)?));
        let fields: HashMap<_, _> = ["traceparent", "tracestate", "baggage"]
            .into_iter()
            .filter_map(field)
            .collect();
        span.record("traceparent", fields.get("traceparent"));
        if let Some(continuer) = continuer {
            continuer(&span, &fields);
        }
    }
    span
}

fn unquoted(id: &str) -> String {
    serde_json::from_str(id).unwrap_or_else(|_| id.into())
}

pub(super) fn fail(span: &Span, error: &Error) {
    span.record("otel.status_code", "ERROR");
    if error.error_type() == ErrorType::NotFound && error.error_code() == "UNKNOWN_TOOL" {
        span.record("rpc.response.status_code", "-32602");
        span.record("error.type", "-32602");
    } else {
        span.record("error.type", "tool_error");
    }
}
