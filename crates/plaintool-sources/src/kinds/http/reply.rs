//! Makes a value, or an error, of an API's reply.

use std::time::Duration;

use plaintool::{Error, ErrorType, Result};
use plaintool_http::header::{ACCEPT, HeaderMap};
use plaintool_http::{Body, Failure, Response, StatusCode, Url};
use plaintool_schema::surrogates;
use plaintool_secrets::Scrubber;
use serde_json::Value;

use super::document::Document;
use super::request::Request;
use crate::json;

/// How much of a failed reply the model is shown.
const MAX_REASON_CHARACTERS: usize = 300;

pub(super) const MAY_BE_DONE: &str = " The change may have been made: check before repeating it.";

pub(super) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Where it came from, after redirects.
    pub url: Url,
    content: Content,
    is_labelled_html: bool,
    may_be_done: bool,
    is_after_see_other: bool,
    /// How long the API asked to be left alone.
    wait: Option<Duration>,
    proxy: Option<String>,
}

enum Content {
    Empty,
    Json(String),
    Text(String),
    Bytes(Vec<u8>),
}

impl Content {
    fn new(body: &Body, media_type: &str) -> Self {
        let is_labelled_text = media_type.starts_with("text/") || media_type.ends_with("json");
        let text = if is_labelled_text {
            Some(body.text())
        } else {
            body.valid_text()
        };
        match text {
            None => Self::Bytes(body.bytes().to_vec()),
            Some(text) if text.trim().is_empty() => Self::Empty,
            Some(text) if Document::parse(&text).is_some() => {
                Self::Json(surrogates::mend(&text).into_owned())
            }
            Some(text) => Self::Text(text.into_owned()),
        }
    }
}

impl Reply {
    pub async fn read(response: Response, limit: usize) -> Result<Self, Failure> {
        let media_type = response.media_type();
        let mut reply = Self {
            status: response.status(),
            headers: response.headers().clone(),
            url: response.url().clone(),
            content: Content::Empty,
            is_labelled_html: media_type.contains("html"),
            may_be_done: response.may_be_done(),
            is_after_see_other: response.is_after_see_other(),
            wait: response.retry_after(),
            proxy: response.proxy(),
        };
        match response.read(limit).await {
            Ok(body) => reply.content = Content::new(&body, &media_type),
            Err(failure) if reply.status.is_success() => return Err(failure),
            // The status says enough.
            Err(_) => {}
        }
        Ok(reply)
    }

    pub fn hide(&mut self, secrets: &Scrubber) {
        match &mut self.content {
            Content::Json(text) => *text = secrets.replace_in_json(text, "[redacted]").into(),
            Content::Text(text) => *text = secrets.replace(text, "[redacted]").into(),
            Content::Empty | Content::Bytes(_) => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.content, Content::Empty)
    }

