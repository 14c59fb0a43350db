//! A run's settings: the default preset, under a file, under `--set`.

use std::fmt::Display;
use std::ops::RangeInclusive;

use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use tianyuan_rules::{Points, Rules, Size};
use toml::{Table, Value};

use crate::net::{Inference, Precision, Shape};

const DEFAULT_PRESET: &str = include_str!("../presets/9x9.toml");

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
    pub precision: Precision,
    pub inference: Inference,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SelfPlayConfig {
    pub games: usize,
    pub simulations: u32,
    pub candidates: usize,
    pub decided_value: f64,
    pub decided_simulations: u32,
    pub decided_kept: f64,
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
    pub final_rate: f64,
    pub weight_decay: f64,
    pub average: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SaveConfig {
    pub checkpoint_seconds: f64,
    pub model_seconds: f64,
}

/// Values that the rules crate reads from text, and that a user may write as text or as a number.
mod written {
    use std::fmt::Display;
    use std::str::FromStr;

    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
        from: D,
    ) -> Result<T, D::Error> {
        let value = toml::Value::deserialize(from)?;
        value
            .as_str()
            .map_or_else(|| value.to_string(), String::from)
            .parse()
            .map_err(Error::custom)
    }

    pub fn serialize<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(value)
    }

    pub fn rules<S: Serializer>(rules: &super::Rules, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(rules.name())
    }

    pub fn points<S: Serializer>(points: &super::Points, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(points.to_f64())
    }
}

/// Reads TOML as editors save it: UTF-8, or UTF-16 with a byte-order mark.
pub fn parse_toml(bytes: &[u8]) -> anyhow::Result<Table> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    Ok(text.parse()?)
}

/// Reads `KEY=VALUE`. The value is TOML, or else text.
pub fn parse_assignment(assignment: &str) -> anyhow::Result<Table> {
    let (key, value) =
        assignment.split_once('=').context("write KEY=VALUE, such as net.blocks=4")?;
    let value = value.trim().parse().unwrap_or_else(|_| Value::from(value.trim()));
    let mut names = key.rsplit('.').map(|name| name.trim().to_owned());
    let innermost = Table::from_iter(names.next().map(|name| (name, value)));
    Ok(names.fold(innermost, |inner, name| Table::from_iter([(name, inner.into())])))
}

fn overlay(base: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            (Some(Value::Table(section)), Value::Table(changes)) => overlay(section, changes),
            (_, change) => _ = base.insert(key, change),
        }
    }
}

impl Config {
    /// The default preset with each layer laid over it in turn.
    pub fn layered(layers: impl IntoIterator<Item = Table>) -> anyhow::Result<Config> {
        let mut table: Table = DEFAULT_PRESET.parse()?;
        layers.into_iter().for_each(|layer| overlay(&mut table, layer));
        let config: Config = serde_path_to_error::deserialize(table)
            .map_err(|error| anyhow!("setting {}: {}", error.path(), error.inner().message()))?;
        config.check()?;
        Ok(config)
    }

    pub fn shape(&self) -> Shape {
        Shape { blocks: self.net.blocks, channels: self.net.channels }
    }

    /// Refuses a change that would not fit a run's stored games and weights.
    pub fn check_continues(&self, stored: &Config) -> anyhow::Result<()> {
        let fixed = |config: &Config| {
            [
                ("game.size", config.game.size.to_string()),
                ("game.rules", config.game.rules.name().to_string()),
                ("game.komi", config.game.komi.to_string()),
                ("net.blocks", config.net.blocks.to_string()),
                ("net.channels", config.net.channels.to_string()),
            ]
        };
        for ((name, new), (_, old)) in fixed(self).into_iter().zip(fixed(stored)) {
            ensure!(new == old, "setting {name}: this run has {old}, so {new} needs a new run");
        }
        Ok(())
    }

    fn check(&self) -> anyhow::Result<()> {
        fn within<T: PartialOrd + Display>(
            name: &str,
            value: T,
            range: RangeInclusive<T>,
        ) -> anyhow::Result<()> {
            ensure!(
                range.contains(&value),
                "setting {name}: {value} is not from {} to {}",
                range.start(),
                range.end()
            );
            Ok(())
        }
        let Config { game, net, selfplay, learner, save, .. } = self;
        if game.rules.name() == "custom" {
            bail!("setting game.rules: give the name of a preset");
        }
        within("net.blocks", net.blocks, Shape::BLOCKS)?;
        within("net.channels", net.channels, Shape::CHANNELS)?;
        within("selfplay.games", selfplay.games, 1..=16_384)?;
        within("selfplay.simulations", selfplay.simulations, 2..=100_000)?;
        within("selfplay.candidates", selfplay.candidates, 2..=626)?;
        within("selfplay.decided_value", selfplay.decided_value, 0.0..=1.0)?;
        within("selfplay.decided_simulations", selfplay.decided_simulations, 1..=100_000)?;
        within("selfplay.decided_kept", selfplay.decided_kept, 0.0..=1.0)?;
        within("learner.batch", learner.batch, 1..=65_536)?;
        within("learner.reuse", learner.reuse, 0.01..=100.0)?;
        within("learner.window_limit", learner.window_limit, learner.batch..=1_000_000_000)?;
        within("learner.window", learner.window, learner.batch..=learner.window_limit)?;
        within("learner.window_growth", learner.window_growth, 0.0..=1.0)?;
        within("learner.rate", learner.rate, 0.0..=1.0)?;
        within("learner.final_rate", learner.final_rate, 0.0..=1.0)?;
        within("learner.weight_decay", learner.weight_decay, 0.0..=1.0)?;
        within("learner.average", learner.average, 0.0..=0.9999)?;
        within("save.checkpoint_seconds", save.checkpoint_seconds, 0.1..=86_400.0)?;
        within("save.model_seconds", save.model_seconds, 0.1..=86_400.0)
    }
}

#[cfg(test)]
impl Config {
    pub fn with(assignments: &[&str]) -> anyhow::Result<Config> {
        Config::layered(assignments.iter().map(|text| parse_assignment(text).unwrap()))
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
    fn a_wrong_setting_is_refused_by_name() {
        let wrong = [
            "net.blokcs=3",
            "net.blocks=-1",
            "net.channels=0",
            "learner.rate=nan",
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
