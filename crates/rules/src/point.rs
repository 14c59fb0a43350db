//! Points and moves, named as in GTP.

use std::fmt;
use std::str::FromStr;

use crate::ParseError;

const COLUMNS: &[u8; 25] = b"ABCDEFGHJKLMNOPQRSTUVWXYZ";

/// An intersection, such as `D4`. Whether it is on a given board is for [`Size`](crate::Size) to say.
///
/// ```
/// # use tianyuan_rules::Point;
/// let point: Point = "j10".parse()?;
/// assert_eq!((point.column(), point.row(), point.to_string()), (8, 9, "J10".into()));
/// # Ok::<(), tianyuan_rules::ParseError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Point {
    column: i8,
    row: i8,
}

impl Point {
    /// The point in `column` from the left and `row` from the bottom, both from 0.
    pub const fn new(column: i8, row: i8) -> Point {
        Point { column, row }
    }

    /// From the left, from 0.
    pub const fn column(self) -> i8 {
        self.column
    }

    /// From the bottom, from 0.
    pub const fn row(self) -> i8 {
        self.row
    }

    pub(crate) fn column_letter(column: usize) -> char {
        char::from(COLUMNS[column])
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = i32::from(self.row) + 1;
        match COLUMNS.get(self.column as usize) {
            Some(&letter) if row > 0 => write!(f, "{}{row}", char::from(letter)),
            // GTP has no name for it: it is off every board.
            _ => write!(f, "({},{row})", i32::from(self.column) + 1),
        }
    }
}

impl fmt::Debug for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Point {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let parse = || {
            let (letter, digits) = text.trim().as_bytes().split_first()?;
            let column = COLUMNS.iter().position(|c| c.eq_ignore_ascii_case(letter))?;
            let row = match *digits {
                [ones @ b'0'..=b'9'] => ones - b'0',
                [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => (tens - b'0') * 10 + (ones - b'0'),
                _ => return None,
            };
            Some(Point::new(column as i8, row.checked_sub(1)? as i8))
        };
        parse().ok_or_else(|| {
            ParseError::new(text, "a point: write a letter other than I and a row, such as D4")
        })
    }
}

/// What a player does in a turn. Resigning needs no turn: see [`Game::resign`](crate::Game::resign).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    /// Puts a stone on a point.
    Play(Point),
    /// Puts none.
    Pass,
}

impl From<Point> for Move {
    fn from(point: Point) -> Move {
        Move::Play(point)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Move::Play(point) => point.fmt(f),
            Move::Pass => f.write_str("pass"),
        }
    }
}

impl FromStr for Move {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        if text.trim().eq_ignore_ascii_case("pass") {
            return Ok(Move::Pass);
        }
        text.parse().map(Move::Play)
    }
}
