//! tower-mcp, with `TCP_NODELAY`. It has no sync handlers, so both forecast tools are async.

#[path = "../../work.rs"]
mod work;

use tower_mcp::{BoxError, CallToolResult, McpRouter, StdioTransport, Tool, ToolBuilder};

/// Compact text beside the structured value, as the other servers send.
fn answer(value: impl serde::Serialize) -> tower_mcp::Result<CallToolResult> {
    let mut result = CallToolResult::text(serde_json::to_string(&value)?);
    result.structured_content = Some(serde_json::to_value(&value)?);
    Ok(result)
}

fn forecast_tool(name: impl Into<String>) -> Tool {
    ToolBuilder::new(name)
        .description(work::FORECAST)
        .read_only()
        .output_schema_for::<work::Forecast>()
        .handler(|input| async move { answer(work::forecast(input)) })
        .build()
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let list_rows = ToolBuilder::new("list_rows")
        .description(work::ROWS)
        .read_only()
        .output_schema_for::<work::Rows>()
        .handler(|input| async move { answer(work::rows(input)) })
        .build();
    let router = McpRouter::new()
        .server_info("weather", "1.0.0")
        .tool(forecast_tool("get_forecast"))
        .tool(forecast_tool("get_forecast_sync"))
        .tool(list_rows)
        .tools(work::copies().map(forecast_tool));

    #[cfg(feature = "http")]
    if let Some(address) = std::env::args().nth(2) {
        use axum::serve::ListenerExt;

        let listener = tokio::net::TcpListener::bind(address).await?;
        let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap());
        let app = tower_mcp::HttpTransport::new(router).into_router_at("/mcp");
        return Ok(axum::serve(listener, app).await?);
    }
    Ok(StdioTransport::new(router).run().await?)
}
