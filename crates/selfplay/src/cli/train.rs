//! `tianyuan-selfplay train`, and its halves, `learner` and `worker`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::builder::BoolishValueParser;
use tianyuan_selfplay::eval::DeviceChoice;
use tianyuan_selfplay::threads;
use tianyuan_selfplay::train::{self, Limit, Options, Settings, parse_assignments};
use tianyuan_selfplay::{report, run};
use tianyuan_service::telemetry;
use toml::Table;

use super::flags::DEVICE_HELP;

#[derive(clap::Args)]
pub struct Train {
    /// The run: a folder, or s3://BUCKET/PREFIX. If it holds a run, training goes on from there
    #[arg(long, env = "TIANYUAN_RUN", value_name = "DIR_OR_URL", value_parser = run::location)]
    run: PathBuf,
    /// A TOML preset, or the name of a built-in one: 9x9, 13x13 or 19x19, perhaps with -gpu; mixed; or alphazero. What it leaves out comes from the run, or else from 9x9. A new run on a GPU takes the -gpu one for its board unless this is given
    #[arg(long, env = "TIANYUAN_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// Change a setting, such as net.blocks=4. Repeat it, or separate several by commas
    #[arg(long, env = "TIANYUAN_SET", value_name = "KEY=VALUE", value_parser = parse_assignments)]
    set: Vec<Table>,
    /// Stop after so long, and fit the schedule to that. Without a limit, go on until stopped
    #[arg(long, env = "TIANYUAN_MINUTES", value_name = "N", value_parser = |text: &str| duration(text, 60.0), allow_negative_numbers = true)]
    minutes: Option<Duration>,
    /// Stop after so many games. On a CPU, with --threads 1 and a seed, such a run repeats exactly
    #[arg(long, env = "TIANYUAN_GAMES", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// Count --minutes and --games from the run's start, so that the same command finishes an interrupted budget on its schedule
    #[arg(long, env = "TIANYUAN_TOTAL", value_parser = BoolishValueParser::new())]
    total: bool,
    /// Seeds the first weights and the games
    #[arg(long, env = "TIANYUAN_SEED", value_name = "S")]
    seed: Option<u32>,
    /// Start a new run from a model of any board: a file, another run's newest, or built-in
    #[arg(long, env = "TIANYUAN_INIT", value_name = "MODEL", value_parser = run::location)]
    init: Option<PathBuf>,
    /// The threads to use [default: one a core]
    #[arg(long, env = "TIANYUAN_THREADS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[arg(long, env = "TIANYUAN_DEVICE", default_value = "auto", help = DEVICE_HELP)]
    device: DeviceChoice,
    /// Where to serve /metrics [default: 127.0.0.1:9465, or if that is taken the first free port from 9467]
    #[arg(long, env = "TIANYUAN_METRICS", value_parser = telemetry::resolve)]
    metrics: Option<SocketAddr>,
    /// Write logs and progress as one JSON object a line
    #[arg(long, env = "TIANYUAN_LOG_JSON", value_parser = BoolishValueParser::new())]
    log_json: bool,
}

#[derive(clap::Args)]
pub struct Learn {
    #[command(flatten)]
    train: Train,
    /// Take in no games, and train on all that the run holds already, such as imported ones
    #[arg(long, env = "TIANYUAN_STORED", value_parser = BoolishValueParser::new())]
    stored: bool,
}

impl Learn {
    pub fn run(self) -> anyhow::Result<()> {
        let learn = if self.stored { train::learn_from_stored } else { train::learn };
        learn(self.train.start()?, report::page)
    }
}

/// Reads a number of units, each of so many seconds.
pub fn duration(text: &str, unit: f64) -> anyhow::Result<Duration> {
    let time = Duration::try_from_secs_f64(unit * text.parse::<f64>()?).ok();
    time.filter(|time| !time.is_zero()).context("it must be more than 0")
}

impl Train {
    pub fn train(self) -> anyhow::Result<()> {
        train::train(self.start()?, report::page)
    }

    pub fn work(self) -> anyhow::Result<()> {
        ensure!(
            !self.total,
            "--total is for `train` and `learner`: a worker has no budget but its own"
        );
        train::work(self.start()?)
    }

    /// Starts the logs, the metrics and the watch for signals.
    fn start(self) -> anyhow::Result<Options> {
        let limit = Limit::new(self.minutes, self.games, self.total);
        telemetry::start_logs(self.log_json);
        Ok(Options {
            stop: stop_flag()?,
            init: self.init,
            metrics_url: format!("http://{}/metrics", start_metrics(self.metrics)?),
            run: self.run,
            settings: Settings { config: self.config, set: self.set, seed: self.seed },
            limit,
            threads: threads(self.threads),
            device: self.device,
            log_json: self.log_json,
        })
    }
}

fn start_metrics(asked: Option<SocketAddr>) -> anyhow::Result<SocketAddr> {
    const PORTS: std::ops::Range<u16> = 9465..10_465;
    let on = |port| SocketAddr::from(([127, 0, 0, 1], port));
    // The second is the engine's.
    let mut others = PORTS.skip(2).filter(|_| asked.is_none());
    telemetry::start_metrics(asked.unwrap_or(on(PORTS.start)))
        .or_else(|error| {
            others.find_map(|port| telemetry::start_metrics(on(port)).ok()).ok_or(error)
        })
        .map_err(|error| anyhow::anyhow!("{error}; --metrics 127.0.0.1:0 takes a free port"))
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
