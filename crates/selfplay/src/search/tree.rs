//! The nodes and edges of one search.

use std::ops::Range;

use super::Value;
use super::gumbel::Completion;
use super::puct::most_promising;

/// The least prior, so that any move can still be found and every logarithm is finite.
const LEAST_PRIOR: f32 = 1e-20;

/// A move from a node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edge {
    pub action: u16,
    /// The net's probability, among the moves that are searched.
    pub prior: f32,
    pub visits: u32,
    /// The sum over those visits, for the side that makes the move, and that of the squared utilities.
    pub total: Value,
    pub squares: f32,
    /// The node that it leads to; 0, the root, until it has one.
    pub child: u32,
}

struct Node {
    /// None at the end of the game.
    edges: Range<usize>,
    value: Value,
}

/// Node 0 is the root, and its edges come first.
#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

impl Tree {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn value(&self, node: usize) -> Value {
        self.nodes[node].value
    }

    pub fn edges_of(&self, node: usize) -> &[Edge] {
        &self.edges[self.nodes[node].edges.clone()]
    }

    pub fn completion(&self, node: usize) -> Completion {
        Completion::of(self.edges_of(node), self.value(node).utility)
    }

    /// Becomes the part of `source` from one node down.
    pub fn copy_subtree(&mut self, source: &Tree, root: usize) {
        self.clear();
        self.copy_node(source, root);
        // The copied edges are the queue of nodes still to copy.
        let mut next = 0;
        while let Some(&Edge { child, .. }) = self.edges.get(next) {
            if child != 0 {
                self.edges[next].child = self.nodes.len() as u32;
                self.copy_node(source, child as usize);
            }
            next += 1;
        }
    }

    fn copy_node(&mut self, source: &Tree, node: usize) {
        let start = self.edges.len();
        self.edges.extend_from_slice(source.edges_of(node));
        self.nodes.push(Node { edges: start..self.edges.len(), value: source.value(node) });
    }

    /// Lists the edges from a root edge down to one without a node, or to the end of the game.
    /// In that case it returns the end's value.
    pub fn descend(&self, mut edge: usize, path: &mut Vec<usize>) -> Option<Value> {
        path.clear();
        loop {
            path.push(edge);
            match self.edges[edge].child as usize {
                0 => return None,
                node if self.nodes[node].edges.is_empty() => return Some(self.value(node)),
                node => {
                    edge = self.nodes[node].edges.start
                        + most_promising(self.edges_of(node), self.value(node).utility)
                }
            }
        }
    }

    /// Adds the node at the end of a path, with each action's logit.
    pub fn expand(
        &mut self,
        path: &[usize],
        value: Value,
        logits: impl Iterator<Item = (usize, f32)>,
    ) {
        let start = self.edges.len();
        self.edges.extend(logits.map(|(action, prior)| Edge {
            action: action as u16,
            prior,
            ..Edge::default()
        }));
        let edges = &mut self.edges[start..];
        let top = edges.iter().map(|edge| edge.prior).fold(f32::MIN, f32::max);
        edges.iter_mut().for_each(|edge| edge.prior = (edge.prior - top).exp().max(LEAST_PRIOR));
        let sum: f32 = edges.iter().map(|edge| edge.prior).sum();
        edges.iter_mut().for_each(|edge| edge.prior /= sum);

        if let Some(&last) = path.last() {
            self.edges[last].child = self.nodes.len() as u32;
        }
        self.nodes.push(Node { edges: start..self.edges.len(), value });
        self.back_up(path, value);
    }

    /// Counts a visit along a path. `value` is for the side to move at its end.
    pub fn back_up(&mut self, path: &[usize], mut value: Value) {
        for &edge in path.iter().rev() {
            value = -value;
            self.edges[edge].visits += 1;
            self.edges[edge].total += value;
            self.edges[edge].squares += value.utility * value.utility;
        }
    }
}
