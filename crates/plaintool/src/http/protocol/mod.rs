//! Takes a request that has passed the guards to its lane.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use http::header::HeaderName;
use http::{Method, Request, StatusCode, request::Parts};
use http_body_util::{BodyExt, Full};
use rmcp::ErrorData;
use rmcp::model::{ErrorCode, InitializeRequestParams};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::auth::Auth;
use super::lane::{self, Headers};
use super::response::{self, Body, EVENT_STREAM, JSON, Refusal, Response};
use super::sessions::{Session, Sessions};
use crate::engine::Engine;
use crate::record::Record;
use crate::wire::handler::{Handler, access, subscriptions::MAX_SUBSCRIPTIONS};
use crate::wire::lane::{Job, ToolCall};
use crate::wire::{Handshake, MODERN, reply::Envelope, running::Entry};
use crate::{Caller, Result, wire};

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");

pub(super) struct Protocol {
    pub(super) engine: Arc<Engine>,
    rmcp: StreamableHttpService<Handler, LocalSessionManager>,
    sessions: Option<Arc<Sessions>>,
    /// The requests that a shutdown waits for.
    running: TaskTracker,
    stopped: CancellationToken,
}

impl Protocol {
    /// With no `max_sessions`, legacy clients are served without sessions.
    pub(super) fn new(engine: Arc<Engine>, max_sessions: Option<NonZeroU32>) -> Self {
        let sessions = max_sessions.map(|limit| Arc::new(Sessions::new(limit)));
        let stopped = CancellationToken::new();
        let config = StreamableHttpServerConfig::default()
            // Our own checks of the host and the size stand in front of both lanes.
            .disable_allowed_hosts()
            .with_max_request_body_bytes(usize::MAX)
            .with_json_response(true)
            .with_legacy_session_mode(sessions.is_some())
            .with_cancellation_token(stopped.clone());
        let manager = sessions
            .as_ref()
            .map(|sessions| sessions.manager.clone())
            .unwrap_or_default();
        let (shared, has_sessions) = (engine.clone(), sessions.is_some());
        let rmcp = StreamableHttpService::new(
            move || Ok(Handler::new(shared.clone(), has_sessions)),
            manager,
            config,
        );
        Self {
            engine,
            rmcp,
            sessions,
            running: TaskTracker::new(),
            stopped,
        }
    }

    pub(super) async fn answer(
        &self,
        head: Parts,
        body: Bytes,
        caller: Caller,
        auth: &Auth,
    ) -> Result<Response, Refusal> {
        let _running = self.running.token();
        if self.running.is_closed() && self.stopped.is_cancelled() {
            return Err(stopping());
        }
        let headers = Headers::of(&head);
        let session = self.session(&headers, &caller).await?;
        let handshake = self.handshake(session.as_deref());
        match lane::take(&self.engine, &headers, &body, handshake, &caller) {
            Some(Job::List(envelope, with_schemas)) => Ok(json(|out| {
                envelope.write_list(&self.engine, &caller, with_schemas, out)
            })),
            Some(Job::Call(envelope, call)) => {
                auth.require_scopes(&caller, &call.tool.rule().scopes)
                    .inspect_err(|_| call.context.record_failure(&lacks_scope()))?;
                let held = call.context.record().map(Held::new);
                let response = self.call(envelope, call, session).await;
                if held.is_some() {
                    // The lines of the calls that end meanwhile then share this one's write.
                    tokio::task::yield_now().await;
                }
                response
            }
            // Boxed, so that the fast lane does not carry the size of this future.
            None => Box::pin(self.forward(head, body, caller, session, auth)).await,
        }
    }

    /// The session that the request names. Another caller's looks the same as one that has ended.
    async fn session(
        &self,
        headers: &Headers<'_>,
        caller: &Caller,
    ) -> Result<Option<Arc<Session>>, Refusal> {
        let (Some(sessions), Some(id)) = (&self.sessions, headers.session_id) else {
            return Ok(None);
        };
        if headers.version == Some(MODERN) {
            return Ok(None);
        }
        let gone = || {
            Refusal::new(
                StatusCode::NOT_FOUND,
                "There is no such session. Start one with `initialize`.",
            )
        };
        sessions.find(id, caller).await.map(Some).ok_or_else(gone)
    }

    /// What is known of a legacy client. Without sessions, none can be asked anything.
    fn handshake(&self, session: Option<&Session>) -> Option<Handshake> {
        match &self.sessions {
            Some(_) => session.map(|session| session.handshake),
            None => Some(Handshake::UNKNOWN),
        }
    }

