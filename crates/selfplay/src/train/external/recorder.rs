//! Stores the games of a caller's own self-play.
//!
//! It claims the run only while it writes. Then it does what a learner does but train: it takes in the
//! workers' games, and keeps the curves and the report. While another process holds the run, it is
//! one of that one's workers.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use foldhash::quality::FixedState;
use tianyuan_service::proto::{Measurement, ModelRating, RunHistory, SelfPlayGame};

use super::{Asked, PROGRAM};
use crate::eval::Backend;
use crate::features::Tactical;
use crate::learn::some_samples;
use crate::model::Model;
use crate::play::{Rating, Round};
use crate::run::{self, Arrivals, EventFile, Inbox, Run, Sources, add_measurement, in_s3};
use crate::train::models::read_stored;
use crate::train::stats::{Stats, Totals, new_call, unix_time};
use crate::train::{Config, REPORTED_GAMES, Reporter, newest_model};

/// Games are stored once they are this share of those so far, so that the first come at once, and the
/// files grow in number only as their logarithm.
const GAMES_PER_FILE: f64 = 0.02;
/// In S3, it takes seconds to learn that a learner holds the run, so that is seldom asked again.
const CLAIM_AGAIN: Duration = Duration::from_secs(120);

/// One caller's writer of a run.
pub struct Recorder {
    run: Run,
    /// The run's, with the caller's changes.
    pub config: Config,
    reporter: Reporter,
    /// Its name as a worker, and the files that it has sent as one.
    worker: (String, u64),
    inbox: Inbox,
    last_chunk: String,
    /// When it last found the run held, unless it has had it since.
    refused: Option<Instant>,
    stats: Stats,
    unstored: Vec<SelfPlayGame>,
    /// Those of them whose write failed, and may yet have arrived. The ones before those did.
    in_doubt: Range<usize>,
    stored: (Instant, u64),
    recent_games: Vec<SelfPlayGame>,
    /// The run's training steps, and whether it is this caller who tells of them.
    steps: u64,
    has_logged: bool,
    /// Whether workers may have a model of the caller's to play with.
    has_published: bool,
    /// The calls that the run had before this one.
    earlier_calls: usize,
    /// The sum and the count of each figure since the last measurement.
    logged: BTreeMap<String, (f32, f32)>,
    ratings: Vec<ModelRating>,
    /// When it began, and the run's age then.
    start: (Instant, f64),
    measured: Option<(Instant, Totals)>,
    event_file: EventFile,
}

impl Recorder {
    /// Makes the run if it is not there.
    pub fn open(place: &Path, asked: &Asked, reporter: Reporter) -> anyhow::Result<Recorder> {
        asked.resolve(Some(place))?;
        let claimed = match Run::try_claim(place)? {
            // A learner that has just claimed a new run is about to write its settings.
            None if read_stored(place)?.is_none() => match Run::claim(place) {
                Err(_) if read_stored(place)?.is_some() => None,
                claimed => Some(claimed?),
            },
            claimed => claimed,
        };
        let (config, run) = (asked.resolve(Some(place))?, Run::open(place)?);
        let mut history = run.history()?;
        let (steps, age) =
            history.measurements.last().map_or((0, 0.0), |it| (it.steps, it.seconds));
        let (newest, earlier_calls) = (run.model_steps()?.pop(), history.calls.len());
        let steps = steps.max(newest.unwrap_or(0));
        if let Some(claimed) = &claimed {
            if !run.has_checkpoint()? {
                claimed.write_settings(&toml::to_string(&config)?)?;
            }
            history.calls.push(new_call(PROGRAM, steps));
            claimed.write_history(&history)?;
        }
        // The newest chunk names the workers' files that a crash may have left behind.
        let last_chunk =
            run.chunks()?.into_iter().rev().nth(1).map(|it| it.file).unwrap_or_default();
        Ok(Recorder {
            run,
            config,
            reporter,
            worker: (run::process_name(), 0),
            inbox: Inbox::after(Sources::new()),
            last_chunk,
            refused: claimed.is_none().then(Instant::now),
            stats: Stats::new(&Backend::int8()),
            unstored: Vec::new(),
            in_doubt: 0..0,
            stored: (Instant::now(), 0),
            recent_games: Vec::new(),
            steps,
            has_logged: false,
            has_published: newest.is_some(),
            earlier_calls,
            logged: BTreeMap::new(),
            ratings: Vec::new(),
            start: (Instant::now(), age),
            measured: None,
            event_file: EventFile::default(),
        })
    }

