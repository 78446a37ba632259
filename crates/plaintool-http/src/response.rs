//! A server's answer, and its body as bytes or text.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use mime::Mime;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use reqwest::{StatusCode, Url};

use crate::failure::{Cause, Failure};
use crate::route::Route;

/// The last answer to a request, after its redirects. Its status may be an error.
pub struct Response {
    pub(crate) inner: reqwest::Response,
    pub(crate) route: Arc<Route>,
    /// Whether this answers the GET that a 303 asked for, and not the request itself.
    pub(crate) is_after_see_other: bool,
}

impl Response {
    /// The status.
    pub fn status(&self) -> StatusCode {
        self.inner.status()
    }

    /// The headers.
    pub fn headers(&self) -> &HeaderMap {
        self.inner.headers()
    }

    /// Where the answer came from, without a user or a password.
    pub fn url(&self) -> &Url {
        self.inner.url()
    }

    /// The `Content-Type` in lower case and without its parameters, or `""`.
    pub fn media_type(&self) -> String {
        self.mime()
            .map(|mime| mime.essence_str().to_owned())
            .unwrap_or_default()
    }

    /// The proxy, as a message names it, if the answer could be the proxy's own.
    pub fn proxy(&self) -> Option<String> {
        let proxy = self.route.proxy.as_ref()?;
        let is_tunnelled =
            self.url().scheme() == "https" || proxy.url.scheme().starts_with("socks");
        (!is_tunnelled).then(|| proxy.to_string())
    }

    /// Whether this answers the GET that a 303 asked for, and not the request itself.
    pub fn is_after_see_other(&self) -> bool {
        self.is_after_see_other
    }

    /// `false` only if the status says that the server did not act on the request.
    pub fn may_be_done(&self) -> bool {
        self.is_after_see_other
            || match self.status().as_u16() {
                // A gateway also answers 503 when the server goes away in the middle of a request.
                503 => self.retry_after().is_none(),
                307 | 308 | 400..499 | 501 | 505 | 511 => false,
                _ => true,
            }
    }

    /// How long the server asks to be left alone. The header holds seconds or a date.
    pub fn retry_after(&self) -> Option<Duration> {
        let value = self.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
        if let Ok(seconds) = value.parse() {
            return Duration::try_from_secs_f64(seconds).ok();
        }
        let date = httpdate::parse_http_date(value).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    }

    /// The next piece of the decompressed body, or `None` at its end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Failure> {
        let chunk = self
            .inner
            .chunk()
            .await
            .map_err(|error| self.route.explain(error))?;
        // The header is gone where the body is being decompressed.
        let coding = self.headers().get(CONTENT_ENCODING);
        match coding.and_then(|coding| coding.to_str().ok()) {
            Some(coding) if chunk.is_some() && is_compression(coding) => Err(Failure::new(
                Cause::Broken,
                format!(
                    "the reply is compressed with {coding}, but only gzip, deflate or br was asked for"
                ),
            )),
            _ => Ok(chunk),
        }
    }

    /// The whole body, if it is no longer than `limit` bytes once decompressed.
    pub async fn read(mut self, limit: usize) -> Result<Body, Failure> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            if chunk.len() > limit - bytes.len() {
                let message = format!("the reply is larger than {limit} bytes");
                return Err(Failure::new(Cause::TooLarge, message));
            }
            bytes.extend_from_slice(&chunk);
        }
        let encoding = self.mime().and_then(|mime| {
            Encoding::for_label(mime.get_param(mime::CHARSET)?.as_str().as_bytes())
        });
        Ok(Body {
            bytes,
            encoding: encoding.unwrap_or(UTF_8),
        })
    }

    fn mime(&self) -> Option<Mime> {
        self.headers()
            .get(CONTENT_TYPE)?
            .to_str()
            .ok()?
            .parse()
            .ok()
    }
}

/// Some servers put other things in `Content-Encoding`, such as `UTF-8` or `identity`.
fn is_compression(coding: &str) -> bool {
    let coding = coding.to_ascii_lowercase();
    ["gzip", "deflate", "br", "zstd", "compress"]
        .iter()
        .any(|name| coding.contains(name))
}

/// A whole, decompressed body.
pub struct Body {
    bytes: Vec<u8>,
    encoding: &'static Encoding,
}

impl Body {
    /// The bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The text, in the character set of its byte order mark or `Content-Type`, or else UTF-8.
    /// What is not valid there becomes U+FFFD.
    pub fn text(&self) -> Cow<'_, str> {
        self.encoding.decode(&self.bytes).0
    }

    /// The text, if all of it is valid.
    pub fn valid_text(&self) -> Option<Cow<'_, str>> {
        let (text, _, has_errors) = self.encoding.decode(&self.bytes);
        (!has_errors).then_some(text)
    }
}
