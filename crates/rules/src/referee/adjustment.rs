//! The referee changes a clock, and may let a game that it had ended go on.

use std::time::Duration;

use super::refusal::check_text;
use super::ruling::LONGEST_REASON;
use super::{Act, Ending, Phase, Referee, Refusal, Role, TimeControl, TimeLeft};
use crate::Color;

/// Each one is in the minutes, which every answer carries.
const MAX_ADJUSTMENTS: usize = 100;

/// What the referee does to one clock.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adjustment {
    /// Whose it is.
    pub color: Color,
    /// How it changes.
    pub change: ClockChange,
    /// Whether the game goes on, if this clock has ended it.
    pub continues: bool,
    /// In the referee's words.
    pub reason: String,
}

/// A change of the main time, or in Canadian overtime of the period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClockChange {
    /// So much more.
    Add(Duration),
    /// So much less.
    Take(Duration),
    /// The whole clock anew. Its period, periods and stones are whole where they are zero.
    Set(TimeLeft),
}

impl Adjustment {
    /// One with no reason, for a game that is not over.
    pub fn new(color: Color, change: ClockChange) -> Adjustment {
        Adjustment { color, change, continues: false, reason: String::new() }
    }
}

impl Referee {
    pub(super) fn adjust(&mut self, now: Duration, it: Adjustment) -> Result<(), Refusal> {
        check_text("reason", &it.reason, LONGEST_REASON)?;
        let (color, control) = (it.color, self.clocks.control(it.color));
        self.black.ok_or(Refusal::Phase(self.phase()))?;
        if control == TimeControl::None || !self.is_timed(color) {
            return Err(Refusal::Unmet("that player has no clock"));
        }
        let left = self.clocks.read(now, self.to_move())[color];
        match self.result {
            None => {}
            Some((_, Ending::Time | Ending::Abandoned)) if left.allowance().is_zero() => {
                let unasked = Refusal::Unmet("that clock has ended the game: ask to continue it");
                it.continues.then_some(()).ok_or(unasked)?;
            }
            Some(_) => return Err(Refusal::Phase(Phase::Over)),
        }
        let earlier = self.minutes.iter().filter(|minute| matches!(minute.act, Act::Adjust(_)));
        if earlier.count() >= MAX_ADJUSTMENTS {
            return Err(Refusal::Limit("adjustment", MAX_ADJUSTMENTS));
        }
        let left = changed(control, left, it.change)?;
        // Only the side to move, and only in byo-yomi, can have part of a period.
        let is_in_period = color == self.to_move() && left.main.is_zero();
        let left = if is_in_period { left } else { control.after_turn(left, false) };
        self.happen(now, Role::Referee, Act::Adjust(Box::new(it)));
        self.happen(now, Role::Service, Act::SetClock { color, left });
        if self.result.is_some() {
            self.happen(now, Role::Service, Act::Continue);
        }
        Ok(())
    }
}

fn changed(control: TimeControl, left: TimeLeft, change: ClockChange) -> Result<TimeLeft, Refusal> {
    let is_overtime = matches!(control, TimeControl::Canadian { .. }) && left.main.is_zero();
    let time = if is_overtime { left.period } else { left.main };
    let time = match change {
        ClockChange::Set(given) => return control.fitted(given, "clock"),
        ClockChange::Add(more) => Some(time.saturating_add(more)),
        ClockChange::Take(less) => time.checked_sub(less),
    };
    let time = time.filter(|time| !(is_overtime && time.is_zero()));
    let time = time.ok_or_else(|| Refusal::invalid("change", "it would leave no time"))?;
    // A clock that has run out gets its last period back.
    let periods = left.periods.max(control.start().periods.min(1));
    let left = match is_overtime {
        true => TimeLeft { period: time, ..left },
        false => TimeLeft { main: time, periods, ..left },
    };
    control.fitted(left, "change")
}
