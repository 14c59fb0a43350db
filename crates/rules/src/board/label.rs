//! What is on a point, and on four points at once.

use crate::Color;

/// What is on a point, and which of the tallies is its chain's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(u16);

impl Label {
    pub const EMPTY: u16 = 2;
    pub const EDGE: u16 = 3;

    #[inline(always)]
    pub fn new(kind: u16, head: usize) -> Label {
        Label((head as u16) << 2 | kind)
    }

    #[inline(always)]
    pub fn head(self) -> usize {
        usize::from(self.0 >> 2)
    }

    #[inline(always)]
    pub fn is(self, color: Color) -> bool {
        self.0 & 3 == color as u16
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 & 3 == Label::EMPTY
    }
}

/// Four labels in one word, so that a question about all of them needs no branch. An answer has the
/// lowest bit set in the 16-bit lane of each label for which it is yes.
#[derive(Clone, Copy)]
pub(super) struct Four(u64);

impl Four {
    pub const ALL: u64 = 0x0001_0001_0001_0001;

    #[inline(always)]
    pub fn new([a, b, c, d]: [Label; 4]) -> Four {
        Four(u64::from(a.0) | u64::from(b.0) << 16 | u64::from(c.0) << 32 | u64::from(d.0) << 48)
    }

    /// The answer that is yes for these.
    #[inline(always)]
    pub fn answer(yes: impl Fn(usize) -> bool) -> u64 {
        u64::from(yes(0))
            | u64::from(yes(1)) << 16
            | u64::from(yes(2)) << 32
            | u64::from(yes(3)) << 48
    }

    /// Which of the four is the first in an answer. It is 0 if there is none.
    #[inline(always)]
    pub fn first(answer: u64) -> usize {
        answer.trailing_zeros() as usize / 16 % 4
    }

    #[inline(always)]
    pub fn get(self, which: usize) -> Label {
        Label((self.0 >> (16 * which)) as u16)
    }

    #[inline(always)]
    pub fn of_kind(self, kind: u16) -> u64 {
        let differences = self.0 ^ (Four::ALL * u64::from(kind));
        !(differences | differences >> 1) & Four::ALL
    }

    #[inline(always)]
    pub fn other_than(self, label: Label) -> u64 {
        // Labels are below 2^15, so the sum of a lane never reaches the next.
        ((self.0 ^ (Four::ALL * u64::from(label.0))) + Four::ALL * 0x7fff) >> 15 & Four::ALL
    }
}
