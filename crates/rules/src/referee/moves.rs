//! Moves, the fouls among them, and what follows from a move.

use std::time::Duration;

use super::{Act, Ending, Foul, Phase, Referee, Refusal, Role, Seat};
use crate::{
    Color, IllegalMove, LongCycle, MAX_MOVES, Move, Offense, Outcome, Repetition, Victory,
};

/// For each player. Further ones are only refused, which keeps the minutes short.
const MAX_FOULS: usize = 100;

impl Referee {
    pub(super) fn play(
        &mut self,
        now: Duration,
        seat: Seat,
        number: usize,
        mv: Move,
    ) -> Result<(), Refusal> {
        let color = self.color(seat)?;
        if !self.has_made(color, number, mv) {
            self.expect_next(number)?;
            self.expect_phase(&[Phase::Playing])?;
            let foul = self.judge(seat, mv)?;
            self.make(now, seat, mv, foul);
        }
        Ok(())
    }

    pub(super) fn has_made(&self, color: Color, number: usize, mv: Move) -> bool {
        match self.foul(color, number) {
            Some((tried, _)) => tried == mv,
            None => self.record.moves.get(number.wrapping_sub(1)) == Some(&(color, mv)),
        }
    }

    pub(super) fn expect_next(&self, number: usize) -> Result<(), Refusal> {
        let next = self.record.moves.len() + 1;
        match self.record.moves.get(number.wrapping_sub(1)) {
            _ if number == next => Ok(()),
            _ if number == 0 => Err(Refusal::invalid("move_number", "moves are numbered from 1")),
            Some((color, mv)) => Err(Refusal::Stale(format!(
                "move {number} has been made ({color} {mv}); the next is move {next}"
            ))),
            None => Err(Refusal::Stale(format!("the next move is move {next}, not {number}"))),
        }
    }

    /// Whether the next move is legal, a foul, or to be refused.
    pub(super) fn judge(&self, seat: Seat, mv: Move) -> Result<Option<Foul>, Refusal> {
        let (color, to_move, made) = (self.color(seat)?, self.to_move(), self.record.moves.len());
        let is_placing = self.settings.handicap > 1 && self.record.is_placing_handicap(made);
        let fault = self.game.check_freely(color, mv).err();
        let (cause, foul) = match fault {
            _ if color != to_move => {
                // A second click on the same point is a slip, as is a stone that finds no free one.
                let is_stone = mv != Move::Pass
                    && !matches!(fault, Some(IllegalMove::Occupied { .. } | IllegalMove::OffBoard));
                let follows_own = matches!(
                    self.record.moves.last(), Some(&(last, stone @ Move::Play(_))) if last == color && stone != mv
                );
                let foul = (is_stone && follows_own).then_some(Foul::TwoInARow);
                (IllegalMove::OutOfTurn { to_move }, foul)
            }
            None if is_placing && mv == Move::Pass => {
                return Err(Refusal::Unmet("Black has handicap stones left to place"));
            }
            None => return Ok(None),
            Some(cause @ IllegalMove::Suicide { .. }) => (cause, Some(Foul::ForbiddenPoint)),
            Some(cause @ IllegalMove::Ko { .. }) => (cause, Some(Foul::Ko)),
            Some(cause) => (cause, None),
        };
        let fouls = self.minutes.iter().filter(|minute| {
            minute.by == Role::Player(seat) && matches!(minute.act, Act::Foul { .. })
        });
        let applies = self.settings.tournament && !is_placing && fouls.count() < MAX_FOULS;
        let offense = Offense { number: made + 1, color, mv, cause };
        foul.filter(|_| applies).map(Some).ok_or(offense.into())
    }

    /// Puts a judged move on record, with what follows from it.
    pub(super) fn make(&mut self, now: Duration, seat: Seat, mv: Move, foul: Option<Foul>) {
        let color = self.color_of(seat).expect("a judged move has a colour");
        let number = self.record.moves.len() + 1;
        let act =
            foul.map_or(Act::Move { number, mv }, |foul| Act::Foul { color, number, mv, foul });
        self.happen(now, Role::Player(seat), act);

        let rules = self.settings.rules;
        if foul == Some(Foul::TwoInARow) {
            self.end(now, Outcome::Win(color.opponent(), Victory::Forfeit), Ending::Foul);
        } else if self.marking.is_some() {
            if !rules.remove_dead {
                self.end_by_count(now, Ending::Count);
            }
        } else if self.cycle.split_last().is_some_and(|(last, earlier)| earlier.contains(last)) {
            let is_draw = rules.long_cycle == LongCycle::Draw;
            self.end(now, if is_draw { Outcome::Draw } else { Outcome::Void }, Ending::Cycle);
        } else if number == MAX_MOVES {
            self.end(now, Outcome::Void, Ending::MoveLimit);
        } else if self.cycle.is_empty() && self.is_in_long_cycle() {
            self.happen(now, Role::Service, Act::Cycle);
        }
    }

    /// Under superko, a cycle that the rules let close cannot go round again.
    pub(super) fn is_in_long_cycle(&self) -> bool {
        let rules = self.settings.rules;
        (rules.repetition == Repetition::Simple || rules.long_cycle != LongCycle::Ordinary)
            && self.game.is_in_long_cycle()
    }

    /// Whether the last two moves are passes that end play. A lost turn is none.
    pub(super) fn has_two_passes(&self) -> bool {
        matches!(self.record.moves[self.spent_passes..], [.., (_, Move::Pass), (_, Move::Pass)])
    }
}
