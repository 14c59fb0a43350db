//! Light playouts: random games that never fill an own eye.

use fearless_simd::Simd;
use rand::Rng;

use crate::board::Board;
use crate::game::with_state;
use crate::simd::{select, vectorized};
use crate::{ByColor, Color, Game};

/// Where a playout ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Playout {
    /// The moves that it made, passes included.
    pub moves: usize,
    /// Each side's area at the end.
    pub area: ByColor<usize>,
}

impl Game {
    /// Plays uniformly random moves on a copy of the board, never filling an own eye, until both
    /// sides pass or three moves a point have been made.
    ///
    /// This is an estimate's tool, not a game: it obeys simple ko only, and plays no suicide.
    pub fn playout(&self, rng: &mut impl Rng) -> Playout {
        let color = self.to_move();
        with_state!(&self.state, state => vectorized!(simd => run(simd, state.board, color, rng)))
    }
}

/// A number below `limit`, biased by less than one part in 2^54.
#[inline(always)]
pub(crate) fn below(rng: &mut impl Rng, limit: usize) -> u32 {
    ((u128::from(rng.next_u64()) * limit as u128) >> 64) as u32
}

#[inline(always)]
fn run<S: Simd, const W: usize>(
    simd: S,
    mut board: Board<W>,
    mut color: Color,
    rng: &mut impl Rng,
) -> Playout {
    let (mut moves, mut passes) = (0, 0);
    while passes < 2 && moves < 3 * board.grid.size.points() {
        let choices = board.playable(color) - board.eyes(color);
        match choices.len() {
            0 => {
                passes += 1;
                board.pass(color);
            }
            count => {
                passes = 0;
                board.play(color, select(simd, &choices.0, below(rng, count)), |_, _| {});
            }
        }
        (color, moves) = (color.opponent(), moves + 1);
    }
    let area = crate::count::area(board.grid, board.stones);
    Playout { moves, area: ByColor::from_fn(|color| area[color].len()) }
}
