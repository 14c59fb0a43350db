//! Who won.

use tianyuan_rules::{Dead, Replay, svg};

use super::{Judged, Question, points_on};
use crate::convert::{InvalidField, known};
use crate::proto;

impl Question for proto::ScoreRequest {
    type Answer = proto::ScoreResponse;

    fn is_heavy(&self) -> bool {
        true
    }

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let Judged { record, replay, terms, illegal, .. } = Judged::new(self.game.as_ref())?;
        let Replay { game, komi, dead: marked, warnings, .. } = replay;
        let named = points_on(game.size(), "dead", &self.dead)?;
        let dead = match (known("dead_stones", self.dead_stones)?, named.is_empty()) {
            (proto::DeadStones::Unspecified, true) => marked,
            (proto::DeadStones::Auto, true) => Dead::Auto,
            (proto::DeadStones::Auto, false) => {
                return Err(InvalidField::new("dead", "cannot be given with DEAD_STONES_AUTO"));
            }
            _ => Dead::Chains(named),
        };
        if illegal.is_some() {
            return Ok(Self::Answer { illegal, terms, warnings, ..Default::default() });
        }
        let count = game
            .count(komi, record.handicap, &dead)
            .map_err(|error| InvalidField::new("dead", error))?;
        let svg = if self.svg { svg(&game.position(), Some(&count)) } else { String::new() };
        let warnings = warnings.into_iter().chain(count.warnings.clone());
        // The stated result is that of the whole game.
        let is_whole = self.game.as_ref().is_some_and(|given| given.first_moves.is_none());
        let disagreement = record.disagreement_with(count.outcome).filter(|_| is_whole);
        let warnings = warnings.chain(disagreement).collect();
        Ok(Self::Answer { terms, warnings, svg, ..(&count).into() })
    }
}
