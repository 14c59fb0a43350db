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

    /// Reads a name such as `D4`, in either case, with nothing around it.
    #[doc(hidden)]
    #[inline]
    pub fn from_ascii(name: &[u8]) -> Option<Point> {
        let (letter, digits) = name.split_first()?;
        let letter = Some(letter.to_ascii_uppercase())
            .filter(|&it| it.is_ascii_uppercase() && it != b'I')?;
        // Both digits are always read, since a branch on how many there are cannot be predicted.
        let (&ones, tens) = digits.split_last().filter(|(_, tens)| tens.len() < 2)?;
        let tens = std::hint::select_unpredictable(tens.is_empty(), b'0', digits[0]);
        if !(tens.is_ascii_digit() && ones.is_ascii_digit()) {
            return None;
        }
        let row = ((tens - b'0') * 10 + (ones - b'0')).checked_sub(1)?;
        Some(Point::new((letter - b'A' - u8::from(letter > b'I')) as i8, row as i8))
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
        Point::from_ascii(text.trim().as_bytes()).ok_or_else(|| {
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
