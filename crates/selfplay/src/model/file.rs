//! A model as a safetensors file.

use std::str::FromStr;

use anyhow::{Context, ensure};

use super::{Archive, Coverage, DESIGNS, Model, Shape};
use crate::{NewerFormat, Terms};

const FORMAT: &str = "tianyuan-model";
/// Only a model of several boards or ways of counting has it.
const COVERAGE: &str = "trained_on";

impl Model {
    /// Its file. Equal models give equal bytes.
    pub fn encode(&self) -> anyhow::Result<Vec<u8>> {
        self.to_archive().encode(FORMAT)
    }

    /// Reads a file, whole or not at all.
    pub fn decode(bytes: &[u8]) -> anyhow::Result<Model> {
        Model::take_from(&mut Archive::decode(bytes, FORMAT)?)
    }

    /// Its tensors by name, and the metadata that describes them.
    pub fn to_archive(&self) -> Archive {
        let facts = [
            ("architecture", self.design.name.into()),
            ("features", self.design.encoder.name().into()),
            ("blocks", self.shape.blocks.to_string()),
            ("channels", self.shape.channels.to_string()),
            ("board", self.terms.size.to_string()),
            ("rules", self.terms.rules.name().to_string()),
            ("komi", self.terms.komi.to_string()),
            ("steps", self.steps.to_string()),
        ];
        let is_mixed = self.coverage != Coverage::of(&self.terms.into());
        let facts =
            facts.into_iter().chain(is_mixed.then(|| (COVERAGE, self.coverage.to_string())));
        let names = self.graph().parameters.into_iter().map(|parameter| parameter.name);
        Archive {
            metadata: facts.map(|(key, value)| (key.into(), value)).collect(),
            arrays: names.zip(self.arrays.iter().cloned()).collect(),
            ..Archive::default()
        }
    }

    /// Takes a model's tensors out of an archive that may hold more.
    pub fn take_from(archive: &mut Archive) -> anyhow::Result<Model> {
        let named = (archive.text("architecture")?, archive.text("features")?);
        let design = DESIGNS.iter().find(|design| (design.name, design.encoder.name()) == named);
        let unknown = || NewerFormat(format!("the architecture {} on {}", named.0, named.1));
        let design = design.ok_or_else(unknown)?;
        let shape =
            Shape { blocks: fact(archive, "blocks")?, channels: fact(archive, "channels")? };
        let is_possible =
            Shape::BLOCKS.contains(&shape.blocks) && Shape::CHANNELS.contains(&shape.channels);
        ensure!(is_possible, "its shape, {shape}, is out of range");
        let terms = Terms {
            size: fact(archive, "board")?,
            rules: fact(archive, "rules")?,
            komi: fact(archive, "komi")?,
        };
        let steps = fact(archive, "steps")?;
        let coverage = archive.text(COVERAGE).map_or(Ok(Coverage::of(&terms.into())), str::parse);
        let coverage = coverage.with_context(|| format!("its metadata has a bad {COVERAGE}"))?;
        let parameters = design.graph(shape).parameters.into_iter();
        let arrays = parameters.map(|parameter| archive.take(&parameter.name, &parameter.shape));
        Ok(Model {
            design,
            shape,
            terms,
            coverage,
            steps,
            arrays: arrays.collect::<anyhow::Result<_>>()?,
        })
    }
}

fn fact<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
    archive: &Archive,
    key: &str,
) -> anyhow::Result<T> {
    archive.text(key)?.parse().with_context(|| format!("its metadata has a bad {key}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_file_reads_back_whole_or_not_at_all() {
        let model = Model::for_test("7x5", 2, 8, true);
        let mut bytes = model.encode().unwrap();
        assert_eq!(Model::decode(&bytes).unwrap(), model);

        assert!(Model::decode(&bytes[..bytes.len() - 1]).is_err());
        *bytes.last_mut().unwrap() ^= 1;
        assert!(Model::decode(&bytes).unwrap_err().to_string().contains("checksum"));
    }

    #[test]
    fn equal_weights_give_equal_files() {
        let [first, second] = [(); 2].map(|()| Model::built_in().encode().unwrap());
        assert!(first == second);
    }
}
