//! Life and death.

mod benson;
mod capture;
mod choice;
mod enclosed;
mod enclosure;
mod estimate;
mod fate;
mod fight;
mod ladder;
mod shape;
mod solve;
mod tactics;
mod trial;
mod verdict;

pub(crate) use benson::pass_alive;
pub(crate) use capture::{Attack, Reader};
pub(crate) use enclosure::Enclosure;
pub(crate) use fate::Problem;
pub use fate::{Fate, Reading};
pub use ladder::Ladder;
pub(crate) use ladder::quick_ladder;
pub(crate) use verdict::Verdict;
pub use verdict::{ChainStatus, Status};

use crate::Color;
use crate::board::Board;

/// A hash of the stones and of what else tells two nodes of a search apart.
pub(crate) fn hash<const W: usize, const N: usize>(board: &Board<W>, rest: [u64; N]) -> u64 {
    hash_words(Color::BOTH.into_iter().flat_map(|color| board.stones[color].0).chain(rest))
}

pub(crate) fn hash_words(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(0x243f_6a88_85a3_08d3, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}
