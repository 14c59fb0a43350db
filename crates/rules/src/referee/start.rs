//! A game that begins from a position, or goes on from moves that were played elsewhere.

use std::fmt::Display;
use std::time::Duration;

use super::{Act, Colors, Referee, Refusal, Role, Seat, Settings, TimeControl, TimeLeft};
use crate::sgf::Variations;
use crate::{ByColor, Color, MAX_MOVES, Move, Position, Record};

/// Where a game begins. Submit it as [`Role::Service`], before anybody joins.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Start {
    /// The board before the moves.
    pub position: Position,
    /// Who is to move there.
    pub first: Color,
    /// The prisoners that each side took before that.
    pub captured_by: ByColor<usize>,
    /// The moves that have been played.
    pub moves: Vec<(Color, Move)>,
    /// As in [`Record::resumed_after`].
    pub resumed_after: Option<usize>,
    /// Each seat's clock, unless it is whole. Its period, periods and stones are whole where they are zero.
    pub clocks: [Option<TimeLeft>; 2],
}

impl Start {
    /// The end of a record, with whole clocks. If the record sets up stones between its moves, only the
    /// moves after the last of those are kept.
    pub fn of(record: &Record) -> Start {
        let mut start = Start {
            position: record.start.clone(),
            first: record.first,
            captured_by: record.captured_by,
            moves: record.moves.clone(),
            resumed_after: record.resumed_after,
            clocks: [None; 2],
        };
        if let Some(dropped) = record.set_ups.last().map(|set_up| set_up.after) {
            let mut earlier = record.clone();
            earlier.truncate(dropped);
            let game = earlier.replay().game;
            start.moves.drain(..dropped);
            (start.position, start.captured_by) = (game.position(), game.captured_by());
            start.first = start.moves.first().map_or(game.to_move(), |&(color, _)| color);
            start.resumed_after = record.resumed_after.and_then(|it| it.checked_sub(dropped));
        }
        start
    }

    /// Gives each timed seat that has no clock yet the time that a record's file has for it after so
    /// many moves, in `BL`, `WL`, `OB` and `OW`. Nothing is read if the colours are still to be drawn.
    pub fn read_clocks(
        &mut self,
        record: &Record,
        moves: usize,
        settings: &Settings,
    ) -> Result<(), Refusal> {
        let Colors::Black(black) = settings.colors else { return Ok(()) };
        for (seat, color) in [(black, Color::Black), (black.other(), Color::White)] {
            let (control, clock) = (settings.time_of(seat), &mut self.clocks[seat as usize]);
            if control == TimeControl::None || clock.is_some() {
                continue;
            }
            let unfit = |cause: &dyn Display| {
                let cause =
                    format!("its time for {color} cannot be used, so give that clock: {cause}");
                Refusal::invalid("start", cause)
            };
            let tree = Variations::of(record).map_err(|error| unfit(&error))?;
            let Some((time, count)) = tree.time_left(color, moves) else { continue };
            let left = match control {
                _ if count == 0 => TimeLeft::new(time, Duration::ZERO, 0, 0),
                TimeControl::Canadian { .. } => TimeLeft::new(Duration::ZERO, time, 0, count),
                // Some servers write what the move left of its period, but each turn has a whole one.
                TimeControl::Japanese { period, .. } | TimeControl::Chinese { period, .. }
                    if time <= period =>
                {
                    TimeLeft::new(Duration::ZERO, period, count, 0)
                }
                // Others write the periods beside the main time too.
                _ => TimeLeft::new(time, Duration::ZERO, 0, 0),
            };
            *clock = Some(control.fitted(left, "clock").map_err(|error| unfit(&error))?);
        }
        Ok(())
    }

    /// Its moves, under the terms of a game's own record.
    pub(super) fn record(&self, terms: &Record) -> Record {
        Record {
            start: self.position.clone(),
            first: self.first,
            captured_by: self.captured_by,
            moves: self.moves.clone(),
            resumed_after: self.resumed_after,
            ..terms.clone()
        }
    }

    /// The number of moves after which play last went on, though two passes had ended it.
    fn last_resumption(&self) -> Option<usize> {
        let (mut passes, mut last) = (0, None);
        for (made, &(_, mv)) in self.moves.iter().enumerate() {
            if passes == 2 || self.resumed_after == Some(made) {
                (passes, last) = (0, Some(made));
            }
            passes = if mv == Move::Pass { passes + 1 } else { 0 };
        }
        last.max(self.resumed_after)
    }
}

impl Referee {
    pub(super) fn start_from(&mut self, now: Duration, mut start: Start) -> Result<(), Refusal> {
        let invalid = |message: String| Err(Refusal::invalid("start", message));
        let (Settings { size, rules, .. }, given) = (self.settings, start.position.size());
        let (airless, moves) = (start.position.without_liberties(), start.moves.len());
        if self.events > 0 {
            return Err(Refusal::Unmet("the start is given before anybody joins"));
        } else if given != size {
            return invalid(format!("its board is {given}, not {size}"));
        } else if !airless.is_empty() {
            return invalid(format!("these stones have no liberty: {airless}"));
        } else if moves + 1 >= MAX_MOVES || start.resumed_after > Some(moves) {
            return invalid("it has too many moves, or resumes after its last".into());
        } else if Color::BOTH.into_iter().any(|color| start.captured_by[color] > MAX_MOVES) {
            return invalid(format!("it has more prisoners than the move limit of {MAX_MOVES}"));
        }
        start.resumed_after = start.last_resumption();
        let replay = start.record(&self.record).replay();
        if let Some(offense) = replay.illegal {
            return Err(offense.into());
        } else if replay.game.is_over() && !rules.remove_dead {
            return invalid("under these rules, its two passes have ended the game".into());
        }
        for (seat, field) in Seat::BOTH.into_iter().zip(["first_clock", "second_clock"]) {
            let clock = &mut start.clocks[seat as usize];
            *clock = clock.map(|it| self.settings.time_of(seat).fitted(it, field)).transpose()?;
        }
        self.happen(now, Role::Service, Act::Start(Box::new(start)));
        Ok(())
    }
}
