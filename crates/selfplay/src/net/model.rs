//! A net's weights, apart from any device.

use std::path::Path;

use anyhow::{Context, ensure};
use rand::RngExt;

use super::shape::{Parameter, Side};
use super::{Archive, Array, Shape, orbits};
use crate::Random;
use crate::config::GameConfig;
use crate::run::Run;

/// What stands for the model in the program, wherever a path is asked for.
pub const BUILT_IN: &str = "built-in";
const FORMAT: &str = "tianyuan-model";
/// The names of the one layout of layers, and the one set of planes, that format 1 has.
const DESIGN: [(&str, &str); 2] = [("architecture", "residual-1"), ("features", "tactical-24")];

/// The scale at which a new channel of the trunk starts. At 0 it would get no gradient.
const FAINT: f32 = 0.03;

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
    /// If `symmetric`, the weights of each [orbit](orbits) are equal.
    pub fn random(shape: Shape, game: GameConfig, symmetric: bool, rng: &mut Random) -> Model {
        let array = |parameter: Parameter| {
            let fan_in: usize = parameter.shape[1..].iter().product();
            let bound = parameter.gain * (3.0 / fan_in as f32).sqrt();
            let mut values: Vec<f32> = (0..parameter.shape[0] * fan_in)
                .map(|_| bound * rng.random_range(-1.0f32..1.0))
                .collect();
            if symmetric {
                values = orbits(&parameter).into_iter().map(|first| values[first]).collect();
            }
            for unit in values.chunks_mut(fan_in).filter(|_| parameter.is_centered()) {
                let mean = unit.iter().sum::<f32>() / fan_in as f32;
                unit.iter_mut().for_each(|value| *value -= mean);
            }
            Array { shape: parameter.shape, values }
        };
        Model { shape, game, steps: 0, arrays: shape.parameters().into_iter().map(array).collect() }
    }

    /// A net of at least this shape that gives the same outputs, to about a hundredth. Its new blocks
    /// and channels are random, but nothing reads them until training finds a use for them.
    pub fn grown(&self, shape: Shape, symmetric: bool, rng: &mut Random) -> Model {
        let shape = shape.covering(self.shape);
        let mut grown =
            Model { steps: self.steps, ..Model::random(shape, self.game, symmetric, rng) };
        let known = self.to_archive().arrays;
        // The heads see the trunk divided by its mean size, which faint new channels lower.
        let dilution = (self.shape.channels as f32 / shape.channels as f32).sqrt();
        for (parameter, array) in shape.parameters().iter().zip(&mut grown.arrays) {
            let Some(old) = known.get(&parameter.name) else {
                if parameter.ends_block() {
                    array.values.fill(0.0);
                }
                continue;
            };
            if parameter.ends_block() || parameter.name.starts_with("stem") {
                array.values.iter_mut().for_each(|value| *value *= FAINT);
            }
            let is_head =
                matches!(parameter.sides, [Side::Units(_) | Side::Turning(_), Side::Trunk]);
            let gain = if is_head { dilution } else { 1.0 };
            let new_rows = array.values.chunks_exact_mut(parameter.shape[1..].iter().product());
            for (new, old) in new_rows.zip(old.values.chunks_exact(old.shape[1..].iter().product()))
            {
                new.fill(0.0);
                new.iter_mut().zip(old).for_each(|(new, old)| *new = gain * old);
            }
        }
        grown
    }

    /// A model file, a run's newest model, or for none or `built-in`, the one in the program.
    pub fn open(path: Option<&Path>) -> anyhow::Result<Model> {
        let Some(path) = path.filter(|&path| path != BUILT_IN) else {
            return Model::decode(include_bytes!("../../models/9x9.safetensors"));
        };
        let read = || {
            if crate::run::may_be_run(path) {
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
            ensure!(found == known, "its {key} is {found}, and this build runs only {known}");
        }
        let shape =
            Shape { blocks: fact(archive, "blocks")?, channels: fact(archive, "channels")? };
        let is_possible =
            Shape::BLOCKS.contains(&shape.blocks) && Shape::CHANNELS.contains(&shape.channels);
        ensure!(is_possible, "its shape, {shape}, is out of range");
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
        let model = Model::random(config.shape(), config.game, true, &mut Random::seed_from_u64(1));
        let mut bytes = model.encode().unwrap();
        assert_eq!(Model::decode(&bytes).unwrap(), model);

        assert!(Model::decode(&bytes[..bytes.len() - 1]).is_err());
        *bytes.last_mut().unwrap() ^= 1;
        assert!(Model::decode(&bytes).unwrap_err().to_string().contains("checksum"));
    }
}
