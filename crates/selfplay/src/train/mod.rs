//! `tianyuan-selfplay train`, and its halves, `learner` and `worker`.

mod chronicle;
mod learning;
mod limit;
mod playing;
mod progress;
mod rating;
mod saving;
mod stats;
mod threads;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::builder::BoolishValueParser;
use tianyuan_service::telemetry;
use toml::Table;

use crate::config::{Config, parse_assignments, read_preset};
use crate::net::{Backend, DeviceChoice, Model};
use crate::run::{self, Run};
use learning::Learning;
use limit::Limit;
use progress::Progress;
use stats::Stats;
use threads::Training;

/// Kept back from `--minutes`, for loading libtorch and for the last rating and save.
const CLOSING_TIME: Duration = Duration::from_millis(1200);

/// Which halves of training a process does.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Both,
    Learner,
    Worker,
}

impl Role {
    fn plays(self) -> bool {
        self != Role::Learner
    }

    fn learns(self) -> bool {
        self != Role::Worker
    }
}

#[derive(clap::Args)]
pub struct Train {
    /// The run: a folder, or s3://BUCKET/PREFIX. If it holds a run, training goes on from there
    #[arg(long, env = "TIANYUAN_RUN", value_name = "DIR_OR_URL", value_parser = run::location)]
    run: PathBuf,
    /// A TOML preset, or the name of a built-in one: 9x9, 13x13 or 19x19, perhaps with -gpu. What it leaves out comes from the run, or else from 9x9
    #[arg(long, env = "TIANYUAN_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// Change a setting, such as net.blocks=4. Repeat it, or separate several by commas
    #[arg(long, env = "TIANYUAN_SET", value_name = "KEY=VALUE", value_parser = parse_assignments)]
    set: Vec<Table>,
    /// Stop after so long, and fit the schedule to that. Without a limit, go on until stopped
    #[arg(long, env = "TIANYUAN_MINUTES", value_name = "N", value_parser = minutes, allow_negative_numbers = true)]
    minutes: Option<Duration>,
    /// Stop after so many games. On a CPU, with --threads 1 and a seed, such a run repeats exactly
    #[arg(long, env = "TIANYUAN_GAMES", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// Seeds the first weights and the games
    #[arg(long, env = "TIANYUAN_SEED", value_name = "S")]
    seed: Option<u32>,
    /// Start a new run from a model of any board: a file, another run's newest, or built-in
    #[arg(long, env = "TIANYUAN_INIT", value_name = "MODEL", value_parser = run::location)]
    init: Option<PathBuf>,
    /// The threads to use [default: one a core]
    #[arg(long, env = "TIANYUAN_THREADS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Where the net runs
    #[arg(long, env = "TIANYUAN_DEVICE", default_value = "auto")]
    device: DeviceChoice,
    /// Where to serve /metrics [default: 127.0.0.1:9465; a learner or a worker takes the next free port from 9467]
    #[arg(long, env = "TIANYUAN_METRICS", value_parser = telemetry::resolve)]
    metrics: Option<SocketAddr>,
    /// Write logs and progress as one JSON object a line
    #[arg(long, env = "TIANYUAN_LOG_JSON", value_parser = BoolishValueParser::new())]
    log_json: bool,
}

fn minutes(text: &str) -> anyhow::Result<Duration> {
    let time = Duration::try_from_secs_f64(60.0 * text.parse::<f64>()?).ok();
    time.filter(|time| !time.is_zero()).context("it must be more than 0")
}

impl Train {
    pub fn train(self) -> anyhow::Result<()> {
        self.run_learner(Role::Both)
    }

    pub fn learn(self) -> anyhow::Result<()> {
        self.run_learner(Role::Learner)
    }

