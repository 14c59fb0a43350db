//! What a clock has left, and the referee's changes to it.

use std::time::Duration;

use tianyuan_rules::referee::{Adjustment, ClockChange, TimeLeft};

use super::Numbered;
use super::settings::seconds;
use crate::proto::game_event::{ClockAdjusted, ClockSet};
use crate::{InvalidField, proto};

pub(crate) fn read_clock(field: &str, given: proto::Clock) -> Result<TimeLeft, InvalidField> {
    let time = |name, given| seconds(name, given).map_err(|error| error.within(field));
    let (main, period) =
        (time("main_seconds", given.main_seconds)?, time("period_seconds", given.period_seconds)?);
    Ok(TimeLeft::new(main, period, given.periods, given.stones))
}

pub(crate) fn read_adjustment(
    given: proto::AdjustClockRequest,
) -> Result<Adjustment, InvalidField> {
    let amount = seconds("add_seconds", given.add_seconds.abs())?;
    let change = match given.clock {
        Some(_) if !amount.is_zero() => {
            return Err(InvalidField::new("add_seconds", "cannot be given with clock"));
        }
        Some(clock) => ClockChange::Set(read_clock("clock", clock)?),
        None if amount.is_zero() && !given.continue_game => {
            return Err(InvalidField::new("add_seconds", "is needed, or else clock"));
        }
        None if given.add_seconds < 0.0 => ClockChange::Take(amount),
        None => ClockChange::Add(amount),
    };
    let mut adjustment = Adjustment::new(Numbered::read("color", given.color)?, change);
    (adjustment.continues, adjustment.reason) = (given.continue_game, given.reason);
    Ok(adjustment)
}

/// It has no colour yet.
pub(super) fn clock_set(left: TimeLeft) -> ClockSet {
    ClockSet {
        color: 0,
        main_millis: left.main.as_millis() as u64,
        period_millis: left.period.as_millis() as u64,
        periods: left.periods,
        stones: left.stones,
    }
}

pub(super) fn read_clock_set(stored: ClockSet) -> TimeLeft {
    let [main, period] = [stored.main_millis, stored.period_millis].map(Duration::from_millis);
    TimeLeft::new(main, period, stored.periods, stored.stones)
}

pub(super) fn clock_adjusted(it: &Adjustment) -> ClockAdjusted {
    let millis = |time: Duration| i64::try_from(time.as_millis()).unwrap_or(i64::MAX);
    let (added_millis, set_to) = match it.change {
        ClockChange::Add(time) => (millis(time), None),
        ClockChange::Take(time) => (-millis(time), None),
        ClockChange::Set(left) => (0, Some(clock_set(left))),
        _ => (0, None),
    };
    let (color, continue_game, reason) = (it.color.number(), it.continues, it.reason.clone());
    ClockAdjusted { color, added_millis, set_to, continue_game, reason }
}

pub(super) fn read_clock_adjusted(stored: ClockAdjusted) -> Result<Adjustment, InvalidField> {
    let amount = Duration::from_millis(stored.added_millis.unsigned_abs());
    let change = match stored.set_to {
        Some(left) => ClockChange::Set(read_clock_set(left)),
        None if stored.added_millis < 0 => ClockChange::Take(amount),
        None => ClockChange::Add(amount),
    };
    let mut adjustment = Adjustment::new(Numbered::read("color", stored.color)?, change);
    (adjustment.continues, adjustment.reason) = (stored.continue_game, stored.reason);
    Ok(adjustment)
}
