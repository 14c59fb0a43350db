//! A learner at one step: first as copies on its device, and then as a file.

use std::sync::Arc;

use anyhow::{Context, ensure};
use prost::Message;
use tch::Tensor;
use tianyuan_service::proto::LearnerState;

use super::Progress;
use crate::eval::torch::{Layout, Placement, to_vec, use_threads};
use crate::model::{Archive, Array, Model};

const FORMAT: &str = "tianyuan-checkpoint";
const STATE: &str = "state";

/// The live weights, the momentum and Adam's squares.
pub type OptimizerState<T> = [T; 3];
/// What follows a parameter's name, for each of those.
const PARTS: OptimizerState<&str> = ["value", "momentum", "square"];

/// Copies that may still be under way on the learner's stream. The thread that reads them waits for
/// that, and the learner does not.
pub struct Snapshot {
    /// The learner's, when it was taken.
    pub progress: Progress,
    pub(super) outline: Model,
    pub(super) layout: Arc<Layout>,
    pub(super) placement: Placement,
    pub(super) average: Tensor,
    pub(super) optimizer: Option<OptimizerState<Tensor>>,
    pub(super) losses: Option<Tensor>,
}

impl Snapshot {
    /// The averaged weights, if they are finite.
    pub fn model(&self) -> anyhow::Result<Model> {
        let arrays = self.layout.unflatten(&self.read(&self.average, "the weights are")?);
        Ok(Model { arrays, ..self.outline })
    }

    /// The terms of the loss, smoothed over about fifty steps, if they are finite. None before a step.
    pub fn losses(&self) -> anyhow::Result<Option<Vec<f32>>> {
        self.losses.as_ref().map(|losses| self.read(losses, "the loss is")).transpose()
    }

    /// Joins it to the run's counters. It must have been taken with the optimiser.
    pub fn checkpoint(&self, counters: &LearnerState) -> anyhow::Result<Checkpoint> {
        let tensors = self.optimizer.as_ref().context("the snapshot has no optimiser")?;
        let mut optimizer = OptimizerState::default();
        for (arrays, tensor) in optimizer.iter_mut().zip(tensors) {
            *arrays = self.layout.unflatten(&self.read(tensor, "the optimiser is")?);
        }
        let Progress { steps, shaped_at, samples_trained } = self.progress;
        let state = LearnerState { steps, shaped_at, samples_trained, ..counters.clone() };
        Ok(Checkpoint { model: self.model()?, optimizer, state })
    }

    fn read(&self, tensor: &Tensor, subject: &str) -> anyhow::Result<Vec<f32>> {
        use_threads(1);
        let _stream = self.placement.enter()?;
        let values = to_vec(tensor);
        ensure!(
            values.iter().all(|value| value.is_finite()),
            "{subject} not finite at step {}: try a lower learner.rate",
            self.progress.steps
        );
        Ok(values)
    }
}

/// All that a learner needs to go on where it stopped.
pub struct Checkpoint {
    /// The averaged weights.
    pub model: Model,
    pub(super) optimizer: OptimizerState<Vec<Array>>,
    /// The counters.
    pub state: LearnerState,
}

impl Checkpoint {
    /// Its file: the model's, with the optimiser and the counters beside it.
    pub fn encode(&self) -> anyhow::Result<Vec<u8>> {
        let (mut archive, parameters) = (self.model.to_archive(), self.model.graph().parameters);
        for (part, arrays) in PARTS.iter().zip(&self.optimizer) {
            let names = parameters.iter().map(|parameter| format!("{}.{part}", parameter.name));
            archive.arrays.extend(names.zip(arrays.iter().cloned()));
        }
        archive.blobs.insert(STATE.into(), self.state.encode_to_vec());
        archive.encode(FORMAT)
    }

    /// Reads a file, whole or not at all.
    pub fn decode(bytes: &[u8]) -> anyhow::Result<Checkpoint> {
        let mut archive = Archive::decode(bytes, FORMAT)?;
        let (model, mut optimizer) = (Model::take_from(&mut archive)?, OptimizerState::default());
        for parameter in model.graph().parameters {
            for (part, arrays) in PARTS.iter().zip(&mut optimizer) {
                let array =
                    archive.take(&format!("{}.{part}", parameter.name), &parameter.shape)?;
                Vec::push(arrays, array);
            }
        }
        let state = archive.blobs.get(STATE).context("it has no state")?;
        Ok(Checkpoint { model, optimizer, state: LearnerState::decode(state.as_slice())? })
    }

    pub(super) fn progress(&self) -> Progress {
        let LearnerState { steps, shaped_at, samples_trained, .. } = self.state;
        Progress { steps, shaped_at, samples_trained }
    }
}
