//! The window of recent samples, made by replaying stored games.

use std::collections::VecDeque;

use rand::RngExt;
use tianyuan_service::proto::SelfPlayGame;

use super::batch::TrainingBatch;
use super::sample::{Sample, samples};
use crate::Random;
use crate::config::{Config, GameConfig, LearnerConfig};
use crate::net::Unpacker;

pub struct Replay {
    game: GameConfig,
    config: LearnerConfig,
    unpacker: Unpacker,
    samples: VecDeque<Sample>,
    /// All that the run has made, those that have left the window too.
    pub seen: u64,
}

impl Replay {
    pub fn new(config: &Config) -> Replay {
        let unpacker = Unpacker::new(config.game.size);
        Replay {
            game: config.game,
            config: config.learner,
            unpacker,
            samples: VecDeque::new(),
            seen: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    /// The size of the window once the run has made so many samples.
    pub fn window(&self, seen: u64) -> usize {
        (self.config.window + (seen as f64 * self.config.window_growth) as usize)
            .min(self.config.window_limit)
    }

    /// Adds a game's samples: all of them, or none if the game is not sound.
    pub fn add(&mut self, record: &SelfPlayGame) -> anyhow::Result<()> {
        let samples = samples(record, self.game, self.config.horizon as f32)?;
        self.seen += samples.len() as u64;
        self.samples.extend(samples);
        self.samples.drain(..self.samples.len().saturating_sub(self.window(self.seen)));
        Ok(())
    }

    /// Draws a batch from the window, which must not be empty.
    pub fn draw(&self, count: usize, rng: &mut Random) -> TrainingBatch {
        let mut batch = TrainingBatch::default();
        for _ in 0..count {
            let sample = &self.samples[rng.random_range(0..self.samples.len())];
            batch.push(sample, &self.unpacker, Some(rng));
        }
        batch
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use tianyuan_service::proto::SearchTarget;

    use super::*;
    use crate::net::PLANES;

    #[test]
    fn planes_and_targets_turn_together_and_take_the_movers_side() {
        let mut replay = Replay::new(&Config::with(&["game.size=3"]).unwrap());
        // White is to move after Black's stone on point 1, is told to answer on it, and owns only it.
        let target =
            SearchTarget { move_index: 1, packed_moves: vec![1], probabilities: vec![0.5] };
        let owners = vec![1, 2, 1, 1, 1, 1, 1, 1, 1];
        let game = SelfPlayGame {
            packed_moves: vec![1, 0],
            targets: vec![target],
            owners,
            black_lead: 0.5,
            values: vec![1.0, -1.0],
            leads: vec![0.5, -0.5],
            ..SelfPlayGame::default()
        };
        replay.add(&game).unwrap();

        let batch = replay.draw(64, &mut Random::seed_from_u64(1));
        let mut places = std::collections::BTreeSet::new();
        for (index, planes) in batch.planes.chunks(9 * PLANES.count()).enumerate() {
            let stone = planes.chunks(PLANES.count()).position(|point| point[2] > 0).unwrap();
            assert_eq!(
                (batch.policy[index * 10 + stone], batch.ownership[index * 9 + stone]),
                (1.0, 1.0)
            );
            assert!(batch.win[index].abs() < 1e-6 && batch.lead[index] < 0.0);
            places.insert(stone);
        }
        assert_eq!(Vec::from_iter(places), [1, 3, 5, 7]);
    }
}
