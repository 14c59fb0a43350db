//! A chain's size and liberties in one word, so that joining two chains is one addition.

use std::ops::{AddAssign, SubAssign};

/// Counts a chain's stones and its *contacts*: pairs of a stone and an empty point beside it.
///
/// It also holds the sum of the contacts' point numbers and the sum of their squares. All the
/// contacts are at one point exactly when `count * squares == sum * sum` (Cauchy–Schwarz), which
/// tells atari without a search.
///
/// From the lowest bit: stones (10 bits), count (10), sum (18), squares (26). A chain has at most
/// 834 contacts, so the first two fields never overflow. The sums may, but they are only read
/// when there are at most four contacts, and by then what was added has been taken away again.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally(u64);

impl Tally {
    pub const STONE: Tally = Tally(1);

    /// One contact at `point`, or none.
    #[inline(always)]
    pub fn contact_if(present: bool, point: usize) -> Tally {
        let point = point as u64;
        Tally((1 << 10 | point << 20 | (point * point) << 38) & u64::from(present).wrapping_neg())
    }

    #[inline(always)]
    pub fn contact(point: usize) -> Tally {
        Tally::contact_if(true, point)
    }

    #[inline(always)]
    pub fn stones(self) -> usize {
        (self.0 & 0x3ff) as usize
    }

    #[inline(always)]
    pub fn contacts(self) -> u64 {
        self.0 >> 10 & 0x3ff
    }

    #[inline(always)]
    fn sum(self) -> u64 {
        self.0 >> 20 & 0x3ffff
    }

    /// Whether the chain has one liberty or none.
    #[inline(always)]
    pub fn is_short(self) -> bool {
        (self.contacts() <= 4) & (self.contacts() * (self.0 >> 38) == self.sum() * self.sum())
    }

    /// The only liberty of a chain in atari.
    #[inline(always)]
    pub fn last_liberty(self) -> usize {
        // A division by 1 to 4, rounded up so that it is exact for every multiple in range.
        const RECIPROCALS: [u64; 4] = [1 << 14, 1 << 16, 1 << 15, (1 << 16) / 3 + 1];
        ((self.sum() * RECIPROCALS[self.contacts() as usize % 4]) >> 16) as usize
    }
}

impl AddAssign for Tally {
    #[inline(always)]
    fn add_assign(&mut self, other: Tally) {
        self.0 = self.0.wrapping_add(other.0);
    }
}

impl SubAssign for Tally {
    #[inline(always)]
    fn sub_assign(&mut self, other: Tally) {
        self.0 = self.0.wrapping_sub(other.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_liberty_is_found_after_the_sums_have_overflowed() {
        for point in 0..625 {
            let mut tally = Tally::STONE;
            for _ in 0..4 {
                tally += Tally::contact(point);
                (0..830).for_each(|other| tally += Tally::contact(624 - other % 5));
                assert!(!tally.is_short());
                (0..830).for_each(|other| tally -= Tally::contact(624 - other % 5));
                assert!(tally.is_short());
                assert_eq!((tally.last_liberty(), tally.stones()), (point, 1));
            }
        }
    }
}
