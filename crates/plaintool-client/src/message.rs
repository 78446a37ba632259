//! JSON-RPC messages from a server, and the interface that both transports offer.

use std::sync::mpsc::SyncSender;

use plaintool_schema::surrogates;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Error;

/// The largest message accepted.
pub(crate) const MAX_MESSAGE_BYTES: usize = 64 << 20;
/// The greatest [`weight`] of one message, or of a tool list over all of its pages.
pub(crate) const MAX_WEIGHT: usize = 2_000_000;

/// A request, a notification or a reply. Its parts stay as text until they are needed.
#[derive(Deserialize)]
pub(crate) struct Message {
    #[serde(default)]
    pub(crate) id: Value,
    pub(crate) method: Option<String>,
    pub(crate) params: Option<Box<RawValue>>,
    pub(crate) result: Option<Box<RawValue>>,
    pub(crate) error: Option<Box<RawValue>>,
    jsonrpc: Option<String>,
}

impl Message {
    /// The messages in one line or body: one, a batch, or none when it is a banner or a log line.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Vec<Self>, Error> {
        if bytes.len() > MAX_WEIGHT / WEIGHT_OF_CONTAINER && weight(bytes) > MAX_WEIGHT {
            let message = "the server sent too many JSON values at once";
            return Err(Error::Protocol(message.into()));
        }
        let text = String::from_utf8_lossy(bytes);
        // Each byte that is not UTF-8 has become three.
        if text.len() > MAX_MESSAGE_BYTES {
            return Err(too_large());
        }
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

const WEIGHT_OF_CONTAINER: usize = 4;

/// The memory that JSON takes once it is parsed, counted in values. Its length says little about
/// that: `[[0],[0]]` grows fifty times. An object or an array starts with room for four.
pub(crate) fn weight(json: &[u8]) -> usize {
    let mut weight = 0;
    let mut is_in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'"', _) => is_in_string = !is_in_string,
            (b'\\', true) => drop(bytes.next()),
            (b',', false) => weight += 1,
            (b'{' | b'[', false) => weight += WEIGHT_OF_CONTAINER,
            _ => {}
        }
    }
    weight
}

pub(crate) fn too_large() -> Error {
    Error::Protocol(format!(
        "the server sent more than {} MiB at once",
        MAX_MESSAGE_BYTES >> 20
    ))
}
