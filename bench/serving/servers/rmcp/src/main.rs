//! rmcp at its fastest: a cached router, non-blocking pipes, JSON replies and `TCP_NODELAY`.

#[path = "../../work.rs"]
mod work;

use std::sync::LazyLock;

use rmcp::handler::server::{router::tool::ToolRouter, wrapper::Parameters};
use rmcp::{Json, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use work::{Forecast, ForecastInput, Rows, RowsInput};

static ROUTER: LazyLock<ToolRouter<Weather>> = LazyLock::new(|| {
    let mut router = Weather::tool_router();
    for name in work::copies() {
        let mut copy = router.map["get_forecast"].clone();
        copy.attr.name = name.into();
        router.add_route(copy);
    }
    router
});

#[derive(Clone)]
struct Weather;

#[tool_router]
impl Weather {
    #[tool(description = work::FORECAST, annotations(read_only_hint = true))]
    async fn get_forecast(&self, Parameters(input): Parameters<ForecastInput>) -> Json<Forecast> {
        Json(work::forecast(input))
    }

    #[tool(description = work::FORECAST, annotations(read_only_hint = true))]
    fn get_forecast_sync(&self, Parameters(input): Parameters<ForecastInput>) -> Json<Forecast> {
        Json(work::forecast(input))
    }

    #[tool(description = work::ROWS, annotations(read_only_hint = true))]
    async fn list_rows(&self, Parameters(input): Parameters<RowsInput>) -> Json<Rows> {
        Json(work::rows(input))
    }
}

#[tool_handler(router = ROUTER)]
impl ServerHandler for Weather {}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    #[cfg(feature = "http")]
    if let Some(address) = std::env::args().nth(2) {
        use axum::serve::ListenerExt;
        use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
        use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

        let config = StreamableHttpServerConfig::default().with_json_response(true);
        let sessions = LocalSessionManager::default().into();
        let service = StreamableHttpService::new(|| Ok(Weather), sessions, config);
        let listener = tokio::net::TcpListener::bind(address).await?;
        let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap());
        let app = axum::Router::new().route_service("/mcp", service);
        return Ok(axum::serve(listener, app).await?);
    }
    Weather
        .serve(rmcp::transport::io::stdio_pipes())
        .await?
        .waiting()
        .await?;
    Ok(())
}
