//! The window of recent samples, made by replaying stored games.

use std::collections::VecDeque;

use rand::RngExt;
use tianyuan_rules::{Color, Size};
use tianyuan_service::proto::SelfPlayGame;

use super::sample::{Sample, samples};
use crate::Random;
use crate::config::{Config, GameConfig, LearnerConfig};
use crate::net::Unpacker;

/// Samples side by side, each under its own symmetry.
#[derive(Default)]
pub struct TrainingBatch {
    /// `[sample][row][column][plane]`.
    pub planes: Vec<u8>,
    /// `[sample][action]`, each row summing to 1.
    pub policy: Vec<f32>,
    /// `[sample][point]`: 1 where the opponent replied, so all 0 for a pass.
    pub reply: Vec<f32>,
    /// `[sample][point]`: 1 for the mover's, 0 for the opponent's, a half for nobody's.
    pub ownership: Vec<f32>,
    /// `[sample]`, from 0 to 1.
    pub win: Vec<f32>,
    /// `[sample]`, in the net's unit.
    pub lead: Vec<f32>,
}

impl TrainingBatch {
    /// Adds a sample, under a random symmetry if there is a generator.
    pub fn push(&mut self, sample: &Sample, unpacker: &Unpacker, rng: Option<&mut Random>) {
        let size: Size = unpacker.size();
        let turn = unpacker.unpack(&sample.input, rng, &mut self.planes);
        let place = |action: u16| usize::from(turn[usize::from(action)]);
        fn row(rows: &mut Vec<f32>, length: usize) -> &mut [f32] {
            let start = rows.len();
            rows.resize(start + length, 0.0);
            &mut rows[start..]
        }

        let policy = row(&mut self.policy, size.actions());
        sample.policy.iter().for_each(|&(action, share)| policy[place(action)] = share);
        if let Some(reply) = row(&mut self.reply, size.points()).get_mut(place(sample.reply)) {
            *reply = 1.0;
        }
        let shares = if sample.mover == Color::Black { [0.5, 1.0, 0.0] } else { [0.5, 0.0, 1.0] };
        let ownership = row(&mut self.ownership, size.points());
        for (&owner, &turned) in sample.owners.iter().zip(turn) {
            ownership[usize::from(turned)] = shares[usize::from(owner) % 3];
        }
        self.win.push(sample.win);
        self.lead.push(sample.lead);
    }
}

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