    async fn call(
        &self,
        envelope: Envelope,
        call: ToolCall,
        session: Option<Arc<Session>>,
    ) -> Result<Response, Refusal> {
        let context = call.context.clone();
        let mut call = Box::pin(call.run(self.engine.clone()));
        // Most calls never wait, and need none of what follows.
        if let Some(outcome) = call.as_mut().now_or_never() {
            return Ok(json(|out| envelope.write_call(&outcome, out)));
        }
        let call = self.stopped.clone().run_until_cancelled_owned(call);
        let outcome = match session {
            // Hanging up drops this future, which cancels the call.
            None => call.await,
            // In a session, only a notification does.
            Some(session) => {
                let ticket = session.running.ticket();
                session
                    .running
                    .insert(ticket, Entry::Call(envelope.clone(), context), 0);
                let call = async move {
                    Some(call.await).filter(|_| session.running.remove(ticket).is_some())
                };
                match tokio::spawn(self.running.track_future(call)).await {
                    Ok(Some(outcome)) => outcome,
                    _cancelled => return Ok(response::ok(EVENT_STREAM, "")),
                }
            }
        };
        let outcome = outcome.ok_or_else(stopping)?;
        Ok(json(|out| envelope.write_call(&outcome, out)))
    }

    async fn forward(
        &self,
        mut head: Parts,
        body: Bytes,
        caller: Caller,
        session: Option<Arc<Session>>,
        auth: &Auth,
    ) -> Result<Response, Refusal> {
        // Whether the message is well-formed is for rmcp to judge.
        let mut message: Value =
            serde_json::from_slice(&plaintool_schema::surrogates::mend_bytes(&body))
                .unwrap_or_default();
        wire::drop_null_params(&mut message);
        let is_listen = message["method"] == "subscriptions/listen";
        if is_listen && let Err(error) = self.narrow_subscriptions(&mut message, &caller).await {
            let reply = json!({"jsonrpc": "2.0", "id": message["id"], "error": error});
            return Ok(response::ok(JSON, reply.to_string()));
        }
        let body = if message.is_object() {
            message.to_string().into()
        } else {
            body
        };
        let (method, params) = (message["method"].as_str(), &message["params"]);
        let record = wire::open_record(
            &self.engine,
            &message,
            &caller,
            Some(&|name| lane::text(&head.headers, name)),
        );
        let tools = self.engine.tools();
        let tool = params["name"]
            .as_str()
            .and_then(|name| tools.get(name, &caller));
        match (method, &session, tool) {
            (Some("tools/call"), _, Some(tool)) => {
                // This only words the refusal for OAuth clients; the engine checks scopes itself.
                auth.require_scopes(&caller, &tool.rule().scopes)
                    .inspect_err(|_| {
                        if let Some(record) = &record {
                            record.close(Some(&lacks_scope()));
                        }
                    })?;
                if let Some(session) = &session
                    && (tool.confirms || tool.spec.asks)
                {
                    // rmcp keeps a request's extensions until its call ends.
                    head.extensions
                        .insert(session.guard_answers(&tool.rule().scopes));
                }
            }
            (Some("resources/subscribe"), Some(session), _) => {
                head.extensions.insert(session.latest.clone());
            }
            (Some("notifications/cancelled"), Some(session), _) => {
                if let Some(call) = session.running.remove_by_id(&params["requestId"], |_| true) {
                    call.cancel();
                }
            }
            _ => {}
        }
        // An answer comes with a token of its own, and may let its call go on.
        if let Some(session) = &session
            && head.method == Method::POST
            && may_be_a_yes(&message)
        {
            auth.require_scopes(&caller, &session.scopes_to_answer())?;
        }
        if session.is_none() {
            // rmcp must never act on a session whose owner was not checked.
            head.headers.remove(SESSION_ID);
        }
        if let Some(record) = record {
            head.extensions.insert(record);
        }
        head.extensions.insert(caller.clone());
        let parcels = session
            .as_ref()
            .map(|session| session.parcels.clone())
            .unwrap_or_default();
        head.extensions.insert(parcels.clone());
        let expires = caller.expires();
        let verb = head.method.clone();
        let request = Request::from_parts(head, Full::new(body));

        let mut response = match &self.sessions {
            Some(sessions) if method == Some("initialize") => {
                let handshake = InitializeRequestParams::deserialize(params)
                    .map_or(Handshake::UNKNOWN, |params| Handshake::of(&params));
                let (rmcp, sessions) = (self.rmcp.clone(), sessions.clone());
                // In a task, so that a session is counted even if its client hangs up at once.
                let opening = tokio::spawn(async move {
                    let response = rmcp.handle(request).await;
                    if let Some(id) = response
                        .headers()
                        .get(SESSION_ID)
                        .and_then(|id| id.to_str().ok())
                    {
                        sessions.insert(id.into(), caller, handshake).await;
                    }
                    response
                });
                opening.await.map_err(|_| stopping())?
            }
            _ => self.rmcp.handle(request).await,
        };
        if let (Some(sessions), Some(session), &Method::DELETE) = (&self.sessions, &session, &verb)
            && response.status().is_success()
        {
            sessions.end(session).await;
            // The official Python client reports rmcp's 202 as a failure.
            *response.status_mut() = StatusCode::NO_CONTENT;
        }
        // A GET may resume the stream of a call.
        if matches!(method, Some("tools/call" | "tools/list" | "tasks/get")) || verb == Method::GET
        {
            let may_resume = session.is_some();
            let unwrap =
                move |sent: Bytes| parcels.unwrap(&sent, may_resume).map_or(sent, Bytes::from);
            response =
                response.map(|body| body.map_frame(move |frame| frame.map_data(&unwrap)).boxed());
        }
        Ok(response.map(|body| match verb {
            // A shutdown ends a `listen` with a last message, and has none for a GET.
            Method::GET => Body::notifications(body, expires, None),
            _ if is_listen => Body::notifications(body, expires, Some(self.running.token())),
            _ => Body::reply(body, self.running.token()),
        }))
    }