    /// A seed with which self-play repeats neither the run's earlier games, nor another worker's.
    pub fn seed(&self) -> anyhow::Result<u64> {
        let games: u64 = self.run.chunks()?.iter().map(|chunk| chunk.games).sum();
        let worker = self.refused.map(|_| &self.worker.0);
        Ok(FixedState::default().hash_one((self.config.seed, games, self.earlier_calls, worker)))
    }

    /// The run's training steps, as far as it knows.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Takes a round's games, to be stored.
    pub fn add(&mut self, round: Round<SelfPlayGame>) {
        self.stats.note_round(&round);
        let stamped = |game| SelfPlayGame { model_steps: self.steps, ..game };
        self.unstored.extend(round.finished.into_iter().map(stamped));
    }

    /// Takes the caller's training steps, and figures for the curves. A curve's next point is the mean
    /// of its figures since the last.
    pub fn log(&mut self, steps: u64, figures: Vec<(String, f32)>) {
        (self.steps, self.has_logged) = (steps, true);
        for (name, value) in figures {
            let (sum, count) = self.logged.entry(name).or_default();
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
    }

    /// Adds a point to the curve of ratings, on which the opponent is 0.
    pub fn note_rating(&mut self, played: Rating) {
        let Rating { wins, losses, draws, elo, elo_interval: [low, high], .. } = played;
        let [wins, losses, draws] = [wins, losses, draws].map(|count| count as u32);
        let (elo, margin) = (elo as f32, (high - low) as f32 / 2.0);
        let (seconds, unix_time, steps) = (self.age(), unix_time(), self.steps);
        let opponent_steps = 0;
        let rating = ModelRating {
            seconds,
            unix_time,
            steps,
            opponent_steps,
            wins,
            losses,
            draws,
            elo,
            margin,
        };
        self.ratings.push(rating);
    }

    /// Whether it is time to store, whoever waits for the games.
    pub fn is_due(&self) -> bool {
        let save = &self.config.save;
        let is_shared = self.refused.is_some() || self.has_published;
        let seconds = if is_shared { save.exchange_seconds } else { save.checkpoint_seconds };
        self.stored.0.elapsed().as_secs_f64() >= seconds
    }

    /// Whether enough games have ended to be worth a file.
    pub fn has_enough(&self) -> bool {
        self.unstored.len() as f64 > GAMES_PER_FILE * self.stored.1 as f64
    }

    /// Stores the games that have ended, and hands them to `keep`. If their write fails, they stay.
    pub fn store(
        &mut self,
        is_last: bool,
        keep: impl FnOnce(Vec<SelfPlayGame>),
    ) -> anyhow::Result<()> {
        let place = self.run.folder();
        let waits =
            in_s3(place).is_some() && self.refused.is_some_and(|it| it.elapsed() < CLAIM_AGAIN);
        let mut claimed = None;
        if !waits || is_last {
            claimed = Run::try_claim(place)?;
            self.refused = claimed.is_none().then(Instant::now);
        }
        match &claimed {
            Some(run) => self.write_games(run)?,
            None if self.unstored.is_empty() => {}
            None => {
                let (name, files) = &self.worker;
                self.run.send_games(
                    (name, files + 1),
                    self.config.game.first(),
                    &self.unstored[self.in_doubt.start..],
                )?;
                self.worker.1 += 1;
            }
        }
        self.stored = (Instant::now(), self.stored.1 + self.unstored.len() as u64);
        self.recent_games.extend(self.unstored.iter().rev().take(REPORTED_GAMES).cloned());
        self.recent_games.drain(..self.recent_games.len().saturating_sub(REPORTED_GAMES));
        self.in_doubt = 0..0;
        keep(std::mem::take(&mut self.unstored));
        let Some(run) = claimed else { return Ok(()) };
        if self.inbox.has_workers() {
            run.clear_inbox(self.inbox.taken())?;
        }
        // One of our learners keeps its own curves, even when it is not running.
        if !self.has_logged && self.ratings.is_empty() && run.has_checkpoint()? {
            return Ok(());
        }
        // A young run's curves have their points closer together.
        let every = (self.age() / 10.0).max(1.0).min(self.config.save.checkpoint_seconds);
        if is_last || self.measured.is_none_or(|(then, _)| then.elapsed().as_secs_f64() >= every) {
            let history = self.measure(&run)?;
            drop(run);
            let (model, games) = (newest_model(&self.run).ok(), &self.recent_games);
            let page = (self.reporter)(&self.run, &self.config, &history, model.as_ref(), games)?;
            self.run.write_report(page)?;
        }
        Ok(())
    }

    /// Stores a model as that of the present step, for workers and players to take.
    pub fn publish(&mut self, model: Model) -> anyhow::Result<()> {
        let run = Run::claim(self.run.folder()).context("its learner publishes its own net")?;
        let model = Model { steps: self.steps, ..model }.under(&self.config.game);
        let (newest, bytes) = (run.model_steps()?.pop(), model.encode()?);
        ensure!(
            newest < Some(model.steps),
            "the run has a model of step {} already: log a later step first",
            newest.unwrap_or_default()
        );
        run.write_model(model.steps, bytes.clone(), |_| Ok(()))?;
        self.has_published = true;
        run.publish(bytes)
    }

    fn age(&self) -> f64 {
        self.start.1 + self.start.0.elapsed().as_secs_f64()
    }

    /// Its own games and the workers' go into one chunk.
    fn write_games(&mut self, run: &Run) -> anyhow::Result<()> {
        for chunk in run.chunks()? {
            if chunk.file > self.last_chunk {
                if let Some(found) = run.read_chunk(&chunk)? {
                    let moves = |game: &SelfPlayGame| game.packed_moves.clone();
                    let doubted =
                        Vec::from_iter(self.unstored[self.in_doubt.clone()].iter().map(moves));
                    if Vec::from_iter(found.games.iter().map(moves)).ends_with(&doubted) {
                        self.in_doubt.start = self.in_doubt.end;
                    }
                    self.inbox.pass_over(found.sources);
                }
                self.last_chunk = chunk.file;
            }
        }
        let (terms, taken) = (self.config.game.first(), self.inbox.taken().clone());
        let Arrivals { mut games, sources } = self.inbox.collect(run, terms)?;
        let warn = |error: &anyhow::Error| tracing::warn!("a worker's game is dropped: {error:#}");
        games
            .retain(|game| some_samples(game, &Tactical, 1.0, |_| false).inspect_err(warn).is_ok());
        self.stats.note_arrived(&games);
        self.in_doubt.end = self.unstored.len();
        games.extend_from_slice(&self.unstored[self.in_doubt.clone()]);
        if !games.is_empty() {
            // The workers' files stay in the inbox until their games are stored.
            let written = run.write_games(terms, &games, &sources, &self.last_chunk);
            self.last_chunk = written.inspect_err(|_| self.inbox = Inbox::after(taken))?;
        }
        Ok(())
    }

    fn measure(&mut self, run: &Run) -> anyhow::Result<RunHistory> {
        let (mut history, totals) = (run.history()?, self.stats.totals());
        if !self.has_logged {
            self.steps = history.measurements.last().map_or(0, |it| it.steps).max(self.steps);
        }
        let before = self.measured.replace((Instant::now(), totals));
        // The first games to end are the shortest, and would distort the curves.
        let (then, before) = before.unwrap_or((self.start.0, totals));
        // A speed of 0 is that of a part which the caller does itself.
        let ours = totals.figures_since(&before, then.elapsed());
        let ours = ours.filter(|(name, value)| *value > 0.0 || name.starts_with("games/"));
        let logged = std::mem::take(&mut self.logged).into_iter();
        let measurement = Measurement {
            seconds: self.age(),
            unix_time: unix_time(),
            steps: self.steps,
            games: run.chunks()?.iter().map(|chunk| chunk.games).sum(),
            values: ours.chain(logged.map(|(name, (sum, count))| (name, sum / count))).collect(),
        };
        let rated = self.ratings.iter().map(|&ModelRating { unix_time, steps, elo, .. }| {
            let values = [("rating/elo".into(), elo)].into();
            Measurement { unix_time, steps, values, ..Measurement::default() }
        });
        self.event_file.add(run, &Vec::from_iter(rated.chain([measurement.clone()])))?;
        history.ratings.append(&mut self.ratings);
        add_measurement(&mut history, measurement);
        run.write_history(&history).map(|()| history)
    }
}
