//! Time controls, and the two clocks of a game.

use std::time::Duration;

use super::Refusal;
use super::settings::YEAR;
use crate::{ByColor, Color, Move};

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
    pub(super) fn check(self) -> Result<(), Refusal> {
        let invalid = |message: &str| Err(Refusal::invalid("time", message));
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
    fn revoke(self, left: TimeLeft, earned: Duration) -> Option<TimeLeft> {
        let less = |time: Duration| time.checked_sub(earned).filter(|time| !time.is_zero());
        Some(match self {
            Self::Canadian { stones, .. } => {
                TimeLeft { period: less(left.period)?, stones: left.stones % stones + 1, ..left }
            }
            _ => TimeLeft { main: less(left.main)?, ..left },
        })
    }

    fn start(self) -> TimeLeft {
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
    fn after_turn(self, left: TimeLeft, has_moved: bool) -> TimeLeft {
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
    fn allowance(self) -> Duration {
        self.main + self.period * self.periods.max(1)
    }

    /// What is left once a turn that started so has taken `used`.
    fn after(self, used: Duration) -> TimeLeft {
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

#[derive(Clone, Debug)]
pub(super) struct Clocks {
    control: TimeControl,
    /// Each side's clock as its present or next turn starts.
    at_turn: ByColor<TimeLeft>,
    /// What the present turn took before the clock last stopped.
    used: Duration,
    running_since: Option<Duration>,
    /// Under the Fischer and Canadian clocks, the time that each move added, if it changed the clock.
    earned: Vec<Option<Duration>>,
}

impl Clocks {
    pub fn new(control: TimeControl) -> Clocks {
        let at_turn = ByColor::from_fn(|_| control.start());
        Clocks { control, at_turn, used: Duration::ZERO, running_since: None, earned: Vec::new() }
    }

    pub fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    pub fn set_running(&mut self, now: Duration, run: bool) {
        self.used = self.used_by(now);
        self.running_since = (run && self.control != TimeControl::None).then_some(now);
    }

    /// Charges a move to `mover`, and leaves the clocks stopped.
    pub fn end_move(&mut self, now: Duration, mover: Color, earns_time: bool) {
        let (left, next) = self.end_turn(now, mover, earns_time);
        let earned = next.allowance().saturating_sub(left.allowance());
        match self.control {
            TimeControl::Fischer { .. } => self.earned.push(earns_time.then_some(earned)),
            TimeControl::Canadian { .. } => {
                self.earned.push((earns_time && left.main.is_zero()).then_some(earned));
            }
            _ => {}
        }
    }

    /// Charges `mover` a turn that ends because only so many `moves` stand.
    pub fn take_back(&mut self, now: Duration, mover: Color, moves: usize) {
        self.end_turn(now, mover, false);
        self.earned.truncate(moves);
    }

    /// Returns the clock as the turn ends, and as the next one starts.
    fn end_turn(&mut self, now: Duration, mover: Color, has_moved: bool) -> (TimeLeft, TimeLeft) {
        let left = self.read(now, mover)[mover];
        self.at_turn[mover] = self.control.after_turn(left, has_moved);
        (self.used, self.running_since) = (Duration::ZERO, None);
        (left, self.at_turn[mover])
    }

    /// The clocks that change when the last of the moves are `undone`, without what those earned.
    /// Nothing, if a player has used that time up.
    pub fn revoked(
        &self,
        now: Duration,
        to_move: Color,
        undone: &[(Color, Move)],
    ) -> Option<Vec<(Color, TimeLeft)>> {
        let before = self.read(now, to_move);
        let mut left = before;
        for (&(color, _), &earned) in undone.iter().rev().zip(self.earned.iter().rev()) {
            left[color] =
                earned.map_or(Some(left[color]), |it| self.control.revoke(left[color], it))?;
        }
        let changed = Color::BOTH.into_iter().filter(|&color| left[color] != before[color]);
        Some(changed.map(|color| (color, left[color])).collect())
    }

    /// Sets the clock of a side whose turn has not begun, or begins now.
    pub fn set(&mut self, color: Color, left: TimeLeft) {
        self.at_turn[color] = left;
    }

    pub fn read(&self, now: Duration, to_move: Color) -> ByColor<TimeLeft> {
        let mut left = self.at_turn;
        left[to_move] = left[to_move].after(self.used_by(now));
        left
    }

    /// When the running clock runs out.
    pub fn deadline(&self, to_move: Color) -> Option<Duration> {
        Some(self.running_since? + self.at_turn[to_move].allowance().saturating_sub(self.used))
    }

    pub fn at_turn(&self, color: Color) -> TimeLeft {
        self.at_turn[color]
    }

    fn used_by(&self, now: Duration) -> Duration {
        self.used + self.running_since.map_or(Duration::ZERO, |since| now.saturating_sub(since))
    }
}
