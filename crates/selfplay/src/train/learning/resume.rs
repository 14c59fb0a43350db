//! Reads a run back: its learner, its window, and the training that it still owes.

use std::collections::VecDeque;

use rand::SeedableRng;
use tianyuan_service::proto::LearnerState;

use super::pacer::Arrival;
use crate::Random;
use crate::eval::Backend;
use crate::features::Encoder;
use crate::learn::{Checkpoint, Learner, Replay, Sample, samples};
use crate::model::{DESIGNS, Model};
use crate::run::{ChunkName, Run};
use crate::train::Config;
use crate::train::config::check_terms;

pub struct Resumed {
    pub learner: Learner,
    /// They include the games that were stored after the checkpoint.
    pub counters: LearnerState,
    pub replay: Replay,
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
        let symmetric = config.net.symmetric;
        let (design, learner) = if let Some(checkpoint) = checkpoint {
            check_terms(config.game, checkpoint.model.terms)?;
            tracing::info!(games = counters.games, steps = counters.steps, "resuming");
            if init.is_some() {
                tracing::warn!("--init is ignored: this run has weights of its own");
            }
            (
                checkpoint.model.design,
                Learner::restore(config.learner, symmetric, backend, &checkpoint)?,
            )
        } else {
            let random =
                || Model::random(&DESIGNS[0], config.shape(), config.game, symmetric, &mut rng);
            let model = Model { terms: config.game, ..init.unwrap_or_else(random) };
            (model.design, Learner::new(config.learner, symmetric, backend, &model)?)
        };
        let replay = Replay::new(config.learner, design.encoder, config.game.size);
        let mut resumed = Resumed { learner, counters, replay, owed: VecDeque::new(), paid, rng };
        resumed.read_games(run, config, design.encoder, &chunks)?;
        Ok(resumed)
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
        for chunk in chunks {
            let mut at = end;
            end += chunk.samples;
            if end <= oldest_wanted {
                continue;
            }
            for samples in replay_chunk(run, config, encoder, chunk)? {
                let start = at;
                at += samples.len() as u64;
                if start < paid {
                    self.replay.seen = start;
                    self.replay.add(samples);
                } else {
                    self.owed.push_back(Arrival { samples, is_new: false });
                }
            }
            // Nothing is owed for what is lost.
            self.paid += end.saturating_sub(at.max(paid)) as f64;
        }
        let waiting: u64 = self.owed.iter().map(|game| game.samples.len() as u64).sum();
        self.replay.seen = total.saturating_sub(waiting);
        Ok(())
    }
}

/// Each game's samples, up to the first that is not sound.
fn replay_chunk(
    run: &Run,
    config: &Config,
    encoder: &dyn Encoder,
    name: &ChunkName,
) -> anyhow::Result<Vec<Vec<Sample>>> {
    let Some(chunk) = run.read_chunk(name)? else { return Ok(Vec::new()) };
    if chunk.terms != config.game {
        tracing::warn!("games/{} is left out: it was played on {}", name.file, chunk.terms);
        return Ok(Vec::new());
    }
    let warn = |error: &anyhow::Error| {
        tracing::warn!("the rest of games/{} is left out: {error:#}", name.file)
    };
    let replay = |game| samples(game, chunk.terms, encoder, config.learner.horizon as f32);
    Ok(chunk.games.iter().map_while(|game| replay(game).inspect_err(warn).ok()).collect())
}
