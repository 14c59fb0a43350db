//! What is settled before a game begins.

use std::time::Duration;

use super::{Refusal, Seat, TimeControl};
use crate::{Points, Record, Rules, Size, Turns};

/// The longest that any clock or timer may be set to.
pub(super) const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);

/// The terms of a refereed game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The board.
    pub size: Size,
    /// The rule set.
    pub rules: Rules,
    /// What White gets for moving second.
    pub komi: Points,
    /// The number of handicap stones. 1 only means that Black moves first without the usual komi.
    pub handicap: usize,
    /// Who gets Black.
    pub colors: Colors,
    /// The clock.
    pub time: TimeControl,
    /// Whether the table of fouls applies. If not, an illegal move is refused and may be tried again.
    pub tournament: bool,
    /// How long the players have to agree on the dead stones, before the proposal stands.
    pub counting_time: Duration,
    /// How long a game in which no clock runs may stand still.
    pub idle_time: Duration,
}

/// How the colours are settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colors {
    /// This seat has Black.
    Black(Seat),
    /// By lot.
    Lot,
    /// The first seat hides some stones, and the second has Black if it guesses odd or even rightly.
    Nigiri,
}

impl Settings {
    /// A casual game with the rules' komi and no clock, in which the first seat has Black. Counting
    /// may take five minutes, and the game may stand still for a week.
    pub fn new(size: Size, rules: Rules, handicap: usize) -> Settings {
        Settings {
            size,
            rules,
            komi: rules.default_komi(handicap),
            handicap,
            colors: Colors::Black(Seat::First),
            time: TimeControl::None,
            tournament: false,
            counting_time: Duration::from_secs(5 * 60),
            idle_time: Duration::from_secs(7 * 24 * 3600),
        }
    }

    pub(super) fn first_record(&self) -> Result<Record, Refusal> {
        self.time.check()?;
        for (name, time) in [("counting_time", self.counting_time), ("idle_time", self.idle_time)] {
            if time.is_zero() || time > YEAR {
                return Err(Refusal::invalid(name, "must be more than nothing and at most a year"));
            }
        }
        let record = Record::with_handicap(self.size, self.rules, self.handicap)
            .map_err(|error| Refusal::invalid("handicap", error))?;
        Ok(Record { komi: Some(self.komi), turns: Turns::Free, ..record })
    }
}
