//! The nodes and edges of one search.

use std::ops::Range;

use super::gumbel::Completion;
use super::{Interior, SearchConfig, Value, puct};

/// The least prior, so that any move can still be found and every logarithm is finite.
const LEAST_PRIOR: f32 = 1e-20;

/// A move from a node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edge {
    pub action: u16,
    /// The descents through it that have no value yet. Each counts as a virtual loss.
    pub pending: u16,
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

/// Where a descent ends.
pub enum Descent {
    /// At an edge without a node.
    Unexpanded,
    /// At such an edge, whose leaf is out already.
    Collision,
    /// At the end of the game, which has this value.
    Terminal(Value),
}

/// Node 0 is the root, and its edges come first.
#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// The paths of the collisions since the last answer, end to end, and their number.
    collided: Vec<usize>,
    collisions: usize,
    /// If they are kept: each node's owners for its side to move, in 127ths, one board after another.
    pub owners: Vec<i8>,
}

impl Tree {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
        self.collided.clear();
        self.collisions = 0;
        self.owners.clear();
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

    pub fn completion(&self, node: usize, config: &SearchConfig) -> Completion {
        Completion::of(self.edges_of(node), self.value(node).utility, config)
    }

    /// The node after a root action, if it has one and the game goes on there.
    pub fn child(&self, action: u16) -> Option<usize> {
        let edges = &self.edges[self.nodes.first()?.edges.clone()];
        let child = edges.iter().find(|edge| edge.action == action)?.child as usize;
        (child != 0 && !self.edges_of(child).is_empty()).then_some(child)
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
        self.owners.extend_from_slice(source.owners_of(node));
    }

    fn owners_of(&self, node: usize) -> &[i8] {
        let points = self.owners.len() / self.nodes.len();
        &self.owners[node * points..][..points]
    }

    /// Adds the owners at the end of each visit through a root edge to `sums`, for the root's side.
    pub fn add_owners(&self, edge: &Edge, sums: &mut [f32]) {
        let mut pending = vec![(edge, -1.0 / 127.0)];
        while let Some((edge, scale)) = pending.pop() {
            let (node, before) = (edge.child as usize, pending.len());
            pending.extend(
                self.edges_of(node).iter().filter(|it| it.visits > 0).map(|it| (it, -scale)),
            );
            let ended = edge.visits - pending[before..].iter().map(|it| it.0.visits).sum::<u32>();
            for (sum, &owner) in sums.iter_mut().zip(self.owners_of(node)) {
                *sum += scale * ended as f32 * f32::from(owner);
            }
        }
    }

    /// Lists the edges from a root edge down to one without a node, or to the end of the game.
    pub fn descend(
        &self,
        mut edge: usize,
        path: &mut Vec<usize>,
        config: &SearchConfig,
    ) -> Descent {
        path.clear();
        loop {
            path.push(edge);
            match self.edges[edge].child as usize {
                0 if self.edges[edge].pending > 0 => return Descent::Collision,
                0 => return Descent::Unexpanded,
                node if self.nodes[node].edges.is_empty() => {
                    return Descent::Terminal(self.value(node));
                }
                node => edge = self.nodes[node].edges.start + self.select(node, config),
            }
        }
    }

    fn select(&self, node: usize, config: &SearchConfig) -> usize {
        match config.interior {
            Interior::Puct => puct::select(self.edges_of(node), self.value(node).utility, config),
            Interior::Gumbel => self.completion(node, config).select(self.edges_of(node)),
        }
    }

    pub fn add_virtual_loss(&mut self, path: &[usize]) {
        path.iter().for_each(|&edge| self.edges[edge].pending += 1);
    }

    /// Steers the next descents further away from a leaf that is out, until any answer comes.
    pub fn collide(&mut self, path: &[usize]) {
        self.add_virtual_loss(path);
        self.collided.extend(path);
        self.collisions += 1;
    }

    pub fn collisions(&self) -> usize {
        self.collisions
    }

    /// That of an answered leaf, and those of all collisions.
    pub fn remove_virtual_loss(&mut self, path: &[usize]) {
        path.iter().chain(&self.collided).for_each(|&edge| self.edges[edge].pending -= 1);
        self.collided.clear();
        self.collisions = 0;
    }

    /// Adds the node at the end of a path, with each action's logit.
    pub fn expand(
        &mut self,
        path: &[usize],
        value: Value,
        logits: impl Iterator<Item = (u16, f32)>,
    ) {
        let start = self.edges.len();
        self.edges.extend(logits.map(|(action, prior)| Edge { action, prior, ..Edge::default() }));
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
