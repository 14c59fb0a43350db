//! A run's `models/` and `checkpoints/`: files that are named by their step.

use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::Run;
use crate::NewerFormat;

/// The newest, and one to fall back on.
const CHECKPOINTS_KEPT: usize = 2;

impl Run {
    /// Writes a model, and returns where it is. Models never change, so one of that step stays, unless
    /// `check` finds it damaged.
    pub fn write_model(
        &self,
        steps: u64,
        bytes: Vec<u8>,
        check: impl Fn(&[u8]) -> anyhow::Result<()>,
    ) -> anyhow::Result<PathBuf> {
        let key = numbered("models", steps);
        match self.store.get(&key)?.map(|stored| check(&stored)) {
            Some(Err(error)) if !error.is::<NewerFormat>() => {
                tracing::warn!("{key} is damaged, and is written again: {error:#}");
                self.store.put(&key, bytes)?;
            }
            Some(_) => {}
            None => self.store.put(&key, bytes)?,
        }
        Ok(self.folder().join(key))
    }

    /// The step of each model, oldest first.
    pub fn model_steps(&self) -> anyhow::Result<Vec<u64>> {
        self.steps_in("models")
    }

    /// Whether one of our learners has trained it.
    pub fn has_checkpoint(&self) -> anyhow::Result<bool> {
        Ok(!self.steps_in("checkpoints")?.is_empty())
    }

    /// A model's file.
    pub fn model(&self, steps: u64) -> anyhow::Result<Vec<u8>> {
        self.read(&numbered("models", steps))
    }

    /// Writes a checkpoint, and deletes those before the one before.
    pub fn write_checkpoint(&self, steps: u64, bytes: Vec<u8>) -> anyhow::Result<()> {
        self.store.put(&numbered("checkpoints", steps), bytes)?;
        let older = self.steps_in("checkpoints")?.into_iter().rev().filter(|&other| other <= steps);
        self.store.delete(older.skip(CHECKPOINTS_KEPT).map(|old| numbered("checkpoints", old)))
    }

    /// What `decode` makes of the newest checkpoint that is not damaged, or none if the run is new.
    pub fn newest_checkpoint<T>(
        &self,
        decode: impl Fn(&[u8]) -> anyhow::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        let stored = self.steps_in("checkpoints")?;
        for key in stored.iter().rev().map(|&steps| numbered("checkpoints", steps)) {
            match decode(&self.read(&key)?) {
                Ok(checkpoint) => return Ok(Some(checkpoint)),
                Err(error) if error.is::<NewerFormat>() => {
                    return Err(error.context(format!("cannot read {key}")));
                }
                Err(error) => tracing::warn!("cannot use {key}: {error:#}"),
            }
        }
        ensure!(
            stored.is_empty() && self.model_steps()?.is_empty(),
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
