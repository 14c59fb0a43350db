//! Sequential halving as mctx has it. Each simulation goes to the best move among those that have had
//! a certain number of visits, and a schedule gives that number.

use super::SearchConfig;
use super::gumbel::first_best;
use super::tree::Tree;

#[derive(Default)]
pub struct PaperHalving {
    /// For each root edge, its logit with its noise, and the visits that this search has given it.
    edges: Vec<(f32, u32)>,
    /// That number for each simulation that is left, the last one first.
    schedule: Vec<u32>,
}

impl PaperHalving {
    pub fn start(
        &mut self,
        logits: impl Iterator<Item = f32>,
        simulations: u32,
        candidates: usize,
    ) {
        self.edges.clear();
        self.edges.extend(logits.map(|logit| (logit, 0)));
        let (simulations, mut kept) = (simulations as usize, candidates.min(self.edges.len()));
        let (rounds, mut visits) = (kept.next_power_of_two().ilog2().max(1) as usize, 0);
        self.schedule.clear();
        while self.schedule.len() < simulations {
            for _ in 0..(simulations / (rounds * kept)).max(1) {
                self.schedule.extend(std::iter::repeat_n(visits, kept));
                visits += 1;
            }
            kept = (kept / 2).max(2).min(kept);
        }
        self.schedule.truncate(simulations);
        self.schedule.reverse();
    }

    /// The edge to visit next, or none while a leaf is out, and once all simulations are spent.
    pub fn next(&mut self, tree: &Tree, config: &SearchConfig) -> Option<usize> {
        if tree.edges_of(0).iter().any(|edge| edge.pending > 0) {
            return None;
        }
        let visits = self.schedule.pop()?;
        let edge = self.best_with(visits, tree, config);
        self.edges[edge].1 += 1;
        Some(edge)
    }

    pub fn best(&self, tree: &Tree, config: &SearchConfig) -> usize {
        self.best_with(self.edges.iter().map(|edge| edge.1).max().unwrap_or(0), tree, config)
    }

    fn best_with(&self, visits: u32, tree: &Tree, config: &SearchConfig) -> usize {
        let completion = tree.completion(0, config);
        let edges = self.edges.iter().enumerate().filter(|(_, edge)| edge.1 == visits);
        first_best(edges.map(|(at, edge)| (at, edge.0 + completion.bonus(&tree.edges[at]))))
    }
}
