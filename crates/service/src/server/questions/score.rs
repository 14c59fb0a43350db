//! Who won.

use tianyuan_rules::{Dead, Finish, svg};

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
        let named = points_on(replay.game.size(), "dead", &self.dead)?;
        let dead = match (known("dead_stones", self.dead_stones)?, named.is_empty()) {
            (proto::DeadStones::Unspecified, true) => None,
            (proto::DeadStones::Auto, true) => Some(Dead::Auto),
            (proto::DeadStones::Auto, false) => {
                return Err(InvalidField::new("dead", "cannot be given with DEAD_STONES_AUTO"));
            }
            _ => Some(Dead::Chains(named)),
        };
        let finish = match known("finish", self.finish)? {
            proto::Finish::Unspecified => Finish::Auto,
            proto::Finish::Always => Finish::Always,
            proto::Finish::Never => Finish::Never,
        };
        let stated_result = record.result.map(|result| result.to_string()).unwrap_or_default();
        if illegal.is_some() {
            let warnings = replay.warnings;
            return Ok(Self::Answer {
                illegal,
                terms,
                warnings,
                stated_result,
                ..Default::default()
            });
        }
        let count = replay
            .count(record.handicap, dead.as_ref(), finish)
            .map_err(|error| InvalidField::new("dead", error))?;
        let svg = if self.svg { svg(&replay.game.position(), Some(&count)) } else { String::new() };
        let warnings = replay.warnings.into_iter().chain(count.warnings.clone());
        // The stated result is that of the whole game.
        let is_whole = self.game.as_ref().is_some_and(|given| given.first_moves.is_none());
        let disagreement = record.disagreement_with(count.outcome).filter(|_| is_whole);
        let warnings = warnings.chain(disagreement).collect();
        Ok(Self::Answer { terms, warnings, svg, stated_result, ..(&count).into() })
    }
}
