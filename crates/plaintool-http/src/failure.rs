//! Why there is no reply, and whether the request may have had its effect.

use std::error::Error;

/// A request that got no usable reply. Its text names the cause, and never more of a URL than
/// its origin, since the rest may hold a key.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    cause: Cause,
    message: String,
    may_be_done: bool,
}

/// The kinds of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A proxy's or a certificate's settings are wrong, so trying again does not help.
    Setup,
    /// The server, or the proxy before it, could not be reached.
    Connect,
    /// The time ran out.
    Timeout,
    /// The exchange broke off, or the reply cannot be decoded.
    Broken,
    /// A redirect leads to another origin, where credentials must not go.
    OtherOrigin,
    /// A redirect would repeat a write, or does not end.
    Redirect,
    /// The reply, once decompressed, is past the limit.
    TooLarge,
}

impl Failure {
    pub(crate) fn new(cause: Cause, message: String) -> Self {
        Self {
            may_be_done: !matches!(cause, Cause::Setup | Cause::Connect),
            cause,
            message,
        }
    }

    pub(crate) fn with_may_be_done(mut self, may_be_done: bool) -> Self {
        self.may_be_done = may_be_done;
        self
    }

    /// Its kind.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// `false` only if the request was never sent, or the server said that it did not act on it.
    pub fn may_be_done(&self) -> bool {
        self.may_be_done
    }
}

/// The innermost error says what happened. The outer ones repeat the URL.
pub(crate) fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    cause.to_string()
}
