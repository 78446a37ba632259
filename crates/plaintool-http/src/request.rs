//! What to send, and whether it is safe to send twice.

use std::time::{Duration, Instant};

use bytes::Bytes;
use reqwest::header::HeaderMap;
use reqwest::{Method, Url};

/// One request. It has no `Debug`, since it may hold secrets.
#[derive(Clone)]
pub struct Request {
    pub(crate) method: Method,
    pub(crate) url: Url,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Option<Bytes>,
    pub(crate) is_write: bool,
    pub(crate) deadline: Option<Instant>,
    pub(crate) retry_until: Option<Instant>,
}

impl Request {
    /// A request, which is a write unless its method is a safe one, such as GET.
    /// A user and a password in the URL are sent as basic authentication.
    pub fn new(method: Method, url: Url) -> Self {
        Self {
            is_write: !method.is_safe(),
            method,
            url,
            headers: HeaderMap::new(),
            body: None,
            deadline: None,
            retry_until: None,
        }
    }

    /// A GET request.
    pub fn get(url: Url) -> Self {
        Self::new(Method::GET, url)
    }

    /// Says whether the request changes something, for when its method does not tell.
    pub fn writes(mut self, is_write: bool) -> Self {
        self.is_write = is_write;
        self
    }

    /// Adds headers, in place of earlier ones of the same names.
    pub fn headers(mut self, headers: HeaderMap) -> Self {
        self.headers.extend(headers);
        self
    }

    /// Sets the body.
    pub fn body(mut self, body: impl Into<Bytes>) -> Self {
        self.body = Some(body.into());
        self
    }

    /// Limits the whole exchange, counted from now: redirects, retries and reading the body.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.deadline = Instant::now().checked_add(timeout);
        self
    }

    /// Sends the request again, at most twice, after a 429 or a 503 whose `Retry-After` ends
    /// before this time.
    pub fn retry_until(mut self, time: Instant) -> Self {
        self.retry_until = Some(time);
        self
    }
}
