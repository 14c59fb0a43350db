//! Which points touch which, for one size of board.

use std::sync::OnceLock;

use super::{Bits, Near, WIDEST, Wide};
use crate::{ByColor, Color, Size};

/// A power of two, so that a mask can stand in for a check of the index.
const TABLE: usize = (WIDEST * 64).next_power_of_two();

/// The tables of one size, built once and shared by every board of that size.
#[derive(Debug)]
pub(crate) struct Grid {
    pub size: Size,
    spare: u16,
    all: Wide,
    not_leftmost: Wide,
    not_rightmost: Wide,
    /// Up, left, right, down. Beyond the edge lies the spare point numbered `size.points()`.
    neighbors: [[u16; 4]; TABLE],
    corners: [[u16; 4]; TABLE],
    /// The same two as sets.
    crosses: [Near; TABLE],
    saltires: [Near; TABLE],
}

impl Grid {
    pub fn of(size: Size) -> &'static Grid {
        const SIDES: usize = Size::MAX + 1;
        static GRIDS: [OnceLock<Box<Grid>>; SIDES * SIDES] =
            [const { OnceLock::new() }; SIDES * SIDES];
        GRIDS[size.width() * SIDES + size.height()].get_or_init(|| Box::new(Grid::new(size)))
    }

    fn new(size: Size) -> Grid {
        let (width, points) = (size.width(), size.points());
        let mut grid = Grid {
            size,
            spare: points as u16,
            all: (0..points).collect(),
            not_leftmost: (0..points).filter(|point| point % width != 0).collect(),
            not_rightmost: (0..points).filter(|point| point % width != width - 1).collect(),
            neighbors: [[points as u16; 4]; TABLE],
            corners: [[points as u16; 4]; TABLE],
            crosses: [Near::default(); TABLE],
            saltires: [Near::default(); TABLE],
        };
        for point in 0..points {
            let at = |(across, down)| grid.offset(point, across, down).unwrap_or(points) as u16;
            (grid.neighbors[point], grid.corners[point]) = (
                [(0, -1), (-1, 0), (1, 0), (0, 1)].map(at),
                [(-1, -1), (1, -1), (-1, 1), (1, 1)].map(at),
            );
            let near = |four: [u16; 4]| {
                Near::of(four.into_iter().map(usize::from).filter(|&it| it < points))
            };
            (grid.crosses[point], grid.saltires[point]) =
                (near(grid.neighbors[point]), near(grid.corners[point]));
        }
        grid
    }

    /// The point so far right of and below `point`, if it is on the board.
    pub fn offset(&self, point: usize, across: isize, down: isize) -> Option<usize> {
        let width = self.size.width();
        let column = (point % width).checked_add_signed(across).filter(|&c| c < width)?;
        let row = (point / width).checked_add_signed(down).filter(|&r| r < self.size.height())?;
        Some(row * width + column)
    }

    /// Always four: the spare point stands in for those beyond the edge.
    #[inline(always)]
    pub fn around(&self, point: usize) -> [usize; 4] {
        let [up, left, right, down] = self.neighbors[point % TABLE];
        [up.into(), left.into(), right.into(), down.into()]
    }

    /// One of those four.
    #[inline(always)]
    pub fn beside(&self, point: usize, side: usize) -> usize {
        self.neighbors[point % TABLE][side].into()
    }

    #[inline(always)]
    pub fn spare(&self) -> usize {
        self.spare.into()
    }

    #[inline(always)]
    pub fn cross(&self, point: usize) -> Near {
        self.crosses[point % TABLE]
    }

    #[inline(always)]
    pub fn saltire(&self, point: usize) -> Near {
        self.saltires[point % TABLE]
    }

    /// As [`Grid::around`], for the diagonals.
    #[inline(always)]
    pub fn corners(&self, point: usize) -> [usize; 4] {
        let [a, b, c, d] = self.corners[point % TABLE];
        [a.into(), b.into(), c.into(), d.into()]
    }

    /// The two to four points that touch `point`.
    #[inline(always)]
    pub fn neighbors(&self, point: usize) -> impl Iterator<Item = usize> + use<> {
        let spare = self.size.points();
        self.around(point).into_iter().filter(move |&neighbor| neighbor != spare)
    }

    #[inline(always)]
    pub fn all<const W: usize>(&self) -> Bits<W> {
        self.all.resize()
    }

    /// The points on the first line.
    #[inline(always)]
    pub fn edge<const W: usize>(&self) -> Bits<W> {
        let (all, width) = (self.all(), self.size.width());
        let inner = all.raised(width) & all.lowered(width);
        all - (inner & self.not_leftmost.resize() & self.not_rightmost.resize())
    }

    /// The set moved one column right, and one column left.
    #[inline(always)]
    pub fn sideways<const W: usize>(&self, set: Bits<W>) -> [Bits<W>; 2] {
        [set.raised(1) & self.not_leftmost.resize(), set.lowered(1) & self.not_rightmost.resize()]
    }

    /// The points that touch a point of the set. They may be in the set themselves.
    #[inline(always)]
    pub fn touching<const W: usize>(&self, set: Bits<W>) -> Bits<W> {
        let ([right, left], width) = (self.sideways(set), self.size.width());
        right | left | set.lowered(width) | (set.raised(width) & self.all())
    }

    /// The points that touch three or four points of the set.
    #[inline(always)]
    pub fn touching_three<const W: usize>(&self, set: Bits<W>) -> Bits<W> {
        let ([right, left], width) = (self.sideways(set), self.size.width());
        let (up, down) = (set.lowered(width), set.raised(width));
        (right & left & (up | down)) | (up & down & (right | left))
    }

    /// The points diagonally next to a point of the set.
    #[inline(always)]
    pub fn diagonal<const W: usize>(&self, set: Bits<W>) -> Bits<W> {
        let ([right, left], width) = (self.sideways(set), self.size.width());
        ((right | left).raised(width) | (right | left).lowered(width)) & self.all()
    }

    /// The seeds, and all that they reach by stepping on points of `through`.
    #[inline(always)]
    pub fn flood<const W: usize>(&self, mut seeds: Bits<W>, through: Bits<W>) -> Bits<W> {
        loop {
            let grown = seeds | (self.touching(seeds) & through);
            if grown == seeds {
                return seeds;
            }
            seeds = grown;
        }
    }

    /// The points of a room that each side's stones reach in fewer steps than the opponent's.
    pub fn nearer<const W: usize>(
        &self,
        mut reach: ByColor<Bits<W>>,
        room: Bits<W>,
    ) -> ByColor<Bits<W>> {
        let mut left = room;
        loop {
            let next = ByColor::from_fn(|color| self.touching(reach[color]) & left);
            let taken = next[Color::Black] | next[Color::White];
            if taken.is_empty() {
                return ByColor::from_fn(|color: Color| {
                    (reach[color] - reach[color.opponent()]) & room
                });
            }
            left -= taken;
            reach = ByColor::from_fn(|color| reach[color] | next[color]);
        }
    }

    /// The connected parts of a set, in reading order.
    #[inline(always)]
    pub fn parts<const W: usize>(&self, mut set: Bits<W>) -> impl Iterator<Item = Bits<W>> {
        std::iter::from_fn(move || {
            let part = self.flood(Bits::single(set.first()?), set);
            set -= part;
            Some(part)
        })
    }
}
