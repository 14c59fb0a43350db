//! Starts the threads of a call that learns, and watches over them until it ends.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use rand::{Rng, SeedableRng};

use super::exchange::Exchange;
use super::history::History;
use super::intake::Intake;
use super::loading::Loading;
use super::orders::{Orders, Trainer};
use super::pacer::Pacer;
use super::saver::{Save, Saver};
use crate::Random;
use crate::eval::{Backend, Device};
use crate::train::progress::ProgressLine;
use crate::train::selfplay::SelfPlayers;
use crate::train::stats::Stats;
use crate::train::threads::{TICK, Threads};
use crate::train::{Config, Limit};

/// A run that must repeat cannot go by the clock, so it gives self-play new weights after so many steps.
const REFRESH_STEPS: u64 = 8;

/// What the threads share.
pub struct Session<'a> {
    pub config: &'a Config,
    pub backend: &'a Backend,
    pub stats: &'a Stats,
    pub threads: &'a Threads<'a>,
    pub pacer: &'a Pacer<'a>,
    pub intake: &'a Intake<'a>,
    pub players: Option<&'a SelfPlayers<'a>>,
    pub limit: Limit,
    pub cores: usize,
}

/// What each thread has to itself.
pub struct Parts<'a, 'b> {
    pub trainer: &'b mut Trainer,
    pub loading: Loading<'b>,
    /// None for a learner that takes in no games.
    pub exchange: Option<Exchange<'a>>,
    pub saver: &'b mut Saver<'a>,
    pub history: &'b mut History<'a>,
    pub progress: ProgressLine,
    /// For self-play.
    pub seed: u64,
}

impl Session<'_> {
    /// The cores that a learner on the CPU takes from self-play while it trains. That is about a third.
    pub fn learner_cores(&self) -> usize {
        match self.players {
            None => self.cores,
            Some(_) => (self.cores / 3).max(1),
        }
    }

    /// Whether the learner and self-play take turns on one core, which makes the run repeat exactly.
    fn is_in_lockstep(&self) -> bool {
        let is_on_cpu = self.backend.device == Device::Cpu;
        is_on_cpu && self.players.is_some() && self.cores == 1 && self.limit.time.is_none()
    }

    /// Runs until the limit, a signal or an error.
    pub fn run(&self, parts: Parts<'_, '_>) -> anyhow::Result<()> {
        let Parts { trainer, mut loading, mut exchange, saver, history, progress, seed } = parts;
        let (threads, (entries, new_entries)) = (self.threads, mpsc::channel());
        let (to_save, by_step) = mpsc::sync_channel(1);
        loading.to_save = Some(to_save);
        // A card is given several batches ahead. On a CPU they would only grow stale.
        let (orders, queue) = Orders::new(if self.backend.device.is_queued() { 4 } else { 1 });
        thread::scope(|scope| {
            threads.spawn(scope, "learner", || trainer.obey(queue, self.stats, self.pacer));
            let (for_loader, for_store) = (orders.clone(), orders.clone());
            threads
                .spawn(scope, "loader", move || loading.run(&for_loader).map(|()| threads.end()));
            threads.spawn(scope, "store", move || {
                // If the other thread has failed, its error is the one to tell.
                let record = |entry| drop(entries.send(entry));
                while !threads.is_ending() {
                    exchange.iter_mut().try_for_each(|exchange| exchange.run_if_due(&for_store))?;
                    saver.save_if_due(&for_store)?.into_iter().for_each(record);
                    match by_step.recv_timeout(TICK) {
                        Ok(snapshot) => record(saver.save(snapshot, Save::RATED)?),
                        Err(RecvTimeoutError::Timeout) => {}
                        Err(RecvTimeoutError::Disconnected) => break,
                    }
                }
                by_step.iter().try_for_each(|it| saver.save(it, Save::RATED).map(record))
            });
            threads.spawn(scope, "history", move || {
                let with_later = |first| [first].into_iter().chain(new_entries.try_iter());
                let is_stopped = &|| threads.is_ending();
                new_entries.iter().try_for_each(|it| history.record(with_later(it), is_stopped))
            });
            self.spawn_players(scope, &orders, seed);
            threads.run("main", move || self.watch(&orders, progress));
        });
        threads.result()
    }

    fn spawn_players<'s>(&'s self, scope: &'s Scope<'s, '_>, orders: &Orders, seed: u64) {
        let (Some(players), mut rng) = (self.players, Random::seed_from_u64(seed)) else { return };
        for index in 0..players.threads {
            let shares_core = self.backend.device == Device::Cpu && index < self.learner_cores();
            let (orders, seed, mut refreshed) = (orders.clone(), rng.next_u64(), 0);
            let goes_on = move || {
                while self.intake.is_full() && !self.threads.is_ending() {
                    thread::sleep(TICK);
                }
                let goes_on = self.pacer.wait_to_play(shares_core);
                if self.is_in_lockstep() && self.pacer.steps() >= refreshed + REFRESH_STEPS {
                    refreshed = self.refresh(&orders)?;
                }
                Ok(goes_on)
            };
            let play = move || players.play(seed, goes_on, |games| self.intake.take_own(games));
            self.threads.spawn(scope, "self-play", play);
        }
    }

    /// Shows the progress, keeps the time, and gives self-play the learner's weights.
    fn watch(&self, orders: &Orders, mut progress: ProgressLine) -> anyhow::Result<()> {
        let every = Duration::from_secs_f64(self.config.selfplay.refresh_seconds);
        let (mut refreshed, mut refreshed_at) = (0, Instant::now());
        while !self.threads.is_ending() {
            thread::sleep(TICK.min(every));
            progress.show(self.stats.totals());
            if self.limit.is_out_of_time() {
                self.threads.end();
            } else if !self.is_in_lockstep()
                && refreshed_at.elapsed() >= every
                && self.pacer.steps() > refreshed
            {
                refreshed_at = Instant::now();
                refreshed = self.refresh(orders)?;
            }
        }
        Ok(())
    }

    /// Returns the steps of this call that self-play now has the weights of, at least.
    fn refresh(&self, orders: &Orders) -> anyhow::Result<u64> {
        let steps = self.pacer.steps();
        if let Some((snapshot, _)) = orders.snapshot(false) {
            self.stats.note_losses(snapshot.losses()?);
            if let Some(players) = self.players {
                players.net.update(snapshot.model()?);
            }
        }
        Ok(steps)
    }
}
