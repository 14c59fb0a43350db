//! A search that follows one game, and knows when a move has had thought enough. It has no net: a
//! driver or a player runs it.

use std::time::Instant;

use tianyuan_rules::{Counting, Game, Move, Points, Rules, Size};

use super::{Searching, Thought};
use crate::search::{Budget, Search, SearchConfig};

/// For a move, unless somebody says otherwise.
pub const DEFAULT_VISITS: u32 = 400;
/// The most that anybody may ask for.
pub const MOST_VISITS: u32 = 1_000_000;
/// The evaluations that are remembered for one game.
pub const CACHE_SLOTS: usize = 1 << 13;

/// How a model searches when it plays as well as it can.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// The search's constants.
    pub search: SearchConfig,
    /// The most leaves that it has out at once. One is the strongest for its visits, and more fill a
    /// device's batches.
    pub leaves: usize,
}

impl Default for Style {
    fn default() -> Style {
        Style { search: SearchConfig::default(), leaves: 1 }
    }
}

impl Style {
    /// The visits between two looks at the clock, the caller, or whether the move is already clear.
    /// Each look waits for all the leaves that are out.
    pub fn stride(&self) -> u32 {
        (4 * self.leaves as u32).max(8)
    }
}

/// All that White gets in the search, which counts by area and so gives Black the handicap stones.
pub fn area_komi(rules: &Rules, komi: Points, handicap: usize) -> Points {
    let uncounted = match rules.counting {
        Counting::Territory => handicap.saturating_sub(1).min(Size::MAX * Size::MAX),
        _ => 0,
    };
    komi + rules.compensation_for(handicap) + Points::from_halves(2 * uncounted as i16)
}

pub struct Thinker {
    pub search: Search,
    pub style: Style,
    pub seed: u64,
    is_restricted: bool,
    /// Those of the move in hand.
    visits: u32,
    deadline: Option<Instant>,
    /// The visits that the search was last told to reach.
    budget: u32,
}

impl Thinker {
    pub fn new(style: Style, seed: u64) -> Thinker {
        let root = Game::new(Size::STANDARD, Rules::default());
        let search = Search::new(style.search, &root, Points::ZERO, seed);
        Thinker { search, style, seed, is_restricted: false, visits: 1, deadline: None, budget: 1 }
    }

    pub fn look_at(&mut self, game: &Game, komi: Points, avoided: &[Move]) {
        let was_restricted = std::mem::replace(&mut self.is_restricted, !avoided.is_empty());
        if was_restricted || self.is_restricted || komi != self.search.komi() || !self.follow(game)
        {
            self.search.reset(game, komi, avoided);
        }
    }

    /// Starts on a move. The search must be run, and then [`Thinker::goes_on`] asked, in turn.
    pub fn begin(&mut self, visits: u32, deadline: Option<Instant>) {
        (self.visits, self.deadline) = (visits, deadline);
        self.search_to(1);
    }

    /// Gives the search more to do, unless the move is clear, or its visits, time or memory are spent.
    pub fn goes_on(&mut self) -> bool {
        let (reached, stride) = (self.search.visits(), self.style.stride());
        let goes_on = (self.budget..self.visits).contains(&reached)
            && self.deadline.is_none_or(|deadline| Instant::now() < deadline)
            && (reached < stride || !self.search.is_decided(self.visits - reached));
        if goes_on {
            self.search_to(self.visits.min(reached + stride));
        }
        goes_on
    }

    pub fn search_to(&mut self, visits: u32) {
        self.budget = visits;
        self.search.set_budget(Budget::Puct { visits });
    }

    pub fn searching(&mut self, net: usize) -> Searching<'_> {
        Searching { search: &mut self.search, net, seed: self.seed, leaves: self.style.leaves }
    }

    pub fn thought(&self) -> Thought {
        Thought::of(&self.search)
    }

    /// Whether the moves from the root lead to this very game.
    fn follow(&mut self, game: &Game) -> bool {
        let (root, known) = (self.search.root(), self.search.root().moves().len());
        if (game.size(), game.rules()) != (root.size(), root.rules())
            || !game.moves().take(known).eq(root.moves())
        {
            return false;
        }
        for (color, mv) in game.moves().skip(known) {
            if self.search.root().check(color, mv).is_err() || self.search.follow(mv).is_err() {
                return false;
            }
        }
        let root = self.search.root();
        root.position() == game.position() && root.to_move() == game.to_move() && !root.is_over()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn handicap_stones_are_no_points_under_territory_rules() {
        let komi = |rules: &str, handicap| {
            area_komi(&rules.parse().unwrap(), Points::from_halves(1), handicap).to_f64()
        };
        assert_eq!([komi("japanese", 0), komi("japanese", 4), komi("aga", 4)], [0.5, 3.5, 3.5]);
        assert_eq!([komi("chinese", 4), komi("tromp-taylor", 4)], [4.5, 0.5]);
    }
}
