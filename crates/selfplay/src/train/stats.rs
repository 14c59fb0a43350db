//! What training has done in this process, for Prometheus and for the progress line.

use std::sync::Mutex;
use std::time::Duration;

use metrics::{counter, describe_counter, describe_gauge, gauge};
use tianyuan_service::proto::SelfPlayGame;

use super::chronicle::unix_time;
use crate::learner::LOSS_NAMES;
use crate::worker::Round;

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub games: u64,
    pub moves: u64,
    pub evaluations: u64,
    pub samples: u64,
    cache_hits: u64,
    /// Of the finished games.
    game_moves: u64,
    black_wins: u64,
    rate: f64,
    pub elo: f32,
    /// Smoothed over about fifty steps.
    pub losses: Option<[f32; LOSS_NAMES.len()]>,
}

impl Totals {
    fn note_games(&mut self, games: &[SelfPlayGame]) {
        for game in games {
            self.games += 1;
            self.game_moves += game.packed_moves.len() as u64;
            self.black_wins += u64::from(game.black_lead > 0.0);
        }
    }

    /// The points of the curves, by name. A game must have ended in between.
    pub fn figures_since(
        &self,
        before: &Totals,
        time: Duration,
    ) -> impl Iterator<Item = (String, f32)> {
        let grown = |count: fn(&Totals) -> u64| (count(self) - count(before)) as f32;
        let (games, seconds) = (grown(|it| it.games), time.as_secs_f32());
        let (evaluations, cache_hits) = (grown(|it| it.evaluations), grown(|it| it.cache_hits));
        let figures = [
            ("speed/games_per_second", games / seconds),
            ("speed/evaluations_per_second", evaluations / seconds),
            ("speed/samples_per_second", grown(|it| it.samples) / seconds),
            ("speed/cache_share", cache_hits / (cache_hits + evaluations)),
            ("games/length", grown(|it| it.game_moves) / games),
            ("games/black_win_rate", grown(|it| it.black_wins) / games),
            ("learner/rate", self.rate as f32),
        ];
        let losses = LOSS_NAMES.iter().zip(self.losses.into_iter().flatten());
        let losses = losses.map(|(name, loss)| (format!("loss/{name}"), loss));
        // A learner alone evaluates nothing.
        let figures = figures.into_iter().filter(|(_, value)| value.is_finite());
        figures.map(|(name, value)| (name.into(), value)).chain(losses)
    }
}

pub fn note_model_published(steps: u64) {
    gauge!("tianyuan_train_model_steps").set(steps as f64);
    gauge!("tianyuan_train_model_published_timestamp_seconds").set(unix_time());
}

pub fn note_model_loaded(steps: u64) {
    gauge!("tianyuan_selfplay_model_steps").set(steps as f64);
    gauge!("tianyuan_selfplay_model_loaded_timestamp_seconds").set(unix_time());
}

pub struct Stats(Mutex<Totals>);

impl Stats {
    pub fn new() -> Stats {
        let counters = [
            ("tianyuan_selfplay_games_total", "Self-play games finished."),
            ("tianyuan_selfplay_moves_total", "Self-play moves made."),
            (
                "tianyuan_selfplay_evaluations_total",
                "Positions that the net has judged for self-play.",
            ),
            (
                "tianyuan_selfplay_cache_hits_total",
                "Positions that self-play found in its cache instead.",
            ),
            ("tianyuan_train_samples_total", "Samples trained on, counting each use."),
            ("tianyuan_train_games_total", "Games that the learner has taken in."),
            ("tianyuan_train_steps_total", "Optimiser steps."),
        ];
        for (name, help) in counters {
            describe_counter!(name, help);
            counter!(name).increment(0);
        }
        describe_gauge!(
            "tianyuan_train_loss",
            "Each term of the loss, smoothed over about fifty steps."
        );
        describe_gauge!("tianyuan_train_learning_rate", "The learning rate of the last step.");
        describe_gauge!("tianyuan_train_window_samples", "Samples in the replay window.");
        describe_gauge!("tianyuan_train_elo", "The newest model's rating; the run's first is 0.");
        for (name, help) in [
            ("tianyuan_train_model_steps", "The step of the net that workers were last given."),
            ("tianyuan_train_model_published_timestamp_seconds", "When they were given it."),
            ("tianyuan_selfplay_model_steps", "The step of the net that this worker plays with."),
            ("tianyuan_selfplay_model_loaded_timestamp_seconds", "When it loaded that."),
        ] {
            describe_gauge!(name, help);
        }
        Stats(Mutex::default())
    }

    pub fn totals(&self) -> Totals {
        self.update(|totals| *totals)
    }

    pub fn note_round(&self, round: &Round) {
        let games = round.finished.len() as u64;
        counter!("tianyuan_selfplay_games_total").increment(games);
        counter!("tianyuan_selfplay_moves_total").increment(round.moves);
        counter!("tianyuan_selfplay_evaluations_total").increment(round.evaluations);
        counter!("tianyuan_selfplay_cache_hits_total").increment(round.cache_hits);
        self.update(|totals| {
            totals.note_games(&round.finished);
            totals.cache_hits += round.cache_hits;
            totals.moves += round.moves;
            totals.evaluations += round.evaluations;
        });
    }

    /// Workers' games, which Prometheus has from the workers themselves.
    pub fn note_arrived(&self, games: &[SelfPlayGame]) {
        self.update(|totals| {
            totals.note_games(games);
            totals.moves += games.iter().map(|game| game.packed_moves.len() as u64).sum::<u64>();
        });
    }

    pub fn note_step(&self, samples: usize, losses: &[f32], rate: f64, window: usize) {
        counter!("tianyuan_train_steps_total").increment(1);
        counter!("tianyuan_train_samples_total").increment(samples as u64);
        gauge!("tianyuan_train_learning_rate").set(rate);
        gauge!("tianyuan_train_window_samples").set(window as f64);
        self.update(|totals| {
            totals.samples += samples as u64;
            totals.rate = rate;
            let smoothed = totals.losses.get_or_insert(std::array::from_fn(|term| losses[term]));
            for ((smooth, loss), name) in smoothed.iter_mut().zip(losses).zip(LOSS_NAMES) {
                *smooth += (loss - *smooth) / 50.0;
                gauge!("tianyuan_train_loss", "term" => name).set(*smooth);
            }
        });
    }

    pub fn note_elo(&self, elo: f32) {
        gauge!("tianyuan_train_elo").set(elo);
        self.update(|totals| totals.elo = elo);
    }

    fn update<T>(&self, change: impl FnOnce(&mut Totals) -> T) -> T {
        change(&mut self.0.lock().expect("nothing panics while it counts"))
    }
}
