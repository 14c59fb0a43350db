//! A model that plays and analyses one game at a time, as well as it can.

mod conclusion;

pub use conclusion::Thought;

use std::time::Instant;

use rand::SeedableRng;
use tianyuan_rules::{Color, Counting, Game, Move, Points, Rules, Size};

use crate::Random;
use crate::net::{Backend, Model, NetEvaluator, input_words, write_input};
use crate::search::{Budget, Cache, Need, Search};

pub const DEFAULT_VISITS: u32 = 400;
pub const MOST_VISITS: u32 = 1_000_000;
const CACHE_SLOTS: usize = 1 << 13;
/// The visits between two looks at the clock, and at whether the move is already clear.
const STRIDE: u32 = 8;

/// All that White gets in the search, which counts by area and so gives Black the handicap stones.
pub fn area_komi(rules: &Rules, komi: Points, handicap: usize) -> Points {
    let uncounted = match rules.counting {
        Counting::Territory => handicap.saturating_sub(1).min(Size::MAX * Size::MAX),
        _ => 0,
    };
    komi + rules.compensation_for(handicap) + Points::from_halves(2 * uncounted as i16)
}

pub fn stones_on_board(game: &Game) -> usize {
    let position = game.position();
    Color::BOTH.map(|side| position.stones(side).len()).iter().sum()
}

pub struct ModelPlayer {
    evaluator: NetEvaluator,
    cache: Cache,
    search: Search,
    /// The position that `search` is about.
    root: Game,
    komi: Points,
    is_restricted: bool,
    rng: Random,
}

impl ModelPlayer {
    pub fn new(model: &Model, backend: Backend, seed: u64) -> ModelPlayer {
        let root = Game::new(Size::STANDARD, Rules::default());
        ModelPlayer {
            evaluator: NetEvaluator::new(model, backend, seed),
            cache: Cache::new(CACHE_SLOTS),
            search: Search::new(&root, Points::ZERO),
            root,
            komi: Points::ZERO,
            is_restricted: false,
            rng: Random::seed_from_u64(seed),
        }
    }

    /// Turns to a position, which must not be over. `komi` is the [`area_komi`]. If the game has only
    /// gone on since the last one, the search keeps what it knew. It will not play `avoided` actions.
    pub fn look_at(&mut self, game: &Game, komi: Points, avoided: &[u16]) {
        let was_restricted = std::mem::replace(&mut self.is_restricted, !avoided.is_empty());
        if was_restricted || self.is_restricted || komi != self.komi || !self.follow(game) {
            self.search.clear_avoiding(komi, avoided);
        }
        if game.size() != self.root.size() {
            self.cache.forget();
        }
        self.root.clone_from(game);
        self.komi = komi;
    }

    /// Whether the moves from the root lead to this very game.
    fn follow(&mut self, game: &Game) -> bool {
        let (size, known) = (game.size(), self.root.moves().len());
        if (size, game.rules()) != (self.root.size(), self.root.rules())
            || !game.moves().take(known).eq(self.root.moves())
        {
            return false;
        }
        for (color, mv) in game.moves().skip(known) {
            let Some(action) = size.action(mv).filter(|_| self.root.play(color, mv).is_ok()) else {
                return false;
            };
            self.search.follow(action as u16);
        }
        self.root.position() == game.position()
            && self.root.to_move() == game.to_move()
            && !self.root.is_over()
    }

    /// Searches until the root has so many visits, and returns how many it has: fewer if memory is full.
    pub fn search_to(&mut self, visits: u32) -> u32 {
        let size = self.root.size();
        let mut input = vec![0; input_words(size)];
        self.search.set_budget(Budget::Best { visits });
        while self.search.advance(&self.root, &mut input, &mut self.rng) == Need::Evaluation {
            let evaluation = self.cache.get_or_evaluate(&mut self.evaluator, size, &input);
            self.search.answer(&input, evaluation);
        }
        self.search.visits()
    }

    /// The move that the net likes best, with no search and no thought of ending the game early.
    pub fn first_choice(&mut self) -> Move {
        self.search_to(1);
        self.root.size().decode(self.search.lines()[0].actions[0].into()).unwrap_or(Move::Pass)
    }

    /// Searches for a move. It stops short of `visits` once the move is clear, or at the deadline.
    pub fn think(&mut self, visits: u32, deadline: Option<Instant>) -> Thought {
        let mut reached = self.search_to(1);
        while reached < visits
            && deadline.is_none_or(|deadline| Instant::now() < deadline)
            && (reached < STRIDE || !self.search.is_decided(visits - reached))
        {
            let before = reached;
            reached = self.search_to(visits.min(before + STRIDE));
            if reached == before {
                break;
            }
        }
        self.thought()
    }

    /// What the search has found so far. It must have a visit.
    pub fn thought(&mut self) -> Thought {
        let size = self.root.size();
        let mut input = vec![0; input_words(size)];
        write_input(&self.root, self.komi, &mut input);
        let logits = &self.cache.get_or_evaluate(&mut self.evaluator, size, &input).ownership;
        let ownership = logits.iter().map(|logit| (logit / 2.0).tanh()).collect();
        Thought::new(&self.root, self.komi, &self.search, ownership)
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
