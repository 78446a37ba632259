//! The same client, for threads that run no async code.

use std::io::{self, Read};
use std::ops::Deref;
use std::sync::LazyLock;

use bytes::Bytes;
use tokio::runtime::{Builder, Runtime};

use crate::failure::Failure;
use crate::request::Request;
use crate::response::Body;

/// Its one thread drives every connection.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build();
    runtime.expect("the system can start a thread")
});

/// A [`crate::Client`] whose calls wait.
#[derive(Clone, Default)]
pub struct Client(crate::Client);

impl Client {
    /// As [`crate::Client::new`].
    pub fn new() -> Self {
        Self::default()
    }

    /// As [`crate::Client::send`].
    pub fn send(&self, request: Request) -> Result<Response, Failure> {
        Ok(Response {
            inner: RUNTIME.block_on(self.0.send(request))?,
            unread: Bytes::new(),
        })
    }
}

/// A [`crate::Response`] whose body is read whole, or as a stream through [`Read`].
pub struct Response {
    inner: crate::Response,
    unread: Bytes,
}

impl Response {
    /// As [`crate::Response::read`].
    pub fn read_all(self, limit: usize) -> Result<Body, Failure> {
        RUNTIME.block_on(self.inner.read(limit))
    }
}

impl Deref for Response {
    type Target = crate::Response;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl Read for Response {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            match RUNTIME
                .block_on(self.inner.chunk())
                .map_err(io::Error::other)?
            {
                Some(chunk) => self.unread = chunk,
                None => return Ok(0),
            }
        }
        let length = buffer.len().min(self.unread.len());
        buffer[..length].copy_from_slice(&self.unread.split_to(length));
        Ok(length)
    }
}
