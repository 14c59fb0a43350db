//! One game's place in a batch: where it starts, and saving and restoring it.

use std::sync::Arc;

use super::{Batch, BatchError, Buffers};
use crate::{Game, MAX_MOVES, Points};

/// What the batch knows of a game beside its moves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Episode {
    pub komi: Points,
    /// It is cut off once its history has so many moves.
    pub cap: u16,
    pub is_over: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Place {
    pub episode: Episode,
    pub start: Arc<Game>,
}

impl Place {
    /// Puts the game back at its start.
    #[inline(never)]
    pub fn restart(&mut self, game: &mut Game, max_moves: usize) {
        game.clone_from(&self.start);
        let moves = max_moves.min(MAX_MOVES - game.move_count());
        game.reserve(moves);
        (self.episode.cap, self.episode.is_over) = ((game.moves().len() + moves) as u16, false);
    }
}

/// A game of a [`Batch`] as it stood, with its history, its komi and the moves left to its cap.
#[derive(Clone, Debug)]
pub struct Snapshot {
    game: Game,
    episode: Episode,
}

impl Snapshot {
    /// A game that is cut off after so many more moves.
    pub fn new(game: Game, komi: Points, moves_left: usize) -> Snapshot {
        let cap = game.moves().len() + moves_left.min(MAX_MOVES - game.move_count());
        Snapshot { game, episode: Episode { komi, cap: cap as u16, is_over: false } }
    }

    /// The game.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// What White gets.
    pub fn komi(&self) -> Points {
        self.episode.komi
    }

    /// The moves until it is cut off.
    pub fn moves_left(&self) -> usize {
        usize::from(self.episode.cap) - self.game.moves().len()
    }
}

/// Each of these panics if the batch has no such game.
impl Batch {
    /// What White gets in one game.
    pub fn komi(&self, game: usize) -> Points {
        self.places[game].episode.komi
    }

    /// Sets it, for this game and those that follow in its place.
    pub fn set_komi(&mut self, game: usize, komi: Points) {
        self.places[game].episode.komi = komi;
    }

    /// Whether one game has ended or been cut off, and has not started again.
    pub fn is_over(&self, game: usize) -> bool {
        self.places[game].episode.is_over
    }

    /// What one game starts from.
    pub fn start(&self, game: usize) -> &Arc<Game> {
        &self.places[game].start
    }

    /// Starts one game from `start`, now and at every reset. Its history counts for superko.
    pub fn set_start(&mut self, game: usize, start: Arc<Game>) -> Result<(), BatchError> {
        self.check_start(&start)?;
        self.places[game].start = start;
        self.reset_game(game);
        Ok(())
    }

    /// Whether [`Batch::set_start`] would take this game.
    #[doc(hidden)]
    pub fn check_start(&self, start: &Game) -> Result<(), BatchError> {
        self.check_fit(start)?;
        if start.is_over() || start.move_count() >= MAX_MOVES {
            return Err(BatchError::StartIsOver);
        }
        Ok(())
    }

    /// Copies one game out.
    pub fn save(&self, game: usize) -> Snapshot {
        Snapshot { game: self.games[game].clone(), episode: self.places[game].episode }
    }

    /// Puts a saved game in one place. It may come from any batch with this board and these rules.
    pub fn restore(&mut self, game: usize, snapshot: &Snapshot) -> Result<(), BatchError> {
        self.check_fit(&snapshot.game)?;
        self.games[game].clone_from(&snapshot.game);
        self.adopt(game, snapshot.episode);
        Ok(())
    }

    /// The same as saving one game and restoring it in another place, without the copy between.
    pub fn copy_game(&mut self, from: usize, to: usize) {
        let episode = self.places[from].episode;
        if let Ok([from, to]) = self.games.get_disjoint_mut([from, to]) {
            to.clone_from(from);
        }
        self.adopt(to, episode);
    }

    fn adopt(&mut self, game: usize, episode: Episode) {
        self.places[game].episode = episode;
        let moves_left = usize::from(episode.cap) - self.games[game].moves().len();
        self.games[game].reserve(moves_left);
        self.shard(super::Task::Observe, Buffers::default()).only(game).run();
    }

    /// Whether [`Batch::restore`] would take this game.
    #[doc(hidden)]
    pub fn check_fit(&self, game: &Game) -> Result<(), BatchError> {
        let (size, rules) = (self.config.size, &self.config.rules);
        if game.size() != size {
            return Err(BatchError::OtherSize { found: game.size(), expected: size });
        }
        if game.rules() != rules {
            return Err(BatchError::OtherRules {
                found: game.rules().name(),
                expected: rules.name(),
            });
        }
        Ok(())
    }
}
