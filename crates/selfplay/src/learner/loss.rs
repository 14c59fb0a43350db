//! What training minimises.

use tch::{Kind, Reduction, Tensor};

use super::replay::TrainingBatch;
use crate::net::Outputs;

pub const LOSS_NAMES: [&str; 5] = ["policy", "win", "ownership", "lead", "reply"];
pub const LOSS_WEIGHTS: [f32; 5] = [1.0, 1.5, 8.0, 3.0, 0.15];

/// The terms, each a mean over the batch and not yet weighted.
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
    let choice = |logits: &Tensor, target| {
        (like(logits, target) * logits.log_softmax(1, Kind::Float)).sum(None)
            / -(batch.win.len() as f64)
    };
    let terms = [
        choice(&outputs.policy, &batch.policy),
        binary(&outputs.win, &batch.win),
        binary(&outputs.ownership, &batch.ownership),
        outputs.lead.huber_loss(&like(&outputs.lead, &batch.lead), Reduction::Mean, 1.0),
        choice(&outputs.reply, &batch.reply),
    ];
    Tensor::stack(&terms, 0)
}
