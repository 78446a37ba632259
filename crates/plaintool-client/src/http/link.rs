//! The HTTP exchanges with one server, shared by the threads that wait on them.

use std::io::Read;
use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::thread;

use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, StatusCode, Url, redirect};

use super::headers::{self, SESSION, VERSION};
use super::sse::EventStream;
use crate::endpoint::Secrets;
use crate::message::{Event, Events, MAX_MESSAGE_BYTES, Message, too_large};
use crate::{Error, Remote};

const MAX_REDIRECTS: usize = 5;
/// How much of an error page is quoted.
const QUOTED_CHARACTERS: usize = 400;

pub(super) struct Link {
    client: Client,
    url: Url,
    secrets: Secrets,
    events: Events,
    session: OnceLock<HeaderValue>,
    version: OnceLock<String>,
    /// Where a server of 2024-11-05 wants its messages. It answers them on its stream.
    inbox: OnceLock<Url>,
}

impl Link {
    pub(super) fn new(remote: &Remote, events: Events) -> Result<Self, Error> {
        let url = Url::parse(&remote.url).map_err(|error| {
            Error::Connection(format!("the server's URL is not valid: {error}"))
        })?;
        // It fails only when a provider is installed already.
        #[allow(deprecated, reason = "ring builds with only a C compiler")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .user_agent(concat!("plaintool/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers::from_pairs(&remote.headers)?)
            .redirect(same_origin_only(&url))
            .timeout(None);
        if url.scheme() == "http" {
            // Loading the system's certificates would take longer than the rest of the job.
            builder = builder.tls_certs_only([]);
        }
        if is_loopback(&url) {
            builder = builder.no_proxy();
        }
        Ok(Self {
            client: builder.build().map_err(|error| failure(&url, &error))?,
            url,
            secrets: Secrets::new(&remote.headers),
            events,
            session: OnceLock::new(),
            version: OnceLock::new(),
            inbox: OnceLock::new(),
        })
    }

    pub(super) fn has_session(&self) -> bool {
        self.session.get().is_some()
    }

    pub(super) fn set_version(&self, version: &str) {
        self.version.get_or_init(|| version.to_owned());
    }

    pub(super) fn tell(&self, event: Event) {
        // Nobody listens once the client is dropped.
        let _ = self.events.send(event);
    }

    pub(super) fn request(&self, method: Method) -> RequestBuilder {
        let mut request = self
            .client
            .request(method, self.inbox.get().unwrap_or(&self.url).clone());
        if let Some(session) = self.session.get() {
            request = request.header(SESSION, session);
        }
        if let Some(version) = self.version.get() {
            request = request.header(VERSION, version);
        }
        request
    }

    pub(super) fn post(&self, headers: HeaderMap, body: String) -> RequestBuilder {
        self.request(Method::POST)
            .header(ACCEPT, "application/json, text/event-stream")
            .header(CONTENT_TYPE, "application/json")
            .headers(headers)
            .body(body)
    }

    /// Posts the request with this id and passes on all that comes back, up to its answer.
    pub(super) fn exchange(&self, id: u64, headers: HeaderMap, body: String) -> Result<(), Error> {
        let response = self.send(self.post(headers, body))?;
        let status = response.status();
        if status.is_success() {
            if let Some(session) = response.headers().get(SESSION) {
                self.session.get_or_init(|| session.clone());
            }
            if self.inbox.get().is_some() {
                return Ok(());
            }
            if is_event_stream(&response) {
                return self.forward(EventStream::new(response), Some(id));
            }
        }

        let body = self.read(response)?;
        let is_about_access = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);
        let mut messages = Message::parse(&body)?;
        if messages.is_empty() || is_about_access {
            return Err(self.unexpected(status, &body));
        }
        // An error in the response is about this request, whichever id the server gave it.
        for refusal in messages
            .iter_mut()
            .filter(|message| message.error.is_some())
        {
            refusal.id = id.into();
        }
        messages
            .into_iter()
            .for_each(|message| self.tell(Event::Message(Box::new(message))));
        Ok(())
    }

    pub(super) fn open_stream(&self) -> Result<EventStream<Response>, Error> {
        let response = self.send(
            self.request(Method::GET)
                .header(ACCEPT, "text/event-stream"),
        )?;
        if !(response.status().is_success() && is_event_stream(&response)) {
            return Err(self.unexpected(response.status(), b""));
        }
        Ok(EventStream::new(response))
    }

    /// Passes on a stream's messages until the answer to `awaited`. Its end is an error.
    pub(super) fn forward(
        &self,
        mut stream: EventStream<Response>,
        awaited: Option<u64>,
    ) -> Result<(), Error> {
        while let Some(event) = stream
            .next_event()
            .map_err(|error| failure(&self.url, &error))?
        {
            for message in Message::parse(&event.data)? {
                let is_last = awaited.is_some() && message.answers() == awaited;
                if self.events.send(Event::Message(Box::new(message))).is_err() || is_last {
                    return Ok(());
                }
            }
        }
        Err(Error::Protocol(
            "the server ended its stream before it answered".into(),
        ))
    }

    /// Changes to the transport of 2024-11-05, whose stream opens with the address for messages.
    pub(super) fn switch_to_event_stream(self: &Arc<Self>) -> Result<(), Error> {
        let mut stream = self.open_stream()?;
        let first = stream
            .next_event()
            .map_err(|error| failure(&self.url, &error))?;
        let inbox = first
            .filter(|event| event.name == b"endpoint")
            .and_then(|event| self.url.join(&String::from_utf8_lossy(&event.data)).ok())
            .filter(|inbox| inbox.origin() == self.url.origin())
            .ok_or_else(|| {
                Error::Protocol("the stream names no endpoint on the same server".into())
            })?;
        self.inbox.get_or_init(|| inbox);
        let link = Arc::clone(self);
        thread::spawn(move || {
            if let Err(error) = link.forward(stream, None) {
                link.tell(Event::Broken(error));
            }
        });
        Ok(())
    }

    fn send(&self, request: RequestBuilder) -> Result<Response, Error> {
        request
            .send()
            .map_err(|error| failure(&self.url, &error.without_url()))
    }

    fn read(&self, response: Response) -> Result<Vec<u8>, Error> {
        let mut body = Vec::new();
        let mut limited = response.take(MAX_MESSAGE_BYTES as u64);
        limited
            .read_to_end(&mut body)
            .map_err(|error| failure(&self.url, &error))?;
        if body.len() == MAX_MESSAGE_BYTES {
            Err(too_large())
        } else {
            Ok(body)
        }
    }

    fn unexpected(&self, status: StatusCode, body: &[u8]) -> Error {
        let body = self.secrets.hide(&String::from_utf8_lossy(body));
        Error::Status {
            status: status.as_u16(),
            body: body.trim().chars().take(QUOTED_CHARACTERS).collect(),
        }
    }
}

/// Headers hold credentials, so they never follow a redirect to another server.
fn same_origin_only(url: &Url) -> redirect::Policy {
    let origin = url.origin();
    redirect::Policy::custom(move |attempt| {
        if attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    })
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|address: IpAddr| address.is_loopback())
}

fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE);
    kind.is_some_and(|kind| {
        kind.as_bytes()
            .to_ascii_lowercase()
            .starts_with(b"text/event-stream")
    })
}

/// Names only the origin, since a URL's path or query may hold a key.
fn failure(url: &Url, error: &dyn std::error::Error) -> Error {
    let mut cause = error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    Error::Connection(format!(
        "the connection to {} failed: {cause}",
        url.origin().ascii_serialization()
    ))
}
