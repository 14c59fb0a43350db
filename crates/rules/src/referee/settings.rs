//! What is settled before a game begins.

use std::time::Duration;

use super::{Refusal, Seat, TimeControl};
use crate::{Points, Record, Rules, Size, Turns};

/// The longest that any clock or timer may be set to.
pub(super) const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
const LONGEST_LAG: Duration = Duration::from_secs(60);
const SHORTEST_COUNT: Duration = Duration::from_secs(5 * 60);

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
    /// The second seat's clock, if it has one of its own.
    pub second_time: Option<TimeControl>,
    /// The start of each turn that is not charged, to allow for the network. It is at most a minute.
    pub lag: Duration,
    /// Whether the table of fouls applies. If not, an illegal move is refused and may be tried again.
    pub tournament: bool,
    /// A seat whose clock never runs, and which never forfeits by staying away: a program's.
    pub untimed: Option<Seat>,
    /// For each seat, whether the caller's own engine plays it. Such a seat is untimed too.
    pub engines: [bool; 2],
    /// Whether anybody may act as [`Role::Referee`](super::Role::Referee).
    pub has_referee: bool,
    /// How long the players have to agree on the dead stones, or [`Settings::BY_CLOCK`].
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
    /// A counting time that fits the clock: a quarter of the main time and the time for one move,
    /// and at least five minutes. [`Referee::settings`](super::Referee::settings) has the figure.
    pub const BY_CLOCK: Duration = Duration::MAX;

    /// A casual game with the rules' komi and no clock, in which the first seat has Black. The time
    /// for counting goes by the clock, and the game may stand still for a week.
    pub fn new(size: Size, rules: Rules, handicap: usize) -> Settings {
        Settings {
            size,
            rules,
            komi: rules.default_komi(handicap),
            handicap,
            colors: Colors::Black(Seat::First),
            time: TimeControl::None,
            second_time: None,
            lag: Duration::ZERO,
            tournament: false,
            untimed: None,
            engines: [false; 2],
            has_referee: true,
            counting_time: Settings::BY_CLOCK,
            idle_time: Duration::from_secs(7 * 24 * 3600),
        }
    }

    /// A seat's clock.
    pub fn time_of(&self, seat: Seat) -> TimeControl {
        self.second_time.filter(|_| seat == Seat::Second).unwrap_or(self.time)
    }

    /// The same, with the counting time worked out.
    pub(super) fn checked(mut self) -> Result<Settings, Refusal> {
        self.time.check("time")?;
        self.time_of(Seat::Second).check("second_time")?;
        if self.lag > LONGEST_LAG {
            return Err(Refusal::invalid("lag", "must be at most a minute"));
        }
        if self.counting_time == Settings::BY_CLOCK {
            let [first, second] = Seat::BOTH.map(|seat| self.time_of(seat).time_to_answer());
            let seconds = Duration::from_secs(first.max(second).as_secs());
            self.counting_time = seconds.clamp(SHORTEST_COUNT, YEAR);
        }
        for (name, time) in [("counting_time", self.counting_time), ("idle_time", self.idle_time)] {
            if time.is_zero() || time > YEAR {
                return Err(Refusal::invalid(name, "must be more than nothing and at most a year"));
            }
        }
        Ok(self)
    }

    pub(super) fn first_record(&self) -> Result<Record, Refusal> {
        let record = Record::with_handicap(self.size, self.rules, self.handicap)
            .map_err(|error| Refusal::invalid("handicap", error))?;
        Ok(Record { komi: Some(self.komi), turns: Turns::Free, ..record })
    }
}
