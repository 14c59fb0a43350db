//! Questions about chains.

use super::{Bits, Board};
use crate::{ByColor, Color};

impl<const W: usize> Board<W> {
    /// The chain through a stone.
    #[inline(always)]
    pub fn chain(&self, mut stone: usize) -> Bits<W> {
        let mut chain = Bits::EMPTY;
        for _ in 0..self.chain_size(stone) {
            chain.insert(stone);
            stone = self.next[stone].into();
        }
        chain
    }

    #[inline(always)]
    pub fn chain_size(&self, stone: usize) -> usize {
        self.tally(self.labels[stone]).stones()
    }

    /// Whether the chain through a stone has one liberty, or none.
    #[inline(always)]
    pub fn is_in_atari(&self, stone: usize) -> bool {
        self.tally(self.labels[stone]).is_short()
    }

    /// A quick bound on the liberties of the chain through a stone: each counts one to four times.
    #[inline(always)]
    pub fn contacts(&self, stone: usize) -> usize {
        self.tally(self.labels[stone]).contacts() as usize
    }

    /// The chains that have a stone in the set.
    #[inline(always)]
    pub fn chains(&self, mut stones: Bits<W>) -> impl Iterator<Item = Bits<W>> {
        std::iter::from_fn(move || {
            let chain = self.chain(stones.first()?);
            stones -= chain;
            Some(chain)
        })
    }

    #[inline(always)]
    pub fn liberties(&self, chain: Bits<W>) -> Bits<W> {
        self.grid.touching(chain) & self.empty()
    }

    /// The liberties that a stone on this empty point would have, once its captures are off.
    #[inline(always)]
    pub fn liberties_after(&self, color: Color, point: usize) -> Bits<W> {
        let (mut joined, mut open) = (Bits::single(point), self.empty());
        for stone in self.grid.around(point) {
            if self.holds(color, stone) && !joined.contains(stone) {
                joined |= self.chain(stone);
            } else if self.holds(color.opponent(), stone) && self.atari.contains(stone) {
                open |= self.chain(stone);
            }
        }
        (self.grid.touching(joined) & open) - joined
    }

    /// The stones of each colour that a stone on this empty point would take off, itself included.
    pub fn removed_by(&self, color: Color, point: usize) -> ByColor<Bits<W>> {
        let loser = if self.breathes(color, point) { color.opponent() } else { color };
        let mut removed = ByColor::<Bits<W>>::default();
        for stone in self.grid.around(point) {
            if self.holds(loser, stone) && self.atari.contains(stone) {
                removed[loser] |= self.chain(stone);
            }
        }
        removed[color].insert_if(loser == color, point);
        removed
    }
}
