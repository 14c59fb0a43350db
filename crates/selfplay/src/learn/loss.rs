//! What training minimises.

use tch::{Kind, Reduction, Tensor};

use super::LoadedBatch;
use crate::eval::torch::Outputs;

/// In the order of [`LOSS_NAMES`](super::LOSS_NAMES).
pub const LOSS_WEIGHTS: [f32; 5] = [1.0, 1.5, 8.0, 3.0, 0.15];

const DEAD_UNIT_WEIGHT: f64 = 0.1;
/// How far below zero a unit's mean may be at no cost.
const FREE_DEVIATIONS: f64 = 0.8;

/// The terms, each a mean over the batch and not yet weighted.
pub fn losses(outputs: &Outputs, batch: &LoadedBatch) -> Tensor {
    let ([policy, win, ownership, lead, reply], [has_result, has_count]) =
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
        (outputs.lead.huber_loss(lead, Reduction::None, 1.0) * has_count).mean(None),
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
        (-mean * (variance + 1e-3).rsqrt() - FREE_DEVIATIONS).relu().square().mean(None)
    };
    outputs.watched.iter().map(of_layer).sum::<Tensor>() * DEAD_UNIT_WEIGHT
}
