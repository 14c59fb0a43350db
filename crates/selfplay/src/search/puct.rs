//! PUCT, as pure functions of one node's edges. It needs no budget in advance, so it plays against
//! a clock and analyses until it is stopped. Below the root it also beats Gumbel search's own rule.

use super::SearchConfig;
use super::tree::Edge;

/// The edge to visit next. `utility` is the net's own view of the node.
pub fn select(edges: &[Edge], utility: f32, config: &SearchConfig) -> usize {
    let (mut visits, mut pending, mut total, mut explored) = (1, 0, utility, 0.0);
    for edge in edges.iter().filter(|edge| edge.visits > 0 || edge.pending > 0) {
        (visits, pending) = (visits + edge.visits, pending + u32::from(edge.pending));
        (total, explored) = (total + edge.total.utility, explored + edge.prior);
    }
    let first_play = total / visits as f32 - config.fpu_reduction as f32 * f32::sqrt(explored);
    let exploration = config.c_puct as f32 * ((visits + pending) as f32).sqrt();
    let score = |edge: &Edge| match (edge.visits, edge.pending) {
        (0, 0) => first_play + exploration * edge.prior,
        (visits, pending) => {
            let lost = config.virtual_loss as f32 * f32::from(pending);
            let mean = (edge.total.utility - lost) / (visits as f32 + lost);
            mean + exploration * edge.prior / (1 + visits + u32::from(pending)) as f32
        }
    };
    let scores = edges.iter().map(score).enumerate();
    scores.fold((0, f32::MIN), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// How far a visited edge's lower confidence bound lies below its mean utility.
pub fn lcb_radius(edge: &Edge, config: &SearchConfig) -> f32 {
    let visits = edge.visits as f32;
    let variance = (edge.squares / visits - (edge.total.utility / visits).powi(2)).max(0.0);
    // The second term stands for what a few visits that agree have not yet seen.
    config.lcb_stdevs as f32 * ((variance + 0.25 / visits) / visits).sqrt()
}

/// The edges, best first: the well-visited ones by their lower confidence bound, then the rest by
/// their visits and their prior.
pub fn ranked(edges: &[Edge], config: &SearchConfig) -> Vec<usize> {
    let enough = edges.iter().map(|edge| edge.visits).max().unwrap_or(0).div_ceil(5).max(1);
    let key = |edge: &Edge| match edge.visits >= enough {
        true => (u32::MAX, edge.total.utility / edge.visits as f32 - lcb_radius(edge, config)),
        false => (edge.visits, edge.prior),
    };
    let mut order: Vec<usize> = (0..edges.len()).collect();
    order.sort_by(|&a, &b| {
        let (a, b) = (key(&edges[a]), key(&edges[b]));
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    order
}
