//! Requests and their answers, with whatever the server sends in between.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::call::{Progress, User, answer_request};
use crate::endpoint::Secrets;
use crate::error::decode;
use crate::http::Http;
use crate::message::{Event, Message, Transport};
use crate::stdio::Stdio;
use crate::{Endpoint, Error, RpcError, Settings};

/// A server that writes faster than we read is held back beyond this many messages.
const QUEUED_EVENTS: usize = 1;
/// How much a server may send before the answer to any request but a call, which may log at length.
const MOST_UNASKED_MESSAGES: usize = 100_000;
const MOST_UNASKED_BYTES: usize = 256 << 20;
/// How much it may have us answer meanwhile. A server that never reads leaves all that in memory.
const MOST_ANSWERED_BYTES: usize = 4 << 20;
const METHOD_NOT_FOUND: i64 = -32601;

pub(crate) type Reply = Result<Box<RawValue>, Error>;

pub(crate) struct Session {
    // Dropped before the transport, so that no reader is still blocked on it at shutdown.
    events: Receiver<Event>,
    pub(crate) transport: Box<dyn Transport>,
    pub(crate) timeout: Duration,
    secrets: Secrets,
    /// The method of each request sent. A request's id is its position, counted from 1.
    methods: Vec<&'static str>,
    /// The size of our answers to the server's requests, during the present wait.
    answered_bytes: usize,
}

impl Session {
    pub(crate) fn open(endpoint: &Endpoint, settings: &Settings) -> Result<Self, Error> {
        let (sender, events) = mpsc::sync_channel(QUEUED_EVENTS);
        let (transport, secrets): (Box<dyn Transport>, _) = match endpoint {
            Endpoint::Stdio(launch) => (
                Box::new(Stdio::start(launch, settings.on_log, sender)?),
                Secrets::new(&launch.env),
            ),
            Endpoint::Http(remote) => (
                Box::new(Http::new(remote, settings.timeout, sender)?),
                Secrets::new(&remote.headers),
            ),
        };
        Ok(Self {
            events,
            transport,
            timeout: settings.timeout,
            secrets,
            methods: Vec::new(),
            answered_bytes: 0,
        })
    }

    /// Sends a request and returns its id.
    pub(crate) fn start(
        &mut self,
        method: &'static str,
        params: Value,
        input_schema: &Value,
    ) -> u64 {
        self.methods.push(method);
        let id = self.methods.len() as u64;
        let mut request = json!({"jsonrpc": "2.0", "id": id, "method": method});
        request["params"] = params;
        if method == "tools/call" {
            request["params"]["_meta"]["progressToken"] = id.into();
        }
        self.transport.send(&request, input_schema);
        id
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        let notification = json!({"jsonrpc": "2.0", "method": method, "params": params});
        self.transport.send(&notification, &Value::Null);
    }

    /// Waits for the answer to one request.
    pub(crate) fn finish(&mut self, id: u64, user: &mut dyn User) -> Reply {
        match self.next_reply(&[id], self.timeout, user)? {
            Some((_, reply)) => reply,
            None => Err(self.timed_out(id)),
        }
    }

    /// Waits for the answer to any of `ids`, serving the server's own requests meanwhile.
    pub(crate) fn next_reply(
        &mut self,
        ids: &[u64],
        patience: Duration,
        user: &mut dyn User,
    ) -> Result<Option<(u64, Reply)>, Error> {
        let is_call = ids.iter().any(|id| self.method(*id) == "tools/call");
        let mut messages = 0;
        let mut bytes = 0;
        self.answered_bytes = 0;
        let mut since = Instant::now();
        while let Some(left) = patience.checked_sub(since.elapsed()) {
            let message = match self.events.recv_timeout(left) {
                Ok(Event::Message(message)) => *message,
                Ok(Event::Failed(id, error)) if ids.contains(&id) => {
                    return Ok(Some((id, Err(error))));
                }
                Ok(Event::Failed(..)) => continue,
                Ok(Event::Broken(error)) => return Err(error),
                Err(_) => break,
            };
            // A server that cannot make sense of the probe may refuse it with a null id. Later on,
            // such a refusal is a careless server's answer to a notification.
            let probe = ids
                .iter()
                .copied()
                .find(|id| self.method(*id) == "server/discover");
            let is_anonymous_refusal = message.id.is_null() && message.error.is_some();
            let answered = if is_anonymous_refusal {
                probe
            } else {
                message.answers()
            };
            match answered {
                Some(id) if ids.contains(&id) => return Ok(Some((id, self.reply(id, message)))),
                Some(_) => {}
                None if self.serve(&message, ids, user) && is_call => since = Instant::now(),
                None => {}
            }
            messages += 1;
            let parts = [&message.params, &message.result, &message.error];
            bytes += (parts.into_iter().flatten())
                .map(|part| part.get().len())
                .sum::<usize>();
            let is_flood = messages > MOST_UNASKED_MESSAGES || bytes > MOST_UNASKED_BYTES;
            if (is_flood && !is_call) || self.answered_bytes > MOST_ANSWERED_BYTES {
                let message = "the server keeps sending messages, and does not answer";
                return Err(Error::Protocol(message.into()));
            }
        }
        Ok(None)
    }

    pub(crate) fn timed_out(&self, id: u64) -> Error {
        Error::Timeout {
            method: self.method(id),
            waited: self.timeout,
            log: self.transport.log(),
        }
    }

    fn method(&self, id: u64) -> String {
        self.methods[id as usize - 1].to_owned()
    }

    fn reply(&self, id: u64, message: Message) -> Reply {
        let method = self.method(id);
        match (message.result, message.error) {
            (_, Some(error)) => {
                let error: Value = decode(&method, &error)?;
                let text = error["message"]
                    .as_str()
                    .or(error.as_str())
                    .unwrap_or_default();
                let error = RpcError {
                    code: error["code"].as_i64().unwrap_or_default(),
                    message: self.secrets.hide(text),
                    data: error["data"].clone(),
                };
                Err(Error::Refused {
                    method,
                    error: Box::new(error),
                })
            }
            (Some(result), None) => Ok(result),
            (None, None) => Err(Error::Protocol(format!(
                "the answer to `{method}` has no result"
            ))),
        }
    }

    /// Acts on a request or notification, and says whether the wait should start again.
    fn serve(&mut self, message: &Message, ids: &[u64], user: &mut dyn User) -> bool {
        let Some(method) = message.method.as_deref() else {
            return false;
        };
        let params = match (method, &message.params) {
            ("notifications/progress" | "elicitation/create", Some(params)) => {
                decode(method, params).unwrap_or_default()
            }
            _ => Value::Null,
        };
        if message.id.is_null() {
            let is_progress = method == "notifications/progress"
                && params["progressToken"]
                    .as_u64()
                    .is_some_and(|token| ids.contains(&token));
            if is_progress {
                user.progress(&Progress::from_params(&params));
            }
            return is_progress;
        }
        let mut reply = json!({"jsonrpc": "2.0", "id": message.id});
        match answer_request(method, &params, user) {
            Some(result) => reply["result"] = result,
            None => {
                reply["error"] = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"})
            }
        }
        self.answered_bytes += reply.to_string().len();
        self.transport.send(&reply, &Value::Null);
        method == "elicitation/create"
    }
}
