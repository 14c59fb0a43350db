//! The table of fouls that only a person can see.

use std::time::Duration;

use super::refusal::check_text;
use super::{Act, Displacement, Ending, Referee, Refusal, Role};
use crate::{Color, Move, Outcome, Victory};

pub(super) const LONGEST_REASON: usize = 500;
const MAX_RULINGS: usize = 100;

/// What the referee rules on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Incident {
    /// A player moved a stone after playing it. It goes back, where the record still has it.
    MovedStone,
    /// The last stone was only dropped, and may be played anywhere.
    DroppedStone,
    /// A player removed stones that were not captured. They go back.
    RemovedStones,
    /// A stone was found displaced, and the players do not agree.
    DisplacedStone,
    /// The board was upset.
    BoardUpset,
    /// A long cycle in which neither side yields.
    LongCycle,
    /// A player's appeal.
    Appeal,
    /// Anything else. It needs a reason.
    Other,
}

/// What the referee decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// The game stands as recorded: a stone is put back, the board restored, or an appeal rejected.
    Restore,
    /// The displaced stone stays where it was found.
    Leave,
    /// The last move is taken back.
    TakeBack,
    /// A warning. The second loses the game.
    Warning,
    /// A warning is withdrawn. A game that it had lost is void.
    Pardon,
    /// The game is counted with the stones that are marked dead.
    Count,
    /// A draw.
    Draw,
    /// The game is void, and is to be played again.
    Replay,
    /// A loss.
    Loss,
}

/// A ruling of the referee's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ruling {
    /// Its place among the game's rulings, from 1, so that a repeated request never warns twice.
    pub number: usize,
    /// What happened.
    pub incident: Incident,
    /// What follows.
    pub decision: Decision,
    /// The player at fault, if one is.
    pub against: Option<Color>,
    /// Whether that player did it on purpose.
    pub on_purpose: bool,
    /// The stone concerned, if one was displaced.
    pub displacement: Option<Displacement>,
    /// In the referee's words.
    pub reason: String,
}

impl Ruling {
    /// A ruling with nobody at fault and no reason.
    pub fn new(number: usize, incident: Incident, decision: Decision) -> Ruling {
        let (against, displacement, reason) = (None, None, String::new());
        Ruling { number, incident, decision, against, on_purpose: false, displacement, reason }
    }

    /// The decisions that the table of fouls allows, given the incident and who is at fault.
    pub fn choices(&self) -> &'static [Decision] {
        use Decision::*;
        match self.incident {
            Incident::MovedStone | Incident::RemovedStones => &[Warning],
            Incident::DroppedStone => &[TakeBack],
            Incident::DisplacedStone | Incident::BoardUpset if self.on_purpose => &[Loss],
            Incident::DisplacedStone => &[Restore, Leave, Draw, Replay],
            Incident::BoardUpset if self.against.is_some() => &[Restore, Loss],
            Incident::BoardUpset => &[Restore, Draw, Replay],
            Incident::LongCycle => &[Draw, Replay],
            Incident::Appeal => &[Restore, Pardon, Draw, Replay, Loss],
            Incident::Other => &[Restore, TakeBack, Warning, Pardon, Count, Draw, Replay, Loss],
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        check_text("reason", &self.reason, LONGEST_REASON)?;
        if self.incident == Incident::Other && self.reason.trim().is_empty() {
            return Err(Refusal::invalid(
                "reason",
                "must be given for what the table does not list",
            ));
        }
        match self.choices() {
            choices if choices.contains(&self.decision) => Ok(()),
            choices => {
                Err(Refusal::invalid("decision", format!("must be one of {choices:?} here")))
            }
        }
    }

    fn culprit(&self) -> Result<Color, Refusal> {
        self.against.ok_or_else(|| Refusal::invalid("against", "must name the player concerned"))
    }
}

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
        let lost = |loser: Color| Outcome::Win(loser.opponent(), Victory::Forfeit);
        let end = |outcome, ending| Some(Act::End { outcome, ending });
        let consequence = match ruling.decision {
            Decision::Restore => None,
            Decision::Leave => {
                let missing = || Refusal::invalid("displacement", "must say which stone is left");
                self.check_displacement(ruling.displacement.ok_or_else(missing)?, true)?;
                None
            }
            Decision::TakeBack => Some(self.take_back_stone(ruling.culprit()?)?),
            Decision::Warning => match self.warnings[ruling.culprit()?] {
                0 => None,
                _ => end(lost(ruling.culprit()?), Ending::Foul),
            },
            Decision::Pardon => match self.warnings[ruling.culprit()?] {
                0 => return Err(Refusal::Unmet("that player has no warning")),
                // The loss goes with the second warning, and a game that has ended cannot go on.
                2.. if self.result == Some((lost(ruling.culprit()?), Ending::Foul)) => {
                    end(Outcome::Void, Ending::Replay)
                }
                _ => None,
            },
            Decision::Count => {
                let count = self.count().filter(|_| !self.needs_proposal());
                end(count.ok_or(Refusal::Phase(self.phase()))?.outcome, Ending::Ruling)
            }
            Decision::Draw => end(Outcome::Draw, Ending::Ruling),
            Decision::Replay => end(Outcome::Void, Ending::Replay),
            Decision::Loss => end(lost(ruling.culprit()?), Ending::Ruling),
        };
        let ends_open_game = self.result.is_none() && matches!(consequence, Some(Act::End { .. }));
        if next > MAX_RULINGS && !ends_open_game {
            return Err(Refusal::Limit("ruling", MAX_RULINGS));
        }
        self.happen(now, Role::Referee, Act::Rule(Box::new(ruling)));
        consequence.into_iter().for_each(|act| self.happen(now, Role::Service, act));
        Ok(())
    }

    /// Once the game is over, only an appeal or a drawn cycle can be ruled on.
    fn check_occasion(&self, ruling: &Ruling) -> Result<(), Refusal> {
        let needs_colors = !matches!(ruling.decision, Decision::Restore | Decision::Replay);
        match ruling.incident {
            _ if needs_colors && self.black.is_none() => Err(Refusal::Phase(self.phase())),
            Incident::Appeal if self.has_open_appeal() => Ok(()),
            Incident::Appeal => Err(Refusal::Unmet("no appeal waits for a ruling")),
            Incident::LongCycle if matches!(self.result, Some((_, Ending::Cycle))) => Ok(()),
            Incident::LongCycle if self.cycle.is_empty() => {
                Err(Refusal::Unmet("the game is in no long cycle"))
            }
            _ => self.expect_open(),
        }
    }

    fn take_back_stone(&self, color: Color) -> Result<Act, Refusal> {
        self.expect_board_in_play()?;
        match self.record.moves.last() {
            Some(&(last, Move::Play(_))) if last == color => {
                Ok(Act::TakeBack { moves: self.moves_before_last_of(color)? })
            }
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
