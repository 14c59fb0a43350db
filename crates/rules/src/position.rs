//! The stones on a board, apart from how they got there.

use std::fmt;
use std::str::FromStr;

use crate::board::{Bits, Grid, Wide};
use crate::{ByColor, Color, Point, PointSet, Size, SizeError};

/// The stones on a board. It reads from, and prints as, a diagram.
///
/// ```
/// # use tianyuan_rules::{Color, Position};
/// let position: Position = ". X\n O .".parse()?;
/// assert_eq!(position.get("A1".parse()?), Some(Color::White));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Position {
    size: Size,
    pub(crate) stones: ByColor<Wide>,
}

/// A diagram or a stone that makes no position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PositionError {
    /// Too few or too many rows or columns.
    #[error(transparent)]
    Size(#[from] SizeError),
    /// This row, from 1 at the top, is not as long as the first.
    #[error("row {0} is not as long as the first")]
    Ragged(usize),
    /// A character that stands for no stone and no empty point.
    #[error("{0:?} is not a point: write X or B for Black, O or W for White, and . for empty")]
    Symbol(char),
    /// A point that the board does not have.
    #[error("{0} is off the {1} board")]
    OffBoard(Point, Size),
}

/// Stones of one colour that are joined along the lines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chain {
    /// Whose it is.
    pub color: Color,
    /// Its stones.
    pub stones: PointSet,
    /// The empty points beside it. With one, the chain is in atari.
    pub liberties: PointSet,
}

impl Position {
    /// An empty board.
    pub fn new(size: Size) -> Position {
        Position { size, stones: ByColor::default() }
    }

    /// Reads rows from the top. Spaces are ignored.
    pub fn from_rows<R: AsRef<str>>(rows: &[R]) -> Result<Position, PositionError> {
        fn symbols(row: &impl AsRef<str>) -> impl Iterator<Item = char> {
            row.as_ref().chars().filter(|c| !c.is_whitespace())
        }
        let width = rows.first().map_or(0, |row| symbols(row).count());
        let mut position = Position::new(Size::new(width, rows.len())?);
        for (number, row) in rows.iter().enumerate() {
            if symbols(row).count() != width {
                return Err(PositionError::Ragged(number + 1));
            }
            for (column, symbol) in symbols(row).enumerate() {
                match symbol.to_ascii_uppercase() {
                    'X' | 'B' => position.stones[Color::Black].insert(number * width + column),
                    'O' | 'W' => position.stones[Color::White].insert(number * width + column),
                    '.' | '+' => {}
                    _ => return Err(PositionError::Symbol(symbol)),
                }
            }
        }
        Ok(position)
    }

    pub(crate) fn of<const W: usize>(size: Size, stones: ByColor<Bits<W>>) -> Position {
        Position { size, stones: ByColor::from_fn(|color| stones[color].resize()) }
    }

    pub(crate) fn narrow<const W: usize>(&self) -> ByColor<Bits<W>> {
        ByColor::from_fn(|color| self.stones[color].resize())
    }

    pub(crate) fn occupied(&self) -> Wide {
        self.stones[Color::Black] | self.stones[Color::White]
    }

    /// The size of the board.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The stone on a point, if there is one.
    pub fn get(&self, point: Point) -> Option<Color> {
        let index = self.size.index(point)?;
        Color::BOTH.into_iter().find(|&color| self.stones[color].contains(index))
    }

    /// Puts a stone on a point or clears it, capturing nothing.
    pub fn set(&mut self, point: Point, stone: Option<Color>) -> Result<(), PositionError> {
        let index = self.size.index(point).ok_or(PositionError::OffBoard(point, self.size))?;
        for color in Color::BOTH {
            self.stones[color].remove(index);
            self.stones[color].insert_if(stone == Some(color), index);
        }
        Ok(())
    }

    /// One side's stones.
    pub fn stones(&self, color: Color) -> PointSet {
        PointSet::of(self.size, self.stones[color])
    }

    /// The chain through a point, if there is a stone on it.
    pub fn chain(&self, point: Point) -> Option<Chain> {
        let (color, index) = (self.get(point)?, self.size.index(point)?);
        Some(
            self.describe(
                color,
                Grid::of(self.size).flood(Wide::single(index), self.stones[color]),
            ),
        )
    }

    /// Every chain: Black's, then White's, each in reading order.
    pub fn chains(&self) -> impl Iterator<Item = Chain> {
        Color::BOTH.into_iter().flat_map(move |color| {
            Grid::of(self.size)
                .parts(self.stones[color])
                .map(move |stones| self.describe(color, stones))
        })
    }

    /// The stones whose chain has no liberty. Play never leaves any, but a set-up can.
    pub fn without_liberties(&self) -> PointSet {
        let grid = Grid::of(self.size);
        let beside_empty = grid.touching(grid.all() - self.occupied());
        let breathing = |color| grid.flood(self.stones[color] & beside_empty, self.stones[color]);
        PointSet::of(self.size, self.occupied() - breathing(Color::Black) - breathing(Color::White))
    }

    fn describe(&self, color: Color, stones: Wide) -> Chain {
        let liberties = Grid::of(self.size).touching(stones) - self.occupied();
        let [stones, liberties] = [stones, liberties].map(|bits| PointSet::of(self.size, bits));
        Chain { color, stones, liberties }
    }

    /// The rows from the top, as `B`, `W` and `.`.
    pub fn rows(&self) -> Vec<String> {
        let symbols: Vec<char> =
            self.size.iter().map(|p| self.get(p).map_or('.', Color::letter)).collect();
        symbols.chunks(self.size.width()).map(String::from_iter).collect()
    }
}

impl FromStr for Position {
    type Err = PositionError;

    fn from_str(diagram: &str) -> Result<Self, PositionError> {
        let rows = diagram.split(['\n', '/']).filter(|row| !row.trim().is_empty());
        Position::from_rows(&rows.collect::<Vec<_>>())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::picture::text(self, None, f)
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
