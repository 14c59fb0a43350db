//! What a search has found so far.

use tianyuan_rules::{Game, Move};

use super::tree::Edge;
use super::{Budget, Halving, Scoring, Search, Value, noisy, puct};

/// A root move, for the side that makes it.
pub struct Line {
    /// The move, and the best play after it.
    pub moves: Vec<Move>,
    /// The visits that it has had.
    pub visits: u32,
    /// The net's own probability, without the search's temperature.
    pub prior: f32,
    /// The mean over those visits.
    pub value: Value,
    lcb_radius: f32,
}

impl Line {
    /// A win rate that more search is unlikely to go below.
    pub fn least_win_rate(&self) -> f32 {
        (self.value.win_rate() - self.lcb_radius / 2.0).max(0.0)
    }
}

impl Search {
    /// The position that is searched.
    pub fn root(&self) -> &Game {
        &self.root
    }

    /// How that position is counted.
    pub fn scoring(&self) -> Scoring {
        self.scoring
    }

    /// The root's own, and those below it.
    pub fn visits(&self) -> u32 {
        if self.tree.is_empty() {
            return 0;
        }
        1 + self.tree.edges_of(0).iter().map(|edge| edge.visits).sum::<u32>()
    }

    /// The net's ownership logits at the root. They are there once a PUCT search is done.
    pub fn ownership(&self) -> &[f32] {
        self.ownership.as_deref().unwrap_or_default()
    }

    /// The move of a search that is done, and its value.
    pub fn choice(&self) -> (Move, Value) {
        let best = &self.tree.edges[match self.budget {
            Budget::Gumbel { .. } => match self.config.halving {
                Halving::Rounds => self.rounds.best(),
                Halving::Paper => self.paper_halving.best(&self.tree, &self.config),
            },
            Budget::NoisyPuct { samples, .. } => self.noisy.choice(self.tree.edges_of(0), samples),
            Budget::Puct { .. } | Budget::Pass { .. } => {
                puct::ranked(self.tree.edges_of(0), &self.config)[0]
            }
        }];
        (self.move_of(best), self.value_of(best))
    }

    /// The root's actions with the target to train the policy on: Gumbel search's improved policy, or
    /// else the shares of the visits.
    pub fn policy(&self) -> impl Iterator<Item = (u16, f32)> + use<'_> {
        let edges = self.tree.edges_of(0);
        let shares: Vec<f32> = match self.budget {
            Budget::Gumbel { .. } => {
                self.tree.completion(0, &self.config).improved_policy(edges).collect()
            }
            _ if self.visits() == 1 => edges.iter().map(|edge| edge.prior).collect(),
            _ => noisy::visit_shares(edges).collect(),
        };
        edges.iter().map(|edge| edge.action).zip(shares)
    }

    /// The root's actions with their priors.
    pub fn priors(&self) -> impl Iterator<Item = (u16, f32)> {
        self.tree.edges_of(0).iter().map(|edge| (edge.action, edge.prior))
    }

    /// The root's actions with their visits and their values. One that has no visit has the root's own.
    pub fn actions(&self) -> impl Iterator<Item = (u16, u32, Value)> {
        self.tree.edges_of(0).iter().map(|edge| (edge.action, edge.visits, self.value_of(edge)))
    }

    /// The mean over all the root's visits.
    pub fn mean_value(&self) -> Value {
        let mut total = self.tree.value(0);
        self.tree.edges_of(0).iter().for_each(|edge| total += edge.total);
        total.over(self.visits())
    }

    /// Whether so many more visits could not make another move the most visited.
    pub fn is_decided(&self, more: u32) -> bool {
        let edges = self.tree.edges_of(0);
        let best = puct::ranked(edges, &self.config)[0];
        let others = edges.iter().enumerate().filter(|&(edge, _)| edge != best);
        others.into_iter().all(|(_, other)| other.visits.saturating_add(more) < edges[best].visits)
    }

    /// The best move, and the others that have a visit, best first.
    pub fn lines(&self) -> Vec<Line> {
        let (edges, config) = (self.tree.edges_of(0), &self.config);
        let ranked = puct::ranked(edges, config).into_iter().map(|edge| &edges[edge]).enumerate();
        let untempered = |edge: &Edge| edge.prior.powf(config.policy_temperature as f32);
        let total: f32 = edges.iter().map(untempered).sum();
        let line = |(_, edge): (usize, &Edge)| Line {
            moves: std::iter::successors(Some(edge), |edge| self.best_after(edge))
                .map(|edge| self.move_of(edge))
                .collect(),
            visits: edge.visits,
            prior: untempered(edge) / total,
            value: self.value_of(edge),
            lcb_radius: if edge.visits > 0 { puct::lcb_radius(edge, config) } else { 2.0 },
        };
        ranked.take_while(|(rank, edge)| *rank == 0 || edge.visits > 0).map(line).collect()
    }

    fn best_after(&self, edge: &Edge) -> Option<&Edge> {
        let edges = if edge.child == 0 { &[] } else { self.tree.edges_of(edge.child as usize) };
        edges.iter().filter(|edge| edge.visits > 0).max_by_key(|edge| edge.visits)
    }

    fn move_of(&self, edge: &Edge) -> Move {
        self.root.size().decode(edge.action.into()).expect("its edges are actions of its board")
    }

    /// A root edge's mean, or the root's own value while it has no visit.
    fn value_of(&self, edge: &Edge) -> Value {
        if edge.visits > 0 { edge.total.over(edge.visits) } else { self.tree.value(0) }
    }
}