    /// Takes the resources that the caller is refused out of a `subscriptions/listen`, before rmcp
    /// acknowledges them. If that leaves none, the request is refused as a read would be.
    async fn narrow_subscriptions(
        &self,
        message: &mut Value,
        caller: &Caller,
    ) -> Result<(), ErrorData> {
        let uris = message.pointer_mut("/params/notifications/resourceSubscriptions");
        let Some(Value::Array(uris)) = uris else {
            return Ok(());
        };
        if uris.len() > MAX_SUBSCRIPTIONS {
            let message = format!("A request can have {MAX_SUBSCRIPTIONS} subscriptions.");
            return Err(ErrorData::invalid_params(message, None));
        }
        let mut refusal = None;
        for uri in std::mem::take(uris) {
            match access::may_subscribe(&self.engine, uri.as_str().unwrap_or_default(), caller)
                .await
            {
                Ok(()) => uris.push(uri),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        match refusal {
            Some(mut error) if uris.is_empty() => {
                // 2026-07-28 has no code of its own for this.
                if error.code == ErrorCode::RESOURCE_NOT_FOUND {
                    error.code = ErrorCode::INVALID_PARAMS;
                }
                Err(error)
            }
            _ => Ok(()),
        }
    }

    pub(super) async fn shutdown(&self, patience: Duration) {
        self.engine.closing.send_replace(true);
        self.running.close();
        let finished = async {
            self.running.wait().await;
            self.engine.tasks.idle().await;
        };
        let _ = tokio::time::timeout(patience, finished).await;
        self.engine.tasks.stop().await;
        if let Some(patience) = self.engine.stop_writes() {
            let _ = tokio::time::timeout(patience, self.running.wait()).await;
        }
        self.engine.journal.finish();
        self.stopped.cancel();
    }
}

/// Keeps a call's closing line from the audit file until this is dropped, before the reply leaves.
struct Held(Arc<Record>);

impl Held {
    fn new(record: &Arc<Record>) -> Self {
        record.hold();
        Self(record.clone())
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.release();
    }
}

/// Whether a message could answer a question, and is not plainly a no.
fn may_be_a_yes(message: &Value) -> bool {
    match message.get("result") {
        Some(result) => !matches!(result["action"].as_str(), Some("decline" | "cancel")),
        None => !message.is_object(),
    }
}

fn json(write: impl FnOnce(&mut Vec<u8>)) -> Response {
    let mut reply = Vec::with_capacity(512);
    write(&mut reply);
    response::ok(JSON, reply)
}

fn lacks_scope() -> crate::Error {
    crate::Error::forbidden("The caller lacks a scope.")
}

fn stopping() -> Refusal {
    Refusal::new(
        StatusCode::SERVICE_UNAVAILABLE,
        "The server is shutting down.",
    )
}

#[cfg(test)]
mod tests;
