//! The loader's thread. It feeds games to the window as their turn comes, follows the schedule, and
//! keeps the learner's queue full.

use std::sync::mpsc::SyncSender;

use metrics::gauge;
use rand::Rng;

use super::orders::{Order, Orders, PaidSnapshot, Step};
use super::pacer::Arrival;
use super::session::Session;
use crate::Random;
use crate::eval::Device;
use crate::learn::{Corpus, Learner, Loader, Progress, Replay, TrainingBatch};
use crate::model::Shape;
use crate::train::Stage;

/// The net does not grow once this share of a call has passed: too little is left for it to pay.
const LAST_GROWTH: f64 = 0.7;
/// Self-play pauses when the learner is behind by so many steps, and by half the window.
const MOST_STEPS_OWED: f64 = 200.0;
/// The samples by which the sum of the steps' costs may be off.
const ROUNDING: f64 = 1e-6;

pub struct Loading<'a> {
    session: &'a Session<'a>,
    loader: Loader,
    replay: Replay,
    corpus: Option<Corpus>,
    rng: Random,
    /// The learner's, once it has done all that it has been told.
    progress: Progress,
    shape: Shape,
    stage: Stage,
    /// The games of this call that are in the window, and the samples that were there before them.
    new_games: u64,
    seen_before: u64,
    /// Takes the snapshots that `save.model_steps` asks for.
    pub to_save: Option<SyncSender<PaidSnapshot>>,
}

impl<'a> Loading<'a> {
    pub fn new(
        session: &'a Session<'a>,
        learner: &Learner,
        replay: Replay,
        corpus: Option<Corpus>,
        rng: Random,
    ) -> Self {
        let (progress, shape) = (learner.progress(), learner.shape());
        let (stage, seen_before) = (session.config.stage(progress.shaped_at), replay.seen);
        session.players.iter().for_each(|players| players.set_simulations(stage.simulations));
        let loader = learner.loader();
        Loading {
            session,
            loader,
            replay,
            corpus,
            rng,
            progress,
            shape,
            stage,
            new_games: 0,
            seen_before,
            to_save: None,
        }
    }

    /// Goes on until the call ends, or the last of its games has had its training.
    pub fn run(mut self, orders: &Orders) -> anyhow::Result<()> {
        if let Some(corpus) = self.corpus.take() {
            self.run_offline(&corpus, orders);
            return Ok(());
        }
        while self.fill_window()? {
            let passed = self.passed();
            if self.follow_growth(orders, passed) {
                continue;
            }
            let batch = self.replay.draw(self.stage.batch, &mut self.rng);
            let most_owed = self.half_window().max(MOST_STEPS_OWED * self.cost());
            let paid = self.session.pacer.note_step_ordered(self.cost(), most_owed);
            self.order_step(orders, batch, passed, paid);
            gauge!("tianyuan_train_window_samples").set(self.replay.len() as f64);
        }
        Ok(())
    }

    /// A limit in games stands for the training that so many of these games would be owed.
    fn run_offline(&mut self, corpus: &Corpus, orders: &Orders) {
        let (Session { pacer, threads, limit, .. }, mut games) = (self.session, 0.0);
        gauge!("tianyuan_train_window_samples").set(corpus.samples() as f64);
        while !threads.is_ending() && !limit.is_out_of_games(games as u64) {
            let passed = limit.passed(games);
            self.follow_growth(orders, passed);
            let batch = corpus.draw(self.stage.batch, &mut self.rng);
            self.order_step(orders, batch, passed, pacer.note_step_ordered(0.0, f64::INFINITY));
            games += self.cost() * corpus.games() as f64 / corpus.samples() as f64;
        }
    }

    fn order_step(
        &mut self,
        orders: &Orders,
        batch: TrainingBatch,
        passed: Option<f64>,
        paid: f64,
    ) {
        let (batch, rate) =
            (self.loader.load(batch), self.session.config.learner.rate_at(self.progress, passed));
        orders.send(Order::Step(Step { batch, rate, cores: self.cores(), paid }));
        self.progress.steps += 1;
        if self.progress.steps.is_multiple_of(self.session.config.save.model_steps)
            && let Some((to_save, snapshot)) = self.to_save.as_ref().zip(orders.snapshot(true))
        {
            // If the store's thread has failed, its error is the one to tell.
            drop(to_save.send(snapshot));
        }
    }

    /// The samples that a step pays for.
    fn cost(&self) -> f64 {
        self.stage.batch as f64 / self.session.config.learner.reuse
    }

    fn half_window(&self) -> f64 {
        self.session.config.learner.window_after(self.replay.seen) as f64 / 2.0
    }

    /// Takes in games until a step is due, and returns false if none ever will be. The window runs at
    /// most half its length ahead of the training, so a backlog is learnt as if it had come in time.
    fn fill_window(&mut self) -> anyhow::Result<bool> {
        let Session { pacer, threads, limit, intake, .. } = self.session;
        while !threads.is_ending() {
            let ahead = self.replay.seen as f64 - pacer.paid();
            let is_due = ahead + ROUNDING >= self.cost() && self.replay.len() >= self.stage.batch;
            if limit.is_out_of_games(self.new_games) || is_due && ahead >= self.half_window() {
                return Ok(is_due);
            }
            match pacer.next_game(!is_due) {
                None => return Ok(is_due),
                Some(Arrival::New(samples)) => {
                    self.replay.add(samples);
                    self.new_games += 1;
                }
                Some(Arrival::Stored(game)) => {
                    self.replay.add(intake.replay(&game)?);
                    match limit.is_total {
                        true => self.new_games += 1,
                        false => self.seen_before = self.replay.seen,
                    }
                }
            }
        }
        Ok(false)
    }

    /// The share of this call that has gone by. A game counts once it has had its training.
    fn passed(&self) -> Option<f64> {
        let paid = self.session.pacer.paid() - self.seen_before as f64;
        let share = paid.max(0.0) / (self.replay.seen - self.seen_before).max(1) as f64;
        self.session.limit.passed(share * self.new_games as f64)
    }

    /// Returns whether the stage has changed, which may change what a step needs.
    fn follow_growth(&mut self, orders: &Orders, passed: Option<f64>) -> bool {
        if passed.is_some_and(|passed| passed >= LAST_GROWTH) {
            return false;
        }
        let stage = self.session.config.stage(self.progress.steps);
        let shape = stage.shape().covering(self.shape);
        if shape != self.shape {
            tracing::info!(net = %shape, simulations = stage.simulations, "growing");
            orders.send(Order::Grow(shape, self.rng.next_u64()));
            (self.shape, self.progress.shaped_at) = (shape, self.progress.steps);
        }
        self.session.players.iter().for_each(|players| players.set_simulations(stage.simulations));
        std::mem::replace(&mut self.stage, stage) != stage
    }

    /// While self-play is paused, a learner on the CPU has every core.
    fn cores(&self) -> usize {
        match self.session.backend.device {
            Device::Cpu if self.session.pacer.is_behind() => self.session.cores,
            Device::Cpu => self.session.learner_cores(),
            _ => 1,
        }
    }
}
