//! What each event does to the state. Nothing is decided here, so a stored game reads the same
//! under a later release that would have judged it otherwise.

use std::time::Duration;

use super::marking::{EarlierCount, Marking, Opinion, Proposal, with};
use super::{
    Act, Decision, Displacement, Event, Foul, Pause, Phase, Referee, Refusal, Role, Start,
};
use crate::board::Wide;
use crate::record::SetUp;
use crate::{ByColor, Color, Move, Offense, Record, Replay};

impl Referee {
    /// Folds in the next of the game's stored events. An error means that the store is damaged, and
    /// leaves the state unfit for use.
    pub fn apply(&mut self, event: &Event) -> Result<(), Refusal> {
        let Event { number, at, by, ref act, request } = *event;
        if number != self.events + 1 {
            let next = self.events + 1;
            return Err(Refusal::Stale(format!("the next event is event {next}, not {number}")));
        }
        self.change(at, by, act)?;
        (self.events, self.time) = (number, at);
        let is_thinking = matches!(self.phase(), Phase::Playing | Phase::Sealing);
        self.clocks.run(at, Some(self.to_move()).filter(|&it| is_thinking && self.is_timed(it)));
        if self.black.is_some() && self.marking.is_none() && self.game.is_over() {
            self.game.resume();
        }
        self.granted[by.index()].extend(request);

        // Were answers counted, a player could use up the opponent's requests.
        let is_request = match act {
            Act::Move { .. } | Act::Foul { .. } | Act::Note => false,
            Act::AnswerUndo { .. } | Act::Accept { .. } => false,
            act => by != Role::Service || matches!(act, Act::Reissue { .. }),
        };
        self.requests[by.index()] = self.requests[by.index()].saturating_add(is_request.into());
        let is_minuted = match act {
            Act::Agree { .. } => by == Role::Service,
            Act::Foul { .. } | Act::Rule(_) | Act::Appeal { .. } | Act::End { .. } => true,
            Act::Adjust(_) | Act::Continue => true,
            _ => false,
        };
        if is_minuted {
            self.minutes.push(event.clone());
        }
        Ok(())
    }

