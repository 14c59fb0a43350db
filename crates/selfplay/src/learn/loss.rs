//! What training minimises.

use tch::{Kind, Reduction, Tensor};

use super::loader::TensorBatch;
use crate::eval::torch::Outputs;

const DEAD_UNIT_WEIGHT: f64 = 0.1;
/// Added to a unit's variance, so that a constant one is not divided by zero.
const LEAST_VARIANCE: f64 = 1e-3;
/// How far below zero a unit's mean may be at no cost.
const FREE_DEVIATIONS: f64 = 0.8;

/// The terms, each a mean over the batch and not yet weighted.
pub fn losses(outputs: &Outputs, batch: &TensorBatch) -> Tensor {
    let ([policy, win, ownership, lead, reply], [has_result, has_count, has_lead]) =
        (&batch.targets, &batch.weights);
    let binary = |logits: &Tensor, target: &Tensor, weights: &Tensor| {
        logits.binary_cross_entropy_with_logits(
            &target.view_as(logits),
            Some(weights),
            None,
            Reduction::Mean,
        )
    };
    let choice = |logits: &Tensor, target: &Tensor| {
        (target.view_as(logits) * logits.log_softmax(1, Kind::Float)).sum(None)
            / -(win.numel() as f64)
    };
    let terms = [
        choice(&outputs.policy, policy),
        binary(&outputs.win, win, has_result),
        binary(&outputs.ownership, ownership, &has_count.unsqueeze(1)),
        (outputs.lead.huber_loss(lead, Reduction::None, 1.0) * has_lead).mean(None),
        choice(&outputs.reply, reply),
    ];
    Tensor::stack(&terms, 0)
}

/// Grows as a unit's mean falls far below zero. Without it, the ReLUs of whole blocks go dead for good,
/// above all in those that join a trained net.
pub fn dead_units(outputs: &Outputs) -> Tensor {
    let of_layer = |watched: &Tensor| {
        // A few boards have points enough.
        let few = if watched.dim() > 2 {
            watched.slice(0, 0, 8, 1).flatten(0, 1)
        } else {
            watched.shallow_clone()
        };
        let few = few.to_kind(Kind::Float);
        let mean = few.mean_dim(0, false, None);
        let variance = (few.detach() - mean.detach()).square().mean_dim(0, false, None);
        (-mean * (variance + LEAST_VARIANCE).rsqrt() - FREE_DEVIATIONS).relu().square().mean(None)
    };
    outputs.watched.iter().map(of_layer).sum::<Tensor>() * DEAD_UNIT_WEIGHT
}

/// The gradient of one unit's part of [`dead_units`] by its mean, given that and its variance.
pub fn dead_unit_pull([mean, variance]: [f32; 2]) -> f32 {
    let deviation = (variance + LEAST_VARIANCE as f32).sqrt();
    let excess = (-mean / deviation - FREE_DEVIATIONS as f32).max(0.0);
    -2.0 * DEAD_UNIT_WEIGHT as f32 * excess / deviation
}
