//! What anybody may see of a game. A sealed move and the stones hidden for nigiri are not among it.

use std::fmt;
use std::time::Duration;

use super::{
    Act, Ending, Event, Foul, Pause, Referee, Remedy, Seat, Settings, TimeControl, TimeLeft,
};
use crate::{ByColor, Color, Game, Move, Outcome, PointSet, Record, Victory};

/// What a game is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Both players to join.
    Seating,
    /// The first seat to hide stones for nigiri.
    Hiding,
    /// The second seat to guess.
    Guessing,
    /// A move.
    Playing,
    /// A sealed move. Its player's clock still runs.
    Sealing,
    /// To be reopened.
    Suspended,
    /// Agreement on the dead stones.
    Counting,
    /// Nothing.
    Over,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Phase::Seating => "the game waits for its players",
            Phase::Hiding => "the game waits for stones to be hidden for nigiri",
            Phase::Guessing => "the game waits for the guess of odd or even",
            Phase::Playing => "the game is in play",
            Phase::Sealing => "the game is being adjourned, and waits for a sealed move",
            Phase::Suspended => "the game is suspended",
            Phase::Counting => "the game is being counted",
            Phase::Over => "the game is over",
        })
    }
}

impl Referee {
    /// The terms.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What the game is waiting for.
    pub fn phase(&self) -> Phase {
        match self.black {
            _ if self.result.is_some() => Phase::Over,
            None if self.names.contains(&None) => Phase::Seating,
            None if self.hidden.is_none() => Phase::Hiding,
            None => Phase::Guessing,
            _ if self.suspended.is_some() => Phase::Suspended,
            _ if self.marking.is_some() => Phase::Counting,
            _ if self.adjourned_by.is_some() => Phase::Sealing,
            _ => Phase::Playing,
        }
    }

    /// The number of the last event.
    pub fn event_count(&self) -> usize {
        self.events
    }

    /// The name of a player who has joined.
    pub fn name(&self, seat: Seat) -> Option<&str> {
        self.names[seat as usize].as_deref()
    }

    /// Who has a colour, once that is settled.
    pub fn seat_of(&self, color: Color) -> Option<Seat> {
        self.black.map(|black| if color == Color::Black { black } else { black.other() })
    }

    /// A player's colour, once that is settled.
    pub fn color_of(&self, seat: Seat) -> Option<Color> {
        self.black.map(|black| if seat == black { Color::Black } else { Color::White })
    }

    /// The board and the prisoners. For the turn and the end, ask the referee and not this.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The moves that stand. A turn lost to a foul is a pass here.
    pub fn moves(&self) -> &[(Color, Move)] {
        &self.record.moves
    }

    /// Whose turn it is.
    pub fn to_move(&self) -> Color {
        self.record.next_color()
    }

    /// The move that a player tried as move `number`, if it was a foul.
    pub fn foul(&self, player: Color, number: usize) -> Option<(Move, Foul)> {
        self.minutes.iter().rev().find_map(|minute| match minute.act {
            Act::Foul { color, number: tried, mv, foul } if (color, tried) == (player, number) => {
                Some((mv, foul))
            }
            _ => None,
        })
    }

    /// Both clocks at `now`, if the game has any.
    pub fn time_left(&self, now: Duration) -> Option<ByColor<TimeLeft>> {
        let has_clock = |color| self.clocks.control(color) != TimeControl::None;
        Color::BOTH.into_iter().any(has_clock).then(|| self.clocks.read(now, self.to_move()))
    }

    /// A seat's clock at `now`, if it has one. Unlike [`Referee::time_left`], it needs no colours.
    pub fn clock_of(&self, seat: Seat, now: Duration) -> Option<TimeLeft> {
        let color = self.color_of(seat).unwrap_or(Color::BOTH[seat as usize]);
        self.time_left(now)
            .filter(|_| self.settings.time_of(seat) != TimeControl::None)
            .map(|it| it[color])
    }

    /// What is left at `now` of the allowance for lag. A running clock goes down only after that.
    pub fn lag_left(&self, now: Duration) -> Duration {
        self.clocks.lag_left(now)
    }

