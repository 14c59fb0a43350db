//! Where finished games come in. The thread that brings them replays them into samples, so that work
//! is spread over all of self-play's cores.

use std::sync::{Mutex, MutexGuard};

use tianyuan_service::proto::SelfPlayGame;

use super::pacer::Pacer;
use crate::features::Encoder;
use crate::learn::{Sample, samples};
use crate::run::Sources;
use crate::train::Config;
use crate::train::selfplay::MOST_UNSTORED;

/// Games that are not yet under `games/`, and where the workers' among them came from.
#[derive(Default)]
pub struct Unstored {
    pub games: Vec<SelfPlayGame>,
    pub sources: Sources,
}

pub struct Intake<'a> {
    config: &'a Config,
    encoder: &'static dyn Encoder,
    pub pacer: &'a Pacer<'a>,
    unstored: Mutex<Unstored>,
}

impl<'a> Intake<'a> {
    pub fn new(config: &'a Config, encoder: &'static dyn Encoder, pacer: &'a Pacer<'a>) -> Self {
        Intake { config, encoder, pacer, unstored: Mutex::default() }
    }

    /// A game of this process's own that is not sound is an error: its net has gone wrong.
    pub fn take_own(&self, games: Vec<SelfPlayGame>) -> anyhow::Result<()> {
        let samples = games.iter().map(|game| self.replay(game)).collect::<Result<_, _>>()?;
        self.add(games, samples, Sources::new());
        Ok(())
    }

    pub fn take_from_workers(&self, games: Vec<SelfPlayGame>, sources: Sources) {
        let warn = |error: &anyhow::Error| tracing::warn!("a worker's game is dropped: {error:#}");
        let sound = |game| Some((self.replay(&game).inspect_err(warn).ok()?, game));
        let (samples, games) = games.into_iter().filter_map(sound).unzip();
        self.add(games, samples, sources);
    }

    pub fn unstored_games(&self) -> usize {
        self.lock().games.len()
    }

    pub fn is_full(&self) -> bool {
        self.unstored_games() >= MOST_UNSTORED
    }

    pub fn take_unstored(&self) -> Unstored {
        std::mem::take(&mut self.lock())
    }

    pub fn replay(&self, game: &SelfPlayGame) -> anyhow::Result<Vec<Sample>> {
        samples(game, self.encoder, self.config.learner.horizon as f32)
    }

    /// Under one lock, so that games are stored in the order in which they are trained for.
    fn add(&self, games: Vec<SelfPlayGame>, samples: Vec<Vec<Sample>>, sources: Sources) {
        metrics::counter!("tianyuan_train_games_total").increment(games.len() as u64);
        let mut unstored = self.lock();
        unstored.games.extend(games);
        unstored.sources.extend(sources);
        self.pacer.offer(samples);
    }

    fn lock(&self) -> MutexGuard<'_, Unstored> {
        self.unstored.lock().expect("nothing panics while it adds a game")
    }
}
