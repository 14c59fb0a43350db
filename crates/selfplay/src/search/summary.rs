//! What a search has found so far.

use super::tree::Edge;
use super::{Search, Value, puct};

/// A root move, for the side that makes it.
pub struct Line {
    /// The move, and the best play after it.
    pub actions: Vec<u16>,
    pub visits: u32,
    /// The net's own probability, without the search's softening.
    pub prior: f32,
    pub value: Value,
    /// How much lower more search may yet find its value.
    doubt: f32,
}

impl Line {
    /// A win rate that more search is unlikely to go below.
    pub fn least_win_rate(&self) -> f32 {
        (self.value.win_rate() - self.doubt / 2.0).max(0.0)
    }
}

impl Search {
    /// The root's own, and those below it.
    pub fn visits(&self) -> u32 {
        if self.tree.is_empty() {
            return 0;
        }
        1 + self.tree.edges_of(0).iter().map(|edge| edge.visits).sum::<u32>()
    }

    /// Whether so many more visits could not make another move the most visited.
    pub fn is_decided(&self, more: u32) -> bool {
        let edges = self.tree.edges_of(0);
        let best = puct::ranked(edges)[0];
        let others = edges.iter().enumerate().filter(|&(edge, _)| edge != best);
        others.into_iter().all(|(_, other)| other.visits.saturating_add(more) < edges[best].visits)
    }

    /// The best move, and the others that have a visit, best first.
    pub fn lines(&self) -> Vec<Line> {
        let edges = self.tree.edges_of(0);
        let ranked = puct::ranked(edges).into_iter().map(|edge| &edges[edge]).enumerate();
        let unsoftened = |edge: &Edge| edge.prior.powf(self.sharpness().recip());
        let total: f32 = edges.iter().map(unsoftened).sum();
        let line = |(_, edge): (usize, &Edge)| Line {
            actions: std::iter::successors(Some(edge), |edge| self.best_after(edge))
                .map(|edge| edge.action)
                .collect(),
            visits: edge.visits,
            prior: unsoftened(edge) / total,
            value: self.value_of(edge),
            doubt: if edge.visits > 0 { puct::doubt(edge) } else { 2.0 },
        };
        ranked.take_while(|(rank, edge)| *rank == 0 || edge.visits > 0).map(line).collect()
    }

    fn best_after(&self, edge: &Edge) -> Option<&Edge> {
        let edges = if edge.child == 0 { &[] } else { self.tree.edges_of(edge.child as usize) };
        edges.iter().filter(|edge| edge.visits > 0).max_by_key(|edge| edge.visits)
    }

    /// A root edge's mean, or the root's own value while it has no visit.
    pub(super) fn value_of(&self, edge: &Edge) -> Value {
        if edge.visits > 0 { edge.total.over(edge.visits) } else { self.tree.value(0) }
    }
}
