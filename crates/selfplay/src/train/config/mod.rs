//! A run's settings: the default preset, under the run's own, under a file, under `--set`.

mod layers;
mod ranges;
mod resolve;

pub use layers::{changes, parse_assignments};
pub use resolve::Settings;
pub(super) use resolve::Stored;
#[cfg(feature = "torch")]
pub(super) use resolve::check_terms;

use std::path::PathBuf;

use anyhow::anyhow;
use serde::{Deserialize, Serialize};
use toml::Table;

use crate::MixedTerms;
use crate::eval::{Inference, Precision};
use crate::learn::LearnerConfig;
use crate::model::{Design, Shape};
use crate::play::SelfPlayConfig;
use crate::search::SearchConfig;
use layers::{PRESETS, overlay};

/// Every setting of a run. The default preset, `9x9.toml`, explains each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs)]
pub struct Config {
    pub seed: u32,
    pub records: PathBuf,
    pub game: MixedTerms,
    pub net: NetConfig,
    pub search: SearchConfig,
    pub selfplay: SelfPlayConfig,
    pub learner: LearnerConfig,
    pub save: SaveConfig,
    pub growth: Vec<Stage>,
}

/// A run's `[net]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs)]
pub struct NetConfig {
    pub design: &'static Design,
    pub blocks: usize,
    pub channels: usize,
    pub symmetric: bool,
    pub precision: Precision,
    pub inference: Inference,
}

/// A run's `[save]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs)]
pub struct SaveConfig {
    pub checkpoint_seconds: f64,
    pub exchange_seconds: f64,
    pub model_seconds: f64,
    pub model_steps: u64,
    pub games_gigabytes: f64,
}

/// The least net, search and batch from some step on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs)]
pub struct Stage {
    pub steps: u64,
    pub blocks: usize,
    pub channels: usize,
    pub simulations: u32,
    pub batch: usize,
}

impl Stage {
    /// That of its net.
    pub fn shape(&self) -> Shape {
        Shape { blocks: self.blocks, channels: self.channels }
    }
}

impl Config {
    /// The default preset with each layer laid over it in turn. Its values are not yet checked.
    fn layered<'a>(layers: impl IntoIterator<Item = &'a Table>) -> anyhow::Result<Config> {
        let mut table: Table = PRESETS[0].1.parse()?;
        layers.into_iter().for_each(|layer| overlay(&mut table, layer.clone()));
        serde_path_to_error::deserialize(table)
            .map_err(|error| anyhow!("setting {}: {}", error.path(), error.inner().message()))
    }

    /// That of the net that a run starts with.
    pub fn shape(&self) -> Shape {
        Shape { blocks: self.net.blocks, channels: self.net.channels }
    }

    /// The largest of each setting, among the first ones and the stages that so many steps have reached.
    pub fn stage(&self, steps: u64) -> Stage {
        let NetConfig { blocks, channels, .. } = self.net;
        let (simulations, batch) = (self.selfplay.simulations, self.learner.batch);
        let reached = self.growth.iter().filter(|stage| stage.steps <= steps);
        reached.fold(Stage { steps: 0, blocks, channels, simulations, batch }, |a, b| Stage {
            steps: a.steps.max(b.steps),
            blocks: a.blocks.max(b.blocks),
            channels: a.channels.max(b.channels),
            simulations: a.simulations.max(b.simulations),
            batch: a.batch.max(b.batch),
        })
    }
}

#[cfg(test)]
mod tests;
