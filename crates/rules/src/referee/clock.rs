//! The two clocks of a game.

use std::time::Duration;

use super::{Seat, Settings, TimeControl, TimeLeft};
use crate::{ByColor, Color, Move};

#[derive(Clone, Debug)]
pub(super) struct Clocks {
    control: ByColor<TimeControl>,
    lag: Duration,
    /// Each side's clock as its present or next turn starts.
    at_turn: ByColor<TimeLeft>,
    /// What the present turn took before the clock last stopped.
    used: Duration,
    running_since: Option<Duration>,
    /// Under the Fischer and Canadian clocks, the time that each move added, if it changed the clock.
    earned: Vec<Option<Duration>>,
}

impl Clocks {
    /// Until play [begins](Clocks::begin), the first seat's clock is kept as Black's.
    pub fn new(settings: &Settings) -> Clocks {
        let control = ByColor::new(settings.time_of(Seat::First), settings.time_of(Seat::Second));
        Clocks {
            control,
            lag: settings.lag,
            at_turn: ByColor::from_fn(|color| control[color].start()),
            used: Duration::ZERO,
            running_since: None,
            earned: Vec::new(),
        }
    }

    /// Takes over a game that has had so many moves, with each seat's clock as it stood.
    pub fn take_over(&mut self, moves: usize, clocks: [Option<TimeLeft>; 2]) {
        self.earned.resize(if self.keeps_earnings() { moves } else { 0 }, None);
        for (color, left) in Color::BOTH.into_iter().zip(clocks) {
            self.at_turn[color] = left.unwrap_or(self.at_turn[color]);
        }
    }

    /// Gives each seat's clock to its colour.
    pub fn begin(&mut self, black: Seat, to_move: Color) {
        if black == Seat::Second {
            self.control = ByColor::from_fn(|color| self.control[color.opponent()]);
            self.at_turn = ByColor::from_fn(|color| self.at_turn[color.opponent()]);
        }
        for color in Color::BOTH {
            self.set(color, self.at_turn[color], to_move);
        }
    }

    pub fn control(&self, color: Color) -> TimeControl {
        self.control[color]
    }

    pub fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    /// Runs one side's clock, if it has one, or stops both.
    pub fn run(&mut self, now: Duration, color: Option<Color>) {
        self.used = self.used_by(now);
        self.running_since = color.filter(|&it| self.control[it] != TimeControl::None).map(|_| now);
    }

    /// Charges a move to `mover`, and leaves the clocks stopped.
    pub fn end_move(&mut self, now: Duration, mover: Color, earns_time: bool) {
        let (left, next) = self.end_turn(now, mover, earns_time);
        let has_earned = match self.control[mover] {
            TimeControl::Fischer { .. } => earns_time,
            TimeControl::Canadian { .. } => earns_time && left.main.is_zero(),
            _ => false,
        };
        if self.keeps_earnings() {
            self.earned.push(has_earned.then(|| next.allowance().saturating_sub(left.allowance())));
        }
    }

    fn keeps_earnings(&self) -> bool {
        Color::BOTH.into_iter().any(|color| {
            matches!(
                self.control[color],
                TimeControl::Fischer { .. } | TimeControl::Canadian { .. }
            )
        })
    }

    /// Charges `mover` a turn that ends because only so many `moves` stand.
    pub fn take_back(&mut self, now: Duration, mover: Color, moves: usize) {
        self.end_turn(now, mover, false);
        self.earned.truncate(moves);
    }

    /// Returns the clock as the turn ends, and as the next one starts.
    fn end_turn(&mut self, now: Duration, mover: Color, has_moved: bool) -> (TimeLeft, TimeLeft) {
        let left = self.read(now, mover)[mover];
        self.at_turn[mover] = self.control[mover].after_turn(left, has_moved);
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
            let revoked = |earned| self.control[color].revoke(left[color], earned);
            left[color] = earned.map_or(Some(left[color]), revoked)?;
        }
        let changed = Color::BOTH.into_iter().filter(|&color| left[color] != before[color]);
        Some(changed.map(|color| (color, left[color])).collect())
    }

    /// Sets a clock. That of the side to move is left stopped.
    pub fn set(&mut self, color: Color, left: TimeLeft, to_move: Color) {
        // A byo-yomi period is whole as a turn starts, so what it lacks is time that the turn has taken.
        self.at_turn[color] = self.control[color].after_turn(left, false);
        let gone = self.at_turn[color].period.saturating_sub(left.period);
        if color == to_move {
            let has_begun = left.main.is_zero() && !gone.is_zero();
            let used = if has_begun { self.lag + gone } else { self.used.min(self.lag) };
            (self.used, self.running_since) = (used, None);
        }
    }

    pub fn read(&self, now: Duration, to_move: Color) -> ByColor<TimeLeft> {
        let mut left = self.at_turn;
        left[to_move] = left[to_move].after(self.used_by(now).saturating_sub(self.lag));
        left
    }

    /// What the present turn has not yet used of the allowance for lag.
    pub fn lag_left(&self, now: Duration) -> Duration {
        self.lag.saturating_sub(self.used_by(now))
    }

    /// When the running clock runs out.
    pub fn deadline(&self, to_move: Color) -> Option<Duration> {
        let allowed = self.at_turn[to_move].allowance() + self.lag;
        Some(self.running_since? + allowed.saturating_sub(self.used))
    }

    pub fn at_turn(&self, color: Color) -> TimeLeft {
        self.at_turn[color]
    }

    fn used_by(&self, now: Duration) -> Duration {
        self.used + self.running_since.map_or(Duration::ZERO, |since| now.saturating_sub(since))
    }
}
