//! What a net sees of a game.

use fearless_simd::Simd;

use crate::board::Bits;
use crate::game::{State, with_state};
use crate::life::pass_alive;
use crate::simd::{expand, vectorized};
use crate::{Color, Game, Size};

/// A choice of observation planes. Each is one value, 0 or 1, for every point in reading order.
/// "Own" is the side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Planes {
    /// 17 planes: own and enemy stones in turn, now and after each of the seven moves before; then
    /// ones if Black is to move.
    #[default]
    AlphaGoZero,
    /// 16 planes, which the self-play trainer uses:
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
    Tactical,
}

impl Planes {
    /// The number of planes.
    pub const fn count(self) -> usize {
        match self {
            Planes::AlphaGoZero => 17,
            Planes::Tactical => 16,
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
    fn encode<const W: usize>(self, state: &State<W>, emit: impl FnMut(usize, &Bits<W>)) {
        match self {
            Planes::AlphaGoZero => alphago_zero(state, emit),
            Planes::Tactical => tactical(state, emit),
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

#[inline(always)]
fn tactical<const W: usize>(state: &State<W>, mut emit: impl FnMut(usize, &Bits<W>)) {
    let (board, mover) = (&state.board, state.to_move());
    let (own, enemy) = (board.stones[mover], board.stones[mover.opponent()]);
    let mut by_liberties = [Bits::EMPTY; 5];
    for chain in board.chains(board.occupied()) {
        by_liberties[board.liberties(chain).len().min(4)] |= chain;
    }
    let [_, one, two, three, _] = by_liberties;
    let played = |age: usize| {
        let ply = &state.history.plies[state.moves().saturating_sub(age)];
        Bits::single(ply.action.into()) & board.grid.all()
    };
    let planes = [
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
    ];
    for (plane, bits) in planes.iter().enumerate() {
        emit(plane, bits);
    }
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

    /// Writes the planes one bit a point, lowest bit first.
    ///
    /// # Panics
    /// If `out` does not hold exactly [`Planes::packed_words`] words.
    pub fn write_packed_planes(&self, planes: Planes, out: &mut [u64]) {
        assert_eq!(out.len(), planes.packed_words(self.size()), "the buffer's length");
        let words = out.len() / planes.count();
        with_state!(&self.state, state => vectorized!(_ => planes.encode(state, |plane, bits| {
            out[plane * words..][..words].copy_from_slice(&bits.0[..words]);
        })));
    }
}
