//! What a net sees of a game.

use fearless_simd::Simd;

use crate::board::{Bits, Board};
use crate::game::{State, with_state};
use crate::life::{pass_alive, quick_ladder};
use crate::simd::{expand, vectorized};
use crate::{Color, Game, Size};

/// A choice of observation planes. Each is one value, 0 or 1, for every point in reading order.
/// "Own" is the side to move.
///
/// ```
/// # use tianyuan_rules::{Color, Game, Planes, Rules};
/// let mut game = Game::new("3".parse()?, Rules::default());
/// game.play(Color::Black, "B2".parse()?)?;
/// let mut planes = vec![0; Planes::AlphaGoZero.values(game.size())];
/// game.write_planes(Planes::AlphaGoZero, &mut planes);
/// // White is to move, so the stone is in the second plane.
/// assert_eq!(planes[9..18], [0, 0, 0, 0, 1, 0, 0, 0, 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Planes {
    /// 17 planes: own and enemy stones in turn, now and after each of the seven moves before; then
    /// ones if Black is to move.
    #[default]
    AlphaGoZero,
    /// 24 planes, which the self-play trainer uses:
    ///
    /// | plane | holds |
    /// |---|---|
    /// | 0 | ones |
    /// | 1, 2 | own and enemy stones |
    /// | 3, 4 | own and enemy chains with one liberty |
    /// | 5, 6 | own and enemy chains with two |
    /// | 7 | chains with three |
    /// | 8 | empty points where a stone is illegal |
    /// | 9, 10 | the last move, and the one before |
    /// | 11, 12 | own and enemy pass-alive area |
    /// | 13, 14 | ones if Black is to move; ones if White is |
    /// | 15 | ones if a pass would end play |
    /// | 16 | chains that a ladder captures, as [`Game::ladder`] reads it but up to 150 positions |
    /// | 17 | an atari that starts such a ladder, for each enemy chain that has one |
    /// | 18, 19 | empty points where an own, or an enemy, stone would have one liberty or none |
    /// | 20, 21 | the same with two liberties |
    /// | 22 | chains of four stones or more |
    /// | 23 | chains beside a one-point eye of theirs that is not false |
    Tactical,
}

impl Planes {
    /// The number of planes.
    pub const fn count(self) -> usize {
        match self {
            Planes::AlphaGoZero => 17,
            Planes::Tactical => 24,
        }
    }

    /// The number of values in one game's planes.
    pub fn values(self, size: Size) -> usize {
        self.count() * size.points()
    }

    /// The number of words in one game's packed planes. Each plane starts a new word.
    pub fn packed_words(self, size: Size) -> usize {
        self.count() * size.points().div_ceil(64)
    }

