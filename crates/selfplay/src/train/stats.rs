//! What training has done in this process, for Prometheus and for the progress line.

use std::sync::Mutex;

use metrics::{counter, describe_counter, describe_gauge, gauge};

use crate::learner::LOSS_NAMES;
use crate::worker::Round;

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub games: u64,
    pub moves: u64,
    pub evaluations: u64,
    pub samples: u64,
    /// Smoothed over about fifty steps.
    pub losses: Option<[f32; LOSS_NAMES.len()]>,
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
            ("tianyuan_train_samples_total", "Samples trained on, counting each use."),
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
        self.update(|totals| {
            totals.games += games;
            totals.moves += round.moves;
            totals.evaluations += round.evaluations;
        });
    }

    pub fn note_step(&self, samples: usize, losses: &[f32], rate: f64, window: usize) {
        counter!("tianyuan_train_steps_total").increment(1);
        counter!("tianyuan_train_samples_total").increment(samples as u64);
        gauge!("tianyuan_train_learning_rate").set(rate);
        gauge!("tianyuan_train_window_samples").set(window as f64);
        self.update(|totals| {
            totals.samples += samples as u64;
            let smoothed = totals.losses.get_or_insert(std::array::from_fn(|term| losses[term]));
            for ((smooth, loss), name) in smoothed.iter_mut().zip(losses).zip(LOSS_NAMES) {
                *smooth += (loss - *smooth) / 50.0;
                gauge!("tianyuan_train_loss", "term" => name).set(*smooth);
            }
        });
    }

    fn update<T>(&self, change: impl FnOnce(&mut Totals) -> T) -> T {
        change(&mut self.0.lock().expect("nothing panics while it counts"))
    }
}
