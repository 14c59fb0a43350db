//! Taking moves back by consent.

use std::time::Duration;

use super::{Act, Phase, Referee, Refusal, Role, Seat};
use crate::Color;

/// Each one takes time in proportion to the game, now and whenever it is loaded.
const MAX_UNDOS: usize = 100;

impl Referee {
    pub(super) fn ask_undo(
        &mut self,
        now: Duration,
        seat: Seat,
        number: usize,
    ) -> Result<(), Refusal> {
        let color = self.color(seat)?;
        if self.settings.tournament {
            return Err(Refusal::Unmet("a tournament game has no undo"));
        }
        self.expect_phase(&[Phase::Playing])?;
        self.expect_last(number)?;
        self.undo_last_of(now, color)?;
        if self.undos >= MAX_UNDOS {
            return Err(Refusal::Limit("undo", MAX_UNDOS));
        }
        match self.undo_asked_by {
            None => self.request(now, Role::Player(seat), Act::AskUndo { number }),
            Some(asker) if asker == color => Ok(()),
            Some(_) => Err(Refusal::Unmet("the opponent's request to undo waits for an answer")),
        }
    }

    pub(super) fn answer_undo(
        &mut self,
        now: Duration,
        seat: Seat,
        number: usize,
        consent: bool,
    ) -> Result<(), Refusal> {
        let asker = self.color(seat)?.opponent();
        self.expect_phase(&[Phase::Playing])?;
        self.expect_last(number)?;
        if self.undo_asked_by != Some(asker) {
            return Err(Refusal::Unmet("the opponent has not asked to undo"));
        }
        let undo = if consent { self.undo_last_of(now, asker)? } else { Vec::new() };
        self.happen(now, Role::Player(seat), Act::AnswerUndo { number, consent });
        undo.into_iter().for_each(|act| self.happen(now, Role::Service, act));
        Ok(())
    }

    /// What takes back a player's last move and any reply, with the time that they earned.
    pub(super) fn undo_last_of(&self, now: Duration, color: Color) -> Result<Vec<Act>, Refusal> {
        let moves = self.moves_before_last_of(color)?;
        let clocks = self.clocks.revoked(now, self.to_move(), &self.record.moves[moves..]);
        let clocks = clocks.ok_or(Refusal::Unmet("the time that the move added has been used"))?;
        let clocks = clocks.into_iter().map(|(color, left)| Act::SetClock { color, left });
        Ok([Act::TakeBack { moves }].into_iter().chain(clocks).collect())
    }

    pub(super) fn expect_last(&self, number: usize) -> Result<(), Refusal> {
        match self.record.moves.len() {
            last if last == number => Ok(()),
            last => Err(Refusal::Stale(format!("the last move is move {last}, not {number}"))),
        }
    }

    fn moves_before_last_of(&self, color: Color) -> Result<usize, Refusal> {
        let moves = self.record.moves.iter().rposition(|&(mover, _)| mover == color);
        let moves = moves.ok_or(Refusal::Unmet("there is no move to take back"))?;
        match self.record.set_ups.last().is_some_and(|set_up| set_up.after > moves) {
            true => Err(Refusal::Unmet("a stone has been displaced since that move")),
            false => Ok(moves),
        }
    }
}
