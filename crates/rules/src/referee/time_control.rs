//! Time controls, and what each leaves on a clock.

use std::time::Duration;

use super::Refusal;
use super::settings::YEAR;

const MAX_PERIODS: u32 = 100;

/// How much time the players have. Time is up at the very instant when none is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment names its fields")]
pub enum TimeControl {
    /// No clock.
    None,
    /// The `main` time for the whole game.
    Absolute { main: Duration },
    /// Each move adds an `increment` to the `main` time, up to `most`.
    Fischer { main: Duration, increment: Duration, most: Option<Duration> },
    /// Byo-yomi. After the `main` time, each full `period` that a move takes costs one of `periods`.
    Japanese { main: Duration, period: Duration, periods: u32 },
    /// After the `main` time, each `period` must do for so many `stones`.
    Canadian { main: Duration, period: Duration, stones: u32 },
    /// The last `periods` of the time `limit`, each of a `period`, are a reserve that is used as in
    /// byo-yomi. National events have five of a minute, and local ones one.
    Chinese { limit: Duration, period: Duration, periods: u32 },
}

/// One side's clock at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimeLeft {
    /// The main time, without any reserve.
    pub main: Duration,
    /// What is left of the present period, or the whole of the first.
    pub period: Duration,
    /// The byo-yomi or reserve periods, the present one included.
    pub periods: u32,
    /// The moves still to be made in the present Canadian period.
    pub stones: u32,
}

impl TimeControl {
    pub(super) fn check(self, field: &'static str) -> Result<(), Refusal> {
        let invalid = |message: &str| Err(Refusal::invalid(field, message));
        let (times, count) = match self {
            Self::None => return Ok(()),
            Self::Absolute { main } => ([main; 3], 1),
            Self::Fischer { main, increment, most } => ([main, increment, most.unwrap_or(main)], 1),
            Self::Japanese { main, period, periods: count }
            | Self::Canadian { main, period, stones: count }
            | Self::Chinese { limit: main, period, periods: count } => {
                ([period, main, main], count)
            }
        };
        match self {
            _ if times.iter().any(|&time| time > YEAR) => invalid("no time may be over a year"),
            Self::Absolute { main } | Self::Fischer { main, .. } if main.is_zero() => {
                invalid("this kind of clock needs a main time")
            }
            _ if times[0].is_zero() => invalid("this kind of clock needs the length of a period"),
            _ if !(1..=MAX_PERIODS).contains(&count) => {
                invalid(&format!("periods or stones must be from 1 to {MAX_PERIODS}"))
            }
            Self::Fischer { main, most: Some(most), .. } if most < main => {
                invalid("the most is less than the main time")
            }
            Self::Chinese { limit, period, periods } if limit < period * periods => {
                invalid("the reserve is part of the time limit, and is longer than it")
            }
            _ => Ok(()),
        }
    }

    /// A clock that somebody has given, with the parts that are zero made whole.
    pub(super) fn fitted(self, given: TimeLeft, field: &'static str) -> Result<TimeLeft, Refusal> {
        let whole = self.start();
        let or_whole = |count, whole| if count == 0 { whole } else { count };
        let left = TimeLeft {
            main: given.main,
            period: if given.period.is_zero() { whole.period } else { given.period },
            periods: or_whole(given.periods, whole.periods),
            stones: or_whole(given.stones, whole.stones),
        };
        let is_canadian = matches!(self, Self::Canadian { .. });
        let fault = match self {
            Self::None => "this seat has no clock",
            _ if left.main.max(left.period) > YEAR => "no time may be over a year",
            _ if left.period > whole.period && !is_canadian => {
                "the period is longer than this clock's"
            }
            _ if left.periods > 0 && whole.periods == 0 => "this kind of clock has no periods",
            _ if left.periods > MAX_PERIODS => "a clock has at most 100 periods",
            _ if left.stones > whole.stones => "the stones are more than this clock's",
            _ if left.allowance().is_zero() => "it would leave no time",
            _ => return Ok(left),
        };
        Err(Refusal::invalid(field, fault))
    }

    /// How long a player who keeps to this clock may well stay away from the board.
    pub(super) fn time_to_answer(self) -> Duration {
        match self {
            Self::None => Duration::ZERO,
            Self::Absolute { main } => main / 4,
            Self::Fischer { main, increment: each, .. }
            | Self::Japanese { main, period: each, .. }
            | Self::Chinese { limit: main, period: each, .. } => main / 4 + each,
            Self::Canadian { main, period, stones } => main / 4 + period / stones,
        }
    }

    /// The clock without what one move earned, if that leaves any time.
    pub(super) fn revoke(self, left: TimeLeft, earned: Duration) -> Option<TimeLeft> {
        let less = |time: Duration| time.checked_sub(earned).filter(|time| !time.is_zero());
        Some(match self {
            Self::Canadian { stones, .. } => {
                TimeLeft { period: less(left.period)?, stones: left.stones % stones + 1, ..left }
            }
            _ => TimeLeft { main: less(left.main)?, ..left },
        })
    }

    pub(super) fn start(self) -> TimeLeft {
        let none = TimeLeft::default();
        match self {
            Self::None => none,
            Self::Absolute { main } | Self::Fischer { main, .. } => TimeLeft { main, ..none },
            Self::Japanese { main, period, periods } => TimeLeft { main, period, periods, ..none },
            Self::Canadian { main, period, stones } => TimeLeft { main, period, stones, ..none },
            Self::Chinese { limit, period, periods } => {
                TimeLeft { main: limit - period * periods, period, periods, ..none }
            }
        }
    }

    /// The clock at the start of a side's next turn, when this one ends with `left`.
    pub(super) fn after_turn(self, left: TimeLeft, has_moved: bool) -> TimeLeft {
        match self {
            Self::Fischer { increment, most, .. } if has_moved => {
                TimeLeft { main: (left.main + increment).min(most.unwrap_or(YEAR)), ..left }
            }
            Self::Japanese { period, .. } | Self::Chinese { period, .. } => {
                TimeLeft { period, ..left }
            }
            Self::Canadian { period, stones, .. } if has_moved && left.main.is_zero() => {
                match left.stones {
                    ..=1 => TimeLeft { period, stones, ..left },
                    _ => TimeLeft { stones: left.stones - 1, ..left },
                }
            }
            _ => left,
        }
    }
}

impl TimeLeft {
    /// A clock that was stored.
    pub fn new(main: Duration, period: Duration, periods: u32, stones: u32) -> TimeLeft {
        TimeLeft { main, period, periods, stones }
    }

    /// How long a turn that starts so may take.
    pub(super) fn allowance(self) -> Duration {
        self.main + self.period * self.periods.max(1)
    }

    /// What is left once a turn that started so has taken `used`.
    pub(super) fn after(self, used: Duration) -> TimeLeft {
        if used >= self.allowance() {
            return TimeLeft { stones: self.stones, ..TimeLeft::default() };
        }
        let Some(over) = used.checked_sub(self.main) else {
            return TimeLeft { main: self.main - used, ..self };
        };
        let lost = (over.as_nanos() / self.period.as_nanos()) as u32;
        let period = self.period * (lost + 1) - over;
        TimeLeft { main: Duration::ZERO, period, periods: self.periods - lost, ..self }
    }
}
