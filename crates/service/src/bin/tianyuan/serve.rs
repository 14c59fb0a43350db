//! `tianyuan serve`.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use clap::builder::BoolishValueParser;
use tianyuan_service::server::{self, Config, EngineProxy, EngineSource, GameConfig, Games};
use tianyuan_service::telemetry;

use crate::Exit;
use crate::database::DatabaseFlag;

#[derive(clap::Args)]
pub struct Serve {
    /// Where to serve gRPC, JSON and the page
    #[arg(long, env = "TIANYUAN_LISTEN", default_value = "127.0.0.1:50051", value_parser = telemetry::resolve)]
    listen: SocketAddr,
    /// Where to serve /metrics
    #[arg(long, env = "TIANYUAN_METRICS", default_value = "127.0.0.1:9464", value_parser = telemetry::resolve)]
    metrics: SocketAddr,
    #[command(flatten)]
    database: DatabaseFlag,
    /// The engine that plays and reviews: a server of EngineService, such as http://127.0.0.1:50052, or
    /// 'katago:COMMAND', which starts KataGo's analysis engine
    #[arg(long, env = "TIANYUAN_ENGINE", value_name = "URL")]
    engine: Option<EngineSource>,
    /// How long the engine may take over a call that has no deadline of its own
    #[arg(long, env = "TIANYUAN_ENGINE_SECONDS", value_name = "S", default_value = "30", value_parser = server::some_seconds)]
    engine_seconds: Duration,
    /// The open-game limit, across all replicas
    #[arg(long, env = "TIANYUAN_MAX_OPEN_GAMES", value_name = "N", default_value_t = 100_000)]
    max_open_games: u32,
    /// Delete games that have been over for this long [default: keep them]
    #[arg(long, env = "TIANYUAN_RETENTION_DAYS", value_name = "DAYS", value_parser = days)]
    retention_days: Option<Duration>,
    /// Write logs as one JSON object a line. RUST_LOG sets the level
    #[arg(long, env = "TIANYUAN_LOG_JSON", value_parser = BoolishValueParser::new())]
    log_json: bool,
    #[command(flatten)]
    flags: server::Flags,
}

fn days(text: &str) -> anyhow::Result<Duration> {
    let time = Duration::try_from_secs_f64(text.parse::<f64>()? * 86_400.0)?;
    ensure!(!time.is_zero(), "leave the flag out to keep games, or give more than 0");
    Ok(time)
}

impl Serve {
    /// A database that may come up later, or that nobody asked for, does not keep `RulesService` down.
    async fn open_games(
        &self,
        engine: &Arc<EngineProxy>,
        server: &Config,
    ) -> anyhow::Result<Games> {
        let database = self.database.parse()?;
        let (open_games, retention) = (self.max_open_games, self.retention_days);
        let config = GameConfig { database: database.clone(), open_games, retention };
        match Games::open(config, engine, server).await {
            (_, Err(error))
                if error.is_lasting() || self.database.is_given() && !database.is_remote() =>
            {
                Err(anyhow!("cannot open the games in {database}: {error}"))
            }
            (games, _) => Ok(games),
        }
    }

    #[tokio::main]
    pub async fn run(self) -> anyhow::Result<Exit> {
        telemetry::start_logs(self.log_json);
        let stop = telemetry::stop_signal()?;
        let metrics = telemetry::start_metrics(self.metrics);
        let config = self.flags.listen(self.listen, "tianyuan", Duration::from_millis(500)).await?;
        // A second server fails on both ports, and the main one says more.
        let metrics = metrics?;
        let engine = EngineProxy::new(self.engine.clone(), self.engine_seconds, &config)?;
        let games = self.open_games(&engine, &config).await?;
        let (grpc, scheme) = (config.address()?, config.scheme());
        tracing::info!(%grpc, page = %format_args!("{scheme}://{grpc}/"), metrics = %format_args!("http://{metrics}/metrics"), "serving");
        server::serve(games, engine, config, stop).await;
        tracing::info!("stopped");
        Ok(Exit::Success)
    }
}
