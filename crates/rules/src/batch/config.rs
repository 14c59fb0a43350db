//! A batch's settings and its errors.

use crate::{MAX_MOVES, Planes, Points, Rules, Size};

/// The settings of a [`Batch`](crate::Batch).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchConfig {
    /// The number of games.
    pub games: usize,
    /// Their board.
    pub size: Size,
    /// Their rules of play. Rewards always come from the area as the board stands.
    pub rules: Rules,
    /// What White gets, until [`Batch::set_komi`](crate::Batch::set_komi) says otherwise.
    pub komi: Points,
    /// A game is cut off after so many moves from its start. The default is two for each point.
    pub max_moves: usize,
    /// Whether a game that is cut off has a reward too, as the board stands.
    pub counts_truncated: bool,
    /// When a finished game starts again.
    pub reset: Reset,
    /// What goes into [`Buffers::observations`](crate::Buffers::observations).
    pub planes: Planes,
    /// Seeds [`Batch::sample_actions`](crate::Batch::sample_actions).
    pub seed: u64,
    /// The threads that share a step, the caller's included. The default, 0, is one for each core.
    /// Each takes at least 128 games. The results are the same with any number.
    pub threads: usize,
}

impl BatchConfig {
    /// The defaults for so many games, with the rules' own komi.
    pub fn new(games: usize, size: Size, rules: Rules) -> BatchConfig {
        BatchConfig {
            games,
            size,
            rules,
            komi: rules.komi,
            max_moves: 2 * size.points(),
            counts_truncated: false,
            reset: Reset::SameStep,
            planes: Planes::default(),
            seed: 0,
            threads: 0,
        }
    }

    pub(super) fn mask_words(&self) -> usize {
        crate::board::with_words!(self.size, W => W)
    }
}

/// When a finished game starts again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reset {
    /// In the step that ends it: the reward and flags are the old game's, and the mask and planes
    /// the new one's.
    SameStep,
    /// In the step after, which ignores its action. The step that ends it shows its last position,
    /// with only the pass in its mask.
    NextStep,
    /// When the caller resets it. Until then it ignores its actions, and shows its last position,
    /// its reward and its flags.
    Never,
}

/// Why a batch was not made or not stepped. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// There are no games.
    #[error("a batch needs at least one game")]
    NoGames,
    /// The move cap is out of range.
    #[error("max_moves is {0}, but must be from 1 to the move limit of {MAX_MOVES}")]
    MaxMoves(usize),
    /// A slice has the wrong length.
    #[error("{name} has {found} values, but this batch needs {expected}")]
    Length {
        /// Which slice.
        name: &'static str,
        /// Its length.
        found: usize,
        /// The right length.
        expected: usize,
    },
    /// An action is past the pass.
    #[error("game {game}: there is no action {action}")]
    NoSuchAction {
        /// The game's place in the batch.
        game: usize,
        /// The action.
        action: usize,
    },
    /// An action is against the rules.
    #[error("game {game}: action {action} is illegal: {cause}")]
    Illegal {
        /// The game's place in the batch.
        game: usize,
        /// The action.
        action: usize,
        /// Why.
        cause: crate::IllegalMove,
    },
    /// A game from elsewhere has another board.
    #[error("the game is on {found}, but this batch is on {expected}")]
    OtherSize {
        /// Its board.
        found: Size,
        /// The batch's.
        expected: Size,
    },
    /// A game from elsewhere has other rules.
    #[error("the game has {found} rules, which are not this batch's {expected} rules")]
    OtherRules {
        /// The name of its rules.
        found: &'static str,
        /// That of the batch's.
        expected: &'static str,
    },
    /// A game to start from has no move left.
    #[error("the game is over, so nothing can start from it")]
    StartIsOver,
}

pub(super) fn check_length(
    name: &'static str,
    found: usize,
    expected: usize,
) -> Result<(), BatchError> {
    if found == expected { Ok(()) } else { Err(BatchError::Length { name, found, expected }) }
}
