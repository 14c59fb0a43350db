//! What training minimises.

use tch::{Kind, Reduction, Tensor};

use super::replay::TrainingBatch;
use crate::net::Outputs;

pub const LOSS_NAMES: [&str; 4] = ["policy", "win", "ownership", "lead"];
pub const LOSS_WEIGHTS: [f32; 4] = [1.0, 1.5, 4.0, 0.5];

/// The four terms, each a mean over the batch and not yet weighted.
pub fn losses(outputs: &Outputs, batch: &TrainingBatch) -> Tensor {
    let like = |output: &Tensor, target: &[f32]| {
        Tensor::from_slice(target).to_device(output.device()).view_as(output)
    };
    let binary = |logits: &Tensor, target| {
        logits.binary_cross_entropy_with_logits::<Tensor>(
            &like(logits, target),
            None,
            None,
            Reduction::Mean,
        )
    };
    let log_policy = outputs.policy.log_softmax(1, Kind::Float);
    let terms = [
        (like(&log_policy, &batch.policy) * log_policy).sum(None) / -(batch.win.len() as f64),
        binary(&outputs.win, &batch.win),
        binary(&outputs.ownership, &batch.ownership),
        outputs.lead.huber_loss(&like(&outputs.lead, &batch.lead), Reduction::Mean, 1.0),
    ];
    Tensor::stack(&terms, 0)
}
