//! One attempt at a request, and what its failure means.

use std::error::Error;
use std::io::Read;
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use serde_json::Value;

use super::retry::{Failure, Next};
use crate::reply::Reply;
use crate::{Model, ModelError, Provider};

/// A reply of 128,000 tokens is under 1 MB.
const MOST_REPLY_BYTES: u64 = 16 << 20;
const MOST_MESSAGE_CHARS: usize = 400;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A shorter key is a placeholder for a local server, and could be a word of any reply.
const SHORTEST_SECRET: usize = 12;

pub(super) struct Transport {
    http: reqwest::blocking::Client,
    timeout: Duration,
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
        // It fails only when a provider is installed already.
        #[allow(deprecated, reason = "ring builds with only a C compiler")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::blocking::Client::builder()
            .user_agent(concat!("plaintool/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers)
            // A redirect would carry the key to wherever it leads.
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        if model.is_local() {
            builder = builder.no_proxy();
        }
        if model.is_local() && model.endpoint().scheme() == "http" {
            // Reading the system's certificates is slow, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        let http = (builder.build()).map_err(|error| ModelError::Setup(root_cause(&error)))?;
        Ok(Self { http, timeout })
    }

    /// The reply, and the text that it was read from.
    pub fn post(&self, model: &Model, request: Vec<u8>) -> Result<(Reply, String), Failure> {
        let response = (self.http.post(model.endpoint().clone()))
            .timeout(self.timeout)
            .body(request)
            .send()
            .map_err(|error| self.unanswered(model, &error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let mut bytes = Vec::new();
        if let Err(error) = response.take(MOST_REPLY_BYTES + 1).read_to_end(&mut bytes) {
            let message = format!("the reply broke off: {}", root_cause(&error));
            return Err(Failure::new(message, Next::Retry(None)));
        }
        if bytes.len() as u64 > MOST_REPLY_BYTES {
            let message = format!("the reply is larger than {} MB", MOST_REPLY_BYTES >> 20);
            return Err(Failure::new(message, Next::GiveUp));
        }
        let mut text = String::from_utf8_lossy(&bytes).into_owned();
        if let Some(key) = model.key().filter(|key| key.len() >= SHORTEST_SECRET) {
            text = text.replace(key, "[key]");
        }
        let body =
            serde_json::from_str(&plaintool_catalog::surrogates::mend(&text)).unwrap_or_default();
        let may_be_reply = status.is_success() || status == StatusCode::BAD_REQUEST;
        match model.dialect().reply(&body).filter(|_| may_be_reply) {
            Some(reply) => Ok((reply, text)),
            None => Err(refusal(model, status, &headers, &body, &text)),
        }
    }

    fn unanswered(&self, model: &Model, error: &reqwest::Error) -> Failure {
        if error.is_connect() {
            let origin = model.endpoint().origin().ascii_serialization();
            let message = format!("cannot connect to {origin}: {}", root_cause(error));
            Failure::new(message, Next::RetryThenStop)
        } else if error.is_timeout() {
            let message = format!("timed out after {:?}", self.timeout);
            Failure::new(message, Next::Retry(None))
        } else {
            Failure::new(root_cause(error), Next::Retry(None))
        }
    }
}

/// Classes an answer that is not a reply. The statuses are those that the official SDKs retry.
fn refusal(
    model: &Model,
    status: StatusCode,
    headers: &HeaderMap,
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
    let wait = retry_after(headers).or_else(|| {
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

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    if let Some(milliseconds) = header("retry-after-ms").and_then(seconds) {
        return Some(milliseconds / 1000);
    }
    let value = header("retry-after")?;
    seconds(value).or_else(|| {
        let date = httpdate::parse_http_date(value).ok()?;
        date.duration_since(SystemTime::now()).ok()
    })
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}

/// The innermost error says what happened; the outer ones repeat the URL, which may hold a token.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.last().unwrap_or(error).to_string()
}
