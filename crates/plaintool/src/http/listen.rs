//! The server's own listener: connections, the health check and graceful shutdown.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::{Request, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::response::{self, JSON, Refusal, Response};
use super::{HttpOptions, HttpService};
use crate::{Error, Result};

/// Room for a large JWT and cookies beside the other headers.
const LARGEST_HEAD: usize = 64 << 10;
/// How long the last replies get to leave, once every call has ended.
const FLUSH: Duration = Duration::from_secs(2);

/// Serves on `address` until SIGTERM or Ctrl-C.
pub(super) async fn serve(
    service: HttpService,
    address: SocketAddr,
    options: &HttpOptions,
) -> Result<()> {
    let cannot_listen = |error| Error::unavailable(format!("Cannot listen on {address}: {error}."));
    let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
    let mut signals = Signals::new()?;
    eprintln!("Serving on http://{}/mcp", listener.local_addr()?);

    let slots = Arc::new(Semaphore::new(options.max_connections.get() as usize));
    let closing = CancellationToken::new();
    let accept = async {
        while let Ok(slot) = Arc::clone(&slots).acquire_owned().await {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let connection = connection(
                        stream,
                        service.clone(),
                        options.patience(),
                        closing.child_token(),
                    );
                    tokio::spawn(async move {
                        if let Err(error) = connection.await {
                            tracing::debug!("a connection failed: {error}");
                        }
                        drop(slot);
                    });
                }
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    // Most likely out of descriptors, which trying again at once cannot mend.
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
            }
        }
    };
    tokio::select! {
        () = accept => {}
        () = signals.next() => {}
    }

    drop(listener);
    closing.cancel();
    let drain = async {
        service
            .shutdown(Duration::from_secs(options.shutdown_timeout.into()))
            .await;
        let _ =
            tokio::time::timeout(FLUSH, slots.acquire_many(options.max_connections.get())).await;
    };
    tokio::select! {
        () = drain => {}
        () = signals.next() => {}
    }
    Ok(())
}

async fn connection(
    stream: TcpStream,
    service: HttpService,
    patience: Duration,
    closing: CancellationToken,
) -> io::Result<()> {
    // Without this, each event of a stream waits for the last one's delayed acknowledgement.
    stream.set_nodelay(true)?;
    // Drops a client that has stopped reading, or has vanished.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(patience))?;

    let routes = hyper::service::service_fn(|request| async {
        Ok::<_, Infallible>(route(&service, request).await)
    });
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_buf_size(LARGEST_HEAD)
            .serve_connection(TokioIo::new(stream), routes)
    );
    if let Some(ended) = closing.run_until_cancelled(connection.as_mut()).await {
        return ended.map_err(io::Error::other);
    }
    connection.as_mut().graceful_shutdown();
    connection.await.map_err(io::Error::other)
}

async fn route(service: &HttpService, request: Request<Incoming>) -> Response {
    match request.uri().path() {
        "/mcp" | "/mcp/" => service.handle(request).await,
        // Unguarded, since probes come without credentials and under the machine's own address.
        "/health" => response::ok(JSON, r#"{"status":"ok"}"#),
        "/ready" => service.readiness().await,
        path if service.has_metadata_at(path) => service.handle(request).await,
        _ => Refusal::new(
            StatusCode::NOT_FOUND,
            "Not found. The MCP endpoint is /mcp.",
        )
        .into(),
    }
}

/// The requests to stop: SIGTERM and Ctrl-C.
struct Signals {
    #[cfg(unix)]
    both: (tokio::signal::unix::Signal, tokio::signal::unix::Signal),
    #[cfg(windows)]
    both: (
        tokio::signal::windows::CtrlC,
        tokio::signal::windows::CtrlShutdown,
    ),
}

impl Signals {
    fn new() -> io::Result<Self> {
        #[cfg(unix)]
        let both = {
            use tokio::signal::unix::{SignalKind, signal};
            (
                signal(SignalKind::interrupt())?,
                signal(SignalKind::terminate())?,
            )
        };
        #[cfg(windows)]
        let both = (
            tokio::signal::windows::ctrl_c()?,
            tokio::signal::windows::ctrl_shutdown()?,
        );
        Ok(Self { both })
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.both.0.recv() => {}
            _ = self.both.1.recv() => {}
        }
    }
}
