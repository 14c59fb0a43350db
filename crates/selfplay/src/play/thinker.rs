//! A search that follows one game, and knows when a move has had thought enough. It has no net: a
//! driver or a player runs it.

use std::time::Instant;

use tianyuan_rules::{Game, Move, Rules, Size};

use super::{Searching, Thought, passing};
use crate::search::{Budget, Scoring, Search, SearchConfig};

/// For a move, unless somebody says otherwise.
pub const DEFAULT_VISITS: u32 = 400;
/// The most that anybody may ask for.
pub const MOST_VISITS: u32 = 1_000_000;
/// The evaluations that are remembered for one game.
pub const CACHE_SLOTS: usize = 1 << 13;
/// The visits that go into learning what a pass would cost, beside those of the move.
const PASS_VISITS: u32 = 48;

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

pub struct Thinker {
    pub search: Search,
    pub style: Style,
    pub seed: u64,
    is_restricted: bool,
    /// Those of the move in hand.
    visits: u32,
    deadline: Option<Instant>,
    /// When it began on that move, and the visits that it had then.
    start: (Instant, u32),
    /// The visits that the search was last told to reach, unless it has turned to the pass.
    budget: Option<u32>,
}

impl Thinker {
    pub fn new(style: Style, seed: u64) -> Thinker {
        let root = Game::new(Size::STANDARD, Rules::default());
        let search = Search::new(style.search, &root, Scoring::default(), seed).keeping_ownership();
        Thinker {
            search,
            style,
            seed,
            is_restricted: false,
            visits: 1,
            deadline: None,
            start: (Instant::now(), 0),
            budget: None,
        }
    }

    pub fn look_at(&mut self, game: &Game, scoring: Scoring, avoided: &[Move]) {
        let was_restricted = std::mem::replace(&mut self.is_restricted, !avoided.is_empty());
        if was_restricted
            || self.is_restricted
            || !self.follow(game)
            || scoring != self.search.scoring()
        {
            self.search.reset(game, scoring, avoided);
        }
    }

    /// Starts on a move. The search must be run, and then [`Thinker::goes_on`] asked, in turn.
    pub fn begin(&mut self, visits: u32, deadline: Option<Instant>) {
        (self.visits, self.deadline, self.start) =
            (visits, deadline, (Instant::now(), self.search.visits()));
        self.search_to(1);
    }

    /// Gives the search more to do, unless the move is clear, or its visits, time or memory are spent.
    pub fn goes_on(&mut self) -> bool {
        let Some(budget) = self.budget else { return false };
        let (reached, stride) = (self.search.visits(), self.style.stride());
        let goes_on = (budget..self.visits).contains(&reached)
            && self.deadline.is_none_or(|deadline| Instant::now() < deadline)
            && (reached < stride || !self.search.is_decided(self.visits_left(reached)));
        if goes_on {
            self.search_to(self.visits.min(reached + stride));
        }
        goes_on || self.turn_to_pass(self.deadline.map_or(self.visits, |_| reached - self.start.1))
    }

    pub fn search_to(&mut self, visits: u32) {
        self.budget = Some(visits);
        self.search.set_budget(Budget::Puct { visits });
    }

    /// Gives the search the pass to try, if its choice may hang on that. It spends up to an eighth of
    /// so many visits on it.
    pub fn turn_to_pass(&mut self, visits: u32) -> bool {
        self.budget = None;
        self.search.set_budget(Budget::Pass { visits: PASS_VISITS.min(visits / 8) });
        self.search.scoring().charges_stones
            && passing::is_in_question(&self.search, &self.search.ownership())
    }

    /// Those that its budget and its time still allow, at its speed so far.
    fn visits_left(&self, reached: u32) -> u32 {
        let ((start, kept), now) = (self.start, Instant::now());
        let by_time = self.deadline.map_or(u32::MAX, |deadline| {
            let time = deadline.saturating_duration_since(now).div_duration_f64(now - start);
            (time * f64::from((reached - kept).max(1))) as u32
        });
        by_time.min(self.visits - reached)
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
