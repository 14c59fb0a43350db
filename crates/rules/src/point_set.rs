//! Sets of points on one board.

use std::fmt;

use crate::board::{Bits, Wide};
use crate::{Point, Size};

/// A set of points on a board of one size. It iterates in reading order, and prints as `D4 Q16`.
///
/// ```
/// # use tianyuan_rules::{Color, Position};
/// let stones = "X . / O X".parse::<Position>()?.stones(Color::Black);
/// assert_eq!((stones.len(), stones.to_string()), (2, "A2 B1".into()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PointSet {
    size: Size,
    pub(crate) bits: Wide,
}

impl PointSet {
    pub(crate) fn new(size: Size) -> PointSet {
        PointSet { size, bits: Wide::EMPTY }
    }

    #[inline(always)]
    pub(crate) fn of<const W: usize>(size: Size, bits: Bits<W>) -> PointSet {
        PointSet { size, bits: bits.resize() }
    }

    /// Whether the point is in the set.
    pub fn contains(&self, point: Point) -> bool {
        self.size.index(point).is_some_and(|index| self.bits.contains(index))
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.bits.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.bits.is_empty()
    }

    /// The points.
    pub fn iter(&self) -> impl Iterator<Item = Point> + use<> {
        let size = self.size;
        self.bits.iter().map(move |index| size.point(index))
    }

    /// The points' numbers, as [`Size::index`] gives them.
    pub fn indices(&self) -> impl Iterator<Item = usize> + use<> {
        self.bits.iter()
    }
}

impl fmt::Display for PointSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut points = self.iter().enumerate();
        points.try_for_each(|(i, point)| write!(f, "{}{point}", if i == 0 { "" } else { " " }))
    }
}

impl fmt::Debug for PointSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
