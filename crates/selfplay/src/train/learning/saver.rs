//! When a run is written, and in which order: games, then the checkpoint, then the model.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::ensure;
use tianyuan_service::proto::{LearnerState, Measurement, SelfPlayGame};

use super::exchange::publish;
use super::history::Entry;
use super::intake::{Intake, Unstored};
use super::orders::{Orders, PaidSnapshot};
use crate::StoredGame;
use crate::model::Model;
use crate::run::Run;
use crate::train::selfplay::MOST_UNSTORED;
use crate::train::stats::{Stats, Totals, unix_time};
use crate::train::{Config, REPORTED_GAMES};

/// An old run saves a model at most so many times in its own age, so that they grow in number only
/// as its logarithm.
const MODELS_PER_AGE: f64 = 50.0;
/// Workers that come and go leave their names. Past so many, the oldest are forgotten.
const MOST_SOURCES: usize = 20_000;

pub enum Save {
    Checkpoint,
    /// A model too, which is rated for at most so long.
    Model(Duration),
}

impl Save {
    /// A model in the middle of a call. A stop waits for the rating that is under way.
    pub const RATED: Save = Save::Model(Duration::from_secs(5));
}

pub struct Saver<'a> {
    run: &'a Run,
    config: &'a Config,
    stats: &'a Stats,
    intake: &'a Intake<'a>,
    /// Those of the games that are stored.
    counters: LearnerState,
    /// A write that failed may still have arrived, so no later one may pass over its games.
    is_in_doubt: bool,
    recent_games: Vec<SelfPlayGame>,
    measured: (Instant, Totals),
    checkpoint_time: Instant,
    model_time: Instant,
    /// Whether it may delete old games. A learner that draws from all of them must not.
    pub prunes: bool,
    /// Where the newest model is.
    pub model_path: PathBuf,
}

impl<'a> Saver<'a> {
    pub fn new(
        run: &'a Run,
        config: &'a Config,
        stats: &'a Stats,
        intake: &'a Intake<'a>,
        counters: LearnerState,
    ) -> Self {
        let now = Instant::now();
        Saver {
            run,
            config,
            stats,
            intake,
            counters,
            is_in_doubt: false,
            recent_games: Vec::new(),
            measured: (now, stats.totals()),
            checkpoint_time: now,
            model_time: now,
            prunes: true,
            model_path: PathBuf::new(),
        }
    }

    /// Those that the whole run has stored.
    pub fn games(&self) -> u64 {
        self.counters.games
    }

    pub fn save_if_due(&mut self, learner: &Orders) -> anyhow::Result<Option<Entry>> {
        let (save, age) = (&self.config.save, self.counters.seconds);
        // A young net changes fastest, and its ratings must be close enough to compare.
        let interval = (age / 2.0).max(5.0).min(save.model_seconds).max(age / MODELS_PER_AGE);
        let due = if save.model_steps == 0 && self.model_time.elapsed().as_secs_f64() >= interval {
            Save::RATED
        } else if self.checkpoint_time.elapsed().as_secs_f64() >= save.checkpoint_seconds {
            Save::Checkpoint
        } else {
            // A GPU can finish so many games between two checkpoints that self-play would pause.
            if self.intake.unstored_games() >= MOST_UNSTORED / 4 {
                self.save_games()?;
            }
            return Ok(None);
        };
        learner.snapshot(true).map(|snapshot| self.save(snapshot, due)).transpose()
    }

    /// The snapshot is older than the games that are stored now, so it has trained on none that is not.
    pub fn save(&mut self, (snapshot, paid): PaidSnapshot, what: Save) -> anyhow::Result<Entry> {
        self.save_games()?;
        self.stats.note_losses(snapshot.losses()?);
        let since = std::mem::replace(&mut self.checkpoint_time, Instant::now()).elapsed();
        self.counters.seconds += since.as_secs_f64();
        self.counters.samples_paid = Some(paid);
        let checkpoint = snapshot.checkpoint(&self.counters)?;
        self.run.write_checkpoint(checkpoint.state.steps, checkpoint.encode()?)?;
        self.prune_games(paid)?;

        let (model, mut rating_time) = (checkpoint.model, None);
        if let Save::Model(most) = what {
            let check = |stored: &[u8]| Model::decode(stored).map(drop);
            self.model_path = self.run.write_model(model.steps, model.encode()?, check)?;
            publish(self.run, &model)?;
            let since = std::mem::replace(&mut self.model_time, Instant::now()).elapsed();
            rating_time = Some(since.mul_f64(self.config.learner.rating_share).min(most));
        }
        Ok(Entry {
            measurement: self.measure(model.steps),
            seconds: self.counters.seconds,
            games: self.recent_games.clone(),
            model,
            rating_time,
        })
    }

    /// The games are stored before their files in the inbox go.
    pub fn save_games(&mut self) -> anyhow::Result<()> {
        let (Unstored { games, sources }, counters) =
            (self.intake.take_unstored(), &mut self.counters);
        ensure!(!self.is_in_doubt, "their write has failed");
        if !games.is_empty() {
            self.is_in_doubt = true;
            counters.last_chunk = self.run.write_games(
                self.config.game.first(),
                &games,
                &sources,
                &counters.last_chunk,
            )?;
            self.is_in_doubt = false;
            counters.games += games.len() as u64;
            counters.samples += games.iter().map(|game| game.sample_count() as u64).sum::<u64>();
            self.recent_games.extend(games);
            self.recent_games.drain(..self.recent_games.len().saturating_sub(REPORTED_GAMES));
        }
        if counters.sources.len() > MOST_SOURCES {
            let mut names: Vec<_> = counters.sources.keys().cloned().collect();
            let (oldest, ..) = names.select_nth_unstable(MOST_SOURCES / 2);
            oldest.iter().for_each(|name| _ = counters.sources.remove(name));
        }
        counters.sources.extend(sources);
        if counters.sources.is_empty() { Ok(()) } else { self.run.clear_inbox(&counters.sources) }
    }

    /// It keeps the games of the window, and those that are still owed their training.
    pub fn prune_games(&self, paid: f64) -> anyhow::Result<()> {
        let window = self.config.learner.window_after(paid as u64) as u64;
        let kept = window + self.counters.samples.saturating_sub(paid as u64);
        match self.config.save.games_gigabytes {
            gigabytes if gigabytes > 0.0 && self.prunes => {
                self.run.prune_games((1e9 * gigabytes) as u64, kept)
            }
            _ => Ok(()),
        }
    }

    /// A point of each curve, once a game has ended or a step been taken since the last.
    fn measure(&mut self, steps: u64) -> Option<Measurement> {
        let (totals, (then, before)) = (self.stats.totals(), self.measured);
        (totals.games > before.games || totals.steps > before.steps).then(|| {
            self.measured = (Instant::now(), totals);
            Measurement {
                seconds: self.counters.seconds,
                unix_time: unix_time(),
                steps,
                games: self.counters.games,
                values: totals.figures_since(&before, then.elapsed()).collect(),
            }
        })
    }
}
