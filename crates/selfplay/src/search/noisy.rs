//! AlphaZero's root for self-play: Dirichlet noise in the prior, and a move that is drawn by its visits.

use rand::{Rng, RngExt};

use super::tree::{Edge, Tree};

/// The sum of the moves' concentrations: AlphaZero's 0.03 for each point of 19×19.
const CONCENTRATION: f32 = 10.83;
/// The noise's share of the prior.
const WEIGHT: f32 = 0.25;

#[derive(Default)]
pub struct NoisyRoot {
    /// Those that the root is to reach.
    pub visits: u32,
    /// From 0 to 1. It draws the move.
    lot: f32,
}

impl NoisyRoot {
    /// Mixes the noise into the root's prior. It is drawn by stick breaking (Sethuraman 1994).
    pub fn start(tree: &mut Tree, visits: u32, rng: &mut impl Rng) -> NoisyRoot {
        let (count, mut left) = (tree.edges_of(0).len(), WEIGHT);
        let edges = &mut tree.edges[..count];
        edges.iter_mut().for_each(|edge| edge.prior *= 1.0 - WEIGHT);
        while left > 1e-4 {
            let rest = left * rng.random::<f32>().powf(CONCENTRATION.recip());
            edges[rng.random_range(0..count)].prior += left - rest;
            left = rest;
        }
        NoisyRoot { visits, lot: rng.random() }
    }

    /// The root edge to play.
    pub fn choice(&self, edges: &[Edge], samples: bool) -> usize {
        let most_visited = (0..edges.len()).max_by_key(|&at| edges[at].visits).unwrap_or(0);
        let mut left = self.lot;
        let drawn = visit_shares(edges).position(|share| {
            left -= share;
            left < 0.0
        });
        drawn.filter(|_| samples).unwrap_or(most_visited)
    }
}

/// Each edge's share of the visits.
pub fn visit_shares(edges: &[Edge]) -> impl Iterator<Item = f32> {
    let total = edges.iter().map(|edge| edge.visits).sum::<u32>().max(1);
    edges.iter().map(move |edge| edge.visits as f32 / total as f32)
}
