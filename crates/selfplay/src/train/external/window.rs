//! A replay window of one board, for a caller's own learner.

use std::path::Path;

use anyhow::{Context, ensure};
use rand::SeedableRng;
use tianyuan_rules::Size;
use tianyuan_service::proto::SelfPlayGame;

use super::Asked;
use crate::features::Encoder;
use crate::learn::{LearnerConfig, Replay, TrainingBatch, samples};
use crate::run::Run;
use crate::train::models::read_stored;
use crate::{Random, StoredGame};

/// The newest samples of a run that it follows, or of the games that it is given.
pub struct Window {
    /// The samples.
    pub replay: Replay,
    run: Option<Run>,
    last_chunk: String,
    /// None until the first game gives it.
    size: Option<Size>,
    config: LearnerConfig,
    encoder: &'static dyn Encoder,
    rng: Random,
}

impl Window {
    /// Its board is the one that is asked for, or else the run's first, or else its first game's.
    pub fn new(
        place: Option<&Path>,
        asked: &Asked,
        encoder: &'static dyn Encoder,
        seed: u64,
    ) -> anyhow::Result<Window> {
        let open = |place: &Path| {
            Run::settings(place)?
                .with_context(|| format!("there is no run at {}", place.display()))?;
            Run::open(place)
        };
        let (run, config) = (place.map(open).transpose()?, asked.resolve(place)?);
        let has_settings = place.map(read_stored).transpose()?.flatten().is_some();
        Ok(Window {
            replay: Replay::new(config.learner, encoder),
            run,
            last_chunk: String::new(),
            size: asked.size.or(has_settings.then(|| asked.board(&config))),
            config: config.learner,
            encoder,
            rng: Random::seed_from_u64(seed),
        })
    }

    /// Takes in the games that the run has gained, but for those that would leave the window at once.
    pub fn refresh(&mut self) -> anyhow::Result<()> {
        let mut chunks = self.run.as_ref().map(Run::chunks).transpose()?.unwrap_or_default();
        chunks.retain(|chunk| chunk.file > self.last_chunk);
        let mut newer: u64 = chunks.iter().map(|chunk| chunk.samples).sum();
        let window = self.config.window_after(self.replay.seen + newer) as u64;
        for chunk in chunks {
            newer -= chunk.samples;
            let read =
                self.run.as_ref().filter(|_| newer < window).map(|run| run.read_chunk(&chunk));
            let games = read.transpose()?.flatten().map(|chunk| chunk.games).unwrap_or_default();
            let seen = self.replay.seen + chunk.samples;
            if let Err(error) = games.iter().try_for_each(|game| self.add(game)) {
                tracing::warn!("the rest of games/{} is left out: {error:#}", chunk.file);
            }
            (self.replay.seen, self.last_chunk) = (seen, chunk.file);
        }
        Ok(())
    }

    /// Adds a game's samples, unless it is on another board.
    pub fn add(&mut self, game: &SelfPlayGame) -> anyhow::Result<()> {
        let size = game.terms()?.size;
        if size == *self.size.get_or_insert(size) {
            self.replay.add(samples(game, self.encoder, self.config.horizon as f32)?);
        }
        Ok(())
    }

    /// So many samples, drawn with replacement.
    pub fn draw(&mut self, count: usize) -> anyhow::Result<TrainingBatch> {
        ensure!(!self.replay.is_empty(), "there are no samples yet: play until a game has ended");
        Ok(self.replay.draw(count, &mut self.rng))
    }
}
