//! A stone that is found displaced, and what the players agree to do about it.

use std::time::Duration;

use super::{Act, Phase, Referee, Refusal, Role, Seat};
use crate::Point;

/// Each one is in the minutes, which every answer carries.
const MAX_AGREEMENTS: usize = 100;

/// A stone that was found on another point than it was played on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Displacement {
    /// Where the record has it.
    pub from: Point,
    /// Where it was found.
    pub to: Point,
}

/// What a player would do about a displaced stone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remedy {
    /// The stone.
    pub displacement: Displacement,
    /// Whether it stays where it was found, or is put back.
    pub leave: bool,
}

impl Referee {
    pub(super) fn agree(
        &mut self,
        now: Duration,
        seat: Seat,
        displacement: Displacement,
        leave: bool,
    ) -> Result<(), Refusal> {
        let (color, act) = (self.color(seat)?, Act::Agree { displacement, leave });
        self.check_displacement(displacement, leave)?;
        let agreed = self.minutes.iter().filter(|minute| matches!(minute.act, Act::Agree { .. }));
        if agreed.count() >= MAX_AGREEMENTS {
            return Err(Refusal::Limit("displacement", MAX_AGREEMENTS));
        }
        let remedy = Some(Remedy { displacement, leave });
        if self.remedies[color] != remedy {
            self.request(now, Role::Player(seat), act.clone())?;
            if self.remedies[color.opponent()] == remedy {
                self.happen(now, Role::Service, act);
            }
        }
        Ok(())
    }

    pub(super) fn check_displacement(
        &self,
        stone: Displacement,
        leave: bool,
    ) -> Result<(), Refusal> {
        self.expect_board_in_play()?;
        let invalid = |message: String| Refusal::invalid("displacement", message);
        let (mut position, Displacement { from, to }) = (self.game.position(), stone);
        let color = position.get(from).ok_or_else(|| invalid(format!("{from} has no stone")))?;
        if position.get(to).is_some() {
            return Err(invalid(format!("{to} is occupied")));
        }
        for (point, stone) in [(from, None), (to, Some(color))] {
            position.set(point, stone).map_err(|error| invalid(error.to_string()))?;
        }
        match position.without_liberties() {
            airless if airless.is_empty() || !leave => Ok(()),
            airless => Err(invalid(format!("it would leave {airless} without a liberty"))),
        }
    }

    /// The stones may change by a ruling, unless a sealed move or a count depends on them.
    pub(super) fn expect_board_in_play(&self) -> Result<(), Refusal> {
        self.expect_phase(&[Phase::Playing, Phase::Suspended])?;
        match self.sealed.is_some() || self.marking.is_some() {
            true => Err(Refusal::Unmet("the stones cannot change under a sealed move or a count")),
            false => Ok(()),
        }
    }
}
