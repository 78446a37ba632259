//! A server at a URL: streamable HTTP in both eras, and the older HTTP with server-sent events.

mod headers;
mod link;
mod sse;

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use reqwest::Method;
use reqwest::header::HeaderMap;
use serde_json::Value;

use self::link::Link;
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
            link: Arc::new(Link::new(remote, events)?),
            timeout,
            is_listening: false,
        })
    }
}

impl Transport for Http {
    fn send(&mut self, message: &Value, input_schema: &Value) {
        let headers = headers::mirroring(message, input_schema);
        let body = message.to_string();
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
            let _ = self.link.post(headers, body).timeout(patience).send();
            return;
        };
        let opens_session = message["method"] == "initialize";
        let link = Arc::clone(&self.link);
        thread::spawn(move || {
            let mut outcome = link.exchange(id, headers, body.clone());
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
                outcome = link.exchange(id, HeaderMap::new(), body);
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
            let stream = link.open_stream();
            drop(opened);
            // The stream is optional, so its absence and its end are no failure.
            let _ = stream.and_then(|stream| link.forward(stream, None));
        });
        let _ = has_opened.recv_timeout(COURTESY);
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        if self.link.has_session() {
            let _ = self.link.request(Method::DELETE).timeout(COURTESY).send();
        }
    }
}
