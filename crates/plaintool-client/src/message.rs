//! JSON-RPC messages from a server, and the interface that both transports offer.

use std::sync::mpsc::SyncSender;

use plaintool_catalog::surrogates;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Error;

/// The largest message accepted, and the largest tool list over all of its pages.
pub(crate) const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// A request, a notification or a reply. A result stays as text until its reader knows its shape.
#[derive(Deserialize)]
pub(crate) struct Message {
    #[serde(default)]
    pub(crate) id: Value,
    pub(crate) method: Option<String>,
    #[serde(default)]
    pub(crate) params: Value,
    pub(crate) result: Option<Box<RawValue>>,
    pub(crate) error: Option<Value>,
    jsonrpc: Option<String>,
}

impl Message {
    /// The messages in one line or body: one, a batch, or none when it is a banner or a log line.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Vec<Self>, Error> {
        let text = String::from_utf8_lossy(bytes);
        let text = surrogates::mend(&text);
        let text = text.trim_start_matches('\u{feff}').trim_start();
        let mut messages: Vec<Self> = match text.find('{') {
            Some(0) => match serde_json::from_str(text) {
                Ok(message) => vec![message],
                // Python writes NaN, for one. Skipping the line would only end in a time-out.
                Err(error) if !error.is_data() && text.contains(r#""jsonrpc""#) => {
                    return Err(Error::Protocol(format!(
                        "the server sent invalid JSON: {error}"
                    )));
                }
                Err(_) => Vec::new(),
            },
            Some(start) => serde_json::from_str(text).unwrap_or_else(|_| {
                // A stray print with no line break puts its text in front of the next reply.
                let message = serde_json::from_str::<Self>(&text[start..]).into_iter();
                message.filter(|message| message.method.is_none()).collect()
            }),
            None => Vec::new(),
        };
        messages.retain(|message| message.jsonrpc.is_some());
        Ok(messages)
    }

    /// The id of the request of ours that this answers.
    pub(crate) fn answers(&self) -> Option<u64> {
        if self.method.is_some() {
            return None;
        }
        self.id.as_u64().or_else(|| self.id.as_str()?.parse().ok())
    }
}

/// What a transport's threads tell the session.
pub(crate) enum Event {
    Message(Box<Message>),
    /// The request with this id will get no answer.
    Failed(u64, Error),
    /// No request will get an answer.
    Broken(Error),
}

pub(crate) type Events = SyncSender<Event>;

/// A way to reach a server. Whatever comes back, failures included, arrives as an [`Event`].
pub(crate) trait Transport: Send {
    /// Sends a message. `input_schema` is that of the tool which it calls, if it calls one.
    fn send(&mut self, message: &Value, input_schema: &Value);

    /// Notes the revision that a legacy handshake settled on.
    fn agreed(&mut self, _version: &str) {}

    /// Notes that a tool is about to be called.
    fn expect_call(&mut self);

    /// The end of what the server has logged.
    fn log(&self) -> String {
        String::new()
    }
}

pub(crate) fn too_large() -> Error {
    Error::Protocol(format!(
        "the server sent more than {} MiB at once",
        MAX_MESSAGE_BYTES >> 20
    ))
}
