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
mod origin;
mod protocol;
mod rate;
mod ready;
mod response;
mod scopes;
mod service;
mod sessions;
mod worker;

#[cfg(feature = "oauth")]
pub use crate::options::oauth::OAuthOptions;
pub use crate::options::{http::HttpOptions, replicas::Replicas, tokens::BearerToken};
pub(crate) use listen::serve;
pub use response::Body;
pub use service::HttpService;

use crate::{Options, Result, Server};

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
        HttpService::new(self, &options, false)
    }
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
