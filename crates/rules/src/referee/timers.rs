//! What happens when nobody does anything.

use std::time::Duration;

use super::{Ending, Pause, Phase, Referee, Role, Seat};
use crate::{ByColor, Color, Outcome, Victory};

enum Timer {
    Clock,
    Counting,
    Idle,
}

impl Referee {
    /// When something will happen unless somebody acts. There is no such time once the game is over,
    /// or while it waits for its referee.
    pub fn deadline(&self) -> Option<Duration> {
        self.next_timer().map(|(at, _)| at)
    }

    /// Lets time pass. What a deadline brings about happens as of that deadline.
    pub fn advance(&mut self, now: Duration) {
        while let Some((at, timer)) = self.next_timer().filter(|&(at, _)| at <= now) {
            let at = at.max(self.time);
            let lost = |loser: Color, how| Outcome::Win(loser.opponent(), how);
            match timer {
                Timer::Clock if self.has_moved == ByColor::default() => {
                    self.end(at, Outcome::Void, Ending::Abandoned);
                }
                Timer::Clock => self.end(at, lost(self.to_move(), Victory::Time), Ending::Time),
                Timer::Counting => self.settle_disagreement(at),
                Timer::Idle => {
                    let forfeit = self.held_up_by().map(|absent| lost(absent, Victory::Forfeit));
                    self.end(at, forfeit.unwrap_or(Outcome::Void), Ending::Abandoned);
                }
            }
        }
    }

    /// Whether only the referee can take the game further: the referee has stopped it, or its count
    /// could not be settled.
    pub fn waits_for_referee(&self) -> bool {
        self.result.is_none() && self.next_timer().is_none()
    }

    pub(super) fn is_timed(&self, color: Color) -> bool {
        let is_program =
            |it: Seat| self.settings.untimed == Some(it) || self.settings.engines[it as usize];
        !self.seat_of(color).is_some_and(is_program)
    }

    /// Who loses if the game is abandoned now. A player who never moved does not.
    fn held_up_by(&self) -> Option<Color> {
        let is_engine =
            |color| self.seat_of(color).is_some_and(|it| self.settings.engines[it as usize]);
        let is_back =
            |&color: &Color| self.wishes[color] == Some(Pause::Reopen) || is_engine(color);
        let absent = match self.phase() {
            Phase::Playing | Phase::Sealing => self.to_move(),
            Phase::Suspended => Color::BOTH.into_iter().find(is_back)?.opponent(),
            _ => return None,
        };
        (self.has_moved[absent] && self.is_timed(absent)).then_some(absent)
    }

    fn next_timer(&self) -> Option<(Duration, Timer)> {
        let stopped_by = self.suspended.map(|(by, _)| by).or(self.adjourned_by);
        match (self.phase(), self.clocks.deadline(self.to_move()), &self.marking) {
            (Phase::Over, ..) => None,
            (_, Some(at), _) => Some((at, Timer::Clock)),
            (Phase::Counting, _, Some(marking)) if marking.proposal.is_some() => {
                marking.deadline.map(|at| (at, Timer::Counting))
            }
            _ if stopped_by == Some(Role::Referee) => None,
            _ => Some((self.progress + self.settings.idle_time, Timer::Idle)),
        }
    }
}
