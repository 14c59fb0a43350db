//! After two passes: marking the dead stones, accepting the count, or playing on.

use std::time::Duration;

use super::marking::{Marking, with};
use super::{Act, Ending, Estimate, Phase, Referee, Refusal, Role, Seat};
use crate::board::Wide;
use crate::count::chains_through;
use crate::{Color, Count, Counting, Dead, Finish, MAX_MOVES, Move, Point, PointSet};

/// For each player. The clocks stand during a count, so each one can keep the opponent waiting.
const MAX_RESUMPTIONS: usize = 5;

impl Referee {
    /// Estimates the dead stones, which takes tens of milliseconds. Submit it as [`Role::Service`]
    /// when the game [needs a proposal](Referee::needs_proposal).
    pub fn estimate(&self) -> Act {
        let count = self.count_as(&Dead::Auto);
        Act::Estimate(Box::new(Estimate {
            marking: self.markings,
            dead: self.first_stones(count.dead.bits),
            doubtful: self.first_stones(count.unsettled.bits & self.game.position().occupied()),
            confidence: count.chains.iter().map(|chain| chain.confidence).collect(),
        }))
    }

    pub(super) fn propose(
        &mut self,
        now: Duration,
        marking: usize,
        dead: Vec<Point>,
    ) -> Result<(), Refusal> {
        let dead = self.check_proposal(marking, &dead)?;
        self.put_proposal(now, Act::Propose { marking, dead });
        Ok(())
    }

    pub(super) fn propose_estimate(&mut self, now: Duration, it: Estimate) -> Result<(), Refusal> {
        let dead = self.check_proposal(it.marking, &it.dead)?;
        self.chains(&it.doubtful)?;
        self.put_proposal(now, Act::Estimate(Box::new(Estimate { dead, ..it })));
        Ok(())
    }

    fn put_proposal(&mut self, now: Duration, proposal: Act) {
        self.happen(now, Role::Service, proposal);
        let marks = self.marks_for(self.dead_by_referee());
        marks.into_iter().for_each(|mark| self.happen(now, Role::Service, mark));
    }

    /// The stones that are marked dead, except where the referee has said otherwise.
    pub(super) fn dead_by_referee(&self) -> Wide {
        self.marking.as_ref().map(|it| it.referee.applied_to(it.dead)).unwrap_or_default()
    }

    /// What leaves exactly these stones marked dead.
    pub(super) fn marks_for(&self, dead: Wide) -> Vec<Act> {
        let marked = self.marking.as_ref().map(|marking| marking.dead).unwrap_or_default();
        let changes = [(marked - dead, false), (dead - marked, true)].into_iter();
        let mark = |(chains, dead)| Act::Mark { stones: self.first_stones(chains), dead };
        changes.filter(|(chains, _)| !chains.is_empty()).map(mark).collect()
    }

    /// Returns one stone of each dead chain.
    fn check_proposal(&self, marking: usize, dead: &[Point]) -> Result<Vec<Point>, Refusal> {
        if !self.needs_proposal() {
            return Err(Refusal::Unmet("no proposal is wanted"));
        }
        self.expect_marking(marking)?;
        Ok(self.first_stones(self.chains(dead)?))
    }

    pub(super) fn mark(
        &mut self,
        now: Duration,
        by: Role,
        stones: Vec<Point>,
        dead: bool,
    ) -> Result<(), Refusal> {
        let (marking, chains) = (self.proposed_marking()?, self.chains(&stones)?);
        let marked = with(marking.dead, chains, dead);
        let mut changed = (marked - marking.dead) | (marking.dead - marked);
        // The referee's word on a chain stands even if it only confirms what is marked.
        if by == Role::Referee {
            changed |= marking.referee.news(chains, dead);
        }
        if changed.is_empty() {
            return Ok(());
        }
        self.request(now, by, Act::Mark { stones: self.first_stones(changed), dead })
    }

    /// The player to move confirms the end first. If the other is quicker, that acceptance is held.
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
        self.play_on(now, by, player);
        Ok(())
    }

    /// Under Japanese and Korean rules, the opponent of whoever asked moves first.
    pub(super) fn play_on(&mut self, now: Duration, by: Role, asker: Option<Color>) {
        let (number, rules) = (self.record.moves.len(), self.settings.rules);
        self.happen(now, by, Act::Resume { number });
        let is_japanese = rules.counting == Counting::Territory && !rules.pass_stones;
        if is_japanese && asker == Some(self.to_move()) {
            self.happen(now, Role::Service, Act::Move { number: number + 1, mv: Move::Pass });
        }
    }

    /// Whether a player may ask to play on.
    pub fn may_resume(&self, color: Color) -> bool {
        self.phase() == Phase::Counting && self.check_resumption(Some(color)).is_ok()
    }

    /// The referee, who is no `player`, is bound only by the move limit.
    pub(super) fn check_resumption(&self, player: Option<Color>) -> Result<(), Refusal> {
        match player {
            _ if self.record.moves.len() + 1 >= MAX_MOVES => Err(Refusal::Limit("move", MAX_MOVES)),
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
    pub(super) fn has_stone_since_resuming(&self) -> bool {
        let has_stone = |since| self.record.moves[since..].iter().any(|&(_, mv)| mv != Move::Pass);
        self.resumed_after.is_none_or(has_stone)
    }

    pub(super) fn end_by_count(&mut self, at: Duration, ending: Ending) {
        let outcome = self.count().expect("play has ended").outcome;
        self.end(at, outcome, ending);
    }

    /// The count with the stones that are marked dead, once two passes have ended play. Until the game
    /// is over, it is as unsettled as the proposal was, but for the chains that the referee has marked.
    pub fn count(&self) -> Option<Count> {
        let marking = self.marking.as_ref()?;
        let mut count = self.count_with(marking.dead);
        if let Some(proposal) = marking.proposal.as_ref().filter(|_| self.result.is_none()) {
            let ruled = marking.referee.chains();
            count.unsettled.bits |= proposal.doubtful.unwrap_or_default() - ruled;
            for (status, &confidence) in count.chains.iter_mut().zip(&*proposal.confidence) {
                let stones = status.chain.stones.bits;
                let is_changed = proposal.dead.meets(stones) != marking.dead.meets(stones);
                if !ruled.meets(stones) {
                    status.confidence = if is_changed { 1.0 - confidence } else { confidence };
                }
            }
        }
        Some(count)
    }

    pub(super) fn count_with(&self, dead: Wide) -> Count {
        self.count_as(&Dead::Chains(PointSet::of(self.settings.size, dead).iter().collect()))
    }

    pub(super) fn count_as(&self, dead: &Dead) -> Count {
        let count =
            self.game.count_with(self.settings.komi, self.settings.handicap, dead, Finish::Never);
        count.expect("only stones are marked")
    }

    pub(super) fn proposed_marking(&self) -> Result<&Marking, Refusal> {
        self.expect_phase(&[Phase::Counting])?;
        let proposed = self.marking.as_deref().filter(|marking| marking.proposal.is_some());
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
