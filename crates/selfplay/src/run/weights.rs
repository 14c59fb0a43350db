//! A run's `models/` and `checkpoints/`, each named by its step.

use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::Run;
use crate::net::Model;

/// The newest, and one to fall back on.
const CHECKPOINTS_KEPT: usize = 2;

impl Run {
    /// Writes a model, unless there is one of that step: models never change.
    pub fn write_model(&self, model: &Model) -> anyhow::Result<PathBuf> {
        let key = numbered("models", model.steps);
        if self.store.get(&key)?.is_none() {
            self.store.put(&key, model.encode()?)?;
        }
        Ok(self.folder().join(key))
    }

    /// The step of the newest model, if there is one yet.
    pub fn newest_steps(&self) -> anyhow::Result<Option<u64>> {
        Ok(self.steps_in("models")?.pop())
    }

    pub fn newest_model(&self) -> anyhow::Result<Model> {
        self.model(self.newest_steps()?.context("it holds no model")?)
    }

    pub fn model(&self, steps: u64) -> anyhow::Result<Model> {
        Model::decode(&self.read(&numbered("models", steps))?)
    }

    pub fn write_checkpoint(&self, steps: u64, bytes: Vec<u8>) -> anyhow::Result<()> {
        self.store.put(&numbered("checkpoints", steps), bytes)?;
        let older = self.steps_in("checkpoints")?.into_iter().rev().filter(|&other| other <= steps);
        self.store.delete(older.skip(CHECKPOINTS_KEPT).map(|old| numbered("checkpoints", old)))
    }

    /// What `restore` makes of the newest checkpoint that it accepts, or none if the run is new.
    pub fn restore<T>(
        &self,
        restore: impl Fn(&[u8]) -> anyhow::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        let stored = self.steps_in("checkpoints")?;
        for key in stored.iter().rev().map(|&steps| numbered("checkpoints", steps)) {
            match restore(&self.read(&key)?) {
                Ok(restored) => return Ok(Some(restored)),
                Err(error) => tracing::warn!("cannot use {key}: {error:#}"),
            }
        }
        ensure!(
            stored.is_empty() && self.steps_in("models")?.is_empty(),
            "no checkpoint of {} can be read; --init starts a new run from its newest model",
            self.folder().display()
        );
        Ok(None)
    }

    fn steps_in(&self, prefix: &str) -> anyhow::Result<Vec<u64>> {
        let names = self.store.list(prefix)?;
        Ok(names
            .iter()
            .filter_map(|(name, _)| name.strip_suffix(".safetensors")?.parse().ok())
            .collect())
    }

    fn read(&self, key: &str) -> anyhow::Result<Vec<u8>> {
        self.store.get(key)?.with_context(|| format!("{key} is gone"))
    }
}

fn numbered(prefix: &str, steps: u64) -> String {
    format!("{prefix}/{steps:010}.safetensors")
}
