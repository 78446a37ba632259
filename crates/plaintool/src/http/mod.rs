//! Streamable HTTP, as the server's own listener (`--http`) or as a tower service.
//!
//! A request passes the guards (Host, Origin, authentication, rate, size) and then takes the
//! fast lane or goes to rmcp.

mod auth;
mod connections;
mod intake;
mod lane;
#[cfg(feature = "redis")]
mod ledger;
mod listen;
#[cfg(feature = "oauth")]
mod oauth;
mod options;
mod origin;
mod protocol;
mod rate;
mod ready;
mod replicas;
mod response;
mod scopes;
mod service;
mod sessions;
mod tokens;

use std::net::SocketAddr;

#[cfg(feature = "oauth")]
pub use oauth::OAuthOptions;
pub use options::HttpOptions;
pub use replicas::Replicas;
pub use response::Body;
pub use service::HttpService;
pub use tokens::BearerToken;

use crate::{Error, Options, Result, Server, engine::Engine, server};
use auth::Auth;

impl Server {
    /// The server as a tower service, to mount in an application of your own.
    ///
    /// It has the guards that `--http` has. It cannot see which address the application listens
    /// on, so it answers 401 until it has bearer tokens or OAuth, finds a [`Caller`](crate::Caller)
    /// in the request's extensions, or has [`HttpOptions::allow_unauthenticated`] set.
    ///
    /// ```no_run
    /// # use plaintool::{Options, prelude::*};
    /// # async fn serve(server: Server) -> Result<()> {
    /// let mcp = server.into_service(Options::default())?;
    /// let app = axum::Router::new().route_service("/mcp", mcp);
    /// axum::serve(tokio::net::TcpListener::bind("127.0.0.1:8080").await?, app).await?;
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    /// Says why the server, or its options, cannot work.
    pub fn into_service(self, options: Options) -> Result<HttpService> {
        let engine = Engine::new(self, &options).map_err(Error::invalid_input)?;
        let auth = Auth::new(&options.http, &engine, false)?;
        HttpService::new(engine, auth, &options)
    }
}

/// Serves on `address` until the process is told to stop.
pub(crate) fn serve(engine: Engine, address: SocketAddr, options: &Options) -> Result<()> {
    let auth = Auth::new(
        &options.http,
        &engine,
        address.ip().to_canonical().is_loopback(),
    )?;
    if auth.is_left_to_the_application() {
        return Err(Error::invalid_input(format!(
            "Other machines can reach {address}, and no authentication is set up. Set \
             PLAINTOOL_TOKEN to a bearer token, or use OAuth. If a gateway in front of this server \
             authenticates every request, pass --allow-unauthenticated."
        )));
    }
    let (service, runtime) = (HttpService::new(engine, auth, options)?, server::runtime()?);
    let served = runtime.block_on(async {
        service.check_upstreams().await?;
        listen::serve(service.clone(), address, &options.http).await
    });
    server::shut_down(service.engine(), runtime);
    served
}

/// Gives rustls a cryptography provider, unless the application has chosen one.
#[cfg(feature = "redis")]
#[allow(
    deprecated,
    reason = "ring lacks post-quantum algorithms, but builds with only a C compiler"
)]
fn prepare_tls() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}
