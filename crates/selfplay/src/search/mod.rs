//! Tree search: PUCT, with Gumbel search at the root for self-play. It asks for one evaluation at a time and
//! takes the answer later, so batching lives outside it, and it never sees a tensor.

mod cache;
mod ending;
mod gumbel;
mod halving;
mod puct;
mod summary;
mod tree;
mod value;

pub use cache::Cache;
pub use ending::Ending;
pub use summary::Line;
pub use value::Value;

use tianyuan_rules::{Game, Points, Size};

use crate::Random;
use crate::net::write_input;
use halving::Halving;
use tree::Tree;

/// A tree of so many edges takes 256 MiB, and stops growing.
const MOST_EDGES: usize = 1 << 23;

/// Anything that judges positions.
pub trait Evaluator {
    /// `inputs` holds one position for each evaluation, as [`write_input`] wrote it.
    fn evaluate(&mut self, size: Size, inputs: &[u64], evaluations: &mut [Evaluation]);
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
    /// For each point, the logit of owning it at the end.
    pub ownership: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
pub enum Budget {
    /// Self-play: so many visits below the root, shared among moves sampled from the prior.
    Sampled { simulations: u32, candidates: usize },
    /// The best move that it finds until the root has so many visits, counting the root's own and
    /// those of a kept subtree. With one, the prior decides.
    Best { visits: u32 },
}

/// What a search needs next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// An [`answer`](Search::answer) for the input that it has written.
    Evaluation,
    /// Nothing: this is its move, and the position's value.
    Chosen(u16, Value),
}

pub struct Search {
    komi: Points,
    budget: Budget,
    tree: Tree,
    /// Memory for the next tree.
    spare: Tree,
    halving: Halving,
    is_halving: bool,
    /// Root moves that [`Budget::Best`] leaves alone.
    avoided: Vec<u16>,
    /// The way to the position that waits for its evaluation, and that position.
    path: Vec<usize>,
    leaf: Game,
}

impl Search {
    pub fn new(like: &Game, komi: Points) -> Search {
        Search {
            komi,
            budget: Budget::Best { visits: 1 },
            tree: Tree::default(),
            spare: Tree::default(),
            halving: Halving::default(),
            is_halving: false,
            avoided: Vec::new(),
            path: Vec::new(),
            leaf: like.clone(),
        }
    }

    /// Forgets the tree, to search another position.
    pub fn clear(&mut self, komi: Points) {
        self.komi = komi;
        self.tree.clear();
        self.avoided.clear();
    }

    /// As [`Search::clear`], and the new root will not have these moves, unless it has no others.
    pub fn clear_avoiding(&mut self, komi: Points, actions: &[u16]) {
        self.clear(komi);
        self.avoided.extend(actions);
    }

    /// Moves the root on by one move, and keeps what it knows from there.
    pub fn follow(&mut self, action: u16) {
        let edges = if self.tree.is_empty() { &[] } else { self.tree.edges_of(0) };
        let child =
            edges.iter().find(|edge| edge.action == action).map_or(0, |edge| edge.child as usize);
        if child == 0 || self.tree.edges_of(child).is_empty() {
            return self.clear(self.komi);
        }
        self.spare.copy_subtree(&self.tree, child);
        std::mem::swap(&mut self.tree, &mut self.spare);
        self.avoided.clear();
    }

    pub fn set_budget(&mut self, budget: Budget) {
        (self.budget, self.is_halving) = (budget, false);
    }

    /// Whether the search sees nothing left to play for. It writes the game's input.
    pub fn is_finished(game: &Game, komi: Points, input: &mut [u64]) -> bool {
        write_input(game, komi, input);
        ending::is_finished(game, input)
    }

    /// Searches until it needs an evaluation, whose input it writes, or has its move. `root` must be
    /// the tree's position.
    pub fn advance(&mut self, root: &Game, input: &mut [u64], rng: &mut Random) -> Need {
        if self.tree.is_empty() {
            self.path.clear();
            self.leaf.clone_from(root);
            write_input(root, self.komi, input);
            return Need::Evaluation;
        }
        while let Some(edge) = self.next_root_edge(rng) {
            if let Some(known) = self.tree.descend(edge, &mut self.path) {
                self.tree.back_up(&self.path, known);
                continue;
            }
            if self.walk_to_leaf(root) && !Search::is_finished(&self.leaf, self.komi, input) {
                return Need::Evaluation;
            }
            let value = Ending::of(&self.leaf, self.komi).value_for(self.leaf.to_move());
            self.tree.expand(&self.path, value, std::iter::empty());
        }
        let best = self.tree.edges[match self.budget {
            Budget::Sampled { .. } => self.halving.best(),
            Budget::Best { .. } => puct::ranked(self.tree.edges_of(0))[0],
        }];
        Need::Chosen(best.action, self.value_of(&best))
    }

    /// Takes the evaluation of the position that is still in `input`.
    pub fn answer(&mut self, input: &[u64], evaluation: &Evaluation) {
        let value = Value::new(evaluation.win, evaluation.lead, self.leaf.size());
        let sharpness = self.sharpness();
        let logit = |action: usize| (action, sharpness * evaluation.logits[action]);
        let actions = ending::actions(&self.leaf, input);
        if self.path.is_empty() && !self.avoided.is_empty() {
            let mut allowed: Vec<_> =
                actions.filter(|&action| !self.avoided.contains(&(action as u16))).collect();
            allowed.extend(allowed.is_empty().then_some(self.leaf.size().points()));
            return self.tree.expand(&self.path, value, allowed.into_iter().map(logit));
        }
        self.tree.expand(&self.path, value, actions.map(logit));
    }

    /// The root's actions with their improved probabilities: the target to train the policy on.
    pub fn policy(&self) -> impl Iterator<Item = (u16, f32)> {
        let edges = self.tree.edges_of(0);
        edges.iter().map(|edge| edge.action).zip(self.tree.completion(0).improved_policy(edges))
    }

    /// What the net's logits are multiplied by in the tree.
    fn sharpness(&self) -> f32 {
        if matches!(self.budget, Budget::Best { .. }) { puct::SHARPNESS } else { 1.0 }
    }

    /// Plays out the path. Only the move limit can stop it.
    fn walk_to_leaf(&mut self, root: &Game) -> bool {
        self.leaf.clone_from(root);
        self.path.iter().all(|&edge| {
            let mv = root.size().decode(self.tree.edges[edge].action.into());
            mv.is_some_and(|mv| self.leaf.play_freely(self.leaf.to_move(), mv).is_ok())
        })
    }

    fn next_root_edge(&mut self, rng: &mut Random) -> Option<usize> {
        match self.budget {
            Budget::Sampled { simulations, candidates } => {
                if !std::mem::replace(&mut self.is_halving, true) {
                    self.halving.start(&self.tree, simulations, candidates, rng);
                }
                self.halving.next(&self.tree)
            }
            Budget::Best { visits } => (self.visits() < visits
                && self.tree.edges.len() < MOST_EDGES)
                .then(|| puct::most_promising(self.tree.edges_of(0), self.tree.value(0).utility)),
        }
    }
}

#[cfg(test)]
mod golden;
#[cfg(test)]
mod tests;
