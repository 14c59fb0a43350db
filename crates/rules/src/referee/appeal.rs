//! Appeals against a foul, a ruling or the result.

use std::time::Duration;

use super::refusal::check_text;
use super::ruling::LONGEST_REASON;
use super::{Act, Event, Incident, Referee, Refusal, Role, Seat};

const MAX_APPEALS: usize = 10;

impl Referee {
    /// An appeal changes nothing by itself: the ruling holds until the referee gives another.
    pub(super) fn appeal(
        &mut self,
        now: Duration,
        seat: Seat,
        event: usize,
        reason: String,
    ) -> Result<(), Refusal> {
        check_text("reason", &reason, LONGEST_REASON)?;
        let appealed = self.minutes.iter().find(|minute| minute.number == event);
        if !matches!(
            appealed.map(|minute| &minute.act),
            Some(Act::Foul { .. } | Act::Rule(_) | Act::End { .. })
        ) {
            return Err(Refusal::invalid("event", format!("{event} is no foul, ruling or result")));
        }
        let (by, act) = (Role::Player(seat), Act::Appeal { event, reason });
        if self.appeals().any(|earlier| (earlier.by, &earlier.act) == (by, &act)) {
            return Ok(());
        }
        if self.appeals().filter(|earlier| earlier.by == by).count() >= MAX_APPEALS {
            return Err(Refusal::Limit("appeal", MAX_APPEALS));
        }
        self.happen(now, by, act);
        Ok(())
    }

    pub(super) fn has_open_appeal(&self) -> bool {
        let answers = self.rulings().filter(|given| given.incident == Incident::Appeal);
        self.appeals().count() > answers.count()
    }

    fn appeals(&self) -> impl Iterator<Item = &Event> {
        self.minutes.iter().filter(|minute| matches!(minute.act, Act::Appeal { .. }))
    }
}
