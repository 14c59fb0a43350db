//! Gumbel tree search. It asks for one evaluation at a time and takes the answer later, so batching
//! lives outside it, and it never sees a tensor.

mod ending;
mod gumbel;
mod tree;
mod value;

pub use ending::Ending;
pub use value::Value;

use rand::RngExt;
use tianyuan_rules::{Color, Game, Points, Size};

use crate::Random;
use crate::net::PLANES;
use tree::Tree;

/// Anything that judges positions.
pub trait Evaluator {
    /// `packed` holds one position's packed [`PLANES`] for each evaluation.
    fn evaluate(&mut self, size: Size, packed: &[u64], evaluations: &mut [Evaluation]);
}

/// For the side to move.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// One for each action.
    pub logits: Vec<f32>,
    /// The expected result, from −1 to 1.
    pub win: f32,
    /// The expected lead, in points.
    pub lead: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    /// Visits below the root. With none, the prior decides.
    pub simulations: u32,
    /// The moves to consider at the root.
    pub candidates: usize,
    /// Whether those are sampled from the prior, as self-play needs, or are simply the likeliest.
    pub explore: bool,
}

/// What a search needs next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// An [`answer`](Search::answer) for the planes that it has written.
    Evaluation,
    /// Nothing: this is its move, and the position's value.
    Chosen(u16, Value),
}

pub struct Search {
    komi: Points,
    budget: Budget,
    tree: Tree,
    /// The root edges that are still in the running, each with its logit and noise.
    candidates: Vec<(usize, f32)>,
    first_candidates: usize,
    /// The visits that are left in this round of halving, and in all.
    left_in_round: u32,
    left: u32,
    /// The way to the position that waits for its evaluation, and that position.
    path: Vec<usize>,
    leaf: Game,
}

impl Search {
    pub fn new(like: &Game, komi: Points) -> Search {
        Search {
            komi,
            budget: Budget::default(),
            tree: Tree::default(),
            candidates: Vec::new(),
            first_candidates: 0,
            left_in_round: 0,
            left: 0,
            path: Vec::new(),
            leaf: like.clone(),
        }
    }

    /// Forgets the last position. Every call of [`Search::advance`] must now give the same game.
    pub fn start(&mut self, budget: Budget) {
        (self.budget, self.left) = (budget, budget.simulations);
        self.tree.clear();
        self.path.clear();
    }

    /// Whether the search sees nothing left to play for. Uses `packed` as scratch.
    pub fn is_finished(game: &Game, packed: &mut [u64]) -> bool {
        game.write_packed_planes(PLANES, packed);
        ending::is_finished(game, packed)
    }

    /// Searches until it needs an evaluation, whose planes it writes to `packed`, or has its move.
    pub fn advance(&mut self, root: &Game, packed: &mut [u64]) -> Need {
        if self.tree.is_empty() {
            self.leaf.clone_from(root);
            root.write_packed_planes(PLANES, packed);
            return Need::Evaluation;
        }
        while let Some(edge) = self.next_root_edge() {
            if let Some(known) = self.tree.descend(edge, &mut self.path) {
                self.tree.back_up(&self.path, known);
                continue;
            }
            if self.walk_to_leaf(root) && !Search::is_finished(&self.leaf, packed) {
                return Need::Evaluation;
            }
            let value = Ending::of(&self.leaf, self.komi).value_for(self.leaf.to_move());
            self.tree.expand(&self.path, value, std::iter::empty());
        }
        self.rank_candidates();
        let best = self.tree.edges[self.candidates[0].0];
        Need::Chosen(
            best.action,
            if best.visits > 0 { best.total.over(best.visits) } else { self.tree.value(0) },
        )
    }

    /// The side to move in the position that needs an evaluation.
    pub fn waits_for(&self) -> Color {
        self.leaf.to_move()
    }

    /// Takes the evaluation of the planes that are still in `packed`.
    pub fn answer(&mut self, packed: &[u64], evaluation: &Evaluation, rng: &mut Random) {
        let value = Value::new(evaluation.win, evaluation.lead, self.leaf.size());
        let logits =
            ending::actions(&self.leaf, packed).map(|action| (action, evaluation.logits[action]));
        self.tree.expand(&self.path, value, logits);
        if self.path.is_empty() {
            self.choose_candidates(rng);
        }
    }

    /// The root's actions with their improved probabilities: the target to train the policy on.
    pub fn policy(&self) -> impl Iterator<Item = (u16, f32)> {
        let edges = self.tree.edges_of(0);
        edges.iter().map(|edge| edge.action).zip(self.tree.completion(0).improved_policy(edges))
    }

    /// Plays out the path. Only the move limit can stop it.
    fn walk_to_leaf(&mut self, root: &Game) -> bool {
        self.leaf.clone_from(root);
        self.path.iter().all(|&edge| {
            let mv = root.size().decode(self.tree.edges[edge].action.into());
            mv.is_some_and(|mv| self.leaf.play_freely(self.leaf.to_move(), mv).is_ok())
        })
    }

    fn choose_candidates(&mut self, rng: &mut Random) {
        let mut noise = || {
            if self.budget.explore {
                -(-rng.random_range(f32::MIN_POSITIVE..1.0).ln()).ln()
            } else {
                0.0
            }
        };
        self.candidates.clear();
        self.candidates
            .extend(self.tree.edges_of(0).iter().map(|edge| edge.prior.ln() + noise()).enumerate());
        let kept = self
            .budget
            .candidates
            .min(self.budget.simulations as usize)
            .clamp(1, self.candidates.len());
        self.candidates.select_nth_unstable_by(kept - 1, |a, b| b.1.total_cmp(&a.1));
        self.candidates.truncate(kept);
        self.first_candidates = kept;
        self.start_round();
        if kept == 1 {
            self.left = self.left.min(1);
        }
    }

    fn start_round(&mut self) {
        let count = self.candidates.len();
        self.left_in_round = count as u32
            * gumbel::visits_in_round(self.budget.simulations, self.first_candidates, count);
    }

    fn next_root_edge(&mut self) -> Option<usize> {
        self.left = self.left.checked_sub(1)?;
        if self.left_in_round == 0 {
            self.rank_candidates();
            self.candidates.truncate((self.candidates.len() / 2).max(2));
            self.start_round();
        }
        self.left_in_round -= 1;
        let last = self.candidates.len() - 1;
        Some(self.candidates[last - self.left_in_round as usize % self.candidates.len()].0)
    }

    fn rank_candidates(&mut self) {
        let completion = self.tree.completion(0);
        let score =
            |&(edge, logit): &(usize, f32)| logit + completion.bonus(&self.tree.edges[edge]);
        self.candidates.sort_unstable_by(|a, b| score(b).total_cmp(&score(a)));
    }
}

/// The numbers of the set bits, lowest first.
pub fn set_bits(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(index, mut word)| {
        std::iter::from_fn(move || {
            let bit = (word != 0).then_some(index * 64 + word.trailing_zeros() as usize);
            word &= word.wrapping_sub(1);
            bit
        })
    })
}

#[cfg(test)]
mod tests;
