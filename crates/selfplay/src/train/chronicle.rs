//! Keeps a run's curves, ratings and report up to date.

use std::collections::VecDeque;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use tianyuan_service::proto::{LearnerState, Measurement, ModelRating, RunHistory, SelfPlayGame};

use super::rating;
use super::stats::{Stats, Totals};
use crate::config::Config;
use crate::net::{Backend, Model};
use crate::report::{self, GAMES_SHOWN};
use crate::run::Run;

/// Past this, measurements are thinned to half as many, evenly spaced.
const MOST_MEASUREMENTS: usize = 1000;

pub struct Chronicle<'a> {
    run: &'a Run,
    config: &'a Config,
    stats: &'a Stats,
    history: RunHistory,
    measured: (Instant, Totals),
    /// What TensorBoard has not been given yet.
    events: Vec<Measurement>,
    recent_games: VecDeque<SelfPlayGame>,
}

impl<'a> Chronicle<'a> {
    /// Forgets what came after the checkpoint that the run goes on from.
    pub fn resume(
        run: &'a Run,
        config: &'a Config,
        stats: &'a Stats,
        steps: u64,
    ) -> anyhow::Result<Self> {
        let mut history = run.history()?;
        history.measurements.retain(|measurement| measurement.steps <= steps);
        history.ratings.retain(|rating| rating.steps <= steps);
        history.ratings.last().into_iter().for_each(|last| stats.note_elo(last.elo));
        let measured = (Instant::now(), stats.totals());
        Ok(Chronicle {
            run,
            config,
            stats,
            history,
            measured,
            events: Vec::new(),
            recent_games: VecDeque::new(),
        })
    }

    pub fn note_games(&mut self, games: &[SelfPlayGame]) {
        self.recent_games.extend(games[games.len().saturating_sub(GAMES_SHOWN)..].iter().cloned());
        self.recent_games.drain(..self.recent_games.len().saturating_sub(GAMES_SHOWN));
    }

    /// Adds a point to each curve, once a game has ended since the last.
    pub fn measure(&mut self, state: &LearnerState) {
        let (totals, (then, before)) = (self.stats.totals(), self.measured);
        if totals.games == before.games {
            return;
        }
        self.measured = (Instant::now(), totals);
        let measurement = Measurement {
            seconds: state.seconds,
            unix_time: unix_time(),
            steps: state.steps,
            games: state.games,
            values: totals.figures_since(&before, then.elapsed()).collect(),
        };
        self.events.push(measurement.clone());
        let measurements = &mut self.history.measurements;
        if measurements.len() >= MOST_MEASUREMENTS {
            let span = 2.0 * state.seconds / MOST_MEASUREMENTS as f64;
            measurements.dedup_by_key(|measurement| (measurement.seconds / span) as u64);
        }
        measurements.push(measurement);
    }

    /// Rates a model that has just been stored, in about so much time.
    pub fn rate(&mut self, model: &Model, seconds: f64, backend: Backend, time: Duration) {
        let ratings = &self.history.ratings;
        let rated = match ratings.last() {
            None => ModelRating { steps: model.steps, ..ModelRating::default() },
            Some(last) if last.steps == model.steps || time.is_zero() => return,
            Some(&ModelRating { elo, margin, .. }) => match self.opponent() {
                Some((rated, earlier)) => {
                    rating::rate([model, &earlier], rated, backend, Instant::now() + time)
                }
                // With nobody to play, it takes over the last rating.
                None => ModelRating { steps: model.steps, elo, margin, ..ModelRating::default() },
            },
        };
        let unix_time = unix_time();
        self.stats.note_elo(rated.elo);
        let values = [("rating/elo".into(), rated.elo)].into();
        self.events.push(Measurement {
            unix_time,
            steps: model.steps,
            values,
            ..Measurement::default()
        });
        self.history.ratings.push(ModelRating { seconds, unix_time, ..rated });
    }

    /// The usual opponent, or the model rated last if that one's file is lost.
    fn opponent(&self) -> Option<(&ModelRating, Model)> {
        let usual = rating::opponent(&self.history.ratings)?;
        let last = self.history.ratings.last().filter(|last| last.steps != usual.steps);
        let warn = |error: &anyhow::Error| tracing::warn!("cannot rate against a model: {error:#}");
        let mut candidates = [usual].into_iter().chain(last);
        candidates
            .find_map(|rated| Some((rated, self.run.model(rated.steps).inspect_err(warn).ok()?)))
    }

    pub fn write_report(&mut self, model: &Model) -> anyhow::Result<()> {
        self.run.write_history(&self.history)?;
        let games = self.recent_games.make_contiguous();
        self.run.write_report(report::page(self.run, self.config, &self.history, model, games)?)
    }

    pub fn write_events(&mut self) -> anyhow::Result<()> {
        self.run.write_events(&std::mem::take(&mut self.events))
    }
}

pub fn unix_time() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}
