//! Makes batches ready for the learner's device, on a thread that works ahead of the learner.

use tch::Tensor;

use super::TrainingBatch;
use crate::eval::torch::{InputTensors, Placement, use_threads};

/// A [`TrainingBatch`] as tensors.
pub struct LoadedBatch {
    pub(super) inputs: InputTensors,
    /// The policy, the win, the ownership, the lead and the reply, as the terms of the loss go.
    pub(super) targets: [Tensor; 5],
    /// Each sample's weight in the win, and in the ownership and the lead.
    pub(super) weights: [Tensor; 2],
}

impl LoadedBatch {
    /// The number of its samples.
    pub fn samples(&self) -> usize {
        self.inputs.komi.numel()
    }

    pub(super) fn map(&self, change: impl Fn(&Tensor) -> Tensor) -> LoadedBatch {
        LoadedBatch {
            inputs: self.inputs.map(&change),
            targets: self.targets.each_ref().map(&change),
            weights: self.weights.each_ref().map(change),
        }
    }
}

/// The part of a learner's work that does not need its thread.
#[derive(Clone, Copy)]
pub struct Loader(pub(super) Placement);

impl Loader {
    /// For a card, the tensors are pinned. libtorch reuses that memory once the copy from it has ended.
    pub fn load(&self, batch: &TrainingBatch) -> LoadedBatch {
        use_threads(1);
        let targets = [&batch.policy, &batch.win, &batch.ownership, &batch.lead, &batch.reply];
        let loaded = LoadedBatch {
            inputs: InputTensors::of(&batch.inputs),
            targets: targets.map(|values| Tensor::from_slice(values)),
            weights: [&batch.has_result, &batch.has_count].map(|known| weights(known)),
        };
        let Some(card) = self.0.pinned_for() else { return loaded };
        loaded.map(|tensor| tensor.internal_pin_memory(card))
    }
}

/// They make a mean over the batch one over the samples that are known.
fn weights(known: &[bool]) -> Tensor {
    let weight = known.len() as f32 / known.iter().filter(|&&it| it).count().max(1) as f32;
    Tensor::from_slice(&Vec::from_iter(known.iter().map(|&it| weight * f32::from(it))))
}
