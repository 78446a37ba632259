//! Sends requests to one API, and words their failures.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use plaintool::{Context, Error, Result};
use plaintool_http::header::{ACCEPT, HeaderValue};
use plaintool_http::{Cause, Client, Failure, Url};
use plaintool_secrets::Scrubber;

use super::reply::{MAY_BE_DONE, Reply};
use super::request::{Fixed, Request};

/// Past this many, the cookies of all sessions are forgotten.
const MAX_SESSIONS: usize = 1024;

/// A caller, and the headers that it sends. A cookie may stand for a login, so it is only
/// returned with the credentials that earned it.
type Session = (Option<String>, Vec<(String, HeaderValue)>);

pub(super) struct Api {
    /// `None` when the file has a fault, or is only being listed.
    base: Option<Url>,
    pub fixed: Fixed,
    /// Finds the source's credentials even where they are ordinary words.
    credentials: Scrubber,
    max_reply_bytes: usize,
    client: Client,
    sessions: Mutex<HashMap<Session, Client>>,
}

impl Api {
    pub fn new(
        base: Option<Url>,
        fixed: Fixed,
        credentials: &[String],
        max_reply_bytes: usize,
    ) -> Self {
        let mut scrubber = Scrubber::new();
        scrubber.add(credentials.iter().map(String::as_str));
        Self {
            base,
            fixed,
            credentials: scrubber,
            max_reply_bytes,
            client: Client::new(),
            sessions: Mutex::default(),
        }
    }

    pub fn base(&self) -> Result<&Url> {
        self.base
            .as_ref()
            .ok_or_else(|| Error::unavailable("The source has no URL."))
    }

    /// Gives the API's reply, whatever its status.
    pub async fn send(&self, request: &Request, context: &Context) -> Result<Reply> {
        let mut headers = request.values.headers.clone();
        headers
            .entry(ACCEPT)
            .or_insert(HeaderValue::from_static("application/json, */*;q=0.5"));
        let mut outgoing = plaintool_http::Request::new(request.method.clone(), request.address())
            .writes(request.is_write);
        if let Some(body) = &request.body {
            outgoing = outgoing.body(body.encode(&mut headers));
        }
        if request.is_idempotent {
            outgoing = outgoing.retry_until(context.deadline());
        }
        let client = self.session(request, context);
        let response = client.send(outgoing.headers(headers)).await;
        let response = response.map_err(|failure| match unanswered(&failure, request) {
            error if failure.may_be_done() => error,
            error => error.unchanged(),
        })?;
        let reply = Reply::read(response, self.max_reply_bytes).await;
        let mut reply = reply.map_err(|failure| unread(&failure, request))?;
        // Such a refusal holds no data, and may quote a key in any words.
        if matches!(reply.status.as_u16(), 400 | 401 | 403) {
            reply.hide(&self.credentials);
        }
        Ok(reply)
    }

    fn session(&self, request: &Request, context: &Context) -> Client {
        let headers = request.values.headers.iter();
        let headers = headers
            .filter(|(name, _)| !matches!(name.as_str(), "accept" | "content-type"))
            .map(|(name, value)| (name.to_string(), value.clone()));
        let session = (context.caller().id().map(str::to_owned), headers.collect());
        let mut sessions = self.sessions.lock().unwrap_or_else(PoisonError::into_inner);
        if sessions.len() >= MAX_SESSIONS && !sessions.contains_key(&session) {
            sessions.clear();
        }
        sessions
            .entry(session)
            .or_insert_with(|| self.client.with_own_cookies())
            .clone()
    }
}

fn unanswered(failure: &Failure, request: &Request) -> Error {
    tracing::warn!("A request to an API failed: {failure}");
    let outcome = match (request.is_write, failure.may_be_done()) {
        (true, true) => MAY_BE_DONE,
        (true, false) => " Nothing was changed.",
        (false, _) => "",
    };
    match failure.cause() {
        Cause::OtherOrigin => {
            Error::forbidden(format!("The API's {failure}.{outcome}")).code("REDIRECT_REFUSED")
        }
        Cause::Redirect => {
            Error::unavailable(format!("The API's {failure}.{outcome}")).code("REDIRECT_REFUSED")
        }
        Cause::Setup => Error::unavailable(format!(
            "The API cannot be reached ({failure}).{outcome} The server's settings must be corrected; tell the user."
        )),
        _ if outcome == MAY_BE_DONE => {
            Error::unavailable(format!("The API did not answer ({failure}).{outcome}"))
        }
        _ => Error::unavailable(format!(
            "The API did not answer ({failure}).{outcome} Try again later."
        )),
    }
}

/// The error for a success whose body could not be read.
fn unread(failure: &Failure, request: &Request) -> Error {
    let (outcome, advice) = match failure.cause() {
        _ if request.is_write => ("The request succeeded, so do not repeat it. ", ""),
        Cause::TooLarge => ("", " Ask for less, with narrower arguments."),
        _ => ("", " Try again later."),
    };
    let message = format!("{outcome}The API's reply cannot be read: {failure}.{advice}");
    match failure.cause() {
        Cause::TooLarge => Error::too_large(message),
        _ => Error::unavailable(message),
    }
}
