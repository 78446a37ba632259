//! The HTTP exchanges with one server, shared by the threads that wait on them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{io, thread};

use plaintool_http::blocking::{Client, Response};
use plaintool_http::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use plaintool_http::{Cause, Failure, Method, Request, StatusCode, Url};

use super::headers::{self, SESSION, VERSION};
use super::sse::EventStream;
use crate::endpoint::Secrets;
use crate::message::{Event, Events, MAX_MESSAGE_BYTES, Message, too_large};
use crate::{Error, Remote};

/// How long to wait before a stream is resumed, unless the server says.
const RESUME_AFTER: Duration = Duration::from_secs(1);
const SHORTEST_RESUME: Duration = Duration::from_millis(50);
/// How often in a row a stream may fail to open again.
const MAX_FAILED_RESUMES: usize = 2;
/// How much of an error page is quoted.
const QUOTED_CHARACTERS: usize = 400;

pub(super) struct Link {
    client: Client,
    url: Url,
    /// Where redirects have led. A call goes straight there, since it may not be sent twice.
    moved: OnceLock<Url>,
    headers: HeaderMap,
    timeout: Duration,
    is_closed: AtomicBool,
    secrets: Secrets,
    events: Events,
    session: OnceLock<HeaderValue>,
    version: OnceLock<String>,
    /// Where a server of 2024-11-05 wants its messages. It answers them on its stream.
    inbox: OnceLock<Url>,
}

