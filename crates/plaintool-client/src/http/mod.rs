//! A server at a URL: streamable HTTP in both eras, and the older HTTP with server-sent events.

mod headers;
mod link;
mod sse;

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use plaintool_http::header::HeaderMap;
use serde_json::Value;

use self::link::Link;
use self::sse::EventStream;
use crate::message::{Event, Events, Transport};
use crate::{Error, Remote};

/// How long to wait on requests that the job can do without.
const COURTESY: Duration = Duration::from_secs(1);

pub(crate) struct Http {
    link: Arc<Link>,
    timeout: Duration,
    is_listening: bool,
}

impl Http {
    pub(crate) fn new(remote: &Remote, timeout: Duration, events: Events) -> Result<Self, Error> {
        Ok(Self {
            link: Arc::new(Link::new(remote, timeout, events)?),
            timeout,
            is_listening: false,
        })
    }
}

impl Transport for Http {
    fn send(&mut self, message: &Value, input_schema: &Value) {
        let headers = headers::mirroring(message, input_schema);
        let body = message.to_string();
        // A call may change something, and so may the answer to a question that it asked.
        let is_write = message["method"]
            .as_str()
            .is_none_or(|method| method == "tools/call");
        let Some(id) = message["id"]
            .as_u64()
            .filter(|_| message["method"].is_string())
        else {
            // Sent in line, so that a notification is never overtaken by the request after it.
            // If the server is gone, that request reports it.
            let is_cancellation = message["method"] == "notifications/cancelled";
            let patience = if is_cancellation {
                COURTESY
            } else {
                self.timeout
            };
            let _ = self
                .link
                .send(self.link.post(headers, body, is_write).timeout(patience));
            return;
        };
        let opens_session = message["method"] == "initialize";
        let link = Arc::clone(&self.link);
        thread::spawn(move || {
            let mut outcome = link.exchange(id, link.post(headers, body.clone(), is_write));
            // This is how a server of 2024-11-05 refuses a POST to the address of its stream.
            if opens_session
                && matches!(
                    outcome,
                    Err(Error::Status {
                        status: 400 | 404 | 405,
                        ..
                    })
                )
                && link.switch_to_event_stream().is_ok()
            {
                outcome = link.exchange(id, link.post(HeaderMap::new(), body, is_write));
            }
            if let Err(error) = outcome {
                link.tell(Event::Failed(id, error));
            }
        });
    }

    fn agreed(&mut self, version: &str) {
        self.link.set_version(version);
    }

    /// A legacy server may put its questions on a stream of their own, not on that of the call.
    fn expect_call(&mut self) {
        if self.is_listening || !self.link.has_session() {
            return;
        }
        self.is_listening = true;
        let link = Arc::clone(&self.link);
        let (opened, has_opened) = mpsc::channel::<()>();
        thread::spawn(move || {
            let stream = link.open_stream(None);
            drop(opened);
            // The stream is optional, so its absence and its end are no failure.
            let _ = stream.and_then(|stream| link.forward(EventStream::new(stream), None));
        });
        let _ = has_opened.recv_timeout(COURTESY);
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        self.link.close(COURTESY);
    }
}
