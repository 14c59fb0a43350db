//! `tianyuan-selfplay bench`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use serde::Serialize;
use tianyuan_rules::Size;
use tianyuan_selfplay::eval::{
    Backend, Batch, Device, DeviceChoice, Evaluator, Inference, LoadedNet, Precision,
};
use tianyuan_selfplay::features::{Symmetries, random_positions};
use tianyuan_selfplay::model::Model;
use tianyuan_selfplay::threads;
use tianyuan_selfplay::train::{
    self, Config, LearnerProfile, SelfPlayProfile, Settings, parse_assignments,
};
use tianyuan_selfplay::{Random, run};
use tianyuan_service::telemetry;
use toml::Table;

use super::flags::DEVICE_HELP;

const BATCHES: [usize; 4] = [1, 16, 64, 256];
/// Those that only a GPU is given too.
const LARGE_BATCHES: [usize; 2] = [1024, 4096];
const ROUNDS: u32 = 5;

#[derive(clap::Args)]
pub struct Bench {
    /// A model file, or a run for its newest model [default: the built-in model, or with --config or --set a new net by those settings]
    #[arg(long, value_name = "FILE_OR_RUN", value_parser = run::location)]
    model: Option<PathBuf>,
    /// The board [default: the model's]
    #[arg(long)]
    size: Option<Size>,
    #[arg(long, default_value = "cpu", help = DEVICE_HELP)]
    device: DeviceChoice,
    /// The settings of self-play and the learner, as for train
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Change one of those settings
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_assignments)]
    set: Vec<Table>,
    /// The threads of self-play and of the learner [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// How long to measure self-play, and the learner. Each figure of the net alone takes a fifth of it
    #[arg(long, value_name = "N", default_value = "5", value_parser = |text: &str| super::train::duration(text, 1.0))]
    seconds: Duration,
    /// Print one line of JSON for each figure
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct NetAlone {
    batch: usize,
    evaluations_per_second: f64,
}

impl Bench {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        let device = self.device.find()?;
        let (config, model) = self.subject(device)?;
        self.measure_net(device, &model)?;

        let (net, cores) = (config.net, threads(self.threads));
        let backend = Backend::choose(DeviceChoice::Given(device), net.precision, net.inference)?;
        let found = train::profile_self_play(&config, &backend, &model, cores, self.seconds)?;
        self.print("self-play", &found, describe_self_play(&found))?;
        if cfg!(feature = "torch") {
            let found = train::profile_learner(&config, &backend, &model, cores, self.seconds)?;
            let LearnerProfile { batch, evaluations_per_second: trained, loaded_per_second } =
                found;
            let text = format!(
                "learner   batch {batch:4}  {trained:8} samples a second; its loader can make {loaded_per_second}"
            );
            self.print("learner", &found, text)?;
        }
        Ok(())
    }

    /// The settings, and the net on the board that is measured.
    fn subject(&self, device: Device) -> anyhow::Result<(Config, Model)> {
        let mut settings =
            Settings { config: self.config.clone(), set: self.set.clone(), seed: None };
        let is_new = self.model.is_none() && (self.config.is_some() || !self.set.is_empty());
        let model = train::open_model(self.model.as_deref())?;
        if let Some(size) = self.size.or((!is_new).then_some(model.terms.size)) {
            settings.set.push(parse_assignments(&format!("game.size={size}"))?);
        }
        let config = settings.for_new_run(device.is_queued())?;
        let (rng, symmetric) = (&mut Random::seed_from_u64(0), config.net.symmetric);
        let model = match is_new {
            true => Model::random(
                config.net.design,
                config.shape(),
                config.game.first(),
                symmetric,
                rng,
            ),
            false => Model { terms: config.game.first(), ..model },
        };
        Ok((config, model))
    }

    /// Each way to run the net, on one thread and with its input ready.
    fn measure_net(&self, device: Device, model: &Model) -> anyhow::Result<()> {
        let (is_card, mut paths) = (matches!(device, Device::Cuda(_)), Vec::new());
        if cfg!(feature = "torch") && !matches!(device, Device::Simulated(_)) {
            let fp16 = is_card.then_some(Precision::Fp16);
            for precision in [Precision::Fp32, Precision::Bf16].into_iter().chain(fp16) {
                let backend =
                    Backend::choose(DeviceChoice::Given(device), precision, Inference::Tch)?;
                paths.push((format!("tch {precision}"), backend));
            }
        }
        paths.push(("int8".into(), Backend::int8()));
        let load =
            |(_, backend): &(_, _)| Ok(LoadedNet::new(backend, model.clone(), 1)?.evaluator());
        let mut evaluators = paths.iter().map(load).collect::<anyhow::Result<Vec<_>>>()?;
        for batch in BATCHES.into_iter().chain(LARGE_BATCHES.into_iter().filter(|_| is_card)) {
            if batch == LARGE_BATCHES[0] {
                evaluators.pop();
            }
            // Taking turns, and the best of each, keeps a busy moment from falling on one path.
            let mut best = vec![0.0f64; evaluators.len()];
            for _ in 0..ROUNDS {
                for (best, evaluator) in best.iter_mut().zip(&mut evaluators) {
                    let time = self.seconds / (5 * ROUNDS);
                    *best = best.max(rate(evaluator.as_mut(), model, batch, time)?.round());
                }
            }
            for ((path, _), rate) in paths.iter().zip(best) {
                let text = format!("{path:8}  batch {batch:4}  {rate:8} evaluations a second");
                self.print(path, &NetAlone { batch, evaluations_per_second: rate }, text)?;
            }
        }
        Ok(())
    }

    fn print(&self, path: &str, figures: &impl Serialize, text: String) -> anyhow::Result<()> {
        let mut json = serde_json::to_value(figures)?;
        json["path"] = path.into();
        Ok(writeln!(io::stdout(), "{}", if self.json { json.to_string() } else { text })?)
    }
}

fn describe_self_play(found: &SelfPlayProfile) -> String {
    let SelfPlayProfile { threads, batch, evaluations_per_second, simulations_per_second, .. } =
        found;
    let [search, encoding, net] =
        [found.search_share, found.encoding_share, found.net_share].map(|share| 100.0 * share);
    let device = found.device_idle_share.zip(found.batch_fill).map(|(idle, fill)| {
        format!(
            "\n  the device is idle {:.0}% of the time, and its batches are {:.0}% full",
            100.0 * idle,
            100.0 * fill
        )
    });
    format!(
        "self-play batch {batch:4}  {evaluations_per_second:8} evaluations a second; {simulations_per_second} with the cache\n  \
         time on its threads ({threads}): search {search:.0}%, encoding {encoding:.0}%, the net {net:.0}%{}",
        device.unwrap_or_default()
    )
}

fn rate(
    evaluator: &mut dyn Evaluator,
    model: &Model,
    count: usize,
    time: Duration,
) -> anyhow::Result<f64> {
    let (encoder, size) = (model.design.encoder, model.terms.size);
    let (mut batch, symmetries) = (Batch::new(size), Symmetries::of(size));
    for packed in random_positions(encoder, size, count) {
        encoder.unpack(&packed, symmetries.pick(0), &mut batch.inputs);
    }
    let mut evaluate = |batch| {
        evaluator.submit(batch);
        evaluator.collect()
    };
    // The first call of each shape compiles its kernels.
    batch = evaluate(batch)?;
    let (start, mut done) = (Instant::now(), 0);
    while done == 0 || start.elapsed() < time {
        batch = evaluate(batch)?;
        done += count;
    }
    Ok(done as f64 / start.elapsed().as_secs_f64())
}
