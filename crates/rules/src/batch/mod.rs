//! Many games stepped by one call.

mod buffers;
mod config;
mod place;
mod shard;
mod threads;

pub use buffers::Buffers;
pub use config::{BatchConfig, BatchError, Reset};
pub use place::Snapshot;

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::simd::{choose, vectorized};
use crate::{Game, MAX_MOVES};
use config::check_length;
use place::{Episode, Place};
use shard::{Shard, Task};
use threads::Helpers;

/// The batched simulator. Actions are numbered as [`Size`](crate::Size) says.
///
/// All its memory is allocated when it is made, so a step on one thread allocates nothing.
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
    games: Vec<Game>,
    places: Vec<Place>,
    /// Each game's legal actions as bits, side by side, so that sampling and checking actions never
    /// touch the games themselves.
    masks: Vec<u64>,
    helpers: Arc<Helpers>,
    rng: Xoshiro256PlusPlus,
    sampled: u64,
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
        let episode = Episode { komi: config.komi, cap: 0, is_over: false };
        let mut batch = Batch {
            games: vec![start.clone(); config.games],
            places: vec![Place { episode, start: Arc::new(start) }; config.games],
            masks: vec![0; config.games * config.mask_words()],
            helpers: Arc::new(Helpers::new(config.threads, config.games)),
            rng: Xoshiro256PlusPlus::seed_from_u64(config.seed),
            sampled: 0,
            config,
        };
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
        self.run(Task::Restart, buffers)
    }

    /// Writes what every game looks like now, as after a restore or a reset of some.
    pub fn observe(&mut self, buffers: Buffers<'_>) -> Result<(), BatchError> {
        self.run(Task::Observe, buffers)
    }

    /// Seeds [`Batch::sample_actions`] anew.
    pub fn seed(&mut self, seed: u64) {
        (self.config.seed, self.rng) = (seed, Xoshiro256PlusPlus::seed_from_u64(seed));
        self.sampled = 0;
    }

    /// The actions that it has sampled since it was seeded.
    pub fn sampled(&self) -> u64 {
        self.sampled
    }

    /// Goes on as if it had sampled so many more, so that it samples as another batch of its seed does.
    pub fn skip_samples(&mut self, count: u64) {
        (0..count).for_each(|_| _ = self.rng.next_u64());
        self.sampled += count;
    }

    /// Changes [`BatchConfig::threads`]. After a `fork`, which leaves the old threads behind, the child
    /// must call this before it steps.
    pub fn set_threads(&mut self, threads: usize) {
        self.config.threads = threads;
        self.helpers = Arc::new(Helpers::new(threads, self.games.len()));
    }

    /// Starts one game again.
    ///
    /// # Panics
    /// If there is no such game.
    pub fn reset_game(&mut self, game: usize) {
        self.shard(Task::Restart, Buffers::default()).only(game).run();
    }

    /// Plays an action in one game, for callers whose games do not move in step. It starts again
    /// when [`Reset`] says, counting only its own steps.
    ///
    /// # Panics
    /// If there is no such game.
    pub fn step_game(&mut self, game: usize, action: u16) -> Result<(), BatchError> {
        self.check_action(game, action)?;
        let actions = [action];
        Shard {
            task: Task::Play(&actions),
            ..self.shard(Task::Observe, Buffers::default()).only(game)
        }
        .run();
        Ok(())
    }

    /// Plays one action in every game. If any is illegal, no game changes.
    pub fn step(&mut self, actions: &[u16], buffers: Buffers<'_>) -> Result<(), BatchError> {
        self.check_actions(actions)?;
        self.run(Task::Play(actions), buffers)
    }

    /// As [`Batch::step`], but a game with no action stays as it is.
    pub fn step_some(
        &mut self,
        actions: &[Option<u16>],
        buffers: Buffers<'_>,
    ) -> Result<(), BatchError> {
        check_length("actions", actions.len(), self.games.len())?;
        for (game, action) in actions.iter().enumerate() {
            action.map_or(Ok(()), |action| self.check_action(game, action))?;
        }
        self.run(Task::PlaySome(actions), buffers)
    }

    /// Chooses one of each game's legal actions, the pass included, all equally likely.
    pub fn sample_actions(&mut self, actions: &mut [u16]) -> Result<(), BatchError> {
        check_length("actions", actions.len(), self.games.len())?;
        self.sampled += actions.len() as u64;
        let (masks, rng) = (&self.masks, &mut self.rng);
        crate::board::with_words!(self.config.size, W => vectorized!(simd => {
            for (action, mask) in actions.iter_mut().zip(masks.as_chunks::<W>().0) {
                *action = choose(simd, mask, rng.next_u64()).expect("a pass is legal") as u16;
            }
        }));
        Ok(())
    }

    fn run(&mut self, task: Task<'_>, buffers: Buffers<'_>) -> Result<(), BatchError> {
        buffers.check(&self.config)?;
        Arc::clone(&self.helpers).run(self.shard(task, buffers));
        Ok(())
    }

    fn shard<'a>(&'a mut self, task: Task<'a>, buffers: Buffers<'a>) -> Shard<'a> {
        let Batch { config, games, places, masks, .. } = self;
        Shard { config, games, places, masks, task, buffers }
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
        if allowed || self.places[game].episode.is_over {
            Ok(())
        } else {
            Err(self.refusal(game, action))
        }
    }

    #[cold]
    fn refusal(&self, game: usize, action: usize) -> BatchError {
        let refused = |mv| self.games[game].check(self.games[game].to_move(), mv).err();
        match self.config.size.decode(action).and_then(refused) {
            Some(cause) => BatchError::Illegal { game, action, cause },
            None => BatchError::NoSuchAction { game, action },
        }
    }
}
