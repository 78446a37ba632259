//! One attempt at a request, and what its failure means.

use std::time::Duration;

use plaintool_http::blocking::Client;
use plaintool_http::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use plaintool_http::{Cause, Method, Request, StatusCode};
use plaintool_schema::surrogates;
use plaintool_secrets::Scrubber;
use serde_json::Value;

use super::retry::{Failure, Next};
use crate::reply::Reply;
use crate::{Model, ModelError, Provider};

/// A reply of 128,000 tokens is under 1 MB.
const MOST_REPLY_BYTES: usize = 16 << 20;
const MOST_MESSAGE_CHARS: usize = 400;

pub(super) struct Transport {
    http: Client,
    headers: HeaderMap,
    timeout: Duration,
    key: Scrubber,
}

impl Transport {
    pub fn new(model: &Model, timeout: Duration) -> Result<Self, ModelError> {
        if model.is_hosted() && model.key().is_none() {
            return Err(ModelError::NoKey(model.key_variables()));
        }
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        for (name, value) in model.dialect().headers(model.key()) {
            let mut value = HeaderValue::try_from(value).map_err(|_| ModelError::BadKey)?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        // A local server takes any word for a key, and that word may be in any reply.
        let mut key = Scrubber::new();
        key.add_passwords(model.key());
        Ok(Self {
            key,
            http: Client::new(),
            headers,
            timeout,
        })
    }

    /// The reply, and the text that it was read from.
    pub fn post(&self, model: &Model, request: Vec<u8>) -> Result<(Reply, String), Failure> {
        let request = Request::new(Method::POST, model.endpoint().clone())
            .writes(false)
            .headers(self.headers.clone())
            .timeout(self.timeout)
            .body(request);
        let response = self
            .http
            .send(request)
            .map_err(|failure| self.unanswered(&failure))?;
        let status = response.status();
        let headers = response.headers().clone();
        let asked = response.retry_after();
        let body = response
            .read_all(MOST_REPLY_BYTES)
            .map_err(|failure| self.unanswered(&failure))?;
        let text = body.text();
        let text = self
            .key
            .replace(&surrogates::mend(&text), "[key]")
            .into_owned();
        let body = serde_json::from_str(&text).unwrap_or_default();
        let may_be_reply = status.is_success() || status == StatusCode::BAD_REQUEST;
        match model.dialect().reply(&body).filter(|_| may_be_reply) {
            Some(reply) => Ok((reply, text)),
            None => Err(refusal(model, status, &headers, asked, &body, &text)),
        }
    }

    fn unanswered(&self, failure: &plaintool_http::Failure) -> Failure {
        let next = match failure.cause() {
            Cause::Timeout => {
                let message = format!("timed out after {:?}", self.timeout);
                return Failure::new(message, Next::Retry(None));
            }
            Cause::Connect => Next::RetryThenStop,
            Cause::Broken => Next::Retry(None),
            Cause::TooLarge => Next::GiveUp,
            // Wrong settings and refused redirects, which every other case would meet too.
            _ => Next::Stop,
        };
        Failure::new(failure.to_string(), next)
    }
}

/// Classes an answer that is not a reply. The statuses are those that the official SDKs retry.
fn refusal(
    model: &Model,
    status: StatusCode,
    headers: &HeaderMap,
    retry_after: Option<Duration>,
    body: &Value,
    text: &str,
) -> Failure {
    let error = &body["error"];
    let said = error["message"].as_str().or(error.as_str()).unwrap_or(text);
    let said: String = said.trim().chars().take(MOST_MESSAGE_CHARS).collect();
    let mut message = format!("HTTP {}: {said}", status.as_u16());

    let details = || error["details"].as_array().into_iter().flatten();
    let is_bad_key = status == StatusCode::UNAUTHORIZED
        || details().any(|detail| detail["reason"] == "API_KEY_INVALID");
    let wait = retry_after_ms(headers).or(retry_after).or_else(|| {
        let delay = details().find_map(|detail| detail["retryDelay"].as_str())?;
        seconds(delay.strip_suffix('s')?)
    });
    let advice = headers.get("x-should-retry").map(HeaderValue::as_bytes);
    let next = match status.as_u16() {
        _ if is_bad_key => {
            let variables = model.key_variables();
            message += &format!(" (the key is {variables}, sent only over https or loopback)");
            Next::Stop
        }
        _ if error["code"] == "insufficient_quota" => Next::Stop,
        200..300 => {
            message = format!("the answer is not a model's reply: {said}");
            Next::Retry(wait)
        }
        404 if model.id().provider == Provider::OpenAi && !model.is_hosted() => {
            message += " (check the model's name, and that the base URL ends in /v1)";
            Next::Stop
        }
        300..400 | 402..=405 => Next::Stop,
        _ if advice == Some(b"false") => Next::GiveUp,
        _ if advice == Some(b"true") => Next::Retry(wait),
        429 => Next::SlowDown(wait),
        408 | 409 | 500.. => Next::Retry(wait),
        _ => Next::GiveUp,
    };
    Failure::new(message, next)
}

fn retry_after_ms(headers: &HeaderMap) -> Option<Duration> {
    Some(seconds(headers.get("retry-after-ms")?.to_str().ok()?)? / 1000)
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}
