//! A net's shape and weights, apart from any device.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, ensure};
use rand::RngExt;

use super::{Archive, Array, PLANES};
use crate::Random;
use crate::config::GameConfig;
use crate::run::Run;

const FORMAT: &str = "tianyuan-model";
/// The names of the one layout of layers, and the one set of planes, that format 1 has.
const DESIGN: [(&str, &str); 2] = [("architecture", "residual-1"), ("features", "tactical-16")];
const HIDDEN: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub blocks: usize,
    pub channels: usize,
}

/// How a parameter is trained.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A 3×3 convolution of the trunk.
    Convolution,
    Weight,
    Bias,
}

pub struct Parameter {
    pub name: String,
    /// As in PyTorch: `[out, in, height, width]`, `[out, in]` or `[out]`.
    pub shape: Vec<usize>,
    pub role: Role,
    /// Its starting standard deviation, times the root of its fan-in.
    gain: f32,
}

impl Shape {
    pub const BLOCKS: RangeInclusive<usize> = 1..=64;
    pub const CHANNELS: RangeInclusive<usize> = 4..=512;

    /// Every second block adds a bias made from the whole board.
    pub fn is_pooled(block: usize) -> bool {
        block % 2 == 1
    }

    /// Each layer's weight and then its bias, in the order of the forward pass.
    pub fn parameters(self) -> Vec<Parameter> {
        let (width, mut parameters) = (self.channels, Vec::new());
        let mut layer = |name: &str, shape: &[usize], gain: f32| {
            let role = if shape.ends_with(&[3, 3]) { Role::Convolution } else { Role::Weight };
            parameters.push(Parameter {
                name: format!("{name}.weight"),
                shape: shape.into(),
                role,
                gain,
            });
            parameters.push(Parameter {
                name: format!("{name}.bias"),
                shape: vec![shape[0]],
                role: Role::Bias,
                gain: 0.0,
            });
        };
        layer("stem", &[width, PLANES.count(), 3, 3], 1.4);
        for block in 0..self.blocks {
            layer(&format!("blocks.{block}.first"), &[width, width, 3, 3], 1.4);
            if Shape::is_pooled(block) {
                layer(&format!("blocks.{block}.pool"), &[width, width], 0.5);
            }
            // Starting small keeps a trunk without normalisation stable.
            layer(&format!("blocks.{block}.second"), &[width, width, 3, 3], 0.3);
        }
        layer("points", &[2, width], 0.1);
        layer("hidden", &[HIDDEN, width], 1.4);
        layer("scalars", &[3, HIDDEN], 0.1);
        parameters
    }
}

/// A net. It runs on any board, but knows the game that it was trained on.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub shape: Shape,
    pub game: GameConfig,
    pub steps: u64,
    /// In the order of [`Shape::parameters`].
    pub arrays: Vec<Array>,
}

impl Model {
    pub fn random(shape: Shape, game: GameConfig, rng: &mut Random) -> Model {
        let array = |Parameter { shape, gain, .. }| {
            let fan_in: usize = shape[1..].iter().product();
            let bound = gain * (3.0 / fan_in as f32).sqrt();
            let values =
                (0..shape[0] * fan_in).map(|_| bound * rng.random_range(-1.0f32..1.0)).collect();
            Array { shape, values }
        };
        Model { shape, game, steps: 0, arrays: shape.parameters().into_iter().map(array).collect() }
    }

    /// A model file, a run's newest model, or else the one built into the program.
    pub fn open(path: Option<&Path>) -> anyhow::Result<Model> {
        let Some(path) = path else {
            return Model::decode(include_bytes!("../../models/9x9.safetensors"));
        };
        let read = || {
            if path.is_dir() {
                Run::open(path)?.newest_model()
            } else {
                Model::decode(&std::fs::read(path)?)
            }
        };
        read().with_context(|| format!("cannot read a model from {}", path.display()))
    }

    pub fn encode(&self) -> anyhow::Result<Vec<u8>> {
        self.to_archive().encode(FORMAT)
    }

    pub fn decode(bytes: &[u8]) -> anyhow::Result<Model> {
        Model::take_from(&mut Archive::decode(bytes, FORMAT)?)
    }

    pub fn to_archive(&self) -> Archive {
        let facts = [
            ("blocks", self.shape.blocks.to_string()),
            ("channels", self.shape.channels.to_string()),
            ("board", self.game.size.to_string()),
            ("rules", self.game.rules.name().to_string()),
            ("komi", self.game.komi.to_string()),
            ("steps", self.steps.to_string()),
        ];
        let facts = facts.into_iter().chain(DESIGN.map(|(key, name)| (key, name.into())));
        let names = self.shape.parameters().into_iter().map(|parameter| parameter.name);
        Archive {
            metadata: facts.map(|(key, value)| (key.into(), value)).collect(),
            arrays: names.zip(self.arrays.iter().cloned()).collect(),
            ..Archive::default()
        }
    }

    pub fn take_from(archive: &mut Archive) -> anyhow::Result<Model> {
        fn fact<T: std::str::FromStr<Err: std::error::Error + Send + Sync + 'static>>(
            archive: &Archive,
            key: &str,
        ) -> anyhow::Result<T> {
            archive.text(key)?.parse().with_context(|| format!("its metadata has a bad {key}"))
        }
        for (key, known) in DESIGN {
            let found = archive.text(key)?;
            ensure!(found == known, "its {key} is {found}, which needs a newer Tianyuan");
        }
        let shape =
            Shape { blocks: fact(archive, "blocks")?, channels: fact(archive, "channels")? };
        let is_possible =
            Shape::BLOCKS.contains(&shape.blocks) && Shape::CHANNELS.contains(&shape.channels);
        ensure!(is_possible, "its shape, {}x{}, is out of range", shape.blocks, shape.channels);
        let game = GameConfig {
            size: fact(archive, "board")?,
            rules: fact(archive, "rules")?,
            komi: fact(archive, "komi")?,
        };
        let steps = fact(archive, "steps")?;
        let arrays = shape
            .parameters()
            .into_iter()
            .map(|parameter| archive.take(&parameter.name, &parameter.shape));
        Ok(Model { shape, game, steps, arrays: arrays.collect::<anyhow::Result<_>>()? })
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::config::Config;

    #[test]
    fn a_model_file_reads_back_whole_or_not_at_all() {
        let config = Config::with(&["game.size=7x5", "net.channels=8"]).unwrap();
        let model = Model::random(config.shape(), config.game, &mut Random::seed_from_u64(1));
        let mut bytes = model.encode().unwrap();
        assert_eq!(Model::decode(&bytes).unwrap(), model);

        assert!(Model::decode(&bytes[..bytes.len() - 1]).is_err());
        *bytes.last_mut().unwrap() ^= 1;
        assert!(Model::decode(&bytes).unwrap_err().to_string().contains("checksum"));
    }
}
