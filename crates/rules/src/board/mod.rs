//! The stones on the board, their chains and captures. It knows no history but the last ko.
//!
//! `W` is the number of 64-bit words in a set of points, so that 9×9 does not pay for 25×25.

mod bits;
mod chain;
mod fetch;
mod grid;
mod label;
mod play;
mod tally;

pub(crate) use bits::{Bits, Near, WIDEST, Wide};
pub(crate) use grid::Grid;
pub(crate) use play::Listener;

use crate::{ByColor, Color};
use label::{Four, Label};
use tally::Tally;

/// Evaluates `$body` with the constant `$w` set to the fewest words that hold a board's actions.
macro_rules! with_words {
    ($size:expr, $w:ident => $body:expr) => {
        match $size.actions() {
            ..=128 => {
                const $w: usize = 2;
                $body
            }
            129..=384 => {
                const $w: usize = 6;
                $body
            }
            _ => {
                const $w: usize = 10;
                $body
            }
        }
    };
}
pub(crate) use with_words;

/// One value for each point, and for the spare point beyond the edge.
#[derive(Clone, Copy)]
pub(crate) struct PerPoint<T, const W: usize>([[T; 64]; W]);

impl<T: Copy, const W: usize> PerPoint<T, W> {
    pub fn filled(value: T) -> Self {
        PerPoint([[value; 64]; W])
    }

    /// Where a point's value lies, or would lie.
    #[inline(always)]
    pub fn address(&self, point: usize) -> *const T {
        self.0.as_ptr().cast::<T>().wrapping_add(point)
    }
}

impl<T, const W: usize> std::ops::Index<usize> for PerPoint<T, W> {
    type Output = T;

    #[inline(always)]
    fn index(&self, point: usize) -> &T {
        &self.0.as_flattened()[point]
    }
}

impl<T, const W: usize> std::ops::IndexMut<usize> for PerPoint<T, W> {
    #[inline(always)]
    fn index_mut(&mut self, point: usize) -> &mut T {
        &mut self.0.as_flattened_mut()[point]
    }
}

#[derive(Clone, Copy)]
#[repr(C)] // What every step reads comes first, in as few cache lines as it can.
pub(crate) struct Board<const W: usize> {
    pub grid: &'static Grid,
    /// Where a side may not retake a ko; the spare point if there is none.
    ko: ByColor<u16>,
    pub stones: ByColor<Bits<W>>,
    /// The stones beside the last liberty of their chain. A legal mask asks about no others.
    atari: Bits<W>,
    /// Empty points and the edge point at the spare tally, so that updates need no branches.
    labels: PerPoint<Label, W>,
    /// Each chain is a ring of stones.
    next: PerPoint<u16, W>,
    tallies: PerPoint<Tally, W>,
}

impl<const W: usize> Board<W> {
    /// A board with these stones. A chain without a liberty stays where it was put.
    pub fn new(grid: &'static Grid, stones: ByColor<Bits<W>>) -> Self {
        let spare = grid.size.points();
        let mut board = Board {
            grid,
            ko: ByColor::new(spare as u16, spare as u16),
            stones: ByColor::default(),
            atari: Bits::EMPTY,
            labels: PerPoint::filled(Label::new(Label::EMPTY, spare)),
            next: PerPoint::filled(0),
            tallies: PerPoint::filled(Tally::default()),
        };
        board.labels[spare] = Label::new(Label::EDGE, spare);
        for color in Color::BOTH {
            for point in stones[color].iter() {
                board.put(color, point);
            }
        }
        for point in board.occupied().iter() {
            board.mark_if_in_atari(board.labels[point]);
        }
        board
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bits<W> {
        self.stones[Color::Black] | self.stones[Color::White]
    }

    #[inline(always)]
    pub fn empty(&self) -> Bits<W> {
        self.grid.all() - self.occupied()
    }

    #[inline(always)]
    pub fn is_empty(&self, point: usize) -> bool {
        self.labels[point].is_empty()
    }

    #[inline(always)]
    pub fn holds(&self, color: Color, point: usize) -> bool {
        self.labels[point].is(color)
    }

    /// Where a side may not retake a ko, or the spare point.
    #[inline(always)]
    pub fn ko(&self, color: Color) -> usize {
        self.ko[color].into()
    }

    #[inline(always)]
    pub fn is_ko(&self, color: Color, point: usize) -> bool {
        self.ko(color) == point
    }

    /// Whether a stone on this empty point would have a liberty once its captures are off.
    #[inline(always)]
    pub fn breathes(&self, color: Color, point: usize) -> bool {
        let around = self.grid.around(point);
        let (labels, atari) =
            (self.labels_at(around), Four::answer(|it| self.atari.contains(around[it])));
        let (own, enemy) = (labels.of_kind(color as u16), labels.of_kind(color.opponent() as u16));
        labels.of_kind(Label::EMPTY) | (own & !atari) | (enemy & atari) != 0
    }

    #[inline(always)]
    fn labels_at(&self, [a, b, c, d]: [usize; 4]) -> Four {
        Four::new([self.labels[a], self.labels[b], self.labels[c], self.labels[d]])
    }

    /// Every point where a stone [`breathes`](Self::breathes) and retakes no ko.
    #[inline(always)]
    pub fn playable(&self, color: Color) -> Bits<W> {
        let empty = self.empty();
        let air = empty
            | (self.stones[color] - self.atari)
            | (self.stones[color.opponent()] & self.atari);
        (empty & self.grid.touching(air)) - Bits::single(self.ko[color].into())
    }

    /// Every point where a stone would take off its own chain of two or more.
    #[inline(always)]
    pub fn suicides(&self, color: Color) -> Bits<W> {
        // A ko is retaken by a lone stone, so it is not among these.
        (self.empty() & self.grid.touching(self.stones[color])) - self.playable(color)
    }

    /// Whether an empty point has an empty point beside it.
    #[inline(always)]
    pub fn is_open(&self, point: usize) -> bool {
        self.labels_at(self.grid.around(point)).of_kind(Label::EMPTY) != 0
    }

    /// Whether this empty point is one of [`eyes`](Self::eyes).
    #[inline(always)]
    pub fn is_eye(&self, color: Color, point: usize) -> bool {
        let sides = self.labels_at(self.grid.around(point));
        let edge = sides.of_kind(Label::EDGE);
        let enemies = self.labels_at(self.grid.corners(point)).of_kind(color.opponent() as u16);
        (sides.of_kind(color as u16) | edge == Four::ALL)
            & (enemies.count_ones() + u32::from(edge != 0) < 2)
    }

    /// The empty points that `color` encloses, and that enemy stones on the diagonals do not make false.
    #[inline(always)]
    pub fn eyes(&self, color: Color) -> Bits<W> {
        let (grid, enemy) = (self.grid, self.stones[color.opponent()]);
        let enclosed = self.empty() - grid.touching(grid.all() - self.stones[color]);
        let ([right, left], width) = (grid.sideways(enemy), grid.size.width());
        let (one, two) = (right | left, right & left);
        let (above, below) = (one.raised(width), one.lowered(width));
        let two = two.raised(width) | two.lowered(width) | (above & below);
        enclosed - two - ((above | below) & grid.edge())
    }
}
