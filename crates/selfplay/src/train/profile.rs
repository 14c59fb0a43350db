//! Where the time of self-play and of the learner goes, each run alone and with nothing stored.

use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::Config;
use super::selfplay::SelfPlayers;
use super::stats::Stats;
use super::threads::Threads;
use crate::eval::Backend;
use crate::model::Model;

/// The share of the time that goes by before anything is measured. First calls plan their kernels.
const WARM_UP: f64 = 0.25;

/// The three shares are of the self-play threads' time, and add up to 1.
#[derive(Debug, Serialize)]
pub struct SelfPlayProfile {
    /// Those that search.
    pub threads: usize,
    /// The positions that the net takes at once, on average.
    pub batch: u64,
    /// The positions that the net judged.
    pub evaluations_per_second: f64,
    /// Those, and the ones that the cache knew.
    pub simulations_per_second: f64,
    /// The tree and the rules.
    pub search_share: f64,
    /// Turning games into inputs.
    pub encoding_share: f64,
    /// Running the net, or waiting for the device.
    pub net_share: f64,
    /// The time in which a device had no batch.
    pub device_idle_share: Option<f64>,
    /// How full its batches were.
    pub batch_fill: Option<f64>,
}

/// The learner on made-up samples.
#[derive(Debug, Serialize)]
pub struct LearnerProfile {
    /// The samples of a step.
    pub batch: usize,
    /// The samples that it trains on.
    pub evaluations_per_second: f64,
    /// The samples that its loader can make ready, on a thread of its own.
    pub loaded_per_second: f64,
}

/// Plays by these settings with this model, on so many cores.
pub fn profile_self_play(
    config: &Config,
    backend: &Backend,
    model: &Model,
    cores: usize,
    time: Duration,
) -> anyhow::Result<SelfPlayProfile> {
    let (stats, stop) = (Stats::new(backend), AtomicBool::new(false));
    let players = &SelfPlayers::new(config, &stats, backend, model.clone(), cores)?;
    players.set_simulations(config.selfplay.simulations);
    let threads = &Threads::new(&stop);
    let [(start, before), (end, after)] = thread::scope(|scope| {
        for seed in 0..players.threads as u64 {
            let goes_on = || Ok(!threads.is_ending());
            threads.spawn(scope, "self-play", move || players.play(seed, goes_on, |_| Ok(())));
        }
        let mut evaluations = 0;
        let moments = [WARM_UP, 1.0].map(|share| {
            thread::sleep(time.mul_f64(share));
            while stats.totals().work.evaluations == evaluations && !threads.is_ending() {
                thread::sleep(time / 100);
            }
            let totals = stats.totals();
            evaluations = totals.work.evaluations;
            (Instant::now(), totals)
        });
        threads.end();
        moments
    });
    threads.result()?;
    let (time, playing, device) =
        (end - start, after.playing - before.playing, after.device - before.device);
    let evaluations = after.work.evaluations - before.work.evaluations;
    let cache_hits = after.work.cache_hits - before.work.cache_hits;
    let encoding_share = (after.work.encoding - before.work.encoding).div_duration_f64(playing);
    let net_share = (after.work.evaluating - before.work.evaluating).div_duration_f64(playing);
    let is_queued = device.batches > 0;
    Ok(SelfPlayProfile {
        threads: players.threads,
        batch: device
            .positions
            .checked_div(device.batches)
            .unwrap_or(config.selfplay.parallel_games as u64),
        evaluations_per_second: (evaluations as f64 / time.as_secs_f64()).round(),
        simulations_per_second: ((evaluations + cache_hits) as f64 / time.as_secs_f64()).round(),
        search_share: 1.0 - encoding_share - net_share,
        encoding_share,
        net_share,
        device_idle_share: is_queued.then(|| (1.0 - device.busy.div_duration_f64(time)).max(0.0)),
        batch_fill: is_queued.then(|| device.fill()),
    })
}

/// Trains this model by these settings, on so many cores. It needs the `torch` feature.
#[cfg(feature = "torch")]
pub fn profile_learner(
    config: &Config,
    backend: &Backend,
    model: &Model,
    cores: usize,
    time: Duration,
) -> anyhow::Result<LearnerProfile> {
    use rand::SeedableRng;

    use crate::learn::{Learner, Replay, made_up_samples};

    let (encoder, size, batch) =
        (model.design.encoder, config.game.first().size, config.learner.batch);
    let mut learner = Learner::new(config.learner, config.net.symmetric, backend, model)?;
    let (mut replay, mut rng) =
        (Replay::new(config.learner, encoder), crate::Random::seed_from_u64(0));
    replay.add(made_up_samples(encoder, size, 1024));
    let mut measure = |time| {
        let (start, mut samples, mut loading) = (Instant::now(), 0.0, Duration::ZERO);
        let loaded = learner.loader().load(replay.draw(batch, &mut rng));
        while samples == 0.0 || start.elapsed() < time {
            learner.step(&loaded, 0.0, cores)?;
            samples += batch as f64;
        }
        // This waits for the device.
        learner.snapshot(false)?.losses()?;
        let (trained, mut drawn) = (samples / start.elapsed().as_secs_f64(), 0.0);
        while drawn == 0.0 || loading < time / 10 {
            let start = Instant::now();
            drop(learner.loader().load(replay.draw(batch, &mut rng)));
            (drawn, loading) = (drawn + batch as f64, loading + start.elapsed());
        }
        let loaded_per_second = (drawn / loading.as_secs_f64()).round();
        Ok(LearnerProfile { batch, evaluations_per_second: trained.round(), loaded_per_second })
    };
    measure(time.mul_f64(WARM_UP)).and_then(|_| measure(time))
}

/// Fails, since this build lacks the `torch` feature.
#[cfg(not(feature = "torch"))]
pub fn profile_learner(
    _: &Config,
    _: &Backend,
    _: &Model,
    _: usize,
    _: Duration,
) -> anyhow::Result<LearnerProfile> {
    anyhow::bail!("this program was built without libtorch")
}
