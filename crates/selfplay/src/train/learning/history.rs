//! Keeps a run's curves, ratings and report up to date.

use std::time::{Duration, Instant};

use tianyuan_service::proto::{Measurement, ModelRating, RunHistory, SelfPlayGame, TrainingCall};

use crate::eval::{Backend, LoadedNet};
use crate::learn::{Corpus, HeldOut};
use crate::model::Model;
use crate::play::{self, RATING_GAMES_AT_ONCE, Rating};
use crate::run::{EventFile, Run, add_measurement};
use crate::train::selfplay::open_records;
use crate::train::stats::{Stats, unix_time};
use crate::train::{Config, Reporter};

/// A model that wins so much is the opponent from then on. Changing it seldom keeps errors from
/// adding up.
const OUTCLASSED: f64 = 0.7;
/// A score from fewer games is too much luck to build on.
const FEWEST_GAMES: u32 = 10;

/// What one save adds to the history.
pub struct Entry {
    pub model: Model,
    /// The run's age.
    pub seconds: f64,
    pub measurement: Option<Measurement>,
    /// The newest few.
    pub games: Vec<SelfPlayGame>,
    /// The time to rate the model for, if it was stored.
    pub rating_time: Option<Duration>,
}

pub struct History<'a> {
    run: &'a Run,
    config: &'a Config,
    stats: &'a Stats,
    backend: &'a Backend,
    reporter: Reporter,
    history: RunHistory,
    /// What TensorBoard has not been given yet.
    events: Vec<Measurement>,
    event_file: EventFile,
    /// They are kept from rating to rating, since a device is slow to set up.
    nets: Option<[LoadedNet; 2]>,
    held_out: Option<(HeldOut, LoadedNet)>,
}

impl<'a> History<'a> {
    /// Forgets what came after the checkpoint that the run goes on from.
    pub fn resume(
        run: &'a Run,
        config: &'a Config,
        stats: &'a Stats,
        backend: &'a Backend,
        reporter: Reporter,
        model: &Model,
    ) -> anyhow::Result<Self> {
        // The targets are the games' results, so that runs with other settings can be compared.
        let mut games = Corpus::new(model.design.encoder, 1.0);
        for run in [run].into_iter().chain(&open_records(config)?) {
            run.held_out()?.into_iter().try_for_each(|game| games.add(game))?;
        }
        let with_net = |held_out| {
            anyhow::Ok((held_out, LoadedNet::new(backend, model.clone(), HeldOut::BATCH)?))
        };
        let held_out = HeldOut::of(&games).map(with_net).transpose()?;
        let (mut history, steps) = (run.history()?, model.steps);
        history.measurements.retain(|measurement| measurement.steps <= steps);
        history.ratings.retain(|rating| rating.steps <= steps);
        history.ratings.last().into_iter().for_each(|last| stats.note_elo(last.elo));
        let (events, event_file) = (Vec::new(), EventFile::default());
        Ok(History {
            run,
            config,
            stats,
            backend,
            reporter,
            history,
            events,
            event_file,
            nets: None,
            held_out,
        })
    }

    pub fn note_call(&mut self, call: TrainingCall) {
        self.history.calls.push(call);
    }

    /// Takes in some saves, and writes the curves and the report once for all of them.
    pub fn record(
        &mut self,
        entries: impl IntoIterator<Item = Entry>,
        is_stopped: &dyn Fn() -> bool,
    ) -> anyhow::Result<()> {
        let (mut last, mut has_model, entries) = (None, false, Vec::from_iter(entries));
        let newest = entries.iter().rposition(|entry| entry.rating_time.is_some());
        for (index, mut entry) in entries.into_iter().enumerate() {
            if Some(index) == newest {
                self.measure_held_out(&mut entry)?;
            }
            entry.measurement.take().into_iter().for_each(|it| self.add_measurement(it));
            // On a device a rating can outlast its time, and a queue of them would only grow.
            let is_rated = Some(index) == newest || !self.backend.is_queued();
            if let Some(time) = entry.rating_time.filter(|_| is_rated) {
                self.rate(&entry.model, entry.seconds, time, is_stopped)?;
                has_model = true;
            }
            last = Some(entry);
        }
        let Some(Entry { model, games, .. }) = last else { return Ok(()) };
        self.run.write_history(&self.history)?;
        self.run.write_report((self.reporter)(
            self.run,
            self.config,
            &self.history,
            Some(&model),
            &games,
        )?)?;
        // In S3 the whole file is written each time.
        if has_model {
            self.event_file.add(self.run, &std::mem::take(&mut self.events))?;
        }
        Ok(())
    }

