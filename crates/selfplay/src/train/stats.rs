//! What training has done in this process, for Prometheus, the curves and the progress line.

use std::sync::Mutex;
use std::time::{Duration, UNIX_EPOCH};

use metrics::{Counter, counter, describe_counter, describe_gauge, gauge};
use tianyuan_service::proto::{SelfPlayGame, TrainingCall};

use crate::eval::{Backend, Usage, Work};
use crate::learn::LOSS_NAMES;
use crate::play::Round;

/// Self-play adds to the first four, in this order.
const COUNTERS: [(&str, &str); 11] = [
    ("tianyuan_selfplay_games_total", "Self-play games finished."),
    ("tianyuan_selfplay_moves_total", "Self-play moves made."),
    ("tianyuan_selfplay_evaluations_total", "Positions that the net has judged for self-play."),
    ("tianyuan_selfplay_cache_hits_total", "Positions that self-play found in its cache instead."),
    ("tianyuan_train_samples_total", "Samples trained on, counting each use."),
    ("tianyuan_train_games_total", "Games that the learner has taken in."),
    ("tianyuan_train_steps_total", "Optimiser steps."),
    (
        "tianyuan_train_skipped_samples_total",
        "Samples that came faster than they could be trained for.",
    ),
    (
        "tianyuan_device_busy_seconds_total",
        "Time in which the device had a search's batch to work on.",
    ),
    ("tianyuan_device_batches_total", "Batches that the device ran for searches."),
    ("tianyuan_device_positions_total", "Positions in those batches."),
];
const GAUGES: [(&str, &str); 10] = [
    ("tianyuan_train_loss", "Each term of the loss, smoothed over about fifty steps."),
    ("tianyuan_train_held_out", "The newest model's losses and accuracy on held-out games."),
    ("tianyuan_train_learning_rate", "The learning rate of the last step."),
    ("tianyuan_train_window_samples", "Samples in the replay window."),
    ("tianyuan_train_owed_samples", "Samples whose training is still to come."),
    ("tianyuan_train_elo", "The newest model's rating; the run's first is 0."),
    ("tianyuan_train_model_steps", "The step of the net that workers were last given."),
    ("tianyuan_train_model_published_timestamp_seconds", "When they were given it."),
    ("tianyuan_selfplay_model_steps", "The step of the net that this worker plays with."),
    ("tianyuan_selfplay_model_loaded_timestamp_seconds", "When it loaded that."),
];

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub games: u64,
    pub moves: u64,
    pub work: Work,
    /// The time of all threads' rounds.
    pub playing: Duration,
    pub device: Usage,
    pub steps: u64,
    pub samples: u64,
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

    /// The points of the curves, by name.
    pub fn figures_since(
        &self,
        before: &Totals,
        time: Duration,
    ) -> impl Iterator<Item = (String, f32)> {
        let grown = |count: fn(&Totals) -> u64| (count(self) - count(before)) as f32;
        let (games, seconds) = (grown(|it| it.games), time.as_secs_f32());
        let (evaluations, cache_hits) =
            (grown(|it| it.work.evaluations), grown(|it| it.work.cache_hits));
        let figures = [
            ("speed/games_per_second", games / seconds),
            ("speed/evaluations_per_second", evaluations / seconds),
            ("speed/samples_per_second", grown(|it| it.samples) / seconds),
            ("speed/cache_share", cache_hits / (cache_hits + evaluations)),
            ("games/length", grown(|it| it.game_moves) / games),
            ("games/black_win_rate", grown(|it| it.black_wins) / games),
            ("learner/rate", self.rate as f32),
        ];
        let device = self.device - before.device;
        let of_device = (device.batches > 0).then_some([
            ("device/busy_share", device.busy.div_duration_f32(time)),
            ("device/batch_fill", device.fill() as f32),
        ]);
        let losses = LOSS_NAMES.iter().zip(self.losses.into_iter().flatten());
        let losses = losses.map(|(name, loss)| (format!("loss/{name}"), loss));
        // A learner alone evaluates nothing.
        let figures = figures.into_iter().filter(|(_, value)| value.is_finite());
        let figures = figures.chain(of_device.into_iter().flatten());
        figures.map(|(name, value)| (name.into(), value)).chain(losses)
    }
}

