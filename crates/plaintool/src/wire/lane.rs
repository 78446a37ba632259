//! The fast lane: `tools/call` and `tools/list` without rmcp.
//!
//! It takes a request only when that is plainly well-formed and needs nothing more from the
//! client. Everything else goes to rmcp, so no protocol error is implemented here.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};

use super::{Handshake, MODERN, handshake, reply::Envelope};
use crate::{
    Caller, Context,
    engine::{Engine, ServedTool},
    record::{
        Arguments,
        span::{Lookup, Origin},
    },
};

/// A request that the lane may be able to take. A string with an escape in it does not borrow,
/// and so leaves the request to rmcp.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Request<'a> {
    jsonrpc: &'a str,
    #[serde(borrow)]
    id: &'a RawValue,
    pub method: &'a str,
    #[serde(borrow, default)]
    params: Params<'a>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
struct Params<'a> {
    name: Option<&'a str>,
    arguments: Option<Map<String, Value>>,
    #[serde(borrow, default, rename = "_meta")]
    meta: Meta<'a>,
}

#[derive(Deserialize, Default)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: Option<&'a str>,
    #[serde(borrow, rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<&'a RawValue>,
    #[serde(borrow, rename = "progressToken")]
    progress_token: Option<&'a RawValue>,
    #[serde(borrow)]
    traceparent: Option<&'a RawValue>,
    #[serde(borrow)]
    tracestate: Option<&'a RawValue>,
    #[serde(borrow)]
    baggage: Option<&'a RawValue>,
}

/// A request that the lane has taken.
pub(crate) enum Job {
    /// Says whether the list has output schemas.
    List(Envelope, bool),
    Call(Envelope, ToolCall),
}

pub(crate) struct ToolCall {
    pub tool: Arc<ServedTool>,
    pub context: Context,
    pub arguments: Map<String, Value>,
}

impl<'a> Request<'a> {
    pub fn parse(message: &'a [u8]) -> Option<Self> {
        let message = str::from_utf8(message)
            .ok()
            .filter(|message| message.starts_with('{'))?;
        let request: Self = serde_json::from_str(message).ok()?;
        let id = request.id.get();
        let is_plain_id = id.parse::<i64>().is_ok_and(|_| id != "-0")
            || (id.starts_with('"') && !id.contains('\\'));
        (request.jsonrpc == "2.0" && is_plain_id).then_some(request)
    }

    /// The tool that it names.
    pub fn tool_name(&self) -> Option<&'a str> {
        self.params.name
    }

    /// The revision that it names itself, as every modern request does.
    pub fn version(&self) -> Option<&'a str> {
        self.params.meta.version
    }

    /// Takes the request, or leaves it to rmcp. `session` is the legacy handshake, if there was one.
    pub fn take(
        self,
        engine: &Engine,
        session: Option<Handshake>,
        caller: &Caller,
        headers: Option<Lookup>,
    ) -> Option<Job> {
        let (modern, can_ask) = match (self.version(), self.params.meta.capabilities) {
            (Some(MODERN), Some(capabilities)) => {
                let capabilities = serde_json::from_str(capabilities.get()).ok()?;
                (true, handshake::can_ask(&capabilities))
            }
            (None, None) => (false, session?.can_ask),
            _ => return None,
        };
        let envelope = Envelope {
            id: self.id.get().into(),
            modern,
        };
        match (self.method, self.tool_name()) {
            ("tools/list", None) if self.params.arguments.is_none() => {
                Some(Job::List(envelope, modern || session?.takes_output_schemas))
            }
            ("tools/call", Some(name)) => {
                let tool = engine.tools.borrow().get(name, caller)?.clone();
                let reports_progress = tool.runner.routine.reports_progress
                    && self.params.meta.progress_token.is_some();
                if reports_progress
                    || tool.spec.task
                    || tool.spec.asks
                    || (can_ask && tool.confirms)
                {
                    return None;
                }
                let call = ToolCall {
                    context: tool.runner.context(caller.clone(), None),
                    tool,
                    arguments: self.params.arguments.unwrap_or_default(),
                };
                let meta = &self.params.meta;
                let origin = Origin {
                    id: Some(&envelope.id),
                    version: meta.version,
                    meta: Some(&|key| meta.trace_field(key)),
                    headers,
                };
                let sent = Arguments::Object(&call.arguments, None);
                call.context.open_record(|| {
                    engine.open_record(name, Some(&call.tool), sent, caller, &origin)
                });
                Some(Job::Call(envelope, call))
            }
            _ => None,
        }
    }
}

impl Meta<'_> {
    fn trace_field(&self, key: &str) -> Option<String> {
        let value = match key {
            "traceparent" => self.traceparent,
            "tracestate" => self.tracestate,
            _ => self.baggage,
        };
        serde_json::from_str(value?.get()).ok()
    }
}

impl ToolCall {
    /// Dropping the future cancels the call.
    pub fn run(
        self,
        engine: Arc<Engine>,
    ) -> impl Future<Output = crate::Result<crate::define::Output>> {
        // An `async fn` would hold each of these twice.
        let Self {
            tool,
            context,
            arguments,
        } = self;
        async move { engine.call(&tool, arguments, context).await }
    }
}
