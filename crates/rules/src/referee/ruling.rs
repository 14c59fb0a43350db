//! The table of fouls that only a person can see.

use super::refusal::check_text;
use super::{Displacement, Refusal, Seat};
use crate::{Color, Outcome};

pub(super) const LONGEST_REASON: usize = 500;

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
    /// Anything else, such as a player who never came or a result that is wrong. It needs a reason.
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
    /// The game is counted with the stones that are marked dead, and the referee's own marks.
    Count,
    /// A draw.
    Draw,
    /// The game is void, and is to be played again.
    Replay,
    /// A loss.
    Loss,
    /// The game has the result that the ruling states.
    Correct,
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
    /// For a loss: the same by seat, which a player has before there are colours.
    pub against_seat: Option<Seat>,
    /// For a correction: the result.
    pub result: Option<Outcome>,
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
        Ruling {
            number,
            incident,
            decision,
            against: None,
            against_seat: None,
            result: None,
            on_purpose: false,
            displacement: None,
            reason: String::new(),
        }
    }

    /// The decisions that the table of fouls allows, given the incident and who is at fault.
    pub fn choices(&self) -> &'static [Decision] {
        use Decision::*;
        match self.incident {
            Incident::MovedStone | Incident::RemovedStones => &[Warning],
            Incident::DroppedStone => &[TakeBack],
            Incident::DisplacedStone | Incident::BoardUpset if self.on_purpose => &[Loss],
            Incident::DisplacedStone => &[Restore, Leave, Draw, Replay],
            Incident::BoardUpset if self.against.is_some() || self.against_seat.is_some() => {
                &[Restore, Loss]
            }
            Incident::BoardUpset => &[Restore, Draw, Replay],
            Incident::LongCycle => &[Draw, Replay],
            Incident::Appeal => &[Restore, Pardon, Draw, Replay, Loss, Correct],
            Incident::Other => {
                &[Restore, TakeBack, Warning, Pardon, Count, Draw, Replay, Loss, Correct]
            }
        }
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        check_text("reason", &self.reason, LONGEST_REASON)?;
        if self.incident == Incident::Other && self.reason.trim().is_empty() {
            return Err(Refusal::invalid(
                "reason",
                "must be given for what the table does not list",
            ));
        }
        if self.result.is_some() != (self.decision == Decision::Correct) {
            return Err(Refusal::invalid(
                "result",
                "must be given for a correction, and only then",
            ));
        }
        if self.against_seat.is_some() && self.decision != Decision::Loss {
            return Err(Refusal::invalid("against_seat", "can be given only for a loss"));
        }
        match self.choices() {
            choices if choices.contains(&self.decision) => Ok(()),
            choices => {
                Err(Refusal::invalid("decision", format!("must be one of {choices:?} here")))
            }
        }
    }

    pub(super) fn culprit(&self) -> Result<Color, Refusal> {
        self.against.ok_or_else(|| Refusal::invalid("against", "must name the player concerned"))
    }
}
