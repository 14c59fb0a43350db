//! A fixed set of games to draw from. It keeps their moves, and makes a sample only when it is drawn,
//! so a record takes about a two-hundredth of the memory that its samples would.

use rand::{Rng, RngExt};
use tianyuan_rules::Size;
use tianyuan_service::proto::SelfPlayGame;

use super::{TrainingBatch, some_samples};
use crate::features::{Encoder, Symmetries};
use crate::{Random, StoredGame};

/// Games of any boards.
pub struct Corpus {
    encoder: &'static dyn Encoder,
    horizon: f32,
    boards: Vec<Board>,
}

struct Board {
    size: Size,
    symmetries: Symmetries,
    /// Each game, after the number of samples that come before it.
    games: Vec<(u64, SelfPlayGame)>,
    samples: u64,
}

impl Corpus {
    /// An empty one. The horizon is that of [`samples`](super::samples).
    pub fn new(encoder: &'static dyn Encoder, horizon: f32) -> Corpus {
        Corpus { encoder, horizon, boards: Vec::new() }
    }

    /// Adds a game, if it is sound.
    pub fn add(&mut self, game: SelfPlayGame) -> anyhow::Result<()> {
        some_samples(&game, self.encoder, self.horizon, |_| false)?;
        let (size, count) = (game.terms()?.size, game.sample_count() as u64);
        match self.boards.iter_mut().find(|board| board.size == size) {
            Some(board) => {
                board.games.push((board.samples, game));
                board.samples += count;
            }
            None => self.boards.push(Board {
                size,
                symmetries: Symmetries::of(size),
                games: vec![(0, game)],
                samples: count,
            }),
        }
        Ok(())
    }

    /// The number of its games.
    pub fn games(&self) -> usize {
        self.boards.iter().map(|board| board.games.len()).sum()
    }

    /// The number of their samples.
    pub fn samples(&self) -> u64 {
        self.boards.iter().map(|board| board.samples).sum()
    }

    /// As [`Replay::draw`](super::Replay::draw). There must be a sample.
    pub fn draw(&self, count: usize, rng: &mut Random) -> TrainingBatch {
        let mut left = rng.random_range(0..self.samples());
        let is_drawn =
            |board: &&Board| left.checked_sub(board.samples).inspect(|&rest| left = rest).is_none();
        let board = self.boards.iter().find(is_drawn).expect("the number is below their sum");
        let mut batch = TrainingBatch::new(board.size);
        for _ in 0..count {
            let number = rng.random_range(0..board.samples);
            let (before, game) =
                &board.games[board.games.partition_point(|game| game.0 <= number) - 1];
            let drawn =
                some_samples(game, self.encoder, self.horizon, |it| before + it as u64 == number);
            batch.push(
                &drawn.expect("it was sound when it was added")[0],
                self.encoder,
                board.symmetries.pick(rng.next_u64()),
            );
        }
        batch
    }
}
