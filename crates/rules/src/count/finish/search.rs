//! The best order for both sides to fill one cluster of dame, by alpha-beta search.
//!
//! A side may fill only where that leaves it safe, and must answer every threat. Each time both have
//! passed, the play goes down a stage: first the dame where it matters who fills, then any that can be
//! filled safely, then those that need a protective move first.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::endgame::Endgame;
use super::threats::Threats;
use crate::Color;
use crate::board::Bits;
use crate::life::hash;

/// The positions that the reader may look at for one cluster, and for all of them. After that, only the
/// likeliest play of each turn is tried.
const BUDGET: usize = 50_000;
const BUDGET_IN_ALL: usize = 400_000;
/// A node of this search takes as long as so many of the reader's.
const NODE_COST: usize = 20;
const NO_BOUND: i32 = 1 << 12;

/// Whose turn it is, and what came just before.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub mover: Color,
    /// The opponent's stone, which may be a threat.
    pub last: Option<usize>,
    passes: u8,
}

/// What a side does in one turn: nothing, one move, or a few that belong together.
pub(super) type Play = Vec<usize>;

impl Turn {
    fn of(mover: Color) -> Turn {
        Turn { mover, last: None, passes: 0 }
    }

    fn after(self, play: &Play) -> Turn {
        let passes = if play.is_empty() { self.passes + 1 } else { 0 };
        Turn { mover: self.mover.opponent(), last: play.last().copied(), passes }
    }

    fn stage(self) -> u8 {
        self.passes / 2
    }

    fn key<const W: usize>(self, endgame: &Endgame<W>) -> u64 {
        hash(&endgame.board, [self.mover as u64, self.passes.into()])
    }
}

pub(super) struct Search<'a, const W: usize> {
    threats: &'a mut Threats<W>,
    cluster: Bits<W>,
    /// The least and the most that each node can be worth.
    bounds: HashMap<u64, (i32, i32)>,
    limit: usize,
    pub was_cut_short: bool,
}

impl<'a, const W: usize> Search<'a, W> {
    pub fn new(threats: &'a mut Threats<W>, cluster: Bits<W>) -> Self {
        let limit = BUDGET_IN_ALL.min(threats.positions() + BUDGET);
        Search { threats, cluster, bounds: HashMap::new(), limit, was_cut_short: false }
    }

    /// A side's lead at the end, if it starts.
    pub fn value(&mut self, endgame: &Endgame<W>, first: Color) -> i32 {
        self.search(endgame, Turn::of(first), -NO_BOUND, NO_BOUND).0
    }

    pub fn line(&mut self, endgame: &Endgame<W>, first: Color) -> Vec<(Turn, Play)> {
        let (mut now, mut turn, mut line) = (*endgame, Turn::of(first), Vec::new());
        loop {
            self.bounds.remove(&turn.key(&now));
            let Some(play) = self.search(&now, turn, -NO_BOUND, NO_BOUND).1 else { return line };
            let next = turn.after(&play);
            now = now.after_all(turn.mover, &play);
            line.push((std::mem::replace(&mut turn, next), play));
        }
    }

    fn search(
        &mut self,
        endgame: &Endgame<W>,
        turn: Turn,
        mut alpha: i32,
        beta: i32,
    ) -> (i32, Option<Play>) {
        let (mover, key) = (turn.mover, turn.key(endgame));
        let (low, high) = self.bounds.get(&key).copied().unwrap_or((-NO_BOUND, NO_BOUND));
        if low >= beta || low == high {
            return (low, None);
        } else if high <= alpha {
            return (high, None);
        }
        self.threats.spend(NODE_COST);
        let open = self.cluster & endgame.neutral() & endgame.board.empty();
        let answers = turn
            .last
            .and_then(|last| self.threats.answers(endgame, mover, endgame.changed_by(last)));
        let is_free = answers.is_none();
        if is_free && (open.is_empty() || turn.stage() == 3) || endgame.is_at_move_limit() {
            return (endgame.lead(mover), None);
        }
        let (floor, mut best) = (alpha, None::<(i32, Play)>);
        for play in answers.unwrap_or_else(|| self.plays(endgame, turn, open)) {
            let after = endgame.boxed_after(mover, &play);
            if is_free
                && turn.stage() == 0
                && !play.iter().all(|&dame| self.may_fill(&after, mover, dame))
            {
                continue;
            }
            let value = -self.search(&after, turn.after(&play), -beta, -alpha).0;
            if best.as_ref().is_none_or(|(most, _)| value > *most) {
                (alpha, best) = (alpha.max(value), Some((value, play)));
            }
            if alpha >= beta {
                break;
            } else if self.threats.positions() > self.limit {
                self.was_cut_short = true;
                break;
            }
        }
        let (value, play) = best.expect("a side can always pass or answer");
        self.bounds.insert(
            key,
            (if value > floor { value } else { low }, if value < beta { value } else { high }),
        );
        (value, Some(play))
    }

    /// A dame that one move cannot answer would win stones, and so would have been played in the game.
    #[inline(never)]
    fn may_fill(&mut self, after: &Endgame<W>, mover: Color, dame: usize) -> bool {
        self.threats.is_safe(after, mover, dame)
            && self
                .threats
                .answers(after, mover.opponent(), after.changed_by(dame))
                .is_none_or(|plays| plays[0].len() == 1)
    }

    /// The likeliest first.
    #[inline(never)]
    fn plays(&mut self, endgame: &Endgame<W>, turn: Turn, open: Bits<W>) -> Vec<Play> {
        let mover = turn.mover;
        let open = open & endgame.board.grid.touching(endgame.living()[mover]);
        let mut direct = (open & endgame.harmless(mover)).iter();
        let forced = match turn.stage() {
            0 => {
                let mut points: Vec<_> = direct.filter(|&dame| !endgame.is_plain(dame)).collect();
                points.sort_by_cached_key(|&point| Reverse(endgame.worth(mover, point)));
                return points.into_iter().map(|point| vec![point]).chain([Vec::new()]).collect();
            }
            1 => direct
                .find(|&dame| self.threats.is_safe(&endgame.after(mover, dame), mover, dame))
                .map(|dame| vec![dame]),
            _ => open.iter().find_map(|dame| self.threats.prepared(endgame, mover, dame)),
        };
        vec![forced.unwrap_or_default()]
    }
}
