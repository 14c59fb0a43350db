//! After two passes: marking the dead stones, accepting the count, or playing on.

use std::time::Duration;

use super::{Act, Ending, Phase, Referee, Refusal, Role, Seat};
use crate::board::Wide;
use crate::count::chains_through;
use crate::{ByColor, Color, MAX_MOVES, Move, Point, PointSet};

/// For each player. The clocks stand during a count, so each one can keep the opponent waiting.
const MAX_RESUMPTIONS: usize = 5;

/// The state of a count that is under way.
#[derive(Clone, Debug, Default)]
pub(super) struct Marking {
    pub dead: Wide,
    /// The service's proposal, and when it stands unless the players have agreed.
    pub proposal: Option<(Wide, Duration)>,
    pub accepted: ByColor<bool>,
}

impl Referee {
    pub(super) fn propose(
        &mut self,
        now: Duration,
        marking: usize,
        dead: Vec<Point>,
    ) -> Result<(), Refusal> {
        if !self.needs_proposal() {
            return Err(Refusal::Unmet("no proposal is wanted"));
        }
        self.expect_marking(marking)?;
        let dead = self.first_stones(self.chains(&dead)?);
        self.happen(now, Role::Service, Act::Propose { marking, dead });
        Ok(())
    }

    pub(super) fn mark(
        &mut self,
        now: Duration,
        by: Role,
        stones: Vec<Point>,
        dead: bool,
    ) -> Result<(), Refusal> {
        let (marked, chains) = (self.proposed_marking()?.dead, self.chains(&stones)?);
        let changed = if dead { chains - marked } else { chains & marked };
        if changed.is_empty() {
            return Ok(());
        }
        self.request(now, by, Act::Mark { stones: self.first_stones(changed), dead })
    }

    pub(super) fn accept(
        &mut self,
        now: Duration,
        seat: Seat,
        marking: usize,
    ) -> Result<(), Refusal> {
        let color = self.color(seat)?;
        if marking == self.markings && self.has_accepted(color) {
            return Ok(());
        }
        self.proposed_marking()?;
        self.expect_marking(marking)?;
        if color != self.to_move() && !self.has_accepted(color.opponent()) {
            return Err(Refusal::Unmet("the player to move confirms the end first"));
        }
        self.happen(now, Role::Player(seat), Act::Accept { marking });
        if Color::BOTH.into_iter().all(|color| self.has_accepted(color)) {
            self.end_by_count(now, Ending::Count);
        }
        Ok(())
    }

    pub(super) fn resume(&mut self, now: Duration, by: Role, number: usize) -> Result<(), Refusal> {
        if self.resumed_after == Some(number) && self.marking.is_none() {
            return Ok(());
        }
        self.expect_phase(&[Phase::Counting])?;
        self.expect_last(number)?;
        let player = match by {
            Role::Player(seat) => Some(self.color(seat)?),
            _ => None,
        };
        self.check_resumption(player)?;
        self.happen(now, by, Act::Resume { number });
        Ok(())
    }

    /// Whether a player may ask to play on.
    pub fn may_resume(&self, color: Color) -> bool {
        self.phase() == Phase::Counting && self.check_resumption(Some(color)).is_ok()
    }

    /// The referee, who is no `player`, is bound only by the move limit.
    fn check_resumption(&self, player: Option<Color>) -> Result<(), Refusal> {
        match player {
            _ if self.record.moves.len() == MAX_MOVES => Err(Refusal::Limit("move", MAX_MOVES)),
            Some(_) if !self.has_stone_since_resuming() => {
                Err(Refusal::Unmet("play was resumed already, and no stone has been played since"))
            }
            Some(color) if self.resumptions[color] >= MAX_RESUMPTIONS => {
                Err(Refusal::Limit("resumption", MAX_RESUMPTIONS))
            }
            _ => Ok(()),
        }
    }

    /// Passing and resuming by turns must not go on for ever.
    fn has_stone_since_resuming(&self) -> bool {
        let has_stone = |since| self.record.moves[since..].iter().any(|&(_, mv)| mv != Move::Pass);
        self.resumed_after.is_none_or(has_stone)
    }

    pub(super) fn end_by_count(&mut self, at: Duration, ending: Ending) {
        let outcome = self.count().expect("play has ended").outcome;
        self.end(at, outcome, ending);
    }

    /// Undoes whatever the players marked, since neither can be taken to agree with the other.
    pub(super) fn restore_proposal(&mut self, at: Duration) {
        let Some(Marking { dead: marked, proposal: Some((proposed, _)), .. }) = self.marking else {
            return;
        };
        for (changed, dead) in [(marked - proposed, false), (proposed - marked, true)] {
            if !changed.is_empty() {
                self.happen(
                    at,
                    Role::Service,
                    Act::Mark { stones: self.first_stones(changed), dead },
                );
            }
        }
    }

    pub(super) fn proposed_marking(&self) -> Result<&Marking, Refusal> {
        self.expect_phase(&[Phase::Counting])?;
        let proposed = self.marking.as_ref().filter(|marking| marking.proposal.is_some());
        proposed.ok_or(Refusal::Unmet("the dead stones are still being proposed"))
    }

    fn expect_marking(&self, marking: usize) -> Result<(), Refusal> {
        match self.markings {
            current if current == marking => Ok(()),
            current => Err(Refusal::Stale(format!(
                "the dead stones have changed: the marking is {current}, not {marking}"
            ))),
        }
    }

    pub(super) fn chains(&self, stones: &[Point]) -> Result<Wide, Refusal> {
        chains_through(&self.game.position(), stones)
            .map_err(|error| Refusal::invalid("stones", error))
    }

    /// One stone of each of these chains, which keeps an event short.
    fn first_stones(&self, mut chains: Wide) -> Vec<Point> {
        let mut stones = Vec::new();
        while let Some(stone) = PointSet::of(self.settings.size, chains).iter().next() {
            chains -= self.chains(&[stone]).expect("they are stones");
            stones.push(stone);
        }
        stones
    }
}
