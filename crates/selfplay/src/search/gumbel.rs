//! The arithmetic of Gumbel search (Danihelka et al. 2022), as pure functions of one node's edges.

use super::SearchConfig;
use super::tree::Edge;

/// Keeps equal utilities from being divided by zero.
const LEAST_RANGE: f32 = 1e-8;

/// Turns utilities into logits.
#[derive(Clone, Copy)]
pub struct Completion {
    /// The utility of a move that has no visits.
    unvisited: f32,
    /// Grows with the visits, so that the search outweighs the prior as it learns more.
    scale: f32,
}

impl Completion {
    /// `utility` is the net's own view of the node.
    pub fn of(edges: &[Edge], utility: f32, config: &SearchConfig) -> Completion {
        let (mut visits, mut most, mut weight, mut weighted) = (0, 0, 0.0, 0.0);
        for edge in edges.iter().filter(|edge| edge.visits > 0) {
            (visits, most) = (visits + edge.visits, most.max(edge.visits));
            weight += edge.prior;
            weighted += edge.prior * edge.total.utility / edge.visits as f32;
        }
        let searched = if visits > 0 { weighted / weight } else { 0.0 };
        let unvisited = (utility + visits as f32 * searched) / (1 + visits) as f32;
        let mut scale = ((config.c_visit + f64::from(most)) * config.c_scale) as f32;
        if config.rescale {
            let visited = edges.iter().filter(|edge| edge.visits > 0);
            let means = visited.map(|edge| edge.total.utility / edge.visits as f32);
            let range = means.clone().fold(unvisited, f32::max) - means.fold(unvisited, f32::min);
            scale /= range.max(LEAST_RANGE);
        }
        Completion { unvisited, scale }
    }

    /// What the search adds to a move's logit, relative to an unvisited move's.
    pub fn bonus(&self, edge: &Edge) -> f32 {
        match edge.visits {
            0 => 0.0,
            visits => self.scale * (edge.total.utility / visits as f32 - self.unvisited),
        }
    }

    /// `softmax(logit + bonus)`, one probability for each edge.
    pub fn improved_policy(self, edges: &[Edge]) -> impl Iterator<Item = f32> {
        let top = edges.iter().map(|edge| self.bonus(edge)).fold(f32::MIN, f32::max);
        let unvisited = (-top).exp();
        let weight = move |edge: &Edge| {
            edge.prior * if edge.visits == 0 { unvisited } else { (self.bonus(edge) - top).exp() }
        };
        let sum: f32 = edges.iter().map(weight).sum();
        edges.iter().map(move |edge| weight(edge) / sum)
    }

    /// The edge to visit next below the root, so that the visits follow the improved policy.
    pub fn select(self, edges: &[Edge]) -> usize {
        let begun = |edge: &Edge| (edge.visits + u32::from(edge.pending)) as f32;
        let all = 1.0 + edges.iter().map(begun).sum::<f32>();
        let lags = self.improved_policy(edges).zip(edges).map(|(it, edge)| it - begun(edge) / all);
        first_best(lags.enumerate())
    }
}

/// The place that has the highest score.
pub fn first_best(scores: impl Iterator<Item = (usize, f32)>) -> usize {
    scores.reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(0, |best| best.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Value;

    fn edge(prior: f32, visits: u32, utility: f32) -> Edge {
        Edge {
            prior,
            visits,
            total: Value { utility: utility * visits as f32, ..Value::default() },
            ..Edge::default()
        }
    }

    #[test]
    fn the_improved_policy_is_the_papers_formula() {
        let edges = [edge(0.5, 2, 0.10), edge(0.3, 1, 0.14), edge(0.2, 0, 0.0)];
        let mixed = (0.2 + 3.0 * (0.5 * 0.10 + 0.3 * 0.14) / 0.8) / 4.0;
        let weights = [(0.5, 0.10), (0.3, 0.14), (0.2, mixed)]
            .map(|(prior, q): (f32, f32)| prior * (52.0 * q).exp());
        let completion = Completion::of(&edges, 0.2, &SearchConfig::default());
        for (found, weight) in completion.improved_policy(&edges).zip(weights) {
            assert!((found - weight / weights.iter().sum::<f32>()).abs() < 1e-5);
        }
    }
}
