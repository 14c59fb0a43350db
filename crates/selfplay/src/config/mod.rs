//! A run's settings: the default preset, under a file, under `--set`.

mod layers;
mod ranges;
mod written;

pub use layers::{parse_assignments, parse_toml, read_preset};

use anyhow::{anyhow, ensure};
use serde::{Deserialize, Serialize};
use tianyuan_rules::{Points, Rules, Size};
use toml::Table;

use crate::net::{Inference, Precision, Shape};
use layers::{PRESETS, overlay};

/// What each setting means is written beside it in the default preset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub seed: u32,
    pub game: GameConfig,
    pub net: NetConfig,
    pub selfplay: SelfPlayConfig,
    pub learner: LearnerConfig,
    pub save: SaveConfig,
    pub growth: Vec<Stage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GameConfig {
    #[serde(with = "written")]
    pub size: Size,
    #[serde(serialize_with = "written::rules", deserialize_with = "written::deserialize")]
    pub rules: Rules,
    #[serde(serialize_with = "written::points", deserialize_with = "written::deserialize")]
    pub komi: Points,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetConfig {
    pub blocks: usize,
    pub channels: usize,
    pub symmetric: bool,
    pub precision: Precision,
    pub inference: Inference,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SelfPlayConfig {
    pub parallel_games: usize,
    pub simulations: u32,
    pub candidates: usize,
    pub decided_value: f64,
    pub decided_simulations: u32,
    pub decided_kept: f64,
    pub random_moves: usize,
    pub komi_spread: u32,
    pub keep_subtrees: bool,
    pub cache: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnerConfig {
    pub batch: usize,
    pub reuse: f64,
    pub window: usize,
    pub window_growth: f64,
    pub window_limit: usize,
    pub rate: f64,
    pub init_rate: f64,
    pub half_rate_steps: u64,
    pub cooling: f64,
    pub horizon: f64,
    pub weight_decay: f64,
    pub average: f64,
    pub rating_share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SaveConfig {
    pub checkpoint_seconds: f64,
    pub exchange_seconds: f64,
    pub model_seconds: f64,
    pub games_gigabytes: f64,
}

/// The least net, search and batch from some step on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    pub steps: u64,
    pub blocks: usize,
    pub channels: usize,
    pub simulations: u32,
    pub batch: usize,
}

impl Stage {
    pub fn shape(&self) -> Shape {
        Shape { blocks: self.blocks, channels: self.channels }
    }
}

impl Config {
    /// The default preset with each layer laid over it in turn.
    pub fn layered(layers: impl IntoIterator<Item = Table>) -> anyhow::Result<Config> {
        let mut table: Table = PRESETS[0].1.parse()?;
        layers.into_iter().for_each(|layer| overlay(&mut table, layer));
        let config: Config = serde_path_to_error::deserialize(table)
            .map_err(|error| anyhow!("setting {}: {}", error.path(), error.inner().message()))?;
        config.check()?;
        Ok(config)
    }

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

    /// Refuses a change that would not fit a run's stored games.
    pub fn check_continues(&self, stored: &Config) -> anyhow::Result<()> {
        let fixed = |config: &Config| {
            [
                ("game.size", config.game.size.to_string()),
                ("game.rules", config.game.rules.name().to_string()),
                ("game.komi", config.game.komi.to_string()),
            ]
        };
        for ((name, new), (_, old)) in fixed(self).into_iter().zip(fixed(stored)) {
            ensure!(new == old, "setting {name}: this run has {old}, so {new} needs a new run");
        }
        ensure!(
            stored.net.symmetric || !self.net.symmetric,
            "setting net.symmetric: this run's weights are not tied, so true needs a new run"
        );
        Ok(())
    }

    /// Each setting that differs, such as `learner.reuse: 4.0 becomes 2.0`.
    pub fn changes_from(&self, stored: &Config) -> anyhow::Result<Vec<String>> {
        Ok(layers::changes(&toml::Table::try_from(stored)?, &toml::Table::try_from(self)?))
    }
}

#[cfg(test)]
impl Config {
    pub fn with(assignments: &[&str]) -> anyhow::Result<Config> {
        Config::layered(assignments.iter().map(|text| layers::parse_assignment(text).unwrap()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resolved_config_reads_back_the_same() {
        let config =
            Config::with(&["game.size=7x5", "game.rules=nz", "game.komi=7", "learner.reuse=2"])
                .unwrap();
        let written = toml::to_string(&config).unwrap();
        assert_eq!(Config::layered([written.parse().unwrap()]).unwrap(), config);
        assert_eq!((config.game.size.points(), config.learner.reuse), (35, 2.0));
    }

    #[test]
    fn every_preset_is_sound_and_for_the_board_in_its_name() {
        for (name, _) in PRESETS {
            let config = Config::layered([read_preset(name.as_ref()).unwrap()]).unwrap();
            assert!(name.starts_with(&config.game.size.to_string()), "{name}");
        }
    }

    #[test]
    fn a_wrong_setting_is_refused_by_name() {
        let wrong = [
            "net.blokcs=3",
            "net.blocks=-1",
            "net.channels=0",
            "learner.rate=nan",
            "learner.window=100",
            "game.komi=0.3",
            "game.size=26",
            "net=3",
        ];
        for assignment in wrong {
            let message = Config::with(&[assignment]).unwrap_err().to_string();
            assert!(message.contains(assignment.split('=').next().unwrap()), "{message}");
        }
    }
}
