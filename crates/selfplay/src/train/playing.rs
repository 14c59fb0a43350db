//! `tianyuan-selfplay worker`: self-play alone, for a learner that is elsewhere.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use rand::{Rng, SeedableRng};
use tianyuan_service::telemetry;

use super::limit::Limit;
use super::progress::Progress;
use super::stats::{self, Stats};
use super::threads::{Published, TICK, Training};
use super::{Role, Train, stop_flag};
use crate::Random;
use crate::net::{Backend, Model};
use crate::run::{self, Run};

const REMINDER: Duration = Duration::from_secs(15);

impl Train {
    pub fn work(self) -> anyhow::Result<()> {
        let limit = Limit { start: Instant::now(), time: self.minutes, games: self.games };
        telemetry::start_logs(self.log_json);
        let (metrics, stop, stats) =
            (self.start_metrics(Role::Worker)?, stop_flag()?, &Stats::new());
        let mut tag = None;
        let Some((run, model)) = self.first_model(&stop, limit, &mut tag)? else { return Ok(()) };
        let config = &self.resolve_config()?;
        let backend = Backend::choose(self.device, config.net.precision, config.net.inference)?;
        let published = |model: Model| {
            ensure!(model.game == config.game, "the run was replaced by one of other terms");
            stats::note_model_loaded(model.steps);
            Ok(Published { simulations: config.stage(model.steps).simulations, model })
        };
        let training = Training::new(config, backend, limit, &stop, stats, published(model)?);

        // Workers that are all given one seed must still play different games.
        let (name, threads) = (run::process_name(), crate::threads(self.threads));
        let seed = foldhash::quality::FixedState::with_seed(config.seed.into()).hash_one(&name);
        let mut rng = Random::seed_from_u64(seed);
        let metrics = format!("http://{metrics}/metrics");
        tracing::info!(run = %self.run.display(), worker = name, device = ?backend.device, threads, metrics, "playing");

        let mut number = 0;
        let mut send = || {
            let games = training.take_finished();
            if !games.is_empty() {
                number += 1;
                let file = run.send_games((&name, number), config.game, &games);
                let file =
                    file.with_context(|| format!("{} games or more are lost", games.len()))?;
                match self.log_json {
                    true => tracing::info!(file, games = games.len(), "stored"),
                    false => tracing::debug!(file, games = games.len(), "stored"),
                }
            }
            anyhow::Ok(())
        };
        let seeds = (0..threads).map(|_| rng.next_u64()).collect();
        let progress = Progress::new(Role::Worker, limit, 0, self.log_json);
        training.beside_self_play(seeds, progress, || {
            let (mut exchanged, every) =
                (Instant::now(), Duration::from_secs_f64(config.save.exchange_seconds));
            while !training.is_stopped() && limit.passed(stats.totals().games) != Some(1.0) {
                thread::sleep(TICK);
                if exchanged.elapsed() >= every || training.is_full() {
                    exchanged = Instant::now();
                    send()?;
                    if let Some(model) = run.published(&mut tag)? {
                        training.publish(published(model)?);
                    }
                }
            }
            Ok(())
        })?;
        send()?;
        tracing::info!(games = stats.totals().games, "stopped");
        Ok(())
    }

    /// Waits for a learner to make the run. Nothing, if the worker is to stop before then.
    fn first_model(
        &self,
        stop: &AtomicBool,
        limit: Limit,
        tag: &mut Option<String>,
    ) -> anyhow::Result<Option<(Run, Model)>> {
        let mut said = Instant::now();
        for attempt in 0_u64.. {
            if run::may_be_run(&self.run) {
                let run = Run::open(&self.run)?;
                if let Some(model) = run.published(tag)? {
                    return Ok(Some((run, model)));
                }
            }
            if attempt == 0 {
                // Fails for a place that no learner could make a run of.
                Run::settings(&self.run)?;
            }
            if attempt == 0 || said.elapsed() >= REMINDER {
                said = Instant::now();
                tracing::info!(run = %self.run.display(), "waiting for a learner to start the run");
            }
            if stop.load(Ordering::Relaxed) || limit.passed(0) == Some(1.0) {
                break;
            }
            thread::sleep(5 * TICK);
        }
        Ok(None)
    }
}
