//! Tree search: PUCT, with Gumbel search at the root for self-play.
//!
//! A [`Search`] hands out positions and takes their evaluations later, so batching lives outside it.
//! Legality and the game's end come from the rules.
//!
//! ```
//! use tianyuan_rules::{Game, Rules};
//! use tianyuan_selfplay::search::{Budget, Evaluation, Scoring, Search, SearchConfig, Step};
//!
//! let game = Game::new("5".parse()?, Rules::default());
//! let scoring = Scoring::of(&game, "0.5".parse()?, 0);
//! let mut search = Search::new(SearchConfig::default(), &game, scoring, 0);
//! search.set_budget(Budget::Puct { visits: 50 });
//! while let Step::Evaluate(leaf) = search.step() {
//!     let (id, logits) = (leaf.id, vec![0.0; leaf.game.size().actions()]);
//!     search.answer(id, &Evaluation { logits, ..Evaluation::default() });
//! }
//! assert_eq!(search.visits(), 50);
//! # anyhow::Ok(())
//! ```

mod config;
mod ending;
mod gumbel;
mod halving;
mod leaves;
mod noisy;
mod paper_halving;
mod puct;
mod scoring;
mod summary;
mod tree;
mod value;

pub use config::{Halving, Interior, SearchConfig};
pub use ending::{Ending, counted_area, is_finished, stones_on_board};
pub use leaves::{Leaf, LeafId};
pub use scoring::Scoring;
pub use summary::Line;
pub use value::{Evaluation, Value};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tianyuan_rules::{Game, IllegalMove, Move};

use halving::Rounds;
use leaves::Leaves;
use noisy::NoisyRoot;
use paper_halving::PaperHalving;
use tree::{Descent, Tree};

/// A tree of so many edges takes 256 MiB, and stops growing.
const MOST_EDGES: usize = 1 << 23;
/// The most leaves that a search has out at once.
pub const MOST_LEAVES: usize = 1024;

/// How the root is searched, and for how long.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    /// Gumbel search with sequential halving, for self-play.
    Gumbel {
        /// The visits below the root.
        simulations: u32,
        /// The moves, sampled from the prior, that share them.
        candidates: usize,
    },
    /// PUCT with Dirichlet noise at the root, for self-play as AlphaZero has it.
    NoisyPuct {
        /// The visits below the root, beside those of a kept subtree.
        simulations: u32,
        /// Whether the move is drawn by its visits, and is not the most visited.
        samples: bool,
    },
    /// PUCT, for the best move that it can find.
    Puct {
        /// The root's visits, counting its own and those of a kept subtree. With one, the prior decides.
        visits: u32,
    },
    /// PUCT for a review. Half of the visits go to the move that was played, so that it is known as
    /// well as all the others together. It must have been [required](Search::require).
    Review {
        /// As for [`Budget::Puct`]. A kept subtree that lacks the move may take it past them.
        visits: u32,
    },
    /// Only the pass, to learn what passing would cost. The root may have none.
    Pass {
        /// The visits that the pass is to have.
        visits: u32,
    },
}

/// What a search needs next.
pub enum Step<'a> {
    /// An [`answer`](Search::answer) for this leaf. It may be asked for more leaves first.
    Evaluate(Leaf<'a>),
    /// The answers for the leaves that are out.
    Wait,
    /// Nothing: its budget is spent.
    Done,
}

/// A tree over one position.
pub struct Search {
    config: SearchConfig,
    root: Game,
    scoring: Scoring,
    budget: Budget,
    tree: Tree,
    /// Memory for the next tree.
    spare: Tree,
    rounds: Rounds,
    paper_halving: PaperHalving,
    /// The caller's own Gumbel noise for this root, by action.
    given_noise: Vec<f32>,
    noisy: NoisyRoot,
    /// Whether the root's noise has been drawn for this budget.
    has_noise: bool,
    /// Root actions that are left alone.
    avoided: Vec<u16>,
    /// One that the root has, even if pruning would leave it out.
    required: Option<u16>,
    keeps_owners: bool,
    /// The net's logits at the root. A kept subtree has none until it asks again.
    ownership: Option<Vec<f32>>,
    leaves: Leaves,
    /// The latest descent, and the position at its end.
    path: Vec<usize>,
    position: Game,
    rng: Xoshiro256PlusPlus,
}

impl Search {
    /// A search of a game that is not over. The seed is for the noise of Gumbel search.
    pub fn new(config: SearchConfig, root: &Game, scoring: Scoring, seed: u64) -> Search {
        Search {
            config,
            root: root.clone(),
            scoring,
            budget: Budget::Puct { visits: 1 },
            tree: Tree::default(),
            spare: Tree::default(),
            rounds: Rounds::default(),
            paper_halving: PaperHalving::default(),
            given_noise: Vec::new(),
            noisy: NoisyRoot::default(),
            has_noise: false,
            avoided: Vec::new(),
            required: None,
            keeps_owners: false,
            ownership: None,
            leaves: Leaves::default(),
            path: Vec::new(),
            position: root.clone(),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        }
    }

