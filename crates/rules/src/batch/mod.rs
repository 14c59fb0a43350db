//! Many games stepped by one call.

mod config;
mod shard;

pub use config::{BatchConfig, BatchError, Buffers, Reset};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::playout::below;
use crate::simd::{select, vectorized};
use crate::{Game, MAX_MOVES};
use shard::Shard;

/// The batched simulator. Actions are numbered as [`Size`](crate::Size) says.
///
/// All its memory is allocated when it is made, so a step allocates nothing.
///
/// ```
/// use tianyuan_rules::{Batch, BatchConfig, Buffers, Rules, Size};
///
/// let size = Size::square(9)?;
/// let mut batch = Batch::new(BatchConfig::new(64, size, Rules::default()))?;
/// let (mut actions, mut legal) = (vec![0; 64], vec![0; 64 * size.actions()]);
///
/// batch.sample_actions(&mut actions)?;
/// let mut buffers = Buffers::default();
/// buffers.legal = Some(&mut legal);
/// batch.step(&actions, buffers)?;
/// assert!(legal.chunks(size.actions()).all(|mask| mask[size.points()] == 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Batch {
    config: BatchConfig,
    start: Game,
    games: Vec<Game>,
    /// Each game's legal actions as bits, side by side, so that sampling and checking actions never
    /// touch the games themselves.
    masks: Vec<u64>,
    /// Which games have ended and wait for their reset.
    ended: Vec<bool>,
    rng: Xoshiro256PlusPlus,
}

impl Batch {
    /// Starts every game from an empty board.
    pub fn new(config: BatchConfig) -> Result<Batch, BatchError> {
        if config.games == 0 {
            return Err(BatchError::NoGames);
        }
        if !(1..=MAX_MOVES).contains(&config.max_moves) {
            return Err(BatchError::MaxMoves(config.max_moves));
        }
        let start = Game::new(config.size, config.rules);
        let mut batch = Batch {
            games: vec![start.clone(); config.games],
            masks: vec![0; config.games * config.mask_words()],
            ended: vec![false; config.games],
            rng: Xoshiro256PlusPlus::seed_from_u64(config.seed),
            start,
            config,
        };
        for game in &mut batch.games {
            game.reserve(batch.config.max_moves);
        }
        batch.reset(Buffers::default())?;
        Ok(batch)
    }

    /// Its settings.
    pub fn config(&self) -> &BatchConfig {
        &self.config
    }

    /// The games, to read or to copy.
    pub fn games(&self) -> &[Game] {
        &self.games
    }

    /// Starts every game again, and writes the first masks and planes.
    pub fn reset(&mut self, buffers: Buffers<'_>) -> Result<(), BatchError> {
        self.check_buffers(&buffers)?;
        self.shard(None, buffers).run();
        Ok(())
    }

    /// Starts one game again.
    ///
    /// # Panics
    /// If there is no such game.
    pub fn reset_game(&mut self, game: usize) {
        self.shard(None, Buffers::default()).only(game).run();
    }

    /// Plays an action in one game, for callers whose games do not move in step. It starts again
    /// when [`Reset`] says, counting only its own steps.
    ///
    /// # Panics
    /// If there is no such game.
    pub fn step_game(&mut self, game: usize, action: u16) -> Result<(), BatchError> {
        self.check_action(game, action)?;
        let actions = [action];
        Shard { actions: Some(&actions), ..self.shard(None, Buffers::default()).only(game) }.run();
        Ok(())
    }

    /// Plays one action in every game. If any is illegal, no game changes.
    pub fn step(&mut self, actions: &[u16], buffers: Buffers<'_>) -> Result<(), BatchError> {
        self.check_buffers(&buffers)?;
        self.check_actions(actions)?;
        self.shard(Some(actions), buffers).run();
        Ok(())
    }

    /// Chooses one of each game's legal actions, the pass included, all equally likely.
    pub fn sample_actions(&mut self, actions: &mut [u16]) -> Result<(), BatchError> {
        check_length("actions", actions.len(), self.games.len())?;
        let (masks, rng) = (&self.masks, &mut self.rng);
        crate::board::with_words!(self.config.size, W => vectorized!(simd => {
            for (action, mask) in actions.iter_mut().zip(masks.as_chunks::<W>().0) {
                let count = crate::board::Bits(*mask).len();
                *action = select(simd, mask, below(rng, count)) as u16;
            }
        }));
        Ok(())
    }

    fn shard<'a>(&'a mut self, actions: Option<&'a [u16]>, buffers: Buffers<'a>) -> Shard<'a> {
        let Batch { config, start, games, masks, ended, .. } = self;
        Shard { config, start, games, masks, ended, actions, buffers }
    }

    fn check_actions(&self, actions: &[u16]) -> Result<(), BatchError> {
        check_length("actions", actions.len(), self.games.len())?;
        actions.iter().enumerate().try_for_each(|(game, &action)| self.check_action(game, action))
    }

    #[inline(always)]
    fn check_action(&self, game: usize, action: u16) -> Result<(), BatchError> {
        let (action, words) = (usize::from(action), self.config.mask_words());
        let allowed =
            action < 64 * words && self.masks[game * words + action / 64] >> (action % 64) & 1 != 0;
        if allowed || self.ended[game] { Ok(()) } else { Err(self.refusal(game, action)) }
    }

    #[cold]
    fn refusal(&self, game: usize, action: usize) -> BatchError {
        let refused = |mv| self.games[game].check(self.games[game].to_move(), mv).err();
        match self.config.size.decode(action).and_then(refused) {
            Some(cause) => BatchError::Illegal { game, action, cause },
            None => BatchError::NoSuchAction { game, action },
        }
    }

    fn check_buffers(&self, buffers: &Buffers<'_>) -> Result<(), BatchError> {
        let BatchConfig { games, size, planes, .. } = self.config;
        let lengths = [
            ("legal", buffers.legal.as_deref().map(<[_]>::len), size.actions()),
            ("observations", buffers.observations.as_deref().map(<[_]>::len), planes.values(size)),
            ("rewards", buffers.rewards.as_deref().map(<[_]>::len), 1),
            ("terminated", buffers.terminated.as_deref().map(<[_]>::len), 1),
            ("truncated", buffers.truncated.as_deref().map(<[_]>::len), 1),
        ];
        lengths.into_iter().try_for_each(|(name, found, each)| {
            found.map_or(Ok(()), |found| check_length(name, found, games * each))
        })
    }
}

impl BatchConfig {
    fn mask_words(&self) -> usize {
        crate::board::with_words!(self.size, W => W)
    }
}

fn check_length(name: &'static str, found: usize, expected: usize) -> Result<(), BatchError> {
    if found == expected { Ok(()) } else { Err(BatchError::Length { name, found, expected }) }
}
