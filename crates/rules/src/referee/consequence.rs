//! When the referee may rule, and what follows from a ruling.

use std::time::Duration;

use super::{Act, Colors, Decision, Ending, Incident, Referee, Refusal, Role, Ruling, Seat};
use crate::{Color, Move, Outcome, Victory};

const MAX_RULINGS: usize = 100;

impl Referee {
    pub(super) fn rule(&mut self, now: Duration, ruling: Ruling) -> Result<(), Refusal> {
        ruling.check()?;
        let next = self.rulings().count() + 1;
        if self.rulings().any(|given| *given == ruling) {
            return Ok(());
        }
        if ruling.number != next {
            let number = ruling.number;
            return Err(Refusal::Stale(format!("the next ruling is ruling {next}, not {number}")));
        }
        self.check_occasion(&ruling)?;
        let consequences = self.consequences(now, &ruling)?;
        let is_end = matches!(consequences.last(), Some(Act::End { .. }));
        if next > MAX_RULINGS && !(is_end && self.result.is_none()) {
            return Err(Refusal::Limit("ruling", MAX_RULINGS));
        }
        self.happen(now, Role::Referee, Act::Rule(Box::new(ruling)));
        consequences.into_iter().for_each(|act| self.happen(now, Role::Service, act));
        Ok(())
    }

    fn consequences(&self, now: Duration, ruling: &Ruling) -> Result<Vec<Act>, Refusal> {
        let lost = |loser: Color| Outcome::Win(loser.opponent(), Victory::Forfeit);
        let end = |outcome, ending| vec![Act::End { outcome, ending }];
        Ok(match ruling.decision {
            Decision::Restore => Vec::new(),
            Decision::Leave => {
                let missing = || Refusal::invalid("displacement", "must say which stone is left");
                self.check_displacement(ruling.displacement.ok_or_else(missing)?, true)?;
                Vec::new()
            }
            Decision::TakeBack => self.take_back_stone(now, ruling.culprit()?)?,
            Decision::Warning => match self.warnings[ruling.culprit()?] {
                0 => Vec::new(),
                _ => end(lost(ruling.culprit()?), Ending::Foul),
            },
            Decision::Pardon => match self.warnings[ruling.culprit()?] {
                0 => return Err(Refusal::Unmet("that player has no warning")),
                // The loss goes with the second warning, and a game that has ended cannot go on.
                2.. if self.result == Some((lost(ruling.culprit()?), Ending::Foul)) => {
                    end(Outcome::Void, Ending::Replay)
                }
                _ => Vec::new(),
            },
            Decision::Count => {
                self.proposed_dead().ok_or(Refusal::Phase(self.phase()))?;
                let dead = self.dead_by_referee();
                [self.marks_for(dead), end(self.count_with(dead).outcome, Ending::Ruling)].concat()
            }
            Decision::Draw => end(Outcome::Draw, Ending::Ruling),
            Decision::Replay => end(Outcome::Void, Ending::Replay),
            Decision::Correct => end(ruling.result.expect("it was checked"), Ending::Ruling),
            Decision::Loss => {
                let (black, loser) = self.loser(ruling)?;
                let colors = self.black.is_none().then_some(Act::Begin { black, hidden: None });
                colors.into_iter().chain(end(lost(loser), Ending::Ruling)).collect()
            }
        })
    }

    /// Who has Black, and who loses. A result needs colours, so a game that has none gets them now.
    fn loser(&self, ruling: &Ruling) -> Result<(Seat, Color), Refusal> {
        let assigned =
            if let Colors::Black(seat) = self.settings.colors { Some(seat) } else { None };
        let Some(black) = self.black.or(assigned) else {
            let is_missed = |it: &Seat| self.name(*it).is_none() && self.name(it.other()).is_some();
            let seat = ruling.against_seat.or_else(|| Seat::BOTH.into_iter().find(is_missed));
            let unknown =
                || Refusal::invalid("against_seat", "is needed while there are no colours");
            let (seat, loser) = (seat.ok_or_else(unknown)?, ruling.against.unwrap_or(Color::White));
            return Ok((if loser == Color::Black { seat } else { seat.other() }, loser));
        };
        let Some(seat) = ruling.against_seat else { return Ok((black, ruling.culprit()?)) };
        let loser = if seat == black { Color::Black } else { Color::White };
        match ruling.against.is_none_or(|against| against == loser) {
            true => Ok((black, loser)),
            false => Err(Refusal::invalid("against_seat", "is another player than `against`")),
        }
    }

    /// Once the game is over, only its result can change.
    fn check_occasion(&self, ruling: &Ruling) -> Result<(), Refusal> {
        use Decision::*;
        let needs_colors = !matches!(ruling.decision, Restore | Replay | Draw | Loss);
        match ruling.incident {
            _ if needs_colors && self.black.is_none() => Err(Refusal::Phase(self.phase())),
            Incident::Appeal if self.has_open_appeal() => Ok(()),
            Incident::Appeal => Err(Refusal::Unmet("no appeal waits for a ruling")),
            Incident::LongCycle if matches!(self.result, Some((_, Ending::Cycle))) => Ok(()),
            Incident::LongCycle if self.cycle.is_empty() => {
                Err(Refusal::Unmet("the game is in no long cycle"))
            }
            Incident::Other if !matches!(ruling.decision, TakeBack | Warning) => Ok(()),
            _ => self.expect_open(),
        }
    }

    fn take_back_stone(&self, now: Duration, color: Color) -> Result<Vec<Act>, Refusal> {
        self.expect_board_in_play()?;
        match self.record.moves.last() {
            Some(&(last, Move::Play(_))) if last == color => self.undo_last_of(now, color),
            _ => Err(Refusal::Unmet("the last move is not a stone of that player's")),
        }
    }

    /// The rulings so far.
    pub fn rulings(&self) -> impl Iterator<Item = &Ruling> {
        self.minutes.iter().filter_map(|minute| match &minute.act {
            Act::Rule(ruling) => Some(&**ruling),
            _ => None,
        })
    }
}