    /// The same, but it keeps each position's ownership for [`Search::ownership_after`].
    pub fn keeping_ownership(self) -> Search {
        Search { keeps_owners: true, ..self }
    }

    /// Has the root search a legal move, even one that pruning would leave out.
    pub fn require(&mut self, mv: Move) {
        let action = self.root.size().action(mv).map(|action| action as u16);
        if !self.tree.is_empty() && self.tree.edges_of(0).iter().all(|it| Some(it.action) != action)
        {
            self.forget();
        }
        self.required = action;
    }

    /// Turns to another position, and forgets any leaves that are out. The root will not have the
    /// `avoided` moves, but passes if it has no others.
    pub fn reset(&mut self, root: &Game, scoring: Scoring, avoided: &[Move]) {
        self.root.clone_from(root);
        self.scoring = scoring;
        self.forget();
        self.avoided.extend(avoided.iter().filter_map(|&mv| Some(root.size().action(mv)? as u16)));
    }

    /// Drops its tree, and stays at its position.
    pub fn forget(&mut self) {
        self.tree.clear();
        self.leave_root();
    }

    /// Plays a move at the root, and keeps what it knows from there unless leaves are out.
    pub fn follow(&mut self, mv: Move) -> Result<(), IllegalMove> {
        self.scoring.play(&mut self.root, mv)?;
        let child = self.root.size().action(mv).and_then(|action| self.tree.child(action as u16));
        match child.filter(|_| self.leaves.out() == 0) {
            Some(child) => {
                self.spare.copy_subtree(&self.tree, child);
                std::mem::swap(&mut self.tree, &mut self.spare);
            }
            None => self.tree.clear(),
        }
        self.leave_root();
        Ok(())
    }

    /// Says how far to search from now on.
    pub fn set_budget(&mut self, budget: Budget) {
        (self.budget, self.has_noise) = (budget, false);
    }

    /// Gives Gumbel search its noise at this root, one number for each action, in place of its own.
    pub fn set_noise(&mut self, noise: Vec<f32>) {
        self.given_noise = noise;
    }

