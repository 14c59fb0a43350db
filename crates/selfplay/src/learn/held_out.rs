//! A net's losses on games that it is not trained on.

use rand::SeedableRng;

use super::{Corpus, TrainingBatch};
use crate::Random;
use crate::eval::{Batch, Evaluator};

const BATCHES: usize = 128;

/// The same samples for every model, so that their figures can be compared closely.
pub struct HeldOut(Vec<TrainingBatch>);

impl HeldOut {
    /// The samples of each batch that it sends to a net.
    pub const BATCH: usize = 16;

    /// None if the games have no samples.
    pub fn of(games: &Corpus) -> Option<HeldOut> {
        let mut rng = Random::seed_from_u64(0);
        let batches = (0..BATCHES).map(|_| games.draw(HeldOut::BATCH, &mut rng));
        (games.samples() > 0).then(|| HeldOut(batches.collect()))
    }

    /// Each loss that some sample has a target for, as training defines it, and `accuracy`: the share
    /// of samples in which the net's first choice is the target's.
    pub fn measure(&self, net: &mut dyn Evaluator) -> anyhow::Result<Vec<(&'static str, f32)>> {
        let mut sums = [(0.0, 0); 5];
        for batch in &self.0 {
            net.submit(Batch { inputs: batch.inputs.clone(), outputs: Vec::new() });
            let outputs = net.collect()?.outputs;
            for (index, row) in
                outputs.chunks_exact(Batch::row_length(batch.inputs.size)).enumerate()
            {
                for (sum, figure) in sums.iter_mut().zip(figures(batch, index, row)) {
                    *sum = figure.map_or(*sum, |figure| (sum.0 + figure, sum.1 + 1));
                }
            }
        }
        let named = ["policy", "accuracy", "win", "ownership", "lead"].into_iter().zip(sums);
        Ok(named
            .filter(|(_, (_, count))| *count > 0)
            .map(|(name, (sum, count))| (name, sum / count as f32))
            .collect())
    }
}

fn figures(batch: &TrainingBatch, index: usize, row: &[f32]) -> [Option<f32>; 5] {
    let (actions, points) = (batch.inputs.size.actions(), batch.inputs.size.points());
    let (logits, policy) = (&row[..actions], &batch.policy[index * actions..][..actions]);
    let best =
        |values: &[f32]| (0..actions).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0);
    let top = logits[best(logits)];
    let log_sum = top + logits.iter().map(|logit| (logit - top).exp()).sum::<f32>().ln();
    let binary = |(logit, target): (&f32, &f32)| {
        logit.max(0.0) - logit * target + (-logit.abs()).exp().ln_1p()
    };
    let ownership = row[actions + 2..].iter().zip(&batch.ownership[index * points..]).map(binary);
    let error = (row[actions + 1] - batch.lead[index]).abs();
    [
        Some(logits.iter().zip(policy).map(|(logit, share)| share * (log_sum - logit)).sum()),
        Some(f32::from(best(logits) == best(policy))),
        batch.has_result[index].then(|| binary((&row[actions], &batch.win[index]))),
        batch.has_count[index].then(|| ownership.sum::<f32>() / points as f32),
        batch.has_count[index].then_some(if error < 1.0 {
            error * error / 2.0
        } else {
            error - 0.5
        }),
    ]
}
