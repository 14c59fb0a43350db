//! Light playouts: random games that never fill an own eye.

use fearless_simd::Simd;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::board::{Bits, Board, Listener};
use crate::game::with_state;
use crate::simd::{choose, vectorized};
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
    ///
    /// ```
    /// # use tianyuan_rules::{Game, Rules};
    /// let game = Game::new("9".parse()?, Rules::default());
    /// assert_eq!(game.playout(7), game.playout(7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn playout(&self, seed: u64) -> Playout {
        let (color, rng) = (self.to_move(), &mut Xoshiro256PlusPlus::seed_from_u64(seed));
        with_state!(&self.state, state => vectorized!(simd => run(simd, state.board, color, rng)))
    }
}

/// For each side, every point that it may choose, and some that it may not. Finding the exact set costs
/// more than the move itself, so a point is drawn from this one and struck off if it will not do.
struct Candidates<const W: usize>(ByColor<Bits<W>>);

impl<const W: usize> Candidates<W> {
    #[inline(always)]
    fn draw<S: Simd>(
        &mut self,
        simd: S,
        board: &Board<W>,
        color: Color,
        rng: &mut impl Rng,
    ) -> Option<usize> {
        let own = &mut self.0[color];
        // A ko is closed for this move only, so it is never struck off for good.
        let ko = Some(board.ko(color)).filter(|&ko| ko != board.grid.spare());
        ko.inspect(|&ko| own.remove(ko));
        let drawn = loop {
            let Some(point) = choose(simd, &own.0, rng.next_u64()) else { break None };
            if board.is_open(point) || board.breathes(color, point) & !board.is_eye(color, point) {
                break Some(point);
            }
            own.remove(point);
        };
        ko.inspect(|&ko| own.insert(ko));
        drawn
    }

    #[inline(always)]
    fn play(&mut self, board: &mut Board<W>, color: Color, point: usize) {
        self.0[Color::Black].remove(point);
        self.0[Color::White].remove(point);
        board.play_heard(color, point, self);
        // The stone may have made an eye false.
        let corners = board.grid.saltire(point);
        for (word, bits) in corners.words.map(usize::from).into_iter().zip(corners.bits) {
            let occupied = board.stones[Color::Black].0[word] | board.stones[Color::White].0[word];
            self.0[color.opponent()].0[word] |= bits & !occupied;
        }
    }

    /// Makes a move for one side, and returns whether it passed.
    #[inline(always)]
    fn take_turn<S: Simd>(
        &mut self,
        simd: S,
        board: &mut Board<W>,
        color: Color,
        rng: &mut impl Rng,
    ) -> bool {
        let Some(point) = self.draw(simd, board, color, rng) else {
            board.pass(color);
            return true;
        };
        self.play(board, color, point);
        false
    }
}

impl<const W: usize> Listener for Candidates<W> {
    #[inline(always)]
    fn removed(&mut self, _: Color, point: usize) {
        self.atari_changed(point);
    }

    #[inline(always)]
    fn atari_changed(&mut self, liberty: usize) {
        self.0[Color::Black].insert(liberty);
        self.0[Color::White].insert(liberty);
    }
}

#[inline(always)]
fn run<S: Simd, const W: usize>(
    simd: S,
    mut board: Board<W>,
    mut color: Color,
    rng: &mut impl Rng,
) -> Playout {
    let mut candidates = Candidates(ByColor::from_fn(|_| board.empty()));
    let (mut moves, mut passes) = (0, 0);
    let limit = 3 * board.grid.size.points();
    while passes < 2 && moves < limit {
        // Each side gets its own copy of the move's code, in which the colour is a constant.
        let passed = match color {
            Color::Black => candidates.take_turn(simd, &mut board, Color::Black, rng),
            Color::White => candidates.take_turn(simd, &mut board, Color::White, rng),
        };
        passes = if passed { passes + 1 } else { 0 };
        (color, moves) = (color.opponent(), moves + 1);
    }
    let area = crate::count::area(board.grid, board.stones);
    Playout { moves, area: ByColor::from_fn(|color| area[color].len()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Size;
    use crate::board::Grid;

    #[test]
    fn no_move_that_may_be_chosen_is_ever_struck_off_and_no_other_is_drawn() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for size in ["2", "3x2", "5", "9", "19"].repeat(20) {
            let size: Size = size.parse().unwrap();
            let mut board = Board::<6>::new(Grid::of(size), ByColor::default());
            let mut candidates = Candidates(ByColor::from_fn(|_| board.empty()));
            for color in Color::BOTH.into_iter().cycle().take(2 * size.points()) {
                let exact = board.playable(color) - board.eyes(color);
                assert!(exact.is_within(candidates.0[color]), "{size}");
                let drawn = vectorized!(simd => candidates.draw(simd, &board, color, &mut rng));
                assert!(drawn.map_or(exact.is_empty(), |point| exact.contains(point)), "{size}");
                match drawn {
                    Some(point) => candidates.play(&mut board, color, point),
                    None => board.pass(color),
                }
            }
        }
    }
}
