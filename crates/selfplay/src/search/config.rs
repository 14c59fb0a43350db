//! The search's constants, under the names that the papers give them.

use anyhow::{anyhow, ensure};
use serde::{Deserialize, Serialize};
use tianyuan_rules::Size;

use super::Value;

/// The default is tuned for play. Self-play takes its own from the run's settings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchConfig {
    /// The weight of the prior against the utility in PUCT.
    pub c_puct: f64,
    /// How much worse than its node an untried move is taken to be, once the likely ones are tried.
    pub fpu_reduction: f64,
    /// Divides the net's logits. Above 1, a long search looks at more than the net's favourites.
    pub policy_temperature: f64,
    /// The share of the score in a position's utility. It keeps the moves of a won game sensible.
    pub score_weight: f64,
    /// Gumbel search adds `(c_visit + most visits) × c_scale × utility` to a move's logit.
    pub c_visit: f64,
    /// See `c_visit`.
    pub c_scale: f64,
    /// Whether a node's utilities are first stretched to run from 0 to 1, as in mctx.
    pub rescale: bool,
    /// How Gumbel search shares out the root's visits.
    pub halving: Halving,
    /// How a move is chosen below the root.
    pub interior: Interior,
    /// Whether it leaves out early passes and moves in pass-alive areas, and takes a game for over once
    /// those areas cover the board.
    pub pruning: bool,
    /// The standard errors by which PUCT marks a move down when it chooses one. Self-play does not
    /// choose so, and a run does not store it.
    #[serde(skip_serializing)]
    pub lcb_stdevs: f64,
    /// The lost visits that a leaf counts as while it waits for the net. Self-play has only one leaf
    /// of a game out at a time, and a run does not store it.
    #[serde(skip_serializing)]
    pub virtual_loss: f64,
}

/// A schedule of sequential halving.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Halving {
    /// Whole rounds only, among at most half as many candidates as there are simulations.
    Rounds,
    /// As in the paper's own code, mctx, which spends every simulation. One leaf is out at a time.
    Paper,
}

/// A rule for the move to visit below the root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Interior {
    /// AlphaZero's.
    Puct,
    /// The move whose share of the visits is furthest below its improved policy.
    Gumbel,
}

impl Default for SearchConfig {
    fn default() -> SearchConfig {
        SearchConfig {
            c_puct: 1.0,
            fpu_reduction: 0.2,
            policy_temperature: 1.25,
            score_weight: 0.25,
            c_visit: 50.0,
            c_scale: 1.0,
            rescale: false,
            halving: Halving::Rounds,
            interior: Interior::Puct,
            pruning: true,
            lcb_stdevs: 3.0,
            virtual_loss: 1.0,
        }
    }
}

impl SearchConfig {
    /// The default with some values changed. One that is unknown or out of range is refused by name.
    pub fn with(changes: toml::Table) -> anyhow::Result<SearchConfig> {
        let config: SearchConfig = serde_path_to_error::deserialize(changes).map_err(|error| {
            anyhow!("setting search.{}: {}", error.path(), error.inner().message())
        })?;
        config.check().map(|()| config)
    }

    /// Refuses, by its name, a value that no search could use.
    pub fn check(&self) -> anyhow::Result<()> {
        for (name, value, least, most) in [
            ("c_puct", self.c_puct, 0.0, 100.0),
            ("fpu_reduction", self.fpu_reduction, -2.0, 2.0),
            ("policy_temperature", self.policy_temperature, 0.1, 10.0),
            ("score_weight", self.score_weight, 0.0, 1.0),
            ("c_visit", self.c_visit, 0.0, 10_000.0),
            ("c_scale", self.c_scale, 0.0, 100.0),
            ("lcb_stdevs", self.lcb_stdevs, 0.0, 100.0),
            ("virtual_loss", self.virtual_loss, 0.01, 100.0),
        ] {
            ensure!(
                (least..=most).contains(&value),
                "setting search.{name}: {value} is not from {least} to {most}"
            );
        }
        Ok(())
    }

    /// The value of an expected result and lead on this board.
    pub(super) fn value(&self, win: f32, lead: f32, size: Size) -> Value {
        let (weight, large_lead) =
            (self.score_weight as f32, 25.0 * (size.points() as f32 / 81.0).sqrt());
        Value { win, lead, utility: (1.0 - weight) * win + weight * (lead / large_lead).tanh() }
    }
}
