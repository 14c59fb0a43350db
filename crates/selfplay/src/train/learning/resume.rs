//! Reads a run back: its learner, its window, and the training that it still owes.

use std::collections::VecDeque;

use rand::SeedableRng;
use tianyuan_rules::Counting;
use tianyuan_service::proto::{LearnerState, SelfPlayGame};

use super::pacer::Arrival;
use crate::eval::Backend;
use crate::features::Encoder;
use crate::learn::{Checkpoint, Corpus, Learner, Replay, samples, some_samples};
use crate::model::{DESIGNS, Model};
use crate::run::{ChunkName, Run};
use crate::train::Config;
use crate::train::config::check_terms;
use crate::{Random, StoredGame};

pub struct Resumed {
    pub learner: Learner,
    /// They include the games that were stored after the checkpoint.
    pub counters: LearnerState,
    pub replay: Replay,
    /// All the stored games, for a learner that draws from those and not from the window.
    pub corpus: Option<Corpus>,
    /// The stored games that are still owed their training, and the samples before them.
    pub owed: VecDeque<Arrival>,
    pub paid: f64,
    pub rng: Random,
}

impl Resumed {
    /// Goes on from the run's checkpoint and games, or else starts from `init` or random weights.
    pub fn read(
        run: &Run,
        config: &Config,
        backend: &Backend,
        init: Option<Model>,
        is_offline: bool,
    ) -> anyhow::Result<Resumed> {
        let checkpoint = run.newest_checkpoint(Checkpoint::decode)?;
        let mut counters = checkpoint.as_ref().map(|it| it.state.clone()).unwrap_or_default();
        let (paid, chunks) =
            (counters.samples_paid.unwrap_or(counters.samples as f64), run.chunks()?);
        for chunk in &chunks {
            if chunk.file > counters.last_chunk {
                counters.games += chunk.games;
                counters.samples += chunk.samples;
                counters.last_chunk.clone_from(&chunk.file);
                counters
                    .sources
                    .extend(run.read_chunk(chunk)?.into_iter().flat_map(|it| it.sources));
            }
        }
        // The count of games goes into the seed, so that a resumed run does not play the same ones again.
        let mut rng = Random::seed_from_u64(counters.games << 32 | u64::from(config.seed));
        let (symmetric, terms) = (config.net.symmetric, config.game.first());
        let (design, learner) = if let Some(checkpoint) = checkpoint {
            check_terms(terms, checkpoint.model.terms)?;
            tracing::info!(games = counters.games, steps = counters.steps, "resuming");
            let is_plain = config
                .game
                .rules
                .values()
                .all(|it| it == terms.rules && it.counting == Counting::Area);
            if !is_plain && checkpoint.model.design != &DESIGNS[0] {
                tracing::warn!(
                    "this run's net is not told the rules, so it learns these less well: --init starts a new run from it with one that is"
                );
            }
            if init.is_some() {
                tracing::warn!("--init is ignored: this run has weights of its own");
            }
            (
                checkpoint.model.design,
                Learner::restore(config.learner, symmetric, backend, &checkpoint)?,
            )
        } else {
            let random =
                || Model::random(config.net.design, config.shape(), terms, symmetric, &mut rng);
            let init = init.map(|model| model.in_design(config.net.design).unwrap_or(model));
            let model = init.unwrap_or_else(random).under(&config.game);
            (model.design, Learner::new(config.learner, symmetric, backend, &model)?)
        };
        let replay = Replay::new(config.learner, design.encoder);
        let mut resumed =
            Resumed { learner, counters, replay, corpus: None, owed: VecDeque::new(), paid, rng };
        match is_offline {
            true => resumed.read_corpus(run, config, design.encoder, &chunks)?,
            false => resumed.read_games(run, config, design.encoder, &chunks)?,
        }
        Ok(resumed)
    }

    /// The games that have had their training, as a limit in games counts them.
    pub fn games_trained(&self, config: &Config) -> f64 {
        let Some(corpus) = &self.corpus else {
            return self.counters.games.saturating_sub(self.owed.len() as u64) as f64;
        };
        let samples = self.counters.samples_trained as f64 / config.learner.reuse;
        samples * corpus.games() as f64 / corpus.samples() as f64
    }

    /// The games that are owed their training, if that is less than a step, and so will not be paid.
    pub fn games_nearly_trained(&self, config: &Config) -> u64 {
        let step = config.stage(self.counters.steps).batch as f64 / config.learner.reuse;
        if self.counters.samples as f64 - self.paid < step { self.owed.len() as u64 } else { 0 }
    }

    /// Such training stands for all that the games were owed.
    fn read_corpus(
        &mut self,
        run: &Run,
        config: &Config,
        encoder: &'static dyn Encoder,
        chunks: &[ChunkName],
    ) -> anyhow::Result<()> {
        let corpus = self.corpus.insert(Corpus::new(encoder, config.learner.horizon as f32));
        for chunk in chunks {
            let mut games = run.read_chunk(chunk)?.into_iter().flat_map(|chunk| chunk.games);
            games
                .try_for_each(|game| corpus.add(game))
                .unwrap_or_else(|error| warn_of(chunk, &error));
        }
        anyhow::ensure!(
            corpus.samples() > 0,
            "the run holds no games to train on: import some first"
        );
        tracing::info!(
            games = corpus.games(),
            samples = corpus.samples(),
            "drawing from the stored games"
        );
        self.paid = self.counters.samples as f64;
        Ok(())
    }

    /// The games up to `paid` go into the window, and the rest wait their turn.
    fn read_games(
        &mut self,
        run: &Run,
        config: &Config,
        encoder: &dyn Encoder,
        chunks: &[ChunkName],
    ) -> anyhow::Result<()> {
        let (paid, total) = (self.paid as u64, self.counters.samples);
        let oldest_wanted = paid.saturating_sub(config.learner.window_after(paid) as u64);
        let mut end = total.saturating_sub(chunks.iter().map(|chunk| chunk.samples).sum());
        let mut waiting = 0;
        for chunk in chunks {
            let mut at = end;
            end += chunk.samples;
            if end <= oldest_wanted {
                continue;
            }
            for game in sound_games(run, encoder, chunk)? {
                let start = at;
                at += game.sample_count() as u64;
                if start >= paid {
                    waiting += at - start;
                    self.owed.push_back(Arrival::Stored(game.into()));
                } else if at > oldest_wanted {
                    self.replay.seen = start;
                    self.replay.add(samples(&game, encoder, config.learner.horizon as f32)?);
                }
            }
            // Nothing is owed for what is lost.
            self.paid += end.saturating_sub(at.max(paid)) as f64;
        }
        self.replay.seen = total.saturating_sub(waiting);
        Ok(())
    }
}

/// A chunk's games, up to the first that is not sound.
fn sound_games(
    run: &Run,
    encoder: &dyn Encoder,
    name: &ChunkName,
) -> anyhow::Result<Vec<SelfPlayGame>> {
    let warn = |error: &anyhow::Error| warn_of(name, error);
    let is_sound =
        |game: &SelfPlayGame| some_samples(game, encoder, 1.0, |_| false).inspect_err(warn).is_ok();
    Ok(run
        .read_chunk(name)?
        .into_iter()
        .flat_map(|chunk| chunk.games)
        .take_while(is_sound)
        .collect())
}

fn warn_of(unsound: &ChunkName, error: &anyhow::Error) {
    tracing::warn!("the rest of games/{} is left out: {error:#}", unsound.file);
}
