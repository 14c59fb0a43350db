//! The learner's side of a run: it takes games in, keeps its pace to them, and saves.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use rand::SeedableRng;
use tianyuan_service::proto::SelfPlayGame;

use super::stats::Stats;
use crate::Random;
use crate::config::Config;
use crate::learner::{Learner, Replay};
use crate::net::{Backend, Model};
use crate::run::Run;

/// In a run with no end, the rate is half way to its final value after so many steps.
const HALF_WAY_STEPS: f64 = 10_000.0;
/// A learner that falls further behind than so many batches lets the rest go.
const MOST_OWED: f64 = 500.0;

pub struct Learning<'a> {
    run: &'a Run,
    config: &'a Config,
    learner: Learner,
    replay: Replay,
    rng: Random,
    /// The games of the whole run, and those of them that are not yet stored.
    pub games: u64,
    unsaved: Vec<SelfPlayGame>,
    /// The samples still to train on for the games so far.
    owed: f64,
    checkpoint_time: Instant,
    model_time: Instant,
}

impl<'a> Learning<'a> {
    /// Goes on from the run's checkpoint and games, or else starts from `init` or random weights.
    pub fn resume(
        run: &'a Run,
        config: &'a Config,
        backend: Backend,
        init: Option<Model>,
    ) -> anyhow::Result<Self> {
        let chunks = run.chunks()?;
        let (games, samples) = chunks
            .iter()
            .fold((0, 0), |(games, samples), chunk| (games + chunk.games, samples + chunk.samples));
        // The count of games goes into the seed, so that a resumed run does not play the same ones again.
        let mut rng = Random::seed_from_u64(games << 32 | u64::from(config.seed));
        let learner =
            match run.restore(|checkpoint| Learner::restore(config, backend, checkpoint))? {
                Some(learner) => {
                    tracing::info!(games, steps = learner.state.steps, "resuming");
                    if init.is_some() {
                        tracing::warn!("--init is ignored: this run has weights of its own");
                    }
                    learner
                }
                None => Learner::new(
                    config,
                    backend,
                    &init.unwrap_or_else(|| Model::random(config.shape(), config.game, &mut rng)),
                ),
            };

        let mut replay = Replay::new(config);
        let oldest_wanted = samples.saturating_sub(replay.window(samples) as u64);
        for chunk in &chunks {
            let seen_after = replay.seen + chunk.samples;
            if seen_after > oldest_wanted
                && let Err(error) = run
                    .read_games(chunk)
                    .and_then(|games| games.iter().try_for_each(|game| replay.add(game)))
            {
                tracing::warn!("games/{} is damaged, and is left out: {error:#}", chunk.file);
            }
            replay.seen = seen_after;
        }
        let now = Instant::now();
        Ok(Learning {
            run,
            config,
            learner,
            replay,
            rng,
            games,
            unsaved: Vec::new(),
            owed: 0.0,
            checkpoint_time: now,
            model_time: now,
        })
    }

    pub fn model(&self) -> Model {
        self.learner.model()
    }

    pub fn seed_for_worker(&mut self) -> u64 {
        rand::Rng::next_u64(&mut self.rng)
    }

    pub fn take(&mut self, game: SelfPlayGame) -> anyhow::Result<()> {
        self.replay.add(&game)?;
        let settings = &self.config.learner;
        self.owed = (self.owed + game.targets.len() as f64 * settings.reuse)
            .min(MOST_OWED * settings.batch as f64);
        self.games += 1;
        self.unsaved.push(game);
        Ok(())
    }

    pub fn is_due(&self) -> bool {
        let batch = self.config.learner.batch;
        self.owed >= batch as f64 && self.replay.len() >= batch
    }

    /// Trains on one batch. `passed` is the share of this call's limit that has gone by.
    pub fn step(&mut self, passed: Option<f64>, stats: &Stats) -> anyhow::Result<()> {
        let steps = self.learner.state.steps as f64;
        let rate = self.learner.rate(passed.unwrap_or(steps / (steps + HALF_WAY_STEPS)));
        let losses = self.learner.step(&self.replay, rate, &mut self.rng)?;
        self.owed -= self.config.learner.batch as f64;
        stats.note_step(self.config.learner.batch, &losses, rate, self.replay.len());
        Ok(())
    }

    pub fn save_if_due(&mut self) -> anyhow::Result<()> {
        let save = &self.config.save;
        if self.model_time.elapsed().as_secs_f64() >= save.model_seconds {
            self.save_all()?;
        } else if self.checkpoint_time.elapsed().as_secs_f64() >= save.checkpoint_seconds {
            self.save_checkpoint()?;
        }
        Ok(())
    }

    /// Returns where the model is. It is written last, so no model is ever ahead of the checkpoint.
    pub fn save_all(&mut self) -> anyhow::Result<PathBuf> {
        let model = self.save_checkpoint()?;
        self.model_time = Instant::now();
        self.run.write_model(&model)
    }

    pub fn save_games(&mut self) -> anyhow::Result<()> {
        if !self.unsaved.is_empty() {
            self.run.write_games(self.config.game, &self.unsaved)?;
            self.unsaved.clear();
        }
        Ok(())
    }

    fn save_checkpoint(&mut self) -> anyhow::Result<Model> {
        self.save_games()?;
        let model = self.model();
        let is_finite =
            model.arrays.iter().flat_map(|array| &array.values).all(|value| value.is_finite());
        ensure!(
            is_finite,
            "the weights are not finite at step {}: try a lower learner.rate",
            model.steps
        );
        self.learner.state.seconds +=
            std::mem::replace(&mut self.checkpoint_time, Instant::now()).elapsed().as_secs_f64();
        self.run.write_checkpoint(model.steps, self.learner.checkpoint()?)?;
        Ok(model)
    }
}
