//! The planes that the net sees, and the places of those that are also read by their meaning.

use tianyuan_rules::Planes;

pub const PLANES: Planes = Planes::Tactical;

/// Ones on every point.
pub const BOARD: usize = 0;
pub const OWN_STONES: usize = 1;
pub const ENEMY_STONES: usize = 2;
/// Empty points where a stone is illegal.
pub const ILLEGAL: usize = 8;
pub const OWN_PASS_ALIVE: usize = 11;
pub const ENEMY_PASS_ALIVE: usize = 12;
/// In place of the side to move, these planes hold the half points of komi that it gets, and gives.
pub const KOMI_PLANES: [usize; 2] = [13, 14];

/// The numbers of the set bits, lowest first.
pub fn set_bits(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(index, mut word)| {
        std::iter::from_fn(move || {
            let bit = (word != 0).then_some(index * 64 + word.trailing_zeros() as usize);
            word &= word.wrapping_sub(1);
            bit
        })
    })
}
