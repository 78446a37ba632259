//! Sends a request, and decides when it is sent again.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{
    ACCEPT_ENCODING, CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, COOKIE, HeaderValue, LOCATION,
    SET_COOKIE,
};
use reqwest::{Method, StatusCode, Url};
use url::Origin;

use crate::failure::{Cause, Failure};
use crate::request::Request;
use crate::response::Response;
use crate::route::Route;

const MAX_REDIRECTS: usize = 5;
const MAX_RETRIES: usize = 2;
/// A retry is only worth waiting for if this much time is left after it.
const TIME_FOR_A_RETRY: Duration = Duration::from_millis(500);

/// An HTTP client. Its clones share their connections and their cookies.
#[derive(Clone, Default)]
pub struct Client {
    routes: Arc<Mutex<HashMap<Origin, Arc<Route>>>>,
    cookies: Arc<Jar>,
}

impl Client {
    /// A client. It reads the proxy and certificate settings at its first request to an origin.
    pub fn new() -> Self {
        Self::default()
    }

    /// A client that shares this one's connections, but not its cookies.
    pub fn with_own_cookies(&self) -> Self {
        Self {
            routes: Arc::clone(&self.routes),
            cookies: Arc::default(),
        }
    }

    /// Sends a request, and follows redirects within its origin. A write is repeated only for a
    /// 307 or a 308, and as [`Request::retry_until`] allows.
    pub async fn send(&self, mut request: Request) -> Result<Response, Failure> {
        let route = self.route(&request.url)?;
        // The client asks for what it can decompress.
        request.headers.remove(ACCEPT_ENCODING);
        let mut is_after_see_other = false;
        let mut redirects = 0;
        let mut retries = 0;
        loop {
            let is_reused = route.is_kept_alive.load(Ordering::Relaxed);
            let mut sent = self.send_once(&route, &request).await;
            // A server may close an idle connection just as it is used again.
            if is_reused
                && !request.is_write
                && sent
                    .as_ref()
                    .is_err_and(|failure| failure.cause() == Cause::Broken)
            {
                sent = self.send_once(&route, &request).await;
            }
            let response = Response {
                inner: sent.map_err(|failure| {
                    let may_be_done = is_after_see_other || failure.may_be_done();
                    failure.with_may_be_done(may_be_done)
                })?,
                route: Arc::clone(&route),
                is_after_see_other,
            };
            if let Some(wait) =
                affordable_wait(&request, &response).filter(|_| retries < MAX_RETRIES)
            {
                retries += 1;
                drop(response);
                tokio::time::sleep(wait).await;
            } else if let Some(target) = redirect_target(&response) {
                redirects += 1;
                redirect(&mut request, &response, target, redirects)
                    .map_err(|failure| failure.with_may_be_done(response.may_be_done()))?;
                is_after_see_other |= response.status() == StatusCode::SEE_OTHER;
            } else {
                return Ok(response);
            }
        }
    }

    fn route(&self, url: &Url) -> Result<Arc<Route>, Failure> {
        let mut routes = self.routes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(route) = routes.get(&url.origin()) {
            return Ok(Arc::clone(route));
        }
        let route = Arc::new(Route::new(url)?);
        routes.insert(url.origin(), Arc::clone(&route));
        Ok(route)
    }

    async fn send_once(
        &self,
        route: &Route,
        request: &Request,
    ) -> Result<reqwest::Response, Failure> {
        let mut headers = request.headers.clone();
        if let Some(cookies) = self.cookies_for(request) {
            headers.insert(COOKIE, cookies);
        }
        if request.body.is_none()
            && matches!(request.method, Method::POST | Method::PUT | Method::PATCH)
        {
            // Some gateways answer 411 without it.
            headers.insert(CONTENT_LENGTH, 0.into());
        }
        let mut builder = route
            .http
            .request(request.method.clone(), request.url.clone())
            .headers(headers);
        if let Some(body) = &request.body {
            builder = builder.body(body.clone());
        }
        if let Some(deadline) = request.deadline {
            builder = builder.timeout(deadline.saturating_duration_since(Instant::now()));
        }
        let response = builder.send().await.map_err(|error| route.explain(error))?;
        let closes = response
            .headers()
            .get(CONNECTION)
            .is_some_and(|value| value == "close");
        route.is_kept_alive.store(!closes, Ordering::Relaxed);
        let mut cookies = response.headers().get_all(SET_COOKIE).iter();
        self.cookies.set_cookies(&mut cookies, &request.url);
        Ok(response)
    }

    /// The request's own cookies, and then those of other names that the server has set.
    fn cookies_for(&self, request: &Request) -> Option<HeaderValue> {
        let stored = self.cookies.cookies(&request.url)?;
        let Some(own) = request.headers.get(COOKIE) else {
            return Some(stored);
        };
        let mut cookies: Vec<&str> = own.to_str().ok()?.split(';').map(str::trim).collect();
        for cookie in stored.to_str().ok()?.split("; ") {
            let name = cookie.split('=').next();
            if cookies.iter().all(|own| own.split('=').next() != name) {
                cookies.push(cookie);
            }
        }
        cookies.join("; ").try_into().ok()
    }
}

fn affordable_wait(request: &Request, response: &Response) -> Option<Duration> {
    let is_busy = matches!(response.status().as_u16(), 429 | 503);
    let time_left = request
        .retry_until?
        .saturating_duration_since(Instant::now());
    let wait = response.retry_after()?;
    (is_busy && wait.saturating_add(TIME_FOR_A_RETRY) < time_left).then_some(wait)
}

fn redirect_target(response: &Response) -> Option<Url> {
    if !matches!(response.status().as_u16(), 301..=303 | 307 | 308) {
        return None;
    }
    let location = response.headers().get(LOCATION)?;
    response
        .url()
        .join(str::from_utf8(location.as_bytes()).ok()?)
        .ok()
}

/// Points a request at a redirect's target, or says why it must not go there.
fn redirect(
    request: &mut Request,
    response: &Response,
    mut target: Url,
    count: usize,
) -> Result<(), Failure> {
    let status = response.status().as_u16();
    if target.origin() != request.url.origin() {
        let message = format!(
            "HTTP {status} redirects to another origin, {}. It was not followed, so that credentials stay where they were meant for",
            target.origin().ascii_serialization()
        );
        return Err(Failure::new(Cause::OtherOrigin, message));
    }
    let refuse = |reason: &str| {
        Err(Failure::new(
            Cause::Redirect,
            format!("HTTP {status} {reason}"),
        ))
    };
    let is_to_itself = target == *response.url() && !response.headers().contains_key(SET_COOKIE);
    match status {
        // This may mean "done" or "repeat it there", and either guess can lose or double a write.
        301 | 302 if request.is_write => {
            let has_same_path =
                target.path().trim_end_matches('/') == request.url.path().trim_end_matches('/');
            return refuse(if has_same_path && target.path() != request.url.path() {
                "redirects to the same path but for a slash at its end. It was not followed, since a write is sent once: correct the path"
            } else {
                "is a redirect that was not followed, since a write is sent once"
            });
        }
        _ if count > MAX_REDIRECTS => return refuse("redirected too many times"),
        303 => {
            request.method = Method::GET;
            request.is_write = false;
            request.body = None;
            request.headers.remove(CONTENT_TYPE);
            request.headers.remove(CONTENT_LENGTH);
        }
        _ if is_to_itself && request.is_write => return refuse("redirects to itself"),
        _ => {}
    }
    // Neither fails for a URL with a host.
    let _ = target.set_username(request.url.username());
    let _ = target.set_password(request.url.password());
    request.url = target;
    Ok(())
}
