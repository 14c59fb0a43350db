//! Self-play threads beside a learner, or beside a way to one: games go one way as messages, models the other.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use anyhow::anyhow;
use tianyuan_service::proto::SelfPlayGame;

use super::learning::Learning;
use super::limit::Limit;
use super::progress::Progress;
use super::stats::Stats;
use crate::config::Config;
use crate::net::{Backend, Model, NetEvaluator, use_threads};
use crate::worker::Worker;

/// Steps between the models that self-play gets.
const PUBLISH_EVERY: u64 = 8;
pub const TICK: Duration = Duration::from_millis(100);
/// Self-play pauses while so many games wait, as they do when the store is away.
const MOST_WAITING: usize = 20_000;

pub struct Training<'a> {
    config: &'a Config,
    backend: Backend,
    limit: Limit,
    stop: &'a AtomicBool,
    stats: &'a Stats,
    newest: Mutex<Arc<Published>>,
    finished: Mutex<Vec<SelfPlayGame>>,
}

/// What the learner tells self-play.
pub struct Published {
    pub model: Model,
    pub simulations: u32,
}

/// Stops the other threads when one ends, however it does.
struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl<'a> Training<'a> {
    pub fn new(
        config: &'a Config,
        backend: Backend,
        limit: Limit,
        stop: &'a AtomicBool,
        stats: &'a Stats,
        first: Published,
    ) -> Self {
        let (newest, finished) = (Mutex::new(Arc::new(first)), Mutex::default());
        Training { config, backend, limit, stop, stats, newest, finished }
    }

    /// Runs until the limit, a signal or an error. Every finished game has then reached `learning`.
    pub fn run(
        &self,
        learning: &mut Learning<'_>,
        threads: usize,
        plays: bool,
        progress: Progress,
    ) -> anyhow::Result<()> {
        // Training takes about a third of the time. On few cores, the learner plays in between.
        let learner_threads = if plays { (threads / 3).max(1) } else { threads };
        let seeds = (learner_threads..threads).map(|_| learning.seed_for_worker()).collect();
        let ended = self.beside_self_play(seeds, progress, || {
            use_threads(learner_threads);
            let own = (plays && learner_threads == 1)
                .then(|| SelfPlay::new(self, learning.seed_for_worker()));
            self.learn(learning, own.transpose()?)
        });
        learning.take(self.take_finished())?;
        ended
    }

    /// Runs a self-play thread for each seed, until `main` or one of them ends.
    pub fn beside_self_play(
        &self,
        seeds: Vec<u64>,
        mut progress: Progress,
        main: impl FnOnce() -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        thread::scope(|scope| {
            let stop = StopOnDrop(self.stop);
            let workers: Vec<_> =
                seeds.into_iter().map(|seed| scope.spawn(move || self.play(seed))).collect();
            scope.spawn(move || {
                while !self.is_stopped() {
                    thread::sleep(TICK);
                    progress.show(self.stats.totals());
                }
            });
            main()?;
            drop(stop);
            workers.into_iter().try_for_each(|worker| {
                worker.join().map_err(|_| anyhow!("a self-play thread failed"))?
            })
        })
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    pub fn publish(&self, newest: Published) {
        *self.newest() = Arc::new(newest);
    }

    pub fn take_finished(&self) -> Vec<SelfPlayGame> {
        std::mem::take(&mut self.finished())
    }

    pub fn is_full(&self) -> bool {
        self.finished().len() >= MOST_WAITING
    }

    fn newest(&self) -> MutexGuard<'_, Arc<Published>> {
        self.newest.lock().expect("nothing panics while it swaps a model")
    }

    fn finished(&self) -> MutexGuard<'_, Vec<SelfPlayGame>> {
        self.finished.lock().expect("nothing panics while it adds a game")
    }

    fn play(&self, seed: u64) -> anyhow::Result<()> {
        let _stop = StopOnDrop(self.stop);
        use_threads(1);
        let mut selfplay = SelfPlay::new(self, seed)?;
        while !self.is_stopped() {
            if self.is_full() {
                thread::sleep(TICK);
            } else {
                selfplay.round(self)?;
            }
        }
        Ok(())
    }

    fn learn(&self, learning: &mut Learning<'_>, mut own: Option<SelfPlay>) -> anyhow::Result<()> {
        let (earlier_games, mut steps) = (learning.games(), 0);
        loop {
            learning.take(self.take_finished())?;
            learning.exchange_if_due()?;
            let passed = self.limit.passed(learning.games() - earlier_games);
            if self.is_stopped() || passed == Some(1.0) {
                return Ok(());
            }
            if learning.is_due() {
                learning.step(passed)?;
                steps += 1;
                if steps % PUBLISH_EVERY == 0 {
                    self.publish(learning.published());
                }
            } else if let Some(selfplay) = &mut own {
                selfplay.round(self)?;
            } else {
                thread::sleep(TICK / 20);
            }
            learning.save_if_due()?;
        }
    }
}

/// One thread's worker, with its copy of the net.
struct SelfPlay {
    worker: Worker,
    evaluator: NetEvaluator,
    model_steps: u64,
}

impl SelfPlay {
    fn new(training: &Training<'_>, seed: u64) -> anyhow::Result<SelfPlay> {
        let newest = training.newest().clone();
        let model = &newest.model;
        let evaluator = NetEvaluator::new(model, training.backend, !seed);
        Ok(SelfPlay {
            worker: Worker::new(training.config, seed)?,
            evaluator,
            model_steps: model.steps,
        })
    }

    fn round(&mut self, training: &Training<'_>) -> anyhow::Result<()> {
        let newest = training.newest().clone();
        let model = &newest.model;
        self.worker.config.simulations = newest.simulations;
        if model.steps != self.model_steps {
            self.evaluator.load(model);
            self.worker.cache.forget();
            self.model_steps = model.steps;
        }
        let round = self.worker.round(&mut self.evaluator)?;
        training.stats.note_round(&round);
        let signed = |game| SelfPlayGame { model_steps: model.steps, ..game };
        training.finished().extend(round.finished.into_iter().map(signed));
        Ok(())
    }
}
