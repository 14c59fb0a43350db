//! What training minimises.

use tch::{Kind, Reduction, Tensor};

use super::batch::TrainingBatch;
use crate::net::Outputs;

pub const LOSS_NAMES: [&str; 5] = ["policy", "win", "ownership", "lead", "reply"];
pub const LOSS_WEIGHTS: [f32; 5] = [1.0, 1.5, 8.0, 3.0, 0.15];

const SILENCE_WEIGHT: f64 = 0.1;
/// How far below zero a unit's mean may be at no cost.
const FREE_DEVIATIONS: f64 = 0.8;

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

/// Grows as a unit's mean falls far below zero. Without it, whole blocks go silent for good, above all
/// those that join a trained net.
pub fn silence(outputs: &Outputs) -> Tensor {
    let of_layer = |gate: &Tensor| {
        // A few boards have points enough.
        let few = if gate.dim() > 2 {
            gate.slice(0, 0, 8, 1).flatten(0, 1)
        } else {
            gate.shallow_clone()
        };
        let few = few.to_kind(Kind::Float);
        let mean = few.mean_dim(0, false, None);
        let variance = (few.detach() - mean.detach()).square().mean_dim(0, false, None);
        (-mean * (variance + 1e-3).rsqrt() - FREE_DEVIATIONS).relu().square().mean(None)
    };
    outputs.gates.iter().map(of_layer).sum::<Tensor>() * SILENCE_WEIGHT
}
