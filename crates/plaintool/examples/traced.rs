//! A server that exports a span for each call to an OpenTelemetry collector.
//!
//! ```sh
//! OTEL_EXPORTER_OTLP_ENDPOINT=http://localhost:4318 cargo run --example traced
//! ```

use opentelemetry::{propagation::TextMapPropagator, trace::TracerProvider};
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::{Resource, propagation::TraceContextPropagator, trace::SdkTracerProvider};
use plaintool::prelude::*;
use tracing::Level;
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

/// Count the words in a text.
///
/// Use it when the user asks how long a text is. Read-only. Returns: `result`, the number of words.
#[tool(reads, stable)]
fn count_words(
    /// The text to count in.
    text: String,
) -> usize {
    tracing::info_span!("split").in_scope(|| text.split_whitespace().count())
}

fn main() -> Result<ExitCode> {
    #[allow(deprecated, reason = "ring builds with only a C compiler")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let provider = SdkTracerProvider::builder()
        .with_batch_exporter(SpanExporter::builder().with_http().build()?)
        .with_resource(Resource::builder().with_service_name("traced").build())
        .build();
    tracing_subscriber::registry()
        .with(
            Targets::new()
                .with_default(Level::INFO)
                .with_target("rmcp", Level::ERROR),
        )
        .with(tracing_opentelemetry::layer().with_tracer(provider.tracer("traced")))
        .with(fmt::layer().with_writer(std::io::stderr))
        .init();

    let status = Server::new("traced")
        .tools(tools![count_words])
        .continue_traces(|span, fields| {
            let _ = span.set_parent(TraceContextPropagator::new().extract(fields));
        })
        .run();
    provider.shutdown()?;
    Ok(status)
}
