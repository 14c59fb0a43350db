//! Makes batches ready for the learner's device, on a thread that works ahead of the learner.

use tch::Tensor;

use super::TrainingBatch;
use crate::eval::torch::{InputTensors, Placement, use_threads};

/// A [`TrainingBatch`] as its learner wants it.
pub struct LoadedBatch(pub(super) Loaded);

pub(super) enum Loaded {
    Tensors(TensorBatch),
    Plain(Box<TrainingBatch>),
}

impl LoadedBatch {
    /// The number of its samples.
    pub fn samples(&self) -> usize {
        match &self.0 {
            Loaded::Tensors(batch) => batch.inputs.komi.numel(),
            Loaded::Plain(batch) => batch.inputs.len(),
        }
    }
}

pub(super) struct TensorBatch {
    pub inputs: InputTensors,
    /// The policy, the win, the ownership, the lead and the reply, as the terms of the loss go.
    pub targets: [Tensor; 5],
    /// As [`TrainingBatch::weights`].
    pub weights: [Tensor; 3],
}

impl TensorBatch {
    pub fn map(&self, change: impl Fn(&Tensor) -> Tensor) -> TensorBatch {
        TensorBatch {
            inputs: self.inputs.map(&change),
            targets: self.targets.each_ref().map(&change),
            weights: self.weights.each_ref().map(change),
        }
    }
}

/// The part of a learner's work that does not need its thread. One in int8 has no placement.
#[derive(Clone, Copy)]
pub struct Loader(pub(super) Option<Placement>);

impl Loader {
    /// For a card, the tensors are pinned. libtorch reuses that memory once the copy from it has ended.
    pub fn load(&self, batch: TrainingBatch) -> LoadedBatch {
        let Some(placement) = self.0 else { return LoadedBatch(Loaded::Plain(batch.into())) };
        use_threads(1);
        let targets = [&batch.policy, &batch.win, &batch.ownership, &batch.lead, &batch.reply];
        let loaded = TensorBatch {
            inputs: InputTensors::of(&batch.inputs),
            targets: targets.map(|values| Tensor::from_slice(values)),
            weights: batch.weights().map(|weights| Tensor::from_slice(&weights)),
        };
        LoadedBatch(Loaded::Tensors(match placement.pinned_for() {
            Some(card) => loaded.map(|tensor| tensor.internal_pin_memory(card)),
            None => loaded,
        }))
    }
}
