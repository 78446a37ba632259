//! The server's own listener: connections, the health check and graceful shutdown.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::{Request, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use super::connections::{Activity, Connections, Exchange, Phase};
use super::response::{self, JSON, Refusal, Response};
use super::worker::Worker;
use super::{HttpOptions, HttpService};
use crate::{Error, Options, Result, Server, engine, signals::Signals};

/// Room for a large JWT and cookies beside the other headers.
const LARGEST_HEAD: usize = 64 << 10;
/// How many connections may wait to be accepted. The system makes further ones try again a second later.
const BACKLOG: u32 = 4096;
/// How long the last replies get to leave, once every call has ended.
const FLUSH: Duration = Duration::from_secs(2);

/// Serves on `address` until SIGTERM or Ctrl-C.
pub(crate) fn serve(server: Server, address: SocketAddr, options: &Options) -> Result<()> {
    let service = HttpService::new(server, options, address.ip().to_canonical().is_loopback())?;
    if service.leaves_auth_to_the_application() {
        return Err(Error::invalid_input(format!(
            "Other machines can reach {address}, and no authentication is set up. Set \
             PLAINTOOL_TOKEN to a bearer token, or use OAuth. If a gateway in front of this server \
             authenticates every request, pass --allow-unauthenticated."
        )));
    }
    let runtime = engine::runtime()?;
    let served = runtime.block_on(listen(&service, address, &options.http));
    service.engine().shut_down(runtime);
    served
}

async fn listen(service: &HttpService, address: SocketAddr, options: &HttpOptions) -> Result<()> {
    service.check_upstreams().await?;
    let cannot_listen = |error| Error::unavailable(format!("Cannot listen on {address}: {error}."));
    let listener = bind(address).map_err(cannot_listen)?;
    let mut signals = Signals::new()?;
    let connections = Connections::new(options.max_connections);
    let worker = Worker::start()?;
    eprintln!("Serving on http://{}/mcp", listener.local_addr()?);

    let accept = async {
        loop {
            let accepted = listener.accept().await;
            match accepted.and_then(|(stream, _)| worker.adopt(stream)) {
                Ok(stream) => {
                    let slot = connections.admit().await;
                    let service = service.clone();
                    let connections = connections.clone();
                    let patience = options.patience();
                    worker.spawn(async move {
                        let served =
                            connection(stream, service, patience, &slot.activity, &connections);
                        if let Err(error) = served.await {
                            tracing::debug!("a connection failed: {error}");
                        }
                        drop(slot);
                    });
                }
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    // Most likely the tools have taken more than their share of the descriptors.
                    tracing::warn!("cannot accept a connection: {error}");
                    connections.dismiss_one();
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    };
    tokio::select! {
        () = accept => {}
        () = signals.next() => {}
    }

    drop(listener);
    connections.close();
    let drain = async {
        service
            .shutdown(Duration::from_secs(options.shutdown_timeout.into()))
            .await;
        let _ = tokio::time::timeout(FLUSH, connections.closed()).await;
    };
    tokio::select! {
        () = drain => {}
        () = signals.next() => {}
    }
    Ok(())
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => TcpSocket::new_v6()?,
    };
    // A restart finds its port free. On Windows, this would let another process take the port.
    #[cfg(unix)]
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

async fn connection(
    stream: TcpStream,
    service: HttpService,
    patience: Duration,
    activity: &Arc<Activity>,
    connections: &Connections,
) -> io::Result<()> {
    // Without this, each event of a stream waits for the last one's delayed acknowledgement.
    stream.set_nodelay(true)?;
    // Drops a client that has stopped reading, or has vanished.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(patience))?;

    let had_request = AtomicBool::new(false);
    let routes = hyper::service::service_fn(|request| async {
        had_request.store(true, Ordering::Relaxed);
        let exchange = Exchange::begin(activity.clone());
        let mut response = route(&service, request, &exchange).await;
        response.body_mut().conclude(exchange);
        Ok::<_, Infallible>(response)
    });
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_buf_size(LARGEST_HEAD)
            .serve_connection(TokioIo::new(stream), routes)
    );
    if let Some(ended) = activity
        .leave
        .run_until_cancelled(connection.as_mut())
        .await
    {
        return ended.map_err(io::Error::other);
    }
    // hyper would wait for the rest of a first request's head.
    if !had_request.load(Ordering::Relaxed) {
        return Ok(());
    }
    // Neither would end in time to make room, and neither has a call to lose.
    if !connections.is_closing() && matches!(activity.phase(), Phase::Receiving | Phase::Listening)
    {
        return Ok(());
    }
    connection.as_mut().graceful_shutdown();
    connection.await.map_err(io::Error::other)
}

async fn route(service: &HttpService, request: Request<Incoming>, exchange: &Exchange) -> Response {
    let received = || exchange.enter(Phase::Running);
    match request.uri().path() {
        "/mcp" | "/mcp/" => service.handle(request, received).await,
        // Unguarded, since probes come without credentials and under the machine's own address.
        "/health" => response::ok(JSON, r#"{"status":"ok"}"#),
        "/ready" => service.readiness().await,
        path if service.has_metadata_at(path) => service.handle(request, received).await,
        _ => Refusal::new(
            StatusCode::NOT_FOUND,
            "Not found. The MCP endpoint is /mcp.",
        )
        .into(),
    }
}