    fn measure_held_out(&self, Entry { model, measurement, .. }: &mut Entry) -> anyhow::Result<()> {
        let (Some((held_out, net)), Some(measurement)) = (&self.held_out, measurement) else {
            return Ok(());
        };
        net.update(model.clone());
        let mut told = Vec::new();
        for (name, value) in held_out.measure(&mut *net.evaluator())? {
            metrics::gauge!("tianyuan_train_held_out", "term" => name).set(value);
            measurement.values.insert(format!("held_out/{name}"), value);
            told.push(format!("{name} {value:.3}"));
        }
        tracing::info!(steps = model.steps, "held out: {}", told.join(", "));
        Ok(())
    }

    fn add_measurement(&mut self, measurement: Measurement) {
        self.events.push(measurement.clone());
        add_measurement(&mut self.history, measurement);
    }

    /// Rates a model that has just been stored, in about so much time.
    fn rate(
        &mut self,
        model: &Model,
        seconds: f64,
        time: Duration,
        is_stopped: &dyn Fn() -> bool,
    ) -> anyhow::Result<()> {
        let last = self.history.ratings.last().cloned();
        if last.as_ref().is_some_and(|last| last.steps == model.steps || time.is_zero()) {
            return Ok(());
        }
        let rated = match self.opponent() {
            Some((rating, opponent)) => {
                let (nets, deadline) = (self.load(model, opponent)?, Instant::now() + time);
                let Some(played) = play::rate(nets, deadline, is_stopped)? else { return Ok(()) };
                rated_against(&rating, played)
            }
            // With nobody to play, it takes over the last rating.
            None => {
                let ModelRating { elo, margin, .. } = last.unwrap_or_default();
                ModelRating { elo, margin, ..ModelRating::default() }
            }
        };
        let (steps, unix_time) = (model.steps, unix_time());
        self.stats.note_elo(rated.elo);
        let values = [("rating/elo".into(), rated.elo)].into();
        self.events.push(Measurement { unix_time, steps, values, ..Measurement::default() });
        self.history.ratings.push(ModelRating { steps, seconds, unix_time, ..rated });
        Ok(())
    }

    /// The usual opponent, or the model rated last if that one's file is lost.
    fn opponent(&self) -> Option<(ModelRating, Model)> {
        let usual = usual_opponent(&self.history.ratings)?;
        let last = self.history.ratings.last().filter(|last| last.steps != usual.steps);
        let warn = |error: &anyhow::Error| tracing::warn!("cannot rate against a model: {error:#}");
        [usual].into_iter().chain(last).find_map(|rated| {
            let model = self.run.model(rated.steps).and_then(|bytes| Model::decode(&bytes));
            Some((*rated, model.inspect_err(warn).ok()?))
        })
    }

    fn load(&mut self, model: &Model, opponent: Model) -> anyhow::Result<&[LoadedNet; 2]> {
        Ok(match &mut self.nets {
            Some(nets) => {
                nets[0].update(model.clone());
                nets[1].update(opponent);
                nets
            }
            unset => {
                let load = |model| LoadedNet::new(self.backend, model, RATING_GAMES_AT_ONCE / 2);
                unset.insert([load(model.clone())?, load(opponent)?])
            }
        })
    }
}

fn rated_against(opponent: &ModelRating, played: Rating) -> ModelRating {
    let Rating { wins, losses, draws, elo, elo_interval: [low, high], .. } = played;
    ModelRating {
        opponent_steps: opponent.steps,
        wins: wins as u32,
        losses: losses as u32,
        draws: draws as u32,
        elo: opponent.elo + elo as f32,
        margin: opponent.margin.hypot((high - low) as f32 / 2.0),
        ..ModelRating::default()
    }
}

fn usual_opponent(ratings: &[ModelRating]) -> Option<&ModelRating> {
    let outclassed = |it: &&ModelRating| {
        let games = it.wins + it.losses;
        games >= FEWEST_GAMES && f64::from(it.wins) > OUTCLASSED * f64::from(games)
    };
    ratings.iter().rev().find(outclassed).or(ratings.first())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_opponent_is_the_last_model_that_won_clearly_over_enough_games() {
        let ratings = [(0, 0, 0), (1, 15, 5), (2, 11, 9), (3, 2, 0)]
            .map(|(steps, wins, losses)| ModelRating { steps, wins, losses, ..Default::default() });
        assert_eq!(usual_opponent(&ratings).unwrap().steps, 1);
    }
}
