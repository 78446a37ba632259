//! Responses: their body, and the refusals that the guards answer with.

use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http::header::{CONTENT_TYPE, HeaderName};
use http::{HeaderValue, StatusCode};
use http_body::{Frame, SizeHint};
use http_body_util::{Either, Full, combinators::BoxBody};
use tokio_util::task::task_tracker::TaskTrackerToken;

pub(super) type Response = http::Response<Body>;

pub(super) const JSON: &str = "application/json";
pub(super) const EVENT_STREAM: &str = "text/event-stream";

/// The body of a response from [`HttpService`](super::HttpService).
pub struct Body {
    content: Either<Full<Bytes>, BoxBody<Bytes, Infallible>>,
    /// Holds up a shutdown for as long as a call's reply is still being streamed.
    _running: Option<TaskTrackerToken>,
}

impl Body {
    fn full(bytes: Bytes) -> Self {
        Self {
            content: Either::Left(Full::new(bytes)),
            _running: None,
        }
    }

    pub(super) fn stream(
        body: BoxBody<Bytes, Infallible>,
        running: Option<TaskTrackerToken>,
    ) -> Self {
        Self {
            content: Either::Right(body),
            _running: running,
        }
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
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
