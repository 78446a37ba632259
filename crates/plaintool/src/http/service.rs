//! The tower service: the guards, in their order, in front of the protocol.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Method, Request, request::Parts};

use super::Replicas;
use super::auth::Auth;
use super::intake::Intake;
use super::origin::{self, Sites};
use super::protocol::Protocol;
use super::rate::RateLimit;
use super::ready::{self, Readiness};
use super::response::{Body, Refusal, Response};
use crate::{Options, Result, Server, engine::Engine};

/// A server as a tower service, from [`Server::into_service`](crate::Server::into_service).
/// Clones share everything.
#[derive(Clone)]
pub struct HttpService(Arc<Shared>);

struct Shared {
    sites: Sites,
    auth: Auth,
    rate: RateLimit,
    intake: Intake,
    readiness: Readiness,
    protocol: Protocol,
    #[cfg(feature = "redis")]
    ledger: Option<super::ledger::RedisLedger>,
}

impl HttpService {
    /// `on_loopback` says that only this machine can connect.
    pub(super) fn new(server: Server, options: &Options, on_loopback: bool) -> Result<Self> {
        let http = &options.http;
        let replicas = http
            .replicas
            .clone()
            .map_or_else(Replicas::from_env, |given| Ok(Some(given)))?;
        #[cfg(feature = "redis")]
        let (ledger, seals) = replicas
            .as_ref()
            .map(super::ledger::RedisLedger::open)
            .transpose()?
            .unzip();
        #[cfg(not(feature = "redis"))]
        let seals = match replicas {
            None => None,
            Some(_) => {
                return Err(crate::Error::not_supported(
                    "Replicas need a server that is built with plaintool's cargo feature `redis`.",
                ));
            }
        };
        let engine = Engine::new(server, options, seals)?;
        #[cfg(feature = "redis")]
        if let Some(ledger) = &ledger {
            engine.tasks.share(Arc::new(ledger.task_mirror()));
        }
        let auth = Auth::new(http, &engine, on_loopback)?;
        // A session lives on one replica, and the next request may go to another.
        let max_sessions = (!http.stateless && replicas.is_none()).then_some(http.max_sessions);
        Ok(Self(Arc::new(Shared {
            sites: Sites::new(http, auth.public_host())?,
            auth,
            rate: RateLimit::new(http.rate_limit),
            intake: Intake::new(options),
            readiness: Readiness::new(engine.server.ready_checks.clone()),
            protocol: Protocol::new(engine, max_sessions),
            #[cfg(feature = "redis")]
            ledger,
        })))
    }

    /// Fetches the OAuth issuer's keys and reaches Redis, where the server uses them. Without
    /// this, a wrong address shows only when a request needs it.
    ///
    /// # Errors
    /// Says why there are no keys, or what Redis refuses. A Redis that is only down is logged,
    /// since reads do not need it.
    pub async fn check_upstreams(&self) -> Result<()> {
        #[cfg(feature = "oauth")]
        if let Some(oauth) = self.0.auth.oauth() {
            oauth.fetch_keys().await?;
        }
        #[cfg(feature = "redis")]
        if let Some(ledger) = &self.0.ledger {
            ledger.check().await?;
            if self.engine().tasks.is_offered() {
                ledger.check_for_tasks().await?;
            }
        }
        Ok(())
    }

    /// With OAuth, the path at which clients look for the server's metadata. Route it to this
    /// service too.
    #[cfg(feature = "oauth")]
    pub fn metadata_path(&self) -> Option<&str> {
        Some(self.0.auth.oauth()?.metadata_url().path())
    }

    /// What the server's own listener answers at `/ready`: 503 while a check of
    /// [`Server::ready_when`](crate::Server::ready_when) fails, or the service is shutting down.
    pub async fn readiness(&self) -> http::Response<Body> {
        if *self.engine().closing.borrow() {
            return ready::report(&["SHUTTING_DOWN".into()]);
        }
        let down = self.0.readiness.down().await;
        #[cfg(feature = "oauth")]
        if let Some(oauth) = self.0.auth.oauth()
            && !oauth.has_keys().await
        {
            return ready::report(&[down, vec!["OAUTH_KEYS".into()]].concat());
        }
        ready::report(&down)
    }

    /// Gives running calls up to `patience` to finish, then cancels the rest and ends every event
    /// stream. From then on, the service answers 503.
    pub async fn shutdown(&self, patience: Duration) {
        self.0.protocol.shutdown(patience).await;
    }

    pub(super) fn engine(&self) -> &Engine {
        &self.0.protocol.engine
    }

    pub(super) fn leaves_auth_to_the_application(&self) -> bool {
        self.0.auth.is_left_to_the_application()
    }

    /// Whether the OAuth metadata is served at this path.
    pub(super) fn has_metadata_at(&self, path: &str) -> bool {
        self.0.auth.metadata_at(path).is_some()
    }

    /// Answers a request, and calls `received` once it has all of it.
    pub(super) async fn handle(
        &self,
        request: Request<impl http_body::Body<Data = Bytes>>,
        received: impl FnOnce(),
    ) -> Response {
        let (head, body) = request.into_parts();
        let foreign_origin = match self.0.sites.admit(&head) {
            Ok(origin) => origin,
            Err(refusal) => return refusal.into(),
        };
        let mut response = if foreign_origin.is_some() && head.method == Method::OPTIONS {
            origin::preflight(&head.headers)
        } else if let Some(metadata) = self.0.auth.metadata_at(head.uri.path()) {
            metadata
        } else {
            self.0
                .guard_and_answer(head, body, received)
                .await
                .unwrap_or_else(Response::from)
        };
        if let Some(origin) = foreign_origin {
            origin::share_with(origin, response.headers_mut());
        }
        response
    }
}

impl Shared {
    async fn guard_and_answer(
        &self,
        head: Parts,
        body: impl http_body::Body<Data = Bytes>,
        received: impl FnOnce(),
    ) -> Result<Response, Refusal> {
        // The body comes last, so that a stranger cannot make the server hold one.
        let caller = self.auth.identify(&head).await?;
        let name = caller.id().unwrap_or_default();
        self.rate.admit(name, Instant::now())?;
        let body = self.intake.read(body, name).await?;
        received();
        self.protocol.answer(head, body, caller, &self.auth).await
    }
}

impl<B: http_body::Body<Data = Bytes> + Send + 'static> tower_service::Service<Request<B>>
    for HttpService
{
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let service = self.clone();
        Box::pin(async move { Ok(service.handle(request, || ()).await) })
    }
}
