//! The shape of a board, and how its points are numbered.

use std::fmt;
use std::str::FromStr;

use crate::{Move, ParseError, Point};

/// A board's width and height, each from 2 to 25.
///
/// Points are numbered in reading order: `row * width + column` from the top left. As an
/// *action*, the number after the last point is a pass.
///
/// ```
/// # use tianyuan_rules::{Move, Size};
/// let size: Size = "9x13".parse()?;
/// assert_eq!(size.index("B13".parse()?), Some(1));
/// assert_eq!(size.decode(9 * 13), Some(Move::Pass));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    width: u8,
    height: u8,
}

/// A width or height outside the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a {width}x{height} board is past the board limit of 2 to 25 points each way")]
pub struct SizeError {
    width: usize,
    height: usize,
}

impl Size {
    /// The shortest side.
    pub const MIN: usize = 2;
    /// The longest side: GTP has no more letters.
    pub const MAX: usize = 25;
    /// 19×19.
    pub const STANDARD: Size = Size { width: 19, height: 19 };

    /// A rectangle.
    pub fn new(width: usize, height: usize) -> Result<Size, SizeError> {
        let sides = Size::MIN..=Size::MAX;
        if !sides.contains(&width) || !sides.contains(&height) {
            return Err(SizeError { width, height });
        }
        Ok(Size { width: width as u8, height: height as u8 })
    }

    /// A square.
    pub fn square(side: usize) -> Result<Size, SizeError> {
        Size::new(side, side)
    }

    /// The number of columns.
    #[inline(always)]
    pub fn width(self) -> usize {
        self.width.into()
    }

    /// The number of rows.
    #[inline(always)]
    pub fn height(self) -> usize {
        self.height.into()
    }

    /// The number of points, which is also the action that passes.
    #[inline(always)]
    pub fn points(self) -> usize {
        self.width() * self.height()
    }

    /// The number of actions: every point, and the pass.
    #[inline(always)]
    pub fn actions(self) -> usize {
        self.points() + 1
    }

    /// A point's number, if it is on the board.
    #[inline(always)]
    pub fn index(self, point: Point) -> Option<usize> {
        let (column, row) = (point.column() as usize, point.row() as usize);
        (column < self.width() && row < self.height())
            .then(|| (self.height() - 1 - row) * self.width() + column)
    }

    /// The action of a move, if it is on the board.
    pub fn action(self, mv: Move) -> Option<usize> {
        match mv {
            Move::Play(point) => self.index(point),
            Move::Pass => Some(self.points()),
        }
    }

    /// The move of an action, if there is such an action.
    #[inline]
    pub fn decode(self, action: usize) -> Option<Move> {
        match action.cmp(&self.points()) {
            std::cmp::Ordering::Less => Some(Move::Play(self.point(action))),
            std::cmp::Ordering::Equal => Some(Move::Pass),
            std::cmp::Ordering::Greater => None,
        }
    }

    /// Every point, in reading order.
    pub fn iter(self) -> impl Iterator<Item = Point> {
        (0..self.points()).map(move |index| self.point(index))
    }

    #[inline]
    pub(crate) fn point(self, index: usize) -> Point {
        let (index, width) = (index as u16, u16::from(self.width));
        self.point_from_top((index % width).into(), (index / width).into())
    }

    /// The point in a column and a row counted from the top; it may be off the board.
    #[inline]
    pub(crate) fn point_from_top(self, column: usize, row: usize) -> Point {
        Point::new(column as i8, self.height as i8 - 1 - row as i8)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = ParseError;

    /// Reads `19`, `3x2`, `3×2` or SGF's `3:2`.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (width, height) = text.split_once(['x', 'X', '×', ':', '*']).unwrap_or((text, text));
        let (Ok(width), Ok(height)) = (width.trim().parse(), height.trim().parse()) else {
            return Err(ParseError::new(text, "a board size, such as 19 or 9x13"));
        };
        Size::new(width, height)
            .map_err(|_| ParseError::new(text, "within the board limit of 2 to 25 points each way"))
    }
}