    fn change(&mut self, at: Duration, by: Role, act: &Act) -> Result<(), Refusal> {
        let seat = match by {
            Role::Player(seat) => Ok(seat),
            _ => Err(Refusal::NotAllowed(by)),
        };
        let color = seat.clone().and_then(|seat| self.color(seat));
        match *act {
            Act::Join { ref name } => {
                if self.names[seat? as usize].replace(name.clone()).is_none() {
                    self.progress = at;
                }
            }
            Act::Hide { stones } => (self.hidden, self.progress) = (Some(stones), at),
            Act::Start(ref start) => self.take_over(start)?,
            Act::Begin { black, .. } => {
                (self.black, self.progress) = (Some(black), at);
                self.clocks.begin(black, self.to_move());
                self.begin_count_if_passed();
            }
            Act::Move { .. } if by == Role::Service => self.lose_turn(at, self.to_move(), false)?,
            Act::Move { mv, .. } => {
                self.put(at, color?, mv, true)?;
                self.begin_count_if_passed();
            }
            Act::Foul { foul: Foul::TwoInARow, .. } => {}
            Act::Foul { color, .. } => self.lose_turn(at, color, true)?,
            Act::AskUndo { .. } => self.undo_asked_by = Some(color?),
            Act::AnswerUndo { .. } => self.undo_asked_by = None,
            Act::TakeBack { moves } => self.take_back(at, moves),
            Act::SetClock { color, left } => self.clocks.set(color, left, self.to_move()),
            Act::Continue => (self.result, self.progress) = (None, at),
            Act::Propose { ref dead, .. } => {
                let (dead, confidence) = (self.chains(dead)?, Default::default());
                self.start_agreeing(at, Proposal { dead, doubtful: None, confidence })?;
            }
            Act::Estimate(ref it) => {
                let (dead, doubtful) = (self.chains(&it.dead)?, Some(self.chains(&it.doubtful)?));
                let confidence = it.confidence[..].into();
                self.start_agreeing(at, Proposal { dead, doubtful, confidence })?;
            }
            Act::Mark { ref stones, dead } => {
                self.set_marks(by, color.ok(), self.chains(stones)?, dead)?;
            }
            Act::Accept { .. } => {
                let (stones, color) = (self.game.position().occupied(), color?);
                let marking = self.marking_mut()?;
                marking.accepted[color] = true;
                marking.players[color] =
                    Opinion { dead: marking.dead, alive: stones - marking.dead };
            }
            Act::Refer => self.marking_mut()?.deadline = None,
            Act::Resume { .. } => {
                let Marking { players, referee, .. } = *self.marking.take().unwrap_or_default();
                // A player who asks to play on takes back any concession.
                let players = if by == Role::Service { players } else { ByColor::default() };
                let earlier = EarlierCount { position: self.game.position(), players, referee };
                (self.earlier_count, self.progress) = (Some(Box::new(earlier)), at);
                self.spent_passes = self.record.moves.len();
                self.resumed_after = Some(self.spent_passes);
                if let Ok(color) = color {
                    self.resumptions[color] += 1;
                }
            }
            Act::Pause(pause) if seat.is_ok() => {
                self.wishes[color?] = Some(pause);
                // The opponent forfeits by not answering, so must have the whole time to do it.
                if pause == Pause::Reopen && self.suspended.is_some() {
                    self.progress = at;
                }
            }
            Act::Pause(pause) => self.set_pause(at, by, pause),
            Act::Seal { mv, .. } => {
                self.set_pause(at, self.adjourned_by.unwrap_or(Role::Service), Pause::Suspend);
                self.sealed = Some(mv);
            }
            Act::Agree { displacement, leave } if seat.is_ok() => {
                self.remedies[color?] = Some(super::Remedy { displacement, leave });
            }
            Act::Agree { displacement, leave: true } => self.displace(displacement)?,
            Act::Agree { .. } => self.remedies = ByColor::default(),
            Act::Rule(ref ruling) => match (ruling.decision, ruling.against, ruling.displacement) {
                (Decision::Warning, Some(color), _) => self.warnings[color] += 1,
                (Decision::Pardon, Some(color), _) => {
                    self.warnings[color] = self.warnings[color].saturating_sub(1);
                }
                (Decision::Leave, _, Some(displacement)) => self.displace(displacement)?,
                _ => {}
            },
            Act::Cycle => self.cycle.push(self.game.position()),
            Act::End { outcome, ending } => {
                self.result = Some((outcome, ending));
                self.forget_requests();
            }
            Act::Guess { .. } | Act::Resign | Act::Appeal { .. } | Act::Note => {}
            Act::Adjust(_) | Act::Reissue { .. } => {}
        }
        Ok(())
    }

    fn take_over(&mut self, start: &Start) -> Result<(), Refusal> {
        let record = start.record(&self.record);
        let Replay { game, illegal, .. } = record.replay();
        illegal.map_or(Ok(()), Err)?;
        (self.record, self.game) = (Record { resumed_after: None, ..record }, game);
        self.spent_passes = start.resumed_after.unwrap_or(0);
        // A clock that has run shows that the game was under way, even if only its position is given.
        let was_timed = start.clocks != [None; 2];
        self.has_moved =
            ByColor::from_fn(|color| was_timed || start.moves.iter().any(|it| it.0 == color));
        self.clocks.take_over(start.moves.len(), start.clocks);
        Ok(())
    }

    fn begin_count_if_passed(&mut self) {
        if self.has_two_passes() {
            let (earlier, position) = (self.earlier_count.take(), self.game.position());
            let marking = earlier.map(|it| it.carried_to(&position)).unwrap_or_default();
            (self.marking, self.markings) = (Some(Box::new(marking)), self.markings + 1);
        }
    }

    /// `is_own` is false for a move that the service makes in the player's place.
    fn put(&mut self, at: Duration, color: Color, mv: Move, is_own: bool) -> Result<(), Refusal> {
        let number = self.record.moves.len() + 1;
        self.game.play_freely(color, mv).map_err(|cause| Offense { number, color, mv, cause })?;
        self.record.moves.push((color, mv));
        if self.record.is_placing_handicap(number) {
            self.game.set_up(&self.game.position(), Color::Black);
        }
        self.clocks.end_move(at, color, is_own && self.is_timed(color));
        self.has_moved[color] = true;
        self.progress = at;
        self.forget_requests();
        if !self.cycle.is_empty() && self.is_in_long_cycle() {
            self.cycle.push(self.game.position());
        } else {
            self.cycle.clear();
        }
        Ok(())
    }

