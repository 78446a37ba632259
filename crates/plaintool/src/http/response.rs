//! Responses: their body, and the refusals that the guards answer with.

use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Instant;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, HeaderName};
use http::{HeaderValue, StatusCode};
use http_body::{Frame, SizeHint};
use http_body_util::{Either, Full, combinators::BoxBody};
use tokio::time::Sleep;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::connections::{Exchange, Phase};

pub(super) type Response = http::Response<Body>;

pub(super) const JSON: &str = "application/json";
pub(super) const EVENT_STREAM: &str = "text/event-stream";

/// The body of a response from [`HttpService`](super::HttpService).
pub struct Body {
    content: Either<Full<Bytes>, BoxBody<Bytes, Infallible>>,
    /// Holds up a shutdown for as long as a call's reply is still being streamed.
    _running: Option<TaskTrackerToken>,
    /// Whether it is a stream of notifications, which never ends by itself.
    is_endless: bool,
    /// Ends such a stream when its token expires.
    expiry: Option<Pin<Box<Sleep>>>,
    /// Keeps the connection from counting as idle.
    exchange: Option<Exchange>,
}

impl Body {
    fn new(content: Either<Full<Bytes>, BoxBody<Bytes, Infallible>>) -> Self {
        Self {
            content,
            _running: None,
            is_endless: false,
            expiry: None,
            exchange: None,
        }
    }

    fn full(bytes: Bytes) -> Self {
        Self::new(Either::Left(Full::new(bytes)))
    }

    /// The reply to a request, which a shutdown waits for.
    pub(super) fn reply(body: BoxBody<Bytes, Infallible>, running: TaskTrackerToken) -> Self {
        Self {
            _running: Some(running),
            ..Self::new(Either::Right(body))
        }
    }

    /// A stream of notifications, which ends when its caller's token expires.
    pub(super) fn notifications(
        body: BoxBody<Bytes, Infallible>,
        expires: Option<Instant>,
        running: Option<TaskTrackerToken>,
    ) -> Self {
        Self {
            _running: running,
            is_endless: true,
            expiry: expires.map(|time| Box::pin(tokio::time::sleep_until(time.into()))),
            ..Self::new(Either::Right(body))
        }
    }

    /// Makes the exchange last until this has been sent.
    pub(super) fn conclude(&mut self, exchange: Exchange) {
        if self.is_endless {
            exchange.enter(Phase::Listening);
        }
        self.exchange = Some(exchange);
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        if let Some(expiry) = &mut self.expiry
            && expiry.as_mut().poll(context).is_ready()
        {
            return Poll::Ready(None);
        }
        match &mut self.content {
            Either::Left(body) => Pin::new(body).poll_frame(context),
            Either::Right(body) => Pin::new(body).poll_frame(context),
        }
    }

    fn is_end_stream(&self) -> bool {
        self.content.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.content.size_hint()
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Body").finish_non_exhaustive()
    }
}

pub(super) fn ok(content_type: &'static str, bytes: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Body::full(bytes.into()));
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub(super) fn no_content() -> Response {
    let mut response = Response::new(Body::full(Bytes::new()));
    *response.status_mut() = StatusCode::NO_CONTENT;
    response
}

/// A request that was turned away before it reached the protocol.
#[derive(Debug)]
pub(super) struct Refusal {
    status: StatusCode,
    message: String,
    header: Option<(HeaderName, String)>,
}

impl Refusal {
    pub(super) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
            header: None,
        }
    }

    pub(super) fn with_header(mut self, name: HeaderName, value: impl ToString) -> Self {
        self.header = Some((name, value.to_string()));
        self
    }
}

impl From<Refusal> for Response {
    fn from(refusal: Refusal) -> Self {
        let mut response = ok("text/plain; charset=utf-8", refusal.message + "\n");
        *response.status_mut() = refusal.status;
        let headers = response.headers_mut();
        headers.insert(
            "x-content-type-options",
            HeaderValue::from_static("nosniff"),
        );
        if let Some((name, value)) = refusal.header
            && let Ok(value) = value.try_into()
        {
            headers.insert(name, value);
        }
        response
    }
}
