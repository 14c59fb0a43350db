//! `tianyuan-selfplay serve`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use anyhow::ensure;
use clap::builder::BoolishValueParser;
use tianyuan_service::server::{self, Engine, Task};
use tianyuan_service::{proto, telemetry};

use crate::net::{Backend, DeviceChoice, Inference, Model, Precision, use_threads};
use crate::player::{DEFAULT_VISITS, MOST_VISITS, ModelPlayer, area_komi};
use crate::search::Line;

const RELOAD_EVERY: Duration = Duration::from_secs(2);
/// Between two looks at whether the caller is still there.
const VISITS_BETWEEN_LOOKS: u32 = 32;

#[derive(clap::Args)]
pub struct Serve {
    /// A model file, or a run, whose newest model it follows [default: the built-in 9x9 model]
    #[arg(long, env = "TIANYUAN_MODEL", value_name = "FILE_OR_RUN")]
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
    /// The visit limit of a request
    #[arg(long, env = "TIANYUAN_MAX_VISITS", value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_VISITS)))]
    max_visits: u32,
    /// Where the net runs
    #[arg(long, env = "TIANYUAN_DEVICE", default_value = "cpu")]
    device: DeviceChoice,
    /// What runs it
    #[arg(long, env = "TIANYUAN_INFERENCE", default_value = "auto")]
    inference: Inference,
    /// Write logs as one JSON object a line
    #[arg(long, env = "TIANYUAN_LOG_JSON", value_parser = BoolishValueParser::new())]
    log_json: bool,
    #[command(flatten)]
    flags: server::Flags,
}

type Newest = Arc<RwLock<Arc<Model>>>;

impl Serve {
    #[tokio::main]
    pub async fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(self.log_json);
        ensure!(self.visits <= self.max_visits, "--visits is past --max-visits");
        let stop = telemetry::stop_signal()?;
        // A run's store has a runtime of its own, which must not be entered from this one.
        let model = tokio::task::block_in_place(|| Model::open(self.model.as_deref()))?;
        let engine = ModelEngine {
            model: Arc::new(RwLock::new(Arc::new(model))),
            built_in: Arc::new(Model::open(None)?),
            backend: Backend::choose(self.device, Precision::Fp32, self.inference)?,
            visits: self.visits,
            visit_limit: self.max_visits,
        };
        if let Some(run) = self.model.filter(|path| crate::run::may_be_run(path)) {
            let newest = engine.model.clone();
            std::thread::spawn(move || follow(run, newest));
        }
        let config = self.flags.listen(self.listen, "tianyuan-engine").await?;
        let metrics = telemetry::start_metrics(self.metrics)?;
        tracing::info!(grpc = %config.address()?, metrics = %format_args!("http://{metrics}/metrics"), "serving");
        server::serve_engine(engine, config, stop).await;
        tracing::info!("stopped");
        Ok(())
    }
}

fn follow(run: PathBuf, newest: Newest) {
    loop {
        std::thread::sleep(RELOAD_EVERY);
        match Model::open(Some(&run)) {
            Ok(model) => *newest.write().expect("a swap does not panic") = Arc::new(model),
            Err(error) => tracing::warn!("keeping the model that it has: {error:#}"),
        }
    }
}

struct ModelEngine {
    model: Newest,
    built_in: Arc<Model>,
    backend: Backend,
    visits: u32,
    visit_limit: u32,
}

impl Engine for ModelEngine {
    fn visit_limit(&self) -> u32 {
        self.visit_limit
    }

    /// Each request has a new player, so that its answer does not depend on the ones before.
    fn analyze(
        &self,
        Task { game, komi, handicap, visits, built_in, abandoned }: Task,
    ) -> proto::Analysis {
        use_threads(1);
        let served = self.model.read().expect("a swap does not panic").clone();
        let model = if built_in { self.built_in.clone() } else { served };
        let mut player = ModelPlayer::new(&model, self.backend, 0);
        player.look_at(&game, area_komi(game.rules(), komi, handicap), &[]);
        let visits = visits.unwrap_or(self.visits);
        for reached in
            (VISITS_BETWEEN_LOOKS..visits).step_by(VISITS_BETWEEN_LOOKS as usize).chain([visits])
        {
            if player.search_to(reached) < reached || abandoned.is_set() {
                break;
            }
        }
        let thought = player.thought();
        let describe = |line: &Line| {
            let variation = thought.variation(line);
            proto::MoveAnalysis {
                r#move: variation[0].clone(),
                visits: line.visits,
                win_rate: line.value.win_rate(),
                lead: line.value.lead,
                prior: line.prior,
                least_win_rate: line.least_win_rate(),
                variation,
            }
        };
        proto::Analysis {
            to_move: proto::Color::from(game.to_move()).into(),
            win_rate: thought.value.win_rate(),
            lead: thought.value.lead,
            visits: thought.visits,
            moves: thought.lines.iter().map(describe).collect(),
            choice: thought.choice.to_string(),
            resign: thought.would_resign,
            model_steps: model.steps,
            ownership: thought.ownership,
        }
    }
}
