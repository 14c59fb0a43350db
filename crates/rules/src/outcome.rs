//! How a game ended.

use std::fmt;
use std::str::FromStr;

use crate::{Color, ParseError, Points};

/// A game's result, written as in SGF: `B+3.5`, `W+R`, `B+T`, `W+F`, `0`, `Void`.
///
/// ```
/// # use tianyuan_rules::{Color, Outcome, Victory};
/// let outcome: Outcome = "W+Resign".parse()?;
/// assert_eq!(outcome, Outcome::Win(Color::White, Victory::Resignation));
/// assert_eq!(outcome.to_string(), "W+R");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// One side won.
    Win(Color, Victory),
    /// Jigo, or a draw by ruling.
    Draw,
    /// No result.
    Void,
}

/// How the winner won.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Victory {
    /// By the count, with this margin. It is zero where a tie goes to Black.
    Count(Points),
    /// The opponent resigned.
    Resignation,
    /// The opponent ran out of time.
    Time,
    /// The opponent forfeited.
    Forfeit,
    /// The record does not say.
    Unstated,
}

impl Outcome {
    /// Who won, if anybody did.
    pub fn winner(self) -> Option<Color> {
        match self {
            Outcome::Win(color, _) => Some(color),
            Outcome::Draw | Outcome::Void => None,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (winner, victory) = match *self {
            Outcome::Win(winner, victory) => (winner.letter(), victory),
            Outcome::Draw => return f.write_str("0"),
            Outcome::Void => return f.write_str("Void"),
        };
        match victory {
            Victory::Count(margin) => write!(f, "{winner}+{margin}"),
            Victory::Resignation => write!(f, "{winner}+R"),
            Victory::Time => write!(f, "{winner}+T"),
            Victory::Forfeit => write!(f, "{winner}+F"),
            Victory::Unstated => write!(f, "{winner}+"),
        }
    }
}

impl FromStr for Outcome {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let error = || ParseError::new(text, "a result, such as B+3.5, W+R, 0 or Void");
        let lower = text.trim().to_ascii_lowercase();
        let (winner, how) = match lower.as_str() {
            "0" | "draw" | "jigo" => return Ok(Outcome::Draw),
            "void" => return Ok(Outcome::Void),
            won => won.split_once('+').ok_or_else(error)?,
        };
        let victory = match how.trim() {
            "" => Victory::Unstated,
            "r" | "res" | "resign" | "resignation" => Victory::Resignation,
            "t" | "time" | "timeout" => Victory::Time,
            "f" | "forfeit" => Victory::Forfeit,
            margin => Victory::Count(Points::margin(margin).ok_or_else(error)?),
        };
        Ok(Outcome::Win(winner.parse().map_err(|_| error())?, victory))
    }
}