    /// The body, if it is JSON.
    pub fn document(&self) -> Option<Document<'_>> {
        match &self.content {
            Content::Json(text) => Document::parse(text),
            _ => None,
        }
    }

    /// JSON as it is, other text as a string, bytes as base64, and nothing as null.
    pub fn value(&self) -> Result<Value> {
        match &self.content {
            Content::Empty | Content::Json(_) => {
                self.document().map_or(Ok(Value::Null), Document::value)
            }
            Content::Text(text) => Ok(text.as_str().into()),
            Content::Bytes(bytes) => {
                let mut encoded = Vec::new();
                json::write_bytes(&mut encoded, bytes);
                Ok(serde_json::from_slice(&encoded)?)
            }
        }
    }

    /// Fails unless this is the API's own word that the request succeeded.
    pub fn check(&self, request: &Request) -> Result<()> {
        let outcome = if request.is_write && self.may_be_done {
            MAY_BE_DONE
        } else {
            ""
        };
        if !self.status.is_success() {
            return Err(self.refusal(outcome));
        }
        let accepted = request
            .values
            .headers
            .get(ACCEPT)
            .and_then(|value| value.to_str().ok());
        if self.is_web_page() && !accepted.is_some_and(|types| types.contains("html")) {
            let message = format!(
                "The API answered {} with a web page (HTML) instead of data, as a login page or a gateway does.{outcome} \
                 The server's URL or credentials may be wrong; tell the user.",
                self.status
            );
            return Err(Error::unavailable(message).code("UNEXPECTED_REPLY"));
        }
        Ok(())
    }

    fn is_web_page(&self) -> bool {
        let Content::Text(text) = &self.content else {
            return false;
        };
        let start = text
            .trim_start()
            .chars()
            .take(14)
            .collect::<String>()
            .to_ascii_lowercase();
        start == "<!doctype html"
            || start.starts_with("<html")
            || (self.is_labelled_html && start.starts_with('<'))
    }

    fn refusal(&self, outcome: &str) -> Error {
        let (error_type, advice) = match self.status.as_u16() {
            // Its status is about the page that the write led to, and not about the write.
            _ if self.is_after_see_other && !outcome.is_empty() => (ErrorType::Unavailable, ""),
            401 => (
                ErrorType::Forbidden,
                " The server's credentials were not accepted; tell the user.",
            ),
            402 | 403 | 407 | 451 => (ErrorType::Forbidden, ""),
            404 | 410 => (ErrorType::NotFound, ""),
            405 | 501 => (ErrorType::NotSupported, ""),
            408 | 504 => (ErrorType::Timeout, ""),
            409 | 412 | 423 | 424 | 428 => (ErrorType::Precondition, ""),
            413 | 414 | 431 => (ErrorType::TooLarge, ""),
            429 | 500.. => (ErrorType::Unavailable, ""),
            400.. => (ErrorType::InvalidInput, ""),
            _ => (ErrorType::Unavailable, " The redirect cannot be followed."),
        };
        let first = if self.is_after_see_other {
            "303 See Other, and then "
        } else {
            ""
        };
        let mut message = format!(
            "The API answered {first}{}{}.{advice}{outcome}",
            self.status,
            self.reason()
        );
        if let (Some(proxy), 403 | 407 | 502..=504) = (&self.proxy, self.status.as_u16()) {
            message += &format!(" The answer may be that of {proxy}.");
        }
        if let (Some(wait), "") = (self.wait, outcome) {
            message += &format!(" Try again in {} seconds.", wait.as_secs_f64().ceil());
        }
        let error = Error::new(error_type, message).code(format!("HTTP_{}", self.status.as_u16()));
        // Other refusals can come after part of the work, so they use up a confirmation.
        match self.status.as_u16() {
            401 | 407 | 408 | 423 | 429 | 503 if !self.may_be_done => error.unchanged(),
            _ => error,
        }
    }

    /// The start of what the API said, after a colon, or nothing.
    pub fn reason(&self) -> String {
        if self.is_web_page() || matches!(self.content, Content::Bytes(_)) {
            return String::new();
        }
        // Parsing undoes the escapes, such as `\/`, behind which a secret would go unnoticed.
        let text = match self.value() {
            Ok(Value::String(text)) => text,
            Ok(Value::Null) | Err(_) => return String::new(),
            Ok(value) => value.to_string(),
        };
        format!(": {}", excerpt(&text))
    }
}

/// The start of a text of the API's, for a message.
pub(super) fn excerpt(text: &str) -> String {
    // Scrubbed before it is cut, since half of a secret would not be recognised.
    let scrubbed = plaintool::scrub(text);
    let mut characters = scrubbed
        .trim()
        .chars()
        .map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(MAX_REASON_CHARACTERS).collect();
    start + characters.next().map_or("", |_| "…")
}

/// The error for a success that is not what the tool's table describes.
pub(super) fn unexpected(message: impl Into<String>) -> Error {
    Error::unavailable(message).code("UNEXPECTED_REPLY")
}
