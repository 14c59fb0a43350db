//! Reads out one doubtful part of the board by tree search over playouts (RAVE; Gelly and Silver).
//!
//! Two passes in the tree end the fight as it stands, which is how a seki is found.

use std::ops::Range;

use rand::Rng;

use super::trial::{Field, Ownership, Trial};
use crate::Color;
use crate::board::PerPoint;

/// A move gets its answers listed once it has been tried so often.
const EXPAND_AFTER: f32 = 2.0;
/// After so many trials of its own, a move's own results count as much as those of playing it later.
const EQUIVALENCE: f32 = 30.0;
/// The weight of the opinion that a move starts with.
const PRIOR_TRIALS: f32 = 4.0;
const EXPLORATION: f32 = 0.05;

#[derive(Clone, Copy)]
struct Mean {
    value: f32,
    trials: f32,
}

impl Mean {
    fn add(&mut self, value: f32) {
        self.trials += 1.0;
        self.value += (value - self.value) / self.trials;
    }
}

/// A move, with the share of the zone that its player got after it.
struct Node {
    point: Option<usize>,
    first: Mean,
    /// Over the trials in which its player was the first to play there at any later time.
    sooner_or_later: Mean,
    answers: Range<usize>,
}

impl Node {
    fn new(point: Option<usize>, prior: f32) -> Node {
        let sooner_or_later = Mean { value: prior, trials: PRIOR_TRIALS };
        Node { point, first: Mean { value: 0.0, trials: 0.0 }, sooner_or_later, answers: 0..0 }
    }

    fn promise(&self, exploration: f32) -> f32 {
        let (first, later) = (self.first, self.sooner_or_later);
        let weight = later.trials
            / (later.trials + first.trials + later.trials * first.trials / EQUIVALENCE);
        weight * later.value
            + (1.0 - weight) * first.value
            + exploration / (first.trials + 1.0).sqrt()
    }
}

/// Who ends up with the zone if `first` starts the fight, once the search has found its best lines.
/// It makes about `budget` moves.
pub(super) fn read<const W: usize>(
    field: Field<'_, W>,
    first: Color,
    budget: usize,
    rng: &mut impl Rng,
) -> Ownership<W> {
    let (mut nodes, mut line) = (vec![Node::new(None, 0.0)], Vec::new());
    let (mut trial, mut ownership, mut spent) = (Trial::new(field), Ownership::new(), 0);
    while spent < budget {
        trial.restart(first);
        descend(&mut nodes, &mut trial, &mut line);
        let area = trial.finish(rng);
        let lead = area[first].len() as f32 - area[first.opponent()].len() as f32;
        back_up::<W>(&mut nodes, &line, &trial.moves, 0.5 + 0.5 * lead / field.zone.len() as f32);
        spent += trial.moves.len() + 4;
        if 2 * spent > budget {
            ownership.add(area);
        }
    }
    ownership
}

/// Plays the most promising line of the tree, and lists its nodes from the root.
fn descend<const W: usize>(nodes: &mut Vec<Node>, trial: &mut Trial<'_, W>, line: &mut Vec<usize>) {
    line.clear();
    let mut at = 0;
    loop {
        line.push(at);
        if nodes[at].answers.is_empty() {
            if trial.is_over() || nodes[at].first.trials < EXPAND_AFTER {
                return;
            }
            let (start, turn) = (nodes.len(), trial.turn());
            let expected = 1.0 - nodes[at].first.value;
            for point in turn.open.iter() {
                nodes.push(Node::new(
                    Some(point),
                    expected + if turn.is_sensible(point) { 0.1 } else { -0.2 },
                ));
            }
            nodes.push(Node::new(None, expected));
            nodes[at].answers = start..nodes.len();
        }
        let exploration = EXPLORATION * (nodes[at].first.trials + 1.0).sqrt().sqrt();
        let promises =
            nodes[at].answers.clone().map(|answer| (answer, nodes[answer].promise(exploration)));
        at = promises.fold((0, f32::MIN), |best, next| if next.1 > best.1 { next } else { best }).0;
        trial.play(nodes[at].point);
    }
}

/// `share` is that of the side that made the first of `moves`.
fn back_up<const W: usize>(nodes: &mut [Node], line: &[usize], moves: &[u16], share: f32) {
    const UNPLAYED: u8 = 2;
    // Who was first to play on each point, from a given move on.
    let mut taker = PerPoint::<u8, W>::filled(UNPLAYED);
    for depth in (0..=moves.len()).rev() {
        let side = (depth % 2) as u8;
        if let Some(&action) = moves.get(depth) {
            taker[action.into()] = side;
        }
        let Some(&node) = line.get(depth) else { continue };
        let movers_share = if side == 0 { share } else { 1.0 - share };
        nodes[node].first.add(1.0 - movers_share);
        let answers = nodes[node].answers.clone();
        for answer in &mut nodes[answers] {
            if answer.point.is_some_and(|point| taker[point] == side) {
                answer.sooner_or_later.add(movers_share);
            }
        }
    }
}
