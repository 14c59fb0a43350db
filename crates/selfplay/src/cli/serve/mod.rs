//! `tianyuan-selfplay serve`.

mod following;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use clap::builder::BoolishValueParser;
use tianyuan_selfplay::eval::LoadedNet;
use tianyuan_selfplay::model::Model;
use tianyuan_selfplay::play::{DEFAULT_VISITS, MOST_VISITS};
use tianyuan_selfplay::{run, threads};
use tianyuan_service::{server, telemetry};

use super::engine::{Effort, ModelEngine, REVIEW_VISITS, name_of};
use super::flags::PlayFlags;
use following::Newest;

#[derive(clap::Args)]
pub struct Serve {
    /// A model file, or a run, whose first model it waits for and whose newest it follows [default: the built-in model]
    #[arg(long, env = "TIANYUAN_MODEL", value_name = "FILE_OR_RUN", value_parser = run::location)]
    model: Option<PathBuf>,
    /// Where to serve gRPC and JSON
    #[arg(long, env = "TIANYUAN_LISTEN", default_value = "127.0.0.1:50052", value_parser = telemetry::resolve)]
    listen: SocketAddr,
    /// Where to serve /metrics
    #[arg(long, env = "TIANYUAN_METRICS", default_value = "127.0.0.1:9466", value_parser = telemetry::resolve)]
    metrics: SocketAddr,
    /// Positions to look at where a request does not say
    #[arg(long, env = "TIANYUAN_VISITS", value_name = "N", default_value_t = DEFAULT_VISITS, value_parser = clap::value_parser!(u32).range(1..))]
    visits: u32,
    /// The same for each position of a review
    #[arg(long, env = "TIANYUAN_REVIEW_VISITS", value_name = "N", default_value_t = REVIEW_VISITS, value_parser = clap::value_parser!(u32).range(1..))]
    review_visits: u32,
    /// The visit limit of a request
    #[arg(long, env = "TIANYUAN_MAX_VISITS", value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_VISITS)))]
    max_visits: u32,
    #[command(flatten)]
    play: PlayFlags,
    /// Write logs as one JSON object a line
    #[arg(long, env = "TIANYUAN_LOG_JSON", value_parser = BoolishValueParser::new())]
    log_json: bool,
    #[command(flatten)]
    flags: server::Flags,
}

impl Serve {
    #[tokio::main]
    pub async fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(self.log_json);
        ensure!(self.visits <= self.max_visits, "--visits is past --max-visits");
        let (mut stop, backend) = (Box::pin(telemetry::stop_signal()?), self.play.backend()?);
        let style = self.play.style(&backend, usize::MAX)?;
        // The requests of all cores share a device's batches.
        let capacity = threads(None::<u16>) * style.leaves.div_ceil(2);
        let load = move |model: Model| LoadedNet::new(&backend, model, capacity);
        let built_in = load(Model::built_in())?;
        let name = name_of(self.model.as_deref());
        let Some(model) = Newest::follow(self.model, load, &mut stop).await? else {
            tracing::info!("stopped");
            return Ok(());
        };
        let (visits, visit_limit) = (self.visits, self.max_visits);
        let effort = Effort {
            style,
            visits,
            review_visits: self.review_visits.min(visit_limit),
            visit_limit,
        };
        let engine =
            ModelEngine { served: (Box::new(move || model.get()), name), built_in, effort };
        let metrics = telemetry::start_metrics(self.metrics);
        let config =
            self.flags.listen(self.listen, "tianyuan-engine", Duration::from_secs(10)).await?;
        // A second server fails on both ports, and the main one says more.
        let metrics = metrics?;
        tracing::info!(grpc = %config.address()?, metrics = %format_args!("http://{metrics}/metrics"), "serving");
        server::serve_engine(engine, config, stop).await;
        tracing::info!("stopped");
        Ok(())
    }
}