    /// A pass that does not count towards ending play.
    fn lose_turn(&mut self, at: Duration, color: Color, is_own: bool) -> Result<(), Refusal> {
        self.put(at, color, Move::Pass, is_own)?;
        self.spent_passes = self.record.moves.len();
        self.game.resume();
        Ok(())
    }

    fn take_back(&mut self, at: Duration, moves: usize) {
        self.clocks.take_back(at, self.to_move(), moves);
        self.record.truncate(moves);
        self.spent_passes = self.spent_passes.min(moves);
        self.resumed_after = self.resumed_after.map(|after| after.min(moves));
        (self.undos, self.progress) = (self.undos + 1, at);
        if !self.game.go_back(moves) {
            self.game = self.record.replay().game;
        }
        self.leave_position();
    }

    fn displace(&mut self, Displacement { from, to }: Displacement) -> Result<(), Refusal> {
        let (size, after) = (self.settings.size, self.record.moves.len());
        let stone = self.game.position().get(from).zip(size.index(from)).zip(size.index(to));
        let ((color, from), to) = stone.ok_or(Refusal::Unmet("no such stone was displaced"))?;
        // A record has one set-up between two moves, and none before the first.
        let earlier = self.record.set_ups.pop_if(|set_up| set_up.after == after);
        let to_move = Some(self.to_move());
        let mut set_up = earlier.unwrap_or(SetUp { after, to_move, ..SetUp::default() });
        set_up.cleared.insert(from);
        set_up.added[color].remove(from);
        set_up.added[color].insert(to);
        let mut position = self.game.position();
        set_up.apply(&mut position);
        self.game.set_up(&position, self.to_move());
        match after {
            0 => self.record.start = position,
            _ => self.record.set_ups.push(set_up),
        }
        self.leave_position();
        Ok(())
    }

    fn leave_position(&mut self) {
        self.cycle.clear();
        self.forget_requests();
    }

    /// Requests were made of the position that is gone.
    fn forget_requests(&mut self) {
        (self.undo_asked_by, self.wishes, self.remedies) = Default::default();
    }

    fn set_pause(&mut self, at: Duration, by: Role, pause: Pause) {
        (self.wishes, self.progress) = (ByColor::default(), at);
        self.adjourned_by = (pause == Pause::Adjourn).then_some(by);
        let earlier =
            std::mem::replace(&mut self.suspended, (pause == Pause::Suspend).then_some((by, at)));
        self.sealed.take_if(|_| pause == Pause::Reopen);
        let deadline = self.marking.as_mut().and_then(|marking| marking.deadline.as_mut());
        if let (Some((_, since)), Some(deadline)) = (earlier, deadline) {
            *deadline += at.saturating_sub(since);
        }
    }

    fn start_agreeing(&mut self, at: Duration, proposal: Proposal) -> Result<(), Refusal> {
        // Time in suspension is added when the game reopens.
        let start = self.suspended.map_or(at, |(_, since)| since);
        let deadline = Some(start + self.settings.counting_time);
        let marking = self.marking_mut()?;
        (marking.dead, marking.deadline) = (proposal.dead, deadline);
        marking.proposal = Some(proposal);
        self.markings += 1;
        Ok(())
    }

    /// A change withdraws every acceptance.
    fn set_marks(
        &mut self,
        by: Role,
        color: Option<Color>,
        chains: Wide,
        are_dead: bool,
    ) -> Result<(), Refusal> {
        let marking = self.marking_mut()?;
        match color {
            Some(color) => marking.players[color].say(chains, are_dead),
            None if by == Role::Referee => marking.referee.say(chains, are_dead),
            None => {}
        }
        let dead = with(marking.dead, chains, are_dead);
        if dead != marking.dead {
            (marking.dead, marking.accepted) = (dead, ByColor::default());
            self.markings += 1;
        }
        Ok(())
    }

    fn marking_mut(&mut self) -> Result<&mut Marking, Refusal> {
        self.marking.as_deref_mut().ok_or(Refusal::Unmet("no count is under way"))
    }
}