    /// Whether it is this seat's turn: to join, to take part in nigiri, to move, or to accept the count.
    pub fn awaits(&self, seat: Seat) -> bool {
        let color = self.color_of(seat);
        match self.phase() {
            Phase::Seating => self.name(seat).is_none(),
            Phase::Hiding => seat == Seat::First,
            Phase::Guessing => seat == Seat::Second,
            Phase::Playing | Phase::Sealing => color == Some(self.to_move()),
            Phase::Counting => color.is_some_and(|color| !self.has_accepted(color)),
            Phase::Suspended | Phase::Over => false,
        }
    }

    /// Whose clock is running.
    pub fn running_clock(&self) -> Option<Color> {
        self.clocks.is_running().then(|| self.to_move())
    }

    /// Who waits for an answer to a request to undo.
    pub fn undo_asked_by(&self) -> Option<Color> {
        self.undo_asked_by
    }

    /// What a player has asked for and the other not yet.
    pub fn wish(&self, color: Color) -> Option<Pause> {
        self.wishes[color]
    }

    /// What a player would do about a displaced stone, while the other has not agreed.
    pub fn remedy(&self, color: Color) -> Option<Remedy> {
        self.remedies[color]
    }

    /// Whether a move is sealed.
    pub fn has_sealed_move(&self) -> bool {
        self.sealed.is_some()
    }

    /// Whether a long cycle has closed, and nobody has left it since.
    pub fn is_in_cycle(&self) -> bool {
        !self.cycle.is_empty()
    }

    /// Each player's warnings.
    pub fn warnings(&self) -> ByColor<usize> {
        self.warnings
    }

    /// Every foul, ruling, adjustment of a clock, agreement on a displaced stone, appeal and result.
    pub fn minutes(&self) -> &[Event] {
        &self.minutes
    }

    /// Whether the caller should submit an [estimate](Referee::estimate) of the dead stones, which
    /// takes too long to be done in passing.
    pub fn needs_proposal(&self) -> bool {
        self.result.is_none()
            && self.marking.as_ref().is_some_and(|marking| marking.proposal.is_none())
    }

    /// A number that changes whenever the dead stones do. An acceptance names it.
    pub fn marking(&self) -> usize {
        self.markings
    }

    /// Whether a player has accepted the present marking.
    pub fn has_accepted(&self, color: Color) -> bool {
        self.marking.as_ref().is_some_and(|marking| marking.accepted[color])
    }

    /// The stones that the service proposed as dead, whatever has been marked since.
    pub fn proposed_dead(&self) -> Option<PointSet> {
        Some(PointSet::of(self.settings.size, self.marking.as_ref()?.proposal.as_ref()?.dead))
    }

    /// The stones whose life or death the referee has marked in this count.
    pub fn marked_by_referee(&self) -> PointSet {
        let chains = self.marking.as_ref().map(|marking| marking.referee.chains());
        PointSet::of(self.settings.size, chains.unwrap_or_default())
    }

    /// How the game ended.
    pub fn result(&self) -> Option<(Outcome, Ending)> {
        self.result
    }

    /// The game as a record, with the territory of a count that decided it.
    pub fn record(&self) -> Record {
        let mut record = self.record.clone();
        let name = |color| self.seat_of(color).and_then(|seat| self.name(seat)).unwrap_or_default();
        record.players = ByColor::from_fn(|color| name(color).into());
        record.result = self.result.map(|(outcome, _)| outcome);
        // It is given only where the moves alone would be read otherwise.
        let spent = self.spent_passes.checked_sub(1).map(|last| &record.moves[last..]);
        let is_needed =
            matches!(spent, Some([(_, Move::Pass)] | [(_, Move::Pass), (_, Move::Pass)]));
        record.resumed_after = is_needed.then_some(self.spent_passes);
        let may_be_counted =
            matches!(record.result, Some(Outcome::Win(_, Victory::Count(_)) | Outcome::Draw));
        let count = may_be_counted.then(|| self.count()).flatten();
        if let Some(count) = count.filter(|count| Some(count.outcome) == record.result) {
            let position = self.game.position();
            record.marked_territory = ByColor::from_fn(|color| {
                // A dead stone on a neutral point is marked too, or a reader would take it for alive.
                let own =
                    count.area[color].bits | (count.dead.bits & position.stones[color.opponent()]);
                PointSet::of(self.settings.size, own - position.stones[color]).iter().collect()
            });
            // No marks at all would leave a reader to guess the dead. SGF lets them be the area.
            if record.marked_territory == ByColor::default() {
                record.marked_territory =
                    ByColor::from_fn(|color| count.area[color].iter().collect());
            }
        }
        record
    }
}