impl Link {
    pub(super) fn new(remote: &Remote, timeout: Duration, events: Events) -> Result<Self, Error> {
        let url = Url::parse(&remote.url).map_err(|error| {
            Error::Connection(format!("the server's URL is not valid: {error}"))
        })?;
        Ok(Self {
            client: Client::new(),
            url,
            moved: OnceLock::new(),
            headers: headers::from_pairs(&remote.headers)?,
            timeout,
            is_closed: AtomicBool::new(false),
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

    /// Ends the session, and the resuming of its streams.
    pub(super) fn close(&self, patience: Duration) {
        self.is_closed.store(true, Ordering::Relaxed);
        if self.has_session() {
            let _ = self.send(
                self.request(Method::DELETE, HeaderMap::new())
                    .timeout(patience),
            );
        }
    }

    fn request(&self, method: Method, mut headers: HeaderMap) -> Request {
        if let Some(session) = self.session.get() {
            headers.insert(SESSION, session.clone());
        }
        if let Some(version) = self.version.get().and_then(|version| version.parse().ok()) {
            headers.entry(VERSION).or_insert(version);
        }
        let url = self.inbox.get().or(self.moved.get()).unwrap_or(&self.url);
        Request::new(method, url.clone())
            .headers(self.headers.clone())
            .headers(headers)
    }

    pub(super) fn post(&self, mut headers: HeaderMap, body: String, is_write: bool) -> Request {
        headers.insert(
            ACCEPT,
            HeaderValue::from_static("application/json, text/event-stream"),
        );
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let request = self
            .request(Method::POST, headers)
            .writes(is_write)
            .body(body);
        match Instant::now().checked_add(self.timeout) {
            Some(deadline) if !is_write => request.retry_until(deadline),
            _ => request,
        }
    }

    /// Sends the request with this id and passes on all that comes back, up to its answer.
    pub(super) fn exchange(&self, id: u64, request: Request) -> Result<(), Error> {
        let response = self.send(request)?;
        let status = response.status();
        if response.is_after_see_other() && !status.is_success() {
            let message = format!(
                "the server answered HTTP 303, and then HTTP {}",
                status.as_u16()
            );
            return Err(Error::Interrupted(message));
        }
        let is_web_page = response.media_type() == "text/html";
        if status.is_success() {
            if !is_web_page && !response.is_after_see_other() {
                self.moved.get_or_init(|| self.with_login(response.url()));
            }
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

        let proxy = response.proxy();
        let body = response.read_all(MAX_MESSAGE_BYTES).map_err(failed)?;
        let body = body.text();
        let is_about_access = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);
        let mut messages = Message::parse(body.as_bytes())?;
        if messages.is_empty() && is_web_page && status.is_success() {
            return Err(Error::Protocol(format!(
                "the server answered HTTP {} with a web page (HTML), as a login page or a gateway does: check the URL and the credentials",
                status.as_u16()
            )));
        }
        if let (Some(proxy), 403 | 407 | 502..=504, true) =
            (proxy, status.as_u16(), messages.is_empty())
        {
            return Err(self.unexpected(status, &format!("(through {proxy}) {body}")));
        }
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

    /// Opens the server's stream, or resumes the one that had the event `last_id`.
    pub(super) fn open_stream(&self, last_id: Option<&[u8]>) -> Result<Response, Error> {
        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        if let Some(id) = last_id.and_then(|id| HeaderValue::from_bytes(id).ok()) {
            headers.insert("last-event-id", id);
        }
        let response = self.send(self.request(Method::GET, headers))?;
        if !(response.status().is_success() && is_event_stream(&response)) {
            return Err(self.unexpected(response.status(), ""));
        }
        Ok(response)
    }

    /// Passes on a stream's messages until the answer to `awaited`. Its end is an error, unless
    /// it can be resumed.
    pub(super) fn forward(
        &self,
        mut stream: EventStream<Response>,
        awaited: Option<u64>,
    ) -> Result<(), Error> {
        loop {
            let end = match stream.next_event() {
                Ok(Some(event)) => {
                    for message in Message::parse(&event.data)? {
                        let is_last = awaited.is_some() && message.answers() == awaited;
                        if self.events.send(Event::Message(Box::new(message))).is_err() || is_last {
                            return Ok(());
                        }
                    }
                    continue;
                }
                Ok(None) => {
                    Error::Protocol("the server ended its stream before it answered".into())
                }
                Err(error) => match error.downcast::<Error>() {
                    Ok(too_large) => return Err(too_large),
                    Err(error) => broken(&error),
                },
            };
            let resumed = self.resume(&stream).ok_or(end)?;
            stream.resume(resumed);
        }
    }

    /// Asks for the rest of a stream. The request that began it is not sent again.
    fn resume(&self, stream: &EventStream<Response>) -> Option<Response> {
        let last_id = stream
            .last_id
            .as_deref()
            .filter(|_| self.inbox.get().is_none())?;
        for _ in 0..MAX_FAILED_RESUMES {
            thread::sleep(stream.retry.unwrap_or(RESUME_AFTER).max(SHORTEST_RESUME));
            if self.is_closed.load(Ordering::Relaxed) {
                break;
            }
            match self.open_stream(Some(last_id)) {
                Ok(response) => return Some(response),
                Err(Error::Status { status: ..500, .. }) => break,
                Err(_) => {}
            }
        }
        None
    }

    /// Changes to the transport of 2024-11-05, whose stream opens with the address for messages.
    pub(super) fn switch_to_event_stream(self: &Arc<Self>) -> Result<(), Error> {
        let mut stream = EventStream::new(self.open_stream(None)?);
        let first = stream.next_event().map_err(|error| broken(&error))?;
        let inbox = first
            .filter(|event| event.name == b"endpoint")
            .and_then(|event| self.url.join(&String::from_utf8_lossy(&event.data)).ok())
            .filter(|inbox| inbox.origin() == self.url.origin())
            .ok_or_else(|| {
                Error::Protocol("the stream names no endpoint on the same server".into())
            })?;
        self.inbox.get_or_init(|| self.with_login(&inbox));
        let link = Arc::clone(self);
        thread::spawn(move || {
            if let Err(error) = link.forward(stream, None) {
                link.tell(Event::Broken(error));
            }
        });
        Ok(())
    }

    pub(super) fn send(&self, request: Request) -> Result<Response, Error> {
        self.client.send(request).map_err(failed)
    }

    /// Another URL of the server, with the user and the password of the first.
    fn with_login(&self, url: &Url) -> Url {
        let mut url = url.clone();
        // Neither fails for a URL with a host.
        let _ = url.set_username(self.url.username());
        let _ = url.set_password(self.url.password());
        url
    }

    fn unexpected(&self, status: StatusCode, body: &str) -> Error {
        let body = self.secrets.hide(body);
        Error::Status {
            status: status.as_u16(),
            body: body.trim().chars().take(QUOTED_CHARACTERS).collect(),
        }
    }
}

fn is_event_stream(response: &Response) -> bool {
    response.media_type() == "text/event-stream"
}

fn failed(failure: Failure) -> Error {
    match failure.cause() {
        Cause::TooLarge => too_large(),
        _ if failure.may_be_done() => Error::Interrupted(failure.to_string()),
        _ => Error::Connection(failure.to_string()),
    }
}

fn broken(error: &io::Error) -> Error {
    Error::Interrupted(error.to_string())
}
