//! Workers and the learner in one process: games go one way as messages, models the other.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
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
const TICK: Duration = Duration::from_millis(100);

pub struct Training<'a> {
    pub config: &'a Config,
    pub backend: Backend,
    pub limit: Limit,
    pub stop: &'a AtomicBool,
    pub stats: &'a Stats,
    pub newest: Mutex<Arc<Published>>,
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

impl Training<'_> {
    /// Runs until the limit, a signal or an error. Every finished game has then reached `learning`.
    pub fn run(
        &self,
        learning: &mut Learning<'_>,
        threads: usize,
        mut progress: Progress,
    ) -> anyhow::Result<()> {
        // Training takes about a third of the time. On few cores, the learner plays in between.
        let learner_threads = (threads / 3).max(1);
        let (sender, games) = mpsc::channel();
        let ended = thread::scope(|scope| {
            let _stop = StopOnDrop(self.stop);
            let mut workers = Vec::new();
            for _ in learner_threads..threads {
                let (seed, sender) = (learning.seed_for_worker(), sender.clone());
                workers.push(scope.spawn(move || self.play(seed, sender)));
            }
            scope.spawn(move || {
                while !self.is_stopped() {
                    thread::sleep(TICK);
                    progress.show(self.stats.totals());
                }
            });
            use_threads(learner_threads);
            let own = (learner_threads == 1)
                .then(|| SelfPlay::new(self, learning.seed_for_worker(), sender));
            self.learn(learning, &games, own.transpose()?)?;
            workers.into_iter().try_for_each(|worker| {
                worker.join().map_err(|_| anyhow!("a self-play thread failed"))?
            })
        });
        games.try_iter().try_for_each(|game| learning.take(game))?;
        ended
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn newest(&self) -> std::sync::MutexGuard<'_, Arc<Published>> {
        self.newest.lock().expect("nothing panics while it swaps a model")
    }

    fn play(&self, seed: u64, sender: Sender<SelfPlayGame>) -> anyhow::Result<()> {
        let _stop = StopOnDrop(self.stop);
        use_threads(1);
        let mut selfplay = SelfPlay::new(self, seed, sender)?;
        while !self.is_stopped() {
            selfplay.round(self)?;
        }
        Ok(())
    }

    fn learn(
        &self,
        learning: &mut Learning<'_>,
        games: &Receiver<SelfPlayGame>,
        mut own: Option<SelfPlay>,
    ) -> anyhow::Result<()> {
        let _stop = StopOnDrop(self.stop);
        let (earlier_games, mut steps) = (learning.games(), 0);
        loop {
            games.try_iter().try_for_each(|game| learning.take(game))?;
            let passed = self.limit.passed(learning.games() - earlier_games);
            if self.is_stopped() || passed == Some(1.0) {
                return Ok(());
            }
            if learning.is_due() {
                learning.step(passed)?;
                steps += 1;
                if steps % PUBLISH_EVERY == 0 {
                    *self.newest() = Arc::new(learning.published());
                }
            } else if let Some(selfplay) = &mut own {
                selfplay.round(self)?;
            } else if let Ok(game) = games.recv_timeout(TICK) {
                learning.take(game)?;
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
    sender: Sender<SelfPlayGame>,
}

impl SelfPlay {
    fn new(
        training: &Training<'_>,
        seed: u64,
        sender: Sender<SelfPlayGame>,
    ) -> anyhow::Result<SelfPlay> {
        let newest = training.newest().clone();
        let model = &newest.model;
        let evaluator = NetEvaluator::new(model, training.backend, !seed);
        Ok(SelfPlay {
            worker: Worker::new(training.config, seed)?,
            evaluator,
            model_steps: model.steps,
            sender,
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
        for game in round.finished {
            self.sender.send(SelfPlayGame { model_steps: model.steps, ..game })?;
        }
        Ok(())
    }
}