pub fn unix_time() -> f64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// A start of this program now, with no budget.
pub fn new_call(program: &str, steps: u64) -> TrainingCall {
    let (program, version) = (program.into(), env!("CARGO_PKG_VERSION").into());
    TrainingCall { unix_time: unix_time(), steps, program, version, ..TrainingCall::default() }
}

pub fn note_model_published(steps: u64) {
    gauge!("tianyuan_train_model_steps").set(steps as f64);
    gauge!("tianyuan_train_model_published_timestamp_seconds").set(unix_time());
}

pub fn note_model_loaded(steps: u64) {
    gauge!("tianyuan_selfplay_model_steps").set(steps as f64);
    gauge!("tianyuan_selfplay_model_loaded_timestamp_seconds").set(unix_time());
}

pub struct Stats {
    totals: Mutex<Totals>,
    counters: [Counter; COUNTERS.len()],
    backend: Backend,
}

impl Stats {
    pub fn new(backend: &Backend) -> Stats {
        GAUGES.into_iter().for_each(|(name, help)| describe_gauge!(name, help));
        let counters = COUNTERS.map(|(name, help)| {
            describe_counter!(name, help);
            counter!(name)
        });
        Stats { totals: Mutex::default(), counters, backend: backend.clone() }
    }

    /// It also brings the device's metrics up to date.
    pub fn totals(&self) -> Totals {
        let ([.., busy, batches, positions], device) = (&self.counters, self.backend.usage());
        busy.absolute(device.busy.as_secs());
        batches.absolute(device.batches);
        positions.absolute(device.positions);
        self.update(|totals| Totals { device, ..*totals })
    }

    pub fn note_round(&self, round: &Round<SelfPlayGame>) {
        let Work { evaluations, cache_hits, .. } = round.work;
        let counts = [round.finished.len() as u64, round.moves, evaluations, cache_hits];
        self.counters.iter().zip(counts).for_each(|(counter, count)| counter.increment(count));
        self.update(|totals| {
            totals.note_games(&round.finished);
            totals.moves += round.moves;
            totals.work += round.work;
            totals.playing += round.time;
        });
    }

    /// Workers' games, which Prometheus has from the workers themselves.
    pub fn note_arrived(&self, games: &[SelfPlayGame]) {
        self.update(|totals| {
            totals.note_games(games);
            totals.moves += games.iter().map(|game| game.packed_moves.len() as u64).sum::<u64>();
        });
    }

    pub fn note_step(&self, samples: usize, rate: f64) {
        counter!("tianyuan_train_steps_total").increment(1);
        counter!("tianyuan_train_samples_total").increment(samples as u64);
        gauge!("tianyuan_train_learning_rate").set(rate);
        self.update(|totals| {
            totals.steps += 1;
            totals.samples += samples as u64;
            totals.rate = rate;
        });
    }

    pub fn note_losses(&self, losses: Option<Vec<f32>>) {
        let Some(losses) = losses else { return };
        for (&loss, name) in losses.iter().zip(LOSS_NAMES) {
            gauge!("tianyuan_train_loss", "term" => name).set(loss);
        }
        self.update(|totals| totals.losses = losses.try_into().ok());
    }

    pub fn note_elo(&self, elo: f32) {
        gauge!("tianyuan_train_elo").set(elo);
        self.update(|totals| totals.elo = elo);
    }

    fn update<T>(&self, change: impl FnOnce(&mut Totals) -> T) -> T {
        change(&mut self.totals.lock().expect("nothing panics while it counts"))
    }
}
