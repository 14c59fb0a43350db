//! A span for each call, sent to an OpenTelemetry collector. It joins the caller's trace.

use std::time::Duration;

use http::{HeaderMap, Uri};
use opentelemetry::propagation::{Extractor, TextMapPropagator};
use opentelemetry::trace::{Span as _, SpanKind, Status, Tracer, TracerProvider};
use opentelemetry::{Context, KeyValue};
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider, Span};
use tonic::Code;

#[derive(Clone)]
pub(super) struct Traces {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
}

struct Headers<'a>(&'a HeaderMap);

impl Extractor for Headers<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.to_str().ok()
    }

    fn keys(&self) -> Vec<&str> {
        self.0.keys().map(http::HeaderName::as_str).collect()
    }
}

impl Traces {
    /// Spans wait in a bounded queue, so a collector that is away costs only them.
    pub fn start(collector: &Uri, service: &'static str) -> anyhow::Result<Traces> {
        let exporter =
            SpanExporter::builder().with_tonic().with_endpoint(collector.to_string()).build()?;
        let name = std::env::var("OTEL_SERVICE_NAME").unwrap_or_else(|_| service.into());
        let resource = Resource::builder().with_service_name(name).build();
        let provider = SdkTracerProvider::builder()
            .with_resource(resource)
            .with_batch_exporter(exporter)
            .build();
        Ok(Traces { tracer: provider.tracer("tianyuan"), provider })
    }

    /// Nothing of a request but its trace's context goes into the span.
    pub fn begin(&self, service: &str, method: &str, headers: &HeaderMap) -> Span {
        let caller =
            TraceContextPropagator::new().extract_with_context(&Context::new(), &Headers(headers));
        let attributes = [("rpc.system", "grpc"), ("rpc.service", service), ("rpc.method", method)];
        let span =
            self.tracer.span_builder(format!("{service}/{method}")).with_kind(SpanKind::Server);
        span.with_attributes(attributes.map(|(key, value)| KeyValue::new(key, value.to_owned())))
            .start_with_context(&self.tracer, &caller)
    }

    pub async fn flush(self) {
        let flush = move || self.provider.shutdown_with_timeout(Duration::from_secs(2));
        drop(tokio::task::spawn_blocking(flush).await);
    }
}

/// Returns the trace's id, for the log.
pub(super) fn end(mut span: Span, code: Code) -> String {
    use Code::{DataLoss, DeadlineExceeded, Internal, Unavailable, Unimplemented, Unknown};
    span.set_attribute(KeyValue::new("rpc.grpc.status_code", code as i64));
    if matches!(
        code,
        Unknown | DeadlineExceeded | Unimplemented | Internal | Unavailable | DataLoss
    ) {
        span.set_status(Status::error(code.description()));
    }
    span.span_context().trace_id().to_string()
}
