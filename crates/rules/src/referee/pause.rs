//! Suspension, adjournment and sealed moves.

use std::time::Duration;

use super::{Act, Pause, Phase, Referee, Refusal, Role, Seat, Secret};
use crate::{IllegalMove, Move, Offense};

impl Referee {
    /// The referee's word is enough. Players must both ask, and cannot overrule the referee.
    pub(super) fn pause(&mut self, now: Duration, by: Role, pause: Pause) -> Result<(), Refusal> {
        let stopped_by = self.suspended.map(|(by, _)| by).or(self.adjourned_by);
        match (pause, self.phase()) {
            // The referee takes over what the players began.
            (Pause::Suspend, Phase::Suspended) | (Pause::Adjourn, Phase::Sealing)
                if by == Role::Referee && stopped_by != Some(by) => {}
            (Pause::Suspend, Phase::Suspended)
            | (Pause::Adjourn, Phase::Sealing)
            | (Pause::Reopen, Phase::Playing | Phase::Counting) => return Ok(()),
            (Pause::Adjourn, Phase::Suspended) if self.sealed.is_some() => return Ok(()),
            (Pause::Suspend, Phase::Playing | Phase::Counting | Phase::Sealing)
            | (Pause::Adjourn, Phase::Playing)
            | (Pause::Reopen, Phase::Suspended | Phase::Sealing) => {}
            (_, phase) => return Err(Refusal::Phase(phase)),
        }
        let decider = match by {
            Role::Player(seat) => {
                let color = self.color(seat)?;
                if stopped_by == Some(Role::Referee) {
                    return Err(Refusal::Unmet("the referee stopped the game, and must reopen it"));
                }
                if self.waits_for_referee() {
                    return Err(Refusal::Unmet("the count waits for the referee"));
                }
                if self.wishes[color] == Some(pause) {
                    return Ok(());
                }
                self.put_pause(now, by, pause)?;
                if self.wishes[color.opponent()] != Some(pause) {
                    return Ok(());
                }
                Role::Service
            }
            _ => by,
        };
        let sealed = self.sealed.filter(|_| pause == Pause::Reopen);
        self.put_pause(now, decider, pause)?;
        if let (Some(Secret(mv)), Some(seat)) = (sealed, self.seat_of(self.to_move())) {
            // Only a release that judges it otherwise can refuse it now. Then its player moves anew.
            if let Ok(foul) = self.judge(seat, mv) {
                self.make(now, seat, mv, foul);
            }
        }
        Ok(())
    }

    /// No limit keeps a game from being reopened.
    fn put_pause(&mut self, now: Duration, by: Role, pause: Pause) -> Result<(), Refusal> {
        if pause != Pause::Reopen && by != Role::Service {
            return self.request(now, by, Act::Pause(pause));
        }
        self.happen(now, by, Act::Pause(pause));
        Ok(())
    }

    /// A sealed foul is accepted, since refusing it would be advice, and is ruled on when opened.
    pub(super) fn seal(
        &mut self,
        now: Duration,
        seat: Seat,
        number: usize,
        sealed: Secret<Move>,
    ) -> Result<(), Refusal> {
        let (color, to_move, Secret(mv)) = (self.color(seat)?, self.to_move(), sealed);
        if self.has_made(color, number, mv) {
            return Ok(());
        }
        self.expect_next(number)?;
        // First, or the answer would tell the opponent whether a move was the sealed one.
        if color != to_move {
            let cause = IllegalMove::OutOfTurn { to_move };
            return Err(Offense { number, color, mv, cause }.into());
        }
        match self.sealed {
            Some(earlier) if earlier == sealed => return Ok(()),
            Some(_) => return Err(Refusal::Stale(format!("move {number} has been sealed"))),
            None => self.expect_phase(&[Phase::Sealing])?,
        }
        self.judge(seat, mv)?;
        self.happen(now, Role::Player(seat), Act::Seal { number, mv: sealed });
        Ok(())
    }
}
