//! PUCT, as pure functions of one node's edges. It needs no budget in advance, so it plays against
//! a clock and analyses until it is stopped. Below the root it also beats Gumbel search's own rule.

use super::tree::Edge;

/// The weight of the prior against the utility.
const CURIOSITY: f32 = 1.0;
/// How much worse than its node an untried move is taken to be, once the likely ones have been tried.
const PESSIMISM: f32 = 0.2;
/// The standard errors by which a move is marked down when one is chosen.
const CAUTION: f32 = 3.0;
/// Scales the logits, so that a long search looks at more than the net's favourites.
pub const SHARPNESS: f32 = 0.8;

/// The edge to visit next. `utility` is the net's own view of the node.
pub fn most_promising(edges: &[Edge], utility: f32) -> usize {
    let (mut visits, mut total, mut explored) = (1, utility, 0.0);
    for edge in edges.iter().filter(|edge| edge.visits > 0) {
        (visits, total, explored) =
            (visits + edge.visits, total + edge.total.utility, explored + edge.prior);
    }
    let unvisited = total / visits as f32 - PESSIMISM * f32::sqrt(explored);
    let curiosity = CURIOSITY * (visits as f32).sqrt();
    let promise = |edge: &Edge| match edge.visits {
        0 => unvisited + curiosity * edge.prior,
        visits => edge.total.utility / visits as f32 + curiosity * edge.prior / (1 + visits) as f32,
    };
    let promises = edges.iter().map(promise).enumerate();
    promises.fold((0, f32::MIN), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// How far below its mean a visited edge's utility may yet turn out to be.
pub fn doubt(edge: &Edge) -> f32 {
    let visits = edge.visits as f32;
    let variance = (edge.squares / visits - (edge.total.utility / visits).powi(2)).max(0.0);
    // The second term stands for what a few visits that agree have not yet seen.
    CAUTION * ((variance + 0.25 / visits) / visits).sqrt()
}

/// The edges, best first: the well-visited ones by the utility that they are sure of, then the rest
/// by their visits and their prior.
pub fn ranked(edges: &[Edge]) -> Vec<usize> {
    let enough = edges.iter().map(|edge| edge.visits).max().unwrap_or(0).div_ceil(5).max(1);
    let key = |edge: &Edge| match edge.visits >= enough {
        true => (u32::MAX, edge.total.utility / edge.visits as f32 - doubt(edge)),
        false => (edge.visits, edge.prior),
    };
    let mut order: Vec<usize> = (0..edges.len()).collect();
    order.sort_by(|&a, &b| {
        let (a, b) = (key(&edges[a]), key(&edges[b]));
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    order
}
