//! `tianyuan serve`.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Context;
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use tianyuan_service::server::{self, Limits};
use tianyuan_service::telemetry;
use tokio::net::TcpListener;

use crate::Exit;

#[derive(clap::Args)]
pub struct Serve {
    /// Where to serve gRPC
    #[arg(long, env = "TIANYUAN_LISTEN", default_value = "127.0.0.1:50051", value_parser = telemetry::resolve)]
    listen: SocketAddr,
    /// Where to serve /metrics
    #[arg(long, env = "TIANYUAN_METRICS", default_value = "127.0.0.1:9464", value_parser = telemetry::resolve)]
    metrics: SocketAddr,
    /// Write logs as one JSON object a line. RUST_LOG sets the level
    #[arg(long, env = "TIANYUAN_LOG_JSON", value_parser = BoolishValueParser::new())]
    log_json: bool,
    /// The request limit, in bytes
    #[arg(long, env = "TIANYUAN_MAX_REQUEST_BYTES", default_value_t = Limits::default().request_bytes, value_parser = positive())]
    max_request_bytes: usize,
    /// The batch limit, in questions
    #[arg(long, env = "TIANYUAN_MAX_BATCH", default_value_t = Limits::default().batch_questions, value_parser = positive())]
    max_batch: usize,
    /// How long calls under way may take to finish after Ctrl-C or SIGTERM
    #[arg(long, env = "TIANYUAN_DRAIN_SECONDS", default_value_t = Limits::default().drain.as_secs())]
    drain_seconds: u64,
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

impl Serve {
    #[tokio::main]
    pub async fn run(self) -> anyhow::Result<Exit> {
        telemetry::start_logs(self.log_json);
        let stop = telemetry::stop_signal()?;
        let listener = TcpListener::bind(self.listen)
            .await
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        let metrics = telemetry::start_metrics(self.metrics)?;

        let mut limits = Limits::default();
        limits.request_bytes = self.max_request_bytes;
        limits.batch_questions = self.max_batch;
        limits.drain = Duration::from_secs(self.drain_seconds);
        tracing::info!(grpc = %listener.local_addr()?, metrics = %format_args!("http://{metrics}/metrics"), "serving");
        server::serve(listener, limits, stop).await?;
        tracing::info!("stopped");
        Ok(Exit::Success)
    }
}
