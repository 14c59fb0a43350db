//! `tianyuan serve`.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use http::{HeaderValue, Uri};
use tianyuan_service::server::{self, Config, Database, GameConfig, Games, Limits, StoreError};
use tianyuan_service::telemetry;
use tokio::net::TcpListener;
use tonic::transport::Endpoint;

use crate::Exit;

#[derive(clap::Args)]
pub struct Serve {
    /// Where to serve gRPC, JSON and the page
    #[arg(long, env = "TIANYUAN_LISTEN", default_value = "127.0.0.1:50051", value_parser = telemetry::resolve)]
    listen: SocketAddr,
    /// Where to serve /metrics
    #[arg(long, env = "TIANYUAN_METRICS", default_value = "127.0.0.1:9464", value_parser = telemetry::resolve)]
    metrics: SocketAddr,
    /// Where games are stored: a SQLite file, or postgres://USER:PASSWORD@HOST/NAME [default: tianyuan.db]
    #[arg(long, env = "TIANYUAN_DB", value_name = "URL", hide_env_values = true)]
    db: Option<String>,
    /// A server of EngineService to play against, such as http://127.0.0.1:50052
    #[arg(long, env = "TIANYUAN_ENGINE", value_name = "URL", value_parser = engine)]
    engine: Option<Endpoint>,
    /// The open-game limit, across all replicas
    #[arg(long, env = "TIANYUAN_MAX_OPEN_GAMES", value_name = "N", default_value_t = 100_000)]
    max_open_games: u32,
    /// Delete games that have been over for this long [default: keep them]
    #[arg(long, env = "TIANYUAN_RETENTION_DAYS", value_name = "DAYS", value_parser = days)]
    retention_days: Option<Duration>,
    /// Another site whose pages may call, such as https://example.org, or *
    #[arg(long, env = "TIANYUAN_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    allow_origin: Vec<HeaderValue>,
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

fn engine(text: &str) -> anyhow::Result<Endpoint> {
    let url: Uri =
        if text.contains("://") { text.parse() } else { format!("http://{text}").parse() }?;
    ensure!(url.scheme_str() == Some("http"), "only http:// is spoken to an engine");
    Ok(url.into())
}

fn days(text: &str) -> anyhow::Result<Duration> {
    let time = Duration::try_from_secs_f64(text.parse::<f64>()? * 86_400.0)?;
    ensure!(!time.is_zero(), "leave the flag out to keep games, or give more than 0");
    Ok(time)
}

fn origin(text: &str) -> anyhow::Result<HeaderValue> {
    let text = text.trim().trim_end_matches('/');
    ensure!(
        text == "*" || text.contains("://"),
        "write it with its scheme, such as https://{text}"
    );
    Ok(text.to_ascii_lowercase().parse()?)
}

impl Serve {
    /// A database that may come up later, or that nobody asked for, does not keep `RulesService` down.
    async fn open_games(&self) -> anyhow::Result<Games> {
        // Parsed here, since clap would repeat a wrong value, password and all.
        let database: Database = self
            .db
            .as_deref()
            .unwrap_or("tianyuan.db")
            .parse()
            .map_err(|error| anyhow!("--db: {error}"))?;
        let (open_games, retention) = (self.max_open_games, self.retention_days);
        let config = GameConfig { database: database.clone(), open_games, retention };
        match Games::open(config).await {
            (_, Err(error))
                if matches!(error, StoreError::Format(_))
                    || self.db.is_some() && !database.is_remote() =>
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
        let listener = TcpListener::bind(self.listen)
            .await
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        let metrics = telemetry::start_metrics(self.metrics)?;

        let games = self.open_games().await?;

        let mut config = Config::default();
        config.limits.request_bytes = self.max_request_bytes;
        config.limits.batch_questions = self.max_batch;
        config.limits.drain = Duration::from_secs(self.drain_seconds);
        config.allowed_origins = self.allow_origin;
        let grpc = listener.local_addr()?;
        tracing::info!(%grpc, page = %format_args!("http://{grpc}/"), metrics = %format_args!("http://{metrics}/metrics"), "serving");
        server::serve(games, self.engine, listener, config, stop).await?;
        tracing::info!("stopped");
        Ok(Exit::Success)
    }
}
