//! What becomes of a count that the players have not agreed on in time. Silence must not pay, and
//! neither may a false marking.

use std::time::Duration;

use super::marking::{Marking, Proposal, with};
use super::{Act, Ending, Referee, Role};
use crate::board::{Grid, Wide};
use crate::{Color, Count, Dead, Outcome, Points};

/// The dead stones that stand without an agreement, and the chains that are still in doubt.
struct Standing {
    dead: Wide,
    doubtful: Wide,
}

fn lead(count: &Count, color: Color) -> Points {
    count.totals[color] - count.totals[color.opponent()]
}

impl Referee {
    pub(super) fn settle_disagreement(&mut self, at: Duration) {
        let marking = self.marking.as_deref().expect("a count is under way");
        let proposal = marking.proposal.as_ref().expect("its deadline came with a proposal");
        let standing = self.standing(marking, proposal);
        if self.is_winner_certain(&standing, proposal) {
            let marks = self.marks_for(standing.dead);
            marks.into_iter().for_each(|mark| self.happen(at, Role::Service, mark));
            self.end_by_count(at, Ending::CountingTime);
        } else if self.check_resumption(None).is_ok() && self.has_stone_since_resuming() {
            // A player who held out alone has as good as asked for it.
            let alive = self.game.position().occupied() - standing.dead;
            let agrees = |it| {
                (marking.players[it].dead, marking.players[it].alive) == (standing.dead, alive)
            };
            let asker = Color::BOTH.into_iter().find(|&it| !agrees(it) && agrees(it.opponent()));
            self.play_on(at, Role::Service, asker);
        } else if self.settings.tournament && self.settings.has_referee {
            self.happen(at, Role::Service, Act::Refer);
        } else {
            self.end(at, Outcome::Void, Ending::CountingTime);
        }
    }

    /// The proposal, changed by the referee's marks and by what a player has conceded.
    fn standing(&self, marking: &Marking, proposal: &Proposal) -> Standing {
        let ruled = marking.referee;
        let mut dead = ruled.applied_to(proposal.dead);
        let mut doubtful = proposal.doubtful.unwrap_or_else(|| self.doubts_about(proposal.dead));
        doubtful -= ruled.chains();
        for chain in self.game.position().chains() {
            let (stones, owner) = (chain.stones.bits, chain.color);
            let gives_up = marking.players[owner].dead.meets(stones);
            let lets_live = marking.players[owner.opponent()].alive.meets(stones);
            if ruled.chains().meets(stones) || !(gives_up || lets_live) {
                continue;
            }
            // If each gives way to the other, the later word holds.
            let is_dead = if gives_up && lets_live { marking.dead.meets(stones) } else { gives_up };
            let (conceded, by) =
                (with(dead, stones, is_dead), if is_dead { owner } else { owner.opponent() });
            // Under a group tax or beside a seki, giving up a stone can gain points.
            let lead_with = |dead| lead(&self.count_with(dead), by);
            if conceded == dead || lead_with(conceded) <= lead_with(dead) {
                (dead, doubtful) = (conceded, doubtful - stones);
            }
        }
        Standing { dead, doubtful }
    }

    /// The chains that the estimate doubts, or judges otherwise than this.
    fn doubts_about(&self, dead: Wide) -> Wide {
        let count = self.count_as(&Dead::Auto);
        let doubted = count.unsettled.bits & self.game.position().occupied();
        doubted | (count.dead.bits - dead) | (dead - count.dead.bits)
    }

    /// Whether the same side wins if every doubt falls to Black, and if every one falls to White.
    fn is_winner_certain(&self, standing: &Standing, proposal: &Proposal) -> bool {
        let (position, count) = (self.game.position(), self.count_with(standing.dead));
        let grid = Grid::of(position.size());
        // A mark that stands can close a border, but raises no new doubt.
        let open = count.unsettled.bits & self.count_with(proposal.dead).unsettled.bits;
        let best_lead = |color: Color| {
            let (other, own) = (color.opponent(), standing.doubtful & position.stones[color]);
            let best = self.count_with((standing.dead | standing.doubtful) - own);
            let neutral = grid.all() - best.area[color].bits - best.area[other].bits;
            let beside = grid.flood(grid.touching(own) & neutral, neutral);
            let gained = ((open - position.occupied()) | beside) - best.area[color].bits;
            let lost_to_other = gained & best.area[other].bits;
            lead(&best, color) + Points::whole(gained.len() + lost_to_other.len())
        };
        let black_leads = [best_lead(Color::Black), -best_lead(Color::White)];
        let is_same = |lead| self.settings.rules.outcome(lead).winner() == count.outcome.winner();
        self.game.outcome_without_count().is_some() || black_leads.into_iter().all(is_same)
    }
}
