//! A batch's settings, its buffers and its errors.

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
    /// What White gets.
    pub komi: Points,
    /// A game is cut off after so many moves. The default is two for each point.
    pub max_moves: usize,
    /// When a finished game starts again.
    pub reset: Reset,
    /// What goes into [`Buffers::observations`].
    pub planes: Planes,
    /// Seeds [`Batch::sample_actions`](crate::Batch::sample_actions).
    pub seed: u64,
    /// Whether a step is spread over the current rayon pool, which by default has every core.
    /// The results are the same either way.
    pub parallel: bool,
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
            reset: Reset::SameStep,
            planes: Planes::default(),
            seed: 0,
            parallel: true,
        }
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
}

/// Where a step writes. Leave out what you do not need, and it is not computed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Buffers<'a> {
    /// `[game][action]`: 1 where the side to move may play, superko included.
    pub legal: Option<&'a mut [u8]>,
    /// `[game][plane][row][column]`.
    pub observations: Option<&'a mut [u8]>,
    /// `[game]`: for the side that just moved, 1 for a win and −1 for a loss if two passes ended
    /// the game; otherwise 0.
    pub rewards: Option<&'a mut [f32]>,
    /// `[game]`: whether two passes ended the game.
    pub terminated: Option<&'a mut [bool]>,
    /// `[game]`: whether the move cap cut it off.
    pub truncated: Option<&'a mut [bool]>,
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
}