    fn run_learner(self, role: Role) -> anyhow::Result<()> {
        let start = Instant::now();
        telemetry::start_logs(self.log_json);
        let stop = stop_flag()?;
        let init = self.init.as_deref().map(|path| Model::open(Some(path))).transpose()?;
        let config = &self.resolve_config()?;
        let backend = Backend::choose(self.device, config.net.precision, config.net.inference)?;
        let metrics = self.start_metrics(role)?;

        let time = self.minutes.map(|time| time - CLOSING_TIME.min(time / 10));
        let limit = Limit { start, time, games: self.games };

        let (run, stats) = (Run::claim(&self.run, config)?, &Stats::new());
        let mut learning = Learning::resume(&run, config, stats, backend, init)?;
        learning.save_all(Duration::ZERO)?;
        let (threads, first) = (crate::threads(self.threads), learning.published());
        tracing::info!(
            run = %self.run.display(),
            board = %config.game.size,
            net = %first.model.shape,
            device = ?backend.device,
            precision = ?backend.kind,
            int8 = backend.int8,
            threads,
            metrics = %format_args!("http://{metrics}/metrics"),
            report = %run.report_path().display(),
            "training"
        );

        let progress = Progress::new(role, limit, learning.games(), self.log_json);
        let training = Training::new(config, backend, limit, &stop, stats, first);
        if let Err(error) = training.run(&mut learning, threads, role.plays(), progress) {
            // The weights may be what went wrong, so only the games are kept.
            learning.save_games().unwrap_or_else(|error| {
                tracing::warn!("the newest games are lost, unless workers stored them: {error:#}")
            });
            return Err(error.context("training stopped, and will go on from its last checkpoint"));
        }
        let model = learning.save_all(CLOSING_TIME / 4)?;
        tracing::info!(games = learning.games(), model = %model.display(), "saved");
        Ok(())
    }

    fn start_metrics(&self, role: Role) -> anyhow::Result<SocketAddr> {
        const PORTS: std::ops::Range<u16> = 9465..10_465;
        let on = |port| SocketAddr::from(([127, 0, 0, 1], port));
        // The second is the engine's.
        let mut others = PORTS.skip(2).filter(|_| role != Role::Both && self.metrics.is_none());
        telemetry::start_metrics(self.metrics.unwrap_or(on(PORTS.start)))
            .or_else(|error| {
                others.find_map(|port| telemetry::start_metrics(on(port)).ok()).ok_or(error)
            })
            .map_err(|error| anyhow::anyhow!("{error}; --metrics 127.0.0.1:0 takes a free port"))
    }

    /// Reads and checks every setting before anything is written.
    fn resolve_config(&self) -> anyhow::Result<Config> {
        let stored = Run::settings(&self.run)?;
        let mut layers = Vec::from_iter(stored.clone());
        if let Some(path) = &self.config {
            let read = || run::without_version(read_preset(path)?);
            layers.push(read().with_context(|| format!("cannot read {}", path.display()))?);
        }
        let mut config = Config::layered(layers.into_iter().chain(self.set.clone()))?;
        config.seed = self.seed.unwrap_or(config.seed);
        let sets_rate = |set: &Table| set.get("learner").and_then(|it| it.get("rate")).is_some();
        let stored = stored.map(|stored| Config::layered([stored])).transpose()?;
        // The command that began a run must not raise its rate to the preset's when it is repeated.
        if self.init.is_some() && !self.set.iter().any(sets_rate) {
            config.learner.rate =
                stored.as_ref().map_or(config.learner.init_rate, |stored| stored.learner.rate);
        }
        if let Some(stored) = &stored {
            config.check_continues(stored)?;
            for change in config.changes_from(stored)? {
                tracing::info!("setting {change}");
            }
        }
        Ok(config)
    }
}

/// A flag that Ctrl-C or SIGTERM raises. Until then, a store that is away is waited for.
fn stop_flag() -> anyhow::Result<Arc<AtomicBool>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let signal = {
        let _inside = runtime.enter();
        telemetry::stop_signal()?
    };
    let stop = Arc::new(AtomicBool::new(false));
    run::wait_for_stores_until(stop.clone());
    let raised = stop.clone();
    std::thread::spawn(move || {
        runtime.block_on(signal);
        raised.store(true, Ordering::Relaxed);
    });
    Ok(stop)
}
