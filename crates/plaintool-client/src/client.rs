//! A connection to one server: listing its tools and calling them.

use std::collections::HashSet;

use plaintool_catalog::{Catalog, Tool};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::call::answer_request;
use crate::handshake::{self, Greeting};
use crate::message::{MAX_MESSAGE_BYTES, too_large};
use crate::session::{Reply, Session, decode, malformed};
use crate::{Endpoint, Era, Error, Settings, ToolResult, Unattended, User};

const MAX_PAGES: usize = 100_000;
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
struct Page<'a> {
    #[serde(borrow)]
    tools: Option<&'a RawValue>,
    #[serde(default)]
    next_cursor: Value,
    #[serde(rename = "_meta")]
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

    /// The revision in use, such as `2026-07-28`.
    pub fn protocol_version(&self) -> &str {
        self.greeting.version()
    }

    /// Every page of the server's tools, with what the server says about itself.
    pub fn list_tools(&mut self) -> Result<Catalog, Error> {
        let mut catalog = Catalog {
            name: self.greeting.identity("name"),
            version: self.greeting.identity("version"),
            instructions: self.greeting.instructions(),
            ..Catalog::default()
        };
        let mut params = json!({});
        let mut cursors = HashSet::new();
        let mut bytes = 0;
        while cursors.len() < MAX_PAGES {
            let result = match self.request("tools/list", params, &Value::Null, &mut Unattended) {
                Err(Error::Refused { .. })
                    if cursors.is_empty() && !self.greeting.declares_tools() =>
                {
                    return Ok(catalog);
                }
                reply => reply?,
            };
            bytes += result.get().len();
            if bytes > MAX_MESSAGE_BYTES {
                return Err(too_large());
            }
            let page: Page = decode("tools/list", &result)?;
            // Go writes an empty list as null.
            let tools = Catalog::parse(page.tools.map_or("[]", RawValue::get));
            catalog.tools.extend(
                tools
                    .map_err(|error| malformed("tools/list", &error))?
                    .tools,
            );
            catalog.meta = catalog.meta.or(page.meta);

            let cursor = page.next_cursor;
            // Servers in languages without optional strings end their list with an empty cursor.
            if cursor.is_null() || cursor == "" {
                return Ok(catalog);
            }
            if !cursors.insert(cursor.to_string()) {
                return Err(Error::Protocol(
                    "the tool list never ends: a cursor came twice".into(),
                ));
            }
            params = json!({"cursor": cursor});
        }
        Err(Error::Protocol(format!(
            "the tool list has more than {MAX_PAGES} pages"
        )))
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
