//! A connection to one server: listing its tools and calling them.

use plaintool_catalog::{Catalog, Tool};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::call::answer_request;
use crate::error::decode;
use crate::handshake::{self, Greeting};
use crate::listing::Listing;
use crate::session::{Reply, Session};
use crate::{Endpoint, Era, Error, Settings, ToolResult, Unattended, User};

/// JSON-RPC's codes for an invalid request and for invalid parameters.
const INVALID: [i64; 2] = [-32600, -32602];
/// How often one call may come back asking for more input.
const MAX_ROUNDS: usize = 32;

/// A connection to one server. Dropping it stops a server that it started, with its descendants.
pub struct Client {
    session: Session,
    greeting: Greeting,
    /// The `_meta` for every request, in the modern era.
    meta: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Round {
    result_type: Option<String>,
    input_requests: Option<Map<String, Value>>,
    request_state: Option<Value>,
}

impl Client {
    /// Starts or reaches the server, and agrees on a protocol revision.
    pub fn connect(endpoint: &Endpoint, settings: &Settings) -> Result<Self, Error> {
        let (session, greeting) = handshake::connect(endpoint, settings)?;
        let meta = (greeting.era == Era::Modern).then(|| handshake::modern_meta(settings));
        Ok(Self {
            session,
            greeting,
            meta,
        })
    }

    /// Every page of the server's tools, with what the server says about itself.
    pub fn list_tools(&mut self) -> Result<Catalog, Error> {
        let mut listing = Listing::default();
        loop {
            let is_first = listing.cursor.is_null();
            let params = if is_first {
                json!({})
            } else {
                json!({"cursor": listing.cursor})
            };
            let page = match self.request("tools/list", params, &Value::Null, &mut Unattended) {
                Err(Error::Refused { .. }) if is_first && !self.greeting.declares_tools() => break,
                // A server that does not know its own empty cursor meant "no more" by it.
                Err(Error::Refused { error, .. })
                    if listing.cursor == "" && INVALID.contains(&error.code) =>
                {
                    break;
                }
                reply => reply?,
            };
            if !listing.add(&page)? {
                break;
            }
        }
        Ok(Catalog {
            name: self.greeting.identity("name"),
            version: self.greeting.identity("version"),
            instructions: self.greeting.instructions(),
            ..listing.catalog
        })
    }

    /// Calls a tool. The server's questions and progress go to `user`, in either era.
    ///
    /// When the server cannot ask and sends a confirmation token instead, `user` gets the same
    /// question, and a yes repeats the call with the token.
    pub fn call(
        &mut self,
        tool: &Tool,
        mut arguments: Map<String, Value>,
        user: &mut dyn User,
    ) -> Result<ToolResult, Error> {
        self.session.transport.expect_call();
        let result = self.call_through_rounds(tool, &arguments, user)?;
        match result.confirmation() {
            Some((question, token)) if user.ask(&question).is_accepted() => {
                arguments.insert("confirmation".to_owned(), token.into());
                self.call_through_rounds(tool, &arguments, user)
            }
            _ => Ok(result),
        }
    }

    fn call_through_rounds(
        &mut self,
        tool: &Tool,
        arguments: &Map<String, Value>,
        user: &mut dyn User,
    ) -> Result<ToolResult, Error> {
        let call = json!({"name": tool.name(), "arguments": arguments});
        let mut params = call.clone();
        for _ in 0..MAX_ROUNDS {
            let result = self.request("tools/call", params, tool.input_schema(), user)?;
            let round: Round = decode("tools/call", &result)?;
            match round.result_type.as_deref() {
                None | Some("complete") => return ToolResult::new(result),
                Some("input_required") => {}
                Some(other) => {
                    return Err(Error::Protocol(format!(
                        "the result has the unknown type `{other}`"
                    )));
                }
            }
            params = call.clone();
            for (key, request) in round.input_requests.unwrap_or_default() {
                let method = request["method"].as_str().unwrap_or_default();
                params["inputResponses"][key] = answer_request(method, &request["params"], user)
                    .ok_or_else(|| {
                        Error::Protocol(format!(
                            "the tool needs `{method}`, which plaintool does not offer"
                        ))
                    })?;
            }
            if let Some(state) = round.request_state {
                params["requestState"] = state;
            }
        }
        Err(Error::Protocol(format!(
            "the tool still wanted input after {MAX_ROUNDS} rounds"
        )))
    }

    fn request(
        &mut self,
        method: &'static str,
        mut params: Value,
        input_schema: &Value,
        user: &mut dyn User,
    ) -> Reply {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        let id = self.session.start(method, params, input_schema);
        let reply = self.session.finish(id, user);
        if matches!(reply, Err(Error::Timeout { .. })) {
            self.session
                .notify("notifications/cancelled", json!({"requestId": id}));
        }
        reply
    }
}
