//! The learner's side of a run: it takes games in, and keeps its pace to them.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use tianyuan_service::proto::SelfPlayGame;

use super::chronicle::Chronicle;
use super::saving::Saver;
use super::stats::Stats;
use super::threads::Published;
use crate::Random;
use crate::config::{Config, Stage};
use crate::learner::{Learner, Replay};
use crate::net::{Backend, Model};
use crate::run::{Inbox, Run};

/// The net does not grow once this share of a call has passed: too little is left for it to pay.
const LAST_GROWTH: f64 = 0.7;
/// A learner that falls further behind than so many batches lets the rest go.
const MOST_OWED: f64 = 200.0;

pub struct Learning<'a> {
    run: &'a Run,
    config: &'a Config,
    stats: &'a Stats,
    learner: Learner,
    replay: Replay,
    saver: Saver<'a>,
    rng: Random,
    stage: Stage,
    /// The samples still to train on for the games so far.
    owed: f64,
    inbox: Inbox,
    /// When the inbox was last looked at, and the step of the net that workers were last given.
    exchanged: (Instant, u64),
}

impl<'a> Learning<'a> {
    /// Goes on from the run's checkpoint and games, or else starts from `init` or random weights.
    pub fn resume(
        run: &'a Run,
        config: &'a Config,
        stats: &'a Stats,
        backend: Backend,
        init: Option<Model>,
    ) -> anyhow::Result<Self> {
        let restored = run.restore(|checkpoint| Learner::restore(config, backend, checkpoint))?;
        let mut state = restored.as_ref().map(|learner| learner.state.clone()).unwrap_or_default();
        let chunks = run.chunks()?;
        for chunk in &chunks {
            if chunk.file > state.last_chunk {
                (state.games, state.samples) =
                    (state.games + chunk.games, state.samples + chunk.samples);
                state.last_chunk.clone_from(&chunk.file);
                state.sources.extend(run.read_chunk(chunk)?.sources);
            }
        }
        // The count of games goes into the seed, so that a resumed run does not play the same ones again.
        let mut rng = Random::seed_from_u64(state.games << 32 | u64::from(config.seed));
        if restored.is_some() {
            tracing::info!(games = state.games, steps = state.steps, "resuming");
            if init.is_some() {
                tracing::warn!("--init is ignored: this run has weights of its own");
            }
        }
        let mut learner = restored.unwrap_or_else(|| {
            let random =
                || Model::random(config.shape(), config.game, config.net.symmetric, &mut rng);
            Learner::new(config, backend, &init.unwrap_or_else(random))
        });

        let mut replay = Replay::new(config);
        let oldest_wanted = state.samples.saturating_sub(replay.window(state.samples) as u64);
        replay.seen = state.samples.saturating_sub(chunks.iter().map(|chunk| chunk.samples).sum());
        for chunk in &chunks {
            let seen_after = replay.seen + chunk.samples;
            if seen_after > oldest_wanted
                && let Err(error) =
                    run.read_chunk(chunk)?.games.iter().try_for_each(|game| replay.add(game))
            {
                tracing::warn!("the rest of games/{} is left out: {error:#}", chunk.file);
            }
            replay.seen = seen_after;
        }
        let saver =
            Saver::new(run, config, backend, Chronicle::resume(run, config, stats, state.steps)?);
        // A lower limit must make room on a full disk before the first checkpoint needs it.
        saver.prune_games(replay.len())?;
        let stage = config.stage(state.shaped_at);
        let (inbox, exchanged) =
            (Inbox::after(state.sources.clone()), (Instant::now(), state.steps));
        learner.state = state;
        Ok(Learning {
            run,
            config,
            stats,
            learner,
            replay,
            saver,
            rng,
            stage,
            owed: 0.0,
            inbox,
            exchanged,
        })
    }

    /// Those of the whole run.
    pub fn games(&self) -> u64 {
        self.learner.state.games
    }

    pub fn published(&self) -> Published {
        Published { model: self.learner.model(), simulations: self.stage.simulations }
    }

    pub fn seed_for_worker(&mut self) -> u64 {
        rand::Rng::next_u64(&mut self.rng)
    }

    /// Takes in games of this process's own.
    pub fn take(&mut self, games: Vec<SelfPlayGame>) -> anyhow::Result<()> {
        let most = self.owed.max(MOST_OWED * self.stage.batch as f64);
        games.into_iter().try_for_each(|game| self.add(game))?;
        self.owed = self.owed.min(most);
        Ok(())
    }

    /// Takes in the workers' games, and gives them the net.
    pub fn exchange_if_due(&mut self) -> anyhow::Result<()> {
        let ((time, published), steps) = (self.exchanged, self.learner.state.steps);
        if time.elapsed().as_secs_f64() < self.config.save.exchange_seconds {
            return Ok(());
        }
        self.exchanged = (Instant::now(), steps);
        // They come many at once, so only what is left of the last lot is held to the limit.
        self.owed = self.owed.min(MOST_OWED * self.stage.batch as f64);
        let (games, sources) = self.inbox.collect(self.run, self.config.game)?;
        self.stats.note_arrived(&games);
        for game in games {
            self.add(game)
                .unwrap_or_else(|error| tracing::warn!("a worker's game is dropped: {error:#}"));
        }
        self.saver.unsaved_sources.extend(sources);
        let has_workers =
            !self.saver.unsaved_sources.is_empty() || !self.learner.state.sources.is_empty();
        if has_workers && steps != published {
            self.saver.publish(&self.learner.model())
        } else {
            Ok(())
        }
    }

    fn add(&mut self, game: SelfPlayGame) -> anyhow::Result<()> {
        self.replay.add(&game)?;
        metrics::counter!("tianyuan_train_games_total").increment(1);
        self.owed += game.targets.len() as f64 * self.config.learner.reuse;
        self.learner.state.games += 1;
        self.learner.state.samples += game.targets.len() as u64;
        self.saver.unsaved.push(game);
        Ok(())
    }

    pub fn is_due(&self) -> bool {
        let batch = self.stage.batch;
        self.owed >= batch as f64 && self.replay.len() >= batch
    }

    /// Trains on one batch. `passed` is the share of this call's limit that has gone by.
    pub fn step(&mut self, passed: Option<f64>) -> anyhow::Result<()> {
        if passed.is_none_or(|passed| passed < LAST_GROWTH) {
            self.stage = self.config.stage(self.learner.state.steps);
            let shape = self.stage.shape().covering(self.learner.shape);
            if shape != self.learner.shape {
                tracing::info!(net = %shape, simulations = self.stage.simulations, "growing");
                self.learner.grow(shape, &mut self.rng);
            }
        }
        let (rate, batch) = (self.learner.rate(passed), self.stage.batch);
        let losses = self.learner.step(&self.replay.draw(batch, &mut self.rng), rate)?;
        self.owed -= batch as f64;
        self.stats.note_step(batch, &losses, rate, self.replay.len());
        Ok(())
    }

    pub fn save_if_due(&mut self) -> anyhow::Result<()> {
        self.saver.save_if_due(&mut self.learner, self.replay.len())
    }

    /// Returns where the model is.
    pub fn save_all(&mut self, most_rating_time: Duration) -> anyhow::Result<PathBuf> {
        self.saver.save_all(&mut self.learner, self.replay.len(), most_rating_time)
    }

    pub fn save_games(&mut self) -> anyhow::Result<()> {
        self.saver.save_games(&mut self.learner)
    }
}
