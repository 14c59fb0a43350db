//! A set of points as bits: bit `i` is the point that [`Size::index`](crate::Size::index) numbers `i`.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

/// Words enough for 25×25.
pub(crate) const WIDEST: usize = 10;

/// A set that fits any board, for work that is not on a hot path.
pub(crate) type Wide = Bits<WIDEST>;

#[derive(Clone, Copy, Debug, Eq, Hash)]
#[allow(clippy::derived_hash_with_manual_eq, reason = "the same equality, without a call")]
pub(crate) struct Bits<const W: usize>(pub [u64; W]);

/// A few points that lie within two words of a set.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Near {
    /// Each word's number and its bits. The two may be the same.
    pub words: [u8; 2],
    pub bits: [u64; 2],
}

impl Near {
    pub fn of(points: impl Iterator<Item = usize>) -> Near {
        let set: Wide = points.collect();
        let words = [set.first(), set.iter().last()].map(|point| point.unwrap_or(0) / 64);
        Near { words: words.map(|word| word as u8), bits: words.map(|word| set.0[word]) }
    }
}

impl<const W: usize> Bits<W> {
    pub const EMPTY: Self = Bits([0; W]);

    #[inline(always)]
    pub fn from_fn(word: impl Fn(usize) -> u64) -> Self {
        let mut bits = Self::EMPTY;
        for i in 0..W {
            bits.0[i] = word(i);
        }
        bits
    }

    #[inline(always)]
    pub fn single(point: usize) -> Self {
        Self::from_fn(|i| u64::from(i == point / 64) << (point % 64))
    }

    /// The same set in another number of words.
    #[inline(always)]
    pub fn resize<const V: usize>(&self) -> Bits<V> {
        Bits::from_fn(|i| if i < W { self.0[i] } else { 0 })
    }

    #[inline(always)]
    pub fn contains(&self, point: usize) -> bool {
        self.0[point / 64] >> (point % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, point: usize) {
        self.insert_if(true, point);
    }

    #[inline(always)]
    pub fn remove(&mut self, point: usize) {
        self.remove_if(true, point);
    }

    #[inline(always)]
    pub fn insert_if(&mut self, condition: bool, point: usize) {
        self.0[point / 64] |= u64::from(condition) << (point % 64);
    }

    #[inline(always)]
    pub fn remove_if(&mut self, condition: bool, point: usize) {
        self.0[point / 64] &= !(u64::from(condition) << (point % 64));
    }

    #[inline(always)]
    pub fn remove_near(&mut self, near: Near) {
        self.0[usize::from(near.words[0])] &= !near.bits[0];
        self.0[usize::from(near.words[1])] &= !near.bits[1];
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn meets(&self, other: Self) -> bool {
        !(*self & other).is_empty()
    }

    #[inline(always)]
    pub fn is_within(&self, other: Self) -> bool {
        (*self - other).is_empty()
    }

    #[inline(always)]
    pub fn first(&self) -> Option<usize> {
        let i = self.0.iter().position(|&word| word != 0)?;
        Some(i * 64 + self.0[i].trailing_zeros() as usize)
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        let (mut i, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                i += 1;
                word = *self.0.get(i)?;
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(i * 64 + bit)
        })
    }

    pub fn filter(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        self.iter().filter(|&point| keep(point)).collect()
    }

    /// Every number raised by `by`, from 1 to 63.
    #[inline(always)]
    pub fn raised(&self, by: usize) -> Self {
        Self::from_fn(|i| self.0[i] << by | if i > 0 { self.0[i - 1] >> (64 - by) } else { 0 })
    }

    /// Every number lowered by `by`, from 1 to 63.
    #[inline(always)]
    pub fn lowered(&self, by: usize) -> Self {
        Self::from_fn(|i| self.0[i] >> by | if i + 1 < W { self.0[i + 1] << (64 - by) } else { 0 })
    }
}

impl<const W: usize> Default for Bits<W> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<const W: usize> PartialEq for Bits<W> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        Self::from_fn(|i| self.0[i] ^ other.0[i]).is_empty()
    }
}

impl<const W: usize> FromIterator<usize> for Bits<W> {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = usize>>(points: I) -> Self {
        let mut bits = Self::EMPTY;
        for point in points {
            bits.insert(point);
        }
        bits
    }
}

macro_rules! set_operator {
    ($op:ident::$method:ident, $assign:ident::$assign_method:ident, |$a:ident, $b:ident| $word:expr) => {
        impl<const W: usize> $op for Bits<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|i| {
                    let ($a, $b) = (self.0[i], other.0[i]);
                    $word
                })
            }
        }

        impl<const W: usize> $assign for Bits<W> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = (*self).$method(other);
            }
        }
    };
}

set_operator!(BitAnd::bitand, BitAndAssign::bitand_assign, |a, b| a & b);
set_operator!(BitOr::bitor, BitOrAssign::bitor_assign, |a, b| a | b);
set_operator!(Sub::sub, SubAssign::sub_assign, |a, b| a & !b);
