//! What a search has found so far.

use tianyuan_rules::{Game, Move};

use super::tree::Edge;
use super::{Budget, Halving, Scoring, Search, Value, noisy, puct, value};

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

    /// The net's own view of each point at the root, from −1 to 1. It is there once a PUCT search is done.
    pub fn ownership(&self) -> Vec<f32> {
        self.ownership.iter().flatten().copied().map(value::share).collect()
    }

    /// The mean of that, and of the visits through one root move. Unless the search is
    /// [`keeping_ownership`](Search::keeping_ownership), it is only the net's.
    pub fn ownership_after(&self, mv: Move) -> Vec<f32> {
        let mut sums = self.ownership();
        let edge = self.tree.edges_of(0).iter().find(|edge| self.move_of(edge) == mv);
        if let Some(edge) = edge.filter(|edge| self.keeps_owners && edge.visits > 0) {
            self.tree.add_owners(edge, &mut sums);
            sums.iter_mut().for_each(|sum| *sum /= (1 + edge.visits) as f32);
        }
        sums
    }

    /// The net's probability for each action at the root, without the search's temperature.
    pub fn net_policy(&self) -> Vec<f32> {
        let mut policy = vec![0.0; self.root.size().actions()];
        for edge in self.tree.edges_of(0) {
            policy[usize::from(edge.action)] =
                edge.prior.powf(self.config.policy_temperature as f32);
        }
        let total: f32 = policy.iter().sum();
        policy.into_iter().map(|share| share / total).collect()
    }

    /// The move of a search that is done, and its value.
    pub fn choice(&self) -> (Move, Value) {
        let best = &self.tree.edges[match self.budget {
            Budget::Gumbel { .. } => match self.config.halving {
                Halving::Rounds => self.rounds.best(),
                Halving::Paper => self.paper_halving.best(&self.tree, &self.config),
            },
            Budget::NoisyPuct { samples, .. } => self.noisy.choice(self.tree.edges_of(0), samples),
            Budget::Puct { .. } | Budget::Review { .. } | Budget::Pass { .. } => self.ranked()[0],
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
        let (ranked, policy) =
            (self.ranked().into_iter().map(|edge| &edges[edge]).enumerate(), self.net_policy());
        let line = |(_, edge): (usize, &Edge)| Line {
            moves: std::iter::successors(Some(edge), |edge| self.best_after(edge))
                .map(|edge| self.move_of(edge))
                .collect(),
            visits: edge.visits,
            prior: policy[usize::from(edge.action)],
            value: self.value_of(edge),
            lcb_radius: if edge.visits > 0 { puct::lcb_radius(edge, config) } else { 2.0 },
        };
        ranked.filter(|(rank, edge)| *rank == 0 || edge.visits > 0).map(line).collect()
    }

    /// The root's edges, best first. In a review, the played move's visits say nothing of its worth.
    fn ranked(&self) -> Vec<usize> {
        let edges = self.tree.edges_of(0);
        let played = edges.iter().position(|edge| Some(edge.action) == self.required);
        let Some(played) = played.filter(|_| matches!(self.budget, Budget::Review { .. })) else {
            return puct::ranked(edges, &self.config);
        };
        let mut others = edges.to_vec();
        others[played].visits = 0;
        let mut order = puct::ranked(&others, &self.config);
        order.retain(|&edge| edge != played);
        let is_better = |&&edge: &&usize| {
            let (other, played) = (&edges[edge], &edges[played]);
            let has_a_case = other.visits > 0 || other.prior > played.prior;
            has_a_case && self.value_of(other).utility > self.value_of(played).utility
        };
        order.insert(order.iter().take_while(is_better).count(), played);
        order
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
