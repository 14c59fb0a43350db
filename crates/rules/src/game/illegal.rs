//! Why a move is refused.

use crate::{Color, MAX_MOVES, Point};

/// Why a move may not be played. Moves are numbered from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// The point is not on the board.
    #[error("the point is off the board")]
    OffBoard,
    /// There is a stone on the point.
    #[error("the point is occupied by {by}")]
    Occupied {
        /// The stone's colour.
        by: Color,
    },
    /// The move captures nothing and leaves its own chain without a liberty.
    #[error("it is suicide: its chain would have no liberty")]
    Suicide {
        /// That chain, with the new stone.
        stones: Vec<Point>,
    },
    /// The move retakes a ko at once.
    #[error("it retakes the ko at once")]
    Ko {
        /// The stone that it would capture.
        stone: Point,
        /// The move after which the position stood before; 0 is the start.
        repeats: usize,
    },
    /// The move brings back an earlier position.
    #[error("it repeats the position {} (superko)", after_move(*.repeats))]
    Superko {
        /// The move after which the position stood before; 0 is the start.
        repeats: usize,
    },
    /// It is the other side's turn.
    #[error("it is {to_move}'s turn")]
    OutOfTurn {
        /// Whose turn it is.
        to_move: Color,
    },
    /// Play has ended by two passes or a resignation.
    #[error("the game is over")]
    GameOver,
    /// The game already has [`MAX_MOVES`] moves.
    #[error("the game is at the move limit of {MAX_MOVES}")]
    MoveLimit,
}

fn after_move(number: usize) -> String {
    if number == 0 { "at the start".into() } else { format!("after move {number}") }
}

impl IllegalMove {
    /// A stable word for programs: `occupied`, `suicide`, `ko`, `superko`, `off-board`,
    /// `out-of-turn`, `game-over` or `move-limit`.
    pub fn reason(&self) -> &'static str {
        match self {
            IllegalMove::OffBoard => "off-board",
            IllegalMove::Occupied { .. } => "occupied",
            IllegalMove::Suicide { .. } => "suicide",
            IllegalMove::Ko { .. } => "ko",
            IllegalMove::Superko { .. } => "superko",
            IllegalMove::OutOfTurn { .. } => "out-of-turn",
            IllegalMove::GameOver => "game-over",
            IllegalMove::MoveLimit => "move-limit",
        }
    }
}
