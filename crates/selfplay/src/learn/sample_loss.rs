//! One sample's loss, in plain Rust. `loss.rs` is its twin in tch, for whole batches.

use super::TrainingBatch;

/// The terms of one sample's loss, not yet weighted, in the order of [`LOSS_NAMES`](super::LOSS_NAMES).
/// `row` holds a net's outputs, as a batch does, and then perhaps the reply's logits. Each is replaced
/// with the gradient by it of the terms' sum under `weights`.
pub fn sample_loss(
    batch: &TrainingBatch,
    at: usize,
    weights: [f32; 5],
    row: &mut [f32],
) -> [f32; 5] {
    let (actions, points) = (batch.inputs.size.actions(), batch.inputs.size.points());
    let (policy, rest) = row.split_at_mut(actions);
    let (scalars, rest) = rest.split_at_mut(2);
    let (ownership, reply) = rest.split_at_mut(points);
    let error = scalars[1] - batch.lead[at];
    scalars[1] = weights[3] * error.clamp(-1.0, 1.0);
    [
        cross_entropy(policy, &batch.policy[at * actions..][..actions], weights[0]),
        binary_cross_entropy(&mut scalars[..1], &batch.win[at..], weights[1]),
        binary_cross_entropy(ownership, &batch.ownership[at * points..], weights[2]),
        if error.abs() < 1.0 { error * error / 2.0 } else { error.abs() - 0.5 },
        cross_entropy(reply, &batch.reply[at * points..][..points], weights[4]),
    ]
}

/// The shares need not add up to 1.
fn cross_entropy(logits: &mut [f32], shares: &[f32], weight: f32) -> f32 {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let [mut loss, mut total, mut sum] = [0.0; 3];
    for (logit, share) in logits.iter_mut().zip(shares) {
        (loss, total) = (loss + share * (top - *logit), total + share);
        *logit = (*logit - top).exp();
        sum += *logit;
    }
    let scale = total / sum;
    logits.iter_mut().zip(shares).for_each(|(it, share)| *it = weight * (*it * scale - share));
    loss + total * sum.max(1.0).ln()
}

/// The mean over the logits.
fn binary_cross_entropy(logits: &mut [f32], shares: &[f32], weight: f32) -> f32 {
    // A board has too few points for this product of numbers up to 2 to overflow.
    let (count, mut loss, mut product) = (logits.len() as f32, 0.0, 1.0f64);
    for (logit, share) in logits.iter_mut().zip(shares) {
        let less_likely = (-logit.abs()).exp();
        loss += logit.max(0.0) - *logit * share;
        product *= f64::from(1.0 + less_likely);
        let chance = if *logit > 0.0 { 1.0 } else { less_likely } / (1.0 + less_likely);
        *logit = weight / count * (chance - share);
    }
    (loss + product.ln() as f32) / count
}