    /// Hands each plane to `emit`, in order.
    #[inline(always)]
    fn encode<const W: usize>(self, state: &State<W>, mut emit: impl FnMut(usize, &Bits<W>)) {
        match self {
            Planes::AlphaGoZero => alphago_zero(state, emit),
            Planes::Tactical => {
                for (plane, bits) in tactical_planes(state).iter().enumerate() {
                    emit(plane, bits);
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn write<S: Simd, const W: usize>(self, simd: S, state: &State<W>, out: &mut [u8]) {
        let points = state.board.grid.size.points();
        self.encode(
            state,
            #[inline(always)]
            |plane, bits| expand(simd, &bits.0, &mut out[plane * points..][..points]),
        );
    }
}

#[inline(always)]
fn ones_if<const W: usize>(condition: bool, state: &State<W>) -> Bits<W> {
    if condition { state.board.grid.all() } else { Bits::EMPTY }
}

#[inline(always)]
fn alphago_zero<const W: usize>(state: &State<W>, mut emit: impl FnMut(usize, &Bits<W>)) {
    let (own, mut stones) = (state.to_move(), state.board.stones);
    for age in 0..8 {
        emit(2 * age, &stones[own]);
        emit(2 * age + 1, &stones[own.opponent()]);
        match state.moves().saturating_sub(age) {
            0 => stones = Default::default(),
            ply => state.history.take_back(ply, &mut stones),
        }
    }
    emit(16, &ones_if(own == Color::Black, state));
}

/// Compiled once for each width and instruction set, however many formats use it.
#[inline(never)]
fn tactical_planes<const W: usize>(state: &State<W>) -> [Bits<W>; 24] {
    vectorized!(_ => tactical(state))
}

#[inline(always)]
fn tactical<const W: usize>(state: &State<W>) -> [Bits<W>; 24] {
    let (board, mover) = (&state.board, state.to_move());
    let (own, enemy) = (board.stones[mover], board.stones[mover.opponent()]);
    let eyes = board.grid.touching(board.eyes(Color::Black) | board.eyes(Color::White));
    let mut by_liberties = [Bits::EMPTY; 5];
    let [mut laddered, mut ladder_starts, mut large, mut eyed] = [Bits::EMPTY; 4];
    for color in Color::BOTH {
        for chain in board.chains(board.stones[color]) {
            let liberties = board.liberties(chain).len();
            by_liberties[liberties.min(4)] |= chain;
            large |= if chain.len() >= 4 { chain } else { Bits::EMPTY };
            eyed |= if chain.meets(eyes) { chain } else { Bits::EMPTY };
            if liberties <= 2
                && let Some(first) = chain.first().and_then(|at| quick_ladder(board, color, at))
            {
                laddered |= chain;
                ladder_starts.insert_if(color != mover && liberties == 2, first);
            }
        }
    }
    let [_, one, two, three, more] = by_liberties;
    let [own_one, own_two] = short_of_liberties(board, mover, more);
    let [enemy_one, enemy_two] = short_of_liberties(board, mover.opponent(), more);
    let played = |age: usize| {
        let ply = &state.history.plies[state.moves().saturating_sub(age)];
        Bits::single(ply.action.into()) & board.grid.all()
    };
    [
        board.grid.all(),
        own,
        enemy,
        own & one,
        enemy & one,
        own & two,
        enemy & two,
        three,
        board.empty() - state.legal(mover),
        played(0),
        played(1),
        pass_alive(board, mover, state.rules.suicide),
        pass_alive(board, mover.opponent(), state.rules.suicide),
        ones_if(mover == Color::Black, state),
        ones_if(mover == Color::White, state),
        ones_if(state.passes > 0, state),
        laddered,
        ladder_starts,
        own_one,
        enemy_one,
        own_two,
        enemy_two,
        large,
        eyed,
    ]
}

/// The empty points where a stone would have at most one liberty, and those where it would have two.
/// `roomy` are the chains with four or more.
#[inline(always)]
fn short_of_liberties<const W: usize>(
    board: &Board<W>,
    color: Color,
    roomy: Bits<W>,
) -> [Bits<W>; 2] {
    let (grid, empty) = (board.grid, board.empty());
    let [mut one, mut two] = [Bits::EMPTY; 2];
    let tight = empty - grid.touching_three(empty) - grid.touching(roomy & board.stones[color]);
    for point in tight.iter() {
        let liberties = board.liberties_after(color, point).len();
        one.insert_if(liberties <= 1, point);
        two.insert_if(liberties == 2, point);
    }
    [one, two]
}

impl Game {
    /// Writes the planes as `[plane][row][column]`, one byte a point.
    ///
    /// # Panics
    /// If `out` does not hold exactly [`Planes::values`] bytes.
    pub fn write_planes(&self, planes: Planes, out: &mut [u8]) {
        assert_eq!(out.len(), planes.values(self.size()), "the buffer's length");
        with_state!(&self.state, state => vectorized!(simd => planes.write(simd, state, out)));
    }

    /// The same as floats.
    ///
    /// # Panics
    /// If `out` does not hold exactly [`Planes::values`] floats.
    pub fn write_float_planes(&self, planes: Planes, out: &mut [f32]) {
        assert_eq!(out.len(), planes.values(self.size()), "the buffer's length");
        let mut bytes = [0; Planes::Tactical.count() * Size::MAX * Size::MAX];
        self.write_planes(planes, &mut bytes[..out.len()]);
        vectorized!(_ => out.iter_mut().zip(&bytes).for_each(|(out, &byte)| *out = byte.into()));
    }

    /// Writes the planes one bit a point, lowest bit first.
    ///
    /// # Panics
    /// If `out` does not hold exactly [`Planes::packed_words`] words.
    pub fn write_packed_planes(&self, planes: Planes, out: &mut [u64]) {
        assert_eq!(out.len(), planes.packed_words(self.size()), "the buffer's length");
        let words = out.len() / planes.count();
        with_state!(&self.state, state => planes.encode(state, |plane, bits| {
            out[plane * words..][..words].copy_from_slice(&bits.0[..words]);
        }));
    }
}
