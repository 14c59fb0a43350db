//! Sequential halving at the root: a few sampled moves share the visits, and the worse half drops out
//! after each round.

use super::SearchConfig;
use super::tree::Tree;

#[derive(Default)]
pub struct Rounds {
    /// The root edges that are still in the running, each with its logit and noise.
    candidates: Vec<(usize, f32)>,
    rounds: u32,
    simulations: u32,
    /// The simulations that no round has claimed yet.
    left: u32,
    /// The visits that each candidate must have when this round ends. Those of a kept subtree count.
    wanted: u32,
}

impl Rounds {
    /// `logits` are the root edges', with their noise. The best of them are the candidates.
    pub fn start(
        &mut self,
        logits: impl Iterator<Item = f32>,
        simulations: u32,
        candidates: usize,
    ) {
        self.candidates.clear();
        self.candidates.extend(logits.enumerate());
        // With no visits left for a second round, it would choose by the noise in the values.
        let kept = candidates.min(simulations as usize / 2).max(2).min(self.candidates.len());
        self.candidates.select_nth_unstable_by(kept - 1, |a, b| b.1.total_cmp(&a.1));
        self.candidates.truncate(kept);
        self.rounds = kept.next_power_of_two().ilog2().max(1);
        self.simulations = if kept == 1 { simulations.min(1) } else { simulations };
        (self.left, self.wanted) = (self.simulations, 0);
        self.start_round();
    }

    /// Whether there were simulations left for it.
    fn start_round(&mut self) -> bool {
        let count = self.candidates.len() as u32;
        let each = (self.simulations / (self.rounds * count)).max(1).min(self.left / count);
        (self.left, self.wanted) = (self.left - each * count, self.wanted + each);
        each > 0
    }

    /// The edge to visit next, or none while a round waits for its leaves, and once
    /// [`Rounds::best`] is known.
    pub fn next(&mut self, tree: &Tree, config: &SearchConfig) -> Option<usize> {
        loop {
            let mut edges = self.candidates.iter().map(|&(edge, _)| edge);
            let begun = |edge: usize| tree.edges[edge].visits + u32::from(tree.edges[edge].pending);
            if let Some(edge) = edges.clone().find(|&edge| begun(edge) < self.wanted) {
                return Some(edge);
            }
            if edges.any(|edge| tree.edges[edge].pending > 0) {
                return None;
            }
            let completion = tree.completion(0, config);
            let score = |&(edge, logit): &(usize, f32)| logit + completion.bonus(&tree.edges[edge]);
            self.candidates.sort_unstable_by(|a, b| score(b).total_cmp(&score(a)));
            self.candidates.truncate((self.candidates.len() / 2).max(2));
            if !self.start_round() {
                return None;
            }
        }
    }

    pub fn best(&self) -> usize {
        self.candidates[0].0
    }
}
