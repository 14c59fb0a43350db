//! The window of recent samples, made by replaying stored games.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, ensure};
use rand::RngExt;
use tianyuan_rules::{Color, Game, Points};
use tianyuan_service::proto::{SearchTarget, SelfPlayGame};

use crate::Random;
use crate::config::{Config, GameConfig, LearnerConfig};
use crate::net::{PLANES, Unpacker, lead_unit};

/// The share of the search's value, against the game's result, in the target for winning.
const SEARCH_SHARE: f32 = 0.4;

/// A position and its targets, for the side to move.
struct Sample {
    packed: Box<[u64]>,
    policy: Box<[(u16, f32)]>,
    owners: Arc<[u8]>,
    mover: Color,
    win: f32,
    lead: f32,
}

/// Samples side by side, each under its own symmetry.
#[derive(Default)]
pub struct TrainingBatch {
    /// `[sample][row][column][plane]`.
    pub planes: Vec<u8>,
    /// `[sample][action]`, each row summing to 1.
    pub policy: Vec<f32>,
    /// `[sample][point]`: 1 for the mover's, 0 for the opponent's, a half for nobody's.
    pub ownership: Vec<f32>,
    /// `[sample]`, from 0 to 1.
    pub win: Vec<f32>,
    /// `[sample]`, in the net's unit.
    pub lead: Vec<f32>,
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
        let size = self.game.size;
        ensure!(record.owners.len() == size.points(), "a game is for another board");
        let owners: Arc<[u8]> = record.owners.as_slice().into();
        let (mut game, mut targets) =
            (Game::new(size, self.game.rules), record.targets.iter().peekable());
        let mut samples = Vec::with_capacity(record.targets.len());
        for (index, &action) in (0..).zip(&record.packed_moves) {
            if let Some(target) = targets.next_if(|target| target.move_index == index) {
                samples.push(sample(&game, target, record.black_lead, owners.clone())?);
            }
            game.play_freely(
                game.to_move(),
                size.decode(action as usize).context("a move is off the board")?,
            )?;
        }
        self.seen += samples.len() as u64;
        self.samples.extend(samples);
        self.samples.drain(..self.samples.len().saturating_sub(self.window(self.seen)));
        Ok(())
    }

    /// Draws a batch from the window, which must not be empty.
    pub fn draw(&self, rng: &mut Random) -> TrainingBatch {
        let (size, count) = (self.game.size, self.config.batch);
        let mut batch = TrainingBatch {
            policy: vec![0.0; count * size.actions()],
            ownership: vec![0.0; count * size.points()],
            ..TrainingBatch::default()
        };
        for (policy, ownership) in
            batch.policy.chunks_mut(size.actions()).zip(batch.ownership.chunks_mut(size.points()))
        {
            let sample = &self.samples[rng.random_range(0..self.samples.len())];
            let turn = self.unpacker.unpack(&sample.packed, rng, &mut batch.planes);
            for &(action, probability) in &sample.policy {
                policy[usize::from(turn[usize::from(action)])] = probability;
            }
            let shares =
                if sample.mover == Color::Black { [0.5, 1.0, 0.0] } else { [0.5, 0.0, 1.0] };
            for (&owner, &turned) in sample.owners.iter().zip(turn) {
                ownership[usize::from(turned)] = shares[usize::from(owner) % 3];
            }
            batch.win.push(sample.win);
            batch.lead.push(sample.lead);
        }
        batch
    }
}

fn sample(
    game: &Game,
    target: &SearchTarget,
    black_lead: f32,
    owners: Arc<[u8]>,
) -> anyhow::Result<Sample> {
    let (size, mover) = (game.size(), game.to_move());
    let total: f32 = target.probabilities.iter().sum();
    let on_board = target.packed_moves.iter().all(|&action| (action as usize) < size.actions());
    ensure!(
        total > 0.0 && total.is_finite() && on_board && target.value.abs() <= 1.001,
        "a search target is not sound"
    );
    let mut packed = vec![0; PLANES.packed_words(size)].into_boxed_slice();
    game.write_packed_planes(PLANES, &mut packed);

    let winner = game.rules().outcome(Points::try_from(f64::from(black_lead))?).winner();
    let result = winner.map_or(0.0, |winner| if winner == mover { 1.0 } else { -1.0 });
    let policy = target.packed_moves.iter().zip(&target.probabilities);
    Ok(Sample {
        packed,
        policy: policy.map(|(&action, probability)| (action as u16, probability / total)).collect(),
        owners,
        mover,
        win: (1.0 + (1.0 - SEARCH_SHARE) * result + SEARCH_SHARE * target.value) / 2.0,
        lead: if mover == Color::Black { black_lead } else { -black_lead } / lead_unit(size),
    })
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn planes_and_targets_turn_together_and_take_the_movers_side() {
        let mut replay = Replay::new(&Config::with(&["game.size=3"]).unwrap());
        // White is to move after Black's stone on point 1, is told to answer on it, and owns only it.
        let target = SearchTarget {
            move_index: 1,
            packed_moves: vec![1],
            probabilities: vec![0.5],
            value: -1.0,
        };
        let owners = vec![1, 2, 1, 1, 1, 1, 1, 1, 1];
        let game = SelfPlayGame {
            packed_moves: vec![1, 0],
            targets: vec![target],
            owners,
            black_lead: 0.5,
            model_steps: 0,
        };
        replay.add(&game).unwrap();

        let batch = replay.draw(&mut Random::seed_from_u64(1));
        let mut places = std::collections::BTreeSet::new();
        for (index, planes) in batch.planes.chunks(9 * PLANES.count()).enumerate() {
            let stone = planes.chunks(PLANES.count()).position(|point| point[2] == 1).unwrap();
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