    /// Searches until it needs an evaluation, or has spent its budget.
    pub fn step(&mut self) -> Step<'_> {
        let is_puct = matches!(self.budget, Budget::Puct { .. } | Budget::Review { .. });
        if self.tree.is_empty() || is_puct && self.ownership.is_none() {
            return if self.leaves.out() == 0 { self.hand_out_root() } else { Step::Wait };
        }
        while self.leaves.out() < MOST_LEAVES
            && self.tree.collisions() <= self.leaves.out()
            && let Some(edge) = self.next_root_edge()
        {
            match self.tree.descend(edge, &mut self.path, &self.config) {
                Descent::Terminal(value) => self.tree.back_up(&self.path, value),
                Descent::Collision => self.tree.collide(&self.path),
                Descent::Unexpanded => {
                    if let Some((id, scoring)) = self.open_leaf() {
                        return Step::Evaluate(Leaf { id, game: &self.position, scoring });
                    }
                }
            }
        }
        if self.leaves.out() == 0 { Step::Done } else { Step::Wait }
    }

    /// Takes a leaf's evaluation. Leaves may be answered in any order.
    ///
    /// # Panics
    /// If the leaf is not out, or the evaluation lacks a logit for some action.
    pub fn answer(&mut self, id: LeafId, evaluation: &Evaluation) {
        let leaf = self.leaves.remove(id);
        if leaf.path.is_empty() {
            self.ownership = Some(evaluation.ownership.clone());
            if !self.tree.is_empty() {
                return;
            }
        }
        let value = self.config.value(evaluation.win, evaluation.lead, self.root.size());
        let scale = (self.config.policy_temperature as f32).recip();
        let logit = |&action: &u16| (action, scale * evaluation.logits[usize::from(action)]);
        self.tree.remove_virtual_loss(&leaf.path);
        self.tree.expand(&leaf.path, value, leaf.actions.iter().map(logit));
        let logits = evaluation.ownership.iter().copied().chain(std::iter::repeat(0.0));
        self.keep_owners(logits.map(value::share));
    }

    /// The leaves that wait for their answers.
    pub fn leaves_out(&self) -> usize {
        self.leaves.out()
    }

    /// Those of the node that has just been added.
    fn keep_owners(&mut self, shares: impl Iterator<Item = f32>) {
        if self.keeps_owners {
            let shares = shares.take(self.root.size().points());
            self.tree.owners.extend(shares.map(|share| (127.0 * share).round() as i8));
        }
    }

    fn leave_root(&mut self) {
        self.required = None;
        self.avoided.clear();
        self.given_noise.clear();
        self.leaves.clear();
        (self.ownership, self.has_noise) = (None, false);
    }

    fn hand_out_root(&mut self) -> Step<'_> {
        let (id, leaf) = self.leaves.add();
        leaf.path.clear();
        let alive = self.config.pruning.then(|| self.root.pass_alive());
        ending::list_actions(&self.root, alive.as_ref(), &mut leaf.actions);
        leaf.actions.retain(|action| !self.avoided.contains(action));
        if let Some(action) = self.required
            && let Err(place) = leaf.actions.binary_search(&action)
        {
            leaf.actions.insert(place, action);
        }
        if leaf.actions.is_empty() {
            leaf.actions.push(self.root.size().points() as u16);
        }
        Step::Evaluate(Leaf { id, game: &self.root, scoring: self.scoring })
    }

    /// Plays out the path. If that ends the game, it is counted at once, and there is no leaf.
    fn open_leaf(&mut self) -> Option<(LeafId, Scoring)> {
        let (game, size, mut scoring) = (&mut self.position, self.root.size(), self.scoring);
        game.clone_from(&self.root);
        // Only the move limit can stop it.
        let is_reached = self.path.iter().all(|&edge| {
            let mv = size.decode(self.tree.edges[edge].action.into());
            mv.is_some_and(|mv| scoring.play(game, mv).is_ok())
        });
        let goes_on = is_reached && !ending::has_stopped(game, scoring);
        let alive = (goes_on && self.config.pruning).then(|| game.pass_alive());
        if !goes_on || alive.as_ref().is_some_and(|alive| ending::covers_board(alive, size)) {
            let (ending, mover) = (Ending::of(game, scoring), game.to_move());
            let (win, lead) = ending.for_side(mover);
            self.tree.expand(&self.path, self.config.value(win, lead, size), std::iter::empty());
            let has = |color, point| f32::from(ending.area[color].contains(point));
            self.keep_owners(size.iter().map(|it| has(mover, it) - has(mover.opponent(), it)));
            return None;
        }
        let (id, leaf) = self.leaves.add();
        ending::list_actions(game, alive.as_ref(), &mut leaf.actions);
        self.tree.add_virtual_loss(&self.path);
        std::mem::swap(&mut leaf.path, &mut self.path);
        Some((id, scoring))
    }

    fn next_by_puct(&self, visits: u32) -> Option<usize> {
        let (reached, out) = (self.visits(), self.leaves.out() as u32);
        // A small tree knows too little to choose many leaves well.
        let has_room = out <= reached / 2 && self.tree.edges.len() < MOST_EDGES;
        let (edges, utility) = (self.tree.edges_of(0), self.tree.value(0).utility);
        (reached + out < visits && has_room).then(|| puct::select(edges, utility, &self.config))
    }

    /// The noise makes the candidates a sample, without replacement, from the root's prior.
    fn start_halving(&mut self, simulations: u32, candidates: usize) {
        let mut draw = || -(-self.rng.random_range(f32::MIN_POSITIVE..1.0).ln()).ln();
        let logits = self.tree.edges_of(0).iter().map(|edge| {
            let given = self.given_noise.get(usize::from(edge.action)).copied();
            edge.prior.ln() + given.unwrap_or_else(&mut draw)
        });
        match self.config.halving {
            Halving::Rounds => self.rounds.start(logits, simulations, candidates),
            Halving::Paper => self.paper_halving.start(logits, simulations, candidates),
        }
    }

    fn next_root_edge(&mut self) -> Option<usize> {
        match self.budget {
            Budget::Gumbel { simulations, candidates } => {
                if !std::mem::replace(&mut self.has_noise, true) {
                    self.start_halving(simulations, candidates);
                }
                match self.config.halving {
                    Halving::Rounds => self.rounds.next(&self.tree, &self.config),
                    Halving::Paper => self.paper_halving.next(&self.tree, &self.config),
                }
            }
            Budget::NoisyPuct { simulations, .. } => {
                if !std::mem::replace(&mut self.has_noise, true) {
                    let visits = self.visits() + simulations;
                    self.noisy = NoisyRoot::start(&mut self.tree, visits, &mut self.rng);
                }
                self.next_by_puct(self.noisy.visits)
            }
            Budget::Puct { visits } => self.next_by_puct(visits),
            Budget::Review { visits } => {
                let (edges, out) = (self.tree.edges_of(0), self.leaves.out() as u32);
                let played = edges.iter().position(|edge| Some(edge.action) == self.required)?;
                let has = edges[played].visits + u32::from(edges[played].pending);
                let owed = visits.div_ceil(2).saturating_sub(has);
                let has_room = out <= has / 2 && self.tree.edges.len() < MOST_EDGES;
                // PUCT goes first, since its own visits to the move count too.
                self.next_by_puct(visits - owed).or((owed > 0 && has_room).then_some(played))
            }
            Budget::Pass { visits } => {
                let (place, last) = self.tree.edges_of(0).iter().enumerate().next_back()?;
                let is_pass = usize::from(last.action) == self.root.size().points();
                (is_pass && last.visits + u32::from(last.pending) < visits).then_some(place)
            }
        }
    }
}

#[cfg(test)]
mod golden;
#[cfg(test)]
mod tests;
